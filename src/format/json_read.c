/* JSON, shown to the shape reader a member at a time. */
#include "format/shape_json.h"

static status each_member(const datum *container, datum_visitor *visit, void *context);

datum json_datum(const json_t *json) {
    switch (json_typeof(json)) {
    case JSON_OBJECT:
    case JSON_ARRAY:
        return (datum){json_is_object(json) ? DATUM_OBJECT : DATUM_LIST,
                       .count = json_member_count(json), .each = each_member, .members = json};
    case JSON_STRING:
        return (datum){DATUM_TEXT, .text = json_string_value(json),
                       .count = json_string_length(json)};
    case JSON_INTEGER:
        return (datum){DATUM_NUMBER, .exact = true, .number = json_number_value(json),
                       .integer = json_integer_value(json)};
    case JSON_REAL:
        return (datum){DATUM_NUMBER, .number = json_real_value(json)};
    default:
        return (datum){json_is_null(json) ? DATUM_NULL : DATUM_FLAG, .flag = json_is_true(json)};
    }
}

static status each_member(const datum *container, datum_visitor *visit, void *context) {
    status status = STATUS_OK;
    json_members members = json_members_begin(container->members);
    while (!status && json_members_next(&members)) {
        datum member = json_datum(members.value);
        member.key = members.key;
        member.index = members.index;
        status = visit(&member, context);
    }
    json_members_end(&members);
    return status;
}

status shape_read(const json_t *json, shape_home home, const shape *shape, void *value,
                  error *error) {
    datum given = json_datum(json);
    return shape_read_datum(&given, 0, home, shape, value, error);
}
