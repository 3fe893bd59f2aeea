#include "history/checks/compare.h"

#include "engine/assign/session.h"
#include "engine/state/facts.h"
#include "engine/tick/ops.h"
#include "format/shape_json.h"
#include "history/common/columns.h"
#include "history/lists/list.h"
#include "store/worlds/catalogue.h"
#include "store/worlds/journal.h"

#include <inttypes.h>

enum {
    SLICE_TICKS = 600
};

typedef struct {
    database *db;
    int64_t ids[2];
    world_entry entries[2];
    int64_t from, to;          /* the ticks that both have */
    progress_report *progress; /* or NULL */
    void *context;
    bool only_decisions[2]; /* a game's recorded results no longer answer that fork's orders */
    int64_t done; /* in ticks, of which each is read for the figures and for the findings */
} pairing;

static bool is_given_up(void *context) {
    const pairing *worlds = context;
    int64_t ticks =
        worlds->entries[0].recorded_tick + worlds->entries[1].recorded_tick + 2 - 2 * worlds->from;
    return worlds->progress && !worlds->progress(worlds->context, worlds->done / 2, ticks);
}

static status go_on(pairing *worlds, int64_t ticks_done, error *error) {
    worlds->done += ticks_done;
    return is_given_up(worlds) ? FAIL(error, STATUS_BUSY, "canceled", "the comparison was given up")
                               : STATUS_OK;
}

static status pair_up(pairing *worlds, error *error) {
    for (int side = 0; side < 2; side++)
        TRY(catalogue_get(worlds->db, worlds->ids[side], &worlds->entries[side], error));
    worlds->from = MAX(worlds->entries[0].first_tick, worlds->entries[1].first_tick);
    worlds->to = MIN(worlds->entries[0].recorded_tick, worlds->entries[1].recorded_tick);
    return worlds->from <= worlds->to
               ? STATUS_OK
               : REFUSE(error, "no_common_ticks", "the two worlds have no tick in common");
}

/* Each hash covers the ticks before it, so nothing differs until the hashes do. */
static status skip_equal_ticks(const pairing *worlds, int64_t *tick, error *error) {
    for (int64_t high = worlds->to + 1; *tick < high;) {
        int64_t middle = (*tick + high) / 2, hashes[2] = {0, 1};
        for (int side = 0; side < 2; side++) {
            rows found = database_rows(worlds->db, "get_tick",
                                       CELLS(int_cell(worlds->ids[side]), int_cell(middle)));
            if (rows_next(&found))
                hashes[side] = rows_integer(&found, "hash");
            TRY(rows_end(&found, error));
        }
        *(hashes[0] == hashes[1] ? tick : &high) = middle + (hashes[0] == hashes[1]);
    }
    return STATUS_OK;
}

/* A side that has nothing more on the earlier tick is shown as null. */
static json_t *describe_difference(const rows sides[2], const bool found[2], int column) {
    int64_t ticks[2] = {found[0] ? rows_integer(&sides[0], "tick") : INT64_MAX,
                        found[1] ? rows_integer(&sides[1], "tick") : INT64_MAX};
    json_t *events[2];
    for (int side = 0; side < 2; side++)
        events[side] =
            ticks[side] <= ticks[!side] ? columns_object(&sides[side], &event_reply) : NULL;
    const json_t *known = events[1] ? events[1] : events[0];
    return json_pack("{sI sO sO ss so? so?}", "tick", (json_int_t)MIN(ticks[0], ticks[1]),
                     "session", json_object_get(known, "session"), "unit",
                     json_object_get(known, "unit"), "field",
                     column ? sqlite3_column_name(sides[0].statement, column) : "event", "a",
                     events[0], "b", events[1]);
}

/* Each side's query takes its world, `tick`, and its own of `bounds`. */
static status compare_rows_of(const pairing *worlds, const char *query, int64_t tick,
                              const int64_t bounds[2], json_t **out, error *error) {
    rows sides[2];
    for (int side = 0; side < 2; side++) {
        sides[side] = database_rows_of_text(worlds->db, database_query_text(query));
        rows_bind(&sides[side], 1, int_cell(worlds->ids[side]));
        rows_bind(&sides[side], 2, int_cell(tick));
        rows_bind(&sides[side], 3, int_cell(bounds[side]));
    }
    while (!*out) {
        bool found[2] = {rows_next(&sides[0]), rows_next(&sides[1])};
        if (!found[0] && !found[1])
            break;
        int count = sqlite3_column_count(sides[0].statement), column = 0;
        while (found[0] && found[1] && column < count &&
               cell_equal(rows_cell_at(&sides[0], column), rows_cell_at(&sides[1], column)))
            column++;
        if (column < count)
            *out = describe_difference(sides, found, column);
    }
    status status = rows_end(&sides[0], error);
    TRY(rows_end(&sides[1], error));
    return status;
}

static status compare_ticks(pairing *worlds, int64_t first, int64_t last, json_t **out,
                            error *error) {
    for (int64_t tick = first; !*out && tick <= last; tick += SLICE_TICKS) {
        int64_t end = MIN(tick + SLICE_TICKS - 1, last);
        TRY(go_on(worlds, 0, error));
        TRY(compare_rows_of(worlds, "compare_decisions", tick, (int64_t[]){end, end}, out, error));
    }
    return STATUS_OK;
}

/* Two worlds may have parted before the first tick that they share, and then only go on as they
 * were. So what stands after the first tick whose hashes differ counts too. */
static status find_difference(pairing *worlds, json_t **out, error *error) {
    int64_t tick = worlds->from, checkpoints[2];
    TRY(skip_equal_ticks(worlds, &tick, error));
    if (tick > worlds->to)
        return STATUS_OK;
    for (int side = 0; side < 2; side++)
        TRY(journal_checkpoint_before(worlds->db, worlds->ids[side], tick, &checkpoints[side],
                                      error));
    TRY(compare_ticks(worlds, tick, tick, out, error));
    TRY(compare_rows_of(worlds, "compare_standing", tick, checkpoints, out, error));
    return compare_ticks(worlds, tick + 1, worlds->to, out, error);
}

/* A fork adds ops to a tick only to define things, so those count on no tick of one. */
static bool is_games_op(const world_entry *known, int64_t tick, uint32_t position,
                        const shape *op) {
    if (known->fork_tick >= 0 && (op == &define_op.shape || op == &update_session_op.shape))
        return false;
    return op != &bookmark_op.shape && (tick != known->fork_tick || position >= known->patched_ops);
}

static status find_games_op(pairing *worlds, int side, journal_reader *journal, bool *found,
                            error *error) {
    const world_entry *known = &worlds->entries[side];
    for (int64_t tick = worlds->from; !*found && tick <= known->recorded_tick; tick++) {
        journal_entry entry;
        tick_input input;
        document decoded = {0};
        TRY(journal_read(journal, tick, &entry, error));
        status status = shape_decode_all(entry.input, document_home(&decoded), &tick_input_shape,
                                         &input, error);
        for (uint32_t i = 0; !status && i < input.ops.count; i++)
            *found |= is_games_op(known, tick, i, input.ops.items[i].shape);
        document_free(&decoded);
        TRY(status);
    }
    return STATUS_OK;
}

static status find_whether_driven(pairing *worlds, int side, bool *driven, error *error) {
    journal_reader journal = {worlds->db, worlds->ids[side]};
    status status = find_games_op(worlds, side, &journal, driven, error);
    journal_reader_free(&journal);
    return status;
}

static status put_difference(pairing *worlds, json_t *into, error *error) {
    json_t *found = NULL;
    status status = find_difference(worlds, &found, error);
    json_put(into, "first_difference", found ? found : json_null());
    TRY(status);
    bool driven[2] = {false, false};
    for (int side = 0; side < 2; side++) {
        TRY(find_whether_driven(worlds, side, &driven[side], error));
        worlds->only_decisions[side] =
            found && driven[side] && worlds->entries[side].fork_tick >= 0;
    }
    json_put(into, "game_driven", json_boolean(driven[0] || driven[1]));
    json_put(into, "note",
             worlds->only_decisions[0] || worlds->only_decisions[1]
                 ? json_sprintf("A game drove this world, and its recorded positions and results "
                                "can't react to other orders. From tick %" PRId64 " on, the fork "
                                "shows what would have been decided, not what would have happened.",
                                json_integer_at(found, "tick"))
                 : json_null());
    return STATUS_OK;
}

status history_put_difference(database *db, int64_t a, int64_t b, json_t *into, error *error) {
    pairing worlds = {db, {a, b}};
    TRY(pair_up(&worlds, error));
    return put_difference(&worlds, into, error);
}

static void add_to(json_t *counts, const char *key, int64_t more) {
    json_object_set_new(counts, key,
                        json_integer(json_integer_value(json_object_get(counts, key)) + more));
}

static status add_slice(database *db, cells slice, json_t *figures, int64_t offered[2],
                        error *error) {
    rows found = database_rows(db, "compare_evaluations", slice);
    if (rows_next(&found)) {
        add_to(figures, "evaluations", rows_integer(&found, "evaluations"));
        add_to(figures, "deferred", rows_integer(&found, "deferred"));
        offered[0] += rows_integer(&found, "units");
        offered[1] += rows_integer(&found, "selected");
    }
    TRY(rows_end(&found, error));
    found = database_rows(db, "compare_outcomes", slice);
    while (rows_next(&found)) {
        const char *figure = rows_text(&found, "figure"), *key = rows_text(&found, "key");
        add_to(key ? json_object_get(figures, figure) : figures, key ? key : figure,
               rows_integer(&found, "count"));
    }
    return rows_end(&found, error);
}

static status put_figures(pairing *worlds, int side, json_t *into, error *error) {
    int64_t last = worlds->entries[side].recorded_tick,
            offered[2] = {0}; /* units in pools, and those selected */
    json_t *figures =
        json_pack("{sI sI si si s{si si si} s{si si si si si si} si si}", "world_id",
                  (json_int_t)worlds->ids[side], "to", (json_int_t)last, "evaluations", 0,
                  "deferred", 0, "outcomes", "succeeded", 0, "failed", 0, "canceled", 0,
                  "end_reasons", "succeeded", 0, "failed", 0, "canceled", 0, "reassigned", 0,
                  "stale", 0, "session_ended", 0, "claims", 0, "intent_changes", 0);
    json_put(into, side ? "b" : "a", figures);
    for (int64_t tick = worlds->from; tick <= last; tick += SLICE_TICKS) {
        int64_t end = MIN(tick + SLICE_TICKS - 1, last);
        TRY(add_slice(worlds->db, CELLS(int_cell(worlds->ids[side]), int_cell(tick), int_cell(end)),
                      figures, offered, error));
        TRY(go_on(worlds, end + 1 - tick, error));
    }
    json_put(figures, "idle_share",
             offered[0] ? json_scaled(round_whole((double)(offered[0] - offered[1]) * AMOUNT_SCALE /
                                                  (double)offered[0]),
                                      AMOUNT_SCALE)
                        : json_null());
    json_object_set(figures, "switches",
                    json_object_get(json_object_get(figures, "end_reasons"), "reassigned"));
    return STATUS_OK;
}

/* By problem, since two runs needn't have the same ids for their actors. */
static status index_findings(const pairing *worlds, int side, json_t *index, error *error) {
    list_query query;
    json_t *found = json_array();
    list_query_start(&query, list_find("findings"));
    query.world = worlds->ids[side];
    query.judge_from = worlds->from;
    status status = STATUS_OK;
    while (!status && !query.ended)
        status = list_read(worlds->db, &query, PAGE_MAX, found, error);
    for (size_t i = 0; i < json_array_size(found); i++) {
        json_t *finding = json_array_get(found, i);
        const char *key = json_text_at(finding, "problem");
        key = key ? key : "";
        if (!json_object_get(index, key))
            json_object_set_new(index, key, json_array());
        json_array_append(json_object_get(index, key), finding);
    }
    json_decref(found);
    list_query_free(&query);
    return status;
}

/* Sorts the findings whose problems only that side has. A fork that couldn't have shown one proves
 * nothing by lacking it. */
static void put_unshared(const pairing *worlds, json_t *findings[2], int side, json_t *into) {
    const char *key;
    json_t *own;
    json_object_foreach (findings[side], key, own) {
        bool doubtful = worlds->only_decisions[!side] &&
                        finding_depends_on_results(json_text_at(json_array_get(own, 0), "kind"));
        const char *fate = side ? "new" : doubtful ? "unknown" : "gone";
        if (!json_object_get(findings[!side], key))
            json_array_extend(json_object_get(into, fate), own);
    }
}

static status fill(pairing *worlds, json_t *whole, json_t *findings[2], error *error) {
    TRY(put_difference(worlds, whole, error));
    for (int side = 0; side < 2; side++) {
        TRY(put_figures(worlds, side, whole, error));
        TRY(index_findings(worlds, side, findings[side], error));
        TRY(go_on(worlds, worlds->entries[side].recorded_tick + 1 - worlds->from, error));
    }
    json_t *unshared = json_pack("{s[] s[] s[]}", "new", "gone", "unknown");
    for (int side = 0; side < 2; side++)
        put_unshared(worlds, findings, side, unshared);
    json_put(whole, "findings", unshared);
    return STATUS_OK;
}

status history_compare(database *db, const compare_request *request, json_t **out, error *error) {
    pairing worlds = {
        db, {request->a, request->b}, .progress = request->progress, .context = request->context};
    TRY(pair_up(&worlds, error));
    json_t *whole = json_pack("{sI}", "from", (json_int_t)worlds.from),
           *findings[2] = {json_object(), json_object()};
    database_set_watch(db, is_given_up, &worlds);
    status status = fill(&worlds, whole, findings, error);
    database_set_watch(db, NULL, NULL);
    if (status && go_on(&worlds, 0, error))
        status = error->status;
    /* It may have been read outside any transaction. */
    for (int side = 0; side < 2 && (!status || status == STATUS_DAMAGED); side++)
        if (catalogue_check_still_kept(db, worlds.ids[side], worlds.from, error))
            status = error->status;
    json_decref(findings[0]);
    json_decref(findings[1]);
    return history_give(status, whole, out);
}
