/* Chooses the units and targets that one batch will pair (rule E2). It starts from every target in
 * the pool, and every unit that no earlier batch selected and no other session holds, and then
 * applies the batch's filters. Pool order is kept, and each drop is recorded under the first filter
 * that failed. */
#include "engine/assign/filter.h"
#include "engine/assign/workspace.h"
#include "engine/state/state.h"

static position_list make_room(workspace *work, uint32_t count) {
    return (position_list){TAKE(&work->world->scratch, uint32_t, count), 0};
}

static position_list unclaimed_units(workspace *work, batch_facts *out) {
    const pool *units = &work->facts.pools[SIDE_UNIT];
    position_list left = make_room(work, units->members.count);
    out->claimed = make_room(work, units->members.count);
    for (uint32_t i = 0; i < units->members.count; i++) {
        const session *holder = units->members.items[i].actor->assignment.session;
        position_list *list =
            work->selected[i] || (holder && holder != work->session) ? &out->claimed : &left;
        list->items[list->count++] = i;
    }
    return left;
}

static position_list all_targets(workspace *work) {
    uint32_t count = work->facts.pools[SIDE_TARGET].members.count;
    position_list all = make_room(work, count);
    for (; all.count < count; all.count++)
        all.items[all.count] = all.count;
    return all;
}

static position_list apply_filters(workspace *work, side side, const choice_list *filters,
                                   position_list left, batch_facts *out) {
    const pool_member *members = work->facts.pools[side].members.items;
    uint32_t *next_dropped = make_room(work, left.count).items; /* each is dropped at most once */
    out->before[side] = left.count;
    for (uint32_t number = 0; number < filters->count && !budget_is_out(work->world->budget);
         number++) {
        const choice *filter = &filters->items[number];
        const muster_filter *table = choice_table(filter);
        muster_call call = {work->world, work->session->context, filter->settings};
        filter_count count = {side, number, left.count, .type = choice_name(filter),
                              .dropped.items = next_dropped};
        budget_charge(work->world->budget, INT64_C(4) * count.before);
        for (uint32_t i = 0; i < count.before; i++) {
            if (table->passes(&call, &members[left.items[i]]))
                left.items[count.after++] = left.items[i];
            else
                count.dropped.items[count.dropped.count++] = left.items[i];
        }
        left.count = count.after;
        next_dropped += count.dropped.count;
        out->filters.items[out->filters.count++] = count;
    }
    out->after[side] = left.count;
    return left;
}

static void fill_units(workspace *work, position_list units, pair_table *table) {
    table->units.items = TAKE(&work->world->scratch, unit_row, units.count);
    EACH (position, units) {
        const actor *unit = work->facts.pools[SIDE_UNIT].members.items[*position].actor;
        table->units.items[table->units.count++] =
            (unit_row){unit->id, *position, .pick = NO_INDEX};
    }
}

static void fill_targets(workspace *work, const batch *batch, position_list targets,
                         pair_table *table) {
    table->targets.items = TAKE(&work->world->scratch, target_column, targets.count + 1);
    table->targets.count = 1;
    EACH (position, targets) {
        const pool_member *member = &work->facts.pools[SIDE_TARGET].members.items[*position];
        const bucket_view *view = &work->views.items[work->view_of[*position]];
        table->targets.items[table->targets.count++] = (target_column){
            .actor = member->target.actor,
            .source_tag = member->target.source_tag,
            .location = member->target.location,
            .located = member->target.has_location,
            .position = *position,
            .limit = views_limit(view, batch),
            .held = view->held,
            .taken = view->taken,
        };
    }
}

void narrow_batch(workspace *work, const batch *batch, batch_facts *out) {
    const pool *pools = work->facts.pools;
    budget_charge_bytes(
        work->world->budget,
        FACT_BYTES +
            FILTER_BYTES * ((int64_t)batch->unit_filters.count + batch->target_filters.count) +
            BATCH_MEMBER_BYTES *
                ((int64_t)pools[SIDE_UNIT].members.count + pools[SIDE_TARGET].members.count));
    *out = (batch_facts){batch->name, batch->intent, .pairs.batch = batch->name,
                         .pairs.min_score =
                             batch->has_min_score ? (int32_t)batch->min_score : INT32_MIN};
    out->filters.items = TAKE(&work->world->scratch, filter_count,
                              batch->unit_filters.count + batch->target_filters.count);
    position_list units = unclaimed_units(work, out), targets = all_targets(work);
    units = apply_filters(work, SIDE_UNIT, &batch->unit_filters, units, out);
    targets = apply_filters(work, SIDE_TARGET, &batch->target_filters, targets, out);
    fill_units(work, units, &out->pairs);
    fill_targets(work, batch, targets, &out->pairs);
}
