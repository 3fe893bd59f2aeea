/* Runs a batch's allocator on its scored pairs, and keeps the picks for the commit (rule E7). Each
 * pick uses up its unit, and a place at its target, for the later batches. If nothing is picked,
 * the batch's result names the first stage that came up empty (rule E8). */
#include "engine/assign/allocator.h"
#include "engine/assign/capacity.h"
#include "engine/assign/shares.h"
#include "engine/assign/workspace.h"
#include "engine/state/state.h"

static const shape *const allocators[] = {&greedy_allocator, &spread_allocator, &optimal_allocator,
                                          &quota_allocator, NULL};
const shape allocator_shape = {SHAPE_CHOICE, "type", "allocator", .choices = allocators,
                               .extension = MUSTER_ALLOCATOR};

const char *const batch_result_words[] = {
    "assigned",    "no_units",         "all_claimed", "units_filtered",
    "no_targets",  "targets_filtered", "no_command",  "no_valid_candidate",
    "no_capacity", "not_selected",     NULL};

static int32_t room_in(const workspace *work, const batch *batch, uint32_t number) {
    const bucket_view *view = &work->views.items[number];
    int32_t limit = views_limit(view, batch);
    if (number && work->unmet && work->unmet[number] <= 0)
        return 0;
    return limit == LIMIT_UNLIMITED ? ROOM_UNLIMITED : MAX(limit - view->held - view->taken, 0);
}

static allocation pose(workspace *work, const batch *batch, const batch_facts *out) {
    arena *scratch = &work->world->scratch;
    const pair_table *table = &out->pairs;
    allocation problem = {
        .scratch = scratch,
        .budget = work->world->budget,
        .units = table->units.count,
        .buckets = work->views.count,
        .rows = table->units.items,
        .bucket = work->buckets,
        .score = table->scores,
        .share = work->shares,
        .unmet = work->unmet,
        .table = table,
        .pools = work->facts.pools,
        .room = TAKE(scratch, int32_t, work->views.count),
        .load = TAKE(scratch, int32_t, work->views.count),
        .pick = TAKE(scratch, uint32_t, table->units.count),
    };
    for (uint32_t i = 0; i < problem.buckets; i++) {
        problem.room[i] = room_in(work, batch, i);
        problem.load[i] = work->views.items[i].held + work->views.items[i].taken;
    }
    for (uint32_t unit = 0; unit < problem.units; unit++)
        problem.pick[unit] = NO_INDEX;
    return problem;
}

static request request_of(const pair_table *table, const unit_row *row, uint32_t pair) {
    const ruling *ruling = &table->rulings.items[table->ruling[pair]];
    const target_column *aimed = &table->targets.items[table->column[pair]];
    return (request){row->id,         ruling->command, aimed->actor,
                     ruling->variant, aimed->location, aimed->located};
}

static void note_refusal(workspace *work, const pair_table *table, const pick *refused) {
    commit made = {table->batch, .outcome = OUTCOME_REJECTED,
                   .reason = world_word(work->world, refused->reason),
                   .rank = (int64_t)BATCHES_MAX * ACTORS_MAX + work->refusals.count};
    if (refused->pair < table->count)
        made.request = request_of(table, &table->units.items[refused->unit], refused->pair);
    array_push(work->refusals, made);
}

static void take_pick(workspace *work, const batch *batch, batch_facts *out, unit_row *row,
                      uint32_t pair) {
    const pair_table *table = &out->pairs;
    uint32_t view = view_of_column(work, table, table->column[pair]);
    row->pick = table->column[pair];
    work->selected[row->position] = true;
    work->views.items[view].taken += view != 0;
    out->selected++;
    array_push(work->selections,
               (selection){
                   .unit = work->facts.pools[SIDE_UNIT].members.items[row->position].actor,
                   .batch = batch,
                   .request = request_of(table, row, pair),
                   .view = view,
                   .score = table->scores[pair],
                   .share = work->shares && view ? work->shares[pair] : NO_SHARE,
                   .rank = (out - work->facts.batches.items) * ACTORS_MAX + row->position,
               });
}

static batch_result why_empty(const workspace *work, const batch_facts *batch,
                              const allocation *problem) {
    const pair_table *table = &batch->pairs;
    if (!work->facts.pools[SIDE_UNIT].members.count)
        return BATCH_NO_UNITS;
    if (!batch->after[SIDE_UNIT])
        return batch->before[SIDE_UNIT] ? BATCH_UNITS_FILTERED : BATCH_ALL_CLAIMED;
    if (!table->count)
        return batch->before[SIDE_TARGET] ? BATCH_TARGETS_FILTERED : BATCH_NO_TARGETS;
    if (!batch->candidates) {
        EACH (ruling, table->rulings)
            if (ruling->verdict != VERDICT_NO_COMMAND)
                return BATCH_NO_VALID_CANDIDATE;
        return BATCH_NO_COMMAND;
    }
    for (uint32_t pair = 0; pair < table->count; pair++)
        if (problem->bucket[pair] != NO_INDEX && problem->room[problem->bucket[pair]] > 0)
            return BATCH_NOT_SELECTED;
    return BATCH_NO_CAPACITY;
}

void select_pairs(workspace *work, const batch *batch, batch_facts *out) {
    choice allocator =
        batch->allocator.shape ? batch->allocator : (choice){&greedy_allocator, NULL};
    out->allocator = choice_name(&allocator);
    allocation problem = pose(work, batch, out);
    if (out->candidates && !budget_is_out(problem.budget))
        ((const muster_allocator *)choice_table(&allocator))
            ->allocate(&(muster_call){work->world, work->session->context, allocator.settings},
                       &problem);
    EACH (refused, problem.refused)
        note_refusal(work, &out->pairs, refused);
    array_free(problem.refused);
    for (uint32_t unit = 0; unit < problem.units; unit++)
        if (problem.pick[unit] != NO_INDEX)
            take_pick(work, batch, out, &out->pairs.units.items[unit], problem.pick[unit]);
    if (work->unmet)
        shares_end(work, &out->pairs);
    out->result = out->selected ? BATCH_ASSIGNED : why_empty(work, out, &problem);
}
