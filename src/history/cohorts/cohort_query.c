#include "history/cohorts/cohort_query.h"

static text_list split(arena *home, const char *text) {
    text_list parts = {TAKE(home, const char *, strlen(text) + 1)};
    for (const char *next = text; next;) {
        size_t size = strcspn(next, ",");
        parts.items[parts.count++] = arena_text(home, next, size);
        next = next[size] ? next + size + 1 : NULL;
    }
    return parts;
}

static status refuse_unknown(const char *key, arena *home, error *error) {
    nearest near = {.given = key};
    for (const char *next = COHORT_PARAMETERS; *next; next += strspn(next, " ")) {
        size_t size = strcspn(next, " ");
        nearest_offer(&near, arena_text(home, next, size));
        next += size;
    }
    return REFUSE(error, "unknown_parameter", "cohorts take no parameter \"%.128s\"%s", key,
                  nearest_hint(&near));
}

static status parse_one(database *db, parameter given, cohort_query *query, error *error) {
    const char *key = given.key;
    cell value;
    if (world_filter_key(key))
        return world_filter_add(&query->worlds, world_filter_key(key), given.value, &query->home,
                                error);
    if (!text_lists(COHORT_PARAMETERS, key))
        return refuse_unknown(key, &query->home, error);
    bool is_flag = text_equal(key, "forks");
    TRY(parameter_read(given, is_flag ? &flag_shape : &text_shape, &query->home, &value, error));
    if (is_flag)
        query->worlds.originals_only = !value.integer;
    else if (text_equal(key, "since") || text_equal(key, "until"))
        return wall_time_parse(db, value.text, *key == 's' ? &query->since_ms : &query->until_ms,
                               error);
    else if (text_equal(key, "baseline") || text_equal(key, "candidate"))
        *(*key == 'b' ? &query->baseline : &query->candidate) = value.text;
    else
        *(*key == 'b'   ? &query->by
          : *key == 'h' ? &query->higher
          : *key == 'l' ? &query->lower
                        : &query->ignore) = split(&query->home, value.text);
    return STATUS_OK;
}

status cohort_query_parse(database *db, parameter_list parameters, cohort_query *out,
                          error *error) {
    *out = (cohort_query){.worlds.originals_only = true, .since_ms = NO_TIME, .until_ms = NO_TIME};
    EACH (given, parameters)
        TRY(parse_one(db, *given, out, error));
    if (!out->by.count)
        return REFUSE(error, "missing_parameter", "cohorts need \"by\": a label, such as build");
    if (out->by.count > COHORT_KEYS_MAX)
        return REFUSE(error, "bad_parameter", "parameter \"by\": the limit is %d labels",
                      COHORT_KEYS_MAX);
    EACH (key, out->by) /* as `group_by` would have it */
        *key = world_filter_key(*key) ? world_filter_key(*key) : *key;
    return STATUS_OK;
}
