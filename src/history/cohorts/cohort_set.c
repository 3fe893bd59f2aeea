/* Worlds are walked twice. The first walk reads only labels, to learn which cohorts there are and
 * so which are wanted; the second reads the summaries of those. */
#include "history/cohorts/cohort_set.h"

#include "history/findings/problems.h"

/* Where a world goes. */
typedef struct {
    word key; /* its id, mixed */
    cohort *cohort;
    json_t *labels;
} placement;

typedef struct {
    word key;
    placement *latest;
} replay;

typedef struct {
    cohort_set *set;
    records placements, replays;
    buffer value;
} gathering;

static bool is_in_time(const cohort_query *query, const world_summary *world) {
    return (query->since_ms == NO_TIME || world->last_ms >= query->since_ms) &&
           (query->until_ms == NO_TIME || world->first_ms <= query->until_ms);
}

/* NULL if it lacks one of the labels. */
static cohort *cohort_for(gathering *gather, const json_t *labels) {
    cohort_set *set = gather->set;
    word key = 0;
    gather->value.count = 0;
    EACH (label, set->query->by) {
        const char *value = json_text_at(labels, *label);
        if (!value)
            return NULL;
        key = key_of(key, word_of(value));
        put_raw(&gather->value, value, strlen(value));
        array_push(gather->value, ',');
    }
    cohort *found = records_get(&set->cohorts, key, sizeof *found);
    if (!found->value)
        found->value =
            arena_text(&set->home, (const char *)gather->value.items, gather->value.count - 1);
    return found;
}

/* A sweep that is run again plays the very same matches, which are no more evidence. */
static void drop_repeat(gathering *gather, placement *placed, const world_summary *world) {
    word key = key_of(key_of(placed->cohort->key, (word)world->seed), (word)world->hash);
    replay *same = records_get(&gather->replays, key, sizeof *same);
    if (same->latest) {
        same->latest->cohort = NULL;
        placed->cohort->repeats++;
    }
    same->latest = placed;
}

static bool place_world(void *context, const world_summary *world) {
    gathering *gather = context;
    if (!is_in_time(gather->set->query, world))
        return false;
    placement *placed =
        records_add(&gather->placements, hash_mix((word)world->world), sizeof *placed);
    placed->labels = json_loads(world->labels, 0, NULL);
    placed->cohort = cohort_for(gather, placed->labels);
    gather->set->unlabelled += !placed->cohort;
    if (placed->cohort && json_object_get(placed->labels, SWEEP_LABEL))
        drop_repeat(gather, placed, world);
    return false;
}

static status find_cohort(const cohort_set *set, const char *value, uint32_t *out, error *error) {
    nearest near = {.given = value};
    for (*out = 0; *out < set->cohorts.all.count; ++*out) {
        const cohort *each = set->cohorts.all.items[*out];
        if (text_equal(each->value, value))
            return STATUS_OK;
        nearest_offer(&near, each->value);
    }
    return FAIL(error, STATUS_NOT_FOUND, "unknown_label", "there is no cohort \"%.128s\"%s", value,
                nearest_hint(&near));
}

/* Sets the baseline, and takes the worlds from any cohort that isn't wanted. */
static status choose(gathering *gather, error *error) {
    cohort_set *set = gather->set;
    const cohort_query *query = set->query;
    uint32_t baseline = 0, candidate = 0;
    if (query->candidate)
        TRY(find_cohort(set, query->candidate, &candidate, error));
    if (query->baseline)
        TRY(find_cohort(set, query->baseline, &baseline, error));
    else if (candidate)
        baseline = candidate - 1;
    set->baseline = set->cohorts.all.items[baseline];
    if (!query->candidate)
        return set->cohorts.all.count <= COHORTS_MAX
                   ? STATUS_OK
                   : REFUSE(
                         error, "too_many_groups",
                         "there are %u cohorts, and the limit is %d; name a candidate, or a time",
                         set->cohorts.all.count, COHORTS_MAX);
    if (candidate == baseline)
        return REFUSE(error, "bad_parameter",
                      "\"%.128s\" is the %s, so it needs another as its baseline", query->candidate,
                      query->baseline ? "candidate" : "first cohort");
    EACH_RECORD (placement, each, gather->placements)
        if (each->cohort != set->baseline && each->cohort != set->cohorts.all.items[candidate])
            each->cohort = NULL;
    return STATUS_OK;
}

static const placement *placement_of(const gathering *gather, const world_summary *world) {
    return records_find(&gather->placements, hash_mix((word)world->world));
}

static bool is_placed(void *context, const world_summary *world) {
    const placement *placed = placement_of(context, world);
    return placed && placed->cohort;
}

static series *add_reading(records *all, word key, int64_t world, reading read) {
    series *own = records_get(all, key, sizeof *own);
    array_push(own->readings, read);
    own->worlds += hash_mix((word)world);
    own->total += read.value;
    return own;
}

static void add_outcomes(cohort_set *set, cohort *own, const world_summary *world) {
    decoder outcomes = world->outcomes;
    for (outcome_row row; summary_next_outcome(&outcomes, &row);) {
        cell name = row.cells[OUTCOME_NAME], value = row.cells[OUTCOME_VALUE],
             better = row.cells[OUTCOME_BETTER];
        outcome_kind *kind =
            records_get(&set->outcomes, hash_bytes(name.text, name.size, 0), sizeof *kind);
        if (!kind->name)
            kind->name = arena_text(&set->home, name.text, name.size);
        if (better.kind)
            kind->better =
                *better.text == *better_words[BETTER_HIGHER] ? BETTER_HIGHER : BETTER_LOWER;
        if (!value.kind)
            continue;
        kind->has_value = true;
        kind->is_number |= value.real != 0 && value.real != 1;
        add_reading(&own->outcomes, kind->key, world->world,
                    (reading){own->members.count, value.real});
    }
}

static void add_problems(cohort *own, const world_summary *world) {
    decoder tallies = world->problems;
    for (problem_tally found; problem_tally_next(&tallies, &found);) {
        series *problem =
            add_reading(&own->problems, found.key, world->world,
                        (reading){own->members.count, (double)found.harm.all / HARM_SCALE,
                                  (double)found.episodes});
        int64_t harm;
        bytes row;
        if (problem_moment_next(&found.moments, &harm, &row) &&
            (!problem->worst.count || harm > problem->worst_harm)) {
            problem->worst_harm = harm;
            problem->worst.count = 0;
            put_raw(&problem->worst, row.data, row.size);
        }
    }
}

static status add_world(void *context, const world_summary *world, error *error) {
    const gathering *gather = context;
    const placement *placed = placement_of(gather, world);
    cohort *own = placed->cohort;
    (void)error;
    if (world->tick < world->last_tick)
        problems_note_unread(&gather->set->unread, world->world, world->tick + 1, world->last_tick);
    add_outcomes(gather->set, own, world);
    add_problems(own, world);
    own->unfinished += !world->finished;
    array_push(own->members, (cohort_member){world->world, world->seed, json_incref(placed->labels),
                                             (double)world->played_us / HOUR_US, world->activity});
    return STATUS_OK;
}

static int compare_seeds(const void *left, const void *right) {
    int64_t a = (*(cohort_member *const *)left)->seed, b = (*(cohort_member *const *)right)->seed;
    return (a > b) - (a < b);
}

static void order_by_seed(cohort *own) {
    ARRAY(cohort_member *) order = {0};
    EACH (member, own->members)
        array_push(order, member);
    if (order.count)
        qsort(order.items, order.count, sizeof(void *), compare_seeds);
    bool repeats = false;
    for (uint32_t i = 0; i < order.count; i++) {
        order.items[i]->place = i;
        repeats |= i && order.items[i]->seed == order.items[i - 1]->seed;
        own->seeds = key_of(own->seeds, (word)order.items[i]->seed);
    }
    own->seeds = repeats || order.count < 2 ? 0 : own->seeds;
    array_free(order);
}

static bool is_empty(void *unused, void *record) {
    (void)unused;
    return !((cohort *)record)->members.count;
}

static status refuse_none(database *db, const cohort_query *query, error *error) {
    EACH (key, query->by)
        TRY(world_filter_check_label(db, *key, NULL, error));
    TRY(world_filter_check(db, &query->worlds, error));
    return FAIL(error, STATUS_NOT_FOUND, "no_worlds",
                "no world%s has every label that was asked for%s",
                query->since_ms == NO_TIME && query->until_ms == NO_TIME ? "" : " of that time",
                query->worlds.originals_only ? "; forks are left out unless asked for" : "");
}

static status gather_all(database *db, gathering *gather, error *error) {
    cohort_set *set = gather->set;
    const cohort_query *query = set->query;
    TRY(summaries_visit(db, &query->worlds, 0, &(summary_visitor){place_world, NULL, gather},
                        error));
    if (!set->cohorts.all.count)
        return refuse_none(db, query, error);
    TRY(choose(gather, error));
    TRY(summaries_visit(db, &query->worlds, 0,
                        &(summary_visitor){is_placed, add_world, gather, query->deadline_us},
                        error));
    if (!set->baseline->members.count)
        return FAIL(error, STATUS_NOT_FOUND, "no_worlds",
                    "the baseline's worlds have been deleted");
    records_sweep(&set->cohorts, is_empty, NULL);
    EACH_RECORD (cohort, each, set->cohorts)
        order_by_seed(each);
    return STATUS_OK;
}

status cohort_set_read(database *db, const cohort_query *query, cohort_set *out, error *error) {
    gathering gather = {out};
    *out = (cohort_set){query};
    status status = gather_all(db, &gather, error);
    EACH_RECORD (placement, each, gather.placements)
        json_decref(each->labels);
    records_free(&gather.placements);
    records_free(&gather.replays);
    array_free(gather.value);
    return status;
}

static void free_series(records *all) {
    EACH_RECORD (series, each, *all) {
        array_free(each->readings);
        array_free(each->worst);
    }
    records_free(all);
}

void cohort_set_free(cohort_set *set) {
    EACH_RECORD (cohort, each, set->cohorts) {
        EACH (member, each->members)
            json_decref(member->labels);
        array_free(each->members);
        free_series(&each->outcomes);
        free_series(&each->problems);
    }
    records_free(&set->cohorts);
    records_free(&set->outcomes);
    json_decref(set->unread);
    arena_free(&set->home);
}
