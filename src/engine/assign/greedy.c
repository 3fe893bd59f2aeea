/* The greedy allocator.
 *
 * Going through every candidate by score would need them all sorted. Instead a heap holds each free
 * unit's best candidate, and a unit that finds its best one taken looks for the next. Its pairs are
 * in blocks, each with a ceiling on its scores, so it seldom looks at many.
 *
 * When the units all want the same targets, each would look again after every pick. So that work
 * has a budget, and past it the candidates that are left are dealt into bins by score, and only
 * those that are still open when their bin comes up are put in order. That makes the clustered
 * case of `./dev bench greedy` three times as fast. */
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
} greedy_state;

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

static inline int32_t highest_admitted(const allocation *job, uint32_t first, uint32_t count) {
    const int32_t *scores = job->score + first, *room = job->room;
    const uint32_t *buckets = job->bucket + first;
    int32_t most = NO_SCORE;
    for (uint32_t i = 0; i < count; i++) {
        bool candidate = buckets[i] != NO_INDEX;
        int32_t score = scores[i], open = room[candidate ? buckets[i] : 0] > 0;
        most = MAX(most, (candidate & open) ? score : NO_SCORE);
    }
    return most;
}

/* Its key is 0 if the unit has no admitted pair. */
VECTORISED static entry best_choice(greedy_state *at, uint32_t unit) {
    const allocation *job = at->job;
    const unit_row *row = &job->rows[unit];
    int32_t *ceilings = at->ceilings[unit];
    for (uint32_t blocks = blocks_in(row);;) {
        int32_t ceiling = NO_SCORE;
        for (uint32_t i = 0; i < blocks; i++)
            ceiling = MAX(ceiling, ceilings[i]);
        if (ceiling == NO_SCORE)
            return (entry){0, unit};
        uint32_t block = 0;
        while (ceilings[block] != ceiling)
            block++;
        at->budget -= 1 + blocks / BLOCK_PAIRS;
        uint32_t pair = row->first + block * BLOCK_PAIRS;
        ceilings[block] =
            highest_admitted(job, pair, MIN(BLOCK_PAIRS, row->first + row->count - pair));
        if (ceilings[block] == ceiling) {
            while (job->score[pair] != ceiling || !admitted(job, pair))
                pair++;
            return entry_of(job, unit, pair);
        }
    }
}

static heap first_choices(greedy_state *at) {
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
static bool settle(const greedy_state *at, uint32_t unit, uint32_t pair) {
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

static void take_from_heap(greedy_state *at, heap *best) {
    while (best->count && at->budget > 0) {
        entry *top = best->items;
        if (settle(at, top->unit, pair_of(*top)) || !(*top = best_choice(at, top->unit)).key)
            pop(best);
        else
            sift_down(best, 0);
    }
}

/* Bin 0 has the highest scores. An item is a unit, and in its low bits a place in that unit's row:
 * dealing is bound by memory, so size counts. */
typedef struct {
    int32_t most;
    int shift, place_bits;
    uint32_t starts[BINS + 1], ends[BINS], largest;
    uint32_t *items;
    uint32_t
        *shared; /* by place: 1 + the bucket that every row has there, or NO_INDEX; 0 at first */
} bins;

VECTORISED static int32_t lowest(const int32_t *scores, uint32_t count) {
    int32_t least = INT32_MAX;
    for (uint32_t i = 0; i < count; i++)
        least = MIN(least, scores[i]);
    return least;
}

/* Counts pairs that aren't admitted too, which is quicker than asking. */
static void count_row(const allocation *job, const unit_row *row, bins *into) {
    const int32_t *scores = job->score + row->first, most = into->most;
    int shift = into->shift;
    for (uint32_t at = 0, count = row->count; at < count; at++)
        into->starts[MIN((uint32_t)(most - scores[at]) >> shift, (uint32_t)BINS)]++;
}

static void deal_row(const allocation *job, uint32_t unit, bins *into) {
    const unit_row *row = &job->rows[unit];
    const int32_t *scores = job->score + row->first, *room = job->room, most = into->most;
    const uint32_t *buckets = job->bucket + row->first;
    uint32_t *items = into->items, *shared = into->shared, first = unit << into->place_bits;
    int shift = into->shift;
    for (uint32_t at = 0, count = row->count; at < count; at++) {
        if (buckets[at] == NO_INDEX || room[buckets[at]] <= 0)
            continue;
        if (shared[at] != buckets[at] + 1)
            shared[at] = shared[at] ? NO_INDEX : buckets[at] + 1;
        items[into->ends[(uint32_t)(most - scores[at]) >> shift]++] = first + at;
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
        count_row(job, &job->rows[unit->unit], into);
    uint32_t total = 0;
    for (uint32_t bin = 0; bin < BINS; bin++) {
        uint32_t count = into->starts[bin];
        into->largest = MAX(into->largest, count);
        into->starts[bin] = into->ends[bin] = total;
        total += count;
    }
    into->items = TAKE_RAW(job->scratch, uint32_t, total);
    EACH (unit, *left)
        deal_row(job, unit->unit, into);
}

/* Whether an item is still open is a toss-up, so neither sieve branches on it. */
static void open_bin(const allocation *job, const bins *all, uint32_t bin, heap *open) {
    uint32_t *items = all->items + all->starts[bin], size = all->ends[bin] - all->starts[bin];
    uint32_t unpicked = 0, kept = 0, bits = all->place_bits, mask = (1U << bits) - 1;
    for (uint32_t i = 0; i < size; i++) {
        uint32_t item = items[unpicked] = items[i];
        unpicked += job->pick[item >> bits] == NO_INDEX;
    }
    for (uint32_t i = 0; i < unpicked; i++) {
        uint32_t item = items[kept] = items[i];
        uint32_t shared = all->shared[item & mask]; /* which spares a miss in the cache */
        uint32_t bucket = shared != NO_INDEX
                              ? shared - 1
                              : job->bucket[job->rows[item >> bits].first + (item & mask)];
        kept += job->room[bucket] > 0;
    }
    for (open->count = 0; open->count < kept; open->count++) {
        uint32_t item = items[open->count], unit = item >> bits;
        open->items[open->count] = entry_of(job, unit, job->rows[unit].first + (item & mask));
    }
}

static void take_from_bins(const greedy_state *at, const heap *left, int place_bits) {
    const allocation *job = at->job;
    bins *all = TAKE(job->scratch, bins, 1);
    all->place_bits = place_bits;
    all->shared = TAKE(job->scratch, uint32_t, (size_t)1 << place_bits);
    deal(job, left, all);
    heap open = {TAKE_RAW(job->scratch, entry, all->largest), 0};
    for (uint32_t bin = 0; bin < BINS; bin++) {
        open_bin(job, all, bin, &open);
        for (heapify(&open); open.count; pop(&open))
            if (job->pick[open.items[0].unit] == NO_INDEX)
                settle(at, open.items[0].unit, pair_of(open.items[0]));
    }
}

static int bits_for_places(const allocation *job) {
    uint32_t widest = 1;
    for (uint32_t unit = 0; unit < job->units; unit++)
        widest = MAX(widest, job->rows[unit].count);
    return 32 - __builtin_clz(widest);
}

void greedy_take(allocation *job, const allowance *allowance) {
    arena_mark mark = arena_here(job->scratch);
    greedy_state at = {job, allowance, .budget = BINS}; /* which is about what empty bins cost */
    int place_bits = bits_for_places(job);
    /* Items wouldn't fit. Then few rows are wide, as pairs are limited, and the heap is enough. */
    if ((uint64_t)job->units << place_bits > UINT32_MAX)
        at.budget = INT64_MAX / 2;
    heap best = first_choices(&at);
    take_from_heap(&at, &best);
    if (best.count)
        take_from_bins(&at, &best, place_bits);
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
