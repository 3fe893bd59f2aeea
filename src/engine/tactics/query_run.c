/* One run of a query: generate, filter, score, rank. A point stops at the first test that it fails,
 * so the tests that filter go first, cheapest first, and then those that only score. */
#include "engine/state/state.h"
#include "engine/tactics/claim.h"
#include "engine/tactics/query_parts.h"
#include "engine/tactics/tactics.h"

const char *const run_result_words[] = {
    "found",         "no_candidates", "all_removed", "no_threat",
    "unknown_query", "unknown_actor", "over_budget", NULL};
const char *const point_outcome_words[] = {"result", "outscored", "removed", "off_navmesh", NULL};

enum {
    /* A unit of work is one candidate, or one test of one. */
    QUERY_WORK_MAX = 2000000,
    PATH_WORK = 256,
};

point query_context_place(const query_evaluator *evaluator, query_context context) {
    if (context == CONTEXT_SELF)
        return evaluator->querier->position;
    return context == CONTEXT_THREAT ? evaluator->run->threat_position : evaluator->query.point;
}

bool query_point_open(const query_evaluator *evaluator, const query_point *point) {
    const query_request *request = evaluator->request;
    if (!spot_given(&point->spot))
        return true;
    return request->owners.items
               ? spot_open_to(evaluator->world, &point->spot, request->owners.items,
                              request->owners.count)
               : spot_open_to(evaluator->world, &point->spot, &evaluator->querier, 1);
}

static void find_threat(query_evaluator *evaluator) {
    const threat *given = &evaluator->request->threat;
    query_run *run = evaluator->run;
    const actor *found = given->actor || given->has_location
                             ? world_actor(evaluator->world, given->actor)
                             : agent_threat(evaluator->world, evaluator->querier);
    run->threat = found ? found->id : given->actor;
    run->has_threat = found || given->has_location;
    run->threat_position = found && !given->has_location ? found->position : given->location;
}

static const test_table *table_of(const choice *test) {
    return test->shape->table;
}

/* Says whether any of them measures from the threat. */
static bool describe_tests(query_evaluator *evaluator) {
    query_run *run = evaluator->run;
    bool need_threat = false;
    run->tests.items = TAKE(&evaluator->world->scratch, test_fact, evaluator->query.tests.count);
    EACH (chosen, evaluator->query.tests) {
        const query_test *test = chosen->settings;
        test_fact *fact = &run->tests.items[run->tests.count++];
        *fact =
            (test_fact){chosen->shape->name, test->use, test->from, table_of(chosen)->has_context,
                        test->weight,        INT64_MIN, INT64_MAX};
        table_of(chosen)->bound(test, fact);
        need_threat |= test->from == CONTEXT_THREAT ||
                       (chosen->shape == &direction_test && test->from == CONTEXT_SELF);
        evaluator->drops_claimed |= chosen->shape == &unclaimed_test && test->use != TEST_SCORE;
    }
    return need_threat;
}

static const uint32_t *order_tests(const query_evaluator *evaluator) {
    enum {
        SCORING = 8 /* more than any test's cost */
    };
    const choice_list *tests = &evaluator->query.tests;
    uint32_t *order = TAKE(&evaluator->world->scratch, uint32_t, tests->count), count = 0;
    for (int cost = 0; cost < 2 * SCORING; cost++)
        for (uint32_t i = 0; i < tests->count; i++)
            if (table_of(&tests->items[i])->cost +
                    (evaluator->run->tests.items[i].use == TEST_SCORE ? SCORING : 0) ==
                cost)
                order[count++] = i;
    return order;
}

static double through_curve(const query_test *test, double score) {
    if (!test->curve.count)
        return score;
    double x = score * LENGTH_SCALE;
    const point *before = test->curve.items, *last = before + test->curve.count - 1;
    if (x <= before->x || x >= last->x)
        return (double)(x <= before->x ? before : last)->y / LENGTH_SCALE;
    while (before[1].x < x)
        before++;
    double share = (x - before->x) / (before[1].x - before->x);
    return (before->y + share * (before[1].y - before->y)) / LENGTH_SCALE;
}

static int32_t score_test(const query_evaluator *evaluator, uint32_t number, int64_t raw) {
    if (raw == NO_PATH) /* whatever its curve makes of 0 */
        return 0;
    const choice *chosen = &evaluator->query.tests.items[number];
    const test_fact *fact = &evaluator->run->tests.items[number];
    double score = table_of(chosen)->score
                       ? table_of(chosen)->score(evaluator, chosen->settings, fact, raw)
                       : test_passes(fact, raw);
    return (int32_t)round_whole(through_curve(chosen->settings, MAX(0, MIN(score, 1))) *
                                AMOUNT_SCALE);
}

static void test_point(const query_evaluator *evaluator, const uint32_t *order,
                       query_point *point) {
    int64_t sum = 0, weights = 0;
    for (uint32_t i = 0; i < evaluator->query.tests.count; i++) {
        uint32_t number = order[i];
        budget_charge(evaluator->world->budget, 16);
        const choice *chosen = &evaluator->query.tests.items[number];
        const test_fact *fact = &evaluator->run->tests.items[number];
        int64_t raw = point->raw[number] =
            table_of(chosen)->measure(evaluator, chosen->settings, point);
        if (fact->use != TEST_SCORE && !test_passes(fact, raw)) {
            point->outcome = POINT_REMOVED;
            point->removed_by = number;
            return;
        }
        if (fact->use != TEST_FILTER) {
            point->scores[number] = score_test(evaluator, number, raw);
            sum += point->scores[number] * fact->weight;
            weights += fact->weight;
        }
    }
    point->score = weights ? (int32_t)((sum + weights / 2) / weights) : AMOUNT_SCALE;
}

static void test_points(const query_evaluator *evaluator) {
    arena *scratch = &evaluator->world->scratch;
    size_t tests = evaluator->query.tests.count, count = evaluator->run->points.count * tests;
    const uint32_t *order = order_tests(evaluator);
    int64_t *raw = TAKE(scratch, int64_t, count);
    int32_t *scores = TAKE(scratch, int32_t, count);
    for (size_t i = 0; i < count; i++)
        raw[i] = NOT_MEASURED;
    EACH (point, evaluator->run->points) {
        const actor *holder =
            spot_given(&point->spot) ? spot_holder(evaluator->world, &point->spot) : NULL;
        point->holder = holder ? holder->id : NULL;
        point->raw = raw;
        point->scores = scores;
        raw += tests;
        scores += tests;
        if (point->outcome != POINT_OFF_NAVMESH)
            test_point(evaluator, order, point);
    }
}

/* Few pass, so this inserts; ties keep the order that they were generated in. */
static void rank_points(const query_evaluator *evaluator) {
    query_run *run = evaluator->run;
    query_point **ranked = TAKE(&evaluator->world->scratch, query_point *, run->points.count);
    uint32_t count = 0;
    budget_charge(evaluator->world->budget,
                  (int64_t)run->points.count * MIN(run->points.count, evaluator->query.candidates) /
                      4);
    EACH (point, run->points) {
        if (point->outcome != POINT_RESULT)
            continue;
        uint32_t at = count++;
        for (; at && ranked[at - 1]->score < point->score; at--)
            ranked[at] = ranked[at - 1];
        ranked[at] = point;
    }
    for (uint32_t i = 0; i < count; i++) {
        ranked[i]->rank = i;
        ranked[i]->outcome = i < evaluator->query.results ? POINT_RESULT : POINT_OUTSCORED;
    }
    run->results.items = (const query_point **)ranked;
    run->results.count = MIN(count, (uint32_t)evaluator->query.results);
}

static bool take_work(const query_evaluator *evaluator) {
    int64_t each = 1, *spent = &evaluator->world->facts.tactics.query_work;
    EACH (test, evaluator->query.tests)
        each += test->shape == &path_length_test ? PATH_WORK : 1;
    if (*spent + each * evaluator->query.candidates > QUERY_WORK_MAX)
        return false;
    *spent += each * evaluator->query.candidates;
    return true;
}

static run_result perform(query_evaluator *evaluator) {
    world *world = evaluator->world;
    query_run *run = evaluator->run;
    if (budget_is_out(world->budget))
        return RUN_OVER_BUDGET;
    if (!evaluator->querier)
        return RUN_UNKNOWN_ACTOR;
    run->position = evaluator->querier->position;
    run->has_position = true;
    if (!query_resolve(world, evaluator->request->query, &evaluator->query))
        return RUN_UNKNOWN_QUERY;
    if (describe_tests(evaluator) || evaluator->query.around == CONTEXT_THREAT) {
        find_threat(evaluator);
        if (!run->has_threat)
            return RUN_NO_THREAT;
    }
    if (!take_work(evaluator))
        return RUN_OVER_BUDGET;
    const choice *generator = &evaluator->query.generator;
    evaluator->navmesh = world->tactics.level ? agent_navmesh(world, evaluator->querier) : NO_INDEX;
    evaluator->centre = query_context_place(evaluator, evaluator->query.around);
    run->generator = generator->shape->name;
    spending ceiling = budget_begin_piece(world->budget);
    ((const generator_table *)generator->shape->table)->generate(evaluator, generator->settings);
    test_points(evaluator);
    if (!budget_end_piece(world->budget, ceiling)) {
        run->points.count = run->generated = 0;
        return RUN_OVER_BUDGET;
    }
    rank_points(evaluator);
    if (run->results.count)
        return RUN_FOUND;
    return run->points.count ? RUN_ALL_REMOVED : RUN_NO_CANDIDATES;
}

const query_run *query_perform(world *world, const query_request *request) {
    query_run *run = TAKE(&world->scratch, query_run, 1);
    budget_charge_bytes(world->budget, INT64_C(4) * FACT_BYTES);
    *run = (query_run){++world->tactics.runs, request->origin,   request->query->preset,
                       request->unit,         request->asked_by, request->session_number,
                       request->execution};
    run->result = perform(&(query_evaluator){
        world, request, .querier = world_actor(world, request->unit), .run = run});
    array_push(world->facts.tactics.runs, run);
    return run;
}

const query_point *query_claim_best(world *world, actor *unit, const query_run *run) {
    EACH (result, run->results)
        if (spot_given(&(*result)->spot) &&
            !claim_take(
                world, unit,
                (claim){.spot = (*result)->spot, .origin = run->origin, .run = run->number}))
            return *result;
    return NULL;
}
