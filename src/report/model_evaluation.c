/* One evaluation as a funnel, from sources to commits.
 *
 * The record names pool members by position and keeps counts apart from the plan. Here positions
 * become names, and each source and filter is joined to its settings. A list of names is a roll,
 * `{items, total, more}`, which counts every member but holds only the first few.
 * Rolls are numbered, and the one that the parameter `names` picks holds many more. */
#include "engine/assign/pair_table.h"
#include "history/common/history.h"
#include "history/why/capacity.h"
#include "history/why/why.h"
#include "report/grid.h"
#include "report/models.h"
#include "report/spots.h"

enum {
    ROLL_NAMES = 24,
    OPENED_ROLL_NAMES = 1000,
    CAPACITY_ROWS = 12,
    COMMIT_ROWS = 50,
    PAIR_ROWS = 25,
};

/* Where an evaluation and its batches keep what belongs to units, or to targets. */
typedef struct {
    const char *kind, *pool, *sources, *filters, *before, *after;
} side_keys;

static const side_keys sides[] = {
    {"unit", "units", "unit_sources", "unit_filters", "units_before", "units_after"},
    {"target", "targets", "target_sources", "target_filters", "targets_before", "targets_after"},
};

static const char *const pair_filters[] = {"batch", "unit", "target", "verdict", "selected"};

typedef struct {
    json_t *whole;
    capacity_reader capacity;
    int64_t rolls, opened_roll; /* how many there are so far, and the number of that one */
} funnel;

static json_t *roll_create(funnel *funnel, int64_t limit) {
    bool opened = ++funnel->rolls == funnel->opened_roll;
    return json_pack("{s[] si sn sI sb sI}", "items", "total", 0, "more", "roll",
                     (json_int_t)funnel->rolls, "opened", opened, "room",
                     (json_int_t)(opened ? OPENED_ROLL_NAMES : limit));
}

/* Counts one more, and gives the array to append it to; or NULL if the roll has its fill. */
static json_t *roll_count(json_t *roll) {
    int64_t total = json_integer_at(roll, "total") + 1, room = json_integer_at(roll, "room");
    json_integer_set(json_object_get(roll, "total"), total);
    if (total <= room)
        return json_object_get(roll, "items");
    json_put(roll, "more", json_integer(total - room));
    return NULL;
}

/* Adds a unit's id, a pool target or a dropped item, all in one form. */
static void roll_add(json_t *roll, const json_t *row) {
    json_t *items = roll_count(roll);
    if (!items)
        return;
    json_t *member = json_unpacked(row);
    json_t *actor = json_is_string(member) ? member : json_object_get(member, "target");
    json_t *item = json_pack(
        "{sO? sO? sO? sO?}", "target", actor ? actor : json_object_get(member, "actor"), "location",
        json_object_get(member, "location"), "source_tag", json_object_get(member, "source_tag"),
        "reason", json_object_get(member, "reason"));
    spots_copy(item, member);
    json_decref(member);
    json_array_append_new(items, item);
}

static json_t *roll_of_positions(funnel *funnel, const char *pool, const json_t *positions) {
    json_t *roll = roll_create(funnel, ROLL_NAMES);
    for (size_t i = 0; i < json_array_size(positions); i++)
        roll_add(roll, json_array_get(json_object_get(funnel->whole, pool),
                                      (size_t)json_integer_value(json_array_get(positions, i))));
    return roll;
}

/* The sources or filters of one side, each with its `settings`. */
static json_t *steps_of(const json_t *counts, const side_keys *side, const json_t *settings) {
    json_t *steps = json_array(), *step;
    size_t i;
    json_array_foreach (counts, i, step) {
        if (!text_equal(json_text_at(step, "kind"), side->kind))
            continue;
        json_t *own = json_array_get(settings, (size_t)json_integer_at(step, "number"));
        json_put(step, "settings", own ? json_incref(own) : json_null());
        json_array_append(steps, step);
    }
    return steps;
}

static json_t *roll_of_source(const json_t *sources, int64_t number, const char *key) {
    return json_object_get(json_array_get(sources, (size_t)number), key);
}

static json_t *describe_pool(funnel *funnel, const side_keys *side) {
    const json_t *whole = funnel->whole;
    json_t *pool = json_object_get(whole, side->pool), *source;
    json_t *sources =
        steps_of(json_object_get(whole, "sources"), side, json_object_get(whole, side->sources));
    size_t i;
    json_array_foreach (sources, i, source) {
        json_put(source, "members", roll_create(funnel, ROLL_NAMES));
        json_put(source, "drops", roll_create(funnel, ROLL_NAMES));
    }
    const json_t *unit_numbers = json_object_get(whole, "unit_source_numbers");
    JSON_EACH_ROW (item, pool) {
        int64_t number = json_is_string(item)
                             ? json_integer_value(json_array_get(unit_numbers, item_index))
                             : json_integer_at(item, "source");
        roll_add(roll_of_source(sources, number, "members"), item);
    }
    JSON_EACH_ROW (item, json_object_get(whole, "dropped")) {
        if (text_equal(json_text_at(item, "kind"), side->kind))
            roll_add(roll_of_source(sources, json_integer_at(item, "source"), "drops"), item);
    }
    return json_pack("{ss sI so}", "kind", side->kind, "size", (json_int_t)json_array_size(pool),
                     "sources", sources);
}

static json_t *describe_narrowing(funnel *funnel, const json_t *batch, const json_t *planned,
                                  const side_keys *side) {
    json_t *pool = json_object_get(funnel->whole, side->pool), *filter;
    json_t *filters =
        steps_of(json_object_get(batch, "filters"), side, json_object_get(planned, side->filters));
    size_t i;
    json_array_foreach (filters, i, filter) {
        json_put(filter, "drops",
                 roll_of_positions(funnel, side->pool, json_object_get(filter, "dropped")));
    }
    return json_pack("{ss sI sO sO so}", "kind", side->kind, "size",
                     (json_int_t)json_array_size(pool), "before",
                     json_object_get(batch, side->before), "after",
                     json_object_get(batch, side->after), "filters", filters);
}

/* Full buckets come first and then those that others hold, since they explain the most and the
 * roll may be cut short. Those that nothing has touched are only counted. */
static json_t *describe_capacity(funnel *funnel, const pair_table *table) {
    json_t *roll = roll_create(funnel, CAPACITY_ROWS);
    json_int_t full_count = 0, held_count = 0;
    for (int rank = 0; rank < 3; rank++) {
        for (uint32_t i = 1; i < table->targets.count; i++) {
            const target_column *bucket = &table->targets.items[i];
            bool full = !pair_table_has_room(table, bucket), held = bucket->held;
            if (rank != (full ? 0 : held ? 1 : bucket->taken ? 2 : -1))
                continue;
            full_count += full;
            held_count += held;
            json_t *items = roll_count(roll);
            if (items)
                json_array_append_new(items,
                                      grid_describe_bucket(&funnel->capacity, table, bucket));
        }
    }
    json_object_update_new(roll, json_pack("{sI sI sI}", "full_count", full_count, "held_count",
                                           held_count, "seen",
                                           (json_int_t)MAX(table->targets.count, 1) - 1));
    return roll;
}

static void describe_batches(funnel *funnel) {
    const json_t *plan = json_object_get(json_object_get(funnel->whole, "plan"), "batches");
    json_t *batch;
    size_t i;
    json_array_foreach (json_object_get(funnel->whole, "batches"), i, batch) {
        json_t *narrowings = json_array();
        for (size_t side = 0; side < COUNT_OF(sides); side++)
            json_array_append_new(
                narrowings,
                describe_narrowing(funnel, batch, json_array_get(plan, i), &sides[side]));
        json_put(batch, "sides", narrowings);
        json_put(batch, "ordinal", json_integer((json_int_t)i + 1));
        json_put(batch, "claims",
                 roll_of_positions(funnel, "units", json_object_get(batch, "claimed")));
        if (i < funnel->capacity.tables.count)
            json_put(batch, "buckets",
                     describe_capacity(funnel, &funnel->capacity.tables.items[i]));
    }
}

static status put_batches(const page *page, funnel *funnel) {
    status status =
        capacity_reader_open(&funnel->capacity, page->db, funnel->whole, true, page->error);
    if (!status) {
        describe_batches(funnel);
        status = grid_put_all(page, &funnel->capacity);
    }
    capacity_reader_free(&funnel->capacity);
    return status;
}

static status put_pairs(const page *page, const json_t *whole) {
    parameter filters[2 + COUNT_OF(pair_filters)] = {{"session_id", page_digits(page, page->id)},
                                                     {"tick", page_digits(page, page->tick)}};
    for (size_t i = 0; i < COUNT_OF(pair_filters); i++)
        filters[2 + i] = (parameter){pair_filters[i], page_parameter(page, pair_filters[i])};
    TRY(page_put_list(page,
                      (page_table){"pairs", "candidates", {filters, COUNT_OF(filters)}, PAIR_ROWS},
                      page->model));
    spots_name_by_position(json_object_get(json_object_get(page->model, "pairs"), "items"),
                           "target_position", whole);
    return STATUS_OK;
}

static status put_commits(const page *page, const json_t *whole) {
    parameter_list filters = PARAMETERS(
        {"session_id", page_digits(page, page->id)}, {"tick", page_digits(page, page->tick)},
        {"unit", page_parameter(page, "unit")}, {"target", page_parameter(page, "target")});
    TRY(page_put_list(page, (page_table){"commits", "commits", filters, COMMIT_ROWS}, page->model));
    spots_name_by_location(json_object_get(json_object_get(page->model, "commits"), "items"),
                           whole);
    return STATUS_OK;
}

/* Puts the tick of the session's first evaluation in that order from a bound, if it has one. */
static status put_neighbour(const page *page, const char *key, parameter bound, const char *order) {
    json_t *found;
    TRY(list_get(page->db, "evaluations",
                 PARAMETERS({"session_id", page_digits(page, page->id)}, bound, {"order", order},
                            {"limit", "1"}),
                 &found, page->error));
    json_t *row = json_array_get(json_object_get(found, "items"), 0);
    if (row)
        json_object_set(page->model, key, json_object_get(row, "tick"));
    json_decref(found);
    return STATUS_OK;
}

/* What the form that filters pairs was set to, and its choices. */
static void put_wanted(const page *page) {
    json_t *wanted = json_object();
    for (size_t i = 0; i < COUNT_OF(pair_filters); i++)
        if (page_parameter(page, pair_filters[i]))
            json_put(wanted, pair_filters[i], json_text(page_parameter(page, pair_filters[i])));
    json_put(page->model, "wanted", wanted);

    const char *chosen = json_text_at(wanted, "verdict");
    json_t *verdicts = json_array();
    for (const char *const *word = verdict_words; *word; word++)
        json_array_append_new(verdicts, json_pack("{ss sb}", "word", *word, "chosen",
                                                  chosen && text_equal(chosen, *word)));
    json_put(page->model, "verdicts", verdicts);

    json_t *batch;
    size_t i;
    json_array_foreach (json_object_get(json_object_get(page->model, "evaluation"), "batches"), i,
                        batch) {
        json_put(batch, "batch_wanted",
                 json_boolean(
                     json_equal(json_object_get(batch, "name"), json_object_get(wanted, "batch"))));
    }
}

status model_evaluation(const page *page) {
    funnel funnel = {0};
    TRY(page_number(page, "names", &funnel.opened_roll));
    TRY(page_put_session(page));
    TRY(history_evaluation(page->db, page->id, page->tick, &funnel.whole, page->error));
    json_put(page->model, "evaluation", funnel.whole);
    json_put(page->model, "view_tick", json_integer(page->tick));
    TRY(history_put_source_runs(page->db, funnel.whole, page->error));
    json_t *pools = json_array();
    json_put(page->model, "pools", pools);
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        json_array_append_new(pools, describe_pool(&funnel, &sides[side]));
    TRY(put_batches(page, &funnel));
    put_wanted(page);
    TRY(put_pairs(page, funnel.whole));
    TRY(put_commits(page, funnel.whole));
    if (page->tick)
        TRY(put_neighbour(page, "previous_tick",
                          (parameter){"to", page_digits(page, page->tick - 1)}, "desc"));
    return put_neighbour(page, "next_tick", (parameter){"from", page_digits(page, page->tick + 1)},
                         "asc");
}
