/* What has changed between an evaluation and the tick that was asked about.
 *
 * A cause has lapsed if the record shows that what it rested on is gone. Other changes only may
 * matter, since history can't judge a pair again, and are told beside the cause. */
#include "engine/assign/capacity.h"
#include "format/shape_json.h"
#include "history/common/columns.h"
#include "history/why/why_present.h"

#include <inttypes.h>

void why_note_change(present *moment, bool lapses, const char *change) {
    if (moment->lapsed)
        return;
    moment->changes = moment->changes && !lapses
                          ? why_text(moment->at, "%s, and %s", moment->changes, change)
                          : change;
    moment->lapsed = lapses;
}

ruling why_ruling_of_cause(const inquiry *at) {
    pairing it = why_pair_of_cause(at);
    return it.pair == NO_INDEX ? (ruling){.verdict = VERDICT_OK} : *pairing_ruling(it);
}

bool why_differs(const json_t *a, const json_t *b, const char *key) {
    const json_t *one = json_object_get(a, key), *other = json_object_get(b, key);
    return one != other && !json_equal(one, other);
}

status why_read_subject(const present *moment, subject_state *actor, error *error) {
    inquiry *at = moment->at;
    if (!actor->id)
        return STATUS_OK;
    TRY(why_read_actor(&at->reader, actor->id, at->question.tick, &actor->now, error));
    why_keep(at, actor->now);
    if (moment->seen && moment->seen->from.tick == at->question.tick)
        actor->then = json_incref(actor->now);
    else if (moment->seen)
        TRY(why_read_actor(&at->reader, actor->id, moment->seen->from.tick, &actor->then, error));
    why_keep(at, actor->then);
    return STATUS_OK;
}

static void compare_profile(present *moment, const subject_state *actor) {
    static const char *const keys[] = {"team", "squad", "role", "tags", "commandable", "authority"};
    inquiry *at = moment->at;
    if (!actor->now)
        return;
    if (why_differs(actor->now, actor->then, "actor"))
        why_note_change(moment, true, why_text(at, "%s was spawned", actor->id));
    if (actor->side == SIDE_UNIT && text_equal(why_ruling_of_cause(at).reason, "unit_dead") &&
        json_integer_at(actor->then, "dead") > json_integer_at(actor->now, "dead"))
        why_note_change(moment, true, why_text(at, "%s was revived", actor->id));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (why_differs(actor->now, actor->then, keys[i]))
            why_note_change(moment, false, why_text(at, "%s's %s changed", actor->id, keys[i]));
}

static void compare_command(present *moment) {
    inquiry *at = moment->at;
    int64_t since = moment->seen->from.tick, end = json_integer_at(moment->command, "end_tick"),
            start = json_integer_at(moment->command, "start_tick");
    if (!moment->command || at->cause.progress <= GOT_DROPPED)
        return;
    if (!moment->running && (end > since || (end == since && at->cause.busy)))
        why_note_change(moment, at->cause.busy,
                        why_text(at, "%s's command to %s ended on tick %" PRId64 ", %s",
                                 at->question.unit, why_name_order(at, moment->command), end,
                                 why_name_result(at, moment->command)));
    const char *command = json_text_at(moment->command, "command");
    ruling ruled = why_ruling_of_cause(at);
    if (moment->running && start > since && ruled.verdict == VERDICT_UNCANCELABLE &&
        !text_equal(command, ruled.reason))
        why_note_change(moment, true,
                        why_text(at, "%s went on from %s to %s on tick %" PRId64, at->question.unit,
                                 ruled.reason, command, start));
}

/* A hold can end while its command runs on. */
static status compare_hold(present *moment, error *error) {
    inquiry *at = moment->at;
    json_t *then = why_keep(at, json_array()), *now = why_keep(at, json_array());
    TRY(why_find_holders(at, NULL, then, error));
    TRY(why_find_present_holders(at, NULL, now, error));
    const json_t *holder = json_array_get(now, 0);
    if (!holder)
        why_note_change(moment, at->question.tick > at->cause.from.tick,
                        why_text(at, "%s's assignment ended", at->question.unit));
    else if (json_array_size(then) && !json_equal(then, now))
        why_note_change(
            moment, false,
            why_text(at, "session %s took %s", json_text_at(holder, "session"), at->question.unit));
    return STATUS_OK;
}

/* The first of `these` whose unit `those` lacks, or NULL. */
static const char *find_missing(const json_t *these, const json_t *those) {
    for (size_t i = 0; i < json_array_size(these); i++) {
        size_t j = 0;
        while (j < json_array_size(those) &&
               why_differs(json_array_get(these, i), json_array_get(those, j), "unit"))
            j++;
        if (j == json_array_size(those))
            return json_text_at(json_array_get(these, i), "unit");
    }
    return NULL;
}

/* On the evaluation's own tick its cause stands, even if a holder's command failed to start. */
static status compare_room(present *moment, pairing it, error *error) {
    inquiry *at = moment->at;
    json_t *then, *now = why_keep(at, json_array()), *ended;
    TRY(why_list_holders(at, it, &then, error));
    TRY(why_find_present_holders(at, pairing_column(it), now, error));
    const char *left = find_missing(then, now), *target = why_name_pair(at, it);
    if (!left || at->cause.pair.blocked)
        return STATUS_OK;
    /* What the remaining shares come to isn't recorded. */
    if (json_array_size(now) >= (pairing_need(it) ? 1 : (size_t)pairing_column(it)->limit)) {
        why_note_change(moment, false,
                        why_text(at, "%s let go of %s, which is still held by %s", left, target,
                                 why_name_holders(at, now)));
        return STATUS_OK;
    }
    TRY(columns_first(at->db, "why_ending",
                      CELLS(int_cell(at->question.world), text_cell(left),
                            int_cell(at->cause.from.tick), int_cell(at->question.tick)),
                      NULL, &ended, error));
    const char *when = why_keep(at, ended)
                           ? why_text(at, " on tick %" PRId64, json_integer_at(ended, "end_tick"))
                           : "";
    why_note_change(moment, at->question.tick > at->cause.from.tick,
                    why_text(at, "%s let go of %s%s", left, target, when));
    return STATUS_OK;
}

static status compare_claim(present *moment, pairing it, error *error) {
    inquiry *at = moment->at;
    json_t *pair = why_keep(at, why_describe_pair(at, it)), *claim;
    if (!why_is_spot(pair))
        return STATUS_OK;
    TRY(columns_first(at->db, "why_last_claim",
                      CELLS(int_cell(at->question.world), int_cell(at->question.tick),
                            why_spot_cell(pair, SPOT_COVER), why_spot_cell(pair, SPOT_GENERATION),
                            why_spot_cell(pair, SPOT_OBJECT), why_spot_cell(pair, SPOT_SLOT)),
                      NULL, &claim, error));
    const char *unit = json_text_at(why_keep(at, claim), "unit"), *spot = why_name_pair(at, it);
    if (json_is_integer(json_object_get(claim, "end_tick")))
        why_note_change(moment, true,
                        why_text(at, "%s's claim on %s ended on tick %" PRId64, unit, spot,
                                 json_integer_at(claim, "end_tick")));
    else if (json_integer_at(claim, "tick") > at->cause.from.tick)
        why_note_change(moment, text_equal(unit, at->question.unit),
                        why_text(at, "%s claimed %s", unit, spot));
    return STATUS_OK;
}

/* A written batch leaves a default out. The rest of it isn't read, as it may need plug-ins. */
static int64_t retry_after_us(const json_t *batch) {
    json_t *bare = json_pack("{s[{sO sO sO*}]}", "batches", "name", json_object_get(batch, "name"),
                             "intent", json_object_get(batch, "intent"), "retry_after",
                             json_object_get(batch, "retry_after"));
    document memory = {0};
    plan read;
    int64_t wait_us =
        !bare || shape_read(bare, document_home(&memory), &plan_shape, &read, &(error){0})
            ? INT64_MAX
            : read.batches.items[0].retry_after;
    document_free(&memory);
    json_decref(bare);
    return wait_us;
}

static status compare_cooldown(present *moment, pairing it, error *error) {
    inquiry *at = moment->at;
    json_t *failure;
    TRY(columns_first(at->db, "why_failure",
                      CELLS(int_cell(at->question.world), text_cell(at->question.unit),
                            int_cell(at->question.tick), int_cell(at->cause.from.tick),
                            int_cell(at->cause.from.session_number),
                            text_cell(name_text(pairing_ruling(it)->command)),
                            text_cell(name_text(pairing_column(it)->actor))),
                      NULL, &failure, error));
    if (!why_keep(at, failure)) /* it was before the world's first tick */
        return STATUS_OK;
    /* An assignment keeps the retry_after that its batch had when it was made. */
    json_t *setup = why_keep(at, json_object()), *batch;
    size_t i;
    TRY(history_put_setup(
        at->db, &(session_place){at->question.world, at->cause.from.session_number},
        json_integer_at(failure, "setup_tick"), shape_write_whole_thrifty, setup, error));
    json_array_foreach (json_object_get(json_object_get(setup, "plan"), "batches"), i, batch) {
        if (text_equal(json_text_at(batch, "name"), json_text_at(failure, "batch")) &&
            json_integer_at(failure, "age_us") >= retry_after_us(batch))
            why_note_change(moment, true,
                            why_text(at, "%s's wait to try again ran out", at->question.unit));
    }
    return STATUS_OK;
}

/* What the cause itself rested on. */
static status compare_grounds(present *moment, error *error) {
    inquiry *at = moment->at;
    pairing it = why_pair_of_cause(at);
    bool older = at->cause.from.tick < at->question.tick;
    if (at->cause.progress == GOT_CLAIMED || at->cause.progress == GOT_CLAIMED_ANYWAY)
        return moment->running ? compare_hold(moment, error) : STATUS_OK;
    if (it.pair == NO_INDEX)
        return STATUS_OK;
    if (at->cause.progress == GOT_FULL)
        return compare_room(moment, it, error);
    if (older && why_ruling_of_cause(at).verdict == VERDICT_COOLING_DOWN)
        return compare_cooldown(moment, it, error);
    return older && text_equal(why_ruling_of_cause(at).reason, "claimed")
               ? compare_claim(moment, it, error)
               : STATUS_OK;
}

/* With no target asked about, the one that the cause names stands in. */
static status read_named(const present *moment, subject_state *target, error *error) {
    pairing it = why_pair_of_cause(moment->at);
    if (moment->targeted || it.pair == NO_INDEX || moment->at->cause.progress == GOT_ASSIGNED ||
        why_ruling_of_cause(moment->at).verdict == VERDICT_CANNOT_OBEY)
        return STATUS_OK;
    target->id = name_text(pairing_column(it)->actor);
    return why_read_subject(moment, target, error);
}

status why_find_changes(present *moment, error *error) {
    inquiry *at = moment->at;
    if (!moment->seen || at->cause.deferred_tick >= 0)
        return STATUS_OK;
    subject_state actors[SIDES] = {moment->actors[SIDE_UNIT], moment->actors[SIDE_TARGET]};
    TRY(read_named(moment, &actors[SIDE_TARGET], error));
    for (side side = 0; side < SIDES; side++)
        compare_profile(moment, &actors[side]);
    compare_command(moment);
    if (at->cause.progress == GOT_ASSIGNED)
        return STATUS_OK;
    TRY(compare_grounds(moment, error));
    return moment->seen->from.tick < at->question.tick ? why_compare_rules(moment, actors, error)
                                                       : STATUS_OK;
}
