/* The built-in executors. To add one, write its shape and table, and list it here. */
#include "engine/sim/executors.h"

static const shape *const executors[] = {
    &external_executor,
    &instant_executor,
    &wait_executor,
    &move_executor,
    &hold_executor,
    &follow_executor,
    &attack_executor,
    &heal_executor,
    &sequence_executor,
    &pick_position_executor,
    &pick_smart_object_executor,
    &navigate_executor,
    &use_smart_object_executor,
    &release_claim_executor,
    NULL,
};
const shape executor_shape = {SHAPE_CHOICE, "type", "executor", .choices = executors,
                              .extension = MUSTER_EXECUTOR};
