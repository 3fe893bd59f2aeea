/* What an answer lacks because a world doesn't have its earliest ticks: it was pruned, or it is a
 * fork or an imported clip. Each such world is `{world_id, first_tick, pruned_at, pruned_by}`. */
#pragma once

#include "history/common/history.h"
#include "history/lists/list.h"

/* An array of the worlds from id `low` to `high` whose missing ticks the query asks for. */
status pruned_in_range(database *db, const list_query *query, int64_t low, int64_t high,
                       json_t **out, error *error);
/* The same, for every world that is left for the query to read. */
status pruned_ahead(database *db, const list_query *query, json_t **out, error *error);
/* Takes the array, and unless it is empty makes it an answer's `pruned`. */
void pruned_put(json_t *answer, json_t *cuts);
/* Adds `pruned` to the row of a session that began before its world's first tick. */
status pruned_put_session(database *db, int64_t session_id, int64_t world, json_t *row,
                          error *error);

/* Notes that the query's reader knows of every cut so far. */
status pruned_catch_up(database *db, list_query *query, error *error);
/* STATUS_GONE if a later cut than that has taken rows that the query was to read from `at` on. */
status pruned_check_overtaken(database *db, const list_query *query, list_key at, error *error);
/* Likewise, if one has removed a whole world that the query passes over, between two ids. */
status pruned_check_removed(database *db, const list_query *query, int64_t near, int64_t far,
                            error *error);
