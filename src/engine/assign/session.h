/* Starting, changing and ending sessions (rules S1 to S4). A session is a standing job of assigning
 * some units to some targets, by a plan. The world keeps the running ones in start order. Ending
 * one ends its assignments too, and a start that fails is still recorded, as a failed session. */
#pragma once

#include "engine/assign/assignment.h"
#include "engine/assign/plan.h"
#include "engine/state/event.h"
#include "engine/state/handles.h"
#include "engine/state/op.h"

extern const char *const session_status_words[];

/* A session as it is written. `update_session` and the record use parts of the same struct. */
typedef struct {
    const name *name, *context, *controller, *squad, *plan;
    const plan *inline_plan;
    choice_list unit_sources, target_sources;
    bool lasting;
    presence has_unit_sources, has_target_sources;
} session_spec;

extern const shape session_shape;
/* Gives a session whatever an update gives. It borrows from both. */
void session_spec_overlay(session_spec *spec, const session_spec *update);
/* A director's, which may leave its context to the director. */
extern const shape owned_session_shape;
/* Refuses anything but exactly one of the three. */
status session_check_context(const name *context, const name *controller, const name *squad,
                             error *error);
/* What a session runs, as the record holds it: its plan as that stands, and its sources. */
extern const shape session_setup_shape;
void session_encode_setup(const world *world, const session *session, buffer *out);

extern const op_kind start_session_op, update_session_op, stop_session_op, replan_op;

/* The running session of that name or number, or NULL. */
session *session_find(const world *world, const name *name);
session *session_numbered(const world *world, int64_t number);
const plan *session_plan(const world *world, const session *session);

/* Starts a session whose name is free, or records that it failed to start and says why. */
const char *session_start(world *world, const session_spec *spec);
/* Adds one last to those that run, which is all that a session from a snapshot needs. */
void session_enter(world *world, session *session);
/* The only way that a running session's context changes. It may be NULL. */
void session_set_context(session *session, actor *context);
/* Replaces the plan and the sources that `spec` gives. A named plan must be defined. */
void session_update(world *world, session *session, const session_spec *spec);
/* Stops a session, or with a reason fails it, and frees it. */
void session_end(world *world, session *session, const char *failure);
void session_destroy(session *session);
void session_announce(world *world, const session *session, event_type type, const char *reason);

/* Fails each session whose context has gone, lost authority, or left its controller. Only two
 * actors' sessions are looked at, and either may be NULL. */
void sessions_check_contexts(world *world, const actor *one, const actor *other);
/* Records the new revision of a named plan for each session that runs it. */
void sessions_note_plan(world *world, const name *plan);
void sessions_stop_all(world *world);
