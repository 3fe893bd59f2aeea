/* Pages and counts, over a scan. */
#include "history/lists/pruned.h"
#include "history/lists/scan.h"
#include "os/clock.h"

#include <inttypes.h>
#include <stdio.h>

status list_read(database *db, list_query *query, int64_t limit, json_t *rows, error *error) {
    scan walk;
    status status =
        scan_open(&walk, db, query, clock_deadline(clock_steady_us(), query->budget_us), error);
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

static json_t *cursor_of(const list_query *query) {
    const list_key *after = &query->after;
    char cut[24] = "";
    if (query->known_cut > 0)
        snprintf(cut, sizeof cut, "_%" PRId64, query->known_cut);
    return json_sprintf("%" PRId64 "_%" PRId64 "_%" PRId64 "_%" PRId64 "%s", after->world,
                        after->tick, after->seq, after->part, cut);
}

/* Of the worlds from `began`, which is 0 at the start, to the one where the page stopped. */
static status put_cuts(database *db, list_query *query, int64_t began, json_t *page, error *error) {
    int64_t end = query->descending ? 0 : KEY_MAX;
    int64_t near = began ? began : KEY_MAX - end, far = query->ended ? end : query->after.world;
    json_t *cuts;
    TRY(pruned_in_range(db, query, MIN(near, far), MAX(near, far), &cuts, error));
    pruned_put(page, cuts);
    return pruned_catch_up(db, query, error);
}

status list_page(database *db, list_query *query, json_t **out, error *error) {
    json_t *items = json_array(), *page = json_pack("{so sn}", "items", items, "next");
    int64_t began = query->after.world;
    status status = list_read(db, query, query->limit, items, error);
    if (!status)
        status = put_cuts(db, query, began, page, error);
    if (!query->ended)
        json_put(page, "next", cursor_of(query));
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

finding_request list_finding_request(list_query *query, int64_t world) {
    return (finding_request){world,
                             query->session_id,
                             list_query_filter(query, "kind")->text,
                             list_query_filter(query, "severity")->text,
                             list_query_filter(query, "session")->text,
                             list_query_filter(query, "unit")->text,
                             list_query_filter(query, "target")->text,
                             list_query_filter(query, "batch")->text,
                             list_query_filter(query, "command")->text,
                             list_query_filter(query, "reason")->text,
                             list_query_filter(query, "problem")->text,
                             query->from,
                             query->to,
                             &query->thresholds,
                             query->audit,
                             query->judge_from,
                             .deadline_us = query->reading_ends_us};
}
