#include "engine/assign/shares.h"

#include "engine/state/state.h"

enum {
    HOLDER_BYTES = 64,
    SHARE_BYTES = 8
};

/* A unit of another session, or one that an earlier batch selected. */
typedef struct {
    const actor *unit;
    uint32_t column; /* the first in its bucket */
    int64_t share;   /* NO_SHARE if its own batch has no budget */
    bool is_other;
} holder;
typedef ARRAY(holder) holders;

static int64_t share_of(double value) {
    int64_t amount = amount_round(value);
    return MAX(amount, 0);
}

static int compare_holders(const void *left, const void *right) {
    const holder *a = left, *b = right;
    return (a->unit->number > b->unit->number) - (a->unit->number < b->unit->number);
}

/* In spawn order, as the ledger's own depends on where the world was last restored. */
static holders list_holders(workspace *work, const uint32_t *first_columns) {
    holders all = {0};
    for (uint32_t view = 1; view < work->views.count; view++) {
        if (!first_columns[view] || !work->views.items[view].held)
            continue;
        const bucket *held = ledger_find(&work->world->ledger, &work->views.items[view].key);
        budget_charge(work->world->budget, held->holders.count);
        EACH_CHAINED (unit, held->holders, const actor, as_holder)
            if (unit->assignment.session != work->session)
                array_push(all, (holder){unit, first_columns[view], unit->assignment.share, true});
    }
    EACH (chosen, work->selections)
        if (first_columns[chosen->view])
            array_push(all, (holder){chosen->unit, first_columns[chosen->view], chosen->share});
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, compare_holders);
    budget_charge(work->world->budget, work->selections.count);
    budget_charge_bytes(work->world->budget, (int64_t)HOLDER_BYTES * all.count);
    return all;
}

/* A holder that has no share of its own counts for what this batch would give it. */
static void fill_in_shares(const batch *batch, const sheet *own, holders *all) {
    party *units = TAKE_RAW(&own->world->scratch, party, all->count);
    uint32_t count = 0;
    EACH (each, *all)
        if (each->share == NO_SHARE)
            units[count++] = (party){
                {each->unit}, each->unit->position, own->targets.items[each->column].bucket};
    if (!count)
        return;
    sheet theirs = {own->world, own->context, {units, count}, own->targets};
    formula share = sheet_bind(&theirs, &batch->budget->share);
    uint32_t row = 0, open = 0;
    EACH (each, *all) {
        if (each->share != NO_SHARE)
            continue;
        sheet_begin_run(&theirs, (sheet_run){row++, each->column, 1, .rulings = &open});
        each->share = share_of(column_at(sheet_for_run(&theirs, &share), 0));
    }
}

static void add_inputs(pair_table *table, sheet *sheet) {
    arena *scratch = &sheet->world->scratch;
    pair_table_reserve_inputs(table, scratch, BUDGET_INPUTS);
    for (int i = 0; i < BUDGET_INPUTS; i++) {
        value_scope scope = i == BUDGET_SHARE ? OF_PAIR : OF_TARGET;
        sheet_charge_record(sheet, scope);
        pair_table_add_input(table, scratch, budget_input_words[i], scope);
    }
}

void shares_begin(workspace *work, const batch *batch, pair_table *table, sheet *sheet) {
    arena *scratch = &work->world->scratch;
    uint32_t columns = table->targets.count,
             *first_columns = TAKE(scratch, uint32_t, work->views.count);
    for (uint32_t i = columns; --i;)
        first_columns[view_of_column(work, table, i)] = i;
    holders all = list_holders(work, first_columns);
    fill_in_shares(batch, sheet, &all);
    int64_t *given = TAKE(scratch, int64_t, 2 * (size_t)columns), *by_others = given + columns;
    EACH (each, all) {
        given[each->column] = MIN(given[each->column] + each->share, AMOUNT_MAX);
        if (each->is_other)
            by_others[each->column] = MIN(by_others[each->column] + each->share, AMOUNT_MAX);
    }
    array_free(all);

    formula bound = sheet_bind(sheet, &batch->budget->need);
    number_column needs = sheet_for_all(sheet, &bound);
    budget_charge_bytes(work->world->budget, (int64_t)SHARE_BYTES * table->count);
    work->shares = TAKE(scratch, int64_t, table->count);
    work->unmet = TAKE(scratch, int64_t, work->views.count);
    add_inputs(table, sheet);
    for (uint32_t i = 1; i < columns; i++) {
        uint32_t view = view_of_column(work, table, i), first = first_columns[view];
        int64_t need = share_of(column_at(needs, first));
        work->unmet[view] = need - given[first];
        table->inputs.items[BUDGET_NEED].values[i] = input_pack(need);
        table->inputs.items[BUDGET_GIVEN].values[i] = input_pack(given[first]);
        table->inputs.items[BUDGET_MET].values[i] = !need                      ? MET_FOR_NO_NEED
                                                    : by_others[first] >= need ? MET_BY_OTHERS
                                                    : given[first] >= need     ? MET_EARLIER
                                                                               : UNMET;
    }
}

void shares_take_run(workspace *work, const pair_run *run, uint32_t first, number_column shares) {
    int32_t *record = run->table->inputs.items[BUDGET_SHARE].values + first;
    budget_charge(work->world->budget, run->count);
    for (uint32_t pair = 0; pair < run->count; pair++) {
        int64_t share = run_is_open(run, pair) ? share_of(column_at(shares, pair)) : 0;
        work->shares[first + pair] = share;
        record[pair] = input_pack(share);
    }
}

void shares_end(const workspace *work, pair_table *table) {
    int32_t *met = table->inputs.items[BUDGET_MET].values;
    for (uint32_t i = 1; i < table->targets.count; i++)
        if (met[i] == UNMET && work->unmet[view_of_column(work, table, i)] <= 0)
            met[i] = MET_IN_BATCH;
}
