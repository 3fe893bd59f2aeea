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
 * A unit costs O(P + B^2) at worst, for P pairs and B buckets, and usually little more than its
 * own pairs. */
#include "engine/assign/allocator.h"

#define UNREACHED INT64_MAX

/* How a path gets somewhere: that unit moves, by that pair. */
typedef struct {
    uint32_t unit, pair;
} move;

typedef struct {
    const allocation *job;
    int64_t left_out_cost;
    /* By bucket. */
    int64_t *price; /* never positive, and 0 while it has room */
    int64_t *distance;
    move *reached_by;
    int32_t *room;
    uint32_t *first_holder;
    /* By unit. */
    uint32_t *pair, *next_holder, *previous_holder;
    /* The buckets reached in this search: first those that are settled, then the rest. */
    uint32_t *reached, settled, reached_count;
    /* The cheapest path that ends by leaving a unit out. */
    int64_t left_out_distance;
    uint32_t left_out_unit;
} solver;

/* Tries every pair of a unit that a path has got to at that cost. A settled bucket is never
 * improved on, since no reduced cost is negative. */
static void relax(solver *at, uint32_t unit, int64_t base) {
    const allocation *job = at->job;
    const unit_row *row = &job->rows[unit];
    for (uint32_t pair = row->first; pair < row->first + row->count; pair++) {
        uint32_t bucket = job->bucket[pair];
        if (bucket == NO_INDEX || job->room[bucket] <= 0)
            continue;
        int64_t distance = base - job->score[pair] - at->price[bucket];
        if (distance >= at->distance[bucket])
            continue;
        if (at->distance[bucket] == UNREACHED)
            at->reached[at->reached_count++] = bucket;
        at->distance[bucket] = distance;
        at->reached_by[bucket] = (move){unit, pair};
    }
    if (base + at->left_out_cost < at->left_out_distance) {
        at->left_out_distance = base + at->left_out_cost;
        at->left_out_unit = unit;
    }
}

static bool nearer(const solver *at, uint32_t a, uint32_t b) {
    if (at->distance[a] != at->distance[b])
        return at->distance[a] < at->distance[b];
    return (at->room[a] > 0) != (at->room[b] > 0) ? at->room[a] > 0 : a < b;
}

/* Settles the nearest bucket, or gives NO_INDEX if leaving a unit out costs no more. */
static uint32_t settle_nearest(solver *at) {
    uint32_t best = at->settled;
    for (uint32_t i = best + 1; i < at->reached_count; i++)
        if (nearer(at, at->reached[i], at->reached[best]))
            best = i;
    if (best == at->reached_count || at->distance[at->reached[best]] >= at->left_out_distance)
        return NO_INDEX;
    uint32_t bucket = at->reached[best];
    at->reached[best] = at->reached[at->settled];
    return at->reached[at->settled++] = bucket;
}

/* Gives a unit another pair, or none, and says which bucket it left, if any. */
static uint32_t reseat(solver *at, move moved) {
    uint32_t unit = moved.unit,
             left = at->pair[unit] == NO_INDEX ? NO_INDEX : at->job->bucket[at->pair[unit]];
    if (left != NO_INDEX) {
        uint32_t next = at->next_holder[unit], previous = at->previous_holder[unit];
        *(previous == NO_INDEX ? &at->first_holder[left] : &at->next_holder[previous]) = next;
        if (next != NO_INDEX)
            at->previous_holder[next] = previous;
        at->room[left]++;
    }
    if ((at->pair[unit] = moved.pair) != NO_INDEX) {
        uint32_t bucket = at->job->bucket[moved.pair], next = at->first_holder[bucket];
        at->next_holder[unit] = next;
        at->previous_holder[unit] = NO_INDEX;
        if (next != NO_INDEX)
            at->previous_holder[next] = unit;
        at->first_holder[bucket] = unit;
        at->room[bucket]--;
    }
    return left;
}

static void add_unit(solver *at, uint32_t unit) {
    at->settled = at->reached_count = 0;
    at->left_out_distance = UNREACHED;
    relax(at, unit, 0);
    uint32_t end;
    while ((end = settle_nearest(at)) != NO_INDEX && at->room[end] <= 0)
        for (uint32_t holder = at->first_holder[end]; holder != NO_INDEX;
             holder = at->next_holder[holder])
            relax(at, holder,
                  at->distance[end] + at->job->score[at->pair[holder]] + at->price[end]);

    int64_t length = end == NO_INDEX ? at->left_out_distance : at->distance[end];
    for (uint32_t i = 0; i < at->settled; i++)
        at->price[at->reached[i]] += at->distance[at->reached[i]] - length;
    for (uint32_t i = 0; i < at->reached_count; i++)
        at->distance[at->reached[i]] = UNREACHED;
    uint32_t vacant = end == NO_INDEX ? reseat(at, (move){at->left_out_unit, NO_INDEX}) : end;
    while (vacant != NO_INDEX)
        vacant = reseat(at, at->reached_by[vacant]);
}

static uint32_t *take_unset(arena *scratch, uint32_t count) {
    return memset(TAKE(scratch, uint32_t, count), 0xff, count * sizeof(uint32_t));
}

static void allocate_optimal(const muster_call *call, allocation *job) {
    (void)call;
    arena *scratch = job->scratch;
    arena_mark mark = arena_here(scratch);
    solver at = {
        .job = job,
        .left_out_cost = ((int64_t)job->units + 1) * 2 * SCORE_MAX,
        .price = TAKE(scratch, int64_t, job->buckets),
        .distance = TAKE(scratch, int64_t, job->buckets),
        .reached_by = TAKE(scratch, move, job->buckets),
        .room = arena_copy(scratch, job->room, job->buckets, sizeof *job->room),
        .first_holder = take_unset(scratch, job->buckets),
        .pair = take_unset(scratch, job->units),
        .next_holder = take_unset(scratch, job->units),
        .previous_holder = take_unset(scratch, job->units),
        .reached = TAKE(scratch, uint32_t, job->buckets),
    };
    for (uint32_t bucket = 0; bucket < job->buckets; bucket++)
        at.distance[bucket] = UNREACHED;
    for (uint32_t unit = 0; unit < job->units; unit++)
        add_unit(&at, unit);
    for (uint32_t unit = 0; unit < job->units; unit++)
        if (at.pair[unit] != NO_INDEX)
            allocation_pick(job, unit, at.pair[unit]);
    arena_rewind(scratch, mark);
}

const shape optimal_allocator = {
    OBJECT("optimal", char, no_fields), TABLE(muster_allocator, .allocate = allocate_optimal),
    .help = "Assigns as many units as possible and, among such, reaches the highest total score."};
