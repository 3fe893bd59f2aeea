/* Whether what a question is about exists. An empty answer about a misspelt unit, or about an hour
 * that was never recorded, would pass for "nothing went wrong". */
#pragma once

#include "history/lists/list.h"

/* STATUS_NOT_FOUND, as `unknown_actor` with the nearest id, unless the world has had this actor on
 * some tick that it keeps. */
status subjects_check_actor(database *db, int64_t world, const char *id, error *error);

/* Refuses a parsed query whose world or session doesn't exist. Within one world, it also refuses
 * ticks and times that miss the recording, and a `unit` or `target` that was never an actor and
 * that no row of the list names. Call it in the transaction that reads the first page. */
status subjects_check_list(database *db, const list_query *query, error *error);
/* For a query about every world: refuses an `at`, `unit` or `target` that each of them would. */
status subjects_check_some_world(database *db, const list_query *query, error *error);
