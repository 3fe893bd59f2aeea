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
    cohort_set *set;
    records placements;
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

static bool place_world(void *context, const world_summary *world) {
    gathering *gather = context;
    if (!is_in_time(gather->set->query, world))
        return false;
    placement *placed =
        records_add(&gather->placements, hash_mix((word)world->world), sizeof *placed);
    placed->labels = json_loads(world->labels, 0, NULL);
    placed->cohort = cohort_for(gather, placed->labels);
    gather->set->unlabelled += !placed->cohort;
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

static series *add_reading(records *all, word key, reading read) {
    series *own = records_get(all, key, sizeof *own);
    array_push(own->readings, read);
    own->total += read.value;
    return own;
}

static outcome_kind *note_outcome(cohort_set *set, const outcome_row *row) {
    cell name = row->cells[OUTCOME_NAME], said = row->cells[OUTCOME_BETTER];
    outcome_kind *kind =
        records_get(&set->outcomes, hash_bytes(name.text, name.size, 0), sizeof *kind);
    if (!kind->name)
        kind->name = arena_text(&set->home, name.text, name.size);
    if (said.kind) {
        better_way better =
            *said.text == *better_words[BETTER_HIGHER] ? BETTER_HIGHER : BETTER_LOWER;
        kind->disputed |= kind->better && kind->better != better;
        kind->better = kind->disputed ? BETTER_UNSAID : better;
    }
    return kind;
}

/* What an unfinished match has reported is only its score so far. */
static void add_outcomes(cohort_set *set, cohort *own, const cohort_member *member,
                         const world_summary *world) {
    decoder outcomes = world->outcomes;
    for (outcome_row row; summary_next_outcome(&outcomes, &row);) {
        outcome_kind *kind = note_outcome(set, &row);
        cell value = row.cells[OUTCOME_VALUE],
             missing = world->finished ? row.cells[OUTCOME_MISSING]
                                       : text_cell("the match wasn't finished");
        series *all = records_get(&own->outcomes, kind->key, sizeof *all);
        if (missing.kind && !all->missing)
            all->missing = arena_text(&set->home, missing.text, missing.size);
        if (missing.kind)
            continue;
        kind->has_value = true;
        kind->is_number |= value.real != 0 && value.real != 1;
        add_reading(&own->outcomes, kind->key, (reading){member, value.real, 1});
    }
}

static void add_problems(cohort *own, const cohort_member *member, const world_summary *world) {
    decoder tallies = world->problems;
    for (problem_tally found; problem_tally_next(&tallies, &found);) {
        series *problem = add_reading(
            &own->problems, found.key,
            (reading){member, (double)found.harm.all / HARM_SCALE, (double)found.episodes});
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
    cohort_member *member = records_get(&own->members, world->match, sizeof *member);
    (void)error;
    if (world->tick < world->last_tick)
        problems_note_unread(&gather->set->unread, world->world, world->tick + 1, world->last_tick);
    add_outcomes(gather->set, own, member, world);
    add_problems(own, member, world);
    own->worlds++;
    member->seed = world->seed;
    member->name = world->name;
    member->unfinished += !world->finished;
    member->whole |= !world->first_tick;
    member->hours += (double)world->played_us / HOUR_US;
    for (activity_count each = 0; each < ACTIVITY_COUNTS; each++)
        member->activity.counts[each] += world->activity.counts[each];
    array_push(member->labels, json_incref(placed->labels));
    return STATUS_OK;
}

static int compare_seeds(const void *left, const void *right) {
    const cohort_member *a = *(cohort_member *const *)left, *b = *(cohort_member *const *)right;
    return a->seed != b->seed ? (a->seed > b->seed) - (a->seed < b->seed)
                              : (a->name > b->name) - (a->name < b->name);
}

/* Members that share a seed are told apart by their names. */
static void order_by_seed(cohort *own) {
    cohort_member **all = (cohort_member **)own->members.all.items;
    uint32_t count = own->members.all.count;
    bool alike = false;
    qsort(all, count, sizeof(void *), compare_seeds);
    for (uint32_t i = 0; i < count; i++) {
        bool shares = (i && all[i - 1]->seed == all[i]->seed) ||
                      (i + 1 < count && all[i + 1]->seed == all[i]->seed);
        all[i]->place = i;
        alike |= i && !compare_seeds(&all[i - 1], &all[i]);
        own->seeds = key_of(key_of(own->seeds, (word)all[i]->seed), shares ? all[i]->name : 0);
        own->whole_members += all[i]->whole;
    }
    own->seeds = alike || count < 2 ? 0 : own->seeds;
}

static int compare_readings(const void *left, const void *right) {
    uint32_t a = ((const reading *)left)->member->place,
             b = ((const reading *)right)->member->place;
    return (a > b) - (a < b);
}

static void merge_readings(const cohort *of, records *all) {
    EACH_RECORD (series, own, *all) {
        uint32_t count = 0;
        if (own->readings.count)
            qsort(own->readings.items, own->readings.count, sizeof(reading), compare_readings);
        EACH (each, own->readings) {
            reading *last = count ? &own->readings.items[count - 1] : NULL;
            if (last && last->member == each->member) {
                last->value += each->value;
                last->count += each->count;
            } else {
                own->members += key_of(of->key, each->member->key);
                own->readings.items[count++] = *each;
            }
        }
        own->readings.count = count;
    }
}

static bool is_empty(void *unused, void *record) {
    (void)unused;
    return !((cohort *)record)->worlds;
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
                        &(summary_visitor){is_placed, add_world, gather, true, query->deadline_us},
                        error));
    if (!set->baseline->worlds)
        return FAIL(error, STATUS_NOT_FOUND, "no_worlds",
                    "the baseline's worlds have been deleted");
    records_sweep(&set->cohorts, is_empty, NULL);
    EACH_RECORD (cohort, each, set->cohorts) {
        order_by_seed(each);
        merge_readings(each, &each->outcomes);
        merge_readings(each, &each->problems);
    }
    return STATUS_OK;
}

status cohort_set_read(database *db, const cohort_query *query, cohort_set *out, error *error) {
    gathering gather = {out};
    *out = (cohort_set){query};
    status status = gather_all(db, &gather, error);
    EACH_RECORD (placement, each, gather.placements)
        json_decref(each->labels);
    records_free(&gather.placements);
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
        EACH_RECORD (cohort_member, member, each->members) {
            EACH (labels, member->labels)
                json_decref(*labels);
            array_free(member->labels);
        }
        records_free(&each->members);
        free_series(&each->outcomes);
        free_series(&each->problems);
    }
    records_free(&set->cohorts);
    records_free(&set->outcomes);
    json_decref(set->unread);
    arena_free(&set->home);
}
