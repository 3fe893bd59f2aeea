/* A state's actors. Tracks, profiles, orders and tokens all come in spawn order, so they are
 * merged. */
#include "history/state/state_parts.h"
#include "store/codecs/track_reader.h"

typedef struct {
    const held_spans *held;
    uint32_t next;
} actor_spans;

typedef struct {
    rows profiles, queues;
    row_layout profile_layout, queue_layout;
    bool has_queue;
    actor_spans orders, members;
    json_t *uses; /* by id */
} actor_parts;

static int64_t next_actor(const actor_spans *spans) {
    const held_spans *held = spans->held;
    return spans->next < held->spans.count
               ? held_spans_cell(held, held->spans.items[spans->next], "actor").integer
               : INT64_MAX;
}

/* An actor's next span, or NULL. */
static cell *take_span(actor_spans *spans, int64_t actor) {
    while (next_actor(spans) < actor)
        spans->next++;
    return next_actor(spans) == actor ? spans->held->spans.items[spans->next++] : NULL;
}

static void put_lengths(buffer *text, const int64_t axes[3]) {
    for (int axis = 0; axis < 3; axis++) {
        array_push(*text, axis ? ',' : '[');
        json_print_scaled(text, axes[axis], LENGTH_SCALE);
    }
    array_push(*text, ']');
}

static void put_track(buffer *text, const track *tracked) {
    ROW_TEXT_PUT(text, ",\"position\":");
    put_lengths(text, (int64_t[]){tracked->position.x, tracked->position.y, tracked->position.z});
    ROW_TEXT_PUT(text, ",\"attributes\":{");
    EACH (held, tracked->attributes) {
        row_text_key(text, cell_bytes(name_cell(held->key)));
        json_print_scaled(text, held->value, AMOUNT_SCALE);
    }
    array_push(*text, '}');
}

/* Here and in the next, `span` is NULL for an actor that was never commanded. */
static void put_current(buffer *text, const held_spans *orders, const cell *span) {
    static const char *const columns[] = {"execution", "command", "variant", "target"};
    if (!span || !held_spans_cell(orders, span, "execution").kind) {
        row_text_member(text, "current", NULL, NULL_CELL);
        return;
    }
    ROW_TEXT_PUT(text, ",\"current\":{");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        held_spans_put(text, columns[i], orders, span, columns[i]);
    cell x = held_spans_cell(orders, span, "x");
    ROW_TEXT_PUT(text, ",\"location\":");
    if (x.kind)
        put_lengths(text, (int64_t[]){x.integer, held_spans_cell(orders, span, "y").integer,
                                      held_spans_cell(orders, span, "z").integer});
    else
        ROW_TEXT_PUT(text, "null");
    array_push(*text, '}');
}

static void put_last(buffer *text, const held_spans *orders, const cell *span) {
    static const char *const columns[] = {"last_execution", "last_command", "last_result",
                                          "last_reason"};
    if (!span || !held_spans_cell(orders, span, "last_execution").kind) {
        row_text_member(text, "last", NULL, NULL_CELL);
        return;
    }
    ROW_TEXT_PUT(text, ",\"last\":{");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        held_spans_put(text, columns[i] + strlen("last_"), orders, span, columns[i]);
    array_push(*text, '}');
}

static void put_queue(buffer *text, actor_parts *parts, int64_t actor) {
    while (parts->has_queue && rows_integer(&parts->queues, "key_actor") < actor)
        parts->has_queue = rows_next(&parts->queues);
    if (parts->has_queue && rows_integer(&parts->queues, "key_actor") == actor)
        row_text_columns(text, &parts->queues, &parts->queue_layout);
    else
        ROW_TEXT_PUT(text, ",\"queue\":[]");
}

static void put_indexed(buffer *text, const char *key, const json_t *by_id, const name *id) {
    const json_t *found = json_object_get(by_id, id->text);
    row_text_key(text, cell_bytes(text_cell(key)));
    if (found)
        json_print(text, found, false);
    else
        ROW_TEXT_PUT(text, "null");
}

static status add_actor(state_reader *reader, actor_parts *parts, const track *tracked,
                        error *error) {
    if (!rows_next(&parts->profiles) ||
        rows_integer(&parts->profiles, "key_actor") != tracked->number)
        return FAIL(error, STATUS_DAMAGED, "damaged",
                    "the record's actors don't match its positions");
    cell *orders = take_span(&parts->orders, tracked->number);
    if (orders)
        TRY(held_spans_spell(reader, parts->orders.held, orders, error));
    bool token = false;
    for (const cell *member; (member = take_span(&parts->members, tracked->number));)
        token |= held_spans_cell(parts->members.held, member, "token").integer;
    buffer text = row_text_begin();
    row_text_columns(&text, &parts->profiles, &parts->profile_layout);
    put_track(&text, tracked);
    put_current(&text, parts->orders.held, orders);
    put_queue(&text, parts, tracked->number);
    put_last(&text, parts->orders.held, orders);
    put_indexed(&text, "claim", reader->claims, tracked->id);
    put_indexed(&text, "use", parts->uses, tracked->id);
    row_text_member(&text, "token", &flag_shape, int_cell(token));
    state_add_row(reader, row_text_end(&text));
    return STATUS_OK;
}

static status read_uses(const state_reader *reader, json_t *by_id, error *error) {
    row_layout layout = {0};
    rows uses = database_rows(reader->db, "state_uses", reader->when);
    while (rows_next(&uses))
        json_object_set_new(by_id, rows_text(&uses, "key_unit"), row_text_of(&uses, &layout));
    row_layout_free(&layout);
    return rows_end(&uses, error);
}

static status add_actors(state_reader *reader, actor_parts *parts, track_reader *tracks,
                         error *error) {
    track_list living;
    TRY(read_uses(reader, parts->uses, error));
    TRY(track_reader_get(tracks, reader->when.items[1].integer, &living, error));
    TRY(held_spans_get(reader, TABLE_ORDERS, "actor", NULL, &parts->orders.held, error));
    TRY(held_spans_get(reader, TABLE_MEMBERS, "actor", NULL, &parts->members.held, error));
    parts->has_queue = rows_next(&parts->queues);
    EACH (tracked, living)
        TRY(add_actor(reader, parts, tracked, error));
    return STATUS_OK;
}

status state_read_actors(state_reader *reader, error *cause) {
    track_reader tracks = {reader->db, reader->when.items[0].integer};
    actor_parts parts = {database_rows(reader->db, "state_profiles", reader->when),
                         database_rows(reader->db, "state_queues", reader->when),
                         {&actor_reply},
                         {&actor_reply},
                         .uses = json_object()};
    status status = add_actors(reader, &parts, &tracks, cause);
    track_reader_free(&tracks);
    row_layout_free(&parts.profile_layout);
    row_layout_free(&parts.queue_layout);
    json_decref(parts.uses);
    status = rows_end_after(&parts.queues, status, cause);
    return rows_end(&parts.profiles, cause) ? cause->status : status;
}
