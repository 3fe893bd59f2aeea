#include "history/lists/world_filter.h"

#include "base/nearest.h"

const char *world_filter_key(const char *name) {
    return strncmp(name, LABEL_PREFIX, strlen(LABEL_PREFIX)) == 0 ? name + strlen(LABEL_PREFIX)
                                                                  : NULL;
}

static json_t *labels_of(const world_filter *filter) {
    return json_loads(filter->labels.kind ? filter->labels.text : "{}", 0, NULL);
}

status world_filter_add(world_filter *filter, const char *key, const char *value, arena *home,
                        error *error) {
    json_t *labels = labels_of(filter);
    const json_t *before = json_object_get(labels, key);
    buffer text = {0};
    status status = STATUS_OK;
    if (before && !text_equal(json_string_value(before), value))
        status = REFUSE(error, "bad_parameter", "a world has only one value of a label");
    else if (json_object_set_new(labels, key, json_string(value)))
        status = REFUSE(error, "bad_parameter", "expected UTF-8 text");
    json_print(&text, labels, false);
    filter->labels = text_cell(arena_text(home, (const char *)text.items, text.count));
    array_free(text);
    json_decref(labels);
    return status;
}

rows world_filter_rows(database *db, const world_filter *filter, int64_t low, int64_t high) {
    return database_rows(
        db, "wanted_worlds",
        CELLS(int_cell(low), int_cell(high), filter->labels, int_cell(filter->originals_only)));
}

static status takes_any(database *db, const world_filter *filter, int64_t low, int64_t high,
                        bool *out, error *error) {
    rows found = world_filter_rows(db, filter, low, high);
    *out = rows_next(&found);
    return rows_end(&found, error);
}

status world_filter_takes(database *db, const world_filter *filter, int64_t world, bool *out,
                          error *error) {
    *out = true;
    return world_filter_narrows(filter) ? takes_any(db, filter, world, world, out, error)
                                        : STATUS_OK;
}

/* Offers every key, or every value of one, and says whether `near`'s own was among them. */
static status offer_known(database *db, const char *key, nearest *near, arena *home, bool *known,
                          error *error) {
    rows found = database_rows(db, "known_labels", CELLS(text_cell(key)));
    for (*known = false; !*known && rows_next(&found);) {
        cell text = rows_cell(&found, "text");
        *known = text_equal(text.text, near->given);
        nearest_offer(near, arena_text(home, text.text, text.size));
    }
    return rows_end(&found, error);
}

status world_filter_check_label(database *db, const char *key, const char *value, error *error) {
    arena home = {0};
    nearest keys = {.given = key}, values = {.given = value};
    bool known;
    status status = offer_known(db, NULL, &keys, &home, &known, error);
    if (!status && !known)
        status = FAIL(error, STATUS_NOT_FOUND, "unknown_label",
                      "no world has the label \"%.128s\"%s", key, nearest_hint(&keys));
    if (!status && value && !(status = offer_known(db, key, &values, &home, &known, error)) &&
        !known)
        status =
            FAIL(error, STATUS_NOT_FOUND, "unknown_label",
                 "no world's label \"%.128s\" is \"%.128s\"%s", key, value, nearest_hint(&values));
    arena_free(&home);
    return status;
}

status world_filter_check(database *db, const world_filter *filter, error *error) {
    bool some = true;
    if (filter->labels.kind)
        TRY(takes_any(db, filter, 0, INT64_MAX, &some, error));
    if (some)
        return STATUS_OK;
    json_t *labels = labels_of(filter), *value;
    const char *key;
    status status = STATUS_OK;
    json_object_foreach (labels, key, value)
        if (!status)
            status = world_filter_check_label(db, key, json_string_value(value), error);
    json_decref(labels);
    TRY(status);
    TRY(takes_any(db, &(world_filter){filter->labels}, 0, INT64_MAX, &some, error));
    return FAIL(error, STATUS_NOT_FOUND, "unknown_label", "%s",
                some ? "only forks have those labels, and they are left out unless asked for"
                     : "no world has all of those labels");
}
