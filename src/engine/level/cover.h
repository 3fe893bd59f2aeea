/* Cover points. They come in groups: those generated for one sector, or one authored strip. */
#pragma once

#include "schema/shape.h"

enum {
    GROUP_POINTS_MAX = 1024,
    STRIP_POINTS_MAX = 64,
    STRIPS_MAX = 16384,
};

/* A level direction of length AMOUNT_SCALE. */
typedef struct {
    int32_t x, y;
} heading;

typedef enum {
    COVER_NONE,
    COVER_LOW,
    COVER_HIGH
} cover_quality;
extern const char *const cover_quality_words[]; /* none, low, high */

typedef struct {
    point position;
    heading facing; /* toward the wall */
    cover_quality quality;
    int32_t height;
} cover_point;

/* `index` is a group's number times GROUP_POINTS_MAX, plus a place in it. A handle is stale once
 * its group has another generation. Generations count from 1. */
typedef struct {
    int64_t index, generation;
} cover_handle;

typedef struct {
    int64_t generation;
    const name *id; /* of an authored strip; NULL for a sector's, or once it has been removed */
    ARRAY(cover_point) points;
} cover_group;

/* Authored cover as it is written. It begins with `const name *id`. */
typedef struct cover_spec {
    const name *id;
    point position, facing;
    cover_quality quality;
    int64_t height;
    bool auto_probe;
    int64_t width;
    presence has_height;
} cover_spec;
extern const field cover_fields[];
extern const shape cover_shape;

/* The heading of a vector that isn't zero. */
heading heading_of(double x, double y);
