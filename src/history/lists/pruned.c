/* Cuts are numbered as they are made. A query, and so its cursor, carries the last number that its
 * reader was told of, which is how a later page can tell rows that were pruned under it from rows
 * that were never there. */
#include "history/lists/pruned.h"

#include "history/common/columns.h"
#include "store/worlds/catalogue.h"

#include <inttypes.h>

status pruned_in_range(database *db, const list_query *query, int64_t low, int64_t high,
                       json_t **out, error *error) {
    json_t *cuts = json_array();
    /* Their rows say it. */
    if (query->kind->form == LIST_OF_WORLDS || query->kind->form == LIST_OF_OUTCOMES)
        return history_give(STATUS_OK, cuts, out);
    rows found =
        database_rows(db, "cuts_in_range",
                      CELLS(int_cell(query->world ? query->world : low),
                            int_cell(query->world ? query->world : high), int_cell(query->from),
                            int_cell_if(query->session_id != 0, query->session_id),
                            int_cell_if(query->since_ms != NO_TIME, query->since_ms),
                            int_cell_if(query->at_ms != NO_TIME, query->at_ms)));
    status status = STATUS_OK;
    for (bool wanted; !status && rows_next(&found);)
        if (!(status = world_filter_takes(db, &query->worlds, rows_integer(&found, "world_id"),
                                          &wanted, error)) &&
            wanted)
            json_array_append_new(cuts, columns_object(&found, NULL));
    return history_give(rows_end_after(&found, status, error), cuts, out);
}

status pruned_ahead(database *db, const list_query *query, json_t **out, error *error) {
    int64_t at = query->after.world;
    return pruned_in_range(db, query, query->descending ? 0 : at,
                           query->descending && at ? at : KEY_MAX, out, error);
}

void pruned_put(json_t *answer, json_t *cuts) {
    if (json_array_size(cuts))
        json_object_set(answer, "pruned", cuts);
    json_decref(cuts);
}

status pruned_put_session(database *db, int64_t session_id, int64_t world, json_t *row,
                          error *error) {
    list_query query;
    json_t *cuts;
    list_query_start(&query, list_find("sessions"));
    query.session_id = session_id;
    TRY(pruned_in_range(db, &query, world, world, &cuts, error));
    pruned_put(row, cuts);
    return STATUS_OK;
}

status pruned_catch_up(database *db, list_query *query, error *error) {
    return database_integer(db, "latest_cut", NO_CELLS, &query->known_cut, error);
}

/* Whether the rows after `at` include any that began before a tick. A page that hasn't come to
 * them yet may go on, since the page that does will say that they are missing. */
static bool would_reach(const list_query *query, list_key at, int64_t first_tick) {
    if (query->kind->form == LIST_OF_FINDINGS) /* their keys are ranks, which any cut changes */
        return true;
    return at.tick < first_tick || (query->descending && query->one_answer);
}

status pruned_check_overtaken(database *db, const list_query *query, list_key at, error *error) {
    int64_t cut = 0, start = query->descending ? KEY_MAX : -KEY_MAX;
    bool keeps_rows = query->kind->form == LIST_OF_WORLDS;
    if (keeps_rows || at.tick == -start || (at.tick == start && !query->one_answer))
        return STATUS_OK;
    TRY(database_integer(db, "get_cut", CELLS(int_cell(at.world)), &cut, error));
    if (cut <= query->known_cut)
        return STATUS_OK;
    world_entry known;
    json_t *cuts;
    TRY(catalogue_get(db, at.world, &known, error));
    TRY(pruned_in_range(db, query, at.world, at.world, &cuts, error));
    bool asked_for = json_array_size(cuts) && !text_equal(query->kind->name, "sessions");
    json_decref(cuts);
    if (!asked_for || !would_reach(query, at, known.first_tick))
        return STATUS_OK;
    return FAIL(error, STATUS_GONE, "pruned",
                "world %" PRId64
                " was pruned while this list was being read; its first tick is now %" PRId64,
                at.world, known.first_tick);
}

status pruned_check_removed(database *db, const list_query *query, int64_t near, int64_t far,
                            error *error) {
    int64_t world = 0;
    if (query->kind->form != LIST_OF_WORLDS)
        TRY(database_integer(db, "find_removed_world",
                             CELLS(int_cell(query->world ? query->world : MIN(near, far)),
                                   int_cell(query->world ? query->world : MAX(near, far)),
                                   int_cell(query->known_cut)),
                             &world, error));
    return world ? catalogue_get(db, world, &(world_entry){0}, error) : STATUS_OK;
}
