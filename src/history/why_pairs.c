/* Why, for a unit that reached a batch's pairs: their verdicts, their scores, and capacity. */
#include "engine/world/scenario.h"
#include "format/shape_json.h"
#include "history/candidate.h"
#include "history/columns.h"
#include "history/why_parts.h"
#include "store/journal.h"

#include <stdio.h>

enum {
    NAMED_HOLDERS = 4
}; /* in the sentence; the evidence has them all */

/* One of the unit's pairs. */
typedef struct {
    const inquiry *at;
    uint32_t batch;
    const pair_table *table;
    const unit_row *row;
    uint32_t pair;
} pairing;

const char *why_name_target(const target_column *column, char room[64]) {
    if (column->actor || !column->located)
        return column->actor ? column->actor->text : "no target";
    snprintf(room, 64, "(%.10g, %.10g, %.10g)", column->location.x / 1e3, column->location.y / 1e3,
             column->location.z / 1e3);
    return room;
}

static const target_column *column_of(pairing it) {
    return &it.table->targets.items[it.table->column[it.pair]];
}

static const ruling *ruling_of(pairing it) {
    return &it.table->rulings.items[it.table->ruling[it.pair]];
}

static int32_t score_of(pairing it) {
    return it.table->terms[PAIR_SCORE][it.pair];
}

static json_t *describe(pairing it) {
    const target_column *column = column_of(it);
    const ruling *ruling = ruling_of(it);
    bool scored = verdict_scored(ruling->verdict);
    return json_pack("{so so so so ss so so so}", "target", json_text(name_text(column->actor)),
                     "location", column->located ? json_point(column->location) : json_null(),
                     "command", json_text(name_text(ruling->command)), "variant",
                     ruling->command ? json_integer(ruling->variant) : json_null(), "verdict",
                     verdict_words[ruling->verdict], "reason", json_text(ruling->reason), "score",
                     scored ? json_scaled(score_of(it), AMOUNT_SCALE) : json_null(), "terms",
                     scored ? candidate_terms(it.table, it.row, it.pair) : json_null());
}

static json_t *setting_of_verdict(pairing it) {
    const ruling *ruling = ruling_of(it);
    const char *command = name_text(ruling->command);
    switch (ruling->verdict) {
    case VERDICT_NO_COMMAND:
        return json_sprintf("actors/%s/intents", it.at->question->unit);
    case VERDICT_UNCANCELABLE:
        return json_sprintf("commands/%s/cancelable", ruling->reason);
    case VERDICT_WRONG_TARGET_TYPE:
        return json_sprintf("commands/%s/target", command);
    case VERDICT_CANNOT_OBEY:
    case VERDICT_INVALID_TARGET:
        if (strncmp(ruling->reason, "requires.", 9) == 0)
            return json_sprintf("commands/%s/requires/%s", command, ruling->reason + 9);
        return json_sprintf("%scommands/%s/requires/checks",
                            ruling->verdict == VERDICT_INVALID_TARGET ? "set_pairs, or " : "",
                            command);
    default:
        return json_sprintf("plan/batches/%u/%s", it.batch, ruling->reason);
    }
}

static json_t *sentence_of_verdict(pairing it) {
    const ruling *ruling = ruling_of(it);
    char room[64];
    const char *unit = it.at->question->unit, *target = why_name_target(column_of(it), room),
               *command = name_text(ruling->command);
    switch (ruling->verdict) {
    case VERDICT_NO_COMMAND:
        return json_sprintf("The intent of batch %s gave %s no command for %s (%s).",
                            it.table->batch->text, unit, target, ruling->reason);
    case VERDICT_CANNOT_OBEY:
        return json_sprintf("%s couldn't obey %s (%s).", unit, command, ruling->reason);
    case VERDICT_UNCANCELABLE:
        return json_sprintf("%s was running %s, which can't be canceled.", unit, ruling->reason);
    case VERDICT_WRONG_TARGET_TYPE:
        return json_sprintf("%s isn't the kind of target that %s takes (%s).", target, command,
                            ruling->reason);
    case VERDICT_INVALID_TARGET:
        return json_sprintf("%s wasn't a valid target of %s for %s (%s).", target, command, unit,
                            ruling->reason);
    case VERDICT_COOLING_DOWN:
        return json_sprintf("%s had just failed at %s with %s, and was waiting to try again.", unit,
                            command, target);
    default:
        return json_sprintf("%s scored %g with %s, under the min_score of batch %s.", unit,
                            score_of(it) / 1e4, target, it.table->batch->text);
    }
}

static void blame_verdict(pairing it, answer *best) {
    const ruling *ruling = ruling_of(it);
    verdict given = ruling->verdict;
    bool wrong_batch = given == VERDICT_NO_COMMAND || given == VERDICT_WRONG_TARGET_TYPE ||
                       text_equal(ruling->reason, "requires.attitude");
    progress got = given == VERDICT_BELOW_MIN_SCORE ? GOT_SCORED
                   : wrong_batch                    ? GOT_WRONG_BATCH
                                                    : GOT_VERDICT;
    int64_t order =
        got == GOT_SCORED ? score_of(it) : (int64_t)given; /* later verdicts passed more checks */
    if (!answer_wanted(best, got, order))
        return;
    json_t *sentence = sentence_of_verdict(it);
    json_put(answer_give(best, got, order, verdict_words[given], setting_of_verdict(it), "%s",
                         json_string_value(sentence)),
             "pair", describe(it));
    json_decref(sentence);
}

static status find_grid(const inquiry *at, int32_t *grid, error *error) {
    buffer encoded = {0};
    document read = {0};
    scenario given;
    status status = journal_scenario(at->db, at->question->world, &encoded, error);
    if (!status && !(status = shape_decode_all(buffer_bytes(&encoded), document_home(&read),
                                               &scenario_shape, &given, error)))
        *grid = settings_grid(&given.settings);
    document_free(&read);
    array_free(encoded);
    return status;
}

/* `row` is one of why_holders. With `per_team`, a bucket is that of the context's team. */
static bool holds_bucket(const rows *row, const target_column *bucket, int32_t grid,
                         const char *team) {
    if (bucket->actor)
        return text_equal(rows_text(row, 3), bucket->actor->text) &&
               (!rows_text(row, 4) || text_equal(rows_text(row, 4), team));
    point cell = capacity_cell(bucket->location, grid);
    return rows_cell(row, 5).kind && rows_integer(row, 5) == cell.x &&
           rows_integer(row, 6) == cell.y && rows_integer(row, 7) == cell.z;
}

status why_find_holders(const inquiry *at, const target_column *bucket, json_t *into,
                        error *error) {
    cell world = int_cell(at->question->world), tick = int_cell(at->tick);
    int64_t checkpoint;
    int32_t grid = 1;
    json_t *context;
    if (bucket && !bucket->actor)
        TRY(find_grid(at, &grid, error));
    TRY(journal_checkpoint_before(at->db, world.integer, at->tick - 1, &checkpoint, error));
    TRY(columns_first(at->db, "why_actor",
                      CELLS(world, tick, int_cell(checkpoint),
                            text_cell(json_text_at(at->evaluation, "context"))),
                      &context, error));
    const char *team = json_text_at(context, "team");
    rows found =
        database_rows(at->db, "why_holders",
                      CELLS(world, tick, int_cell(checkpoint), int_cell(at->session_number)));
    while (rows_next(&found))
        if (bucket ? holds_bucket(&found, bucket, grid, team)
                   : text_equal(rows_text(&found, 0), at->question->unit))
            json_array_append_new(into,
                                  json_pack("{so so sI}", "unit", json_text(rows_text(&found, 0)),
                                            "session", json_text(rows_text(&found, 1)),
                                            "session_id", (json_int_t)rows_integer(&found, 2)));
    json_decref(context);
    return rows_end(&found, error);
}

/* Adds the units that this evaluation put in a pair's bucket, through the pair's own batch. */
static status find_rivals(pairing it, json_t *into, error *error) {
    const target_column *wanted = column_of(it);
    int32_t grid = 1;
    if (!wanted->actor)
        TRY(find_grid(it.at, &grid, error));
    for (const pair_table *table = it.at->tables.items; table <= it.table; table++) {
        EACH (row, table->units) {
            const target_column *taken =
                row->pick && row->pick != NO_INDEX ? &table->targets.items[row->pick] : NULL;
            if (taken && taken->actor == wanted->actor &&
                (wanted->actor || point_equal(capacity_cell(taken->location, grid),
                                              capacity_cell(wanted->location, grid))))
                json_array_append_new(into,
                                      json_pack("{ss ss sO ss}", "unit", row->id->text, "session",
                                                it.at->session, "session_id",
                                                json_object_get(it.at->evaluation, "session_id"),
                                                "batch", table->batch->text));
        }
    }
    return STATUS_OK;
}

/* "a and b of session first, and c of session second" */
static void name_holders(buffer *out, const json_t *holders) {
    size_t count = json_array_size(holders), named = MIN(count, NAMED_HOLDERS);
    for (size_t i = 0; i < named; i++) {
        const json_t *holder = json_array_get(holders, i),
                     *session = json_object_get(holder, "session");
        bool ends_group =
            i + 1 == named ||
            !json_equal(session, json_object_get(json_array_get(holders, i + 1), "session"));
        json_t *part = json_sprintf("%s%s%s%s", i ? " and " : "", json_text_at(holder, "unit"),
                                    ends_group ? " of session " : "",
                                    ends_group ? json_string_value(session) : "");
        put_raw(out, json_string_value(part), json_string_length(part));
        json_decref(part);
    }
    const char *rest = count > named ? ", and more" : count ? "" : "other sessions";
    put_raw(out, rest, strlen(rest) + 1);
}

/* Takes `rivals`. */
static status blame_capacity(pairing it, json_t *rivals, answer *best, error *error) {
    const target_column *column = column_of(it);
    json_t *holders = json_array();
    status status = column->held ? why_find_holders(it.at, column, holders, error) : STATUS_OK;
    json_array_extend(holders, rivals);
    json_decref(rivals);
    buffer names = {0};
    char room[64];
    name_holders(&names, holders);
    json_t *given = answer_give(
        best, GOT_CANDIDATE, score_of(it), "no_capacity", json_string("capacity"), "%s is %s%s.",
        why_name_target(column, room), column->limit ? "full: held by " : "blocked",
        column->limit ? (const char *)names.items : "");
    json_object_update_new(given, json_pack("{so si so}", "pair", describe(it), "limit",
                                            column->limit, "holders", holders));
    array_free(names);
    return status;
}

/* The term by which the winner leads most. */
static int deciding_term(pairing winner, pairing loser, int32_t *value) {
    int32_t won[SCORE_TERMS], lost[SCORE_TERMS];
    pair_table_terms(winner.table, winner.row, winner.pair, won);
    pair_table_terms(loser.table, loser.row, loser.pair, lost);
    int deciding = 0;
    for (int i = 1; i < SCORE_TERMS; i++)
        if (won[i] - lost[i] > won[deciding] - lost[deciding])
            deciding = i;
    *value = won[deciding];
    return deciding;
}

/* A pair with no target goes by its command. */
static const char *name_pair(pairing it, char room[64]) {
    return it.table->column[it.pair] ? why_name_target(column_of(it), room)
                                     : ruling_of(it)->command->text;
}

static void blame_choice(pairing it, pairing chosen, answer *best) {
    char rooms[2][64];
    const char *target = name_pair(it, rooms[0]);
    const char *allocator = json_string_value(json_object_get(
        json_array_get(json_object_get(it.at->evaluation, "batches"), it.batch), "allocator"));
    const char *other = chosen.pair == NO_INDEX ? NULL : name_pair(chosen, rooms[1]);
    json_t *given;
    if (other && score_of(chosen) > score_of(it)) {
        int32_t value;
        const char *term = score_term_words[deciding_term(chosen, it, &value)];
        json_t *setting =
            text_equal(term, "distance")
                ? json_sprintf("commands/%s/acquisition_radius", ruling_of(it)->command->text)
            : text_equal(term, "source") ? json_string("target_sources")
            : text_equal(term, "pair")
                ? json_string("set_pairs")
                : json_sprintf("plan/batches/%u/score_adjustment/%s", it.batch, term);
        given = answer_give(best, GOT_CANDIDATE, score_of(it), "outscored", setting,
                            "%s scored %g, and %s %g, of which %g is %s.", target,
                            score_of(it) / 1e4, other, score_of(chosen) / 1e4, value / 1e4, term);
    } else {
        given = answer_give(best, GOT_CANDIDATE, score_of(it), "outscored",
                            json_sprintf("plan/batches/%u/allocator", it.batch),
                            "%s scored %g and had room, but the %s allocator gave %s %s.", target,
                            score_of(it) / 1e4, allocator, it.at->question->unit,
                            other ? other : "nothing");
    }
    json_put(given, "pair", describe(it));
    json_put(given, "chosen", other ? describe(chosen) : json_null());
}

/* A full target is the reason, unless the unit would have taken something better anyway. */
static status blame_candidate(pairing it, pairing chosen, answer *best, error *error) {
    const target_column *column = column_of(it);
    json_t *rivals = json_array();
    bool limited = it.table->column[it.pair] && column->limit != LIMIT_UNLIMITED;
    status status = limited ? find_rivals(it, rivals, error) : STATUS_OK;
    bool preferred_other = chosen.pair != NO_INDEX && score_of(chosen) >= score_of(it);
    int64_t load = (int64_t)column->held +
                   (preferred_other ? column->taken : (int64_t)json_array_size(rivals));
    if (!status && limited && load >= column->limit)
        return blame_capacity(it, rivals, best, error);
    json_decref(rivals);
    blame_choice(it, chosen, best);
    return status;
}

static void tell_assigned(pairing it, answer *best) {
    char room[64];
    bool aimed = it.table->column[it.pair];
    json_t *given = answer_give(
        best, GOT_ASSIGNED, 0, "assigned", json_sprintf("plan/batches/%u", it.batch),
        "Batch %s of session %s assigned %s to %s%s%s, with a score of %g.", it.table->batch->text,
        it.at->session, it.at->question->unit, ruling_of(it)->command->text, aimed ? " " : "",
        aimed ? why_name_target(column_of(it), room) : "", score_of(it) / 1e4);
    json_put(given, "pair", describe(it));
}

status why_in_pairs(const inquiry *at, uint32_t batch, const unit_row *row, answer *best,
                    error *error) {
    pairing it = {at, batch, &at->tables.items[batch], row, NO_INDEX}, chosen = it, candidate = it;
    bool paired = false;
    for (it.pair = row->first; it.pair < row->first + row->count; it.pair++) {
        bool selected = it.table->column[it.pair] == row->pick;
        chosen = selected ? it : chosen;
        if (at->question->target &&
            !text_equal(name_text(column_of(it)->actor), at->question->target))
            continue;
        paired = true;
        if (selected)
            tell_assigned(it, best);
        else if (ruling_of(it)->verdict != VERDICT_OK)
            blame_verdict(it, best);
        else if (candidate.pair == NO_INDEX || score_of(it) > score_of(candidate))
            candidate = it;
    }
    if (!paired && answer_wanted(best, GOT_WRONG_BATCH, 0))
        answer_give(best, GOT_WRONG_BATCH, 0, "wrong_target_type",
                    json_sprintf("actors/%s/intents", at->question->unit),
                    "For %s, the intent of batch %s means a command that takes no target.",
                    at->question->unit, it.table->batch->text);
    if (candidate.pair == NO_INDEX || !answer_wanted(best, GOT_CANDIDATE, score_of(candidate)))
        return STATUS_OK;
    return blame_candidate(candidate, chosen, best, error);
}
