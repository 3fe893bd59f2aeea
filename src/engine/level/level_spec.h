/* A level as it is written: its geometry, and how that is baked. */
#pragma once

#include "base/shape.h"

/* A solid box, square to the axes. */
typedef struct {
    point min, max;
    const name *layer; /* NULL is in every layer */
    bool walkable;     /* on top */
} level_box;
typedef LIST(const level_box) box_list;

typedef struct level_spec level_spec;

/* A `level_spec`. */
extern const shape level_shape;

/* A box that comes and goes. Its top isn't walkable unless it says so. */
typedef struct {
    const name *id;
    level_box box;
} obstacle;
extern const field obstacle_fields[];
extern const shape obstacle_shape;

/* Whether the game posts its polygons, so that there is nothing to bake. */
bool level_is_posted(const level_spec *spec);
