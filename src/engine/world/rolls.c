#include "engine/world/state.h"

static roll *find_roll(const rolls *rolls, const name *squad) {
    index_probe probe = index_find(&rolls->index, name_hash(squad));
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (rolls->all.items[at].squad == squad)
            return &rolls->all.items[at];
    return NULL;
}

void roll_strike(world *world, const actor *actor) {
    roll *old = find_roll(&world->rolls, actor->squad);
    if (!old)
        return;
    budget_charge(world->budget, old->actors.count / 16);
    array_remove_value(old->actors, actor);
}

void roll_move(world *world, actor *actor, const name *squad) {
    rolls *rolls = &world->rolls;
    roll_strike(world, actor);
    if (!(actor->squad = squad))
        return;
    roll *joined = find_roll(rolls, squad);
    if (!joined) {
        index_add(&rolls->index, squad->hash, rolls->all.count);
        array_push(rolls->all, (roll){squad});
        joined = array_last(rolls->all);
    }
    uint32_t at = joined->actors.count;
    while (at && joined->actors.items[at - 1]->number > actor->number)
        at--;
    budget_charge(world->budget, joined->actors.count - at);
    array_insert(joined->actors, at, actor);
}

actor_list roll_of(const world *world, const name *squad) {
    const roll *found = find_roll(&world->rolls, squad);
    return found ? (actor_list){found->actors.items, found->actors.count} : (actor_list){0};
}

void rolls_free(rolls *rolls) {
    EACH (each, rolls->all)
        array_free(each->actors);
    array_free(rolls->all);
    index_free(&rolls->index);
}

actor *squad_leader(const world *world, const name *squad) {
    actor_list members = roll_of(world, squad);
    return members.count ? members.items[0] : NULL;
}
