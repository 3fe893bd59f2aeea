/* What must hold of claims, uses and squads between ticks. */
#include "engine/state/state.h"
#include "engine/tactics/claim.h"
#include "engine/tactics/squad.h"
#include "engine/tactics/tactics.h"

static const char *check_claim(const world *world, const actor *unit) {
    const claim *held = &unit->agent.claim;
    const object_use *use = &unit->agent.use;
    point place;
    if (use->status == USE_USING && (!use->spot.object || !spot_equal(&use->spot, &held->spot)))
        return "a smart object's user doesn't hold its slot";
    if (!held->number)
        return NULL;
    if (!spot_locate(world, &held->spot, &place) || !point_equal(place, held->position))
        return "a claim's handle is stale";
    return spot_open_to(world, &held->spot, &unit, 1) && spot_holder(world, &held->spot) == unit
               ? NULL
               : "a spot has two holders";
}

static const char *check_agent(const world *world, const actor *unit) {
    spot reserved = spot_of_bucket(&unit->assignment.bucket);
    if (spot_given(&reserved) && !spot_locate(world, &reserved, &(point){0}))
        return "an assignment's handle is stale";
    if (spot_given(&reserved) && unit->assignment.limit != 1)
        return "a spot's bucket doesn't have limit 1";
    int64_t previous = 0;
    EACH (belief, unit->agent.beliefs) {
        if (belief->number <= previous)
            return "a member's beliefs aren't in spawn order";
        previous = belief->number;
    }
    if (unit->agent.member.token && !unit->agent.roster)
        return "an attack token is held outside a squad";
    return check_claim(world, unit);
}

static const char *check_squad(const world *world, const squad *squad) {
    int64_t tokens = 0;
    EACH (member, squad->members)
        tokens += (*member)->agent.member.token;
    if (!squad->members.count || squad_find(world, squad->name) != squad)
        return "a squad is empty, or listed twice";
    return tokens > squad_settings_of(world, squad->name).attack_tokens
               ? "a squad has more attack tokens than its setting"
               : NULL;
}

const char *tactics_check(const world *world) {
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < world->actors.count; i++)
        fault = check_agent(world, world->actors.items[i]);
    for (uint32_t i = 0; !fault && i < world->tactics.squads.count; i++)
        fault = check_squad(world, world->tactics.squads.items[i]);
    return fault;
}
