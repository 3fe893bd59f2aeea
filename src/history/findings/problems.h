/* Problems: findings, grouped by their cause, in one world or across many. docs/findings.md
 * describes them. */
#pragma once

#include "history/findings/problem_tally.h"
#include "history/lists/list.h"

/* It starts as {0}. */
typedef struct {
    records all;
    json_t *unread;       /* or NULL */
    const char *severity; /* of the problems that are wanted, or NULL */
} problem_set;

/* Adds a world's tallies. Worlds must come by id. */
void problems_add(problem_set *set, int64_t world, decoder tallies);
/* The same, from the tallier, which is left empty. */
void problems_add_tallied(problem_set *set, int64_t world, problem_tallier *tallier);
/* Gives `{items, count, unread}`, with at most that many, most harmful first; and frees the set. */
json_t *problems_finish(problem_set *set, int64_t most);

/* Adds `{world_id, from, to}` to an array, which it makes if need be. */
void problems_note_unread(json_t **unread, int64_t world, int64_t from, int64_t to);

/* problems_finish, for all that a query of findings gives. Call it outside a transaction. */
status problems_read(database *db, list_query *query, json_t **out, error *error);
