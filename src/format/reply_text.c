/* A game waits for this, and a busy tick has hundreds of events. So their names and whole numbers
 * go straight to text, which takes a fifth of the time that jansson's values do. */
#include "format/reply_text.h"

#include "base/json_tokens.h"
#include "format/json_packed.h"

static void put_word(buffer *out, const char *text) {
    put_raw(out, text, strlen(text));
}

static void put_json(buffer *out, json_t *value) {
    json_print(out, value, false);
    json_decref(value);
}

static void put_value(buffer *out, const shape *shape, const void *value) {
    if (shape->kind == SHAPE_NUMBER && shape->scale == 1 && !shape->words) {
        token_integer(out, *(const int64_t *)value);
    } else if (shape->kind == SHAPE_NAME) {
        const name *text = *(const name *const *)value;
        token_string(out, (bytes){(const uint8_t *)text->text, text->length});
    } else {
        put_json(out, shape_write(shape, value));
    }
}

/* Every field is there, if only as null. */
static void put_event(buffer *out, const choice *told) {
    put_word(out, "{\"type\":\"");
    put_word(out, told->shape->name);
    array_push(*out, '"');
    for (const field *field = told->shape->fields; field->name; field++) {
        put_word(out, ",\"");
        put_word(out, field->name);
        put_word(out, "\":");
        if (field_has_default(field) || field_presence(field, told->settings) == GIVEN)
            put_value(out, field->shape, (const char *)told->settings + field->offset);
        else
            put_word(out, "null");
    }
    array_push(*out, '}');
}

static void put_events(buffer *out, const tick_reply *reply) {
    array_push(*out, '[');
    EACH (told, reply->events) {
        if (told != reply->events.items)
            array_push(*out, ',');
        put_event(out, told);
    }
    array_push(*out, ']');
}

static json_t *write_head(int64_t tick, int64_t time_us, uint64_t hash, const tick_reply *reply) {
    return json_pack("{sI so so so}", "tick", (json_int_t)tick, "time",
                     json_scaled(time_us, TIME_SCALE), "hash", json_hash(hash), "results",
                     shape_write_packed(&op_results_shape, &reply->results));
}

void reply_print(buffer *out, int64_t tick, int64_t time_us, uint64_t hash,
                 const tick_reply *reply) {
    put_json(out, write_head(tick, time_us, hash, reply));
    out->count--; /* the object goes on */
    put_word(out, ",\"events\":");
    put_events(out, reply);
    array_push(*out, '}');
}

json_t *reply_write(int64_t tick, int64_t time_us, uint64_t hash, const tick_reply *reply) {
    json_t *whole = write_head(tick, time_us, hash, reply);
    buffer events = json_packing_begin();
    put_events(&events, reply);
    json_put(whole, "events", json_packing_end(&events));
    return whole;
}
