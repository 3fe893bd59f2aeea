/* A user's own SQL, run inside the daemon: it can only read, and its time and memory are bounded.
 */
#pragma once

#include "history/lists/list.h"

enum {
    SQL_MEMORY_MIB = 64,
    SQL_ROW_MIB = 1, /* of one row's values and its columns' names */
};

typedef struct {
    const char *sql;
    /* For its `:name`s. A JSON number is a number, a JSON string is the text within its quotes, and
     * anything else is text. */
    parameter_list values;
    bool ignores_spare_values;
    const char *reserved; /* names that it may not use, between spaces */
    int64_t timeout_ms;

    /* Borrows each row, an object. It sets `*enough` to end the query early. */
    status (*take_row)(void *context, const json_t *row, bool *enough, error *error);
    void *context;

    /* Arrays of names, which it sets as soon as it knows them, even if it then fails. The caller
     * releases them. */
    json_t *parameters, *columns;
} bounded_query;

/* The connection is a guest of the store, and is fit only to be closed afterwards. */
status bounded_sql_run(database *db, bounded_query *query, error *error);
