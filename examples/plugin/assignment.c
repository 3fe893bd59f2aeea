/* The stages of an evaluation: a source, a filter, a resolver and an allocator. */
#include "example.h"

#include <string.h>

static double distance_between(const muster_actor *a, const muster_actor *b) {
    return muster_distance(muster_actor_position(a), muster_actor_position(b));
}

/* Each round finds the nearest that comes after the last, by distance and then by spawn order. */
static void gather_nearest(const muster_call *call, muster_pool *pool) {
    const muster_actor *context = muster_context(call), *actor;
    double last_distance = -1;
    size_t last_index = 0;
    for (int64_t left = muster_setting_number(call, "count"); left; left--) {
        const muster_actor *best = NULL;
        double best_distance = 0;
        size_t best_index = 0;
        for (size_t i = 0; (actor = muster_actor_at(call, i)); i++) {
            double distance = distance_between(context, actor);
            if (muster_attitude_of(call, context, actor) != MUSTER_HOSTILE ||
                muster_actor_has_tag(actor, "State.Dead") || distance < last_distance ||
                (distance == last_distance && i <= last_index) ||
                (best && distance >= best_distance))
                continue;
            best = actor;
            best_distance = distance;
            best_index = i;
        }
        if (!best)
            return;
        muster_emit_actor(pool, best);
        last_distance = best_distance;
        last_index = best_index;
    }
}

static const muster_setting nearest_settings[] = {
    MUSTER_SETTING("count", MUSTER_WHOLE, "How many.", .fallback = 3, .min = 1, .max = 64),
    {0},
};
const muster_source nearest_source = {
    .about = MUSTER_ABOUT(muster_source, MUSTER_SOURCE, "nearest_enemies",
                          "The context's nearest living enemies, nearest first.", nearest_settings),
    .gather = gather_nearest,
    .targets_only = true,
};

static bool passes_armed(const muster_call *call, const muster_target *member) {
    const char *attribute;
    for (size_t i = 0; (attribute = muster_setting_item(call, "any", i)); i++)
        if (muster_actor_attribute(muster_target_actor(member), attribute) > 0)
            return true;
    return false;
}

static const char *validate_armed(const muster_call *call) {
    return muster_setting_item(call, "any", 0) ? NULL : "\"any\" must name at least one attribute";
}

static const muster_setting armed_settings[] = {
    MUSTER_SETTING("any", MUSTER_NAMES, "Attributes, of which one must be above 0.",
                   .required = true),
    {0},
};
const muster_filter armed_filter = {
    .about = MUSTER_ABOUT(muster_filter, MUSTER_FILTER, "armed", "Units that have a weapon.",
                          armed_settings, validate_armed),
    .passes = passes_armed,
    .sides = MUSTER_FOR_UNITS,
};

static const char *resolve_weapon(const muster_call *call, const muster_actor *unit,
                                  const char *intent, const muster_target *target,
                                  int64_t *variant) {
    (void)variant;
    bool far = target && muster_distance(muster_actor_position(unit), muster_target_place(target)) >
                             (double)muster_setting_number(call, "beyond");
    if (!far || strcmp(intent, muster_setting_text(call, "intent")) != 0 ||
        muster_actor_attribute(unit, "ammo") <= 0)
        return NULL;
    return muster_setting_text(call, "command");
}

static const muster_setting weapon_settings[] = {
    MUSTER_SETTING("intent", MUSTER_TAG, "The intent that it answers, spelled as in the plan.",
                   .required = true),
    MUSTER_SETTING("command", MUSTER_NAME, "What that then means.", .required = true),
    MUSTER_SETTING("beyond", MUSTER_LENGTH, "Nearer targets are left to the next resolver."),
    {0},
};
const muster_resolver weapon_resolver = {
    .about = MUSTER_ABOUT(muster_resolver, MUSTER_RESOLVER, "weapon",
                          "Shoots at far targets while there is `ammo`.", weapon_settings),
    .resolve = resolve_weapon,
};

/* Picks the best open candidate, among the targets that nobody has if so asked. */
static bool pick_best(muster_allocation *allocation, bool only_uncovered) {
    size_t count = muster_candidate_count(allocation), best = count;
    for (size_t i = 0; i < count; i++)
        if (muster_candidate_open(allocation, i) &&
            !(only_uncovered && muster_candidate_load(allocation, i)) &&
            (best == count ||
             muster_candidate_score(allocation, i) > muster_candidate_score(allocation, best)))
            best = i;
    if (best < count)
        muster_pick(allocation, best);
    return best < count;
}

static void allocate_cover_all(const muster_call *call, muster_allocation *allocation) {
    (void)call;
    while (pick_best(allocation, true) || pick_best(allocation, false))
        continue;
}

const muster_allocator cover_all_allocator = {
    .about = MUSTER_ABOUT(muster_allocator, MUSTER_ALLOCATOR, "cover_all",
                          "One unit for every target first; the rest go wherever they score best."),
    .allocate = allocate_cover_all,
};
