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
    if (old)
        chain_remove(&old->actors, &actor->as_squad_actor);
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
    chain_link *previous = joined->actors.last;
    while (previous && CHAINED(previous, muster_actor, as_squad_actor)->number > actor->number) {
        budget_charge(world->budget, 2);
        previous = previous->previous;
    }
    chain_insert(&joined->actors, previous, &actor->as_squad_actor);
}

item_chain squad_actors(const world *world, const name *squad) {
    const squad_entry *found = find_entry(&world->squad_index, squad);
    return found ? found->actors : (item_chain){0};
}

void squad_index_free(squad_index *squad_index) {
    array_free(squad_index->all);
    index_free(&squad_index->index);
}

actor *squad_leader(const world *world, const name *squad) {
    return CHAINED(squad_actors(world, squad).first, actor, as_squad_actor);
}
