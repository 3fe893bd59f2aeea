/* The layout of a pair chunk, which its writer and its reader share.
 *
 * A chunk holds up to 128 evaluations ("frames") of one session, all with the same batches. It is
 * one zstd frame:
 *
 *     chunk = frame count, ticks, rulings, batch count, batch..., changes
 *     batch = name, unit slots, target slots
 *     slot  = actor's number, slot_flags, and whichever of id, source tag and location it has
 *
 * Named terms, and the inputs of expressions, are *extras*. If any batch has one, the chunk begins
 * with a 0, and each batch ends with their count, and each one's name, scope, kind and first frame.
 *
 * A unit or a target keeps its slot whatever its place in the pool. Each frame is a fixed walk over
 * numbers that begin at 0, and `changes` (changes.h) says which of them differ from last time:
 *
 *     for each batch:  bias, min_score
 *                      the targets, and then the units: each slot's fields, along the chain of NEXT
 *                      each extra that has begun: its place among the terms or the inputs, or 0
 *                      each that has a place: its values, by slot
 *                      for each unit, its pairs: plane by plane if it has one with every target,
 *                      and else pair by pair, each with its column
 *
 * Slot 0 begins each chain and ends it. Among the targets it is also "no target".
 *
 * What can be guessed is stored as its difference from the guess, which is nearly always 0, and
 * loses nothing when it isn't: a distance, or its term, from the positions in the track chunks, a
 * score from the sum of its terms, and `below_min_score` from the score. The guesses are part of
 * the format, and stay as they are whatever happens to the rules. An actor's id comes from the
 * track chunks too, unless it was gone by the end of the tick. */
#pragma once

#include "engine/assign/pair_table.h"
#include "store/codecs/changes.h"

#define PAIR_CODEC "pairs1"

enum {
    PAIR_FRAMES_MAX = 128,
    EVERY_TARGET = -1,
    STRIP_CELLS = 16,                    /* what a unit's strip takes before it has any */
    EXTRAS_MAX = TERMS_MAX + INPUTS_MAX, /* in one batch of a chunk */
};

typedef enum {
    HAS_ID = 1,
    HAS_SOURCE_TAG = 2,
    HAS_LOCATION = 4,
    SLOT_FLAGS = 8
} slot_flags;

typedef enum {
    FIELD_GAP, /* in the pool, from the one before */
    FIELD_TERM,
    UNIT_PICK,   /* a target's slot plus 1, or 0 */
    UNIT_PAIRS,  /* how many, or EVERY_TARGET */
    UNIT_RULING, /* what its PLANE_RULING is counted from */
    UNIT_FIELDS,
    TARGET_SOURCE = UNIT_PICK,
    TARGET_LIMIT,
    TARGET_HELD,
    TARGET_TAKEN,
    TARGET_FIELDS,
} slot_field;

/* A ruling's code is twice its place in the chunk, plus 1 for `below_min_score` in place of `ok`.
 * That last bit is stored flipped if the score is under min_score. */
typedef enum {
    PLANE_RULING,
    PLANE_DISTANCE,
    PLANE_GAME,
    PLANE_KEEP,
    PLANE_SCORE,
    PAIR_PLANES
} pair_plane;

/* By target slot. Past its end, all are 0. */
typedef ARRAY(int32_t) strip;

/* What a unit's pairs last were. */
typedef struct {
    strip planes[PAIR_PLANES];
    int32_t listed[PAIR_PLANES], listed_column; /* the last that went pair by pair */
} unit_pairs;

typedef struct {
    int64_t number; /* of its actor, if that is in the track chunks; else 0 */
    const name *id, *source_tag;
    point location;
    bool located;
    uint32_t track_hint; /* a reader's, for track_reader_find */
    int32_t next, fields[TARGET_FIELDS];
    uint32_t frame, column; /* the last that it was in, plus 1, and its place there */
    unit_pairs *pairs;      /* of a unit */
} pair_slot;

/* A slot begins as the one that it first follows, and leads where that one led. */
static inline void slot_begin(pair_slot *slot, const pair_slot *before, int32_t old_next) {
    memcpy(slot->fields, before->fields, sizeof slot->fields);
    slot->next = old_next;
}

static inline double ruling_scale(const ruling *ruling) {
    return ruling->radius > 0 ? AMOUNT_SCALE / (double)ruling->radius : 0;
}

static inline int32_t guess_distance_term(point unit, point target, double scale) {
    double lost = point_distance(unit, target) * scale + 0.5;
    return scale > 0 ? AMOUNT_SCALE - (int32_t)MIN(lost, AMOUNT_SCALE + SCORE_MAX) : 0;
}

/* The slots of one batch's units, or of its targets. It starts as {0}. */
typedef struct {
    ARRAY(pair_slot) all;
    hash_index index; /* a writer's */
    uint32_t begun;   /* a reader's: how many the frames so far have had */
} pair_slots;

/* What an extra last was. */
typedef struct {
    const char *name;
    value_scope scope;
    bool is_input;
    uint32_t first_frame;
    int32_t place;       /* from 1; 0 if the frame doesn't have it */
    ARRAY(strip) strips; /* for one OF_PAIR, one for each unit's slot; else one */
} extra_stream;

static inline bool extra_is_distance(const extra_stream *extra) {
    return extra->is_input && extra->scope == OF_PAIR && text_equal(extra->name, "distance");
}

static inline int32_t guess_distance_input(point unit, point target) {
    return input_pack((int64_t)(point_distance(unit, target) * 10 + 0.5));
}

/* A distance that wasn't read is 0, and stays so. No other is stored as 0. */
static inline int32_t distance_to_stored(int32_t value, int32_t guess) {
    return value ? wrapped_sum(wrapped_difference(value, guess),
                               wrapped_difference(value, guess) >= 0)
                 : 0;
}

static inline int32_t distance_from_stored(int32_t stored, int32_t guess) {
    return stored ? wrapped_sum(guess, stored - (stored > 0)) : 0;
}

/* What a writer and a reader both keep of one batch, from frame to frame. */
typedef struct {
    const name *name;
    int32_t bias, min_score;
    pair_slots units, targets;
    ARRAY(extra_stream) extras;
} batch_stream;

/* An extra's strip for that unit's slot. */
strip *extra_strip(extra_stream *extra, uint32_t slot);

/* Adds slot 0. */
void slots_start(pair_slots *slots);
/* The slot that `wanted` has, which is added if there is none that this frame hasn't used. It is
 * most likely the one that followed `before` last time. */
uint32_t slots_find(pair_slots *slots, uint32_t before, const pair_slot *wanted);

void slots_put(buffer *out, const pair_slots *slots);
/* For slots that haven't been started. */
void slots_get(decoder *in, pair_slots *slots);

/* Back to how it was before the first frame. */
void batch_stream_rewind(batch_stream *batch);
void batch_stream_free(batch_stream *batch);
