/* A sheet evaluates expressions for some units against some targets, a column at a time.
 *
 * Whatever depends only on the unit, or only on the target, is worked out once for each, and an
 * input is read once however many expressions have it. What depends on both is worked out for one
 * *run* at a time: one unit's pairs with adjacent targets. A ray or a path is then read only for
 * the pairs that are open, and whose result it can change.
 *
 * Its memory is the world's scratch, and all that it does is charged to the tick. Once the budget
 * is out, its answers mean nothing. */
#pragma once

#include "engine/expression/columns.h"
#include "engine/expression/expression.h"

/* What the sheet has read of one input. */
typedef struct reading {
    const input_spec *input;
    double *values;  /* by unit, by target, or by pair of the run */
    int32_t *record; /* as input_pack, and by pair of the whole sheet; NULL if it keeps none */
    uint32_t run;    /* that `values` are for */
    double *numbers; /* by target, for aims */
    struct reading *next;
} reading;

typedef LIST(party) party_list;

/* The pairs of a run. Those whose `rulings` are `open` are the ones that matter. */
typedef struct {
    uint32_t unit, target, count;
    uint32_t pair; /* the first's place among the sheet's */
    const uint32_t *rulings;
    uint32_t open;
} sheet_run;

/* Set the first five, and leave the rest zero. */
typedef struct {
    world *world;
    const actor *context;      /* may be NULL */
    party_list units, targets; /* target 0 is "no target" */
    uint32_t pairs;            /* in all its runs; with 0, nothing is recorded */

    reading *readings, *last_reading; /* in the order that they were first needed */
    uint32_t reading_count;
    sheet_run run;
    uint32_t runs;
    double *places[3]; /* by target */
    struct spare *spares;
} sheet;

/* An expression on one sheet. */
typedef struct {
    const program *program;
    number_column *kept; /* by node */
    reading **readings;  /* by input */
} formula;

/* How many values a scope has; for OF_PAIR, the most that a run has. */
static inline uint32_t sheet_count(const sheet *sheet, value_scope scope) {
    return scope == OF_BATCH ? 1 : scope == OF_UNIT ? sheet->units.count : sheet->targets.count;
}

/* Charges for recording one more term or input, and gives how many values it has. */
int64_t sheet_charge_record(const sheet *sheet, value_scope scope);

formula sheet_bind(sheet *sheet, const expression *compiled);
void sheet_begin_run(sheet *sheet, sheet_run run);

static inline value_scope formula_scope(const formula *bound) {
    return bound->program->root->scope;
}

/* One value, or one for each unit or target, as its scope is. It must not be OF_PAIR. */
number_column sheet_for_all(sheet *sheet, formula *bound);
/* A value for each pair of the run, valid until the next call. */
number_column sheet_for_run(sheet *sheet, formula *bound);

/* The first of a command's conditions that one unit and one target fail, or NULL (F3). */
const name *conditions_fault(world *world, const named_expressions *conditions, party unit,
                             const party *target);
