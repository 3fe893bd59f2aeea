/* An actor's kind in the tree is its team, and whether it could be recruited. Only those that could
 * have marks, for their tags. So a search for a foe passes whole armies of friends by, and one for
 * a recruit passes by all that are in squads.
 *
 * A search that meets much of the tree gives it up, as a pass over all the actors is then quicker.
 */
#include "engine/state/state.h"

enum {
    FILING_WORK = 16,
    PASS_WORK = 2,         /* for each actor */
    ACTORS_A_UNIT = 20000, /* more for each, as a larger world lies further from the cache */
    LEAST_PATIENCE = 256,
    ACTORS_A_NODE = 16, /* of further patience */
};

static bool is_in_play(const actor *actor) {
    return !actor->dead && !actor->pawn;
}

static bool is_recruitable(const actor *actor) {
    return actor->commandable && !actor->squad;
}

static traits traits_of(const actor *actor) {
    if (!is_in_play(actor))
        return (traits){0};
    bool recruitable = is_recruitable(actor);
    uint32_t team = actor->team ? actor->team->number + 1 : 0;
    return (traits){recruitable ? actor->filed.tag_marks : 0, 1, {2 * team + recruitable}};
}

void vicinity_note(world *world, actor *actor) {
    budget_charge(world->budget, FILING_WORK);
    if (actor->filed.unfiled || actor->gone)
        return;
    array_push(world->vicinity.unfiled, actor);
    actor->filed.unfiled = world->vicinity.unfiled.count;
}

void vicinity_remove(vicinity *vicinity, actor *actor) {
    if (actor->filed.leaf)
        point_tree_remove(&vicinity->tree, actor->filed.leaf);
    if (!actor->filed.unfiled)
        return;
    struct muster_actor *last = vicinity->unfiled.items[--vicinity->unfiled.count];
    last->filed.unfiled = actor->filed.unfiled;
    vicinity->unfiled.items[last->filed.unfiled - 1] = last;
}

void vicinity_free(vicinity *vicinity) {
    point_tree_free(&vicinity->tree);
    array_free(vicinity->unfiled);
}

static point_tree *current_tree(vicinity *vicinity) {
    EACH (noted, vicinity->unfiled) {
        actor *next = *noted;
        traits now = traits_of(next);
        if (next->filed.leaf)
            point_tree_update(&vicinity->tree, next->filed.leaf, next->position, &now);
        else
            next->filed.leaf = point_tree_add(&vicinity->tree, (numbered){next->number, next},
                                              next->position, &now);
        next->filed.unfiled = 0;
    }
    vicinity->unfiled.count = 0;
    return &vicinity->tree;
}

static point_search begin_search(const world *world, point centre, double radius) {
    return (point_search){world->budget, centre, radius,
                          LEAST_PATIENCE + world->actors.count / ACTORS_A_NODE};
}

static actor_list begin_pass(world *world) {
    actor_list all = world_actors(world);
    budget_charge(world->budget, (int64_t)(PASS_WORK + all.count / ACTORS_A_UNIT) * all.count);
    return all;
}

actor_list vicinity_of(world *world, point centre, double radius) {
    point_search search = begin_search(world, centre, radius);
    if (point_tree_within(current_tree(&world->vicinity), &search, &world->sorter))
        return actors_sorted(world);
    actor_list all = begin_pass(world), near = {array_reserve(world->sorted, all.count), 0};
    EACH (other, all) {
        near.items[near.count] = *other;
        near.count += point_distance(centre, (*other)->position) <= radius;
    }
    return near;
}

typedef struct {
    point_search search;
    world *world;
    const actor_search *wanted;
} hunt;

/* Every kind is looked at, since their order mustn't change the charge. */
static bool may_fit(const point_search *search, const traits *present) {
    world *world = ((const hunt *)search)->world;
    const actor_search *wanted = ((const hunt *)search)->wanted;
    if (!tag_marks_may_match(world->budget, present->marks, wanted->match))
        return false;
    if (present->count > KINDS_MAX)
        return true;
    budget_charge(world->budget, present->count);
    bool may = false;
    for (uint32_t i = 0; i < present->count; i++) {
        uint32_t team = present->kinds[i] / 2, recruitable = present->kinds[i] % 2;
        may |= (recruitable || !wanted->recruit) &&
               team_attitude_may_be(world, wanted->seeker->team,
                                    team ? world->names.all.items[team - 1] : NULL,
                                    &wanted->attitudes);
    }
    return may;
}

static bool fits(const point_search *search, void *item) {
    world *world = ((const hunt *)search)->world;
    const actor_search *wanted = ((const hunt *)search)->wanted;
    const actor *other = item;
    return is_in_play(other) && (!wanted->recruit || is_recruitable(other)) &&
           match_holds_for(world->budget, wanted->match, other) &&
           team_attitude_in(world, wanted->seeker, other, &wanted->attitudes);
}

actor *vicinity_nearest(world *world, const actor_search *wanted) {
    hunt begun = {begin_search(world, wanted->seeker->position, wanted->radius), world, wanted};
    begun.search.may_accept = may_fit;
    begun.search.accepts = fits;
    void *best;
    if (point_tree_nearest(current_tree(&world->vicinity), &begun.search, &best))
        return best;
    double nearest = wanted->radius;
    actor_list all = begin_pass(world);
    EACH (other, all) {
        double distance = point_distance(begun.search.centre, (*other)->position);
        if ((best ? distance < nearest : distance <= nearest) && fits(&begun.search, *other)) {
            best = *other;
            nearest = distance;
        }
    }
    return best;
}
