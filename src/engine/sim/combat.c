/* The executors that change health: attack and heal. */
#include "base/random.h"
#include "engine/sim/movement.h"
#include "engine/world/state.h"

typedef struct {
    int64_t amount, spread, period;
} effect;

/* Closes on the target, and says how much its health changes on this step. Time in range builds
 * toward each stroke, so changing targets all the time achieves nothing. */
static step_outcome close_and_stroke(const executor_step *step, int64_t *amount) {
    const effect *settings = step->settings;
    step_outcome approach = movement_approach(step, step->unit->current.target->position);
    *amount = 0;
    if (!approach.ended || approach.result == COMMAND_FAILED)
        return approach;
    step->state->timer_us += step->dt_us;
    int64_t strokes = step->state->timer_us / settings->period;
    step->state->timer_us %= settings->period;
    if (!strokes)
        return STEP_RUNNING;
    int64_t each = settings->amount;
    if (settings->spread)
        each += random_between(&step->world->random, -settings->spread, settings->spread);
    *amount = MAX(each, 0) * strokes;
    return STEP_RUNNING;
}

static step_outcome advance_attack(const executor_step *step) {
    world *world = step->world;
    actor *victim = step->unit->current.target;
    if (executor_is_dead(world, victim))
        return STEP_SUCCEEDED;
    int64_t damage;
    step_outcome outcome = close_and_stroke(step, &damage);
    if (!damage)
        return outcome;
    const name *health = world_word(world, "health");
    int64_t left = MAX(actor_attribute(victim, health) - damage, 0);
    actor_set_attribute(world, victim, health, left);
    if (left)
        return STEP_RUNNING;
    actor_add_tag(world, victim, executor_dead_tag(world));
    return STEP_SUCCEEDED;
}

static step_outcome advance_heal(const executor_step *step) {
    world *world = step->world;
    actor *patient = step->unit->current.target;
    if (executor_is_dead(world, patient))
        return STEP_FAILED("target_dead");
    const name *health = world_word(world, "health");
    int64_t had = actor_attribute(patient, health), healed;
    int64_t full = actor_attribute(patient, world_word(world, "max_health"));
    if (had >= full)
        return STEP_SUCCEEDED;
    step_outcome outcome = close_and_stroke(step, &healed);
    if (!healed)
        return outcome;
    actor_set_attribute(world, patient, health, MIN(had + healed, full));
    return had + healed >= full ? STEP_SUCCEEDED : STEP_RUNNING;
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

static const field attack_fields[] = {EFFECT_FIELDS("damage", "Health that a stroke takes."), {0}};
const executor_kind attack_executor = {
    {OBJECT("attack", effect, attack_fields),
     .help = "Closes to `required_range` and strikes. At 0 `health` the target is tagged "
             "`State.Dead`, and the command succeeds."},
    advance_attack,
    1U << TARGET_ACTOR};

static const field heal_fields[] = {EFFECT_FIELDS("amount", "Health that a stroke gives."), {0}};
const executor_kind heal_executor = {
    {OBJECT("heal", effect, heal_fields),
     .help = "Closes to `required_range` and heals. Succeeds at `max_health`; fails as "
             "`target_dead`."},
    advance_heal,
    1U << TARGET_ACTOR};
