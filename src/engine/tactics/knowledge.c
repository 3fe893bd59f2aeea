/* What a squad's members know of hostiles, and what they tell each other.
 *
 * A step costs one pass over the actors near it, and then a ray for each member and each hostile
 * within its sight range. Hearsay is never shared on, or two members could keep each other sure of
 * an enemy that both have lost. */
#include "engine/command/executor.h"
#include "engine/state/state.h"
#include "engine/state/upcalls.h"
#include "engine/tactics/squad_parts.h"
#include "engine/tactics/tactics.h"

enum {
    NOTICED_MAX = 256, /* hostiles that a member notices on a step: the nearest of those it sees */
    BELIEF_BYTES = 32,
    PREFETCHED_MAX = 32,
    SORTED_WORK = 32, /* for each that is sorted by distance */
};

static int32_t confidence_of(const belief *belief, bool first_hand) {
    return MAX(belief->told, first_hand && belief->hearsay ? 0 : belief->sensed);
}

/* A neutral may be, since a game that has its own perception needn't give teams. */
static bool may_be_target(world *world, const actor *member, const actor *other) {
    return other != member && !other->dead &&
           team_attitude(world, member, other) != MUSTER_FRIENDLY;
}

static bool still_matters(world *world, const actor *member, const belief *belief) {
    const actor *found = world_actor(world, belief->id);
    return found && found->number == belief->number && may_be_target(world, member, found);
}

/* The member's belief about a hostile, which is added if it has none. */
static belief *belief_about(actor *member, const actor *hostile) {
    uint32_t at = member->agent.beliefs.count;
    while (at && member->agent.beliefs.items[at - 1].number >= hostile->number)
        at--;
    if (at == member->agent.beliefs.count ||
        member->agent.beliefs.items[at].number != hostile->number)
        array_insert(member->agent.beliefs, at,
                     (belief){hostile->id, hostile->number, .told = -1, .exposed = -1});
    return &member->agent.beliefs.items[at];
}

static int compare_offers(const void *left, const void *right) {
    const query_offer *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

static int compare_keys(const void *left, const void *right) {
    const query_offer *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

static inline bool in_range(const squad_step *step, const actor *watcher, const actor *other) {
    return step->settings.sight_range &&
           point_distance(watcher->position, other->position) <= (double)step->settings.sight_range;
}

static bool in_view(const world *world, const actor *watcher, point eyes) {
    return tactics_sees(world, agent_eyes(world, watcher->position), eyes);
}

static bool sees(const squad_step *step, const actor *member, const actor *other) {
    const world *world = step->world;
    return in_range(step, member, other) &&
           (!world->tactics.level || in_view(world, member, agent_eyes(world, other->position)));
}

/* Of the watched, the nearest to a point, in spawn order. With a `member`, only those that it sees.
 * `room` holds NOTICED_MAX. */
static actor_list nearest_watched(const squad_step *step, point from, const actor *member,
                                  actor **room) {
    tactics *tactics = &step->world->tactics;
    actor *const *watched = tactics->seen.items;
    budget_charge(step->world->budget, tactics->seen.count);
    for (uint32_t i = 0; i < tactics->seen.count; i++)
        if (!member || in_range(step, member, watched[i]))
            array_push(tactics->offers,
                       (query_offer){point_distance(from, watched[i]->position), i});
    actor_list kept = {room, 0};
    if (!tactics->offers.count)
        return kept;
    query_offer *offers = tactics->offers.items;
    budget_charge(step->world->budget, (int64_t)SORTED_WORK * tactics->offers.count);
    qsort(offers, tactics->offers.count, sizeof *offers, compare_offers);
    for (uint32_t i = 0; i < tactics->offers.count && kept.count < NOTICED_MAX; i++)
        if (!member || sees(step, member, watched[offers[i].key]))
            offers[kept.count++] = offers[i];
    qsort(offers, kept.count, sizeof *offers, compare_keys);
    for (uint32_t i = 0; i < kept.count; i++)
        room[i] = watched[offers[i].key];
    tactics->offers.count = 0;
    return kept;
}

/* Lists, in spawn order, the hostiles that may be in some member's sight. */
static void watch(const squad_step *step) {
    world *world = step->world;
    const actor *leader = step->squad->members.items[0];
    point centre = squad_centre(step->squad);
    double reach = 0;
    EACH (member, step->squad->members) {
        double distance = point_distance(centre, (*member)->position);
        reach = MAX(reach, distance);
    }
    reach += (double)step->settings.sight_range + 1;
    world->tactics.seen.count = 0;
    actor_list near =
        step->settings.sight_range ? vicinity_of(world, centre, reach) : (actor_list){0};
    budget_charge(world->budget, INT64_C(2) * near.count);
    EACH (other, near)
        if (agent_is_foe(world, leader, *other))
            array_push(world->tactics.seen, *other);
}

static int32_t over_step(const squad_step *step, int64_t rate) {
    double change = (double)rate * (double)step->elapsed_us / TIME_SCALE;
    return (int32_t)round_whole(MIN(change, AMOUNT_SCALE));
}

/* Beliefs and the watched are both in spawn order, so they are merged. With `sighted`, the member
 * is already known to see them all. */
static void look(const squad_step *step, actor *member, actor_list seen, bool sighted) {
    world *world = step->world;
    tactics *tactics = &world->tactics;
    int32_t gain = over_step(step, step->settings.confidence_gain),
            loss = over_step(step, step->settings.confidence_loss);
    belief_array old = member->agent.beliefs, kept = tactics->beliefs;
    kept.count = 0;
    array_reserve(kept, (size_t)old.count + seen.count);
    for (uint32_t i = 0, j = 0; i < old.count || j < seen.count;) {
        const actor *other = j < seen.count ? seen.items[j] : NULL;
        bool known = i < old.count && (!other || old.items[i].number <= other->number);
        belief *next = &kept.items[kept.count];
        *next =
            known ? old.items[i++] : (belief){other->id, other->number, .told = -1, .exposed = -1};
        bool watched = other && other->number == next->number;
        j += watched;
        watched = watched && other->id == next->id;
        if (watched && next->told < 0 && (sighted || sees(step, member, other))) {
            next->sensed = MIN(next->sensed + gain, AMOUNT_SCALE);
            next->hearsay = false;
        } else {
            next->sensed = MAX(next->sensed - loss, 0);
        }
        if ((next->sensed || next->told >= 0) && (watched || still_matters(world, member, next)))
            kept.count++;
    }
    budget_charge(world->budget, 16 + INT64_C(4) * (old.count + seen.count));
    world->facts.tactics.beliefs += (int64_t)kept.count - old.count;
    member->agent.beliefs = kept;
    tactics->beliefs = old;
}

/* The one that it is most confident of, and of those the nearest; or NULL. */
static const belief *best_belief(const world *world, const actor *member, bool first_hand) {
    const belief *best = NULL;
    int32_t most = 1;
    double nearest = 0;
    budget_charge(world->budget, member->agent.beliefs.count);
    EACH (belief, member->agent.beliefs) {
        int32_t confidence = confidence_of(belief, first_hand);
        if (confidence < most)
            continue;
        double distance =
            point_distance(member->position, world_actor(world, belief->id)->position);
        if (!best || confidence > most || distance < nearest) {
            best = belief;
            most = confidence;
            nearest = distance;
        }
    }
    return best;
}

static void tell(const squad_step *step, const actor *teller, const belief *told) {
    squad *squad = step->squad;
    const actor *hostile = world_actor(step->world, told->id);
    if (squad->target != hostile->id)
        squad_announce(step->world, squad, teller, EVENT_TARGET_SHARED,
                       (event){.request.target = hostile->id,
                               .confidence = confidence_of(told, true),
                               .has_confidence = GIVEN});
    squad->target = hostile->id;
    squad->share_due_us = step->world->time_us + step->settings.share_interval;
    EACH (member, squad->members) {
        belief *heard = *member == teller ? NULL : belief_about(*member, hostile);
        if (heard && confidence_of(heard, false) < step->settings.share_strength) {
            heard->sensed = (int32_t)step->settings.share_strength;
            heard->hearsay = true;
        }
    }
}

static void share(const squad_step *step) {
    squad *squad = step->squad;
    const actor *teller = NULL;
    const belief *told = NULL;
    int64_t needed = step->settings.share_confidence;
    bool waiting = step->world->time_us < squad->share_due_us; /* so any teller will do */
    for (uint32_t i = 0; !(told && waiting) && !step->settings.mute_sharing &&
                         needed <= AMOUNT_SCALE && i < squad->members.count;
         i++) {
        const belief *best = best_belief(step->world, squad->members.items[i], true);
        if (best && confidence_of(best, true) >= needed) {
            teller = squad->members.items[i];
            told = best;
            needed = confidence_of(best, true) + 1;
        }
    }
    if (told && !waiting) {
        tell(step, teller, told);
    } else if (!told && squad->target) {
        squad->target = NULL;
        squad->changed_tick = step->world->tick;
    }
}

static void choose_target(const squad_step *step, actor *member) {
    world *world = step->world;
    membership *part = &member->agent.member;
    const belief *best = best_belief(world, member, false);
    const name *target = best ? best->id : NULL;
    int32_t confidence = best ? confidence_of(best, false) : 0;
    const actor *watcher = world_actor(world, target);
    bool exposed = best && (best->exposed >= 0
                                ? best->exposed
                                : in_range(step, watcher, member) &&
                                      in_view(world, watcher, agent_exposed_eyes(world, member)));
    if (target != part->target || confidence != part->confidence || exposed != part->exposed)
        step->squad->changed_tick = world->tick;
    part->target = target;
    part->confidence = confidence;
    part->exposed = exposed;
}

/* Beliefs outlast the tick, so all that the world holds count against one budget's memory. */
static bool may_look(world *world, spending before) {
    return budget_could_hold(world->budget, world->facts.tactics.beliefs * BELIEF_BYTES) &&
           budget_admits_more(world->budget, before);
}

/* Under rules 1, a crowd is cut to those nearest the squad's centre, seen or not. */
static void look_around(const squad_step *step) {
    actor *room[NOTICED_MAX];
    actor_list all = {step->world->tactics.seen.items, step->world->tactics.seen.count};
    if (all.count > NOTICED_MAX && step->world->rules == RULES_1)
        all = nearest_watched(step, squad_centre(step->squad), NULL, room);
    spending before = step->world->budget->spent;
    int64_t blind = 0;
    EACH (member, step->squad->members) {
        bool looks = !all.count || may_look(step->world, before), crowded = all.count > NOTICED_MAX;
        actor_list seen = looks ? all : (actor_list){0};
        if (looks && crowded)
            seen = nearest_watched(step, (*member)->position, *member, room);
        look(step, *member, seen, crowded);
        blind += !looks;
    }
    if (blind)
        facts_over_budget(step->world, "sight", step->squad->name, blind);
}

/* In a large world they have left the cache since the last step, and can come while it watches. */
static void prefetch_beliefs(const squad *squad) {
    EACH (member, squad->members) {
        const belief_array *own = &(*member)->agent.beliefs;
        for (uint32_t i = 0; i < MIN(own->count, PREFETCHED_MAX); i += 2)
            __builtin_prefetch(&own->items[i]);
    }
}

void knowledge_step(const squad_step *step) {
    prefetch_beliefs(step->squad);
    watch(step);
    look_around(step);
    share(step);
    EACH (member, step->squad->members)
        choose_target(step, *member);
}

typedef struct {
    const name *unit, *target;
    int64_t confidence;
    bool exposed;
    presence has_confidence, has_exposed;
} set_confidence;

static op_result apply_set_confidence(world *world, const void *fields) {
    const set_confidence *told = fields;
    actor *unit = world_actor(world, told->unit), *hostile = world_actor(world, told->target);
    if (!unit || !hostile)
        return op_rejected(world, "unknown_actor");
    if (!unit->squad)
        return op_rejected(world, "no_squad");
    if (unit == hostile || team_attitude(world, unit, hostile) == MUSTER_FRIENDLY)
        return op_rejected(world, "invalid_target");
    budget_charge(world->budget, unit->agent.beliefs.count);
    belief *changed = belief_about(unit, hostile);
    bool given = told->has_confidence == GIVEN;
    /* What the game last said fades from there, and what it now says replaces what was seen. */
    changed->sensed = given ? 0 : confidence_of(changed, false);
    changed->hearsay &= !given;
    changed->told = given ? (int32_t)told->confidence : -1;
    changed->exposed = (int8_t)(given && told->has_exposed ? told->exposed : -1);
    return OP_OK;
}

static const field set_confidence_fields[] = {
    {FIELD(set_confidence, unit, name_shape), .required = true, .help = "A squad's member."},
    {FIELD(set_confidence, target, name_shape), .required = true, .help = "A hostile."},
    {NOTED_FIELD(set_confidence, confidence, share_shape), .required = true, .nullable = true,
     .help = "From 0 to 1, kept until changed. Null leaves it to sight again."},
    {NOTED_FIELD(set_confidence, exposed, flag_shape),
     .help = "Whether the target can see the unit. By default, the level says."},
    {0},
};
const op_kind set_confidence_op = {
    {OBJECT("set_confidence", set_confidence, set_confidence_fields),
     .help = "The game's own perception, in place of Muster's sight. Rejected as `unknown_actor`, "
             "`no_squad` or `invalid_target`."},
    apply_set_confidence,
    ABOUT_ACTOR};
