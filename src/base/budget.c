#include "base/budget.h"

#include "base/memory.h"

static spending sum(spending a, spending b) {
    return (spending){a.work + b.work, a.bytes + b.bytes};
}

static void set_ceiling(budget *budget, spending ceiling) {
    budget->ceiling = ceiling;
    budget->out_past = budget->spent.bytes > ceiling.bytes ? -1 : ceiling.work;
}

void budget_open(budget *opened, spending whole) {
    spending ceiling = {CEILING_BUDGETS * whole.work, CEILING_BUDGETS * whole.bytes};
    *opened = (budget){whole, .share = ceiling};
    set_ceiling(opened, ceiling);
}

void budget_begin_step(budget *budget) {
    spending whole = budget->whole, spent = budget->spent;
    budget->share = (spending){MAX(whole.work, spent.work + whole.work / STEP_SHARES),
                               MAX(whole.bytes, spent.bytes + whole.bytes / STEP_SHARES)};
}

spending budget_begin_piece(budget *budget) {
    spending outer = budget->ceiling, own = sum(budget->spent, budget->whole);
    set_ceiling(budget, (spending){MIN(outer.work, own.work), MIN(outer.bytes, own.bytes)});
    return outer;
}

static bool admits_up_to(budget *budget, spending limit) {
    bool admits = budget->spent.work <= limit.work && budget->spent.bytes <= limit.bytes &&
                  !budget_is_out(budget);
    budget->cut |= !admits;
    return admits;
}

bool budget_end_piece(budget *budget, spending outer_ceiling) {
    bool fitted = admits_up_to(budget, budget->ceiling);
    set_ceiling(budget, outer_ceiling);
    return fitted;
}

bool budget_admits(budget *budget) {
    return admits_up_to(budget, budget->share);
}

bool budget_admits_more(budget *budget, spending before) {
    return admits_up_to(budget, sum(before, budget->whole));
}

bool budget_could_hold(budget *budget, int64_t bytes) {
    budget->cut |= bytes > budget->whole.bytes;
    return bytes <= budget->whole.bytes;
}
