/* E4 and E5: gives each pair of a batch its verdict and its score, a run at a time (judge.h).
 *
 * A pair's verdict comes from the first of `rules` that refuses it, or else from the first `where`
 * (formulas.h). Only pairs that none refuses are scored, and the others have 0 for every term. */
#include "engine/assign/judge.h"

#include "base/vector.h"
#include "engine/assign/formulas.h"
#include "engine/assign/terms.h"
#include "engine/command/executor.h"
#include "engine/command/order.h"
#include "engine/state/state.h"
#include "engine/tactics/claim.h"

enum {
    FITNESSES_MAX = 16,
    USUAL_PAIR_TERMS = 3, /* which come first; the named ones begin as 0 */
};

/* What a command makes of each target, which is the same for every unit of a team. */
typedef struct {
    const command *command;
    const name *team;
    uint32_t *rulings; /* by column */
} fitness;

/* For one batch. Its arrays are by column, and are in the world's scratch. */
typedef struct {
    pair_run run;
    double *x, *y, *z;
    uint8_t *keys;
    uint32_t *views;
    int64_t *shared; /* the sum of the target's own terms */
    int64_t *sums;
    formulas *formulas; /* or NULL */
    bool has_spots;
    fitness fitnesses[FITNESSES_MAX];
    uint32_t fitnesses_made;
} judge;

static uint8_t key_of(const world *world, const name *actor, point location) {
    return (uint8_t)(actor ? actor->hash : point_hash(0, capacity_cell(location, world->grid)));
}

/* The first open pair, from `pair` on, whose target has that key; or `count`. */
static uint32_t find_key(const pair_run *run, uint8_t key, uint32_t pair) {
    for (const uint8_t *at; (at = memchr(run->keys + pair, key, run->count - pair)); pair++)
        if (run_is_open(run, pair = (uint32_t)(at - run->keys)))
            return pair;
    return run->count;
}

static request request_at(const pair_run *run, uint32_t column) {
    const target_column *aimed = &run->table->targets.items[column];
    return (request){run->unit->id,   run->option->ruling.command,
                     aimed->actor,    run->option->ruling.variant,
                     aimed->location, aimed->located};
}

static bool is_alike(const pair_run *run, uint32_t pair, const request *other) {
    const pool_member *member = run_member(run, pair);
    request own = request_at(run, run->column + pair);
    return request_alike(other, &own,
                         spot_grid(member ? member->target.spot : NULL, run->work->world->grid));
}

uint32_t run_find_alike(const pair_run *run, const request *request, uint32_t pair) {
    uint8_t key = key_of(run->work->world, request->target, request->location);
    while ((pair = find_key(run, key, pair)) < run->count && !is_alike(run, pair, request))
        pair++;
    return pair;
}

uint32_t run_ruling(const pair_run *run, verdict verdict, const char *reason) {
    ruling made = run->option->ruling;
    made.verdict = verdict;
    made.reason = reason;
    return reason ? ruling_set_add(&run->work->rulings, &made) : run->ok;
}

/* A command that can't be canceled leaves open only the pairs that would go on with it. */
static void refuse_while_busy(judge *judge, const pair_run *run) {
    (void)judge;
    const execution *current = &run->unit->current;
    if (!current->number || current->command->cancelable)
        return;
    uint32_t busy = run_ruling(run, VERDICT_UNCANCELABLE, current->request.command->text);
    for (uint32_t pair = 0; pair < run->count; pair++)
        for (uint32_t same = run_find_alike(run, &current->request, pair); pair < same; pair++)
            run->rulings[pair] = busy;
}

static void refuse_self(judge *judge, const pair_run *run) {
    (void)judge;
    const command *command = run->option->command;
    if (command->target != TARGET_ACTOR || !run->column)
        return;
    uint8_t key = key_of(run->work->world, run->unit->id, run->unit->position);
    for (uint32_t pair = 0; (pair = find_key(run, key, pair)) < run->count; pair++)
        run->rulings[pair] =
            run_ruling(run, VERDICT_INVALID_TARGET,
                       request_self_fault(command, run->unit, run_member(run, pair)->actor));
}

static uint32_t rule_on_fitness(const pair_run *run, uint32_t column) {
    const command *command = run->option->command;
    request asked = request_at(run, column);
    const char *fault = request_type_fault(command, &asked);
    budget_charge(run->work->world->budget, 4);
    if (fault || command->target != TARGET_ACTOR)
        return run_ruling(run, VERDICT_WRONG_TARGET_TYPE, fault);
    const actor *target = member_of(run->work, &run->table->targets.items[column])->actor;
    return run_ruling(run, VERDICT_INVALID_TARGET,
                      request_fitness_fault(run->work->world, command, run->unit, target));
}

/* NULL if units can't share it: a team policy may tell them apart. */
static const uint32_t *shared_fitness(judge *judge, const pair_run *run) {
    world *world = run->work->world;
    fitness *known = judge->fitnesses, *end = known + MIN(judge->fitnesses_made, FITNESSES_MAX);
    if (world->team_policy || run->work->pair_by_pair || !run->column)
        return NULL;
    while (known < end &&
           (known->command != run->option->command || known->team != run->unit->team))
        known++;
    if (known < end)
        return known->rulings;
    /* Once all are in use, the oldest gives way, but not to a run too short to repay that. */
    if (judge->fitnesses_made >= FITNESSES_MAX && run->count < run->table->targets.count / 2)
        return NULL;
    known = &judge->fitnesses[judge->fitnesses_made++ % FITNESSES_MAX];
    *known = (fitness){run->option->command, run->unit->team, known->rulings};
    if (!known->rulings)
        known->rulings = TAKE_RAW(&world->scratch, uint32_t, run->table->targets.count);
    for (uint32_t column = 1; column < run->table->targets.count; column++)
        known->rulings[column] = rule_on_fitness(run, column);
    return known->rulings;
}

static void refuse_unfit(judge *judge, const pair_run *run) {
    const uint32_t *shared = shared_fitness(judge, run), ok = run->ok, count = run->count;
    uint32_t *restrict rulings = run->rulings;
    if (shared) {
        shared += run->column;
        for (size_t pair = 0; pair < count; pair++) {
            uint32_t own = rulings[pair], usual = shared[pair];
            rulings[pair] = own == ok ? usual : own;
        }
        return;
    }
    for (uint32_t pair = 0; pair < count; pair++)
        if (rulings[pair] == ok)
            rulings[pair] = rule_on_fitness(run, run->column + pair);
}

/* Makes `invalid_target` of each open pair that has a fault. */
static inline void refuse_targets(const pair_run *run,
                                  const char *fault_of(const pair_run *, const pool_member *)) {
    const char *last = NULL;
    uint32_t ruling = run->ok;
    for (uint32_t pair = 0; pair < run->count; pair++) {
        const char *fault = run_is_open(run, pair) ? fault_of(run, run_member(run, pair)) : NULL;
        if (fault && fault != last)
            ruling = run_ruling(run, VERDICT_INVALID_TARGET, last = fault);
        if (fault)
            run->rulings[pair] = ruling;
    }
    budget_charge(run->work->world->budget, INT64_C(4) * run->count);
}

static const char *pair_fault(const pair_run *run, const pool_member *member) {
    return request_pair_fault(run->work->world, run->option->command, run->unit, member->actor);
}

static void refuse_for_unit(judge *judge, const pair_run *run) {
    (void)judge;
    if (request_pairs_may_fault(run->option->command, run->unit))
        refuse_targets(run, pair_fault);
}

/* A claim that goes with an assignment counts as that assignment's reservation instead. */
static const char *claim_fault(const pair_run *run, const pool_member *member) {
    const world *world = run->work->world;
    const spot *wanted = member->target.spot;
    if (wanted && run->unit->dead)
        return "unit_dead";
    const actor *holder = wanted ? spot_holder(world, wanted) : NULL;
    if (!holder || holder == run->unit)
        return NULL;
    spot assigned = spot_of_bucket(&holder->assignment.bucket);
    return spot_equal(&assigned, wanted) ? NULL : "claimed";
}

static void refuse_claimed(judge *judge, const pair_run *run) {
    if (judge->has_spots && run->column)
        refuse_targets(run, claim_fault);
}

static void refuse_cooling(judge *judge, const pair_run *run) {
    (void)judge;
    const world *world = run->work->world;
    budget_charge(world->budget, (int64_t)run->unit->cooldowns.count * (1 + run->count / 32));
    EACH (cooling, run->unit->cooldowns) {
        if (cooling->session_number != run->work->session->number ||
            world->time_us >= cooling->until_us)
            continue;
        for (uint32_t pair = 0; (pair = run_find_alike(run, &cooling->request, pair)) < run->count;)
            run->rulings[pair++] = run_ruling(run, VERDICT_COOLING_DOWN, "retry_after");
    }
}

/* In the order of E4. */
static void (*const rules[])(judge *, const pair_run *) = {
    refuse_while_busy, refuse_self, refuse_unfit, refuse_for_unit, refuse_claimed, refuse_cooling};

/* The sum of the usual terms of pairs fits 32 bits. */
VECTORISED static void add_up(const judge *judge, const unit_row *row, uint32_t first,
                              int64_t *restrict sums) {
    const size_t count = judge->run.count;
    const int64_t *shared = judge->shared + judge->run.column, own = row->shared;
    int32_t *const *terms = judge->run.table->pair_terms.items;
    const int32_t *a = terms[0] + first, *b = terms[1] + first, *c = terms[2] + first;
    for (size_t pair = 0; pair < count; pair++)
        sums[pair] = own + shared[pair] + (a[pair] + b[pair] + c[pair]);
    for (uint32_t term = USUAL_PAIR_TERMS; term < judge->run.table->pair_terms.count; term++) {
        const int32_t *named = terms[term] + first;
        for (size_t pair = 0; pair < count; pair++)
            sums[pair] += named[pair];
    }
}

/* Gives each open pair its score, and gives how many of them are candidates. */
VECTORISED static uint32_t conclude(const judge *judge, int32_t *restrict scores,
                                    uint32_t *restrict rulings, uint32_t *restrict buckets) {
    const pair_run *run = &judge->run;
    const int64_t *sums = judge->sums;
    const uint32_t *views = judge->views + run->column, ok = run->ok,
                   below = run->batch->has_min_score && ok != NO_INDEX
                               ? run_ruling(run, VERDICT_BELOW_MIN_SCORE, MIN_SCORE_REASON)
                               : ok;
    const int32_t least = run->table->min_score;
    uint32_t candidates = 0;
    for (size_t pair = 0, count = run->count; pair < count; pair++) {
        int32_t score = (int32_t)MAX(-SCORE_MAX, MIN(sums[pair], SCORE_MAX)),
                open = rulings[pair] == ok, low = open & (score < least);
        scores[pair] = score & -open;
        rulings[pair] = low ? below : rulings[pair];
        buckets[pair] = views[pair] | ((uint32_t)(open ^ low) - 1); /* or NO_INDEX */
        candidates += (uint32_t)(open ^ low);
    }
    return candidates;
}

/* Adds the row's pairs with `count` columns from `column`. Gives how many are candidates. */
static uint32_t judge_run(judge *judge, unit_row *row, const option *option, uint32_t column,
                          uint32_t count) {
    pair_run *run = &judge->run;
    pair_table *table = run->table;
    uint32_t first = row->first + row->count;
    /* A resolver may answer differently from when the pairs were counted. */
    if (!judge->shared || !(count = MIN(count, table->count - first)))
        return 0;
    row->count += count;
    budget_charge(run->work->world->budget, RUN_WORK);
    *run = (pair_run){run->work,
                      run->batch,
                      table,
                      run->unit,
                      option,
                      column,
                      count,
                      judge->x + column,
                      judge->y + column,
                      judge->z + column,
                      judge->keys + column,
                      table->ruling + first,
                      ruling_set_add(&run->work->rulings, &option->ruling)};
    for (uint32_t pair = 0, *columns = table->column + first; pair < count; pair++)
        columns[pair] = column + pair;
    for (uint32_t pair = 0, *rulings = run->rulings, ok = run->ok; pair < count; pair++)
        rulings[pair] = ok;
    for (int term = 0; term < USUAL_PAIR_TERMS; term++)
        memset(table->pair_terms.items[term] + first, 0, count * sizeof(int32_t));
    if (option->ruling.verdict == VERDICT_OK) {
        for (size_t i = 0; i < COUNT_OF(rules); i++)
            rules[i](judge, run);
        if (!judge->formulas && (option->command->where.count || option->command->terms.count))
            judge->formulas = formulas_begin(run->work, run->batch, table);
        if (judge->formulas)
            formulas_judge_run(judge->formulas, run, row, first);
        terms_score_run(run, first);
    } else {
        run->ok = NO_INDEX;
    }
    add_up(judge, row, first, judge->sums);
    return conclude(judge, table->scores + first, run->rulings, run->work->buckets + first);
}

static uint32_t columns_of(const resolver *resolver, const pair_table *table) {
    return resolver_ignores_targets(resolver) ? 1 : table->targets.count;
}

/* Cuts a unit's pairs into runs. A plug-in's answer is valid only until the next, so it is a run.
 */
static uint32_t judge_row(judge *judge, unit_row *row, resolver *resolver) {
    const pair_run *run = &judge->run;
    const target_column *targets = run->table->targets.items;
    uint32_t candidates = 0, end = columns_of(resolver, run->table);
    bool joins = !resolver->chain && !run->work->pair_by_pair;
    for (uint32_t column = 1, next; column < end; column = next) {
        const option *option = resolver_option(resolver, member_of(run->work, &targets[column]));
        next = joins && resolver->count == 1 ? end : column + 1;
        while (joins && next < end &&
               resolver_option(resolver, member_of(run->work, &targets[next])) == option)
            next++;
        if (option)
            candidates += judge_run(judge, row, option, column, next - column);
    }
    if (resolver->targetless && !row->count)
        candidates += judge_run(judge, row, &resolver->untargeted, 0, 1);
    return candidates;
}

static void lay_targets(judge *judge) {
    const workspace *work = judge->run.work;
    const pair_table *table = judge->run.table;
    arena *scratch = &work->world->scratch;
    size_t count = table->targets.count;
    judge->x = TAKE_RAW(scratch, double, 3 * count);
    judge->y = judge->x + count;
    judge->z = judge->y + count;
    judge->keys = TAKE_RAW(scratch, uint8_t, count);
    judge->views = TAKE_RAW(scratch, uint32_t, count);
    judge->shared = TAKE_RAW(scratch, int64_t, 2 * count);
    judge->sums = judge->shared + count;
    for (uint32_t i = 0; i < count; i++) {
        const target_column *column = &table->targets.items[i];
        point place = i ? member_of(work, column)->place : (point){0};
        judge->x[i] = place.x;
        judge->y[i] = place.y;
        judge->z[i] = place.z;
        judge->keys[i] = key_of(work->world, column->actor, column->location);
        judge->views[i] = view_of_column(work, table, i);
        judge->shared[i] = column->shared;
        judge->has_spots |= i && member_of(work, column)->target.spot;
    }
}

static void prepare(resolver *out, const workspace *work, const batch *batch, const unit_row *row) {
    resolver_prepare(out, work, batch,
                     work->facts.pools[SIDE_UNIT].members.items[row->position].actor);
}

uint64_t judge_count_pairs(const workspace *work, const batch *batch, const pair_table *table) {
    uint64_t total = 0;
    resolver resolver;
    EACH (row, table->units) {
        if (budget_is_out(work->world->budget))
            break;
        prepare(&resolver, work, batch, row);
        if (!resolver.targetless) {
            total += table->targets.count - 1;
            continue;
        }
        uint32_t count = 0;
        budget_charge(work->world->budget, columns_of(&resolver, table));
        for (uint32_t column = 1; column < columns_of(&resolver, table); column++)
            count +=
                resolver_option(&resolver, member_of(work, &table->targets.items[column])) != NULL;
        total += MAX(count, 1);
    }
    return total;
}

void judge_pairs(workspace *work, const batch *batch, batch_facts *out, uint32_t count) {
    arena *scratch = &work->world->scratch;
    pair_table *table = &out->pairs;
    budget_charge_bytes(work->world->budget, (int64_t)PAIR_BYTES * count);
    pair_table_reserve(table, scratch, count);
    terms_begin(work, batch, table);
    work->buckets = TAKE_RAW(scratch, uint32_t, count);
    ruling_set_clear(&work->rulings);
    work->unmet = work->shares = NULL;
    judge judge = {{work, batch, table}};
    if (formulas_are_needed(work->world, batch))
        judge.formulas = formulas_begin(work, batch, table);
    pair_table_total(table);
    if (count)
        lay_targets(&judge);
    uint32_t next = 0;
    resolver resolver;
    EACH (row, table->units) {
        if (budget_is_out(work->world->budget))
            break;
        prepare(&resolver, work, batch, row);
        judge.run.unit = resolver.unit;
        row->first = next;
        out->candidates += judge_row(&judge, row, &resolver);
        next += row->count;
    }
    if (judge.formulas)
        formulas_end(judge.formulas);
    table->count = next;
    table->rulings.count = work->rulings.all.count;
    table->rulings.items =
        arena_copy(scratch, work->rulings.all.items, table->rulings.count, sizeof(ruling));
}
