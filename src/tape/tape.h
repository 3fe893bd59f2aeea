/* What a tape holds. docs/tapes.md has the format.
 *
 * A tape is a header, then stretches, then an end. A stretch is the world as it stood, and the
 * ticks that followed; it needs nothing but the header. A compiled scenario is a tape of tick 0
 * alone, and a saved game is one stretch with no ticks. */
#pragma once

#include "engine/tick/scenario.h"
#include "tape/input_coder.h"

/* As PNG's is, it is changed by whatever takes a file for text. The format's version follows. */
#define TAPE_MAGIC "\x89MTP\r\n\x1a\n"
#define TAPE_WALL_MAX_MS INT64_C(253402300799999) /* the end of the year 9999 */
#define TAPE_TICK_MAX INT64_C(2147483647)

enum {
    TAPE_MAGIC_BYTES = 8,
    TAPE_FORMAT = 1,
    TAPE_CHECK_BYTES = 4,
};

typedef enum {
    TAPE_NOTHING_YET, /* the next record isn't whole */
    TAPE_HEADER,
    TAPE_STRETCH,
    TAPE_TICK,
    TAPE_END,
    TAPE_KINDS
} tape_record_kind;

typedef struct {
    bytes scenario; /* encoded */
    int64_t rules;
    label_list labels; /* the world's, which needn't be its scenario's */

    /* Of a world that came from a store, as its row has them. */
    const name *origin;
    int64_t fork_tick, patched_ops, diverged_tick;
    presence has_fork_tick, has_patched_ops, has_diverged_tick;
} tape_header;

/* A stretch, or a tick. */
typedef struct {
    int64_t tick;    /* a stretch's is the one before its first, so -1 if it begins the world */
    int64_t wall_ms; /* since 1970, or 0 if the game didn't say */
    uint64_t hash;   /* of a tick */
    bytes content;   /* a snapshot, which is empty at -1; or an encoded `tick_input_shape` */
} tape_entry;

extern const shape tape_header_shape;

/* The byte that follows a record's kind and size, so that a damaged size isn't taken for a cut. */
static inline uint8_t tape_head_check(uint64_t head) {
    return (uint8_t)hash_add(0, head);
}

/* A record's checksum covers those before it, back to its stretch and then the header. */
static inline uint64_t tape_chain(uint64_t before, tape_record_kind kind, bytes payload) {
    return hash_bytes(payload.data, payload.size, before + kind);
}
