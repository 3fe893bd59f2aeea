/* Why, for a unit that reached a batch's pairs: it was assigned, or its pair had a verdict. */
#include "format/shape_json.h"
#include "history/common/columns.h"
#include "history/lists/candidate.h"
#include "history/why/why_expressions.h"

#include <inttypes.h>

json_t *why_describe_pair(inquiry *at, pairing it) {
    const target_column *column = pairing_column(it);
    const ruling *ruling = pairing_ruling(it);
    bool scored = verdict_scored(ruling->verdict);
    json_t *pooled = it.table->column[it.pair]
                         ? json_row(json_object_get(at->evaluation, "targets"), column->position)
                         : NULL;
    json_t *pair =
        json_pack("{so so so so ss so so so sO?}", "target", json_text(name_text(column->actor)),
                  "location", column->located ? json_point(column->location) : json_null(),
                  "command", json_text(name_text(ruling->command)), "variant",
                  ruling->command ? json_integer(ruling->variant) : json_null(), "verdict",
                  verdict_words[ruling->verdict], "reason", json_text(ruling->reason), "score",
                  scored ? json_scaled(pairing_score(it), AMOUNT_SCALE) : json_null(), "terms",
                  scored ? candidate_terms(it.table, it.row, it.pair) : json_null(), "run",
                  json_object_get(pooled, "run"));
    why_copy_spot(pair, pooled);
    json_decref(pooled);
    return pair;
}

const char *why_name_pair(inquiry *at, pairing it) {
    const char *target = why_name(at, why_keep(at, why_describe_pair(at, it)));
    return target ? target : name_text_or(pairing_ruling(it)->command, "no target");
}

static const char *setting_of_verdict(inquiry *at, const ruling *ruling) {
    const char *command = name_text(ruling->command);
    if (text_equal(ruling->reason, "unit_dead"))
        return why_text(at, "actors/%s/tags", at->question.unit);
    switch (ruling->verdict) {
    case VERDICT_NO_COMMAND:
        return why_text(at, "actors/%s/intents", at->question.unit);
    case VERDICT_UNCANCELABLE:
        return why_text(at, "commands/%s/cancelable", ruling->reason);
    case VERDICT_WRONG_TARGET_TYPE:
        return why_text(at, "commands/%s/target", command);
    case VERDICT_CANNOT_OBEY:
    case VERDICT_INVALID_TARGET:
        if (strncmp(ruling->reason, "requires.", 9) == 0)
            return why_text(at, "commands/%s/requires/%s", command, ruling->reason + 9);
        return why_text(at, "%scommands/%s/requires/checks",
                        ruling->verdict == VERDICT_INVALID_TARGET ? "set_pairs, or " : "", command);
    default:
        return why_text(at, "plan/batches/%u/%s", at->cause.pair.batch, ruling->reason);
    }
}

static void tell_ruled_out(inquiry *at, pairing it) {
    const ruling *ruling = pairing_ruling(it);
    quote failed = why_quote(at, it, "where", ruling->reason ? ruling->reason : "");
    const node *root = failed.program.root;
    bool is_one_flag =
        root && root->kind == NODE_INPUT && input_kinds[failed.program.inputs.items[0].id].is_flag;
    why_say(at, verdict_words[VERDICT_RULED_OUT], failed.setting,
            "The condition %s of %s %s ruled %s out for %s%s%s%s%s.", failed.name,
            failed.of_command ? "command" : "batch",
            failed.of_command ? ruling->command->text : it.table->batch->text,
            why_name_pair(at, it), at->question.unit, failed.written ? ": " : "",
            failed.written ? why_name_quote(at, &failed) : "", failed.written ? " was false" : "",
            is_one_flag ? "" : why_name_inputs(at, it, &failed, OF_BATCH));
}

/* The named term that took most from a pair's score, if any did. */
static void add_lowest_term(inquiry *at, pairing it) {
    uint32_t lowest = 0;
    for (uint32_t term = 1; term < it.table->terms.count; term++)
        if (pair_table_term(it.table, it.row, it.pair, term) <
            pair_table_term(it.table, it.row, it.pair, lowest))
            lowest = term;
    int32_t value = pair_table_term(it.table, it.row, it.pair, lowest);
    if (lowest < USUAL_TERMS || value >= 0)
        return;
    quote term = why_quote(at, it, "terms", it.table->terms.items[lowest].name);
    why_add(at, "It lost %.10g on %s%s.", -value / 1e4, term.name,
            why_name_inputs(at, it, &term, OF_BATCH));
}

static const char *sentence_of_verdict(inquiry *at, pairing it) {
    const ruling *ruling = pairing_ruling(it);
    const char *unit = at->question.unit, *command = name_text(ruling->command),
               *target = it.table->column[it.pair] ? why_name_pair(at, it) : "no target";
    switch (ruling->verdict) {
    case VERDICT_NO_COMMAND:
        return why_text(at, "The intent of batch %s gave %s no command for %s (%s).",
                        it.table->batch->text, unit, target, ruling->reason);
    case VERDICT_CANNOT_OBEY:
        return why_text(at, "%s couldn't obey %s (%s).", unit, command, ruling->reason);
    case VERDICT_UNCANCELABLE:
        return why_text(at, "%s was running %s, which can't be canceled.", unit, ruling->reason);
    case VERDICT_WRONG_TARGET_TYPE:
        return why_text(at, "%s %s the kind of target that %s %s (%s).", target,
                        at->stale ? "wasn't" : "isn't", command, at->stale ? "took" : "takes",
                        ruling->reason);
    case VERDICT_INVALID_TARGET:
        return why_text(at, "%s wasn't a valid target of %s for %s (%s).", target, command, unit,
                        ruling->reason);
    case VERDICT_COOLING_DOWN:
        return why_text(at, "%s had just failed at %s with %s, and was waiting to try again.", unit,
                        command, target);
    default:
        return why_text(at, "%s scored %g with %s, under the min_score of batch %s.", unit,
                        pairing_score(it) / 1e4, target, it.table->batch->text);
    }
}

/* For a pair that was refused because another unit had claimed its spot. */
static status tell_claimant(inquiry *at, pairing it, const json_t *pair, error *error) {
    json_t *claimant;
    TRY(columns_first(at->db, "why_claimant",
                      CELLS(int_cell(at->question.world), int_cell(at->cause.from.tick),
                            why_spot_cell(pair, SPOT_COVER), why_spot_cell(pair, SPOT_GENERATION),
                            why_spot_cell(pair, SPOT_OBJECT), why_spot_cell(pair, SPOT_SLOT)),
                      NULL, &claimant, error));
    why_say(at, verdict_words[VERDICT_INVALID_TARGET], "release_claim",
            "%s was claimed by %s, so %s couldn't have it.", why_name_pair(at, it),
            claimant ? json_text_at(claimant, "unit") : "another unit", at->question.unit);
    json_put(at->answer, "claimed_by", claimant ? claimant : json_null());
    return STATUS_OK;
}

static void add_denied(inquiry *at) {
    cause_pair denied = at->cause.denied;
    pairing it = {&at->tables.items[denied.batch]};
    it.row = why_find_row(it.table, at->cause.position);
    it = pairing_find(it, denied.column);
    json_put(at->answer, "denied", why_describe_pair(at, it));
    why_add(at, "In batch %s before it, other sessions held all the room on %s.",
            it.table->batch->text, why_name_pair(at, it));
}

/* The evaluation may be some ticks old, and the assignment over by the tick that was asked about.
 */
static status tell_assigned(inquiry *at, pairing it, error *error) {
    const why_question *asked = &at->question;
    json_t *ended;
    TRY(columns_first(at->db, "why_ending",
                      CELLS(int_cell(asked->world), text_cell(asked->unit),
                            int_cell(at->cause.from.tick), int_cell(asked->tick)),
                      NULL, &ended, error));
    json_put(at->answer, "ended", ended ? ended : json_null());
    const char *reason = json_text_at(ended, "reason"), *work = pairing_ruling(it)->command->text,
               *ending = "";
    if (it.table->column[it.pair])
        work = why_text(at, "%s %s", work, why_name_pair(at, it));
    if (ended)
        ending = why_text(at, ", but that ended on tick %" PRId64 ": %s%s%s",
                          json_integer_at(ended, "end_tick"), json_text_at(ended, "end_reason"),
                          reason ? ", " : "", reason ? reason : "");
    why_say(at, "assigned", why_text(at, "plan/batches/%u", at->cause.pair.batch),
            "Batch %s of session %s assigned %s to %s, with a score of %g%s.",
            it.table->batch->text, at->session, asked->unit, work, pairing_score(it) / 1e4, ending);
    if (at->cause.denied.batch != NO_INDEX)
        add_denied(at);
    return STATUS_OK;
}

status why_tell_pair(inquiry *at, error *error) {
    const pair_table *table = &at->tables.items[at->cause.pair.batch];
    pairing it = why_pair_of_cause(at);
    if (it.pair == NO_INDEX) {
        why_say(at, verdict_words[VERDICT_WRONG_TARGET_TYPE],
                why_text(at, "actors/%s/intents", at->question.unit),
                "For %s, the intent of batch %s %s a command that takes no target.",
                at->question.unit, table->batch->text, at->stale ? "meant" : "means");
        return STATUS_OK;
    }
    const ruling *ruling = pairing_ruling(it);
    json_t *pair = why_describe_pair(at, it);
    json_put(at->answer, "pair", pair);
    if (at->cause.progress == GOT_ASSIGNED)
        return tell_assigned(at, it, error);
    if (at->cause.progress == GOT_OUTSCORED)
        return why_tell_outscored(at, it, error);
    if (ruling->verdict == VERDICT_OK)
        return why_tell_full(at, it, error);
    if (why_is_spot(pair) && text_equal(ruling->reason, "claimed"))
        return tell_claimant(at, it, pair, error);
    if (ruling->verdict == VERDICT_RULED_OUT)
        tell_ruled_out(at, it);
    else
        why_say(at, verdict_words[ruling->verdict], setting_of_verdict(at, ruling), "%s",
                sentence_of_verdict(at, it));
    if (ruling->verdict == VERDICT_BELOW_MIN_SCORE)
        add_lowest_term(at, it);
    return STATUS_OK;
}
