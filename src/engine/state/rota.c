#include "engine/state/rota.h"

#include "engine/state/state.h"

static const char *const rota_words[ROTAS] = {"commands", "squads", "probes", "directors",
                                              "sessions"};

rota rota_begin(world *world, rota_id id, uint32_t count) {
    uint32_t first = world->rota_starts[id];
    world->rota_starts[id] = 0;
    budget_begin_step(world->budget);
    return (rota){world, id, count, first < count ? first : 0};
}

bool rota_admits(rota *rota, const name *id) {
    if (budget_admits(rota->world->budget))
        return true;
    if (!rota->waiting++) {
        rota->world->rota_starts[rota->id] = rota->at;
        rota->first_waiting = id;
    }
    return false;
}

void rota_end(const rota *rota) {
    if (rota->waiting)
        facts_over_budget(rota->world, rota_words[rota->id], rota->first_waiting, rota->waiting);
}
