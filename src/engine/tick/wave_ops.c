/* The ops that keep a long scenario stocked: waves, and clearing the dead (X3). */
#include "base/random.h"
#include "engine/command/executor.h"
#include "engine/state/state.h"
#include "engine/tick/ops.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    SUFFIX_MAX_BYTES = 21,
    ID_WORK = 64,
};

typedef struct {
    const name *prefix;
    actor_spec actor; /* without its id */
    int64_t count, scatter, up_to;
    presence has_up_to;
} wave;

/* Evenly over a level disc. */
static point scatter(world *world, point centre, int64_t radius) {
    int64_t dx = 0, dy = 0;
    while (radius) {
        dx = random_between(&world->random, -radius, radius);
        dy = random_between(&world->random, -radius, radius);
        if (dx * dx + dy * dy <= radius * radius)
            break;
    }
    return (point){(int32_t)clamp_within(centre.x + dx, LENGTH_MAX),
                   (int32_t)clamp_within(centre.y + dy, LENGTH_MAX), centre.z};
}

/* The prefix and the new actor's number, or the first number after it that makes a free id.
 * `*tried` is the last number that this wave has found taken, or taken itself. */
static const name *next_id(world *world, const name *prefix, int64_t *tried) {
    for (int64_t number = MAX(world->spawned, *tried) + 1;; number++) {
        budget_charge(world->budget, ID_WORK);
        *tried = number;
        char text[NAME_MAX_BYTES + 1];
        snprintf(text, sizeof text, "%s-%" PRId64, prefix->text, number);
        const name *id = world_word(world, text);
        if (!world_actor(world, id))
            return id;
    }
}

static op_result apply_wave(world *world, const void *fields) {
    const wave *given = fields;
    actor_spec spec = given->actor;
    if (!actor_apply_archetype(world, &spec))
        return op_rejected(world, "unknown_archetype");
    int64_t count = given->count;
    if (given->has_up_to) {
        int64_t missing =
            given->up_to -
            census_count(&world->census, (census_key){spec.team, spec.squad, spec.role});
        count = MIN(count, missing);
    }
    if (count <= 0)
        return (op_result){.result = RESULT_NO_CHANGE};
    int64_t bytes = actor_measure(&spec);
    budget_charge(world->budget, bytes);
    const char *fault = actor_limit_fault(world, count, bytes);
    if (fault)
        return op_rejected(world, fault);
    int64_t tried = 0;
    for (point centre = spec.position; count; count--) {
        spec.id = next_id(world, given->prefix, &tried);
        spec.position = scatter(world, centre, given->scatter);
        actor_spawn(world, &spec, bytes);
    }
    return OP_OK;
}

static const shape prefix_shape = {
    .kind = SHAPE_NAME, .min = 1, .max = NAME_MAX_BYTES - SUFFIX_MAX_BYTES};
static const shape size_shape = {SHAPE_NUMBER, .scale = 1, .max = ACTORS_MAX};
static const field wave_fields[] = {
    {FIELD(wave, prefix, prefix_shape), .required = true,
     .help = "Each id is this, a dash, and the actor's number in spawn order."},
    {FIELD(wave, actor, unnamed_actor_shape), .required = true, .help = "What each one is."},
    {FIELD(wave, count, size_shape), .fallback = 1, .help = "How many."},
    {FIELD(wave, scatter, length_shape),
     .help = "Each lands within this of `position`, by the world's seed."},
    {NOTED_FIELD(wave, up_to, size_shape),
     .help = "Stops once so many of the same team, squad and role aren't `State.Dead`."},
    {0},
};
const op_kind spawn_wave_op = {{OBJECT("spawn_wave", wave, wave_fields),
                                .help = "Adds several actors, or is `no_change`. Rejected as "
                                        "`unknown_archetype` or a limit."},
                               apply_wave,
                               ABOUT_NOTHING};

typedef struct {
    const match *match;
} clearing;

static op_result apply_clear_dead(world *world, const void *fields) {
    op_result result = {RESULT_NO_CHANGE};
    for (uint32_t i = 0; i < world->actors.count;) {
        if (!budget_admits(world->budget))
            return op_rejected(world, OVER_BUDGET);
        budget_charge(world->budget, 2);
        actor *next = world->actors.items[i++];
        if (next->gone || !next->dead ||
            !match_holds_for(world->budget, ((const clearing *)fields)->match, next))
            continue;
        actor_despawn(world, next);
        result.result = RESULT_OK;
        /* A query or a plug-in that this has set off may have had the list swept. */
        i = MIN(i, world->actors.count);
        while (i && world->actors.items[i - 1]->number > next->number)
            i--;
    }
    return result;
}

static const field clearing_fields[] = {
    {FIELD(clearing, match, match_box_shape), .help = "Only those for whom this holds."},
    {0},
};
const op_kind clear_dead_op = {
    {OBJECT("clear_dead", clearing, clearing_fields),
     .help = "Despawns every actor tagged `State.Dead`, in spawn order, or is `no_change`. If the "
             "tick's budget runs out part of the way, the rest stay, and it is rejected as "
             "`over_budget`."},
    apply_clear_dead,
    ABOUT_NOTHING};
