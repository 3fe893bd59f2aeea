/* Puts numbers from word_rows in place of a batch's texts, as it is written. */
#pragma once

#include "store/database.h"
#include "store/row.h"

typedef struct wording wording;

/* Takes the words out of the batch's rows, which only wording_apply can read afterwards. */
wording *wording_create(fact_batch *batch);
void wording_destroy(wording *wording);

/* The words go first: each call finds or adds one, and covers the ticks on which it is used. */
bool wording_is_written(const wording *wording);
status wording_write_next(wording *wording, database *db, error *error);

/* Turns a copy of a row's cells into what is stored. Its text is valid until the next call. */
void wording_apply(wording *wording, table_id table, cell *values);
