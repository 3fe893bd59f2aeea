#include "engine/tick/ops.h"

#include "engine/assign/session.h"
#include "engine/command/command_ops.h"
#include "engine/state/settings.h"
#include "engine/tactics/tactics.h"
#include "engine/tick/outcome.h"

static const shape *const op_kinds[] = {
    &spawn_op.shape,
    &update_op.shape,
    &move_op.shape,
    &despawn_op.shape,
    &set_team_op.shape,
    &possess_op.shape,
    &set_pairs_op.shape,
    &set_list_op.shape,
    &define_op.shape,
    &begin_world_update_op.shape,
    &end_world_update_op.shape,
    &signal_op.shape,
    &bookmark_op.shape,
    &start_session_op.shape,
    &update_session_op.shape,
    &stop_session_op.shape,
    &replan_op.shape,
    &issue_op.shape,
    &enqueue_op.shape,
    &insert_after_op.shape,
    &insert_before_op.shape,
    &cancel_op.shape,
    &clear_queue_op.shape,
    &clear_commands_op.shape,
    &complete_op.shape,
    &dispatch_op.shape,
    &spawn_wave_op.shape,
    &clear_dead_op.shape,
    &add_obstacle_op.shape,
    &remove_obstacle_op.shape,
    &set_sectors_op.shape,
    &add_cover_op.shape,
    &remove_cover_op.shape,
    &query_op.shape,
    &start_probe_op.shape,
    &stop_probe_op.shape,
    &claim_op.shape,
    &release_claim_op.shape,
    &add_smart_object_op.shape,
    &remove_smart_object_op.shape,
    &pick_smart_object_op.shape,
    &use_smart_object_op.shape,
    &finish_use_op.shape,
    &set_confidence_op.shape,
    &report_op.shape,
    NULL,
};
const shape op_shape = {SHAPE_CHOICE, "op", "op", .choices = op_kinds};
const shape ops_shape = {LIST_OF(op_shape)};

static const shape dt_shape = {SHAPE_NUMBER, "seconds", .scale = TIME_SCALE, .max = STEP_MAX_US};

static const field posted_tick_fields[] = {
    {NOTED_FIELD(tick_input, tick, whole_shape),
     .help = "The number that this tick must get, which makes it safe to send again."},
    {NOTED_FIELD(tick_input, dt, dt_shape), .help = "`settings.tick_seconds` by default."},
    {FIELD(tick_input, ops, ops_shape), .help = "Applied in order."},
    {0},
};
const shape posted_tick_shape = {OBJECT("tick", tick_input, posted_tick_fields),
                                 .help = "The body of `POST /worlds/{id}/ticks`."};

static const field tick_input_fields[] = {
    {FIELD(tick_input, dt, dt_shape), .required = true},
    {FIELD(tick_input, ops, ops_shape), .required = true},
    {FIELD(tick_input, finish, flag_shape)},
    {FIELD(tick_input, baked, sectors_shape)},
    {FIELD(tick_input, defined, ops_shape)},
    {0},
};
const shape tick_input_shape = {OBJECT("tick", tick_input, tick_input_fields)};
