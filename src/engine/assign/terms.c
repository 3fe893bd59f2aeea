#include "engine/assign/terms.h"

#include "base/vector.h"
#include "engine/state/state.h"
#include "schema/extension.h"

static status check_rule(const void *value, error *error) {
    const score_rule *rule = value;
    bool adds = rule->match && rule->has_add && !rule->attribute && !rule->has_weight;
    bool weighs = rule->attribute && rule->has_weight && !rule->match && !rule->has_add;
    if (adds || weighs)
        return STATUS_OK;
    return REFUSE(error, "conflicting_keys",
                  "expected either \"match\" and \"add\", or \"attribute\" and \"weight\"");
}

static const field rule_fields[] = {
    {FIELD(score_rule, match, match_box_shape), .help = "Where this holds, `add` is added."},
    {NOTED_FIELD(score_rule, add, score_shape), .help = "Goes with `match`."},
    {FIELD(score_rule, attribute, name_shape), .help = "Its value times `weight` is added."},
    {NOTED_FIELD(score_rule, weight, score_shape), .help = "Goes with `attribute`."},
    {0},
};
static const shape rule_shape = {OBJECT("score rule", score_rule, rule_fields), .check = check_rule,
                                 .help = "Either `match` and `add`, or `attribute` and `weight`."};
static const shape rules_shape = {LIST_OF(rule_shape), .name = "rules", .max = 256};

static const field adjustment_fields[] = {
    {FIELD(score_adjustment, bias, score_shape), .help = "Added to every pair."},
    {FIELD(score_adjustment, keep_current, score_shape), .fallback = AMOUNT_SCALE / 5,
     .help = "Added to the pair that the unit is already assigned, so near ties don't flip."},
    {FIELD(score_adjustment, unit, rules_shape), .help = "Rules on the unit."},
    {FIELD(score_adjustment, target, rules_shape), .help = "Rules on the target."},
    {0},
};
const shape score_adjustment_shape = {
    OBJECT("score adjustment", score_adjustment, adjustment_fields),
    .help = "A batch's own score terms."};

static int64_t rule_term(budget *budget, const score_rule *rule, subject subject) {
    if (!rule->attribute)
        return match_holds(budget, rule->match, subject) ? rule->add : 0;
    int64_t value = actor_attribute(subject.actor, rule->attribute);
    budget_charge(budget, 4 + (subject.actor ? subject.actor->attributes.count / 2 : 0));
    return rule->weight * (value / AMOUNT_SCALE) +
           rule->weight * (value % AMOUNT_SCALE) / AMOUNT_SCALE;
}

/* Each term fits 64 bits, but their sum may not, and large ones may cancel. So it is kept exactly,
 * as a count of SCORE_MAX and a rest. */
static int32_t sum_rules(budget *budget, const score_rule_list *rules, subject subject) {
    int64_t count = 0, rest = 0;
    if (!rules->count || budget_is_out(budget))
        return 0;
    EACH (rule, *rules) {
        int64_t term = rule_term(budget, rule, subject);
        count += term / SCORE_MAX;
        rest += term % SCORE_MAX;
    }
    return (int32_t)clamp_within(clamp_within(count, INT32_MAX) * SCORE_MAX + rest, SCORE_MAX);
}

static inline void measure(const pair_run *run, size_t first, size_t end,
                           int32_t *restrict values) {
    const double *x = run->x, *y = run->y, *z = run->z, scale = run->option->distance_scale;
    const uint32_t *rulings = run->rulings, ok = run->ok;
    const point from = run->unit->position;
    for (size_t pair = first; pair < end; pair++) {
        double dx = from.x - x[pair], dy = from.y - y[pair], dz = from.z - z[pair];
        double lost = sqrt(dx * dx + dy * dy + dz * dz) * scale + 0.5; /* so truncating rounds */
        values[pair] = (AMOUNT_SCALE - (int32_t)MIN(lost, AMOUNT_SCALE + SCORE_MAX)) &
                       -(int32_t)(rulings[pair] == ok);
    }
}

/* Square roots are slow, so the next run's memory is fetched meanwhile. That takes about a sixth
 * off `./dev bench greedy`, whose table doesn't fit the cache. */
VECTORISED static void score_distance(const pair_run *run, int32_t *restrict values) {
    for (uint32_t pair = 0; run->column && run->option->distance_scale > 0 && pair < run->count;
         pair += 2 * LINE_PAIRS) {
        run_fetch_next(run, pair);
        run_fetch_next(run, pair + LINE_PAIRS);
        measure(run, pair, MIN(pair + 2 * LINE_PAIRS, run->count), values);
    }
}

static int32_t score_source(workspace *work, const batch *batch, const pool_member *member) {
    (void)work, (void)batch;
    return (int32_t)member->target.score;
}

/* What the game said with `set_pairs`, and what the command's scorers say. */
static void score_pair(const pair_run *run, int32_t *values) {
    const choice_list *scorers = &run->option->command->scores;
    world *world = run->work->world;
    if (!scorers->count && !run->unit->judgements.count)
        return;
    budget_charge(world->budget, (int64_t)run->count * (4 + PLUGIN_WORK * scorers->count));
    for (uint32_t pair = 0; pair < run->count; pair++) {
        const pool_member *member = run_member(run, pair);
        if (!run_is_open(run, pair))
            continue;
        const judgement *judged =
            member && member->actor ? actor_judgement(run->unit, member->actor) : NULL;
        int64_t sum = judged ? judged->score : 0;
        EACH (scorer, *scorers)
            sum += ((const muster_scorer *)choice_table(scorer))
                       ->score(&(muster_call){world, run->work->session->context, scorer->settings},
                               run->unit, member);
        values[pair] = (int32_t)clamp_within(sum, SCORE_MAX);
    }
}

static int32_t score_bias(workspace *work, const batch *batch, const pool_member *member) {
    (void)work, (void)member;
    return (int32_t)batch->score_adjustment.bias;
}

static void score_keep_current(const pair_run *run, int32_t *values) {
    const assignment *held = &run->unit->assignment;
    if (held->session != run->work->session)
        return;
    for (uint32_t pair = 0; (pair = run_find_alike(run, &held->request, pair)) < run->count;)
        values[pair++] = (int32_t)run->batch->score_adjustment.keep_current;
}

static int32_t score_unit(workspace *work, const batch *batch, const pool_member *member) {
    return sum_rules(work->world->budget, &batch->score_adjustment.unit,
                     (subject){member->actor, NULL});
}

static int32_t score_target(workspace *work, const batch *batch, const pool_member *member) {
    return sum_rules(work->world->budget, &batch->score_adjustment.target, member_subject(member));
}

const term_kind term_kinds[USUAL_TERMS] = {
    [TERM_DISTANCE] = {"distance", OF_PAIR, .of_run = score_distance},
    [TERM_SOURCE] = {"source", OF_TARGET, score_source},
    [TERM_PAIR] = {"pair", OF_PAIR, .of_run = score_pair},
    [TERM_BIAS] = {"bias", OF_BATCH, score_bias},
    [TERM_KEEP_CURRENT] = {"keep_current", OF_PAIR, .of_run = score_keep_current},
    [TERM_UNIT] = {"unit", OF_UNIT, score_unit},
    [TERM_TARGET] = {"target", OF_TARGET, score_target},
};

void terms_begin(workspace *work, const batch *batch, pair_table *table) {
    arena *scratch = &work->world->scratch;
    const pool_member *units = work->facts.pools[SIDE_UNIT].members.items;
    pair_table_reserve_terms(table, scratch, COUNT_OF(term_kinds));
    for (const term_kind *kind = term_kinds; kind < term_kinds + COUNT_OF(term_kinds); kind++) {
        int32_t *values = pair_table_add_term(table, scratch, kind->name, kind->scope);
        if (kind->scope == OF_BATCH)
            *values = kind->of_member(work, batch, NULL);
        for (uint32_t i = 0; kind->scope == OF_UNIT && i < table->units.count; i++)
            values[i] = kind->of_member(work, batch, &units[table->units.items[i].position]);
        for (uint32_t i = 1; kind->scope == OF_TARGET && i < table->targets.count; i++)
            values[i] = kind->of_member(work, batch, member_of(work, &table->targets.items[i]));
    }
}

void terms_score_run(const pair_run *run, uint32_t first) {
    int32_t *const *values = run->table->pair_terms.items;
    for (const term_kind *kind = term_kinds; kind < term_kinds + COUNT_OF(term_kinds); kind++)
        if (kind->scope == OF_PAIR)
            kind->of_run(run, *values++ + first);
}
