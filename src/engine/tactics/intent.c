/* A squad's intent, and where it wants its members to be. It moves nobody: plans and directors
 * decide what to do with what it publishes. */
#include "engine/state/state.h"
#include "engine/tactics/query.h"
#include "engine/tactics/query_run.h"
#include "engine/tactics/route.h"
#include "engine/tactics/squad_parts.h"

static bool any_exposed(const squad *squad) {
    EACH (member, squad->members)
        if ((*member)->agent.member.exposed)
            return true;
    return false;
}

static squad_intent wanted_intent(const squad_step *step, const membership *surest) {
    const squad *squad = step->squad;
    const squad_settings *settings = &step->settings;
    int64_t lost = squad->peak - squad->members.count;
    if (lost > 0 && lost * AMOUNT_SCALE >= squad->peak * settings->retreat_losses)
        return INTENT_RETREAT;
    if (surest->target && surest->confidence >= settings->token_confidence && !any_exposed(squad) &&
        point_distance(squad_centre(squad), squad->threat_position) >
            (double)settings->advance_distance)
        return INTENT_ADVANCE;
    return surest->confidence > settings->engage_confidence ? INTENT_ENGAGE : INTENT_HOLD;
}

/* The best result of the query `retreat`, which a scenario may define for itself. */
static void choose_refuge(const squad_step *step) {
    world *world = step->world;
    squad *squad = step->squad;
    if (!squad->has_threat_position)
        return;
    query retreat;
    shape_start(&query_shape, &retreat);
    retreat.preset = world_word(world, "retreat");
    const query_run *run = query_perform(
        world, &(query_request){&retreat,
                                squad->members.items[0]->id,
                                {.location = squad->threat_position, .has_location = GIVEN},
                                ASKED_BY_SQUAD,
                                squad->name});
    squad->has_location = run->results.count;
    if (squad->has_location) {
        squad->location = run->results.items[0]->position;
        squad->changed_tick = world->tick;
    }
    EACH (member, squad->members)
        (*member)->agent.member.moving = squad->has_location;
}

/* The halves are the even and the odd members. */
static void begin_bound(const squad_step *step) {
    world *world = step->world;
    squad *squad = step->squad;
    uint32_t half = (uint32_t)(squad->bounds++ % MIN(squad->members.count, 2));
    squad->bound_us = world->time_us;
    squad->changed_tick = world->tick;
    squad->has_location =
        route_look_ahead(world, squad->members.items[half], squad->threat_position,
                         (double)step->settings.bound_distance, &squad->location);
    for (uint32_t i = 0; i < squad->members.count; i++)
        squad->members.items[i]->agent.member.moving = squad->has_location && i % 2 == half;
}

static request published(const squad *squad, const name *target) {
    return (request){.target = target,
                     .location = squad->has_location ? squad->location : (point){0},
                     .has_location = squad->has_location};
}

static void announce_bound(const squad_step *step) {
    EACH (member, step->squad->members)
        if ((*member)->agent.member.moving)
            squad_announce(step->world, step->squad, *member, EVENT_BOUND_STARTED,
                           (event){published(step->squad, NULL)});
}

static void adopt(const squad_step *step, squad_intent intent, const name *target) {
    world *world = step->world;
    squad *squad = step->squad;
    const name *previous = world_word(world, squad_intent_words[squad->intent]);
    squad->intent = intent;
    squad->intent_tick = world->tick;
    squad->intent_us = world->time_us;
    squad->has_location = false;
    squad->bounds = 0;
    EACH (member, squad->members)
        (*member)->agent.member.moving = false;
    if (intent == INTENT_RETREAT)
        choose_refuge(step);
    else if (intent == INTENT_ADVANCE)
        begin_bound(step);
    squad_announce(world, squad, NULL, EVENT_INTENT_CHANGED,
                   (event){published(squad, target),
                           .intent = world_word(world, squad_intent_words[intent]),
                           .previous = previous});
    if (intent == INTENT_ADVANCE)
        announce_bound(step);
}

void intent_step(const squad_step *step) {
    world *world = step->world;
    squad *squad = step->squad;
    const squad_settings *settings = &step->settings;
    const membership *surest = &squad_most_confident(squad)->agent.member;
    if (surest->target) {
        squad->threat_position = world_actor(world, surest->target)->position;
        squad->has_threat_position = true;
    }
    bool retreating = squad->intent == INTENT_RETREAT;
    bool may_change = world->time_us - squad->intent_us >=
                      MAX(settings->intent_time, retreating ? settings->retreat_time : 0);
    if (may_change && retreating)
        squad->peak = squad->members.count;
    squad_intent wanted = may_change ? wanted_intent(step, surest) : squad->intent;
    if (wanted != squad->intent) {
        adopt(step, wanted, surest->target);
    } else if (wanted == INTENT_ADVANCE &&
               world->time_us - squad->bound_us >= settings->bound_time) {
        begin_bound(step);
        announce_bound(step);
    } else if (wanted == INTENT_RETREAT && !squad->has_location) {
        choose_refuge(step); /* it may have learnt since where the threat is, or found a way out */
        announce_bound(step);
    }
}
