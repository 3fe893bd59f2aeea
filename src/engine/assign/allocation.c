/* Checks and takes an allocator's picks, and shows plug-in allocators their candidates (rule E7).
 * Every pick goes through allocation_pick, so no allocator can give a unit two picks, or overfill a
 * target's bucket or its budget. A bad pick is noted with its reason, and changes nothing else. */
#include "engine/assign/allocator.h"

enum {
    REFUSED_MAX = 100000
};

const char *allocation_fault(const allocation *problem, uint32_t unit, uint32_t pair) {
    if (unit >= problem->units || pair - problem->rows[unit].first >= problem->rows[unit].count ||
        problem->bucket[pair] == NO_INDEX)
        return "not_a_candidate";
    if (problem->pick[unit] != NO_INDEX)
        return "duplicate_unit";
    return problem->room[problem->bucket[pair]] > 0 ? NULL : "over_capacity";
}

void allocation_pick(allocation *problem, uint32_t unit, uint32_t pair) {
    const char *fault = allocation_fault(problem, unit, pair);
    if (fault && problem->refused.count < REFUSED_MAX) {
        array_push(problem->refused, (pick){unit, pair, fault});
    } else if (fault) {
        *array_last(problem->refused) = (pick){NO_INDEX, NO_INDEX, "too_many_picks"};
    } else {
        uint32_t bucket = problem->bucket[pair];
        problem->pick[unit] = pair;
        problem->room[bucket] -= bucket != 0;
        problem->load[bucket] += bucket != 0;
        if (bucket && problem->share && (problem->unmet[bucket] -= problem->share[pair]) <= 0)
            problem->room[bucket] = 0;
    }
}

size_t muster_candidate_count(allocation *problem) {
    if (problem->candidates.items)
        return problem->candidates.count;
    problem->candidates.items = TAKE(problem->scratch, pick, problem->table->count);
    for (uint32_t unit = 0; unit < problem->units; unit++)
        for (uint32_t pair = problem->rows[unit].first;
             pair < problem->rows[unit].first + problem->rows[unit].count; pair++)
            if (problem->bucket[pair] != NO_INDEX)
                problem->candidates.items[problem->candidates.count++] = (pick){unit, pair, NULL};
    return problem->candidates.count;
}

static pick candidate_at(allocation *problem, size_t index) {
    return index < muster_candidate_count(problem) ? problem->candidates.items[index]
                                                   : (pick){NO_INDEX, NO_INDEX, NULL};
}

const muster_actor *muster_candidate_unit(allocation *problem, size_t candidate) {
    uint32_t unit = candidate_at(problem, candidate).unit;
    return unit == NO_INDEX ? NULL : allocation_unit(problem, unit);
}

const muster_target *muster_candidate_target(allocation *problem, size_t candidate) {
    uint32_t pair = candidate_at(problem, candidate).pair,
             column = pair == NO_INDEX ? 0 : problem->table->column[pair];
    return column ? &problem->pools[SIDE_TARGET]
                         .members.items[problem->table->targets.items[column].position]
                  : NULL;
}

int32_t muster_candidate_score(allocation *problem, size_t candidate) {
    uint32_t pair = candidate_at(problem, candidate).pair;
    return pair == NO_INDEX ? 0 : problem->score[pair];
}

int32_t muster_candidate_load(allocation *problem, size_t candidate) {
    uint32_t pair = candidate_at(problem, candidate).pair;
    return pair == NO_INDEX ? 0 : problem->load[problem->bucket[pair]];
}

bool muster_candidate_open(allocation *problem, size_t candidate) {
    pick at = candidate_at(problem, candidate);
    return !allocation_fault(problem, at.unit, at.pair);
}

void muster_pick(allocation *problem, size_t candidate) {
    pick at = candidate_at(problem, candidate);
    allocation_pick(problem, at.unit, at.pair);
}
