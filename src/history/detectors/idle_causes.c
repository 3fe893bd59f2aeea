/* Whether what stopped a unit was a fault. Its cause is the one that why gives (why_cause.h). */
#include "history/detectors/idleness.h"

#include "engine/state/state.h"

enum {
    CROWD_OF_WAITERS = 3
};

static fault lack_of_room(inspector *inspector, const session_view *session, cause_pair full) {
    return (fault){origin_of(inspector, session->from.session_number,
                             inspector_name(inspector, full.batch_name)),
                   inspector_name(inspector, full.target),
                   !full.held_by_others    ? FAULT_OWN_ROOM
                   : full.filled_by_others ? FAULT_OTHERS_ROOM
                                           : FAULT_SHARED_ROOM,
                   .by_design = full.by_budget, .by_budget = full.by_budget};
}

/* Targets are invalid once the enemies are dead, and a pair that cools down is restart_loop's. */
static fault fault_of(inspector *inspector, const session_view *session, const cause *found,
                      bool others_work) {
    cause_pair pair = found->pair;
    if (found->progress == GOT_ASSIGNED && found->denied.batch != NO_INDEX) {
        fault denied = lack_of_room(inspector, session, found->denied);
        denied.fallback = true;
        return denied;
    }
    if (found->progress == GOT_FULL)
        return lack_of_room(inspector, session, pair);
    if (found->progress == GOT_UNIT_FILTERED && others_work)
        return (fault){session->from, 0, FAULT_FILTERED,
                       .by_design = !session->filters_only_by_role};
    bool mistaken = pair.verdict == VERDICT_NO_COMMAND || pair.verdict == VERDICT_WRONG_TARGET_TYPE,
         chosen = pair.verdict == VERDICT_OK || pair.verdict == VERDICT_BELOW_MIN_SCORE ||
                  pair.verdict == VERDICT_CANNOT_OBEY;
    if (found->progress == GOT_ASSIGNED || pair.column == NO_INDEX || pair.blocked ||
        !(mistaken || chosen))
        return (fault){0};
    return (fault){origin_of(inspector, session->from.session_number,
                             inspector_name(inspector, pair.batch_name)),
                   0, FAULT_VERDICT, (int32_t)pair.verdict, .by_design = chosen};
}

typedef struct {
    word id;
    bool picked, aimed; /* at an actor */
    stance stance;
} member;

/* Gives how many are in no table, and so have no id yet. */
static uint32_t list_members(const evaluation_view *evaluation, member *all, uint32_t count,
                             bool *any_picked) {
    uint32_t unnamed = count;
    EACH (table, evaluation->tables) {
        EACH (row, table->units) {
            if (row->position >= count)
                continue;
            member *each = &all[row->position];
            unnamed -= !each->id;
            each->id = row->id->hash;
            if (row->pick != NO_INDEX) {
                *any_picked = each->picked = true;
                each->aimed = table->targets.items[row->pick].actor;
            }
        }
    }
    return unnamed;
}

static status rank(inspector *inspector, const evaluation_view *evaluation, cause_source *source,
                   uint32_t position, member *each, bool others_work, error *error) {
    cause found = {.progress = GOT_ASSIGNED, .order = evaluation->key.tick, .denied = {NO_INDEX}};
    if (!each->aimed)
        TRY(cause_of_member(source, position, &found, error));
    const figure *unit =
        found.progress == GOT_UNIT_FILTERED ? figure_of(inspector, each->id) : NULL;
    bool under_orders = unit && unit->deed.number && !unit->deed.from.session_number;
    each->stance =
        (stance){evaluation->key.session_number, evaluation->key.tick, found.order, found.progress};
    if (!each->aimed && !under_orders)
        each->stance.fault = fault_of(inspector, evaluation->session, &found, others_work);
    return STATUS_OK;
}

status stances_find(inspector *inspector, records *units, const evaluation_view *evaluation,
                    stance_taker *take, error *error) {
    uint32_t count = (uint32_t)MIN((uint64_t)evaluation->session->units, ACTORS_MAX), waiting = 0;
    arena_mark mark = arena_here(&inspector->scratch);
    member *all = TAKE(&inspector->scratch, member, count);
    bool any_picked = false;
    word_list pool = {0};
    if (list_members(evaluation, all, count, &any_picked))
        TRY(inspector_pool(inspector, evaluation, &pool, error));
    cause_source source = {&inspector->causes, evaluation->key, evaluation->tables,
                           evaluation->session->capped};
    status status = STATUS_OK;
    for (uint32_t i = 0; !status && i < count; i++) {
        all[i].id = i < pool.count ? pool.items[i] : all[i].id;
        status = rank(inspector, evaluation, &source, i, &all[i], any_picked, error);
        waiting += fault_is_of_room(&all[i].stance.fault) && !all[i].stance.fault.fallback;
    }
    for (uint32_t i = 0; !status && i < count; i++) {
        all[i].stance.most_wait = waiting >= CROWD_OF_WAITERS && 2 * waiting > count;
        take(inspector, units, all[i].id, &all[i].stance);
    }
    json_decref(source.targets);
    arena_reset(&inspector->causes.arena);
    arena_rewind(&inspector->scratch, mark);
    return status;
}
