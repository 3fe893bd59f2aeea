/* Why, as far as sessions, pools and filters can say. why_pairs.c goes on from there. */
#include "history/why_parts.h"

#include "history/columns.h"
#include "store/catalogue.h"
#include "store/journal.h"

#include <inttypes.h>
#include <stdarg.h>

bool answer_wanted(const answer *best, progress progress, int64_t score) {
    return !best->json || progress > best->progress ||
           (progress == best->progress && score > best->score);
}

json_t *answer_give(answer *best, progress progress, int64_t score, const char *code,
                    json_t *setting, const char *summary, ...) {
    va_list arguments;
    va_start(arguments, summary);
    json_t *sentence = json_vsprintf(summary, arguments);
    va_end(arguments);
    json_decref(best->json);
    *best =
        (answer){json_pack("{ss so? so?}", "code", code, "summary", sentence, "setting", setting),
                 progress, score};
    return best->json;
}

static bool lists(const json_t *positions, size_t position) {
    for (size_t i = 0; i < json_array_size(positions); i++)
        if (json_integer_value(json_array_get(positions, i)) == (json_int_t)position)
            return true;
    return false;
}

const unit_row *why_find_row(const inquiry *at, uint32_t batch) {
    EACH (row, at->tables.items[batch].units)
        if (row->position == at->position)
            return row;
    return NULL;
}

/* Whether the batch's filters let through the target that was asked about, or else any. */
static bool has_wanted_target(const inquiry *at, uint32_t batch) {
    const pair_table *table = &at->tables.items[batch];
    for (uint32_t i = 1; i < table->targets.count; i++)
        if (!at->question->target ||
            text_equal(name_text(table->targets.items[i].actor), at->question->target))
            return true;
    return false;
}

/* The last filter to drop the unit, or an entry of the wanted target; or any target, with none
 * wanted. */
static json_t *find_filter(const inquiry *at, const json_t *batch, const char *kind) {
    const json_t *filters = json_object_get(batch, "filters"),
                 *targets = json_object_get(at->evaluation, "targets");
    for (size_t i = json_array_size(filters); i--;) {
        json_t *filter = json_array_get(filters, i), *dropped = json_object_get(filter, "dropped");
        for (size_t j = 0;
             text_equal(json_text_at(filter, "kind"), kind) && j < json_array_size(dropped); j++) {
            json_int_t position = json_integer_value(json_array_get(dropped, j));
            if (text_equal(kind, "unit")
                    ? position == at->position
                    : !at->question->target ||
                          text_equal(
                              json_text_at(json_array_get(targets, (size_t)position), "target"),
                              at->question->target))
                return filter;
        }
    }
    return NULL;
}

static void blame_filter(const inquiry *at, uint32_t number, const char *kind, answer *best) {
    const json_t *batch = json_array_get(json_object_get(at->evaluation, "batches"), number);
    const json_t *filter = find_filter(at, batch, kind);
    const char *name = json_text_at(batch, "name"), *type = json_text_at(filter, "type"),
               *target = at->question->target;
    bool of_unit = text_equal(kind, "unit");
    progress got = of_unit ? GOT_UNIT_FILTERED : GOT_TARGET_FILTERED;
    int64_t relevance = of_unit && has_wanted_target(at, number);
    if (!answer_wanted(best, got, relevance))
        return;
    if (!filter) {
        answer_give(best, got, relevance, "no_targets", json_string("target_sources"),
                    "The sources of session %s gave no targets, so batch %s had none for %s.",
                    at->session, name, at->question->unit);
        return;
    }
    size_t index = (size_t)json_integer_at(filter, "number");
    const json_t *written =
        json_array_get(json_object_get(json_object_get(at->evaluation, "plan"), "batches"), number);
    json_t *given = answer_give(best, got, relevance,
                                of_unit  ? "unit_filtered"
                                : target ? "target_filtered"
                                         : "no_targets",
                                json_sprintf("plan/batches/%u/%s_filters/%zu", number, kind, index),
                                "The %s filter of batch %s dropped %s.", type, name,
                                of_unit  ? at->question->unit
                                : target ? target
                                         : "the last of its targets");
    json_put(given, "filter",
             json_incref(json_array_get(
                 json_object_get(written, of_unit ? "unit_filters" : "target_filters"), index)));
}

static status blame_claim(const inquiry *at, uint32_t number, answer *best, error *error) {
    const char *unit = at->question->unit, *name = at->tables.items[number].batch->text;
    progress got = has_wanted_target(at, number) ? GOT_CLAIMED : GOT_CLAIMED_ANYWAY;
    if (!answer_wanted(best, got, 0))
        return STATUS_OK;
    for (uint32_t earlier = 0; earlier < number; earlier++) {
        const pair_table *table = &at->tables.items[earlier];
        const unit_row *row = why_find_row(at, earlier);
        if (!row || row->pick == NO_INDEX)
            continue;
        char room[64];
        const target_column *aimed = &table->targets.items[row->pick];
        json_t *given = answer_give(
            best, got, 0, "claimed", json_sprintf("plan/batches/%u/unit_filters", earlier),
            "Batch %s claimed %s%s%s, so %s never saw it.", table->batch->text, unit,
            row->pick ? " for " : "", row->pick ? why_name_target(aimed, room) : "", name);
        json_put(given, "claimed_by",
                 json_pack("{ss ss so}", "session", at->session, "batch", table->batch->text,
                           "target", json_text(name_text(aimed->actor))));
        return STATUS_OK;
    }
    json_t *holders = json_array();
    status status = why_find_holders(at, NULL, holders, error);
    const char *other = json_text_at(json_array_get(holders, 0), "session");
    json_t *given = answer_give(best, got, 0, "claimed", json_string("unit_sources"),
                                "%s%s already had %s, so %s of session %s never saw it.",
                                other ? "Session " : "Another session", other ? other : "", unit,
                                name, at->session);
    json_put(given, "claimed_by", json_incref(json_array_get(holders, 0)));
    json_decref(holders);
    return status;
}

static status ask_batch(const inquiry *at, uint32_t number, answer *best, error *error) {
    const json_t *batch = json_array_get(json_object_get(at->evaluation, "batches"), number);
    const unit_row *row = why_find_row(at, number);
    if (lists(json_object_get(batch, "claimed"), at->position))
        return blame_claim(at, number, best, error);
    if (row && (at->question->target ? has_wanted_target(at, number) : row->count > 0))
        return why_in_pairs(at, number, row, best, error);
    blame_filter(at, number, row ? "target" : "unit", best);
    return STATUS_OK;
}

static const json_t *find_in(const json_t *items, const char *key, const char *id,
                             const char *kind) {
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        if (text_equal(json_text_at(item, key), id) &&
            (!kind || text_equal(json_text_at(item, "kind"), kind)))
            return item;
    }
    return NULL;
}

static void blame_pool(const inquiry *at, bool of_unit, answer *best) {
    const char *kind = of_unit ? "unit" : "target",
               *id = of_unit ? at->question->unit : at->question->target;
    const char *reason = json_text_at(
        find_in(json_object_get(at->evaluation, "dropped"), "actor", id, kind), "reason");
    json_t *given = answer_give(best, of_unit ? GOT_DROPPED : GOT_NO_TARGET_IN_POOL, 0,
                                of_unit ? "not_in_pool" : "target_not_in_pool",
                                json_sprintf("%s_sources", kind),
                                reason ? "Session %s dropped %s from its %s pool, as %s."
                                       : "Session %s has no source that gave %s as a %s.%s",
                                at->session, id, kind, reason ? reason : "");
    json_put(given, "reason", json_text(reason));
}

static status ask_evaluation(inquiry *at, pair_reader *reader, answer *best, error *error) {
    const json_t *units = json_object_get(at->evaluation, "units");
    const char *target = at->question->target;
    while (at->position < json_array_size(units) &&
           !text_equal(json_string_value(json_array_get(units, at->position)), at->question->unit))
        at->position++;
    bool in_pool = at->position < json_array_size(units);
    if (!in_pool ||
        (target && !find_in(json_object_get(at->evaluation, "targets"), "target", target, NULL))) {
        blame_pool(at, !in_pool, best);
        return STATUS_OK;
    }
    TRY(pair_reader_get(reader, at->session_number, at->tick, NULL, &at->tables, error));
    for (uint32_t number = 0; number < at->tables.count; number++) {
        TRY(ask_batch(at, number, best, error));
        if (best->json && !json_object_get(best->json, "batch"))
            json_put(best->json, "batch", json_text(at->tables.items[number].batch->text));
    }
    return STATUS_OK;
}

/* `session` is a row of why_sessions. Its answer is left empty if it has nothing to do with the
 * unit. */
static status ask_session(database *db, const why_question *question, const rows *session,
                          answer *own, error *error) {
    cell id = rows_cell(session, 0), last = rows_cell(session, 3),
         completed = rows_cell(session, 4);
    inquiry at = {db, question, rows_integer(session, 1), last.integer, rows_text(session, 2)};
    int64_t in_pool =
        last.kind && !completed.kind ? 1 : -1; /* one that was always deferred might have it */
    if (completed.kind)
        TRY(database_integer(db, "why_in_pool", CELLS(id, completed, text_cell(question->unit)),
                             &in_pool, error));
    if (in_pool < 0)
        return STATUS_OK;
    status status = STATUS_OK;
    if (!cell_equal(last, completed)) {
        json_t *given = answer_give(own, completed.kind ? GOT_DEFERRED : GOT_DROPPED, 0, "deferred",
                                    json_string("end_world_update"),
                                    "Session %s was deferred on tick %" PRId64
                                    ", so it decided nothing for %s.",
                                    at.session, at.tick, question->unit);
        json_put(given, "last_completed_tick", columns_plain(completed));
    } else {
        json_t *evaluation;
        pair_reader reader = {db, question->world};
        TRY(history_evaluation(db, id.integer, at.tick, &evaluation, error));
        at.evaluation = evaluation;
        status = ask_evaluation(&at, &reader, own, error);
        pair_reader_free(&reader);
        json_decref(evaluation);
    }
    json_object_update_new(own->json,
                           json_pack("{sI ss sI}", "session_id", (json_int_t)id.integer, "session",
                                     at.session, "evaluation_tick", (json_int_t)at.tick));
    return status;
}

static status blame_sessions(database *db, const why_question *question, bool any_evaluated,
                             answer *best, error *error) {
    cell world = int_cell(question->world), tick = int_cell(question->tick),
         unit = text_cell(question->unit);
    int64_t checkpoint;
    json_t *actor, *ended;
    TRY(journal_checkpoint_before(db, question->world, question->tick, &checkpoint, error));
    TRY(columns_first(db, "why_actor", CELLS(world, tick, int_cell(checkpoint), unit), &actor,
                      error));
    if (!actor)
        return FAIL(error, STATUS_NOT_FOUND, "unknown_actor",
                    "world %" PRId64 " had no actor \"%s\" on tick %" PRId64, question->world,
                    question->unit, question->tick);
    json_decref(actor);
    TRY(columns_first(db, "why_ended_session", CELLS(world, tick, unit), &ended, error));
    const char *reason = json_text_at(ended, "reason");
    json_t *sequel = !ended
                         ? json_string("")
                         : json_sprintf("; its last, %s, %s on tick %" PRId64 "%s%s",
                                        json_text_at(ended, "name"), json_text_at(ended, "status"),
                                        json_integer_at(ended, "end_tick"), reason ? " with " : "",
                                        reason ? reason : "");
    json_t *given = answer_give(best, any_evaluated ? GOT_NOT_IN_POOL : GOT_NO_SESSION, 0,
                                any_evaluated ? "not_in_pool" : "no_session",
                                json_string(reason          ? "context"
                                            : any_evaluated ? "unit_sources"
                                                            : "sessions"),
                                any_evaluated ? "No running session's sources gave %s as a unit%s."
                                              : "No session was running to assign %s%s.",
                                question->unit, json_string_value(sequel));
    json_put(given, "ended_session", ended ? ended : json_null());
    json_decref(sequel);
    return STATUS_OK;
}

static status ask_all(database *db, const why_question *question, answer *best, error *error) {
    status status = STATUS_OK;
    bool any_evaluated = false, any_cut_off = false;
    rows sessions = database_rows(db, "why_sessions",
                                  CELLS(int_cell(question->world), int_cell(question->tick)));
    while (!status && rows_next(&sessions)) {
        answer own = {0};
        any_evaluated |= rows_cell(&sessions, 3).kind != CELL_NULL;
        any_cut_off |= rows_cell(&sessions, 3).kind == CELL_NULL && rows_integer(&sessions, 5);
        status = ask_session(db, question, &sessions, &own, error);
        bool better = own.json && answer_wanted(best, own.progress, own.score);
        json_decref(better ? best->json : own.json);
        *best = better ? own : *best;
    }
    TRY(rows_end(&sessions, error));
    if (!status && !best->json && any_cut_off)
        return FAIL(error, STATUS_GONE, "pruned",
                    "on tick %" PRId64
                    " a session's last evaluation was before the first tick that world %" PRId64
                    " has; ask about a later one",
                    question->tick, question->world);
    return status || best->json ? status : blame_sessions(db, question, any_evaluated, best, error);
}

/* The evaluation may be some ticks old, and the assignment over by the tick that was asked about.
 */
static status tell_ending(database *db, const why_question *question, json_t *told, error *error) {
    json_t *ended;
    TRY(columns_first(db, "why_ending",
                      CELLS(int_cell(question->world), text_cell(question->unit),
                            int_cell(json_integer_at(told, "evaluation_tick")),
                            int_cell(question->tick)),
                      &ended, error));
    json_put(told, "ended", ended ? ended : json_null());
    const char *reason = json_text_at(ended, "reason"), *summary = json_text_at(told, "summary");
    if (ended)
        json_put(told, "summary",
                 json_sprintf("%.*s, but that ended on tick %" PRId64 ": %s%s%s.",
                              (int)strlen(summary) - 1, summary, json_integer_at(ended, "end_tick"),
                              json_text_at(ended, "end_reason"), reason ? ", " : "",
                              reason ? reason : ""));
    return STATUS_OK;
}

status history_why(database *db, why_question question, json_t **out, error *error) {
    TRY(history_resolve_tick(db, question.world, &question.tick, error));
    answer best = {0};
    status status = ask_all(db, &question, &best, error);
    if (!status && best.progress == GOT_ASSIGNED)
        status = tell_ending(db, &question, best.json, error);
    json_object_update_new(
        best.json, json_pack("{sI sI so so}", "world_id", (json_int_t)question.world, "tick",
                             (json_int_t)question.tick, "unit", json_text(question.unit), "target",
                             json_text(question.target)));
    static const char *const always[] = {"session_id", "session", "evaluation_tick", "batch"};
    for (size_t i = 0; i < COUNT_OF(always); i++)
        if (!json_object_get(best.json, always[i]))
            json_put(best.json, always[i], json_null());
    return history_give(status, best.json, out);
}
