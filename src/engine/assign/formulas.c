#include "engine/assign/formulas.h"

#include "engine/assign/shares.h"
#include "engine/state/state.h"

#include <stdio.h>

enum {
    PARTY_BYTES = 48,
    CLOCK_BYTES = 48, /* in the session, and in its snapshots */
};

typedef struct {
    const char *name; /* as recorded */
    formula formula;
    int32_t *values; /* of a term, by pair */
} named_formula;
typedef LIST(named_formula) named_formulas;

/* What a batch or a command has. */
typedef struct formula_set {
    const command *command; /* NULL for the batch's */
    named_formulas conditions;
    named_formulas terms; /* those that are worked out run by run */
    input_cost dearest;   /* of the conditions */
    struct formula_set *next;
} formula_set;

struct formulas {
    workspace *work;
    const batch *batch;
    pair_table *table;
    sheet sheet;
    formula_set own; /* and after it each command's, as it is met */
    formula share;
    bool has_loads;
};

/* Parties. */

static bool batch_reads(const batch *batch, input_id id) {
    return expressions_read(&batch->terms, id) || expressions_read(&batch->where, id) ||
           (batch->budget && (program_reads(batch->budget->need.compiled, id) ||
                              program_reads(batch->budget->share.compiled, id)));
}

/* The session's units that no earlier batch has selected still count where they were. */
static void count_loads(formulas *all) {
    workspace *work = all->work;
    const pair_table *table = all->table;
    party *units = all->sheet.units.items, *targets = all->sheet.targets.items;
    all->has_loads = true;
    int32_t *kept = TAKE(&work->world->scratch, int32_t, work->views.count);
    const pool *pool = &work->facts.pools[SIDE_UNIT];
    budget_charge(work->world->budget, INT64_C(4) * pool->members.count);
    for (uint32_t position = 0, row = 0; position < pool->members.count; position++) {
        const assignment *held = &pool->members.items[position].actor->assignment;
        uint32_t view = held->session == work->session && !work->selected[position]
                            ? views_find(work, &held->bucket)
                            : NO_INDEX;
        if (view != NO_INDEX)
            kept[view]++;
        if (row < table->units.count && table->units.items[row].position == position)
            units[row++].bucket = view == NO_INDEX ? 0 : view;
    }
    for (uint32_t i = 1; i < table->targets.count; i++)
        targets[i].load =
            table->targets.items[i].held + table->targets.items[i].taken + kept[targets[i].bucket];
}

static void read_clocks(workspace *work, const pair_table *table, party *targets) {
    world *world = work->world;
    budget_charge_bytes(world->budget, (int64_t)CLOCK_BYTES * table->targets.count);
    const wait_clocks *kept = &work->session->waits;
    array_reserve(work->clocks, (size_t)work->clocks.count + table->targets.count);
    const party **firsts = TAKE(&world->scratch, const party *, work->views.count);
    for (party *target = targets + 1; target < targets + table->targets.count; target++) {
        if (firsts[target->bucket]) {
            target->waited_us = firsts[target->bucket]->waited_us;
            continue;
        }
        const bucket_key *key = &work->views.items[target->bucket].key;
        wait_clock clock = {
            waits_target(key->kind == BUCKET_ACTOR ? target->subject.actor->number : 0, key),
            table->batch->hash, world->time_us};
        uint32_t at = waits_have_at(kept, work->clocks.count, clock) ? work->clocks.count
                                                                     : waits_find(kept, clock);
        if (at != NO_INDEX)
            clock.since_us = kept->all.items[at].since_us;
        target->waited_us = world->time_us - clock.since_us;
        firsts[target->bucket] = target;
        work->clocks.items[work->clocks.count++] = clock;
    }
}

static sheet lay_sheet(workspace *work, const batch *batch, const pair_table *table) {
    world *world = work->world;
    uint32_t rows = table->units.count, columns = table->targets.count;
    budget_charge_bytes(world->budget, PARTY_BYTES * ((int64_t)rows + columns));
    party *units = TAKE_RAW(&world->scratch, party, rows + columns), *targets = units + rows;
    for (uint32_t i = 0; i < rows; i++) {
        const actor *unit =
            work->facts.pools[SIDE_UNIT].members.items[table->units.items[i].position].actor;
        units[i] = (party){{unit}, unit->position};
    }
    targets[0] = (party){0};
    for (uint32_t i = 1; i < columns; i++) {
        const pool_member *member = member_of(work, &table->targets.items[i]);
        targets[i] = (party){member_subject(member), member->place, view_of_column(work, table, i)};
    }
    if (world->commands_read_waits || batch_reads(batch, INPUT_WAITED))
        read_clocks(work, table, targets);
    return (sheet){world, work->session->context, {units, rows}, {targets, columns}, table->count};
}

/* Binding. */

/* `taken` are the batch's own, for a command's; else NULL. */
static named_formula bind(formulas *all, const named_expression *given,
                          const named_expressions *taken) {
    named_formula made = {given->key->text, sheet_bind(&all->sheet, &given->value)};
    if (taken && expressions_find(taken, made.name)) {
        char longer[sizeof COMMAND_PREFIX + NAME_MAX_BYTES];
        snprintf(longer, sizeof longer, COMMAND_PREFIX "%s", made.name);
        made.name = world_word(all->work->world, longer)->text;
    }
    budget_charge(all->work->world->budget, taken ? TERMS_MAX : 1);
    return made;
}

static void bind_conditions(formulas *all, const named_expressions *given, formula_set *into) {
    into->conditions.items = TAKE_RAW(&all->work->world->scratch, named_formula, given->count);
    EACH (each, *given) {
        into->conditions.items[into->conditions.count++] =
            bind(all, each, into->command ? &all->batch->where : NULL);
        into->dearest = MAX(into->dearest, each->value.compiled->root->cost);
    }
}

/* Commands whose terms have one name share its values. NULL if the table can't take another. */
static int32_t *values_for(formulas *all, const char *name, value_scope scope) {
    pair_table *table = all->table;
    world *world = all->work->world;
    EACH (term, table->terms)
        if (term->name == name)
            return term->values;
    sheet_charge_record(&all->sheet, scope);
    if (table->terms.count == TERMS_MAX)
        all->work->excess = "too_many_terms";
    if (all->work->excess || budget_is_out(world->budget))
        return NULL;
    int32_t *values = pair_table_add_term(table, &world->scratch, name, scope);
    return scope == OF_PAIR ? memset(values, 0, table->count * sizeof *values) : values;
}

/* Which command a pair has depends on both its unit and its target, so its terms do too. */
static void bind_terms(formulas *all, const named_expressions *given, formula_set *into) {
    pair_table *table = all->table;
    arena *scratch = &all->work->world->scratch;
    pair_table_reserve_terms(table, scratch, given->count);
    into->terms.items = TAKE_RAW(scratch, named_formula, given->count);
    EACH (each, *given) {
        named_formula term = bind(all, each, into->command ? &all->batch->terms : NULL);
        value_scope scope = into->command ? OF_PAIR : formula_scope(&term.formula);
        if (!(term.values = values_for(all, term.name, scope)))
            return;
        if (scope == OF_PAIR) {
            into->terms.items[into->terms.count++] = term;
            continue;
        }
        columns_score(sheet_for_all(&all->sheet, &term.formula), NULL, 0,
                      sheet_count(&all->sheet, scope), term.values);
        if (scope == OF_TARGET)
            term.values[0] = 0;
    }
}

static formula_set *set_of(formulas *all, const command *command) {
    formula_set **place = &all->own.next;
    for (; *place && (*place)->command != command; place = &(*place)->next)
        budget_charge(all->work->world->budget, 1);
    if (!*place) {
        *place = TAKE(&all->work->world->scratch, formula_set, 1);
        (*place)->command = command;
        if (!all->has_loads && expressions_read(&command->terms, INPUT_LOAD))
            count_loads(all);
        bind_conditions(all, &command->where, *place);
        bind_terms(all, &command->terms, *place);
    }
    return *place;
}

bool formulas_are_needed(const world *world, const batch *batch) {
    return batch->terms.count || batch->where.count || batch->budget || world->commands_read_waits;
}

formulas *formulas_begin(workspace *work, const batch *batch, pair_table *table) {
    formulas *all = TAKE_RAW(&work->world->scratch, formulas, 1);
    *all = (formulas){work, batch, table, lay_sheet(work, batch, table)};
    if (batch_reads(batch, INPUT_LOAD))
        count_loads(all);
    if (table->count) {
        bind_conditions(all, &batch->where, &all->own);
        bind_terms(all, &batch->terms, &all->own);
    }
    if (batch->budget) {
        shares_begin(work, batch, table, &all->sheet);
        all->share = sheet_bind(&all->sheet, &batch->budget->share);
    }
    return all;
}

/* A run. */

/* What reads the target has nothing to say of the pair that has none. */
static bool applies(const pair_run *run, const formula *bound) {
    return run->column || !(formula_scope(bound) & OF_TARGET);
}

static bool any_is_open(const pair_run *run) {
    for (uint32_t pair = 0; pair < run->count; pair++)
        if (run_is_open(run, pair))
            return true;
    return false;
}

static void rule_out(formulas *all, const pair_run *run, named_formula *condition) {
    number_column holds = sheet_for_run(&all->sheet, &condition->formula);
    if (holds.is_single && *holds.values != 0)
        return;
    uint32_t out = run_ruling(run, VERDICT_RULED_OUT, condition->name), ok = run->ok;
    uint32_t *restrict rulings = run->rulings;
    for (size_t pair = 0, count = run->count; pair < count; pair++)
        rulings[pair] = rulings[pair] == ok && column_at(holds, pair) == 0 ? out : rulings[pair];
}

void formulas_judge_run(formulas *all, const pair_run *run, const unit_row *row, uint32_t first) {
    const command *command = run->option->command;
    if (!any_is_open(run))
        return;
    formula_set none = {0}, *sets[] = {&all->own, command->where.count || command->terms.count
                                                      ? set_of(all, command)
                                                      : &none};
    sheet_begin_run(&all->sheet, (sheet_run){(uint32_t)(row - all->table->units.items), run->column,
                                             run->count, first, run->rulings, run->ok});
    for (input_cost cost = 0; cost <= MAX(sets[0]->dearest, sets[1]->dearest); cost++)
        for (size_t i = 0; i < COUNT_OF(sets); i++)
            EACH (condition, sets[i]->conditions)
                if (condition->formula.program->root->cost == cost &&
                    applies(run, &condition->formula))
                    rule_out(all, run, condition);
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        EACH (term, sets[i]->terms)
            if (applies(run, &term->formula))
                columns_score(sheet_for_run(&all->sheet, &term->formula), run->rulings, run->ok,
                              run->count, term->values + first);
    if (all->batch->budget && run->column)
        shares_take_run(all->work, run, first, sheet_for_run(&all->sheet, &all->share));
}

void formulas_end(formulas *all) {
    pair_table *table = all->table;
    if (all->sheet.reading_count > INPUTS_MAX - BUDGET_INPUTS)
        all->work->excess = "too_many_terms";
    pair_table_reserve_inputs(table, &all->work->world->scratch, all->sheet.reading_count);
    for (const reading *read = all->sheet.readings; read; read = read->next)
        if (read->record)
            table->inputs.items[table->inputs.count++] =
                (value_plane){read->input->name->text, read->input->scope, read->record};
}
