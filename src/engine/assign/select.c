/* E7 and E8: runs a batch's allocator, and says what came of the batch. */
#include "engine/assign/allocator.h"
#include "engine/assign/workspace.h"
#include "engine/world/state.h"

static const shape *const allocator_kinds[] = {&greedy_allocator.shape, &spread_allocator.shape,
                                               NULL};
const shape allocator_shape = {SHAPE_CHOICE, "type", "allocator", .choices = allocator_kinds};

const char *const batch_result_words[] = {
    "assigned",    "no_units",         "all_claimed", "units_filtered",
    "no_targets",  "targets_filtered", "no_command",  "no_valid_candidate",
    "no_capacity", "not_selected",     NULL};

static uint32_t view_of_column(const workspace *work, const pair_table *table, uint32_t column) {
    return column ? work->view_of[table->targets.items[column].position] : 0;
}

static int32_t room_in(const bucket_view *view) {
    return view->limit == LIMIT_UNLIMITED ? ROOM_UNLIMITED : view->limit - view->held - view->taken;
}

static allocation pose(workspace *work, const batch *batch, batch_facts *out) {
    arena *scratch = &work->world->scratch;
    const pair_table *table = &out->pairs;
    uint32_t *bucket = TAKE(scratch, uint32_t, table->count);
    for (uint32_t pair = 0; pair < table->count; pair++) {
        bool candidate = table->rulings.items[table->ruling[pair]].verdict == VERDICT_OK;
        bucket[pair] = candidate ? view_of_column(work, table, table->column[pair]) : NO_INDEX;
        out->candidates += candidate;
    }
    allocation job = {
        .settings = batch->allocator.settings,
        .scratch = scratch,
        .units = table->units.count,
        .buckets = work->views.count,
        .rows = table->units.items,
        .bucket = bucket,
        .score = table->terms[PAIR_SCORE],
        .room = TAKE(scratch, int32_t, work->views.count),
        .load = TAKE(scratch, int32_t, work->views.count),
        .pick = TAKE(scratch, uint32_t, table->units.count),
    };
    for (uint32_t i = 0; i < job.buckets; i++) {
        job.room[i] = room_in(&work->views.items[i]);
        job.load[i] = work->views.items[i].held + work->views.items[i].taken;
    }
    for (uint32_t unit = 0; unit < job.units; unit++)
        job.pick[unit] = NO_INDEX;
    return job;
}

static void take_pick(workspace *work, const batch *batch, batch_facts *out, unit_row *row,
                      uint32_t pair) {
    const pair_table *table = &out->pairs;
    const ruling *ruling = &table->rulings.items[table->ruling[pair]];
    const target_column *aimed = &table->targets.items[table->column[pair]];
    uint32_t view = view_of_column(work, table, table->column[pair]);
    row->pick = table->column[pair];
    work->selected[row->position] = true;
    work->views.items[view].taken += view != 0;
    out->selected++;
    array_push(work->selections,
               (selection){
                   .unit = work->facts.pools[SIDE_UNIT].members.items[row->position].actor,
                   .batch = batch,
                   .request = {row->id, ruling->command, aimed->actor, ruling->variant,
                               aimed->location, aimed->located},
                   .view = view,
                   .score = table->terms[PAIR_SCORE][pair],
                   .rank = (out - work->facts.batches.items) * ACTORS_MAX + row->position,
               });
}

static batch_result why_empty(const workspace *work, const batch_facts *batch,
                              const allocation *job) {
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
        if (job->bucket[pair] != NO_INDEX && room_in(&work->views.items[job->bucket[pair]]) > 0)
            return BATCH_NOT_SELECTED;
    return BATCH_NO_CAPACITY;
}

void select_pairs(workspace *work, const batch *batch, batch_facts *out) {
    const allocator_kind *kind =
        batch->allocator.shape ? (const allocator_kind *)batch->allocator.shape : &greedy_allocator;
    out->allocator = kind->shape.name;
    allocation job = pose(work, batch, out);
    if (out->candidates)
        kind->allocate(&job);
    for (uint32_t unit = 0; unit < job.units; unit++)
        if (job.pick[unit] != NO_INDEX)
            take_pick(work, batch, out, &out->pairs.units.items[unit], job.pick[unit]);
    out->result = out->selected ? BATCH_ASSIGNED : why_empty(work, out, &job);
}
