/* Which bucket a target is in, and who else was in it. */
#include "engine/world/scenario.h"
#include "format/shape_json.h"
#include "history/columns.h"
#include "history/why_parts.h"
#include "store/journal.h"

const char *const why_spot_keys[SPOT_KEYS] = {"cover", "generation", "object", "slot"};

spot_cells why_spot_of(const inquiry *at, const target_column *column) {
    const json_t *target =
        json_array_get(json_object_get(at->evaluation, "targets"), column->position);
    spot_cells found = {0};
    for (size_t i = 0; column->located && i < SPOT_KEYS; i++) {
        const json_t *value = json_object_get(target, why_spot_keys[i]);
        found.fields[i] = json_is_integer(value) ? int_cell(json_integer_value(value))
                                                 : text_cell(json_string_value(value));
        found.given |= found.fields[i].kind != CELL_NULL;
    }
    return found;
}

static bool same_spot(const spot_cells *a, const spot_cells *b) {
    for (size_t i = 0; i < SPOT_KEYS; i++)
        if (!cell_equal(a->fields[i], b->fields[i]))
            return false;
    return true;
}

static status find_grid(const inquiry *at, int32_t *grid, error *error) {
    buffer encoded = {0};
    document read = {0};
    scenario given;
    status status = journal_scenario(at->db, at->question->world, &encoded, error);
    if (!status && !(status = shape_decode_all(buffer_bytes(&encoded), document_home(&read),
                                               &scenario_shape, &given, error)))
        *grid = settings_grid(&given.settings);
    document_free(&read);
    array_free(encoded);
    return status;
}

/* `row` is one of why_holders. With `per_team`, a bucket is that of the context's team. */
static bool holds_bucket(const inquiry *at, const rows *row, const target_column *bucket,
                         int32_t grid, const char *team) {
    spot_cells wanted = why_spot_of(at, bucket), held = {{rows_cell(row, 8), rows_cell(row, 9),
                                                          rows_cell(row, 10), rows_cell(row, 11)}};
    if (wanted.given)
        return same_spot(&wanted, &held);
    if (bucket->actor)
        return text_equal(rows_text(row, 3), bucket->actor->text) &&
               (!rows_text(row, 4) || text_equal(rows_text(row, 4), team));
    point cell = capacity_cell(bucket->location, grid);
    return rows_cell(row, 5).kind && rows_integer(row, 5) == cell.x &&
           rows_integer(row, 6) == cell.y && rows_integer(row, 7) == cell.z;
}

/* A search for the holders of a bucket, or without one, for the unit's own assignments. */
typedef struct {
    const target_column *bucket;
    json_t *into;
} holder_search;
typedef LIST(holder_search) holder_searches;

static status search_holders(const inquiry *at, holder_searches searches, error *error) {
    cell world = int_cell(at->question->world), tick = int_cell(at->tick);
    int64_t checkpoint;
    int32_t grid = 1;
    bool by_cell = false;
    json_t *context;
    EACH (search, searches)
        by_cell |= search->bucket && !search->bucket->actor;
    if (by_cell)
        TRY(find_grid(at, &grid, error));
    TRY(journal_checkpoint_before(at->db, world.integer, at->tick - 1, &checkpoint, error));
    TRY(columns_first(at->db, "why_actor",
                      CELLS(world, tick, int_cell(checkpoint),
                            text_cell(json_text_at(at->evaluation, "context"))),
                      &context, error));
    const char *team = json_text_at(context, "team");
    rows found =
        database_rows(at->db, "why_holders",
                      CELLS(world, tick, int_cell(checkpoint), int_cell(at->session_number)));
    while (rows_next(&found))
        EACH (search, searches)
            if (search->bucket ? holds_bucket(at, &found, search->bucket, grid, team)
                               : text_equal(rows_text(&found, 0), at->question->unit))
                json_array_append_new(
                    search->into, json_pack("{so so sI}", "unit", json_text(rows_text(&found, 0)),
                                            "session", json_text(rows_text(&found, 1)),
                                            "session_id", (json_int_t)rows_integer(&found, 2)));
    json_decref(context);
    return rows_end(&found, error);
}

status why_find_holders(const inquiry *at, const target_column *bucket, json_t *into,
                        error *error) {
    return search_holders(at, (holder_searches){&(holder_search){bucket, into}, 1}, error);
}

/* Every batch sees the same holders of a target, so they share one array, and one search. */
static status put_holders(const inquiry *at, arena *scratch, error *error) {
    size_t pool = json_array_size(json_object_get(at->evaluation, "targets"));
    json_t **by_position = TAKE(scratch, json_t *, pool), *batch, *entry;
    holder_searches searches = {TAKE(scratch, holder_search, pool)};
    size_t i, j;
    json_array_foreach (json_object_get(at->evaluation, "batches"), i, batch) {
        json_array_foreach (json_object_get(batch, "capacity"), j, entry) {
            const target_column *column = &at->tables.items[i].targets.items[j + 1];
            bool held = column->held && column->position < pool;
            if (held && by_position[column->position]) {
                json_object_set(entry, "holders", by_position[column->position]);
                continue;
            }
            json_t *holders = json_array();
            json_put(entry, "holders", holders);
            if (held) {
                by_position[column->position] = holders;
                searches.items[searches.count++] = (holder_search){column, holders};
            }
        }
    }
    return searches.count ? search_holders(at, searches, error) : STATUS_OK;
}

status history_evaluation_with_holders(database *db, int64_t session_id, int64_t tick, json_t **out,
                                       error *error) {
    session_place place;
    json_t *whole;
    TRY(history_locate_session(db, session_id, &place, error));
    TRY(history_evaluation(db, session_id, tick, &whole, error));
    if (!json_array_size(json_object_get(whole, "batches")))
        return history_give(STATUS_OK, whole, out);
    why_question question = {place.world, tick};
    inquiry at = {db, &question, place.number, tick, .evaluation = whole};
    pair_reader reader = {db, place.world};
    arena scratch = {0};
    status status = pair_reader_get(&reader, place.number, tick, "", &at.tables, error);
    if (!status)
        status = put_holders(&at, &scratch, error);
    arena_free(&scratch);
    pair_reader_free(&reader);
    return history_give(status, whole, out);
}

static bool same_bucket(const inquiry *at, const target_column *a, const target_column *b,
                        int32_t grid) {
    if (a->actor || b->actor)
        return a->actor == b->actor;
    spot_cells one = why_spot_of(at, a), other = why_spot_of(at, b);
    if (one.given || other.given)
        return same_spot(&one, &other);
    return point_equal(capacity_cell(a->location, grid), capacity_cell(b->location, grid));
}

status why_find_rivals(const inquiry *at, const pair_table *last, const target_column *wanted,
                       json_t *into, error *error) {
    int32_t grid = 1;
    if (!wanted->actor)
        TRY(find_grid(at, &grid, error));
    for (const pair_table *table = at->tables.items; table <= last; table++) {
        EACH (row, table->units) {
            const target_column *taken =
                row->pick && row->pick != NO_INDEX ? &table->targets.items[row->pick] : NULL;
            if (taken && same_bucket(at, taken, wanted, grid))
                json_array_append_new(into, json_pack("{ss ss sO ss}", "unit", row->id->text,
                                                      "session", at->session, "session_id",
                                                      json_object_get(at->evaluation, "session_id"),
                                                      "batch", table->batch->text));
        }
    }
    return STATUS_OK;
}
