#include "history/findings/problems.h"

#include "history/common/columns.h"
#include "history/findings/summary.h"
#include "history/lists/scan.h"

enum {
    NAMED_MAX = 100, /* units, and worlds */
};

typedef struct {
    int64_t world, tick;
} sighting;

typedef struct {
    int64_t harm;
    buffer row;
} kept_moment;

typedef struct {
    word key;
    finding_harm harm;
    int64_t findings, episodes, worlds;
    names units;
    ARRAY(int64_t) named_worlds;
    sighting first, last;
    ARRAY(kept_moment) worst; /* the worst first */
} problem;

/* False if it isn't among the worst, and so neither is any after it. */
static bool offer_moment(problem *own, int64_t harm, bytes row) {
    uint32_t place = own->worst.count;
    while (place && own->worst.items[place - 1].harm < harm)
        place--;
    if (place == PROBLEM_MOMENTS_MAX)
        return false;
    array_insert(own->worst, place, (kept_moment){harm});
    put_raw(&own->worst.items[place].row, row.data, row.size);
    if (own->worst.count > PROBLEM_MOMENTS_MAX) {
        array_free(array_last(own->worst)->row);
        own->worst.count--;
    }
    return true;
}

void problems_add(problem_set *set, int64_t world, decoder tallies) {
    for (problem_tally found; problem_tally_next(&tallies, &found);) {
        problem *own = records_get(&set->all, found.key, sizeof *own);
        finding_harm_add(&own->harm, found.harm);
        own->findings += found.findings;
        own->episodes += found.episodes;
        if (!own->worlds++)
            own->first = (sighting){world, found.first_tick};
        own->last = (sighting){world, found.last_tick};
        if (own->worlds <= NAMED_MAX)
            array_push(own->named_worlds, world);
        while (found.units.rest.size) {
            bytes unit = get_bytes(&found.units);
            names_add(&own->units, (const char *)unit.data, unit.size);
        }
        int64_t harm;
        bytes row;
        while (problem_moment_next(&found.moments, &harm, &row) && offer_moment(own, harm, row))
            continue;
    }
}

void problems_add_tallied(problem_set *set, int64_t world, problem_tallier *tallier) {
    buffer tallies = {0};
    problem_tallier_finish(tallier, &tallies);
    problems_add(set, world, (decoder){buffer_bytes(&tallies)});
    array_free(tallies);
}

void problems_note_unread(json_t **unread, int64_t world, int64_t from, int64_t to) {
    *unread = *unread ? *unread : json_array();
    json_array_append_new(*unread, json_pack("{sI sI sI}", "world_id", (json_int_t)world, "from",
                                             (json_int_t)from, "to", (json_int_t)to));
}

static int compare_problems(const void *left, const void *right) {
    const problem *a = *(problem *const *)left, *b = *(problem *const *)right;
    int64_t order = finding_harm_tenths(b->harm) - finding_harm_tenths(a->harm);
    order = order ? order : b->harm.all - a->harm.all;
    return order ? (order > 0) - (order < 0) : (a->key > b->key) - (a->key < b->key);
}

static json_t *describe_sighting(sighting seen) {
    return json_pack("{sI sI}", "world_id", (json_int_t)seen.world, "tick", (json_int_t)seen.tick);
}

static json_t *describe(const problem *own) {
    static const char *const shared[] = {"kind",    "reason",  "session", "batch",
                                         "command", "setting", "summary", "hint"};
    json_t *moments = json_array(), *units = json_array(), *worlds = json_array();
    EACH (moment, own->worst)
        json_array_append_new(moments, problem_moment_row(buffer_bytes(&moment->row)));
    for (uint32_t i = 0; i < MIN(own->units.all.count, NAMED_MAX); i++)
        json_array_append_new(units, json_text(own->units.all.items[i]->text));
    EACH (world, own->named_worlds)
        json_array_append_new(worlds, json_integer(*world));
    const json_t *worst = json_array_get(moments, 0);
    json_t *made =
        json_pack("{sO? ss sf}", "key", json_object_get(worst, "problem"), "severity",
                  finding_severity(own->harm), "harm", (double)finding_harm_tenths(own->harm) / 10);
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        json_object_set(made, shared[i], json_object_get(worst, shared[i]));
    json_object_update_new(made, json_pack("{sI sI si so sI so so so so}", "findings",
                                           (json_int_t)own->findings, "episodes",
                                           (json_int_t)own->episodes, "unit_count",
                                           (int)own->units.all.count, "units", units, "world_count",
                                           (json_int_t)own->worlds, "worlds", worlds, "first_seen",
                                           describe_sighting(own->first), "last_seen",
                                           describe_sighting(own->last), "worst", moments));
    return made;
}

static void problem_free(problem *own) {
    EACH (moment, own->worst)
        array_free(moment->row);
    array_free(own->worst);
    array_free(own->named_worlds);
    names_free(&own->units);
}

json_t *problems_finish(problem_set *set, int64_t most) {
    json_t *items = json_array();
    int64_t count = 0;
    if (set->all.all.count)
        qsort(set->all.all.items, set->all.all.count, sizeof(void *), compare_problems);
    EACH_RECORD (problem, each, set->all) {
        if ((!set->severity || text_equal(set->severity, finding_severity(each->harm))) &&
            count++ < most)
            json_array_append_new(items, describe(each));
        problem_free(each);
    }
    json_t *whole = json_pack("{so si so}", "items", items, "count", (int)count, "unread",
                              set->unread ? set->unread : json_array());
    records_free(&set->all);
    return whole;
}

static status add_summary(void *context, const world_summary *summary, error *error) {
    problem_set *set = context;
    (void)error;
    if (summary->tick < summary->last_tick)
        problems_note_unread(&set->unread, summary->world, summary->tick + 1, summary->last_tick);
    problems_add(set, summary->world, summary->problems);
    return STATUS_OK;
}

static status add_scanned(problem_set *set, database *db, list_query *query, error *error) {
    problem_tallier tallier = {0};
    int64_t world = 0;
    scan walk;
    status status = scan_open(&walk, db, query, 0, error);
    while (!status && !(status = scan_next(&walk, error)) && walk.found) {
        if (walk.key.world != world)
            problems_add_tallied(set, world, &tallier);
        world = walk.key.world;
        if (walk.finding->unread)
            problems_note_unread(&set->unread, world, walk.finding->start_tick,
                                 walk.finding->end_tick);
        problem_tallier_add(&tallier, walk.finding);
    }
    problems_add_tallied(set, world, &tallier);
    scan_close(&walk);
    return status;
}

/* Whether it asks for all of each world's findings, by the world's own rules. */
static bool takes_whole_worlds(const list_query *query) {
    bool narrowed = query->from || query->to != KEY_MAX || query->since_ms != NO_TIME ||
                    query->until_ms != NO_TIME || query->at_ms != NO_TIME || query->audit ||
                    query->judge_from || query->ended;
    for (int i = 0; i < LIST_FILTERS_MAX; i++)
        narrowed |= query->filters[i].kind != CELL_NULL;
    return !narrowed && !finding_thresholds_given(&query->thresholds);
}

status problems_read(database *db, list_query *query, json_t **out, error *error) {
    if (query->group_by.count || query->after.world || query->descending ||
        query->format != FORMAT_JSON)
        return REFUSE(error, "unknown_parameter",
                      "problems take no group_by, cursor, order or format");
    cell *severity = list_query_filter(query, "severity");
    problem_set set = {.severity = severity->text};
    *severity = NULL_CELL;
    status status = takes_whole_worlds(query)
                        ? summaries_visit(db, &query->worlds, query->world,
                                          &(summary_visitor){NULL, add_summary, &set,
                                                             .deadline_us = query->reading_ends_us},
                                          error)
                        : add_scanned(&set, db, query, error);
    return history_give(status, problems_finish(&set, query->limited ? query->limit : INT64_MAX),
                        out);
}
