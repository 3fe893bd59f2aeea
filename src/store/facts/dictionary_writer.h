/* Writing the dictionary. Ids and other repeated texts are stored once, as words in word_rows, and
 * rows hold their numbers. That keeps the largest tables small. */
#pragma once

#include "store/facts/row.h"
#include "store/sqlite/database.h"

typedef struct dictionary_writer dictionary_writer;

/* Takes the words out of the bundle's rows, which only dictionary_apply can read afterwards. */
dictionary_writer *dictionary_writer_create(fact_bundle *bundle);
void dictionary_writer_destroy(dictionary_writer *writer);

/* The words go first: each call finds or adds one, and covers the ticks on which it is used. */
bool dictionary_is_written(const dictionary_writer *writer);
status dictionary_write_next(dictionary_writer *writer, database *db, error *error);

/* Turns a row's cells into what is stored, once. */
void dictionary_apply(dictionary_writer *writer, table_id table, cell *values);
