#include "engine/sim/executor.h"

#include "engine/command/queue.h"
#include "engine/world/state.h"

static const executor_kind external_executor = {
    .shape = {OBJECT("external", char, no_fields),
              .help = "The game runs it: it hears `command_started` and `command_ended`, and "
                      "sends `complete`."}};

static const shape *const executor_kinds[] = {
    &external_executor.shape,
    &move_executor.shape,
    &hold_executor.shape,
    &follow_executor.shape,
    &attack_executor.shape,
    &heal_executor.shape,
    NULL,
};
const shape executor_shape = {SHAPE_CHOICE, "type", "executor", .choices = executor_kinds};

status executor_check_target(const choice *execution, target_type target, error *error) {
    const executor_kind *kind = (const executor_kind *)execution->shape;
    if (!kind->targets || kind->targets & (1U << target))
        return STATUS_OK;
    return REFUSE(error, "bad_value",
                  "the executor \"%s\" can't run a command whose target is \"%s\"",
                  kind->shape.name, target_type_words[target]);
}

const name *executor_dead_tag(world *world) {
    static const char dead[] = "State.Dead";
    return names_add_tag(&world->names, dead, sizeof dead - 1);
}

bool executor_is_dead(world *world, const actor *actor) {
    const name *dead = executor_dead_tag(world);
    EACH (tag, actor->tags)
        if (tag_satisfies(*tag, dead))
            return true;
    return false;
}

void executor_advance(world *world, actor *unit, int64_t dt_us) {
    if (!unit->current.number)
        return;
    const choice *execution = &unit->current.command->execution;
    const executor_kind *kind = (const executor_kind *)execution->shape;
    if (!kind->advance)
        return;
    executor_step step = {world, unit, execution->settings, &unit->current.state, dt_us};
    step_outcome outcome =
        executor_is_dead(world, unit) ? STEP_FAILED("unit_dead") : kind->advance(&step);
    if (outcome.ended)
        queue_end(world, unit, outcome.result, world_word(world, outcome.reason));
}
