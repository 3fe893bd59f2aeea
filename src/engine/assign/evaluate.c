/* An evaluation, stage by stage. Nothing changes until its commit, so one that turns out too large
 * can be given up. */
#include "engine/assign/evaluate.h"

#include "engine/assign/workspace.h"
#include "engine/state/state.h"

const char *const update_result_words[] = {"completed", "deferred", NULL};

void workspace_destroy(workspace *work) {
    if (!work)
        return;
    array_free(work->members);
    array_free(work->dropped);
    array_free(work->views);
    array_free(work->selections);
    array_free(work->refusals);
    array_free(work->clocks);
    index_free(&work->seen);
    ruling_set_free(&work->rulings);
    memory_free(work);
}

typedef struct {
    uint64_t pairs, members;
} cost;

static const char *excess(cost spent, cost more) {
    if (spent.pairs + more.pairs > TICK_PAIRS_MAX)
        return "too_many_pairs";
    return spent.members + more.members > TICK_MEMBERS_MAX ? "pools_too_large" : NULL;
}

/* Everything before the commit. It stops as soon as it knows what the limits make of it. */
static cost decide(workspace *work, const plan *plan, cost spent) {
    arena *scratch = &work->world->scratch;
    evaluation *facts = &work->facts;
    cost own = {0};
    work->selections.count = work->refusals.count = work->clocks.count = 0;
    work->excess = NULL;
    for (side side = 0; side < SIDES; side++) {
        const pool *pool = &facts->pools[side];
        gather_pool(work, side, work->session->sources[side]->value);
        own.members +=
            pool->dropped.count + (uint64_t)pool->members.count * (plan->batches.count + 1);
    }
    if (excess((cost){0}, own) || budget_is_out(work->world->budget))
        return own;

    views_prepare(work);

    work->selected = TAKE(scratch, bool, facts->pools[SIDE_UNIT].members.count);
    facts->batches.items = TAKE(scratch, batch_facts, plan->batches.count);
    EACH (batch, plan->batches) {
        batch_facts *out = &facts->batches.items[facts->batches.count++];
        narrow_batch(work, batch, out);
        uint64_t pairs = judge_count_pairs(work, batch, &out->pairs);
        own.pairs += pairs;
        /* Later batches' pairs depend on this one's selections, so only the last can be skipped. */
        if (excess(facts->batches.count == plan->batches.count ? spent : (cost){0}, own) ||
            budget_is_out(work->world->budget))
            break;
        judge_pairs(work, batch, out, (uint32_t)pairs);
        if (work->world->waits - work->session->waits.all.count + work->clocks.count > WAITS_MAX)
            work->excess = "too_many_waits";
        if (work->excess || budget_is_out(work->world->budget))
            break;
        select_pairs(work, batch, out);
    }
    return own;
}

static void conclude(world *world, session *session, evaluation facts) {
    session->due = session->was_deferred = facts.result == UPDATE_DEFERRED;
    if (facts.result == UPDATE_COMPLETED) {
        session->replan_count++;
        session->evaluated_us = world->time_us;
    }
    facts.session_number = session->number;
    facts.replan_count = session->replan_count;
    facts.context = session->context ? session->context->id : NULL;
    array_push(world->facts.evaluations, facts);
}

static void defer(world *world, session *session, const char *reason) {
    session_announce(world, session, EVENT_DEFERRED, reason);
    conclude(world, session, (evaluation){.result = UPDATE_DEFERRED});
}

/* Says whether the session is still running. If it `yields`, it has had its turn in this round. */
static bool evaluate(world *world, session *session, const plan *plan, bool yields, cost *spent) {
    if (session->squad)
        session_set_context(session, squad_leader(world, session->squad));
    if (world->updating || yields || !budget_admits(world->budget)) {
        defer(world, session, world->updating ? "world_update" : OVER_BUDGET);
        return true;
    }
    waits_settle(world, session);
    workspace *work = world->workspace;
    work->world = world;
    work->session = session;
    work->facts = (evaluation){.result = UPDATE_COMPLETED};
    arena_mark mark = arena_here(&world->scratch);
    uint64_t random = world->random;
    uint32_t runs = world->facts.tactics.runs.count;
    int64_t bytes_before = world->budget->spent.bytes;
    spending ceiling = budget_begin_piece(world->budget);
    cost own = decide(work, plan, *spent);

    const char *alone = work->excess ? work->excess : excess((cost){0}, own),
               *together = excess(*spent, own);
    bool fits = budget_end_piece(world->budget, ceiling);
    /* A commit can't stop half way, so there must be room for it to change every selection. */
    int64_t bytes = world->budget->spent.bytes - bytes_before +
                    (int64_t)work->selections.count * SELECTION_BYTES;
    if (!alone && !(fits && budget_could_hold(world->budget, bytes)))
        alone = OVER_BUDGET;
    if (alone || together) { /* as if its sources' queries had never run */
        arena_rewind(&world->scratch, mark);
        world->random = random;
        world->tactics.runs -= world->facts.tactics.runs.count - runs;
        world->facts.tactics.runs.count = runs;
    }
    if (alone) {
        session_end(world, session, alone);
    } else if (together) {
        defer(world, session, together);
    } else {
        *spent = (cost){spent->pairs + own.pairs, spent->members + own.members};
        views_commit(work);
        waits_replace(world, session, work->clocks.items, work->clocks.count);
        commit_selections(work);
        conclude(world, session, work->facts);
    }
    return !alone;
}

/* Sessions evaluate in start order. So when a tick had no room for some, the next begins at the
 * first of those, and the ones before it yield until the last has had its turn. */
void evaluate_due_sessions(world *world) {
    cost spent = {0};
    uint32_t *next_first = &world->rota_starts[ROTA_SESSIONS],
             first = *next_first < world->sessions.count ? *next_first : 0;
    *next_first = world->updating ? first : 0; /* then all are deferred, and nobody has a turn */
    world->evaluating = true;
    budget_begin_step(world->budget);
    for (uint32_t i = 0; i < world->sessions.count;) {
        session *running = world->sessions.items[i];
        const plan *plan = session_plan(world, running);
        running->became_available = false;
        bool due = running->due || world->time_us - running->evaluated_us >= plan->interval;
        bool yields = i < first;
        if (due && !evaluate(world, running, plan, yields, &spent))
            continue;
        if (due && running->was_deferred && !yields && !world->updating && !*next_first &&
            world->rules > RULES_1)
            *next_first = i;
        i++;
    }
    world->evaluating = false;
    waits_settle_all(world);
    views_tell_holders(world);
    EACH (running, world->sessions) {
        if ((*running)->replan_deferred)
            session_announce(world, *running, EVENT_DEFERRED, "reentrant");
        (*running)->due |= (*running)->replan_deferred;
        (*running)->replan_deferred = false;
    }
}
