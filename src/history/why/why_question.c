/* A question's unit and target: reading them from parameters, and knowing the target in the record.
 */
#include "engine/state/spot.h"
#include "format/shape_json.h"
#include "history/common/columns.h"
#include "history/why/why_parts.h"

const char *const why_spot_keys[SPOT_KEYS] = {"cover", "generation", "object", "slot"};

static parameter find(parameter_list given, const char *key) {
    EACH (each, given)
        if (text_equal(each->key, key) && each->value && each->value[0])
            return *each;
    return (parameter){key, NULL};
}

static status read_one(parameter given, const shape *shape, arena *home, cell *out, error *error) {
    *out = NULL_CELL;
    return given.value ? parameter_read(given, shape, home, out, error) : STATUS_OK;
}

/* Numbers between commas, perhaps in brackets as an answer or a page prints them. */
static status read_location(const char *text, why_question *into, error *error) {
    size_t length = strlen(text);
    bool wrapped =
        (text[0] == '(' && text[length - 1] == ')') || (text[0] == '[' && text[length - 1] == ']');
    json_t *list = json_sprintf("[%.*s]", (int)length - 2 * wrapped, text + wrapped),
           *numbers = list ? json_loads(json_string_value(list), 0, NULL) : NULL;
    document read = {0};
    status status =
        numbers ? shape_read(numbers, document_home(&read), &point_shape, &into->location, error)
                : STATUS_BAD_INPUT;
    into->axes = (int)json_array_size(numbers);
    document_free(&read);
    json_decref(numbers);
    json_decref(list);
    return status ? REFUSE(error, "bad_parameter",
                           "parameter \"location\": expected X,Y or X,Y,Z, each a number within "
                           "%d of 0",
                           LENGTH_MAX / LENGTH_SCALE)
                  : STATUS_OK;
}

static status check_together(const why_question *question, error *error) {
    const cell *spot = question->spot;
    int targets = (question->target != NULL) + (question->axes > 0) +
                  (spot[SPOT_COVER].kind != CELL_NULL) + (spot[SPOT_OBJECT].kind != CELL_NULL);
    if (targets > 1)
        return REFUSE(error, "bad_parameter",
                      "expected at most one of the parameters \"target\", \"location\", \"cover\" "
                      "and \"object\"");
    for (int key = SPOT_GENERATION; key < SPOT_KEYS; key += 2)
        if (spot[key].kind && !spot[key - 1].kind)
            return REFUSE(error, "missing_parameter", "the parameter \"%s\" needs \"%s\"",
                          why_spot_keys[key], why_spot_keys[key - 1]);
    return STATUS_OK;
}

status why_question_read(parameter_list given, arena *home, why_question *into, error *error) {
    cell unit, target;
    TRY(read_one(find(given, "unit"), &name_shape, home, &unit, error));
    TRY(read_one(find(given, "target"), &name_shape, home, &target, error));
    into->unit = unit.text;
    into->target = target.text;
    for (spot_key key = 0; key < SPOT_KEYS; key++)
        TRY(read_one(find(given, why_spot_keys[key]),
                     key == SPOT_OBJECT ? &name_shape : &spot_number_shape, home, &into->spot[key],
                     error));
    const char *location = find(given, "location").value;
    if (location)
        TRY(read_location(location, into, error));
    return check_together(into, error);
}

bool why_asks_spot(const why_question *question) {
    return question->spot[SPOT_COVER].kind || question->spot[SPOT_OBJECT].kind;
}

bool why_has_target(const why_question *question) {
    return question->target || question->axes || why_asks_spot(question);
}

point why_point_of(const json_t *location) {
    int32_t axes[3];
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        double length = json_number_value(json_array_get(location, i)) * LENGTH_SCALE;
        axes[i] = (int32_t)round_whole(MAX(-LENGTH_MAX, MIN(length, LENGTH_MAX)));
    }
    return (point){axes[0], axes[1], axes[2]};
}

cell why_spot_cell(const json_t *item, spot_key key) {
    const json_t *value = json_object_get(item, why_spot_keys[key]);
    return json_is_integer(value) ? int_cell(json_integer_value(value))
                                  : text_cell(json_string_value(value));
}

bool why_is_spot(const json_t *item) {
    return why_spot_cell(item, SPOT_COVER).kind || why_spot_cell(item, SPOT_OBJECT).kind;
}

void why_copy_spot(json_t *into, const json_t *item) {
    for (spot_key key = 0; key < SPOT_KEYS; key++)
        json_put(into, why_spot_keys[key], columns_plain(why_spot_cell(item, key)));
}

static bool is_asked_spot(const cell wanted[SPOT_KEYS], const json_t *item) {
    for (spot_key key = 0; key < SPOT_KEYS; key++)
        if (wanted[key].kind && !cell_equal(wanted[key], why_spot_cell(item, key)))
            return false;
    return true;
}

bool why_is_asked(const why_question *question, const json_t *item) {
    if (question->target)
        return text_equal(json_text_at(item, "target"), question->target);
    if (why_asks_spot(question) && why_is_spot(item))
        return is_asked_spot(question->spot, item);
    /* An order names no spot, so a spot's location stands for it. */
    const json_t *location = json_object_get(item, "location");
    point there = why_point_of(location), wanted = question->location;
    return question->axes && json_is_array(location) && there.x == wanted.x &&
           there.y == wanted.y && (question->axes == 2 || there.z == wanted.z);
}

json_t *why_find_asked(const why_question *question, const json_t *items) {
    JSON_EACH_ROW (item, items)
        if (why_is_asked(question, item))
            return item;
    return NULL;
}

void why_put_question(const why_question *question, json_t *answer) {
    json_t *location = question->axes ? json_point(question->location) : json_null();
    if (question->axes == 2)
        json_array_remove(location, 2);
    json_object_update_new(
        answer, json_pack("{sI sI so so so}", "world_id", (json_int_t)question->world, "tick",
                          (json_int_t)question->tick, "unit", json_text(question->unit), "target",
                          json_text(question->target), "location", location));
    for (spot_key key = 0; key < SPOT_KEYS; key++)
        json_put(answer, why_spot_keys[key], columns_plain(question->spot[key]));
}
