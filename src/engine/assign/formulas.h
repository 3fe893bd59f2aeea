/* A batch's expressions, and those of the commands that its pairs resolve to: conditions rule pairs
 * out, and named terms add to their scores (rules F3 and F4). */
#pragma once

#include "engine/assign/judge.h"
#include "engine/expression/sheet.h"

/* Those of one batch of one evaluation. It lives in the world's scratch. */
typedef struct formulas formulas;

/* If not, they needn't begin until a run's command has some expression. */
bool formulas_are_needed(const world *world, const batch *batch);
/* Adds the batch's named terms to a table that has the usual ones, and works out its budget. */
formulas *formulas_begin(workspace *work, const batch *batch, pair_table *table);
/* For a run whose first pair is the table's `first`, once every other rule has had its say. */
void formulas_judge_run(formulas *all, const pair_run *run, const unit_row *row, uint32_t first);
/* Gives the table the inputs that were read. */
void formulas_end(formulas *all);
