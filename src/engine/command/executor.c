#include "engine/command/executor.h"

#include "engine/command/queue.h"
#include "engine/state/state.h"
#include "engine/state/upcalls.h"

const shape external_executor = {
    OBJECT("external", char, no_fields), EXECUTOR(0, NULL, .targets = 0),
    .help =
        "The game runs it: it hears `command_started` and `command_ended`, and sends `complete`."};

status executor_check_target(const choice *execution, target_type target, error *error) {
    const choice_list *steps = sequence_steps(execution);
    for (uint32_t i = 0; steps && i < steps->count; i++)
        TRY(error_within(
            error,
            error_within_item(error, executor_check_target(&steps->items[i], target, error), i),
            "steps"));
    const muster_executor *table = choice_table(execution);
    if (!table || !table->targets || table->targets & (1U << target))
        return STATUS_OK;
    return REFUSE(error, "bad_value",
                  "the executor \"%s\" can't run a command whose target is \"%s\"",
                  choice_name(execution), target_type_words[target]);
}

void executor_add_ways(const choice *execution, executor_ways *ways) {
    const executor_table *table =
        execution->shape == &custom_shape ? NULL : execution->shape->table;
    ways->habits |= table ? table->habits : 0;
    if (table && table->add_ways)
        table->add_ways(execution->settings, ways);
}

static muster_call call_of(const choice *executor, const muster_step *step) {
    budget_charge(step->world->budget, 32 + step->unit->attributes.count);
    return (muster_call){step->world, NULL, executor->settings};
}

bool executor_call_start(const choice *executor, muster_step *step) {
    const muster_executor *table = choice_table(executor);
    muster_call call = call_of(executor, step);
    return !table->start || table->start(&call, step);
}

muster_progress executor_call_advance(const choice *executor, muster_step *step) {
    const muster_executor *table = choice_table(executor);
    muster_call call = call_of(executor, step);
    return table->advance ? table->advance(&call, step) : MUSTER_RUNNING;
}

void executor_call_cancel(const choice *executor, muster_step *step) {
    const muster_executor *table = choice_table(executor);
    muster_call call = call_of(executor, step);
    if (table->cancel)
        table->cancel(&call, step);
}

/* The game and plug-ins decide for themselves what the dead can do. */
static bool too_dead(const actor *unit) {
    const shape *executor = unit->current.command->execution.shape;
    return executor != &external_executor && executor != &custom_shape && unit->dead;
}

bool executor_start(world *world, actor *unit) {
    execution *current = &unit->current;
    current->state.active =
        !too_dead(unit) && executor_call_start(&current->command->execution,
                                               &(muster_step){world, unit, &current->state});
    return current->state.active;
}

void executor_advance(world *world, actor *unit, int64_t dt_us) {
    execution *current = &unit->current;
    if (!current->number)
        return;
    if (too_dead(unit)) {
        queue_end(world, unit, COMMAND_FAILED, world_word(world, "unit_dead"));
        return;
    }
    muster_step step = {world, unit, &current->state, dt_us};
    muster_progress progress = executor_call_advance(&current->command->execution, &step);
    if (progress == MUSTER_RUNNING)
        return;
    current->state.active = false;
    queue_end(world, unit, progress == MUSTER_SUCCEEDED ? COMMAND_SUCCEEDED : COMMAND_FAILED,
              progress == MUSTER_SUCCEEDED ? NULL : world_word(world, step.reason));
}

void executor_cancel(world *world, actor *unit) {
    execution *current = &unit->current;
    if (current->state.active)
        executor_call_cancel(&current->command->execution,
                             &(muster_step){world, unit, &current->state});
}
