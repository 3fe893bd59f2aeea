#include "host/meters.h"

const int64_t duration_bounds_us[DURATION_BOUNDS] = {250,   500,   1000,   2500,   5000,   10000,
                                                     25000, 50000, 100000, 500000, 2500000};

void meters_count_tick(meters *meters, const tick_facts *facts) {
    uint64_t pairs = 0, commits[COMMIT_OUTCOMES] = {0};
    EACH (evaluation, facts->evaluations) {
        meters->evaluations[evaluation->result]++;
        EACH (batch, evaluation->batches)
            pairs += batch->pairs.count;
        EACH (made, evaluation->commits)
            commits[made->outcome]++;
    }
    meters->ticks++;
    meters->pairs += pairs;
    for (int outcome = 0; outcome < COMMIT_OUTCOMES; outcome++)
        meters->commits[outcome] += commits[outcome];
}

void meters_count_posting(meters *meters, int64_t duration_us) {
    int bucket = 0;
    while (bucket < DURATION_BOUNDS && duration_us > duration_bounds_us[bucket])
        bucket++;
    meters->postings[bucket]++;
    meters->postings_us += (uint64_t)duration_us;
}
