/* Wavefront OBJ meshes. Only vertices and faces matter, and no material file is opened. */
#pragma once

#include "engine/level/geometry.h"
#include "format/json_text.h"

typedef struct {
    bool z_up;
    double scale;
    int64_t span_max; /* the most that the vertices may spread along an axis, in thousandths */
    bool left_handed;
} obj_options;

/* Gives a level's `mesh`, with Z up, and where its vertices are. It cuts up the text, and a refusal
 * names the line. */
status obj_read(buffer *text, obj_options options, json_t **out, extent *spread, error *error);
