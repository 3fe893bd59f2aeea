/* What was true on the tick that was asked about, which the last evaluation may not know: who was
 * dead or gone, what orders the unit had, and whether it was free again.
 *
 * The first of those that is the real reason takes the answer over, and what the evaluation said
 * moves to `evaluated`. One that is only also true adds a sentence. */
#include "history/why/why_present.h"

#include "history/common/columns.h"
#include "store/worlds/journal.h"

#include <inttypes.h>

enum {
    RECENT_TICKS = 600 /* for which a lost order is remembered; requests have no index by unit */
};

static void state(present *job, bool is_reason, const char *code, const char *setting,
                  const char *sentence) {
    if (is_reason && !job->settled)
        why_say(job->at, code, setting, "%s", sentence);
    else
        why_add(job->at, "%s", sentence);
    job->settled |= is_reason;
}

static bool is_dead(const json_t *actor) {
    return json_integer_at(actor, "dead");
}

static status tell_absence(present *job, const subject_state *actor, error *error) {
    inquiry *at = job->at;
    json_t *absence;
    if (!actor->id || actor->now)
        return STATUS_OK;
    TRY(why_read_absence(at, actor->id, &absence, error));
    const char *fate = why_name_absence(at, absence);
    if (actor->side == SIDE_UNIT && at->cause.progress <= GOT_NOT_IN_POOL)
        return FAIL(error, STATUS_NOT_FOUND, "unknown_actor",
                    "world %" PRId64 " had no actor named \"%s\" on tick %" PRId64 "; it %s",
                    at->question.world, actor->id, at->question.tick, fate);
    state(job, true, actor->side == SIDE_UNIT ? "unit_absent" : "target_absent",
          json_is_integer(json_object_get(absence, "spawn_tick")) ? "spawn" : "despawn",
          why_text(at, "%s %s.", actor->id, fate));
    return STATUS_OK;
}

/* Some commands are for the dead. Death is no reason where the evaluation knew of it and still had
 * a candidate, or where the unit is at that very work. */
static void tell_death(present *job, const subject_state *actor) {
    inquiry *at = job->at;
    if (!is_dead(actor->now))
        return;
    bool allowed = is_dead(actor->then) && at->cause.progress >= GOT_FULL,
         at_it = job->running && why_is_asked(&at->question, job->command);
    state(job, !allowed && !at_it, actor->side == SIDE_UNIT ? "unit_dead" : "target_dead",
          why_text(at, "actors/%s/tags", actor->id), why_text(at, "%s is dead.", actor->id));
}

static void tell_queued(present *job, bool of_target) {
    inquiry *at = job->at;
    size_t count = json_array_size(job->queue), place = 0;
    while (of_target && place < count &&
           !why_is_asked(&at->question, json_array_get(job->queue, place)))
        place++;
    json_t *order = json_array_get(job->queue, place);
    if (!order)
        return;
    bool replacement = json_is_true(json_object_get(order, "replacement"));
    const char *current = json_text_at(job->command, "command");
    json_put(order, "place", json_integer((json_int_t)place));
    json_object_set(at->answer, "queued", order);
    state(job, of_target, "order_queued",
          replacement ? why_text(at, "commands/%s/cancelable", current) : "enqueue",
          why_text(at, "%s's order to %s is queued, %zu of %zu, behind %s%s.", at->question.unit,
                   why_name_order(at, order), place + 1, count, why_name_order(at, job->command),
                   replacement ? ", which can't be canceled" : ""));
}

/* A session replaces a manual order if it can. So where one has evaluated since, and had its own
 * reason to leave the asked target alone, that reason stands. */
static void tell_manual(present *job) {
    inquiry *at = job->at;
    if (!job->running || !json_integer_at(job->command, "manual"))
        return;
    int64_t start = json_integer_at(job->command, "start_tick");
    bool stands = job->targeted && !why_is_asked(&at->question, job->command) &&
                  at->cause.from.tick >= start && at->cause.progress > GOT_DROPPED &&
                  !at->cause.busy;
    json_t *order = json_copy(job->command);
    static const char *const unsaid[] = {"manual", "end_tick", "result", "reason"};
    for (size_t i = 0; i < COUNT_OF(unsaid); i++)
        json_object_del(order, unsaid[i]);
    json_put(at->answer, "manual", order);
    state(job, !stands, "manual_order", "issue",
          why_text(at, "%s is on a manual order to %s, from tick %" PRId64 ".", at->question.unit,
                   why_name_order(at, order), start));
}

/* The last that came of an order for the target, if that was its loss. With no target, the last
 * order that was lost since the latest command began. */
static status find_lost_order(present *job, int64_t from, int64_t to, json_t **out, error *error) {
    inquiry *at = job->at;
    json_t *found = why_keep(at, json_object()), *order;
    size_t i;
    TRY(columns_put_all(found, "orders", at->db, "why_orders",
                        CELLS(int_cell(at->question.world), text_cell(at->question.unit),
                              int_cell(to), int_cell(from)),
                        &execution_reply, error));
    json_array_foreach (json_object_get(found, "orders"), i, order) {
        if (job->targeted ? why_is_asked(&at->question, order) : json_integer_at(order, "lost")) {
            *out = order;
            break;
        }
    }
    return STATUS_OK;
}

static status tell_lost_order(present *job, error *error) {
    inquiry *at = job->at;
    int64_t tick = at->question.tick, start = json_integer_at(job->command, "start_tick"),
            last = MAX(start, json_integer_at(job->command, "end_tick"));
    /* What one manual order replaced is no news to whoever gave it. */
    int64_t since = start + json_integer_at(job->command, "manual"),
            from = MAX(tick - RECENT_TICKS, job->targeted ? 0 : since);
    json_t *order = NULL;
    if (job->running && why_is_asked(&at->question, job->command))
        return STATUS_OK;
    TRY(find_lost_order(job, from, tick, &order, error));
    if (!order && !job->running && last < from) /* however long ago, as it has done nothing since */
        TRY(find_lost_order(job, last, last, &order, error));
    if (!json_integer_at(order, "lost"))
        return STATUS_OK;
    json_object_del(order, "lost");
    json_object_set(at->answer, "dropped_order", order);
    /* Where a session could have sent the unit all the same, its reason for not doing so stands. */
    progress got = at->cause.progress;
    bool is_reason = got <= GOT_NO_TARGET_IN_POOL && !json_object_get(at->answer, "query");
    is_reason |= job->targeted && json_integer_at(order, "tick") >= at->cause.from.tick &&
                 got != GOT_FULL && got != GOT_ASSIGNED;
    const char *result = json_text_at(order, "result");
    state(job, is_reason, "order_dropped", "issue",
          why_text(at, "%s's order to %s %s%s on tick %" PRId64 ".", at->question.unit,
                   why_name_order(at, order), text_equal(result, "failed") ? "" : "was ",
                   why_name_result(at, order), json_integer_at(order, "tick")));
    return STATUS_OK;
}

static status tell_waiting(present *job, error *error) {
    inquiry *at = job->at;
    if (job->settled || !job->seen || at->cause.deferred_tick >= 0)
        return STATUS_OK;
    bool ended = at->cause.progress == GOT_ASSIGNED && !job->lapsed;
    if (ended ? job->running : !job->changes)
        return STATUS_OK;
    evaluation_key from = job->seen->from;
    int64_t next = -1;
    TRY(database_integer(at->db, "why_next_evaluation",
                         CELLS(int_cell(at->question.world), int_cell(from.session_number),
                               int_cell(at->question.tick)),
                         &next, error));
    json_put(at->answer, "next_evaluation_tick", next < 0 ? json_null() : json_integer(next));
    const char *waits = why_text(at, "%s is waiting for the next evaluation%s.", at->question.unit,
                                 next < 0 ? "" : why_text(at, ", on tick %" PRId64, next));
    state(job, job->lapsed, "waiting", "plan/interval",
          ended ? waits
                : why_text(at, "Since the evaluation on tick %" PRId64 ", %s. %s", from.tick,
                           job->changes, waits));
    return STATUS_OK;
}

/* With no target asked about, the one that the answer names may have died. */
static status add_named_death(present *job, error *error) {
    inquiry *at = job->at;
    const char *named = json_text_at(json_object_get(at->answer, "pair"), "target");
    json_t *actor;
    if (job->targeted || !named || json_object_get(at->answer, "evaluated"))
        return STATUS_OK;
    TRY(why_read_actor(&at->reader, named, at->question.tick, &actor, error));
    if (is_dead(why_keep(at, actor)))
        why_add(at, "%s is dead.", named);
    return STATUS_OK;
}

/* For a unit in no pool, any session may be the one that hasn't seen it yet. */
static const cause *find_seen(const inquiry *at) {
    if (at->cause.progress != GOT_NOT_IN_POOL)
        return at->cause.from.tick < 0 ? NULL : &at->cause;
    const cause *oldest = NULL;
    EACH (each, at->causes.sessions)
        if (!oldest || each->from.tick < oldest->from.tick)
            oldest = each;
    return oldest;
}

static status read_orders(present *job, error *error) {
    inquiry *at = job->at;
    cell world = int_cell(at->question.world), tick = int_cell(at->question.tick);
    int64_t checkpoint;
    TRY(columns_first(at->db, "why_command", CELLS(world, text_cell(at->question.unit), tick),
                      &execution_reply, &job->command, error));
    job->running = why_keep(at, job->command) && !json_text_at(job->command, "result");
    if (!job->running)
        return STATUS_OK;
    TRY(journal_checkpoint_before(at->db, world.integer, tick.integer, &checkpoint, error));
    json_t *orders;
    cell actor = int_cell(json_integer_at(job->actors[SIDE_UNIT].now, "actor"));
    TRY(columns_first(at->db, "state_orders", CELLS(world, tick, int_cell(checkpoint), actor),
                      &actor_reply, &orders, error));
    job->queue = json_object_get(why_keep(at, orders), "queue");
    return STATUS_OK;
}

status why_read_present(inquiry *at, present *out, error *error) {
    *out = (present){at,
                     {{at->question.unit, SIDE_UNIT}, {at->question.target, SIDE_TARGET}},
                     find_seen(at),
                     .targeted = why_has_target(&at->question)};
    for (side side = 0; side < SIDES; side++)
        TRY(why_read_subject(out, &out->actors[side], error));
    TRY(read_orders(out, error));
    TRY(why_find_changes(out, error));
    at->stale = out->changes != NULL;
    return STATUS_OK;
}

status why_tell_present(present *job, error *error) {
    inquiry *at = job->at;
    job->settled = json_is_null(json_object_get(at->answer, "ended"));
    for (side side = 0; side < SIDES; side++) {
        TRY(tell_absence(job, &job->actors[side], error));
        tell_death(job, &job->actors[side]);
    }
    bool at_it = job->running && why_is_asked(&at->question, job->command);
    if (job->targeted && !at_it)
        tell_queued(job, true);
    tell_manual(job);
    if (!job->targeted)
        tell_queued(job, false);
    if (!json_object_get(at->answer, "queued") || !job->targeted)
        TRY(tell_lost_order(job, error));
    TRY(add_named_death(job, error));
    return tell_waiting(job, error);
}
