#include "history/findings/problems.h"

#include "history/common/columns.h"
#include "history/lists/scan.h"

enum {
    NAMED_MAX = 100, /* units, and worlds */
    MOMENTS_MAX = 5,
};

typedef struct {
    word key;
    finding_harm harm;
    int64_t findings, episodes, worlds, last_world;
    records units;
    json_t *named_units, *named_worlds, *first, *last;
    json_t *worst; /* rows, the worst first */
} problem;

static json_t *sighting(const json_t *row, const char *tick) {
    return json_pack("{sO sO}", "world_id", json_object_get(row, "world_id"), "tick",
                     json_object_get(row, tick));
}

static double harm_of(const json_t *row) {
    return json_number_value(json_object_get(row, "harm"));
}

static void note_unit(problem *own, json_t *unit) {
    word key = word_of(json_string_value(unit));
    if (!key || records_find(&own->units, key))
        return;
    records_add(&own->units, key, sizeof key);
    if (json_array_size(own->named_units) < NAMED_MAX)
        json_array_append(own->named_units, unit);
}

/* Worlds are numbered in the order that they came, so that is also the order of sightings. */
static bool is_before(const json_t *one, const json_t *other) {
    int64_t order = json_integer_at(one, "world_id") - json_integer_at(other, "world_id");
    return (order ? order : json_integer_at(one, "tick") - json_integer_at(other, "tick")) < 0;
}

static void keep_if(json_t **kept, json_t *offered, bool earlier) {
    bool wins = !*kept || (earlier ? is_before(offered, *kept) : is_before(*kept, offered));
    json_decref(wins ? *kept : offered);
    *kept = wins ? offered : *kept;
}

static void add_row(problem *own, json_t *row) {
    int64_t world = json_integer_at(row, "world_id");
    own->findings++;
    own->episodes += json_integer_at(row, "episodes");
    if (world != own->last_world && ++own->worlds <= NAMED_MAX)
        json_array_append_new(own->named_worlds, json_integer(world));
    own->last_world = world;
    note_unit(own, json_object_get(row, "unit"));
    const json_t *others = json_object_get(json_object_get(row, "evidence"), "units");
    for (size_t i = 0; i < json_array_size(others); i++)
        note_unit(own, json_array_get(others, i));
    keep_if(&own->first, sighting(row, "start_tick"), true);
    keep_if(&own->last, sighting(row, "end_tick"), false);
    size_t place = json_array_size(own->worst);
    while (place && harm_of(json_array_get(own->worst, place - 1)) < harm_of(row))
        place--;
    json_array_insert(own->worst, place, row);
    json_array_remove(own->worst, MOMENTS_MAX);
}

void problems_add(problem_set *set, const finding_row *found) {
    json_t *row = columns_of_cells(found->cells, &finding_reply);
    if (found->unread) {
        set->unread = set->unread ? set->unread : json_array();
        json_array_append_new(set->unread,
                              json_pack("{sO sI sI}", "world_id", json_object_get(row, "world_id"),
                                        "from", (json_int_t)found->start_tick, "to",
                                        (json_int_t)found->end_tick));
    } else {
        problem *own = records_get(&set->all, word_of(json_text_at(row, "problem")), sizeof *own);
        if (!own->worst)
            *own = (problem){own->key, .named_units = json_array(), json_array(),
                             .worst = json_array()};
        finding_harm_add(&own->harm, found->harm);
        add_row(own, row);
    }
    json_decref(row);
}

static int compare_problems(const void *left, const void *right) {
    const problem *a = *(problem *const *)left, *b = *(problem *const *)right;
    int64_t order = finding_harm_tenths(b->harm) - finding_harm_tenths(a->harm);
    order = order ? order : b->harm.all - a->harm.all;
    return order ? (order > 0) - (order < 0) : (a->key > b->key) - (a->key < b->key);
}

/* Takes the problem's values. */
static json_t *describe(problem *own) {
    static const char *const shared[] = {"kind",    "reason",  "session", "batch",
                                         "command", "setting", "summary", "hint"};
    const json_t *worst = json_array_get(own->worst, 0);
    json_t *made =
        json_pack("{sO ss sf}", "key", json_object_get(worst, "problem"), "severity",
                  finding_severity(own->harm), "harm", (double)finding_harm_tenths(own->harm) / 10);
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        json_object_set(made, shared[i], json_object_get(worst, shared[i]));
    json_object_update_new(
        made, json_pack("{sI sI si so sI so so so so}", "findings", (json_int_t)own->findings,
                        "episodes", (json_int_t)own->episodes, "unit_count",
                        (int)own->units.all.count, "units", own->named_units, "world_count",
                        (json_int_t)own->worlds, "worlds", own->named_worlds, "first_seen",
                        own->first, "last_seen", own->last, "worst", own->worst));
    records_free(&own->units);
    return made;
}

json_t *problems_finish(problem_set *set, int64_t most) {
    json_t *items = json_array();
    int64_t count = 0;
    if (set->all.all.count)
        qsort(set->all.all.items, set->all.all.count, sizeof(void *), compare_problems);
    EACH_RECORD (problem, each, set->all) {
        json_t *made = describe(each);
        if ((!set->severity || text_equal(set->severity, json_text_at(made, "severity"))) &&
            count++ < most)
            json_array_append(items, made);
        json_decref(made);
    }
    json_t *whole = json_pack("{so si so}", "items", items, "count", (int)count, "unread",
                              set->unread ? set->unread : json_array());
    records_free(&set->all);
    return whole;
}

status problems_read(database *db, list_query *query, json_t **out, error *error) {
    if (query->group_by.count || query->after.world || query->descending ||
        query->format != FORMAT_JSON)
        return REFUSE(error, "unknown_parameter",
                      "problems take no group_by, cursor, order or format");
    cell *severity = list_query_filter(query, "severity");
    problem_set set = {.severity = severity->text};
    *severity = NULL_CELL;
    scan walk;
    status status = scan_open(&walk, db, query, 0, error);
    while (!status && !(status = scan_next(&walk, error)) && walk.found)
        problems_add(&set, walk.finding);
    scan_close(&walk);
    return history_give(status, problems_finish(&set, query->limited ? query->limit : INT64_MAX),
                        out);
}
