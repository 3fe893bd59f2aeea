#include "engine/tick/outcome.h"

#include "engine/state/state.h"

const char *const better_words[] = {"unsaid", "higher", "lower", NULL};
static const shape better_shape = {WORD_OF(better_words)};
static const shape sql_shape = {SHAPE_TEXT, .min = 1, .max = 16384};

static const field spec_fields[] = {
    {FIELD(outcome_spec, sql, sql_shape), .bare = true,
     .help = "One SELECT that gives one number. It is left out if the game reports the outcome."},
    {FIELD(outcome_spec, better, better_shape), .help = "Which way is an improvement."},
    {0},
};
static const shape spec_shape = {OBJECT("outcome", outcome_spec, spec_fields),
                                 .help = "A number for the whole match."};
const shape outcome_specs_shape = {MAP_OF(name_shape, spec_shape), .name = "outcomes", .max = 32};

static const field value_fields[] = {
    {NOTED_FIELD(reported_value, number, amount_shape), .bare = true},
    {NOTED_FIELD(reported_value, flag, flag_shape), .bare = true},
    {0},
};
static const shape value_shape = {OBJECT("a number or a flag", reported_value, value_fields),
                                  .only_bare = true};
const shape reported_outcomes_shape = {MAP_OF(name_shape, value_shape), .name = "outcomes",
                                       .max = OUTCOMES_MAX};

static int64_t amount_of(const reported_value *value) {
    return value->flag ? AMOUNT_SCALE : value->number;
}

static attribute *find(attribute *all, uint32_t count, const name *key) {
    for (uint32_t i = 0; i < count; i++)
        if (all[i].key->hash == key->hash && text_equal(all[i].key->text, key->text))
            return &all[i];
    return NULL;
}

bool report_is_known(const world *world, const outcome_report *given) {
    EACH (each, given->outcomes) {
        const attribute *had = find(world->outcomes.items, world->outcomes.count, each->key);
        if (!had || had->value != amount_of(&each->value))
            return false;
    }
    return true;
}

static void set_outcome(world *world, attribute given) {
    attribute *had = find(world->outcomes.items, world->outcomes.count, given.key);
    if (had && had->value == given.value)
        return;
    if (had)
        *had = given;
    else
        array_push(world->outcomes, given);
    attribute *told = find(world->facts.outcomes.items, world->facts.outcomes.count, given.key);
    if (told)
        *told = given;
    else
        array_push(world->facts.outcomes, given);
}

bool report_fits(const world *world, const outcome_report *given) {
    uint32_t count = world->outcomes.count;
    EACH (each, given->outcomes)
        count += !find(world->outcomes.items, world->outcomes.count, each->key);
    return count <= OUTCOMES_MAX;
}

static op_result apply_report(world *world, const void *fields) {
    const outcome_report *given = fields;
    budget_charge(world->budget, (int64_t)OUTCOMES_MAX * given->outcomes.count);
    if (!report_fits(world, given))
        return op_rejected(world, "too_many_outcomes");
    EACH (each, given->outcomes)
        set_outcome(world, (attribute){each->key, amount_of(&each->value)});
    return OP_OK;
}

static const field report_fields[] = {
    {FIELD(outcome_report, outcomes, reported_outcomes_shape), .required = true,
     .help = "Numbers by name. True is 1, and false is 0."},
    {0},
};
const op_kind report_op = {
    {OBJECT("report", outcome_report, report_fields),
     .help = "Gives the match's outcomes so far. The last value of each stands. Rejected as "
             "`too_many_outcomes`, past 256."},
    apply_report,
    ABOUT_NOTHING};
