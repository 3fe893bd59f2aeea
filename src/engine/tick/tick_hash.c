#include "engine/tick/tick_hash.h"

#include "base/hash.h"
#include "engine/assign/evaluation.h"
#include "engine/assign/pair_table.h"
#include "engine/state/state.h"
#include "engine/tactics/tactics.h"
#include "engine/tick/ops.h"

enum {
    RUN = 1024 /* rulings that are hashed together */
};

void tick_hash_op(world *world, const choice *op) {
    shape_encode_for_hash(&world->hashed, &op_shape, op);
}

static uint64_t add_request(uint64_t hash, const request *request) {
    hash = hash_add(hash_add(hash, name_hash(request->unit)), name_hash(request->command));
    hash = hash_add(hash_add(hash, (uint64_t)request->variant), name_hash(request->target));
    return request_located(request) ? point_hash(hash, request->location) : hash;
}

/* Starts and endings are events, so only the queue is left to add of a unit's orders. */
static uint64_t add_actor(uint64_t hash, const actor *actor) {
    hash = hash_add(hash_add(hash, (uint64_t)actor->number), actor->gone);
    if (actor->changed & CHANGED_POSITION)
        hash = point_hash(hash, actor->position);
    if (actor->changed & CHANGED_ATTRIBUTES)
        EACH (held, actor->attributes)
            hash = hash_add(hash_add(hash, held->key->hash), (uint64_t)held->value);
    if (actor->changed & CHANGED_PROFILE) {
        hash = hash_add(hash_add(hash, name_hash(actor->team)), actor->team_source);
        hash = hash_add(hash_add(hash, name_hash(actor->squad)), name_hash(actor->role));
        EACH (tag, actor->tags)
            hash = hash_add(hash, (*tag)->hash);
    }
    if (actor->changed & CHANGED_ORDERS)
        EACH (entry, actor->queue)
            hash = hash_add(add_request(hash, &entry->request), entry->replacement);
    return hash;
}

static uint64_t add_pairs(uint64_t hash, arena *scratch, const pair_table *table) {
    EACH (row, table->units)
        hash = hash_add(hash_add(hash, row->position), row->pick);
    EACH (column, table->targets)
        hash = hash_add(hash_add(hash, column->position), (uint32_t)column->limit);

    /* A ruling's reason is prose, so rulings that differ only by it must hash alike. */
    int32_t *codes = TAKE_RAW(scratch, int32_t, table->rulings.count), run[RUN];
    for (uint32_t i = 0; i < table->rulings.count; i++) {
        const ruling *ruling = &table->rulings.items[i];
        codes[i] = (int32_t)((uint32_t)name_hash(ruling->command) + (uint32_t)ruling->variant * 16 +
                             ruling->verdict);
    }
    for (uint32_t first = 0; first < table->count; first += RUN) {
        uint32_t count = MIN(RUN, table->count - first);
        const uint32_t *rulings = table->ruling + first;
        for (uint32_t i = 0; i < count; i++)
            run[i] = codes[rulings[i]];
        hash = hash_integers(run, count, hash);
    }
    return hash_integers(table->scores, table->count, hash);
}

static uint64_t add_evaluation(uint64_t hash, arena *scratch, const evaluation *evaluation) {
    hash = hash_add(hash_add(hash, (uint64_t)evaluation->session_number), evaluation->result);
    EACH (member, evaluation->pools[SIDE_UNIT].members)
        hash = hash_add(hash, member->actor->id->hash);
    EACH (member, evaluation->pools[SIDE_TARGET].members) {
        hash = hash_add(hash, name_hash(member->target.actor));
        hash = point_hash(hash_add(hash, name_hash(member->target.source_tag)), member->place);
    }
    EACH (batch, evaluation->batches) {
        hash = hash_add(hash_add(hash, batch->name->hash), batch->result);
        EACH (filter, batch->filters)
            hash = hash_add(hash_add(hash, filter->before), filter->after);
        hash = add_pairs(hash, scratch, &batch->pairs);
    }
    EACH (commit, evaluation->commits)
        hash = hash_add(add_request(hash, &commit->request), commit->outcome);
    return hash;
}

uint64_t tick_hash(world *world) {
    const tick_facts *facts = &world->facts;
    shape_encode_for_hash(&world->hashed, &tick_reply_shape, &facts->reply);
    uint64_t hash = hash_bytes(world->hashed.items, world->hashed.count, world->hash);
    world->hashed.count = 0;
    hash = hash_add(hash_add(hash, (uint64_t)world->time_us), world->random);
    EACH (changed, facts->changed)
        hash = add_actor(hash, *changed);
    EACH (evaluation, facts->evaluations)
        hash = add_evaluation(hash, &world->scratch, evaluation);
    return tactics_hash(world, hash);
}
