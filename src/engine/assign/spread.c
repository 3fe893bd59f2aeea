/* The spread allocator, which shares units out evenly among targets. It works in rounds: in each,
 * only the least loaded targets that can still take a unit get one, best score first. */
#include "engine/assign/heap.h"

static heap *candidates_by_bucket(const allocation *problem) {
    heap *heaps = TAKE(problem->scratch, heap, problem->buckets);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t unit = 0; unit < problem->units; unit++) {
            for (uint32_t pair = problem->rows[unit].first;
                 pair < problem->rows[unit].first + problem->rows[unit].count; pair++) {
                heap *own = admitted(problem, pair) ? &heaps[problem->bucket[pair]] : NULL;
                if (own && pass)
                    own->items[own->count] = entry_of(problem, unit, pair);
                if (own)
                    own->count++;
            }
        }
        for (uint32_t bucket = 0; bucket < problem->buckets; bucket++) {
            if (pass)
                heapify(&heaps[bucket]);
            else
                heaps[bucket] = (heap){TAKE(problem->scratch, entry, heaps[bucket].count), 0};
        }
    }
    return heaps;
}

/* Brings a bucket's best free unit to the top, and says whether the bucket can still take one. */
static bool has_taker(const allocation *problem, heap *candidates, uint32_t bucket) {
    while (candidates->count && problem->pick[candidates->items[0].unit] != NO_INDEX)
        pop(candidates);
    return candidates->count && problem->room[bucket] > 0;
}

static void take_round(allocation *problem, heap *heaps, heap *best, int32_t round) {
    heapify(best);
    while (best->count) {
        entry top = best->items[0];
        uint32_t bucket = problem->bucket[pair_of(top)];
        if (problem->pick[top.unit] == NO_INDEX)
            allocation_pick(problem, top.unit, pair_of(top));
        if (problem->load[bucket] < round && has_taker(problem, &heaps[bucket], bucket)) {
            best->items[0] = heaps[bucket].items[0];
            sift_down(best, 0);
        } else {
            pop(best);
        }
    }
}

/* There may be a round for every unit, so a round must cost only as much as the buckets that are in
 * it. Here the heap holds each bucket's best candidate, and rounds that would admit none are
 * skipped. */
static void allocate_spread(const muster_call *call, allocation *problem) {
    (void)call;
    heap *heaps = candidates_by_bucket(problem),
         best = {TAKE(problem->scratch, entry, problem->buckets), 0};
    uint32_t *open = TAKE(problem->scratch, uint32_t, problem->buckets), count = problem->buckets;
    for (uint32_t bucket = 0; bucket < count; bucket++)
        open[bucket] = bucket;
    while (count && allocation_charge(problem, count)) {
        int32_t lightest = INT32_MAX - 1;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++) {
            if (has_taker(problem, &heaps[open[i]], open[i])) {
                lightest = MIN(lightest, problem->load[open[i]]);
                open[kept++] = open[i];
            }
        }
        count = kept;
        for (uint32_t i = 0; i < count; i++)
            if (problem->load[open[i]] == lightest)
                best.items[best.count++] = heaps[open[i]].items[0];
        take_round(problem, heaps, &best, lightest + 1);
    }
}

const shape spread_allocator = {
    OBJECT("spread", char, no_fields),
    .help = "Greedy in rounds: every target gets one unit before any gets a second.",
    TABLE(muster_allocator, .allocate = allocate_spread)};
