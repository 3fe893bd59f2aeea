/* What was true on the tick that was asked about, which the last evaluation may not know: who was
 * dead or gone, what orders the unit had, and whether it was free again.
 *
 * The first of those that is the real reason takes the answer over, and what the evaluation said
 * moves to `evaluated`. One that is only also true adds a sentence. */
#include "history/why/why_present.h"

#include "history/common/columns.h"
#include "history/why/why_expressions.h"
#include "store/worlds/journal.h"

#include <inttypes.h>

enum {
    RECENT_TICKS = 600 /* for which a lost order is remembered; requests have no index by unit */
};

static void state(present *moment, bool is_reason, const char *code, const char *setting,
                  const char *sentence) {
    if (is_reason && !moment->settled)
        why_say(moment->at, code, setting, "%s", sentence);
    else
        why_add(moment->at, "%s", sentence);
    moment->settled |= is_reason;
}

static bool is_dead(const json_t *actor) {
    return json_integer_at(actor, "dead");
}

static status tell_absence(present *moment, const subject_state *actor, error *error) {
    inquiry *at = moment->at;
    json_t *absence;
    if (!actor->id || actor->now)
        return STATUS_OK;
    TRY(why_read_absence(at, actor->id, &absence, error));
    const char *fate = why_name_absence(at, absence);
    if (actor->side == SIDE_UNIT && at->cause.progress <= GOT_NOT_IN_POOL)
        return FAIL(error, STATUS_NOT_FOUND, "unknown_actor",
                    "world %" PRId64 " had no actor named \"%s\" on tick %" PRId64 "; it %s",
                    at->question.world, actor->id, at->question.tick, fate);
    state(moment, true, actor->side == SIDE_UNIT ? "unit_absent" : "target_absent",
          json_is_integer(json_object_get(absence, "spawn_tick")) ? "spawn" : "despawn",
          why_text(at, "%s %s.", actor->id, fate));
    return STATUS_OK;
}

/* Some commands are for the dead. Death is no reason where the evaluation knew of it and still had
 * a candidate, or where the unit is at that very work. */
static void tell_death(present *moment, const subject_state *actor) {
    inquiry *at = moment->at;
    if (!is_dead(actor->now))
        return;
    bool allowed = is_dead(actor->then) && at->cause.progress >= GOT_FULL,
         at_it = moment->running && why_is_asked(&at->question, moment->command);
    state(moment, !allowed && !at_it, actor->side == SIDE_UNIT ? "unit_dead" : "target_dead",
          why_text(at, "actors/%s/tags", actor->id), why_text(at, "%s is dead.", actor->id));
}

static void tell_queued(present *moment, bool of_target) {
    inquiry *at = moment->at;
    size_t count = json_array_size(moment->queue), place = 0;
    while (of_target && place < count &&
           !why_is_asked(&at->question, json_array_get(moment->queue, place)))
        place++;
    json_t *order = json_array_get(moment->queue, place);
    if (!order)
        return;
    bool replacement = json_is_true(json_object_get(order, "replacement"));
    const char *current = json_text_at(moment->command, "command");
    json_put(order, "place", json_integer((json_int_t)place));
    json_object_set(at->answer, "queued", order);
    state(moment, of_target, "order_queued",
          replacement ? why_text(at, "commands/%s/cancelable", current) : "enqueue",
          why_text(at, "%s's order to %s is queued, %zu of %zu, behind %s%s.", at->question.unit,
                   why_name_order(at, order), place + 1, count, why_name_order(at, moment->command),
                   replacement ? ", which can't be canceled" : ""));
}

/* A session replaces a manual order if it can. So where one has evaluated since, and had its own
 * reason to leave the asked target alone, that reason stands. */
static void tell_manual(present *moment) {
    inquiry *at = moment->at;
    if (!moment->running || !json_integer_at(moment->command, "manual"))
        return;
    int64_t start = json_integer_at(moment->command, "start_tick");
    bool stands = moment->targeted && !why_is_asked(&at->question, moment->command) &&
                  at->cause.from.tick >= start && at->cause.progress > GOT_DROPPED &&
                  !at->cause.busy;
    json_t *order = json_copy(moment->command);
    static const char *const unsaid[] = {"manual", "end_tick", "result", "reason"};
    for (size_t i = 0; i < COUNT_OF(unsaid); i++)
        json_object_del(order, unsaid[i]);
    json_put(at->answer, "manual", order);
    state(moment, !stands, "manual_order", "issue",
          why_text(at, "%s is on a manual order to %s, from tick %" PRId64 ".", at->question.unit,
                   why_name_order(at, order), start));
}

/* A command that can't be canceled outlives its assignment, and even its session. */
static void tell_leftover(present *moment) {
    inquiry *at = moment->at;
    if (!moment->running || json_integer_at(moment->command, "manual") ||
        at->cause.progress > GOT_DROPPED || at->cause.deferred_tick >= 0 || at->causes.cut_off)
        return;
    state(moment, !moment->targeted || why_is_asked(&at->question, moment->command),
          "still_running", "complete",
          why_text(at, "%s is still running its command to %s, from tick %" PRId64 ".",
                   at->question.unit, why_name_order(at, moment->command),
                   json_integer_at(moment->command, "start_tick")));
}

/* The last that came of an order for the target, if that was its loss. With no target, the last
 * order that was lost since the latest command began. */
static status find_lost_order(present *moment, int64_t from, int64_t to, json_t **out,
                              error *error) {
    inquiry *at = moment->at;
    json_t *found = why_keep(at, json_object()), *order;
    size_t i;
    TRY(columns_put_all(found, "orders", at->db, "why_orders",
                        CELLS(int_cell(at->question.world), text_cell(at->question.unit),
                              int_cell(to), int_cell(from)),
                        &execution_reply, error));
    json_array_foreach (json_object_get(found, "orders"), i, order) {
        if (moment->targeted ? why_is_asked(&at->question, order)
                             : json_integer_at(order, "lost")) {
            *out = order;
            break;
        }
    }
    return STATUS_OK;
}

static status tell_lost_order(present *moment, error *error) {
    inquiry *at = moment->at;
    int64_t tick = at->question.tick, start = json_integer_at(moment->command, "start_tick"),
            last = MAX(start, json_integer_at(moment->command, "end_tick"));
    /* What one manual order replaced is no news to whoever gave it. */
    int64_t since = start + json_integer_at(moment->command, "manual"),
            from = MAX(tick - RECENT_TICKS, moment->targeted ? 0 : since);
    json_t *order = NULL;
    if (moment->running && why_is_asked(&at->question, moment->command))
        return STATUS_OK;
    TRY(find_lost_order(moment, from, tick, &order, error));
    if (!order && !moment->running &&
        last < from) /* however long ago, as it has done nothing since */
        TRY(find_lost_order(moment, last, last, &order, error));
    if (!json_integer_at(order, "lost"))
        return STATUS_OK;
    json_object_del(order, "lost");
    json_object_set(at->answer, "dropped_order", order);
    /* Where a session could have sent the unit all the same, its reason for not doing so stands. */
    progress got = at->cause.progress;
    bool is_reason = got <= GOT_NO_TARGET_IN_POOL && !json_object_get(at->answer, "query");
    is_reason |= moment->targeted && json_integer_at(order, "tick") >= at->cause.from.tick &&
                 got != GOT_FULL && got != GOT_ASSIGNED;
    const char *result = json_text_at(order, "result");
    const char *setting = "issue";
    TRY(why_find_failed_condition(at, order, &setting, error));
    state(moment, is_reason, "order_dropped", setting,
          why_text(at, "%s's order to %s %s%s on tick %" PRId64 ".", at->question.unit,
                   why_name_order(at, order), text_equal(result, "failed") ? "" : "was ",
                   why_name_result(at, order), json_integer_at(order, "tick")));
    return STATUS_OK;
}

static status tell_waiting(present *moment, error *error) {
    inquiry *at = moment->at;
    if (moment->settled || !moment->seen || at->cause.deferred_tick >= 0)
        return STATUS_OK;
    bool ended = at->cause.progress == GOT_ASSIGNED && !moment->lapsed;
    if (ended ? moment->running : !moment->changes)
        return STATUS_OK;
    evaluation_key from = moment->seen->from;
    int64_t next = -1;
    TRY(database_integer(at->db, "why_next_evaluation",
                         CELLS(int_cell(at->question.world), int_cell(from.session_number),
                               int_cell(at->question.tick)),
                         &next, error));
    json_put(at->answer, "next_evaluation_tick", next < 0 ? json_null() : json_integer(next));
    const char *waits = why_text(at, "%s is waiting for the next evaluation%s.", at->question.unit,
                                 next < 0 ? "" : why_text(at, ", on tick %" PRId64, next));
    state(moment, moment->lapsed, "waiting", "plan/interval",
          ended ? waits
                : why_text(at, "Since the evaluation on tick %" PRId64 ", %s. %s", from.tick,
                           moment->changes, waits));
    return STATUS_OK;
}

/* With no target asked about, the one that the answer names may have died. */
static status add_named_death(present *moment, error *error) {
    inquiry *at = moment->at;
    const char *named = json_text_at(json_object_get(at->answer, "pair"), "target");
    json_t *actor;
    if (moment->targeted || !named || json_object_get(at->answer, "evaluated"))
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

static status read_orders(present *moment, error *error) {
    inquiry *at = moment->at;
    cell world = int_cell(at->question.world), tick = int_cell(at->question.tick);
    int64_t checkpoint;
    TRY(columns_first(at->db, "why_command", CELLS(world, text_cell(at->question.unit), tick),
                      &execution_reply, &moment->command, error));
    moment->running = why_keep(at, moment->command) && !json_text_at(moment->command, "result");
    if (!moment->running)
        return STATUS_OK;
    TRY(journal_checkpoint_before(at->db, world.integer, tick.integer, &checkpoint, error));
    json_t *orders;
    cell actor = int_cell(json_integer_at(moment->actors[SIDE_UNIT].now, "actor"));
    TRY(columns_first(at->db, "state_queues", CELLS(world, tick, int_cell(checkpoint), actor),
                      &actor_reply, &orders, error));
    moment->queue = json_object_get(why_keep(at, orders), "queue");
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

status why_tell_present(present *moment, error *error) {
    inquiry *at = moment->at;
    moment->settled = json_is_null(json_object_get(at->answer, "ended"));
    for (side side = 0; side < SIDES; side++) {
        TRY(tell_absence(moment, &moment->actors[side], error));
        tell_death(moment, &moment->actors[side]);
    }
    bool at_it = moment->running && why_is_asked(&at->question, moment->command);
    if (moment->targeted && !at_it)
        tell_queued(moment, true);
    tell_manual(moment);
    if (!moment->targeted)
        tell_queued(moment, false);
    if (!json_object_get(at->answer, "queued") || !moment->targeted)
        TRY(tell_lost_order(moment, error));
    tell_leftover(moment);
    TRY(add_named_death(moment, error));
    return tell_waiting(moment, error);
}
