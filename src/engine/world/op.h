/* Ops: the only way anything outside changes a world. To add one, write its op_kind beside what it
 * changes, and list it in op.c. */
#pragma once

#include "engine/level/sector.h"
#include "engine/tactics/spot.h"
#include "engine/world/match.h"
#include "engine/world/world.h"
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

typedef LIST(choice) op_list;

#define STEP_MAX_US (INT64_C(86400) * TIME_SCALE)

typedef struct {
    int64_t tick; /* the number that it must get, if posted with one */
    int64_t dt;
    op_list ops;
    bool finish;       /* stop every session, and do nothing else */
    sector_list baked; /* applied before any op; never posted */
    op_list defined;   /* a fork's definitions, for the scenario's actors and the script too */
    presence has_tick, has_dt;
} tick_input;

extern const char *const request_result_words[];
extern const shape op_shape, ops_shape, op_result_shape, op_results_shape, skipped_shape;
/* A tick as a client posts it, and as the journal holds it: with its `dt` and without its number.
 */
extern const shape posted_tick_shape, tick_input_shape;

extern const op_kind spawn_op, update_op, move_op, despawn_op, set_team_op, possess_op,
    set_pairs_op, set_list_op, define_op, begin_world_update_op, end_world_update_op, signal_op,
    bookmark_op, start_session_op, update_session_op, stop_session_op, replan_op, issue_op,
    enqueue_op, insert_after_op, insert_before_op, cancel_op, clear_queue_op, clear_commands_op,
    complete_op, dispatch_op, spawn_wave_op, clear_dead_op, add_obstacle_op, remove_obstacle_op,
    set_sectors_op, add_cover_op, remove_cover_op, query_op, start_probe_op, stop_probe_op,
    claim_op, release_claim_op, add_smart_object_op, remove_smart_object_op, pick_smart_object_op,
    use_smart_object_op, finish_use_op, set_confidence_op;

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
