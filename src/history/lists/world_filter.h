/* Which worlds a question is about, by their labels. */
#pragma once

#include "format/json_text.h"
#include "store/sqlite/database.h"

#define LABEL_PREFIX "label."

/* As {0}, it takes every world. */
typedef struct {
    cell labels; /* a JSON object that a world's labels must include */
    /* Forks, and imports of worlds that the store has too, would count a match twice. */
    bool originals_only;
} world_filter;

static inline bool world_filter_narrows(const world_filter *filter) {
    return filter->labels.kind || filter->originals_only;
}

/* The KEY of a parameter or a field that is `label.KEY`, or NULL. */
const char *world_filter_key(const char *name);
/* Adds a label. Its text lives in `home`. */
status world_filter_add(world_filter *filter, const char *key, const char *value, arena *home,
                        error *error);

/* The rows of the query `wanted_worlds`, for ids from `low` to `high`. */
rows world_filter_rows(database *db, const world_filter *filter, int64_t low, int64_t high);
status world_filter_takes(database *db, const world_filter *filter, int64_t world, bool *out,
                          error *error);
/* STATUS_NOT_FOUND, with the nearest that there is, for a label that no world has. Without a value,
 * for a key. */
status world_filter_check_label(database *db, const char *key, const char *value, error *error);
/* The same for each of a filter's; and for a filter that no world passes as a whole. */
status world_filter_check(database *db, const world_filter *filter, error *error);
