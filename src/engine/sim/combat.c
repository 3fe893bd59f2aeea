/* The executors that change health: attack and heal. */
#include "base/random.h"
#include "engine/sim/movement.h"
#include "engine/state/state.h"

typedef struct {
    int64_t amount, spread, period;
    bool stay, needs_token;
} effect;

/* Closes on the target, and says how much its health changes on this step. Time in range builds
 * toward each stroke, so changing targets all the time achieves nothing. */
static muster_progress close_and_stroke(const effect *settings, muster_step *step,
                                        int64_t *amount) {
    point place = step->unit->current.target->position;
    *amount = 0;
    if ((settings->needs_token && !step->unit->agent.member.token) ||
        (settings->stay && !movement_in_range(step, place)))
        return MUSTER_RUNNING;
    muster_progress approach = muster_step_approach(step, place);
    if (approach != MUSTER_SUCCEEDED)
        return approach;
    if (step->world->tactics.level && !movement_in_range(step, place))
        return muster_step_fail(step, "no_path");
    int64_t *timer_us = muster_step_state(step),
            waited_us = *timer_us % settings->period + step->dt_us;
    int64_t strokes = waited_us / settings->period, each = settings->amount;
    *timer_us = waited_us % settings->period;
    if (strokes > 0 && settings->spread)
        each += random_between(&step->world->random, -settings->spread, settings->spread);
    /* Strokes past those that span every health change nothing, and could overflow. */
    if (each > 0 && strokes > 0)
        *amount = each * MIN(strokes, 2 * AMOUNT_MAX / each + 1);
    return MUSTER_RUNNING;
}

static void add_attack_ways(const void *settings, executor_ways *ways) {
    const effect *attack = settings;
    ways->habits |=
        (attack->stay ? HABIT_STAYS : 0) | (attack->needs_token ? HABIT_NEEDS_TOKEN : 0);
    ways->damage = attack->amount;
    ways->attacks = true;
}

static bool start_closing(const muster_call *call, muster_step *step) {
    return ((const effect *)call->settings)->stay ||
           movement_can_reach(step, step->unit->current.target->position);
}

static muster_progress advance_attack(const muster_call *call, muster_step *step) {
    world *world = step->world;
    actor *victim = step->unit->current.target;
    if (victim->dead)
        return MUSTER_SUCCEEDED;
    int64_t damage;
    muster_progress progress = close_and_stroke(call->settings, step, &damage);
    if (!damage)
        return progress;
    const name *health = world_word(world, "health");
    int64_t left = MAX(actor_attribute(victim, health) - damage, 0);
    actor_set_attribute(world, victim, health, left);
    if (left)
        return MUSTER_RUNNING;
    actor_add_tag(world, victim, world->dead_tag);
    return MUSTER_SUCCEEDED;
}

static muster_progress advance_heal(const muster_call *call, muster_step *step) {
    world *world = step->world;
    actor *patient = step->unit->current.target;
    if (patient->dead)
        return muster_step_fail(step, "target_dead");
    const name *health = world_word(world, "health");
    int64_t had = actor_attribute(patient, health), healed;
    int64_t full = actor_attribute(patient, world_word(world, "max_health"));
    if (had >= full)
        return MUSTER_SUCCEEDED;
    muster_progress progress = close_and_stroke(call->settings, step, &healed);
    if (!healed)
        return progress;
    actor_set_attribute(world, patient, health, MIN(had + healed, full));
    return had + healed >= full ? MUSTER_SUCCEEDED : MUSTER_RUNNING;
}

static const shape points_shape = {SHAPE_NUMBER, "number", .scale = AMOUNT_SCALE,
                                   .max = AMOUNT_MAX};

// clang-format off
#define EFFECT_FIELDS(amount_name, amount_help)                                                    \
    {(amount_name), &points_shape, offsetof(effect, amount),                                       \
     .fallback = INT64_C(10) * AMOUNT_SCALE, .help = (amount_help)},                               \
    {FIELD(effect, spread, points_shape),                                                          \
     .help = "Each stroke varies by up to this much either way, by the world's seed."},            \
    {FIELD(effect, period, interval_shape), .fallback = TIME_SCALE,                                \
     .help = "Time in range for each stroke."}
// clang-format on

static const field attack_fields[] = {
    EFFECT_FIELDS("damage", "Health that a stroke takes."),
    {FIELD(effect, stay, flag_shape),
     .help = "It never moves, and waits while the target is out of range or sight."},
    {FIELD(effect, needs_token, flag_shape),
     .help = "It waits while the unit has no attack token."},
    {0},
};
const shape attack_executor = {
    OBJECT("attack", effect, attack_fields),
    .help = "Closes to `required_range` and strikes. At 0 `health` the target is tagged "
            "`State.Dead`, and the command succeeds.",
    EXECUTOR(0, add_attack_ways, .start = start_closing, .advance = advance_attack,
             .targets = MUSTER_TARGET_ACTOR)};

static const field heal_fields[] = {EFFECT_FIELDS("amount", "Health that a stroke gives."), {0}};
const shape heal_executor = {
    OBJECT("heal", effect, heal_fields),
    .help = "Closes to `required_range` and heals. Succeeds at `max_health`; fails as "
            "`target_dead`.",
    EXECUTOR(0, NULL, .start = start_closing, .advance = advance_heal,
             .targets = MUSTER_TARGET_ACTOR)};
