/* What the map needs in a page that has no daemon behind it. Such a page has www/css/muster.css and
 * www/css/map.css, the part `map`, the data in `<script type="application/json" id="map-data">`,
 * and after those the scripts. */
#pragma once

#include "history/common/history.h"

/* The names of the map's scripts in www/, in the order that they run in. */
json_t *map_scripts(void);

typedef struct {
    int64_t world;
    int64_t from, to; /* cut to the ticks that the world has; `to` may be LATEST_TICK */
    size_t bytes;     /* the most that is written */
    int64_t step_max; /* to fit, it may keep as few as one tick in this many; 0 or 1 keeps all */
    json_t *findings; /* an array of finding rows to mark, borrowed; or NULL */
} map_data_request;

/* Appends `{world, from, to, step, cut, bookmarks, findings, frames, scenery}` with no `<` in it.
 * If the range doesn't fit even at `step_max`, `to` is earlier than was asked and `cut` is true.
 * It is STATUS_TOO_LARGE if the level and one frame don't fit. Call it in one read transaction. */
status map_data_write(database *db, map_data_request request, buffer *out, error *error);
