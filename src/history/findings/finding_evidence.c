/* Whether finding nothing means anything: a record that is shorter than a threshold can't raise its
 * kind, however bad it is. */
#include "history/findings/finding_evidence.h"

#include "engine/tick/scenario.h"
#include "format/shape_json.h"
#include "history/common/history.h"
#include "history/inspection/audit_rules.h"
#include "store/worlds/catalogue.h"
#include "store/worlds/journal.h"

#include <inttypes.h>

/* One that the request is about. */
typedef struct {
    int64_t number, start_tick, end_tick;
    bool inherited; /* a session of its name began before the first tick */
} asked_session;

typedef struct {
    database *db;
    const finding_request *request;
    int64_t world, first_tick, last_tick, diverged_tick;
    int64_t recording; /* the world that a fork came from at first, if it is here; or 0 */
    document home;
    const audit *audit;
    int64_t thresholds[FINDING_KINDS][THRESHOLDS_MAX];
    ARRAY(asked_session) sessions;
    int64_t from, to; /* the ticks on which the actors and the session asked about were there */
} evidence_scale;

static status time_between(const evidence_scale *evidence, int64_t from, int64_t to,
                           int64_t *out_us, error *error) {
    int64_t times_us[2] = {0};
    for (int i = 0; i < 2; i++)
        TRY(database_integer(
            evidence->db, "finding_time",
            CELLS(int_cell(evidence->world),
                  int_cell(MAX(MIN(i ? to : from, evidence->last_tick), evidence->first_tick))),
            &times_us[i], error));
    *out_us = MAX(times_us[1] - times_us[0], 0);
    return STATUS_OK;
}

/* A field that the request filters on and the kind never fills, or NULL. */
static const char *missing_field(const finding_request *request, finding_id kind) {
    const char *const asked[][2] = {{"unit", request->unit},
                                    {"target", request->target},
                                    {"batch", request->batch},
                                    {"command", request->command},
                                    {"reason", request->reason}};
    for (size_t i = 0; i < COUNT_OF(asked); i++)
        if (asked[i][1] && !text_lists(finding_kinds[kind].fields, asked[i][0]))
            return asked[i][0];
    return NULL;
}

static bool is_wanted(const finding_request *request, finding_id kind) {
    return (!request->kind || text_equal(request->kind, finding_kinds[kind].name)) &&
           !missing_field(request, kind);
}

static status narrow(evidence_scale *evidence, const char *query, cells parameters, error *error) {
    rows found = database_rows(evidence->db, query, parameters);
    if (rows_next(&found) && rows_cell(&found, "first").kind) {
        evidence->from = MAX(evidence->from, rows_integer(&found, "first"));
        evidence->to = MIN(evidence->to, rows_integer(&found, "last"));
    }
    return rows_end(&found, error);
}

/* Of the sessions asked about: their evaluations within the ticks, and the time that follows the
 * first of each name. */
typedef struct {
    int64_t count, time_us;
} evaluated;

static status measure_sessions(evidence_scale *evidence, bool whole_only, evaluated *out,
                               error *error) {
    int64_t first = INT64_MAX, last = -1;
    *out = (evaluated){0};
    EACH (session, evidence->sessions) {
        if (whole_only && session->inherited)
            continue;
        rows found = database_rows(evidence->db, "finding_evaluated",
                                   CELLS(int_cell(evidence->world), int_cell(session->number),
                                         int_cell(evidence->from), int_cell(evidence->to)));
        if (rows_next(&found) && rows_integer(&found, "count")) {
            out->count += rows_integer(&found, "count");
            first = MIN(first, rows_integer(&found, "first"));
            last = MAX(last, MIN(session->end_tick, evidence->to));
        }
        TRY(rows_end(&found, error));
    }
    return out->count ? time_between(evidence, first, last, &out->time_us, error) : STATUS_OK;
}

static int64_t time_needed_us(const evidence_scale *evidence, finding_id kind) {
    const char *severity = evidence->request->severity;
    double harm = text_equal(severity, "high")     ? HIGH_HARM
                  : text_equal(severity, "medium") ? MEDIUM_HARM
                                                   : 0,
           most = finding_kinds[kind].most_harm;
    int64_t for_harm = most > 0 ? (int64_t)(harm / most * TIME_SCALE) : 0;
    int at = 0;
    while (!text_equal(finding_kinds[kind].thresholds[at].name, "seconds"))
        at++;
    return MAX(evidence->thresholds[kind][at], for_harm);
}

static json_t *lack_of_count(const evidence_scale *evidence, finding_id kind, int64_t had,
                             const char *noun) {
    const finding_kind *about = &finding_kinds[kind];
    int64_t needed = evidence->thresholds[kind][0];
    return had >= needed ? NULL
                         : json_sprintf("%s needs %" PRId64 " %s, and there are %" PRId64,
                                        about->name, needed, noun, had);
}

static json_t *lack_of_time(const evidence_scale *evidence, finding_id kind, int64_t had_us) {
    int64_t needed_us = time_needed_us(evidence, kind);
    return had_us >= needed_us
               ? NULL
               : json_sprintf("%s needs %.15g s, and there are %.15g", finding_kinds[kind].name,
                              (double)needed_us / TIME_SCALE, (double)had_us / TIME_SCALE);
}

static status find_lack(evidence_scale *evidence, finding_id kind, json_t **out, error *error) {
    const finding_kind *about = &finding_kinds[kind];
    evaluated sessions;
    int64_t time_us;
    TRY(time_between(evidence, evidence->from, evidence->to, &time_us, error));
    TRY(measure_sessions(evidence, about->needs == NEEDS_WHOLE_SESSION, &sessions, error));
    if (about->needs == NEEDS_TICKS)
        *out = lack_of_count(evidence, kind, MAX(evidence->to + 1 - evidence->from, 0), "ticks");
    else if (about->needs == NEEDS_EVALUATIONS)
        *out = lack_of_count(evidence, kind, sessions.count, "evaluations");
    else if (about->needs == NEEDS_TIME)
        *out = lack_of_time(evidence, kind, time_us);
    else if (about->needs == NEEDS_WHOLE_SESSION && !sessions.count)
        *out = json_sprintf("%s needs a session from its start, and there is none", about->name);
    else if (about->needs != NEEDS_NOTHING)
        *out = lack_of_time(evidence, kind, sessions.time_us);
    return STATUS_OK;
}

static bool has_check(const evidence_scale *evidence, const char *name) {
    EACH (check, evidence->audit->checks)
        if (!name || text_equal(check->name->text, name))
            return true;
    return false;
}

static bool gives_reason(const evidence_scale *evidence, finding_id kind) {
    const char *reason = evidence->request->reason, *reasons = finding_kinds[kind].reasons;
    if (kind >= FINDING_CHECK)
        return kind != FINDING_UNREAD && has_check(evidence, reason);
    return !reason || !reasons || text_lists(reasons, reason);
}

/* Whether the scenario mutes all that is asked for of the kind; or else, whether it mutes some. */
static bool is_muted(const evidence_scale *evidence, finding_id kind, bool *partly) {
    const finding_request *request = evidence->request;
    EACH (mute, evidence->audit->mute) {
        const char *const parts[][2] = {{name_text(mute->session), request->session},
                                        {name_text(mute->batch), request->batch},
                                        {name_text(mute->command), request->command}};
        bool all = shape_word_equal(finding_kinds[kind].name, mute->kind->text), some = all;
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            all &= !parts[i][0] || text_equal(parts[i][0], parts[i][1]);
            some &= !parts[i][0] || !parts[i][1] || text_equal(parts[i][0], parts[i][1]);
        }
        *partly |= some;
        if (all)
            return true;
    }
    return false;
}

/* For a request that no kind can match. */
static json_t *lack_of_kind(const finding_request *request) {
    if (!request->kind)
        return json_string("no kind of finding has all those fields");
    finding_id kind = (finding_id)shape_find_word(&finding_kind_shape, request->kind);
    const char *field = missing_field(request, kind);
    if (!field && kind >= FINDING_CHECK)
        return json_string(kind == FINDING_UNREAD ? "a guard reads every tick"
                                                  : "its scenario has no such check");
    return field ? json_sprintf("%s has no %s", request->kind, field)
                 : json_sprintf("the reasons of %s are: %s", request->kind,
                                finding_kinds[kind].reasons);
}

/* Takes `more`, which may be NULL. */
static void join(json_t **text, const char *between, json_t *more) {
    json_t *both = *text && more ? json_sprintf("%s%s%s", json_string_value(*text), between,
                                                json_string_value(more))
                                 : json_incref(more ? more : *text);
    json_decref(*text);
    json_decref(more);
    *text = both;
}

/* Asking for any kind of a whole run is a fair question, since nothing happened that the record
 * lacks. Of a part of a run, it needs time enough for every kind. */
static status weigh_kinds(evidence_scale *evidence, json_t **lack, json_t **caveat, error *error) {
    int64_t partial = evidence->first_tick > 0, wanted = 0, whole_us;
    bool muted = false;
    TRY(time_between(evidence, 0, INT64_MAX, &whole_us, error));
    if (!partial)
        TRY(database_integer(
            evidence->db, "finding_is_clip",
            CELLS(int_cell(evidence->recording ? evidence->recording : evidence->world)), &partial,
            error));
    for (finding_id kind = 0; kind < FINDING_KINDS; kind++) {
        json_t *found = NULL;
        if (!is_wanted(evidence->request, kind) || !gives_reason(evidence, kind))
            continue;
        wanted++;
        if (is_muted(evidence, kind, &muted))
            found = json_sprintf("its scenario mutes %s", finding_kinds[kind].name);
        else
            TRY(find_lack(evidence, kind, &found, error));
        if (evidence->request->kind) {
            *lack = found;
            continue;
        }
        if (partial && (finding_kinds[kind].needs == NEEDS_TIME ||
                        finding_kinds[kind].needs == NEEDS_EVALUATED_TIME))
            join(lack, "; ", lack_of_time(evidence, kind, whole_us));
        if (found) {
            json_decref(found);
            join(caveat, ", ",
                 json_sprintf("%s%s", *caveat ? "" : "this record can't show ",
                              finding_kinds[kind].name));
        }
    }
    if (muted && !*lack)
        join(caveat, "; ", json_string("its scenario mutes some findings"));
    if (!wanted)
        *lack = lack_of_kind(evidence->request);
    return STATUS_OK;
}

static void narrow_to_sessions(evidence_scale *evidence) {
    int64_t first = INT64_MAX, last = -1;
    EACH (session, evidence->sessions) {
        first = MIN(first, session->start_tick);
        last = MAX(last, session->end_tick);
    }
    evidence->from = MAX(evidence->from, first);
    evidence->to = MIN(evidence->to, last);
}

/* Without the world that was really played, a fork is excused more than it may deserve. */
static status find_unearned_excuse(const evidence_scale *evidence, json_t **lack, error *error) {
    finding_request strict = *evidence->request;
    arena home = {0};
    finding_rows found;
    strict.unexcused = true;
    status status = findings_read(evidence->db, &strict, &home, &found, error);
    if (!status && found.count)
        *lack = json_sprintf("it left its recording on tick %" PRId64 ", and without that it can't "
                             "be told whether the game heard the orders that came to nothing",
                             evidence->diverged_tick);
    arena_free(&home);
    return status;
}

status findings_find_stopped_check(database *db, const finding_request *request, json_t **lack,
                                   error *error) {
    finding_request stopped = {request->world, .kind = finding_kinds[FINDING_FAILED_CHECK].name,
                               .reason = request->reason, .to = request->to,
                               .audit = request->audit};
    arena home = {0};
    finding_rows found = {0};
    status status = is_wanted(request, FINDING_CHECK)
                        ? findings_read(db, &stopped, &home, &found, error)
                        : STATUS_OK;
    if (!status && found.count)
        *lack = json_sprintf("a check was stopped on tick %" PRId64, found.items[0].start_tick);
    arena_free(&home);
    return status;
}

static status weigh(evidence_scale *evidence, json_t **lack, json_t **caveat, error *error) {
    const finding_request *request = evidence->request;
    const char *actors[] = {request->unit, request->target};
    evidence->from = evidence->first_tick;
    evidence->to = evidence->last_tick;
    for (size_t i = 0; i < COUNT_OF(actors); i++)
        TRY(narrow(evidence, "finding_lifetime",
                   CELLS(int_cell(evidence->world), text_cell(actors[i])), error));
    if (request->session || request->session_id)
        narrow_to_sessions(evidence);
    TRY(weigh_kinds(evidence, lack, caveat, error));
    if (!*lack)
        TRY(findings_find_stopped_check(evidence->db, request, lack, error));
    if (!*lack && !evidence->recording && evidence->diverged_tick <= evidence->last_tick)
        TRY(find_unearned_excuse(evidence, lack, error));
    if (evidence->diverged_tick <= evidence->last_tick && is_wanted(request, FINDING_STUCK_COMMAND))
        join(caveat, "; ",
             json_sprintf("from tick %" PRId64 ", an external command that the recording "
                          "never ran can't be judged stuck",
                          evidence->diverged_tick));
    return STATUS_OK;
}

static status read_sessions(evidence_scale *evidence, error *error) {
    const finding_request *request = evidence->request;
    rows found = database_rows(evidence->db, "finding_sessions",
                               CELLS(int_cell(evidence->world), int_cell(evidence->last_tick)));
    while (rows_next(&found))
        if ((!request->session_id || request->session_id == rows_integer(&found, "id")) &&
            (!request->session || text_equal(request->session, rows_text(&found, "name"))))
            array_push(evidence->sessions,
                       (asked_session){rows_integer(&found, "seq"), rows_integer(&found, "tick"),
                                       rows_integer(&found, "end_tick"),
                                       rows_integer(&found, "name_tick") < evidence->first_tick});
    return rows_end(&found, error);
}

static status read_world(evidence_scale *evidence, error *error) {
    const finding_request *request = evidence->request;
    world_entry known;
    TRY(catalogue_get(evidence->db, evidence->world, &known, error));
    evidence->first_tick = MAX(known.first_tick, request->judge_from);
    evidence->last_tick = known.recorded_tick;
    evidence->diverged_tick = known.diverged_tick;
    TRY(database_integer(evidence->db, "finding_recording",
                         CELLS(int_cell(evidence->world), int_cell(known.first_tick)),
                         &evidence->recording, error));
    scenario *given = TAKE(&evidence->home.arena, scenario, 1);
    TRY(journal_decode_scenario(evidence->db, evidence->world, document_home(&evidence->home),
                                given, error));
    evidence->audit = request->audit ? request->audit : &given->audit;
    audit_thresholds(request, evidence->audit, evidence->thresholds);
    return read_sessions(evidence, error);
}

status findings_weigh_evidence(database *db, const finding_request *request, json_t **lack,
                               json_t **caveat, error *error) {
    evidence_scale evidence = {db, request, request->world};
    *lack = *caveat = NULL;
    status status = read_world(&evidence, error);
    if (!status)
        status = weigh(&evidence, lack, caveat, error);
    document_free(&evidence.home);
    array_free(evidence.sessions);
    return status;
}

static bool inherits_every_session(const evidence_scale *evidence) {
    EACH (session, evidence->sessions)
        if (!session->inherited)
            return false;
    return evidence->sessions.count > 0;
}

/* Unlike find_lack, it goes by the whole record, and takes having no session for no lack. */
static status find_world_lack(const evidence_scale *evidence, finding_id kind, int64_t whole_us,
                              json_t **out, error *error) {
    const finding_kind *about = &finding_kinds[kind];
    int64_t evaluations = 0;
    if (is_muted(evidence, kind, &(bool){false})) {
        *out = json_sprintf("%s is muted by the scenario", about->name);
    } else if (about->needs == NEEDS_TICKS) {
        *out =
            lack_of_count(evidence, kind, evidence->last_tick + 1 - evidence->first_tick, "ticks");
    } else if (about->needs == NEEDS_EVALUATIONS) {
        TRY(database_integer(evidence->db, "finding_some_evaluations",
                             CELLS(int_cell(evidence->world), int_cell(evidence->first_tick),
                                   int_cell(evidence->thresholds[kind][0])),
                             &evaluations, error));
        if (evidence->sessions.count)
            *out = lack_of_count(evidence, kind, evaluations, "evaluations");
    } else if (about->needs == NEEDS_WHOLE_SESSION && inherits_every_session(evidence)) {
        *out = json_sprintf("%s needs a session from its start, and there is none", about->name);
    } else if (about->needs != NEEDS_NOTHING) {
        *out = lack_of_time(evidence, kind, whole_us);
    }
    return STATUS_OK;
}

status findings_list_unjudged(database *db, int64_t world, json_t **out, error *error) {
    evidence_scale evidence = {db, &(finding_request){world}, world};
    json_t *all = json_array();
    int64_t whole_us = 0;
    status status = read_world(&evidence, error);
    if (!status)
        status = time_between(&evidence, 0, INT64_MAX, &whole_us, error);
    for (finding_id kind = 0; !status && kind < FINDING_CHECK; kind++) {
        json_t *lack = NULL;
        status = find_world_lack(&evidence, kind, whole_us, &lack, error);
        if (lack)
            json_array_append_new(
                all, json_pack("{ss so}", "kind", finding_kinds[kind].name, "why", lack));
    }
    document_free(&evidence.home);
    array_free(evidence.sessions);
    return history_give(status, all, out);
}
