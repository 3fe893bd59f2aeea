/* Who is in which squad, and the order of a squad's step. */
#include "engine/command/executor.h"
#include "engine/state/state.h"
#include "engine/tactics/squad_parts.h"

squad *squad_find(const world *world, const name *name) {
    const tactics *tactics = &world->tactics;
    index_probe probe = index_find(&tactics->squad_index, name_hash(name));
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (tactics->squads.items[at]->name == name)
            return tactics->squads.items[at];
    return NULL;
}

bool squad_intent_in(const world *world, const name *name, const squad_intent_list *listed) {
    const squad *found = squad_find(world, name);
    EACH (intent, *listed)
        if (found && found->intent == *intent)
            return true;
    return false;
}

squad *squad_enter(world *world, const name *name) {
    squad *made = NEW(squad);
    made->name = name;
    index_add(&world->tactics.squad_index, name->hash, world->tactics.squads.count);
    array_push(world->tactics.squads, made);
    return made;
}

void squad_destroy(squad *squad) {
    if (squad)
        array_free(squad->members);
    memory_free(squad);
}

point squad_centre(const squad *squad) {
    int64_t x = 0, y = 0, z = 0, count = MAX(squad->members.count, 1);
    EACH (member, squad->members) {
        x += (*member)->position.x;
        y += (*member)->position.y;
        z += (*member)->position.z;
    }
    return (point){(int32_t)(x / count), (int32_t)(y / count), (int32_t)(z / count)};
}

const actor *squad_most_confident(const squad *squad) {
    const actor *best = squad->members.items[0];
    EACH (member, squad->members)
        if ((*member)->agent.member.confidence > best->agent.member.confidence)
            best = *member;
    return best;
}

void squad_announce(world *world, squad *squad, const actor *unit, event_type type, event told) {
    told.squad = squad->name;
    told.request.unit = unit ? unit->id : NULL;
    squad->changed_tick = world->tick;
    facts_event(world, type, told);
}

static void join(world *world, actor *joining) {
    squad *squad = squad_find(world, joining->squad);
    if (!squad) {
        squad = squad_enter(world, joining->squad);
        squad->number = ++world->tactics.squads_formed;
        squad->intent_tick = world->tick;
        squad->intent_us = squad->stepped_us = world->time_us;
    }
    uint32_t at = squad->members.count;
    while (at && squad->members.items[at - 1]->number > joining->number)
        at--;
    budget_charge(world->budget, squad->members.count - at);
    budget_charge_bytes(world->budget, FACT_BYTES);
    array_insert(squad->members, at, joining);
    joining->agent.roster = squad->name;
    joining->agent.member.moving = squad->intent == INTENT_RETREAT && squad->has_location;
    squad->changed_tick = world->tick;
}

void squad_leave(world *world, actor *leaving, const char *reason) {
    squad *squad = squad_find(world, leaving->agent.roster);
    if (!squad)
        return;
    token_take(world, squad, leaving, reason);
    leaving->agent.roster = NULL;
    leaving->agent.member = (membership){0};
    squad->changed_tick = world->tick;
}

static void update_rosters(world *world) {
    world->facts.tactics.beliefs = 0;
    EACH (living, world->actors) {
        actor *next = *living;
        world->facts.tactics.beliefs += next->agent.beliefs.count;
        bool dead = next->squad && next->dead;
        const name *belongs = dead ? NULL : next->squad;
        if (next->agent.roster == belongs)
            continue;
        squad_leave(world, next, dead ? "died" : "left_squad");
        if (belongs)
            join(world, next);
        else
            next->agent.beliefs.count = 0;
    }
}

static void drop_leavers(squad *squad) {
    uint32_t before = squad->members.count;
    squad->members.count = 0;
    for (uint32_t i = 0; i < before; i++)
        if (squad->members.items[i]->agent.roster == squad->name)
            squad->members.items[squad->members.count++] = squad->members.items[i];
}

static void close_ranks(world *world) {
    tactics *tactics = &world->tactics;
    uint32_t before = tactics->squads.count;
    tactics->squads.count = 0;
    for (uint32_t i = 0; i < before; i++) {
        squad *next = tactics->squads.items[i];
        if (next->changed_tick == world->tick)
            drop_leavers(next);
        if (next->members.count) {
            tactics->squads.items[tactics->squads.count++] = next;
        } else {
            array_push(world->facts.tactics.squads_ended, next->number);
            squad_destroy(next);
        }
    }
    if (tactics->squads.count == before)
        return;
    index_clear(&tactics->squad_index);
    for (uint32_t i = 0; i < tactics->squads.count; i++)
        index_add(&tactics->squad_index, tactics->squads.items[i]->name->hash, i);
}

static actor *nearest_recruit(world *world, const recruitment *wanted, const actor *leader) {
    attitude friendly = MUSTER_FRIENDLY;
    return vicinity_nearest(
        world,
        &(actor_search){leader, wanted->has_radius ? (double)wanted->radius : INFINITY,
                        wanted->attitude.count ? wanted->attitude : (attitude_list){&friendly, 1},
                        .recruit = true, .match = wanted->match});
}

static void recruit(const squad_step *step) {
    const recruitment *wanted = step->settings.recruit;
    squad *squad = step->squad;
    const actor *leader = squad->members.items[0];
    while (wanted && squad->members.count < wanted->size) {
        if (!budget_admits(step->world->budget)) {
            facts_over_budget(step->world, "recruiting", squad->name,
                              wanted->size - squad->members.count);
            return;
        }
        actor *found = nearest_recruit(step->world, wanted, leader);
        if (!found)
            return;
        squad_index_move(step->world, found, squad->name);
        actor_touch(step->world, found, CHANGED_PROFILE);
        join(step->world, found);
        squad_announce(step->world, squad, found, EVENT_RECRUITED, (event){0});
    }
}

static void step_squad(world *world, squad *squad, rota *turns) {
    squad_step step = {world, squad, squad_settings_of(world, squad->name),
                       world->time_us - squad->stepped_us};
    bool due = step.elapsed_us >= step.settings.interval && rota_admits(turns, squad->name);
    if (due)
        recruit(&step);
    squad->peak = MAX(squad->peak, squad->members.count);
    tokens_limit(&step);
    if (!due)
        return;
    squad->stepped_us = world->time_us;
    knowledge_step(&step);
    tokens_step(&step);
    intent_step(&step);
}

void squads_step(world *world) {
    update_rosters(world);
    close_ranks(world);
    rota turns = rota_begin(world, ROTA_SQUADS, world->tactics.squads.count);
    while (rota_next(&turns))
        step_squad(world, world->tactics.squads.items[turns.at], &turns);
    rota_end(&turns);
}
