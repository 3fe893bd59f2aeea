#include "cli/world_flags.h"

#include "cli/settings.h"

static void add_flags(const arguments *given, const flag_parameter *known, flag_parameters *out) {
    for (; known->parameter; known++)
        if (given->texts[known->flag])
            array_push(out->all, (parameter){known->parameter, given->texts[known->flag]});
}

static const char *keep(flag_parameters *out, const json_t *text) {
    return arena_text(&out->arena, json_string_value(text), json_string_length(text));
}

status world_flags_gather(const arguments *given, const flag_parameter *own, flag_parameters *out,
                          error *error) {
    static const flag_parameter times[] = {{FLAG_SINCE, "since"}, {FLAG_UNTIL, "until"}, {0}};
    json_t *labels = json_object(), *value;
    const char *key;
    add_flags(given, own, out);
    add_flags(given, times, out);
    if (given->texts[FLAG_FORKS])
        array_push(out->all, (parameter){"forks", "true"});
    status status = settings_read_labels(given, labels, error);
    json_object_foreach (labels, key, value) {
        json_t *name = json_sprintf(LABEL_PREFIX "%s", key);
        array_push(out->all, (parameter){keep(out, name), keep(out, value)});
        json_decref(name);
    }
    json_decref(labels);
    return status;
}
