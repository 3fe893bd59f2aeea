/* A command's own extensions: a check, a scorer and an executor. */
#include "example.h"

static const char *lacks_cost(const muster_call *call, const muster_actor *unit) {
    bool affords = muster_actor_attribute(unit, muster_setting_text(call, "attribute")) >=
                   muster_setting_number(call, "amount");
    return affords ? NULL : "cannot_afford";
}

static const char *wastes_cost(const muster_call *call, const muster_actor *unit,
                               const muster_actor *target) {
    (void)unit;
    const char *tag = muster_setting_text(call, "not_on");
    return tag && muster_actor_has_tag(target, tag) ? "not_worth_it" : NULL;
}

static const muster_setting cost_settings[] = {
    MUSTER_SETTING("attribute", MUSTER_NAME, "What the command uses up.", .required = true),
    MUSTER_SETTING("amount", MUSTER_AMOUNT, "How much the unit must have.",
                   .fallback = MUSTER_AMOUNT_SCALE),
    MUSTER_SETTING("not_on", MUSTER_TAG, "Targets that it is never spent on."),
    {0},
};
const muster_check cost_check = {
    .about = MUSTER_ABOUT(muster_check, MUSTER_CHECK, "cost", "The unit can pay for the command.",
                          cost_settings),
    .cannot_obey = lacks_cost,
    .invalid_target = wastes_cost,
};

static int32_t score_finisher(const muster_call *call, const muster_actor *unit,
                              const muster_target *target) {
    const muster_actor *victim = target ? muster_target_actor(target) : NULL;
    bool finishes = victim && muster_actor_attribute(victim, "health") <=
                                  muster_actor_attribute(unit, "damage");
    return finishes ? (int32_t)muster_setting_number(call, "bonus") : 0;
}

static const muster_setting finisher_settings[] = {
    MUSTER_SETTING("bonus", MUSTER_SCORE, "What it adds.", .fallback = MUSTER_AMOUNT_SCALE / 2),
    {0},
};
const muster_scorer finisher_scorer = {
    .about = MUSTER_ABOUT(muster_scorer, MUSTER_SCORER, "finisher",
                          "Prefers targets that one hit of the unit's `damage` kills.",
                          finisher_settings),
    .score = score_finisher,
};

enum {
    AIMED_TIME
}; /* the execution's state */

static bool start_rifle(const muster_call *call, muster_step *step) {
    (void)call;
    const muster_actor *unit = muster_step_unit(step);
    return !muster_actor_has_tag(unit, "State.Jammed") &&
           muster_step_set_tag(step, unit, "State.Aiming", true);
}

static void lower_rifle(const muster_call *call, muster_step *step) {
    (void)call;
    muster_step_set_tag(step, muster_step_unit(step), "State.Aiming", false);
}

/* Says whether that killed. With the last round gone, the plan needn't wait out its interval. */
static bool fire(const muster_call *call, muster_step *step) {
    const muster_actor *unit = muster_step_unit(step), *victim = muster_step_target(step);
    int64_t ammo = muster_actor_attribute(unit, "ammo") - MUSTER_AMOUNT_SCALE;
    int64_t health =
        muster_actor_attribute(victim, "health") - muster_actor_attribute(unit, "damage");
    muster_step_set_attribute(step, unit, "ammo", ammo);
    muster_step_set_attribute(step, victim, "health", health > 0 ? health : 0);
    if (ammo <= 0) {
        muster_step_signal(step, "out_of_ammo");
        muster_replan(call, muster_step_session(step));
    }
    return health <= 0 && muster_step_set_tag(step, victim, "State.Dead", true);
}

static muster_progress advance_rifle(const muster_call *call, muster_step *step) {
    muster_progress progress =
        muster_step_approach(step, muster_actor_position(muster_step_target(step)));
    int64_t *state = muster_step_state(step);
    if (progress == MUSTER_SUCCEEDED) {
        progress = MUSTER_RUNNING;
        state[AIMED_TIME] += muster_step_time(step);
    }
    if (state[AIMED_TIME] >= muster_setting_number(call, "aim")) {
        state[AIMED_TIME] = 0;
        progress = fire(call, step) ? MUSTER_SUCCEEDED : progress;
    }
    if (progress != MUSTER_RUNNING) /* `cancel` is only for endings that come from outside */
        lower_rifle(call, step);
    return progress;
}

static const muster_setting rifle_settings[] = {
    MUSTER_SETTING("aim", MUSTER_SECONDS, "Time in range before each shot.",
                   .fallback = MUSTER_TIME_SCALE, .min = 1000,
                   .max = INT64_C(60) * MUSTER_TIME_SCALE),
    {0},
};
const muster_executor rifle_executor = {
    .about = MUSTER_ABOUT(muster_executor, MUSTER_EXECUTOR, "rifle",
                          "Aims and fires `ammo` until the target is dead.", rifle_settings),
    .start = start_rifle,
    .advance = advance_rifle,
    .cancel = lower_rifle,
    .targets = MUSTER_TARGET_ACTOR,
};
