/* Problems: findings, grouped by their cause, in one world or across many. docs/findings.md
 * describes them. */
#pragma once

#include "history/inspection/records.h"
#include "history/lists/list.h"

/* It starts as {0}. */
typedef struct {
    records all;
    json_t *unread;       /* or NULL */
    const char *severity; /* of the problems that are wanted, or NULL */
} problem_set;

/* Each world's rows must come together. */
void problems_add(problem_set *set, const finding_row *row);
/* Gives `{items, count, unread}`, with at most that many, most harmful first; and frees the set. */
json_t *problems_finish(problem_set *set, int64_t most);

/* The same for all that a query of findings gives. */
status problems_read(database *db, list_query *query, json_t **out, error *error);
