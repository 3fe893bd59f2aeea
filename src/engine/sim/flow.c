/* The executors that only pass time or order others: instant, wait and sequence. */
#include "engine/command/executor.h"
#include "engine/sim/executors.h"
#include "engine/state/upcalls.h"

enum {
    STEPS_MAX = 64
};

typedef struct {
    command_result result;
    const name *reason;
} instant;

static muster_progress advance_instant(const muster_call *call, muster_step *step) {
    const instant *settings = call->settings;
    return settings->result == COMMAND_SUCCEEDED
               ? MUSTER_SUCCEEDED
               : muster_step_fail(step, name_text(settings->reason));
}

static const char *const ending_words[] = {"succeeded", "failed", NULL};
static const shape ending_shape = {WORD_OF(ending_words)};
static const field instant_fields[] = {
    {FIELD(instant, result, ending_shape), .help = "How it ends."},
    {FIELD(instant, reason, text_shape), .help = "Why, if it fails."},
    {0},
};
const shape instant_executor = {OBJECT("instant", instant, instant_fields),
                                EXECUTOR(0, NULL, .advance = advance_instant),
                                .help = "Ends the first time that it is advanced."};

typedef struct {
    int64_t seconds;
} wait;

static muster_progress advance_wait(const muster_call *call, muster_step *step) {
    int64_t *waited_us = muster_step_state(step);
    *waited_us = MAX(0, MIN(*waited_us, time_shape.max)) + step->dt_us;
    return *waited_us >= ((const wait *)call->settings)->seconds ? MUSTER_SUCCEEDED
                                                                 : MUSTER_RUNNING;
}

static const field wait_fields[] = {
    {FIELD(wait, seconds, time_shape), .fallback = TIME_SCALE, .help = "How long."},
    {0},
};
const shape wait_executor = {OBJECT("wait", wait, wait_fields),
                             EXECUTOR(HABIT_WAITS, NULL, .advance = advance_wait),
                             .help = "Stands still, and then succeeds."};

typedef struct {
    choice_list steps;
} sequence;

const choice_list *sequence_steps(const choice *execution) {
    return execution->shape == &sequence_executor ? &((const sequence *)execution->settings)->steps
                                                  : NULL;
}

static const choice *current_step(const muster_call *call, const muster_step *step) {
    const choice_list *steps = &((const sequence *)call->settings)->steps;
    return step->state->step < steps->count ? &steps->items[step->state->step] : NULL;
}

static void add_steps_ways(const void *settings, executor_ways *ways) {
    EACH (step, ((const sequence *)settings)->steps)
        executor_add_ways(step, ways);
}

static bool start_sequence(const muster_call *call, muster_step *step) {
    return executor_call_start(current_step(call, step), step);
}

/* A step that succeeds uses up the tick's time, and the next begins at once with none. */
static muster_progress advance_sequence(const muster_call *call, muster_step *step) {
    for (const choice *running = current_step(call, step); running;) {
        muster_progress progress = executor_call_advance(running, step);
        if (progress != MUSTER_SUCCEEDED)
            return progress;
        *step->state = (executor_state){.step = step->state->step + 1, .active = true};
        step->dt_us = 0;
        running = current_step(call, step);
        if (running && !executor_call_start(running, step))
            return muster_step_fail(step, "start_failed");
    }
    return MUSTER_SUCCEEDED;
}

static void cancel_sequence(const muster_call *call, muster_step *step) {
    if (current_step(call, step))
        executor_call_cancel(current_step(call, step), step);
}

static status check_sequence(const void *value, error *error) {
    const choice_list *steps = &((const sequence *)value)->steps;
    for (uint32_t i = 0; i < steps->count; i++) {
        const char *type = choice_name(&steps->items[i]);
        if (text_equal(type, "sequence") || text_equal(type, "external"))
            return error_within(
                error,
                error_within_item(error, REFUSE(error, "bad_value", "\"%s\" can't be a step", type),
                                  i),
                "steps");
    }
    return STATUS_OK;
}

static const shape steps_shape = {LIST_OF(executor_shape), .name = "steps", .min = 1,
                                  .max = STEPS_MAX};
static const field sequence_fields[] = {
    {FIELD(sequence, steps, steps_shape), .required = true,
     .help = "Any executors but `external` and `sequence`."},
    {0},
};
const shape sequence_executor = {
    OBJECT("sequence", sequence, sequence_fields), .check = check_sequence,
    EXECUTOR(0, add_steps_ways, .start = start_sequence, .advance = advance_sequence,
             .cancel = cancel_sequence),
    .help = "Runs executors one after another. It fails as soon as one does."};
