/* The check of every allocator's picks (E7), and the candidates as plug-ins see them. */
#include "engine/assign/allocator.h"

enum {
    REFUSED_MAX = 100000
};

const char *allocation_fault(const allocation *job, uint32_t unit, uint32_t pair) {
    if (unit >= job->units || pair - job->rows[unit].first >= job->rows[unit].count ||
        job->bucket[pair] == NO_INDEX)
        return "not_a_candidate";
    if (job->pick[unit] != NO_INDEX)
        return "duplicate_unit";
    return job->room[job->bucket[pair]] > 0 ? NULL : "over_capacity";
}

void allocation_pick(allocation *job, uint32_t unit, uint32_t pair) {
    const char *fault = allocation_fault(job, unit, pair);
    if (fault && job->refused.count < REFUSED_MAX) {
        array_push(job->refused, (pick){unit, pair, fault});
    } else if (fault) {
        *array_last(job->refused) = (pick){NO_INDEX, NO_INDEX, "too_many_picks"};
    } else {
        job->pick[unit] = pair;
        job->room[job->bucket[pair]] -= job->bucket[pair] != 0;
        job->load[job->bucket[pair]] += job->bucket[pair] != 0;
    }
}

size_t muster_candidate_count(allocation *job) {
    if (job->candidates.items)
        return job->candidates.count;
    job->candidates.items = TAKE(job->scratch, pick, job->table->count);
    for (uint32_t unit = 0; unit < job->units; unit++)
        for (uint32_t pair = job->rows[unit].first;
             pair < job->rows[unit].first + job->rows[unit].count; pair++)
            if (job->bucket[pair] != NO_INDEX)
                job->candidates.items[job->candidates.count++] = (pick){unit, pair, NULL};
    return job->candidates.count;
}

static pick candidate_at(allocation *job, size_t index) {
    return index < muster_candidate_count(job) ? job->candidates.items[index]
                                               : (pick){NO_INDEX, NO_INDEX, NULL};
}

const muster_actor *muster_candidate_unit(allocation *job, size_t candidate) {
    uint32_t unit = candidate_at(job, candidate).unit;
    return unit == NO_INDEX ? NULL : allocation_unit(job, unit);
}

const muster_target *muster_candidate_target(allocation *job, size_t candidate) {
    uint32_t pair = candidate_at(job, candidate).pair,
             column = pair == NO_INDEX ? 0 : job->table->column[pair];
    return column
               ? &job->pools[SIDE_TARGET].members.items[job->table->targets.items[column].position]
               : NULL;
}

int32_t muster_candidate_score(allocation *job, size_t candidate) {
    uint32_t pair = candidate_at(job, candidate).pair;
    return pair == NO_INDEX ? 0 : job->score[pair];
}

int32_t muster_candidate_load(allocation *job, size_t candidate) {
    uint32_t pair = candidate_at(job, candidate).pair;
    return pair == NO_INDEX ? 0 : job->load[job->bucket[pair]];
}

bool muster_candidate_open(allocation *job, size_t candidate) {
    pick at = candidate_at(job, candidate);
    return !allocation_fault(job, at.unit, at.pair);
}

void muster_pick(allocation *job, size_t candidate) {
    pick at = candidate_at(job, candidate);
    allocation_pick(job, at.unit, at.pair);
}
