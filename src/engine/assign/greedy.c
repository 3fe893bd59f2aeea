/* The greedy and spread allocators.
 *
 * Going through every candidate by score would need them all sorted. Instead a heap holds each
 * free unit's best candidate. Only a unit that finds its best one taken pays to order the rest. */
#include "engine/assign/allocator.h"

/* Higher is better: by score, then by the earlier pair, which is unit and then target order. */
typedef struct {
    uint64_t key;
    uint32_t unit;
} entry;

typedef LIST(entry) heap;

static entry entry_of(const allocation *job, uint32_t unit, uint32_t pair) {
    return (entry){(uint64_t)((uint32_t)job->score[pair] ^ 0x80000000U) << 32 | ~pair, unit};
}

static uint32_t pair_of(entry entry) {
    return ~(uint32_t)entry.key;
}

static void sift_down(heap *heap, uint32_t at) {
    entry moved = heap->items[at];
    for (uint32_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && heap->items[child + 1].key > heap->items[child].key;
        if (heap->items[child].key <= moved.key)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = moved;
}

static void heapify(heap *heap) {
    for (uint32_t at = heap->count / 2; at--;)
        sift_down(heap, at);
}

static void pop(heap *heap) {
    heap->items[0] = heap->items[--heap->count];
    sift_down(heap, 0);
}

/* Whether a pair is a candidate whose bucket has room. */
static bool admitted(const allocation *job, uint32_t pair) {
    uint32_t bucket = job->bucket[pair];
    return bucket != NO_INDEX && job->room[bucket] > 0;
}

static heap first_choices(const allocation *job) {
    heap best = {TAKE(job->scratch, entry, job->units), 0};
    for (uint32_t unit = 0; unit < job->units; unit++) {
        const unit_row *row = &job->rows[unit];
        entry top = {0, unit};
        if (job->pick[unit] == NO_INDEX)
            for (uint32_t pair = row->first; pair < row->first + row->count; pair++)
                if (admitted(job, pair))
                    top.key = MAX(top.key, entry_of(job, unit, pair).key);
        if (top.key)
            best.items[best.count++] = top;
    }
    heapify(&best);
    return best;
}

/* Brings a unit's best remaining candidate to the top of `rest`, which is built on first use. */
static void next_choice(const allocation *job, uint32_t unit, heap *rest) {
    const unit_row *row = &job->rows[unit];
    if (!rest->items) {
        rest->items = TAKE(job->scratch, entry, row->count);
        for (uint32_t pair = row->first; pair < row->first + row->count; pair++)
            if (admitted(job, pair))
                rest->items[rest->count++] = entry_of(job, unit, pair);
        heapify(rest);
    }
    while (rest->count && !admitted(job, pair_of(rest->items[0])))
        pop(rest);
}

void greedy_take(allocation *job, const allowance *allowance) {
    arena_mark mark = arena_here(job->scratch);
    heap best = first_choices(job), *rests = TAKE(job->scratch, heap, job->units);
    while (best.count) {
        uint32_t unit = best.items[0].unit, pair = pair_of(best.items[0]);
        int64_t *left = allowance && allowance->group[unit] != NO_INDEX
                            ? &allowance->left[allowance->group[unit]]
                            : &(int64_t){1};
        if (!*left || admitted(job, pair)) {
            if (*left) {
                --*left;
                allocation_pick(job, unit, pair);
            }
            pop(&best);
            continue;
        }
        next_choice(job, unit, &rests[unit]);
        if (rests[unit].count) {
            best.items[0] = rests[unit].items[0];
            sift_down(&best, 0);
        } else {
            pop(&best);
        }
    }
    arena_rewind(job->scratch, mark);
}

static void allocate_greedy(const muster_call *call, allocation *job) {
    (void)call;
    greedy_take(job, NULL);
}

static heap *candidates_by_bucket(const allocation *job) {
    heap *heaps = TAKE(job->scratch, heap, job->buckets);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t unit = 0; unit < job->units; unit++) {
            for (uint32_t pair = job->rows[unit].first;
                 pair < job->rows[unit].first + job->rows[unit].count; pair++) {
                heap *own = admitted(job, pair) ? &heaps[job->bucket[pair]] : NULL;
                if (own && pass)
                    own->items[own->count] = entry_of(job, unit, pair);
                if (own)
                    own->count++;
            }
        }
        for (uint32_t bucket = 0; bucket < job->buckets; bucket++) {
            if (pass)
                heapify(&heaps[bucket]);
            else
                heaps[bucket] = (heap){TAKE(job->scratch, entry, heaps[bucket].count), 0};
        }
    }
    return heaps;
}

/* Brings a bucket's best free unit to the top, and says whether the bucket can still take one. */
static bool has_taker(const allocation *job, heap *candidates, uint32_t bucket) {
    while (candidates->count && job->pick[candidates->items[0].unit] != NO_INDEX)
        pop(candidates);
    return candidates->count && job->room[bucket] > 0;
}

static void take_round(allocation *job, heap *heaps, heap *best, int32_t round) {
    heapify(best);
    while (best->count) {
        entry top = best->items[0];
        uint32_t bucket = job->bucket[pair_of(top)];
        if (job->pick[top.unit] == NO_INDEX)
            allocation_pick(job, top.unit, pair_of(top));
        if (job->load[bucket] < round && has_taker(job, &heaps[bucket], bucket)) {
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
static void allocate_spread(const muster_call *call, allocation *job) {
    (void)call;
    heap *heaps = candidates_by_bucket(job), best = {TAKE(job->scratch, entry, job->buckets), 0};
    uint32_t *open = TAKE(job->scratch, uint32_t, job->buckets), count = job->buckets;
    for (uint32_t bucket = 0; bucket < count; bucket++)
        open[bucket] = bucket;
    while (count) {
        int32_t lightest = INT32_MAX - 1;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++) {
            if (has_taker(job, &heaps[open[i]], open[i])) {
                lightest = MIN(lightest, job->load[open[i]]);
                open[kept++] = open[i];
            }
        }
        count = kept;
        for (uint32_t i = 0; i < count; i++)
            if (job->load[open[i]] == lightest)
                best.items[best.count++] = heaps[open[i]].items[0];
        take_round(job, heaps, &best, lightest + 1);
    }
}

const shape greedy_allocator = {
    OBJECT("greedy", char, no_fields),
    .help = "Takes candidates by score, highest first, while the unit is free and the target has "
            "room. Ties go to the earlier unit, then the earlier target.",
    TABLE(muster_allocator, .allocate = allocate_greedy)};

const shape spread_allocator = {
    OBJECT("spread", char, no_fields),
    .help = "Greedy in rounds: every target gets one unit before any gets a second.",
    TABLE(muster_allocator, .allocate = allocate_spread)};
