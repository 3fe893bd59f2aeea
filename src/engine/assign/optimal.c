/* The optimal allocator: as many units as possible and, among such, the highest total.
 *
 * It is the method of shortest augmenting paths, with a price on each bucket. Units join one at a
 * time; each pushes others along the cheapest chain that ends in a bucket with room. A bucket is
 * one node whatever its limit, and a path goes on from a full one through any of its holders.
 *
 * A unit may also be left out, at a cost greater than any difference in totals, which is what puts
 * the count before the score. Costs are whole numbers, and ties go to a bucket with room and then
 * to the earlier one, so the result depends only on the input.
 *
 * A search keeps one key for each bucket: its distance, then whether it is full, then its place. So
 * trying a unit's pairs and finding the nearest bucket are one pass of minimums over dense arrays.
 * How a path got somewhere is worked out afterwards, for the one path that is taken.
 *
 * A unit costs O(U * B) at worst, for U units and B buckets, and usually a few times B. */
#include "base/vector.h"
#include "engine/assign/allocator.h"

#define UNREACHED INT64_MAX
#define SETTLED INT64_MIN

enum {
    PLACES = 1024, /* buckets that are searched together */
    FULL = PLACES,
    KEY_SCALE = 2 * PLACES,
    KEYS_A_UNIT = 8, /* of work, as they are done in vectors */
};

/* A unit that a path has got to, at that cost. */
typedef struct {
    uint32_t unit;
    int64_t cost;
} visit;

/* Here the buckets are numbered afresh, in order, without those that can take nobody. */
typedef struct {
    const allocation *problem;
    uint32_t buckets, *number; /* by the caller's bucket, or NO_INDEX */
    int64_t left_out_cost;
    /* By bucket. */
    int64_t *price;  /* never positive, and 0 while it has room */
    int64_t *offset; /* what it adds to a key */
    int64_t *key, *distance;
    int32_t *room, *spare_scores, *spare_gains, **gains;
    bool *gains_known;
    uint32_t *first_holder;
    /* By unit. */
    int32_t **scores; /* by bucket; NULL for a unit that has few pairs */
    uint32_t *bucket, *next_holder, *previous_holder;
    int32_t *held_score;
    /* Of this search. */
    LIST(visit) visits;
    LIST(uint32_t) settled;
    uint32_t nearest;
    int64_t nearest_distance;
    visit left_out; /* the cheapest path that ends by leaving a unit out */
} solver;

static uint32_t bucket_of(const solver *at, uint32_t pair) {
    uint32_t bucket = at->problem->bucket[pair];
    return bucket == NO_INDEX ? NO_INDEX : at->number[bucket];
}

static void clear_scores(int32_t *scores, size_t count) {
    for (size_t i = 0; i < count; i++)
        scores[i] = NO_SCORE;
}

static int32_t *spread_scores(const solver *at, uint32_t unit, int32_t *scores) {
    const unit_row *row = &at->problem->rows[unit];
    allocation_charge(at->problem, row->count + at->buckets / KEYS_A_UNIT);
    clear_scores(scores, at->buckets);
    for (uint32_t pair = row->first; pair < row->first + row->count; pair++) {
        uint32_t bucket = bucket_of(at, pair);
        if (bucket != NO_INDEX)
            scores[bucket] = MAX(scores[bucket], at->problem->score[pair]);
    }
    return scores;
}

/* A unit's best score in each bucket, valid until the next call. */
static const int32_t *scores_of(const solver *at, uint32_t unit) {
    return at->scores[unit] ? at->scores[unit] : spread_scores(at, unit, at->spare_scores);
}

/* Gives the least key that isn't settled, less 1: that is what wraps SETTLED out of the way. */
VECTORISED static int64_t lower_keys(int64_t *restrict keys, const int64_t *offsets,
                                     const int32_t *scores, int64_t cost, size_t count) {
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        int64_t score = scores[i], key = (cost - score) * KEY_SCALE + offsets[i];
        key = score == NO_SCORE ? UNREACHED : key;
        keys[i] = key = MIN(key, keys[i]);
        key = (int64_t)((uint64_t)key - 1);
        least = MIN(least, key);
    }
    return least;
}

/* Goes on by a row of scores from a path of that cost, and finds the nearest bucket that isn't
 * settled. */
static void relax(solver *at, const int32_t *scores, int64_t cost) {
    allocation_charge(at->problem, 1 + at->buckets / KEYS_A_UNIT);
    int64_t best = UNREACHED;
    for (uint32_t first = 0; first < at->buckets; first += PLACES) {
        int64_t key = lower_keys(at->key + first, at->offset + first, scores + first, cost,
                                 MIN(PLACES, at->buckets - first));
        if (key >= UNREACHED - 1)
            continue;
        key++;
        if ((key & -PLACES) >= best)
            continue;
        best = key & -PLACES;
        at->nearest = first + (uint32_t)(key & (PLACES - 1));
    }
    at->nearest_distance = best == UNREACHED ? UNREACHED : (best & -KEY_SCALE) / KEY_SCALE;
}

static void note_visit(solver *at, visit reached) {
    allocation_charge(at->problem, 1);
    at->visits.items[at->visits.count++] = reached;
    if (reached.cost + at->left_out_cost < at->left_out.cost)
        at->left_out = (visit){reached.unit, reached.cost + at->left_out_cost};
}

VECTORISED static void raise_gains(int32_t *restrict gains, const int32_t *scores, int32_t held,
                                   size_t count) {
    for (size_t i = 0; i < count; i++) {
        int32_t gain =
            scores[i] == NO_SCORE ? NO_SCORE : (int32_t)((uint32_t)scores[i] - (uint32_t)held);
        gains[i] = MAX(gains[i], gain);
    }
}

/* The most that any holder of a bucket gains by moving to each other. It is kept until they change,
 * unless that would take more memory than their own scores do. */
static const int32_t *gains_from(solver *at, uint32_t bucket) {
    uint32_t holder = at->first_holder[bucket];
    if (at->gains_known[bucket])
        return at->gains[bucket];
    if (!at->gains[bucket] && at->scores[holder])
        at->gains[bucket] = TAKE_RAW(at->problem->scratch, int32_t, at->buckets);
    int32_t *gains = at->gains[bucket] ? at->gains[bucket] : at->spare_gains;
    clear_scores(gains, at->buckets);
    for (; holder != NO_INDEX; holder = at->next_holder[holder]) {
        allocation_charge(at->problem, 1 + at->buckets / KEYS_A_UNIT);
        raise_gains(gains, scores_of(at, holder), at->held_score[holder], at->buckets);
    }
    at->gains_known[bucket] = gains != at->spare_gains;
    return gains;
}

/* Goes on from a full bucket, through all of its holders. */
static void pass_through(solver *at, uint32_t bucket) {
    int64_t cost = at->distance[bucket] + at->price[bucket];
    uint32_t first = at->first_holder[bucket];
    for (uint32_t holder = first; holder != NO_INDEX; holder = at->next_holder[holder])
        note_visit(at, (visit){holder, cost + at->held_score[holder]});
    if (at->next_holder[first] == NO_INDEX)
        relax(at, scores_of(at, first), cost + at->held_score[first]);
    else
        relax(at, gains_from(at, bucket), cost);
}

/* Settles the nearest bucket, or gives NO_INDEX if leaving a unit out costs no more. */
static uint32_t settle_nearest(solver *at) {
    if (at->nearest_distance >= at->left_out.cost)
        return NO_INDEX;
    at->key[at->nearest] = SETTLED;
    at->distance[at->nearest] = at->nearest_distance;
    return at->settled.items[at->settled.count++] = at->nearest;
}

/* The first unit to have reached a settled bucket at its distance. */
static uint32_t reached_by(const solver *at, uint32_t bucket) {
    for (const visit *each = at->visits.items;; each++) {
        int32_t score = scores_of(at, each->unit)[bucket];
        if (score != NO_SCORE && each->cost - score - at->price[bucket] == at->distance[bucket])
            return each->unit;
    }
}

/* Gives a unit another bucket, or none, and says which it left, if any. */
static uint32_t reseat(solver *at, uint32_t unit, uint32_t bucket) {
    uint32_t left = at->bucket[unit];
    if (left != NO_INDEX) {
        uint32_t next = at->next_holder[unit], previous = at->previous_holder[unit];
        *(previous == NO_INDEX ? &at->first_holder[left] : &at->next_holder[previous]) = next;
        if (next != NO_INDEX)
            at->previous_holder[next] = previous;
        at->room[left]++;
        at->gains_known[left] = false;
    }
    if ((at->bucket[unit] = bucket) != NO_INDEX) {
        uint32_t next = at->first_holder[bucket];
        at->next_holder[unit] = next;
        at->previous_holder[unit] = NO_INDEX;
        if (next != NO_INDEX)
            at->previous_holder[next] = unit;
        at->first_holder[bucket] = unit;
        at->room[bucket]--;
        at->gains_known[bucket] = false;
        at->held_score[unit] = scores_of(at, unit)[bucket];
    }
    return left;
}

static void set_price(solver *at, uint32_t bucket, int64_t price) {
    at->price[bucket] = price;
    at->offset[bucket] = -price * KEY_SCALE + (at->room[bucket] > 0 ? 0 : FULL) + bucket % PLACES;
}

static void add_unit(solver *at, uint32_t unit) {
    at->visits.count = at->settled.count = 0;
    at->left_out.cost = UNREACHED;
    for (int64_t *key = at->key, *end = key + at->buckets; key < end; key++)
        *key = UNREACHED;
    note_visit(at, (visit){unit, 0});
    relax(at, scores_of(at, unit), 0);
    uint32_t end;
    while ((end = settle_nearest(at)) != NO_INDEX && at->room[end] <= 0)
        pass_through(at, end);

    int64_t length = end == NO_INDEX ? at->left_out.cost : at->distance[end];
    uint32_t vacant = end == NO_INDEX ? reseat(at, at->left_out.unit, NO_INDEX) : end;
    while (vacant != NO_INDEX)
        vacant = reseat(at, reached_by(at, vacant), vacant);
    EACH (bucket, at->settled)
        set_price(at, *bucket, at->price[*bucket] + at->distance[*bucket] - length);
}

static uint32_t *take_unset(arena *scratch, uint32_t count) {
    return memset(TAKE_RAW(scratch, uint32_t, count), 0xff, count * sizeof(uint32_t));
}

static void number_buckets(solver *at) {
    const allocation *problem = at->problem;
    const unit_row *last = &problem->rows[problem->units - 1];
    at->number = take_unset(problem->scratch, problem->buckets);
    at->room = TAKE_RAW(problem->scratch, int32_t, problem->buckets);
    for (uint32_t pair = 0, end = last->first + last->count; pair < end; pair++)
        if (problem->bucket[pair] != NO_INDEX)
            at->number[problem->bucket[pair]] = 0;
    for (uint32_t bucket = 0; bucket < problem->buckets; bucket++) {
        bool used = at->number[bucket] != NO_INDEX && problem->room[bucket] > 0;
        at->room[at->buckets] = problem->room[bucket];
        at->number[bucket] = used ? at->buckets++ : NO_INDEX;
    }
}

static void solver_start(solver *at, const allocation *problem) {
    arena *scratch = problem->scratch;
    *at = (solver){problem, .left_out_cost = ((int64_t)problem->units + 1) * 2 * SCORE_MAX};
    number_buckets(at);
    at->price = TAKE_RAW(scratch, int64_t, at->buckets);
    at->offset = TAKE_RAW(scratch, int64_t, at->buckets);
    at->key = TAKE_RAW(scratch, int64_t, at->buckets);
    at->distance = TAKE_RAW(scratch, int64_t, at->buckets);
    at->spare_scores = TAKE_RAW(scratch, int32_t, at->buckets);
    at->spare_gains = TAKE_RAW(scratch, int32_t, at->buckets);
    at->gains = TAKE(scratch, int32_t *, at->buckets);
    at->gains_known = TAKE(scratch, bool, at->buckets);
    at->first_holder = take_unset(scratch, at->buckets);
    at->settled.items = TAKE_RAW(scratch, uint32_t, at->buckets);
    at->scores = TAKE(scratch, int32_t *, problem->units);
    at->bucket = take_unset(scratch, problem->units);
    at->next_holder = take_unset(scratch, problem->units);
    at->previous_holder = take_unset(scratch, problem->units);
    at->held_score = TAKE_RAW(scratch, int32_t, problem->units);
    at->visits.items = TAKE_RAW(scratch, visit, problem->units);
    for (uint32_t bucket = 0; bucket < at->buckets; bucket++)
        set_price(at, bucket, 0);
}

/* The first of a unit's best pairs in the bucket that it holds. */
static uint32_t held_pair(const solver *at, uint32_t unit) {
    uint32_t pair = at->problem->rows[unit].first;
    while (at->problem->score[pair] != at->held_score[unit] ||
           bucket_of(at, pair) != at->bucket[unit])
        pair++;
    return pair;
}

static void allocate_optimal(const muster_call *call, allocation *problem) {
    (void)call;
    arena_mark mark = arena_here(problem->scratch);
    solver at;
    solver_start(&at, problem);
    for (uint32_t unit = 0; unit < problem->units && allocation_charge(problem, 1); unit++) {
        const unit_row *row = &problem->rows[unit];
        if (row->count == 1 && problem->bucket[row->first] == 0) { /* it competes with nobody */
            allocation_pick(problem, unit, row->first);
            continue;
        }
        if (row->count >= at.buckets / 4)
            at.scores[unit] =
                spread_scores(&at, unit, TAKE_RAW(problem->scratch, int32_t, at.buckets));
        add_unit(&at, unit);
    }
    for (uint32_t unit = 0; unit < problem->units; unit++)
        if (at.bucket[unit] != NO_INDEX)
            allocation_pick(problem, unit, held_pair(&at, unit));
    arena_rewind(problem->scratch, mark);
}

const shape optimal_allocator = {
    OBJECT("optimal", char, no_fields), TABLE(muster_allocator, .allocate = allocate_optimal),
    .help = "Assigns as many units as possible and, among such, reaches the highest total score."};
