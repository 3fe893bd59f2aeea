/* The layout of a pair chunk, which pair_writer.c and pair_chunk.c share.
 *
 * A chunk holds up to 32 evaluations ("frames") of one session, all with the same batches. Each
 * unit and target has one slot for the whole chunk, whatever its place in the pool, so a pair is
 * one lane over time. Target slot 0 is "no target". A unit's lanes run from slot 0 to the last that
 * it was ever paired with, its "width".
 *
 *     chunk = head, tile...           each a zstd frame, after its length
 *     head  = frame count, ticks, rulings, batch count, batch...
 *     batch = name, unit slots (id, width), target slots (actor, source tag, located),
 *             lanes for the bias, each unit_field and each target_field
 *     tile  = lanes for each pair_plane, over a run of one batch's unit slots
 *
 * A tile takes units while they fit in TILE_LANES, and at least one, so that reading one unit of a
 * large evaluation unpacks little else. */
#pragma once

#include "store/lanes.h"

#define PAIR_CODEC "pairs1"

enum {
    PAIR_FRAMES_MAX = 32,
    TILE_LANES = 4096
};

/* A position, a pick and a ruling are stored plus 1, and 0 means absent. */
typedef enum {
    UNIT_POSITION,
    UNIT_PICK,
    UNIT_TERM,
    UNIT_FIELDS
} unit_field;

typedef enum {
    TARGET_POSITION,
    TARGET_X,
    TARGET_Y,
    TARGET_Z,
    TARGET_SOURCE,
    TARGET_TERM,
    TARGET_LIMIT,
    TARGET_HELD,
    TARGET_TAKEN,
    TARGET_FIELDS,
} target_field;

/* The score is stored as its difference from the sum of the terms, which costs nothing while the
 * rules say that they are equal, and loses nothing if they ever don't. */
typedef enum {
    PLANE_RULING,
    PLANE_DISTANCE,
    PLANE_GAME,
    PLANE_KEEP,
    PLANE_EXCESS,
    PAIR_PLANES
} pair_plane;

static inline lanes_layout plane_layout(pair_plane plane, uint32_t frames, uint32_t lanes) {
    return (lanes_layout){frames, lanes, plane == PLANE_DISTANCE ? LANES_MOVING : LANES_STEADY};
}

/* Whether a unit of that width starts a new tile, after one that has that many lanes. */
static inline bool tile_is_full(uint32_t lanes, uint32_t width) {
    return lanes && lanes + width > TILE_LANES;
}
