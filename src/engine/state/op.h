/* Ops: the only way anything outside changes a world. To add one, write its op_kind beside what it
 * changes, and list it in tick/ops.c. */
#pragma once

#include "engine/level/sector.h"
#include "engine/state/handles.h"
#include "engine/state/match.h"
#include "engine/state/spot.h"
#include "schema/shape.h"

typedef enum {
    RESULT_OK,
    RESULT_REJECTED,
    RESULT_NO_CHANGE,
    RESULT_STARTED,
    RESULT_QUEUED,
    RESULT_DROPPED, /* only of a waiting request */
} request_result;

/* An id, or else a position in a list. */
typedef struct {
    const name *id;
    int64_t position;
    presence has_position;
} skipped_item;

/* A query's result, or what was claimed. */
typedef struct {
    point location;
    int64_t score;
    const name *actor;
    spot spot;
    presence has_score;
    int64_t id; /* of a claim */
} result_point;

typedef struct op_result {
    request_result result;
    const name *reason;
    int64_t execution;
    LIST(skipped_item) skipped;
    LIST(struct op_result) results; /* of a dispatch, each with its unit */
    const name *unit;
    int64_t run;
    LIST(result_point) points;
    const result_point *claim;
    presence has_points;
} op_result;

/* What the first member of an op's struct is, for the record of requests. */
typedef enum {
    ABOUT_NOTHING,
    ABOUT_ITSELF,  /* it records its own requests */
    ABOUT_ACTOR,   /* an actor's id */
    ABOUT_SESSION, /* a session's name */
    ABOUT_ORDERS,  /* a unit's id; recorded whatever its result */
    ABOUT_REQUEST, /* a `request`; recorded whatever its result */
} op_subject;

typedef struct {
    shape shape;
    op_result (*apply)(world *world, const void *fields);
    op_subject about;
} op_kind;

extern const char *const request_result_words[];
extern const shape op_result_shape, op_results_shape, skipped_shape;

/* The fields of an op that only names something. */
typedef struct {
    const name *id;
} named;
extern const field named_fields[];

#define OP_OK ((op_result){.result = RESULT_OK})
op_result op_rejected(world *world, const char *reason);
/* Lists one more of at most `most` items as skipped. */
void op_skip(world *world, op_result *result, uint32_t most, skipped_item item);
/* Tells the sender what a unit now holds. */
void op_note_claim(world *world, op_result *result, const actor *unit);
