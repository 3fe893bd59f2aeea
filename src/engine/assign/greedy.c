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
    allocation *problem;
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

static inline int32_t highest_admitted(const allocation *problem, uint32_t first, uint32_t count) {
    const int32_t *scores = problem->score + first, *room = problem->room;
    const uint32_t *buckets = problem->bucket + first;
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
    const allocation *problem = at->problem;
    const unit_row *row = &problem->rows[unit];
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
            highest_admitted(problem, pair, MIN(BLOCK_PAIRS, row->first + row->count - pair));
        if (ceilings[block] == ceiling) {
            while (problem->score[pair] != ceiling || !admitted(problem, pair))
                pair++;
            return entry_of(problem, unit, pair);
        }
    }
}

static heap first_choices(greedy_state *at) {
    const allocation *problem = at->problem;
    heap best = {TAKE_RAW(problem->scratch, entry, problem->units), 0};
    at->ceilings = TAKE_RAW(problem->scratch, int32_t *, problem->units);
    for (uint32_t unit = 0; unit < problem->units; unit++) {
        const unit_row *row = &problem->rows[unit];
        if (problem->pick[unit] != NO_INDEX)
            continue;
        at->ceilings[unit] = TAKE_RAW(problem->scratch, int32_t, blocks_in(row));
        at->budget += blocks_in(row) + 2;
        find_ceilings(problem->score + row->first, problem->bucket + row->first, row->count,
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
    if (!admitted(at->problem, pair))
        return false;
    if (group != NO_INDEX)
        at->allowance->left[group]--;
    allocation_pick(at->problem, unit, pair);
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
static void count_row(const allocation *problem, const unit_row *row, bins *into) {
    const int32_t *scores = problem->score + row->first, most = into->most;
    int shift = into->shift;
    for (uint32_t at = 0, count = row->count; at < count; at++)
        into->starts[MIN((uint32_t)(most - scores[at]) >> shift, (uint32_t)BINS)]++;
}

static void deal_row(const allocation *problem, uint32_t unit, bins *into) {
    const unit_row *row = &problem->rows[unit];
    const int32_t *scores = problem->score + row->first, *room = problem->room, most = into->most;
    const uint32_t *buckets = problem->bucket + row->first;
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
static void deal(const allocation *problem, const heap *left, bins *into) {
    int32_t least = into->most = problem->score[pair_of(left->items[0])];
    EACH (unit, *left) {
        int32_t own = lowest(problem->score + problem->rows[unit->unit].first,
                             problem->rows[unit->unit].count);
        least = MIN(least, own);
    }
    while ((uint32_t)(into->most - least) >> into->shift >= BINS)
        into->shift++;
    EACH (unit, *left)
        count_row(problem, &problem->rows[unit->unit], into);
    uint32_t total = 0;
    for (uint32_t bin = 0; bin < BINS; bin++) {
        uint32_t count = into->starts[bin];
        into->largest = MAX(into->largest, count);
        into->starts[bin] = into->ends[bin] = total;
        total += count;
    }
    into->items = TAKE_RAW(problem->scratch, uint32_t, total);
    EACH (unit, *left)
        deal_row(problem, unit->unit, into);
}

/* Whether an item is still open is a toss-up, so neither sieve branches on it. */
static void open_bin(const allocation *problem, const bins *all, uint32_t bin, heap *open) {
    uint32_t *items = all->items + all->starts[bin], size = all->ends[bin] - all->starts[bin];
    uint32_t unpicked = 0, kept = 0, bits = all->place_bits, mask = (1U << bits) - 1;
    for (uint32_t i = 0; i < size; i++) {
        uint32_t item = items[unpicked] = items[i];
        unpicked += problem->pick[item >> bits] == NO_INDEX;
    }
    for (uint32_t i = 0; i < unpicked; i++) {
        uint32_t item = items[kept] = items[i];
        uint32_t shared = all->shared[item & mask]; /* which spares a miss in the cache */
        uint32_t bucket = shared != NO_INDEX
                              ? shared - 1
                              : problem->bucket[problem->rows[item >> bits].first + (item & mask)];
        kept += problem->room[bucket] > 0;
    }
    for (open->count = 0; open->count < kept; open->count++) {
        uint32_t item = items[open->count], unit = item >> bits;
        open->items[open->count] =
            entry_of(problem, unit, problem->rows[unit].first + (item & mask));
    }
}

static void take_from_bins(const greedy_state *at, const heap *left, int place_bits) {
    const allocation *problem = at->problem;
    bins *all = TAKE(problem->scratch, bins, 1);
    all->place_bits = place_bits;
    all->shared = TAKE(problem->scratch, uint32_t, (size_t)1 << place_bits);
    deal(problem, left, all);
    heap open = {TAKE_RAW(problem->scratch, entry, all->largest), 0};
    for (uint32_t bin = 0; bin < BINS; bin++) {
        open_bin(problem, all, bin, &open);
        for (heapify(&open); open.count; pop(&open))
            if (problem->pick[open.items[0].unit] == NO_INDEX)
                settle(at, open.items[0].unit, pair_of(open.items[0]));
    }
}

static int bits_for_places(const allocation *problem) {
    uint32_t widest = 1;
    for (uint32_t unit = 0; unit < problem->units; unit++)
        widest = MAX(widest, problem->rows[unit].count);
    return 32 - __builtin_clz(widest);
}

void greedy_take(allocation *problem, const allowance *allowance) {
    arena_mark mark = arena_here(problem->scratch);
    greedy_state at = {problem, allowance,
                       .budget = BINS}; /* which is about what empty bins cost */
    int place_bits = bits_for_places(problem);
    /* Items wouldn't fit. Then few rows are wide, as pairs are limited, and the heap is enough. */
    if ((uint64_t)problem->units << place_bits > UINT32_MAX)
        at.budget = INT64_MAX / 2;
    heap best = first_choices(&at);
    take_from_heap(&at, &best);
    if (best.count)
        take_from_bins(&at, &best, place_bits);
    arena_rewind(problem->scratch, mark);
}

static void allocate_greedy(const muster_call *call, allocation *problem) {
    (void)call;
    greedy_take(problem, NULL);
}

const shape greedy_allocator = {
    OBJECT("greedy", char, no_fields),
    .help = "Takes candidates by score, highest first, while the unit is free and the target has "
            "room. Ties go to the earlier unit, then the earlier target.",
    TABLE(muster_allocator, .allocate = allocate_greedy)};
