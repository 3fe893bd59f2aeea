/* Why a pool lacked a unit or a target: it was dropped, a query's test removed it, or no source
 * gave it. A source that is a query has a recorded run, which says what became of each point. */
#include "history/common/columns.h"
#include "history/why/why_parts.h"

#include <ctype.h>
#include <inttypes.h>

/* `runs` has each target source's run, or null. */
static void put_target_runs(json_t *targets, const json_t *runs) {
    JSON_EACH_ROW (target, targets) {
        json_t *run = json_array_get(runs, (size_t)json_integer_at(target, "source"));
        if (!json_is_integer(run))
            continue;
        json_object_set(target, "run", run);
        if (json_array_get(targets, target_index) != target)
            json_array_set_new(targets, target_index, json_packed(json_incref(target)));
    }
}

status history_put_source_runs(database *db, json_t *evaluation, error *error) {
    json_t *source, *target_runs = json_array();
    size_t i;
    rows runs = database_rows(db, "why_source_runs",
                              CELLS(int_cell(json_integer_at(evaluation, "world_id")),
                                    int_cell(json_integer_at(evaluation, "session_id")),
                                    int_cell(json_integer_at(evaluation, "tick"))));
    json_array_foreach (json_object_get(evaluation, "sources"), i, source) {
        if (!text_equal(json_text_at(source, "type"), "query"))
            continue;
        if (!rows_next(&runs)) /* a session with no context runs no source */
            break;
        json_put(source, "run", json_integer(rows_integer(&runs, "id")));
        if (!text_equal(json_text_at(source, "kind"), "target"))
            continue;
        while ((int64_t)json_array_size(target_runs) <
               MIN(json_integer_at(source, "number"), (int64_t)i))
            json_array_append_new(target_runs, json_null());
        json_array_append(target_runs, json_object_get(source, "run"));
    }
    if (json_array_size(target_runs))
        put_target_runs(json_object_get(evaluation, "targets"), target_runs);
    json_decref(target_runs);
    return rows_end(&runs, error);
}

/* Adds to `runs` the whole run of each query among an evaluation's sources of one side, with the
 * `evaluation` and the number of its `source`. */
static status read_runs(inquiry *at, json_t *evaluation, side side, json_t *runs, error *error) {
    json_t *source, *run;
    size_t i;
    json_array_foreach (json_object_get(evaluation, "sources"), i, source) {
        if (!json_integer_at(source, "run") ||
            !text_equal(json_text_at(source, "kind"), side_words[side]))
            continue;
        TRY(history_query_run(at->db, at->question.world, json_integer_at(source, "run"), &run,
                              error));
        json_object_set(run, "source", json_object_get(source, "number"));
        json_object_set(run, "evaluation", evaluation);
        json_array_append_new(runs, run);
    }
    return STATUS_OK;
}

/* The same for every session that got as far as the one that is told of. */
static status read_all_runs(inquiry *at, side side, json_t *runs, error *error) {
    EACH (each, at->causes.sessions) {
        json_t *evaluation;
        int64_t any = 0;
        evaluation_key from = each->from;
        if (each->progress == at->cause.progress && each->deferred_tick < 0)
            TRY(database_integer(
                at->db, "why_source_runs",
                CELLS(int_cell(at->question.world), int_cell(from.session_id), int_cell(from.tick)),
                &any, error));
        if (!any)
            continue;
        TRY(history_evaluation(at->db, from.session_id, from.tick, &evaluation, error));
        TRY(history_put_source_runs(at->db, why_keep(at, evaluation), error));
        TRY(read_runs(at, evaluation, side, runs, error));
    }
    return STATUS_OK;
}

/* Adds the runs that the unit's own commands, and ops about it, asked for. */
static status read_own_runs(inquiry *at, json_t *runs, error *error) {
    const why_question *asked = &at->question;
    status status = STATUS_OK;
    rows found =
        database_rows(at->db, "why_own_runs",
                      CELLS(int_cell(asked->world), text_cell(asked->unit), int_cell(asked->tick)));
    for (json_t *run; !status && rows_next(&found);)
        if (!(status =
                  history_query_run(at->db, asked->world, rows_integer(&found, "id"), &run, error)))
            json_array_append_new(runs, run);
    return rows_end_after(&found, status, error);
}

/* A run lists its preset's tests before those that the source adds. */
static const char *setting_of_point(inquiry *at, side side, const json_t *run,
                                    const json_t *point) {
    const char *sources = why_text(at, "%s_sources", side_words[side]),
               *outcome = json_text_at(point, "outcome");
    int64_t source = json_integer_at(run, "source");
    const json_t *written =
        json_object_get(json_array_get(json_object_get(json_object_get(run, "evaluation"), sources),
                                       (size_t)source),
                        "query");
    int64_t test = json_integer_at(point, "removed_by") -
                   (int64_t)json_array_size(json_object_get(run, "tests")) +
                   (int64_t)json_array_size(json_object_get(written, "tests"));
    const char *part = text_equal(outcome, "outscored")  ? "results"
                       : !text_equal(outcome, "removed") ? "generator"
                       : test < 0                        ? "preset"
                                                         : why_text(at, "tests/%" PRId64, test);
    return why_text(at, "%s/%" PRId64 "/query/%s", sources, source, part);
}

static const char *sentence_of_point(inquiry *at, const json_t *run, const json_t *point) {
    const char *name = why_name(at, point), *outcome = json_text_at(point, "outcome"),
               *test = json_text_at(point, "removed_by_type"), *why = json_text_at(point, "why");
    int64_t number = json_integer_at(run, "id");
    const char *fate =
        test ? why_text(at, "The %s test of query run %" PRId64 " removed %s", test, number, name)
             : why_text(at, "Query run %" PRId64 " %s %s", number,
                        text_equal(outcome, "result") ? "gave" : "left out", name);
    if (at->stale)
        fate = why_text(at, "%s, as things stood on tick %" PRId64, fate,
                        json_integer_at(run, "tick"));
    return why_text(at, "%s: %c%s", fate, tolower((unsigned char)why[0]), why + 1);
}

static void put_point_evidence(inquiry *at, const json_t *run, json_t *point) {
    const json_t *removed_by = json_object_get(point, "removed_by");
    json_t *test =
        json_is_integer(removed_by)
            ? json_array_get(json_object_get(run, "tests"), (size_t)json_integer_value(removed_by))
            : NULL;
    json_put(at->answer, "query",
             json_pack("{sO sO? sO sO?}", "run", json_object_get(run, "id"), "source",
                       json_object_get(run, "source"), "point", point, "test", test));
}

/* The first run that tested what was asked about, and in `point` that; or NULL. */
static const json_t *find_run(inquiry *at, const why_question *asked, const json_t *runs,
                              json_t **point) {
    for (size_t i = 0; i < json_array_size(runs); i++)
        if ((*point = why_keep(
                 at, why_find_asked(asked, json_object_get(json_array_get(runs, i), "points")))))
            return json_array_get(runs, i);
    return NULL;
}

static void keep_nearest(const why_question *asked, const json_t *items, json_t **nearest) {
    JSON_EACH_ROW (item, items) {
        const json_t *location = json_object_get(item, "location");
        if (json_is_array(location) &&
            (!*nearest || point_distance(asked->location, why_point_of(location)) <
                              point_distance(asked->location, why_point_of(json_object_get(
                                                                  *nearest, "location"))))) {
            json_decref(*nearest);
            *nearest = json_incref(item);
        }
    }
}

/* A location must be exact, so one that is a little out is shown what it may have meant. */
static void add_nearest(inquiry *at, const json_t *runs) {
    json_t *nearest = NULL;
    keep_nearest(&at->question, json_object_get(at->evaluation, "targets"), &nearest);
    for (size_t i = 0; i < json_array_size(runs); i++)
        keep_nearest(&at->question, json_object_get(json_array_get(runs, i), "points"), &nearest);
    if (!nearest)
        return;
    json_t *place = json_pack("{sO}", "location", json_object_get(nearest, "location"));
    why_copy_spot(place, nearest);
    json_decref(nearest);
    json_put(at->answer, "nearest", place);
    why_add(at, "The nearest place that it considered is %s.", why_name(at, place));
}

static void add_runs_without_it(inquiry *at, const json_t *runs) {
    const json_t *run;
    size_t i;
    json_array_foreach (runs, i, run) {
        int64_t number = json_integer_at(run, "id"), tested = json_integer_at(run, "candidates"),
                generated = json_integer_at(run, "generated");
        const char *generator = json_text_at(run, "generator");
        bool of_its_kind = text_equal(generator, "actors") == (at->question.target != NULL);
        if (!generator)
            why_add(at, "Query run %" PRId64 " tested nothing (%s).", number,
                    json_text_at(run, "result"));
        else if (of_its_kind && generated > tested)
            why_add(at,
                    "Query run %" PRId64 " tested only the nearest %" PRId64 " of its %" PRId64
                    " points, and it wasn't one.",
                    number, tested, generated);
        else
            why_add(at, "The %s generator of query run %" PRId64 " didn't give it.", generator,
                    number);
    }
}

status why_add_empty_queries(inquiry *at, error *error) {
    json_t *runs = why_keep(at, json_array()), *run, *test;
    size_t i, j;
    TRY(read_runs(at, at->evaluation, SIDE_TARGET, runs, error));
    json_array_foreach (runs, i, run) {
        const char *removals = "";
        json_array_foreach (json_object_get(run, "tests"), j, test) {
            if (json_integer_at(test, "removed"))
                removals = why_text(at, "%s%s its %s test removed %" PRId64, removals,
                                    *removals ? "," : ":", json_text_at(test, "type"),
                                    json_integer_at(test, "removed"));
        }
        why_add(at, "Query run %" PRId64 " gave nothing (%s)%s.", json_integer_at(run, "id"),
                json_text_at(run, "result"), removals);
    }
    return STATUS_OK;
}

static const char *find_drop(inquiry *at, side side, const char *id) {
    JSON_EACH_ROW (drop, json_object_get(at->evaluation, "dropped")) {
        if (id && text_equal(json_text_at(drop, "actor"), id) &&
            text_equal(json_text_at(drop, "kind"), side_words[side]))
            return json_text_at(why_keep(at, drop), "reason");
    }
    return NULL;
}

static status say_no_session_had_it(inquiry *at, error *error) {
    const why_question *asked = &at->question;
    json_t *ended;
    TRY(columns_first(at->db, "why_ended_session",
                      CELLS(int_cell(asked->world), int_cell(asked->tick), text_cell(asked->unit)),
                      NULL, &ended, error));
    json_put(at->answer, "ended_session", ended ? ended : json_null());
    const char *reason = json_text_at(ended, "reason"), *sequel = "";
    if (ended)
        sequel =
            why_text(at, "; its last, %s, %s on tick %" PRId64 "%s%s", json_text_at(ended, "name"),
                     json_text_at(ended, "status"), json_integer_at(ended, "end_tick"),
                     reason ? " with " : "", reason ? reason : "");
    if (at->cause.progress == GOT_NO_SESSION)
        why_say(at, "no_session", reason ? "context" : "sessions",
                "No session was running to assign %s%s.", asked->unit, sequel);
    else
        why_say(at, "not_in_pool", reason ? "context" : "unit_sources",
                "No running session's sources gave %s as a unit%s.", asked->unit, sequel);
    return STATUS_OK;
}

/* Says so if a source's query tested it, and gives whether one did. */
static bool say_tested(inquiry *at, side side, const char *code, const json_t *runs) {
    json_t *point;
    const json_t *run = find_run(
        at, side == SIDE_UNIT ? &(why_question){.target = at->question.unit} : &at->question, runs,
        &point);
    if (!run)
        return false;
    at->evaluation = json_object_get(run, "evaluation");
    why_say(at, code, setting_of_point(at, side, run, point), "%s",
            sentence_of_point(at, run, point));
    put_point_evidence(at, run, point);
    return true;
}

status why_tell_pools(inquiry *at, error *error) {
    side side = at->cause.progress == GOT_NO_TARGET_IN_POOL ? SIDE_TARGET : SIDE_UNIT;
    const char *kind = side_words[side], *setting = why_text(at, "%s_sources", kind),
               *code = side == SIDE_UNIT ? "not_in_pool" : "target_not_in_pool",
               *id = side == SIDE_UNIT ? at->question.unit : at->question.target,
               *reason = find_drop(at, side, id);
    json_t *runs = why_keep(at, json_array());
    json_put(at->answer, "reason", json_text(reason));
    if (reason) {
        why_say(at, code, setting, "Session %s dropped %s from its %s pool, as %s.", at->session,
                id, kind, reason);
        return STATUS_OK;
    }
    TRY(read_all_runs(at, side, runs, error));
    if (say_tested(at, side, code, runs))
        return STATUS_OK;
    if (side == SIDE_UNIT)
        return say_no_session_had_it(at, error);
    why_say(at, code, setting, "Session %s %s no source that gave %s as a target.", at->session,
            at->stale ? "had" : "has", why_name_asked(at));
    if (at->question.axes && !why_asks_spot(&at->question))
        add_nearest(at, runs);
    add_runs_without_it(at, runs);
    return STATUS_OK;
}

status why_add_own_query(inquiry *at, error *error) {
    if (!why_has_target(&at->question) || at->cause.progress > GOT_NO_TARGET_IN_POOL ||
        json_object_get(at->answer, "query"))
        return STATUS_OK;
    json_t *runs = why_keep(at, json_array()), *point;
    TRY(read_own_runs(at, runs, error));
    const json_t *run = find_run(at, &at->question, runs, &point);
    if (run) {
        why_add(at, "A query of %s's own tested it on tick %" PRId64 ". %s", at->question.unit,
                json_integer_at(run, "tick"), sentence_of_point(at, run, point));
        put_point_evidence(at, run, point);
    }
    return STATUS_OK;
}
