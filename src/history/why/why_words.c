/* An answer's sentences, and the names of targets in them. */
#include "history/why/why_parts.h"

#include <inttypes.h>
#include <stdarg.h>

enum {
    NAMED_HOLDERS = 4 /* in a sentence; the evidence has them all */
};

__attribute__((format(printf, 2, 0))) static const char *
format_text(inquiry *at, const char *format, va_list arguments) {
    const char *text = json_string_value(why_keep(at, json_vsprintf(format, arguments)));
    return text ? text : "?"; /* a damaged record's text may not be UTF-8 */
}

const char *why_text(inquiry *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_text(at, format, arguments);
    va_end(arguments);
    return text;
}

void why_say(inquiry *at, const char *code, const char *setting, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_t *said = json_pack("{ss ss ss}", "code", code, "summary",
                             format_text(at, format, arguments), "setting", setting);
    va_end(arguments);
    json_t *before = json_object_get(at->answer, "code");
    if (before)
        json_put(said, "evaluated",
                 json_pack("{sO sO sO}", "code", before, "summary",
                           json_object_get(at->answer, "summary"), "setting",
                           json_object_get(at->answer, "setting")));
    json_object_update_new(at->answer, said);
}

void why_add(inquiry *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *more = format_text(at, format, arguments);
    va_end(arguments);
    json_put(at->answer, "summary",
             json_sprintf("%s %s", json_text_at(at->answer, "summary"), more));
}

static const char *name_location(inquiry *at, const json_t *location) {
    const char *text = "";
    for (size_t i = 0; i < json_array_size(location); i++)
        text = why_text(at, "%s%s%.10g", text, i ? ", " : "",
                        json_number_value(json_array_get(location, i)));
    return why_text(at, "(%s)", text);
}

static const char *name_spot(inquiry *at, const json_t *item) {
    const char *object = json_text_at(item, "object");
    if (json_is_integer(json_object_get(item, "cover")))
        return why_text(at, "cover %" PRId64, json_integer_at(item, "cover"));
    if (json_is_integer(json_object_get(item, "slot")))
        return why_text(at, "slot %" PRId64 " of %s", json_integer_at(item, "slot"), object);
    return object ? why_text(at, "a slot of %s", object) : NULL;
}

const char *why_name(inquiry *at, const json_t *item) {
    const json_t *location = json_object_get(item, "location");
    const char *actor = json_text_at(item, "target"), *spot = name_spot(at, item);
    if (actor || !json_is_array(location))
        return actor ? actor : spot;
    const char *place = name_location(at, location);
    if (spot)
        place = why_text(at, "%s at %s", spot, place);
    return json_integer_at(item, "run")
               ? why_text(at, "%s from query run %" PRId64, place, json_integer_at(item, "run"))
               : place;
}

const char *why_name_asked(inquiry *at) {
    json_t *asked = why_keep(at, json_object());
    why_put_question(&at->question, asked);
    return why_name(at, asked);
}

const char *why_name_holders(inquiry *at, const json_t *holders) {
    size_t count = json_array_size(holders), named = MIN(count, NAMED_HOLDERS);
    const char *text = count ? "" : "other sessions";
    for (size_t i = 0; i < named; i++) {
        const json_t *holder = json_array_get(holders, i);
        const char *session = json_text_at(holder, "session");
        text = why_text(at, "%s%s%s", text, i ? " and " : "", json_text_at(holder, "unit"));
        if (i + 1 == named ||
            !text_equal(session, json_text_at(json_array_get(holders, i + 1), "session")))
            text = why_text(at, "%s of session %s", text, session);
    }
    return count > named ? why_text(at, "%s, and more", text) : text;
}

const char *why_name_order(inquiry *at, const json_t *order) {
    const char *target = why_name(at, order), *command = json_text_at(order, "command");
    return target ? why_text(at, "%s %s", command, target) : command;
}

const char *why_name_result(inquiry *at, const json_t *order) {
    const char *result = json_text_at(order, "result"), *reason = json_text_at(order, "reason");
    return reason ? why_text(at, "%s (%s)", result, reason) : result;
}
