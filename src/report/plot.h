/* The geometry of a world's plots, for www/parts/trends.html to draw. */
#pragma once

#include "format/json_text.h"

/* From a digest that has trends: `{series, buckets, axis, findings, bookmarks}`, or NULL if it
 * covers only one tick. Each `x` and `width` is a percentage of the plots' width. */
json_t *plot_digest(const json_t *digest);
