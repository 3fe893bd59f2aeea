/* Why: finds the cause (why_cause.h), and puts it into words. Those of sessions, claims and filters
 * are here, and why_parts.h lists the files that have the rest. */
#include "history/common/columns.h"
#include "history/why/why_expressions.h"
#include "history/why/why_present.h"

#include <inttypes.h>

static bool drops_subject(const inquiry *at, side side, size_t position) {
    if (side == SIDE_UNIT || !why_has_target(&at->question))
        return side == SIDE_TARGET || position == at->cause.position;
    json_t *target = json_row(json_object_get(at->evaluation, "targets"), position);
    bool asked = why_is_asked(&at->question, target);
    json_decref(target);
    return asked;
}

/* The last filter to drop the unit, or an entry of the wanted target; or any target, with none
 * wanted. */
static const json_t *find_filter(const inquiry *at, const json_t *batch, side side) {
    const json_t *filters = json_object_get(batch, "filters");
    for (size_t i = json_array_size(filters); i--;) {
        const json_t *filter = json_array_get(filters, i), *position;
        size_t j;
        json_array_foreach (json_object_get(filter, "dropped"), j, position) {
            if (text_equal(json_text_at(filter, "kind"), side_words[side]) &&
                drops_subject(at, side, (size_t)json_integer_value(position)))
                return filter;
        }
    }
    return NULL;
}

static status tell_filter(inquiry *at, side side, error *error) {
    uint32_t number = at->cause.pair.batch;
    const json_t *batch = json_array_get(json_object_get(at->evaluation, "batches"), number),
                 *filter = find_filter(at, batch, side);
    const char *name = json_text_at(batch, "name"), *code = "no_targets",
               *dropped = "the last of its targets";
    if (!filter) {
        why_say(at, code, "target_sources",
                "The sources of session %s gave no targets, so batch %s had none for %s.",
                at->session, name, at->question.unit);
        return why_add_empty_queries(at, error);
    }
    if (side == SIDE_UNIT) {
        code = "unit_filtered";
        dropped = at->question.unit;
    } else if (why_has_target(&at->question)) {
        code = "target_filtered";
        dropped =
            why_name(at, why_keep(at, why_find_asked(&at->question,
                                                     json_object_get(at->evaluation, "targets"))));
    }
    size_t index = (size_t)json_integer_at(filter, "number");
    const char *key = why_text(at, "%s_filters", side_words[side]);
    why_say(at, code, why_text(at, "plan/batches/%u/%s/%zu", number, key, index),
            "The %s filter of batch %s dropped %s.", json_text_at(filter, "type"), name, dropped);
    json_object_set(at->answer, "filter",
                    json_array_get(json_object_get(why_written_batch(at), key), index));
    return STATUS_OK;
}

static status tell_claim(inquiry *at, error *error) {
    const char *unit = at->question.unit,
               *name = at->tables.items[at->cause.pair.batch].batch->text;
    for (uint32_t earlier = 0; earlier < at->cause.pair.batch; earlier++) {
        const pair_table *table = &at->tables.items[earlier];
        const unit_row *row = why_find_row(table, at->cause.position);
        if (!row || row->pick == NO_INDEX)
            continue;
        pairing taken = pairing_find((pairing){table, row}, row->pick);
        bool aimed = row->pick && taken.pair != NO_INDEX;
        why_say(at, "claimed", why_text(at, "plan/batches/%u/unit_filters", earlier),
                "Batch %s claimed %s%s%s, so %s never saw it.", table->batch->text, unit,
                aimed ? " for " : "", aimed ? why_name_pair(at, taken) : "", name);
        json_put(at->answer, "claimed_by",
                 json_pack("{ss ss so}", "session", at->session, "batch", table->batch->text,
                           "target", json_text(name_text(table->targets.items[row->pick].actor))));
        return STATUS_OK;
    }
    json_t *holders = why_keep(at, json_array());
    TRY(why_find_holders(at, NULL, holders, error));
    const char *other = json_text_at(json_array_get(holders, 0), "session");
    why_say(at, "claimed", "unit_sources", "%s%s already had %s, so %s of session %s never saw it.",
            other ? "Session " : "Another session", other ? other : "", unit, name, at->session);
    json_object_set(at->answer, "claimed_by", json_array_get(holders, 0));
    return STATUS_OK;
}

static status tell_deferred(inquiry *at, error *error) {
    int64_t completed = at->cause.from.tick;
    json_t *event;
    TRY(columns_first(at->db, "why_deferral",
                      CELLS(int_cell(at->question.world), int_cell(at->cause.from.session_id),
                            int_cell(at->cause.deferred_tick)),
                      NULL, &event, error));
    const char *reason = json_text_at(why_keep(at, event), "reason");
    bool for_room = reason && !text_equal(reason, "world_update");
    why_say(at, "deferred", for_room ? "target_sources" : "end_world_update",
            "Session %s was deferred on tick %" PRId64 "%s, so it decided nothing for %s.",
            at->session, at->cause.deferred_tick,
            for_room ? why_text(at, ", as the tick had no room for it (%s)", reason) : "",
            at->question.unit);
    json_put(at->answer, "last_completed_tick",
             columns_plain(int_cell_if(completed >= 0, completed)));
    return STATUS_OK;
}

/* What the telling of a cause reads of its evaluation, besides the targets. */
static unsigned tables_to_tell(progress got) {
    switch (got) {
    case GOT_DROPPED:
    case GOT_NO_TARGET_IN_POOL:
        return EVALUATION_DROPPED;
    case GOT_UNIT_FILTERED:
    case GOT_TARGET_FILTERED:
    case GOT_NO_TARGETS:
        return EVALUATION_BATCHES | EVALUATION_FILTERS;
    case GOT_CLAIMED:
    case GOT_CLAIMED_ANYWAY:
    case GOT_DEFERRED:
    case GOT_ASSIGNED:
        return 0;
    default: /* a pair that wasn't chosen, which may call for a trial */
        return EVALUATION_BATCHES | EVALUATION_UNITS;
    }
}

static status read_evaluation(inquiry *at, error *error) {
    evaluation_key from = at->cause.from;
    json_t *targets = at->causes.targets;
    TRY(history_evaluation_with(at->db, from.session_id, MAX(from.tick, at->cause.deferred_tick),
                                tables_to_tell(at->cause.progress) |
                                    (targets ? 0 : EVALUATION_TARGETS),
                                &at->evaluation, error));
    if (targets)
        json_object_set(at->evaluation, "targets", targets);
    at->session = json_text_at(why_keep(at, at->evaluation), "session");
    TRY(history_put_source_runs(at->db, at->evaluation, error));
    if (at->cause.pair.batch == NO_INDEX)
        return STATUS_OK;
    TRY(pair_reader_get(at->reader.pairs, from.session_number, from.tick, NULL, &at->tables,
                        error));
    if (at->cause.pair.batch >= at->tables.count)
        return FAIL(error, STATUS_DAMAGED, "damaged",
                    "an evaluation is damaged: its pairs lack one of its batches");
    json_put(at->answer, "batch", json_text(at->tables.items[at->cause.pair.batch].batch->text));
    TRY(why_read_commands(at, error));
    return why_number_buckets(&at->reader, json_object_get(at->evaluation, "targets"), at->tables,
                              &at->buckets, error);
}

static status tell_cause(inquiry *at, error *error) {
    if (at->cause.deferred_tick >= 0) {
        TRY(tell_deferred(at, error));
        return STATUS_OK;
    }
    switch (at->cause.progress) {
    case GOT_NO_SESSION:
    case GOT_NOT_IN_POOL:
    case GOT_DROPPED:
    case GOT_NO_TARGET_IN_POOL:
        return why_tell_pools(at, error);
    case GOT_CLAIMED_ANYWAY:
    case GOT_CLAIMED:
        return tell_claim(at, error);
    case GOT_UNIT_FILTERED:
        return tell_filter(at, SIDE_UNIT, error);
    case GOT_TARGET_FILTERED:
    case GOT_NO_TARGETS:
        return tell_filter(at, SIDE_TARGET, error);
    default:
        return why_tell_pair(at, error);
    }
}

/* Where the answer is from. */
static void put_origin(const inquiry *at) {
    json_object_update_new(at->answer,
                           json_pack("{sO? sO? sO?}", "session_id",
                                     json_object_get(at->evaluation, "session_id"), "session",
                                     json_object_get(at->evaluation, "session"), "evaluation_tick",
                                     json_object_get(at->evaluation, "tick")));
    why_put_question(&at->question, at->answer);
}

static status inquire(inquiry *at, error *error) {
    const why_question *asked = &at->question;
    TRY(why_check_subjects(at, error));
    TRY(causes_read(&at->reader, asked, &at->causes, error));
    at->cause = at->causes.best;
    if (at->cause.progress > GOT_NOT_IN_POOL)
        TRY(read_evaluation(at, error));
    TRY(why_settle_choice(at, error));
    present now;
    TRY(why_read_present(at, &now, error));
    TRY(tell_cause(at, error));
    pairing asked_pair = why_pair_of_cause(at);
    why_put_expressions(at, "pair", asked_pair);
    if (asked_pair.row)
        why_put_expressions(at, "chosen", pairing_find(asked_pair, asked_pair.row->pick));
    TRY(why_tell_present(&now, error));
    /* What is true on the tick itself can be told even so. */
    if (at->causes.cut_off && at->cause.progress <= GOT_NOT_IN_POOL) {
        const char *code = json_text_at(at->answer, "code");
        if (!json_object_get(at->answer, "evaluated") || text_equal(code, "order_dropped"))
            return FAIL(error, STATUS_GONE, "pruned",
                        "on tick %" PRId64
                        " a session's last evaluation was before the first tick that world %" PRId64
                        " has; ask about a later one",
                        asked->tick, asked->world);
        json_object_del(at->answer, "evaluated");
    }
    put_origin(at);
    return why_add_own_query(at, error);
}

status history_why(database *db, why_question question, json_t **out, error *error) {
    TRY(history_resolve_tick(db, question.world, &question.tick, error));
    pair_reader pairs = {db, question.world};
    inquiry at = {
        db, question, {&pairs}, .kept = json_array(), .answer = json_pack("{sn}", "batch")};
    status status = inquire(&at, error);
    pair_reader_free(&pairs);
    arena_free(&at.reader.arena);
    causes_free(&at.causes);
    json_decref(at.kept);
    return history_give(status, at.answer, out);
}
