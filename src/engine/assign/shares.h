/* A batch's `budget`: a target takes more units only while its holders' shares come to less than
 * its need (rule F5). Amounts are ten-thousandths, and never negative.
 *
 * This works out what each bucket still needs, and each pair's share. allocation_pick takes the one
 * from the other. */
#pragma once

#include "engine/assign/judge.h"
#include "engine/expression/sheet.h"

/* Sets the workspace's `unmet` and `shares`, and gives the table its BUDGET_INPUTS. */
void shares_begin(workspace *work, const batch *batch, pair_table *table, sheet *sheet);
/* Keeps the shares of a run's open pairs. */
void shares_take_run(workspace *work, const pair_run *run, uint32_t first, number_column shares);
/* Once the allocator has picked, notes the targets whose needs it met. */
void shares_end(const workspace *work, pair_table *table);
