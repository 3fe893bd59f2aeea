#include "engine/world/state.h"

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
    NULL,
};
const shape op_shape = {SHAPE_CHOICE, "op", "op", .choices = op_kinds};
const shape ops_shape = {LIST_OF(op_shape)};

const field named_fields[] = {
    {FIELD(named, id, name_shape), .required = true, .help = "Its id."},
    {0},
};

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

const char *const request_result_words[] = {"ok",     "rejected", "no_change", "started",
                                            "queued", "dropped",  NULL};
static const shape result_word_shape = {WORD_OF(request_result_words)};

static const field skipped_fields[] = {
    {FIELD(skipped_item, id, name_shape), .bare = true},
    {NOTED_FIELD(skipped_item, position, whole_shape), .bare = true},
    {0},
};
static const shape skipped_item_shape = {OBJECT("skipped item", skipped_item, skipped_fields),
                                         .only_bare = true};
const shape skipped_shape = {LIST_OF(skipped_item_shape)};

const shape op_results_shape = {LIST_OF(op_result_shape)};

static const field point_fields[] = {
    {FIELD(result_point, id, whole_shape)},
    {FIELD(result_point, location, point_shape), .required = true},
    {NOTED_FIELD(result_point, score, score_shape)},
    {FIELD(result_point, actor, name_shape)},
    SPOT_FIELDS(result_point),
    {0},
};
static const shape result_point_shape = {OBJECT("result point", result_point, point_fields)};
static const shape result_points_shape = {LIST_OF(result_point_shape)};
static const shape claim_box_shape = {BOX_OF(result_point_shape)};

static const field result_fields[] = {
    {FIELD(op_result, unit, name_shape)},
    {FIELD(op_result, result, result_word_shape), .required = true},
    {FIELD(op_result, reason, text_shape)},
    {FIELD(op_result, execution, whole_shape)},
    {FIELD(op_result, skipped, skipped_shape)},
    {FIELD(op_result, results, op_results_shape)},
    {FIELD(op_result, run, whole_shape)},
    {NOTED_FIELD(op_result, points, result_points_shape)},
    {FIELD(op_result, claim, claim_box_shape)},
    {0},
};
const shape op_result_shape = {OBJECT("result", op_result, result_fields)};

op_result op_rejected(world *world, const char *reason) {
    return (op_result){RESULT_REJECTED, .reason = world_word(world, reason)};
}

void op_skip(world *world, op_result *result, uint32_t most, skipped_item item) {
    if (!result->skipped.items)
        result->skipped.items = TAKE(&world->scratch, skipped_item, most);
    result->skipped.items[result->skipped.count++] = item;
}

void op_note_claim(world *world, op_result *result, const actor *unit) {
    const claim *held = &unit->agent.claim;
    result_point told = {held->position, .spot = held->spot, .id = held->number};
    result->claim = arena_copy(&world->scratch, &told, 1, sizeof told);
}
