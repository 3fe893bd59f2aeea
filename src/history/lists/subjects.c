#include "history/lists/subjects.h"

#include "base/nearest.h"
#include "history/common/wall_time.h"
#include "history/lists/scan.h"
#include "store/worlds/catalogue.h"

#include <inttypes.h>

static status had_actor(database *db, int64_t world, const char *id, bool *had, error *error) {
    int64_t found = 0;
    TRY(database_integer(db, "had_actor", CELLS(int_cell(world), text_cell(id)), &found, error));
    *had = found;
    return STATUS_OK;
}

static status refuse_actor(database *db, int64_t world, const char *id, error *error) {
    world_entry known;
    TRY(catalogue_get(db, world, &known, error));
    arena ids = {0};
    nearest near = {.given = id};
    rows found = database_rows(db, "known_actors", CELLS(int_cell(world)));
    while (rows_next(&found))
        nearest_offer(&near,
                      arena_text(&ids, rows_text(&found, "name"), rows_cell(&found, "name").size));
    status status = rows_end(&found, error);
    if (!status)
        status = FAIL(error, STATUS_NOT_FOUND, "unknown_actor",
                      "world %" PRId64 " has no actor \"%s\" on any of its ticks%s, %" PRId64
                      " to %" PRId64 "%s",
                      world, id, known.finished ? "" : " so far", known.first_tick,
                      known.recorded_tick, nearest_hint(&near));
    arena_free(&ids);
    return status;
}

status subjects_check_actor(database *db, int64_t world, const char *id, error *error) {
    bool had;
    TRY(had_actor(db, world, id, &had, error));
    return had ? STATUS_OK : refuse_actor(db, world, id, error);
}

/* Rows may name what never was an actor, as a rejected request does. */
static status any_row_has(database *db, const list_query *query, int64_t world, int filter,
                          bool *found, error *error) {
    list_query probe;
    scan walk;
    list_query_start(&probe, query->kind);
    probe.world = world;
    probe.filters[filter] = query->filters[filter];
    probe.thresholds = query->thresholds;
    status status = scan_open(&walk, db, &probe, 0, error);
    if (!status)
        status = scan_next(&walk, error);
    *found = walk.found;
    scan_close(&walk);
    list_query_free(&probe);
    return status;
}

static status check_actors(database *db, const list_query *query, int64_t world, error *error) {
    for (int i = 0; query->kind->filters[i].name; i++) {
        const char *filter = query->kind->filters[i].name, *id = query->filters[i].text;
        if (!query->filters[i].kind ||
            !(text_equal(filter, "unit") || text_equal(filter, "target")))
            continue;
        bool known;
        TRY(had_actor(db, world, id, &known, error));
        if (!known)
            TRY(any_row_has(db, query, world, i, &known, error));
        if (!known)
            return refuse_actor(db, world, id, error);
    }
    return STATUS_OK;
}

/* A range of rows may lie ahead of a live world, or begin just after a finished one, since a client
 * that follows a list asks from the tick after the last that it saw. It may also lie among pruned
 * ticks, which the answer says. Findings are a verdict, so like one moment they need a tick. */
static status check_ticks(database *db, const list_query *query, const world_entry *known,
                          int64_t world, error *error) {
    if (!query->one_tick && query->kind->form != LIST_OF_FINDINGS)
        return known->finished && query->from > known->tick + 1
                   ? catalogue_refuse_tick(known, world, query->from, error)
                   : STATUS_OK;
    int64_t first = query->from,
            last = query->kind->form == LIST_OF_REFUSALS ? known->tick + 1 : known->recorded_tick;
    if (first > MAX(last, known->first_tick))
        TRY(history_resolve_tick(db, world, &first, error));
    return catalogue_check_kept(known, world, query->to, error);
}

/* Likewise by the wall clock. A refused tick has a time of its own, which may be any. */
static status check_times(database *db, const list_query *query, const world_entry *known,
                          int64_t world, error *error) {
    if (query->at_ms != NO_TIME)
        TRY(wall_time_check_range(db, world, query->at_ms, query->at_ms, error));
    if (query->kind->form == LIST_OF_REFUSALS)
        return STATUS_OK;
    bool verdict = query->kind->form == LIST_OF_FINDINGS;
    return wall_time_check_range(db, world, verdict || known->finished ? query->since_ms : NO_TIME,
                                 verdict || !known->first_tick ? query->until_ms : NO_TIME, error);
}

/* `*world` is 0 if the query is about many. */
static status find_world(database *db, const list_query *query, int64_t *world, error *error) {
    *world = query->world;
    if (query->names_world)
        TRY(catalogue_get(db, *world, &(world_entry){0}, error));
    if (!query->names_session)
        return STATUS_OK;
    session_place place;
    TRY(history_locate_session(db, query->session_id, &place, error));
    if (*world && *world != place.world)
        return FAIL(error, STATUS_NOT_FOUND, "unknown_session",
                    "world %" PRId64 " has no session %" PRId64 "; that is in world %" PRId64,
                    *world, query->session_id, place.world);
    *world = place.world;
    return STATUS_OK;
}

status subjects_check_list(database *db, const list_query *query, error *error) {
    int64_t world;
    world_entry known;
    TRY(find_world(db, query, &world, error));
    EACH (field, query->group_by)
        if (world_filter_key(*field))
            TRY(world_filter_check_label(db, world_filter_key(*field), NULL, error));
    /* The list of worlds is a search, and a later page's question was checked on the first. */
    if (query->kind->form == LIST_OF_WORLDS || query->after.world)
        return STATUS_OK;
    TRY(world_filter_check(db, &query->worlds, error));
    if (!world)
        return STATUS_OK;
    TRY(catalogue_get(db, world, &known, error));
    TRY(check_ticks(db, query, &known, world, error));
    TRY(check_times(db, query, &known, world, error));
    return check_actors(db, query, world, error);
}

status subjects_check_some_world(database *db, const list_query *query, error *error) {
    list_query one;
    list_query_start(&one, query->kind);
    memcpy(one.filters, query->filters, sizeof one.filters);
    one.thresholds = query->thresholds;
    one.at_ms = query->at_ms;
    status status = STATUS_OK;
    for (int64_t next = 1;; next = one.world + 1) {
        one.world = 0;
        TRY(database_integer(db, "next_world", CELLS(int_cell(next)), &one.world, error));
        if (!one.world)
            break;
        status = subjects_check_list(db, &one, error);
        if (status != STATUS_NOT_FOUND && status != STATUS_GONE)
            return status;
    }
    return status ? FAIL(error, status, error->code, "no world has that. Of the newest: %s",
                         error->message)
                  : STATUS_OK;
}
