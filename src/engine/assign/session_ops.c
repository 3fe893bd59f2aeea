/* Sessions as they are written, and the ops that start, change and stop them. */
#include "engine/assign/session.h"
#include "engine/assign/source.h"
#include "engine/state/state.h"
#include "engine/state/upcalls.h"

static const field session_fields[] = {
    {FIELD(session_spec, name, name_shape), .required = true,
     .help = "Unique among running sessions."},
    {FIELD(session_spec, context, name_shape),
     .help = "The actor that it judges from. Give this, `controller` or `squad`."},
    {FIELD(session_spec, controller, name_shape), .help = "The context is this actor's pawn."},
    {FIELD(session_spec, squad, name_shape),
     .help = "The context is this squad's first member, so the session outlives its leader."},
    {FIELD(session_spec, plan, name_shape), .help = "A plan's name. Give this or `inline_plan`."},
    {FIELD(session_spec, inline_plan, plan_box_shape), .help = "A plan of its own."},
    {FIELD(session_spec, unit_sources, unit_sources_shape), .required = true,
     .help = "Their union is the unit pool."},
    {FIELD(session_spec, target_sources, target_sources_shape),
     .help = "Their union is the target pool."},
    {0},
};

status session_check_context(const name *context, const name *controller, const name *squad,
                             error *error) {
    if (!!context + !!controller + !!squad == 1)
        return STATUS_OK;
    return REFUSE(error, "conflicting_keys",
                  "expected exactly one of \"context\", \"controller\" and \"squad\"");
}

static status check_owned_session(const void *value, error *error) {
    const session_spec *spec = value;
    if (spec->context || spec->controller || spec->squad)
        TRY(session_check_context(spec->context, spec->controller, spec->squad, error));
    if (!spec->plan == !spec->inline_plan)
        return REFUSE(error, "conflicting_keys",
                      "expected exactly one of \"plan\" and \"inline_plan\"");
    return STATUS_OK;
}

static status check_session(const void *value, error *error) {
    const session_spec *spec = value;
    TRY(session_check_context(spec->context, spec->controller, spec->squad, error));
    return check_owned_session(value, error);
}

const shape owned_session_shape = {OBJECT("session", session_spec, session_fields),
                                   .check = check_owned_session};
const shape session_shape = {
    OBJECT("session", session_spec, session_fields), .check = check_session,
    .help = "Runs a plan over pools of units and targets, again and again."};

static const field setup_fields[] = {
    {"plan_name", &name_shape, .offset = offsetof(session_spec, plan)},
    {"plan", &plan_box_shape, .offset = offsetof(session_spec, inline_plan)},
    {FIELD(session_spec, unit_sources, unit_sources_shape), .required = true},
    {FIELD(session_spec, target_sources, target_sources_shape), .required = true},
    {0},
};
const shape session_setup_shape = {OBJECT("session setup", session_spec, setup_fields)};

static op_result apply_start(world *world, const void *fields) {
    const session_spec *spec = fields;
    if (session_find(world, spec->name))
        return op_rejected(world, "name_in_use");
    if (world->sessions.count >= SESSIONS_MAX)
        return op_rejected(world, "too_many_sessions");
    const char *fault = session_start(world, spec);
    return fault ? op_rejected(world, fault) : OP_OK;
}

const op_kind start_session_op = {
    {OBJECT("start_session", session_spec, session_fields), .check = check_session,
     .help = "Starts a session. Rejected as `name_in_use` or `too_many_sessions`; or as "
             "`unknown_plan`, `unknown_actor`, `no_pawn` or `no_authority`, which also record a "
             "failed session."},
    apply_start,
    ABOUT_SESSION};

#define SESSION_NAME                                                                               \
    {                                                                                              \
        "session", &name_shape, offsetof(session_spec, name), .required = true,                    \
                                                              .help = "A running session's name."  \
    }

static status check_update(const void *value, error *error) {
    const session_spec *spec = value;
    if (spec->plan && spec->inline_plan)
        return REFUSE(error, "conflicting_keys",
                      "expected at most one of \"plan\" and \"inline_plan\"");
    return STATUS_OK;
}

void session_spec_overlay(session_spec *spec, const session_spec *update) {
    if (update->plan || update->inline_plan) {
        spec->plan = update->plan;
        spec->inline_plan = update->inline_plan;
    }
    if (update->has_unit_sources)
        spec->unit_sources = update->unit_sources;
    if (update->has_target_sources)
        spec->target_sources = update->target_sources;
    spec->has_unit_sources |= update->has_unit_sources;
    spec->has_target_sources |= update->has_target_sources;
}

static op_result apply_update(world *world, const void *fields) {
    const session_spec *spec = fields;
    session *running = session_find(world, spec->name);
    if (!running && !(spec->lasting && directors_own_session(world, spec->name)))
        return op_rejected(world, "unknown_session");
    if (spec->plan && !registry_find(&world->plans, spec->plan))
        return op_rejected(world, "unknown_plan");
    if (running)
        session_update(world, running, spec);
    if (spec->lasting) {
        const session_spec *earlier =
            definition_value(registry_find(&world->lasting_updates, spec->name));
        session_spec merged = earlier ? *earlier : *spec;
        session_spec_overlay(&merged, spec);
        budget_charge(world->budget, 4 * shape_encoded_size(&update_session_op.shape, &merged));
        registry_put(&world->lasting_updates, spec->name, &update_session_op.shape, &merged);
    }
    return OP_OK;
}

static const field update_fields[] = {
    SESSION_NAME,
    {FIELD(session_spec, plan, name_shape), .help = "Another plan's name."},
    {FIELD(session_spec, inline_plan, plan_box_shape), .help = "Or a plan of its own."},
    {NOTED_FIELD(session_spec, unit_sources, unit_sources_shape), .help = "Replaces them all."},
    {NOTED_FIELD(session_spec, target_sources, target_sources_shape), .help = "Replaces them all."},
    {FIELD(session_spec, lasting, flag_shape),
     .help = "It also holds each time that a director starts this session, which needn't be "
             "running now."},
    {0},
};
const op_kind update_session_op = {
    {OBJECT("update_session", session_spec, update_fields), .check = check_update,
     .help = "Changes a session's plan or sources, and keeps its assignments. Rejected as "
             "`unknown_session` or `unknown_plan`."},
    apply_update,
    ABOUT_SESSION};

static op_result apply_stop(world *world, const void *fields) {
    session *running = session_find(world, ((const session_spec *)fields)->name);
    if (!running)
        return op_rejected(world, "unknown_session");
    session_end(world, running, NULL);
    return OP_OK;
}

static op_result apply_replan(world *world, const void *fields) {
    session *running = session_find(world, ((const session_spec *)fields)->name);
    if (!running)
        return op_rejected(world, "unknown_session");
    running->due = true;
    return OP_OK;
}

static const field name_fields[] = {SESSION_NAME, {0}};
const op_kind stop_session_op = {
    {OBJECT("stop_session", session_spec, name_fields),
     .help = "Ends a session's assignments, and cancels their commands where it can. Rejected as "
             "`unknown_session`."},
    apply_stop,
    ABOUT_SESSION};
const op_kind replan_op = {
    {OBJECT("replan", session_spec, name_fields),
     .help = "Makes a session evaluate on this tick. Rejected as `unknown_session`."},
    apply_replan,
    ABOUT_SESSION};
