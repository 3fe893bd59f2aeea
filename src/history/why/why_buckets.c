/* Which bucket a target is in, and who else was in it. */
#include "engine/tick/scenario.h"
#include "format/shape_json.h"
#include "history/common/columns.h"
#include "history/why/capacity.h"
#include "history/why/why_parts.h"
#include "store/worlds/journal.h"

static status find_grid(cause_reader *reader, error *error) {
    if (reader->grid)
        return STATUS_OK;
    document read = {0};
    scenario given;
    status status = journal_decode_scenario(reader->pairs->db, reader->pairs->world,
                                            document_home(&read), &given, error);
    if (!status)
        reader->grid = settings_grid(&given.settings);
    document_free(&read);
    return status;
}

/* Text that is the same for just the targets, or the holdings, of one bucket. A holding has its
 * `cell`, and a target its `location`. */
static status write_key(cause_reader *reader, const json_t *item, buffer *key, error *error) {
    const json_t *location = json_object_get(item, "location");
    key->count = 0;
    if (why_is_spot(item)) {
        for (spot_key each = 0; each < SPOT_KEYS; each++) {
            json_print(key, json_object_get(item, why_spot_keys[each]), false);
            array_push(*key, ' ');
        }
    } else if (json_text_at(item, "target")) {
        json_print(key, json_object_get(item, "target"), false);
    } else if (location) {
        TRY(find_grid(reader, error));
        point cell = capacity_cell(why_point_of(location), reader->grid);
        json_t *axes = json_pack("[iii]", cell.x, cell.y, cell.z);
        json_print(key, axes, false);
        json_decref(axes);
    } else {
        json_print(key, json_object_get(item, "cell"), false);
    }
    array_push(*key, '\0');
    return STATUS_OK;
}

static status check_positions(const json_t *targets, pair_tables tables, error *error) {
    EACH (table, tables)
        for (uint32_t i = 1; i < table->targets.count; i++)
            if (table->targets.items[i].position >= json_array_size(targets))
                return FAIL(
                    error, STATUS_DAMAGED, "damaged",
                    "an evaluation is damaged: its pairs have a target that its pool lacks");
    return STATUS_OK;
}

status why_number_buckets(cause_reader *reader, const json_t *targets, pair_tables tables,
                          uint32_t **out, error *error) {
    names keys = {0};
    buffer key = {0};
    status status = check_positions(targets, tables, error);
    *out = TAKE(&reader->arena, uint32_t, json_array_size(targets) + 1);
    JSON_EACH_ROW (target, targets)
        if (!status && !(status = write_key(reader, target, &key, error)))
            (*out)[target_index] = names_add(&keys, (const char *)key.items, key.count)->number + 1;
    array_free(key);
    names_free(&keys);
    return status;
}

/* With `per_team`, an actor's bucket is that of the context's team, which is put in `team`. */
static status read_team(const cause_reader *reader, const json_t *evaluation, json_t *into,
                        error *error) {
    json_t *context;
    TRY(why_read_actor(reader, json_text_at(evaluation, "context"),
                       json_integer_at(evaluation, "tick"), &context, error));
    json_put(into, "team", json_text(json_text_at(context, "team")));
    json_decref(context);
    return STATUS_OK;
}

/* The team, and other sessions' assignments as an evaluation saw them, in `holdings`. */
static status read_holdings(const cause_reader *reader, const json_t *evaluation,
                            int64_t session_number, json_t *into, error *error) {
    database *db = reader->pairs->db;
    int64_t world = reader->pairs->world, tick = json_integer_at(evaluation, "tick"), checkpoint;
    TRY(read_team(reader, evaluation, into, error));
    TRY(journal_checkpoint_before(db, world, tick - 1, &checkpoint, error));
    return columns_put_rows(
        into, "holdings", db, "why_holders",
        CELLS(int_cell(world), int_cell(tick), int_cell(checkpoint), int_cell(session_number)),
        &reservation_reply, error);
}

static json_t *describe_holder(const json_t *holding) {
    return json_pack("{sO sO sO}", "unit", json_object_get(holding, "unit"), "session",
                     json_object_get(holding, "session"), "session_id",
                     json_object_get(holding, "session_id"));
}

/* Puts in `seen` an object, `buckets`, of each bucket's holders by its key. */
static status group_holdings(cause_reader *reader, json_t *seen, error *error) {
    json_t *buckets = json_object();
    buffer key = {0};
    status status = STATUS_OK;
    json_put(seen, "buckets", buckets);
    JSON_EACH_ROW (holding, json_object_get(seen, "holdings")) {
        const char *team = json_text_at(holding, "team");
        if (status || (team && !text_equal(team, json_text_at(seen, "team"))) ||
            (status = write_key(reader, holding, &key, error)))
            continue;
        const char *text = (const char *)key.items;
        if (!json_object_get(buckets, text))
            json_put(buckets, text, json_array());
        json_array_append_new(json_object_get(buckets, text), describe_holder(holding));
    }
    array_free(key);
    return status;
}

static status add_holders(cause_reader *reader, const json_t *seen, const json_t *target,
                          json_t *into, error *error) {
    buffer key = {0};
    status status = target ? write_key(reader, target, &key, error) : STATUS_OK;
    if (key.count)
        json_array_extend(
            into, json_object_get(json_object_get(seen, "buckets"), (const char *)key.items));
    array_free(key);
    return status;
}

static status select_holders(inquiry *at, json_t *seen, const target_column *bucket, json_t *into,
                             error *error) {
    if (bucket) {
        const json_t *targets = json_object_get(at->evaluation, "targets");
        TRY(group_holdings(&at->reader, seen, error));
        return add_holders(&at->reader, seen, why_keep(at, json_row(targets, bucket->position)),
                           into, error);
    }
    JSON_EACH_ROW (holding, json_object_get(seen, "holdings")) {
        if (text_equal(json_text_at(holding, "unit"), at->question.unit))
            json_array_append_new(into, describe_holder(holding));
    }
    return STATUS_OK;
}

status why_find_holders(inquiry *at, const target_column *bucket, json_t *into, error *error) {
    json_t *seen = why_keep(at, json_object());
    TRY(read_holdings(&at->reader, at->evaluation, at->cause.from.session_number, seen, error));
    return select_holders(at, seen, bucket, into, error);
}

status why_find_present_holders(inquiry *at, const target_column *bucket, json_t *into,
                                error *error) {
    json_t *seen = why_keep(at, json_object());
    int64_t world = at->question.world, tick = at->question.tick, checkpoint;
    TRY(read_team(&at->reader, at->evaluation, seen, error));
    TRY(journal_checkpoint_before(at->db, world, tick, &checkpoint, error));
    TRY(columns_put_rows(seen, "holdings", at->db, "why_present_holders",
                         CELLS(int_cell(world), int_cell(tick), int_cell(checkpoint)),
                         &reservation_reply, error));
    return select_holders(at, seen, bucket, into, error);
}

/* Adds the units that this evaluation put in the pair's bucket, through the pair's batch. */
static void add_rivals(const inquiry *at, pairing it, json_t *into) {
    uint32_t bucket = at->buckets[pairing_column(it)->position];
    for (const pair_table *table = at->tables.items; table <= it.table; table++)
        EACH (row, table->units)
            if (row->pick && row->pick != NO_INDEX &&
                at->buckets[table->targets.items[row->pick].position] == bucket)
                json_array_append_new(into, json_pack("{ss ss sI ss}", "unit", row->id->text,
                                                      "session", at->session, "session_id",
                                                      (json_int_t)at->cause.from.session_id,
                                                      "batch", table->batch->text));
}

status why_list_holders(inquiry *at, pairing it, json_t **out, error *error) {
    *out = why_keep(at, json_array());
    if (!it.table->column[it.pair])
        return STATUS_OK;
    if (pairing_column(it)->held)
        TRY(why_find_holders(at, pairing_column(it), *out, error));
    add_rivals(at, it, *out);
    return STATUS_OK;
}

static bool any_is_held(pair_tables tables) {
    EACH (table, tables)
        for (uint32_t i = 1; i < table->targets.count; i++)
            if (table->targets.items[i].held)
                return true;
    return false;
}

status capacity_reader_open(capacity_reader *reader, database *db, const json_t *evaluation,
                            bool with_pairs, error *error) {
    *reader = (capacity_reader){evaluation, .causes = {&reader->pairs}, .seen = json_object()};
    size_t batches = json_array_size(json_object_get(evaluation, "batches"));
    if (!batches)
        return STATUS_OK;
    session_place place;
    TRY(history_locate_session(db, json_integer_at(evaluation, "session_id"), &place, error));
    reader->pairs = (pair_reader){db, place.world};
    TRY(pair_reader_get(&reader->pairs, place.number, json_integer_at(evaluation, "tick"),
                        with_pairs ? NULL : "", &reader->tables, error));
    reader->tables.count = (uint32_t)MIN(reader->tables.count, batches);
    if (!any_is_held(reader->tables))
        return STATUS_OK;
    TRY(find_grid(&reader->causes, error)); /* after which no key can fail to be written */
    TRY(read_holdings(&reader->causes, evaluation, place.number, reader->seen, error));
    return group_holdings(&reader->causes, reader->seen, error);
}

void capacity_reader_free(capacity_reader *reader) {
    pair_reader_free(&reader->pairs);
    json_decref(reader->seen);
}

json_t *capacity_describe(capacity_reader *reader, const pair_table *table,
                          const target_column *column) {
    int64_t limit = MAX(column->limit, LIMIT_UNLIMITED);
    json_t *holders = json_array();
    if (column->held) {
        json_t *target = json_row(json_object_get(reader->evaluation, "targets"), column->position);
        add_holders(&reader->causes, reader->seen, target, holders, &(error){0});
        json_decref(target);
    }
    json_t *entry = json_pack("{si so so so si si so}", "position", (int)column->position, "target",
                              json_text(name_text(column->actor)), "location",
                              column->located ? json_point(column->location) : json_null(), "limit",
                              shape_write(&limit_shape, &limit), "held", column->held, "taken",
                              column->taken, "holders", holders);
    for (int i = BUDGET_NEED; i <= BUDGET_GIVEN && pair_table_has_budget(table); i++)
        json_put(
            entry, budget_input_words[i],
            json_scaled(input_unpack(table->inputs.items[i].values[column - table->targets.items]),
                        AMOUNT_SCALE));
    return entry;
}
