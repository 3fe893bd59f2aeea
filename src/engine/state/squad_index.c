#include "engine/state/state.h"

static squad_entry *find_entry(const squad_index *squad_index, const name *squad) {
    index_probe probe = index_find(&squad_index->index, name_hash(squad));
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (squad_index->all.items[at].squad == squad)
            return &squad_index->all.items[at];
    return NULL;
}

void squad_index_remove(world *world, const actor *actor) {
    squad_entry *old = find_entry(&world->squad_index, actor->squad);
    if (!old)
        return;
    budget_charge(world->budget, old->actors.count / 16);
    array_remove_value(old->actors, actor);
}

void squad_index_move(world *world, actor *actor, const name *squad) {
    squad_index *squad_index = &world->squad_index;
    squad_index_remove(world, actor);
    if (!(actor->squad = squad))
        return;
    squad_entry *joined = find_entry(squad_index, squad);
    if (!joined) {
        index_add(&squad_index->index, squad->hash, squad_index->all.count);
        array_push(squad_index->all, (squad_entry){squad});
        joined = array_last(squad_index->all);
    }
    uint32_t at = joined->actors.count;
    while (at && joined->actors.items[at - 1]->number > actor->number)
        at--;
    budget_charge(world->budget, joined->actors.count - at);
    array_insert(joined->actors, at, actor);
}

actor_list squad_actors(const world *world, const name *squad) {
    const squad_entry *found = find_entry(&world->squad_index, squad);
    return found ? (actor_list){found->actors.items, found->actors.count} : (actor_list){0};
}

void squad_index_free(squad_index *squad_index) {
    EACH (each, squad_index->all)
        array_free(each->actors);
    array_free(squad_index->all);
    index_free(&squad_index->index);
}

actor *squad_leader(const world *world, const name *squad) {
    actor_list members = squad_actors(world, squad);
    return members.count ? members.items[0] : NULL;
}
