/* The greedy allocator.
 *
 * Going through every candidate by score would need them all sorted. Instead a heap holds each free
 * unit's best candidate, and a unit that finds its best one taken looks for the next. Its pairs are
 * in blocks, each with a ceiling on its scores, so it seldom looks at many.
 *
 * When the units all want the same targets, each would look again after every pick. So that work
 * has a budget, and past it the candidates that are left are dealt into bins by score, and only
 * those that are still open when their bin comes up are put in order. */
#include "base/vector.h"
#include "engine/assign/heap.h"

enum {
    BLOCK_PAIRS = 32,
    BINS = 1024,
};

typedef struct {
    allocation *job;
    const allowance *allowance;
    int32_t **ceilings; /* by unit, then block: no admitted pair in it scores more */
    int64_t budget;     /* in blocks and units looked at */
} choosing;

static uint32_t blocks_in(const unit_row *row) {
    return (row->count + BLOCK_PAIRS - 1) / BLOCK_PAIRS;
}

static inline int32_t highest(const int32_t *scores, const uint32_t *buckets, uint32_t count) {
    int32_t most = NO_SCORE;
    for (uint32_t i = 0; i < count; i++) {
        int32_t score = scores[i];
        score = buckets[i] == NO_INDEX ? NO_SCORE : score;
        most = MAX(most, score);
    }
    return most;
}

VECTORISED static void find_ceilings(const int32_t *scores, const uint32_t *buckets, uint32_t count,
                                     int32_t *restrict ceilings) {
    for (uint32_t first = 0; first < count; first += BLOCK_PAIRS)
        *ceilings++ = highest(scores + first, buckets + first, MIN(BLOCK_PAIRS, count - first));
}

/* Its key is 0 if the unit has no admitted pair. */
static entry best_choice(choosing *at, uint32_t unit) {
    const allocation *job = at->job;
    const unit_row *row = &job->rows[unit];
    int32_t *ceilings = at->ceilings[unit];
    for (uint32_t blocks = blocks_in(row); blocks;) {
        uint32_t block = 0;
        for (uint32_t i = 1; i < blocks; i++)
            block = ceilings[i] > ceilings[block] ? i : block;
        if (ceilings[block] == NO_SCORE)
            break;
        at->budget -= 1 + blocks / BLOCK_PAIRS;
        uint32_t first = row->first + block * BLOCK_PAIRS;
        int32_t most = NO_SCORE;
        for (uint32_t pair = first; pair < MIN(first + BLOCK_PAIRS, row->first + row->count);
             pair++) {
            if (job->score[pair] <= most || !admitted(job, pair))
                continue;
            if ((most = job->score[pair]) == ceilings[block])
                return entry_of(job, unit, pair);
        }
        ceilings[block] = most;
    }
    return (entry){0, unit};
}

static heap first_choices(choosing *at) {
    const allocation *job = at->job;
    heap best = {TAKE_RAW(job->scratch, entry, job->units), 0};
    at->ceilings = TAKE_RAW(job->scratch, int32_t *, job->units);
    for (uint32_t unit = 0; unit < job->units; unit++) {
        const unit_row *row = &job->rows[unit];
        if (job->pick[unit] != NO_INDEX)
            continue;
        at->ceilings[unit] = TAKE_RAW(job->scratch, int32_t, blocks_in(row));
        at->budget += blocks_in(row) + 2;
        find_ceilings(job->score + row->first, job->bucket + row->first, row->count,
                      at->ceilings[unit]);
        best.items[best.count] = best_choice(at, unit);
        best.count += best.items[best.count].key != 0;
    }
    heapify(&best);
    return best;
}

/* Picks the pair if it can be. Says whether that is the end of the unit, picked or not allowed. */
static bool settle(const choosing *at, uint32_t unit, uint32_t pair) {
    uint32_t group = at->allowance ? at->allowance->group[unit] : NO_INDEX;
    if (group != NO_INDEX && !at->allowance->left[group])
        return true;
    if (!admitted(at->job, pair))
        return false;
    if (group != NO_INDEX)
        at->allowance->left[group]--;
    allocation_pick(at->job, unit, pair);
    return true;
}

static void take_from_heap(choosing *at, heap *best) {
    while (best->count && at->budget > 0) {
        entry *top = best->items;
        if (settle(at, top->unit, pair_of(*top)) || !(*top = best_choice(at, top->unit)).key)
            pop(best);
        else
            sift_down(best, 0);
    }
}

typedef struct {
    uint32_t unit, pair;
} dealt;

/* Bin 0 has the highest scores. */
typedef struct {
    int32_t most;
    int shift;
    uint32_t ends[BINS], largest;
    dealt *items;
} bins;

VECTORISED static int32_t lowest(const int32_t *scores, uint32_t count) {
    int32_t least = INT32_MAX;
    for (uint32_t i = 0; i < count; i++)
        least = MIN(least, scores[i]);
    return least;
}

/* Without `items`, it only counts. */
static inline void deal_row(const allocation *job, uint32_t unit, bins *into, dealt *items) {
    const int32_t *scores = job->score, *room = job->room, most = into->most;
    const uint32_t *buckets = job->bucket, first = job->rows[unit].first;
    int shift = into->shift;
    for (uint32_t pair = first, end = first + job->rows[unit].count; pair < end; pair++) {
        if (buckets[pair] == NO_INDEX || room[buckets[pair]] <= 0)
            continue;
        uint32_t place = into->ends[(uint32_t)(most - scores[pair]) >> shift]++;
        if (items)
            items[place] = (dealt){unit, pair};
    }
}

/* No admitted pair scores more than the top of `left`, which has the units that are still free. */
static void deal(const allocation *job, const heap *left, bins *into) {
    int32_t least = into->most = job->score[pair_of(left->items[0])];
    EACH (unit, *left) {
        int32_t own = lowest(job->score + job->rows[unit->unit].first, job->rows[unit->unit].count);
        least = MIN(least, own);
    }
    while ((uint32_t)(into->most - least) >> into->shift >= BINS)
        into->shift++;
    EACH (unit, *left)
        deal_row(job, unit->unit, into, NULL);
    uint32_t total = 0;
    for (uint32_t bin = 0; bin < BINS; bin++) {
        uint32_t count = into->ends[bin];
        into->largest = MAX(into->largest, count);
        into->ends[bin] = total;
        total += count;
    }
    into->items = TAKE_RAW(job->scratch, dealt, total);
    EACH (unit, *left)
        deal_row(job, unit->unit, into, into->items);
}

static void take_from_bins(const choosing *at, const heap *left) {
    const allocation *job = at->job;
    bins *all = TAKE(job->scratch, bins, 1);
    deal(job, left, all);
    heap open = {TAKE_RAW(job->scratch, entry, all->largest), 0};
    for (uint32_t bin = 0, next = 0; bin < BINS; bin++) {
        for (; next < all->ends[bin]; next++) {
            dealt each = all->items[next];
            if (job->pick[each.unit] == NO_INDEX && admitted(job, each.pair))
                open.items[open.count++] = entry_of(job, each.unit, each.pair);
        }
        for (heapify(&open); open.count; pop(&open))
            if (job->pick[open.items[0].unit] == NO_INDEX)
                settle(at, open.items[0].unit, pair_of(open.items[0]));
    }
}

void greedy_take(allocation *job, const allowance *allowance) {
    arena_mark mark = arena_here(job->scratch);
    choosing at = {job, allowance, .budget = BINS}; /* which is about what empty bins cost */
    heap best = first_choices(&at);
    take_from_heap(&at, &best);
    if (best.count)
        take_from_bins(&at, &best);
    arena_rewind(job->scratch, mark);
}

static void allocate_greedy(const muster_call *call, allocation *job) {
    (void)call;
    greedy_take(job, NULL);
}

const shape greedy_allocator = {
    OBJECT("greedy", char, no_fields),
    .help = "Takes candidates by score, highest first, while the unit is free and the target has "
            "room. Ties go to the earlier unit, then the earlier target.",
    TABLE(muster_allocator, .allocate = allocate_greedy)};
