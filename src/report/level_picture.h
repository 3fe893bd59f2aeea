/* A level, described and drawn. Both show the navmesh that has the cover. */
#pragma once

#include "engine/level/level.h"
#include "format/json_text.h"

/* Its counts of sectors, polygons and cover, its walkable area, the bounds of that, and its
 * islands. */
json_t *level_summary(level *level, const level_settings *settings);

typedef struct {
    const char *title;
    level *level;
    const level_settings *settings;
    LIST(const path) paths;
} level_picture;

/* Appends an SVG document: the level from above, with X to the right and Y down. */
status level_picture_draw(const level_picture *picture, buffer *out, error *error);
