/* A world's outcomes: those that its game reported, and those that its scenario measures in SQL. */
#pragma once

#include "engine/tick/outcome.h"
#include "store/sqlite/database.h"

/* The fields of outcome_reply. */
typedef enum {
    OUTCOME_WORLD,
    OUTCOME_NAME,
    OUTCOME_VALUE, /* NULL if it has none, and then the last says why */
    OUTCOME_BETTER,
    OUTCOME_TICK, /* of its last report; NULL if it is measured */
    OUTCOME_MISSING,
    OUTCOME_COLUMNS
} outcome_column;

typedef struct {
    cell cells[OUTCOME_COLUMNS];
    bool measured; /* just now, so the store lacks it */
} outcome_row;
typedef LIST(outcome_row) outcome_rows;

/* Refuses a query that isn't one SELECT of one column, about one world. */
status outcomes_validate(const outcome_specs *specs, error *error);

/* By name. They live in `home`. A finished world's that aren't stored yet are measured now. */
status outcomes_read(database *db, int64_t world, arena *home, outcome_rows *out, error *error);
/* Stores those that were, in the caller's transaction. */
status outcomes_store(database *writer, outcome_rows found, error *error);
