#include "engine/state/state.h"

const shape spot_number_shape = {SHAPE_NUMBER, .scale = 1, .max = INT32_MAX};

const field named_fields[] = {
    {FIELD(named, id, name_shape), .required = true, .help = "Its id."},
    {0},
};

const char *const request_result_words[] = {"ok",     "rejected", "no_change", "started",
                                            "queued", "dropped",  NULL};
static const shape result_word_shape = {WORD_OF(request_result_words)};

static const field skipped_fields[] = {
    {FIELD(skipped_item, id, name_shape), .bare = true},
    {NOTED_FIELD(skipped_item, position, whole_shape), .bare = true},
    {0},
};
static const shape skipped_item_shape = {OBJECT("skipped item", skipped_item, skipped_fields),
                                         .only_bare = true, .nullable = true};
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
