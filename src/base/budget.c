#include "base/budget.h"

#include "base/memory.h"

static spending sum(spending a, spending b) {
    return (spending){a.work + b.work, a.bytes + b.bytes};
}

void budget_open(budget *opened, spending whole) {
    spending ceiling = {CEILING_BUDGETS * whole.work, CEILING_BUDGETS * whole.bytes};
    *opened = (budget){whole, .share = ceiling, .ceiling = ceiling};
}

void budget_begin_step(budget *budget) {
    spending whole = budget->whole, spent = budget->spent;
    budget->share = (spending){MAX(whole.work, spent.work + whole.work / STEP_SHARES),
                               MAX(whole.bytes, spent.bytes + whole.bytes / STEP_SHARES)};
}

spending budget_begin_piece(budget *budget) {
    spending outer = budget->ceiling, own = sum(budget->spent, budget->whole);
    budget->ceiling = (spending){MIN(outer.work, own.work), MIN(outer.bytes, own.bytes)};
    return outer;
}

static bool admits_up_to(budget *budget, spending limit) {
    bool admits = !spending_exceeds(budget->spent, limit) && !budget_is_out(budget);
    budget->cut |= !admits;
    return admits;
}

bool budget_end_piece(budget *budget, spending outer_ceiling) {
    bool fitted = admits_up_to(budget, budget->ceiling);
    budget->ceiling = outer_ceiling;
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
