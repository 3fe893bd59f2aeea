/* Pages and counts, over a scan. */
#include "history/scan.h"
#include "store/clock.h"

#include <inttypes.h>

status list_columns(database *db, const list_kind *kind, json_t **out, error *error) {
    list_query query;
    scan walk;
    list_query_start(&query, kind);
    status status = scan_open(&walk, db, &query, 0, error);
    json_t *columns = json_array();
    if (kind->form == LIST_OF_PAIRS)
        for (candidate_column i = 0; i < CANDIDATE_COLUMNS; i++)
            json_array_append_new(columns, json_string(candidate_columns[i]));
    else if (kind->form == LIST_OF_FINDINGS)
        for (int i = 0; i < FINDING_COLUMNS; i++)
            json_array_append_new(columns, json_string(finding_columns[i]));
    else
        for (int i = KEY_COLUMNS; i < sqlite3_column_count(walk.rows.statement); i++)
            json_array_append_new(columns,
                                  json_string(sqlite3_column_name(walk.rows.statement, i)));
    scan_close(&walk);
    return history_give(status, columns, out);
}

status list_read(database *db, list_query *query, int64_t limit, json_t *rows, error *error) {
    scan walk;
    status status = scan_open(&walk, db, query, clock_steady_us() + query->budget_us, error);
    /* It looks one row ahead, so that the last page says that it is the last. */
    for (int64_t count = 0; !status && !(status = scan_next(&walk, error)); count++) {
        if (walk.found && count == limit)
            break;
        query->after = walk.key;
        if (!walk.found)
            break;
        json_array_append_new(rows, scan_row(&walk));
    }
    scan_close(&walk);
    return status;
}

status list_page(database *db, list_query *query, json_t **out, error *error) {
    json_t *items = json_array(), *page = json_pack("{so}", "items", items);
    status status = list_read(db, query, query->limit, items, error);
    const list_key *after = &query->after;
    json_put(page, "next",
             query->ended ? json_null()
                          : json_sprintf("%" PRId64 "_%" PRId64 "_%" PRId64 "_%" PRId64,
                                         after->world, after->tick, after->seq, after->part));
    return history_give(status, page, out);
}

status list_get(database *db, const char *list, parameter_list parameters, json_t **out,
                error *error) {
    list_query query;
    status status = list_parse(db, list_find(list), parameters, &query, error);
    if (!status)
        status = list_page(db, &query, out, error);
    list_query_free(&query);
    return status;
}
