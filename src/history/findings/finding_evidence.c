/* Whether finding nothing means anything: a record that is shorter than a threshold can't raise its
 * kind, however bad it is. */
#include "history/findings/finding_search.h"

#include <inttypes.h>

typedef struct {
    finding_search search;
    int64_t from, to; /* the ticks on which the actors and the session asked about were there */
} evidence_scale;

static status narrow(evidence_scale *evidence, const char *query, cells parameters, error *error) {
    rows found = database_rows(evidence->search.db, query, parameters);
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
    finding_search *search = &evidence->search;
    int64_t first = INT64_MAX, last = -1;
    *out = (evaluated){0};
    EACH (session, search->sessions) {
        if (!finding_session_wanted(search, session) || (whole_only && session->inherited))
            continue;
        rows found = database_rows(search->db, "finding_evaluated",
                                   CELLS(int_cell(search->world), int_cell(session->number),
                                         int_cell(evidence->from), int_cell(evidence->to)));
        if (rows_next(&found) && rows_integer(&found, "count")) {
            out->count += rows_integer(&found, "count");
            first = MIN(first, rows_integer(&found, "first"));
            last = MAX(last, MIN(session->end_tick, evidence->to));
        }
        TRY(rows_end(&found, error));
    }
    if (out->count)
        out->time_us = finding_time_us(search, first, last);
    return STATUS_OK;
}

static int64_t time_needed_us(const finding_search *search, finding_id kind) {
    const char *severity = search->request->severity;
    double harm = text_equal(severity, "high")     ? HIGH_HARM
                  : text_equal(severity, "medium") ? MEDIUM_HARM
                                                   : 0,
           most = finding_kinds[kind].most_harm;
    int64_t for_harm = most > 0 ? (int64_t)(harm / most * TIME_SCALE) : 0;
    return MAX(finding_threshold_of(search, kind, "seconds"), for_harm);
}

static json_t *lack_of_count(const finding_search *search, finding_id kind, int64_t had,
                             const char *noun) {
    const finding_kind *about = &finding_kinds[kind];
    int64_t needed = finding_threshold_of(search, kind, about->thresholds[0].name);
    return had >= needed ? NULL
                         : json_sprintf("%s needs %" PRId64 " %s, and there are %" PRId64,
                                        about->name, needed, noun, had);
}

static json_t *lack_of_time(const finding_search *search, finding_id kind, int64_t had_us) {
    int64_t needed_us = time_needed_us(search, kind);
    return had_us >= needed_us
               ? NULL
               : json_sprintf("%s needs %.15g s, and there are %.15g", finding_kinds[kind].name,
                              (double)needed_us / TIME_SCALE, (double)had_us / TIME_SCALE);
}

static status find_lack(evidence_scale *evidence, finding_id kind, json_t **out, error *error) {
    const finding_search *search = &evidence->search;
    const finding_kind *about = &finding_kinds[kind];
    evaluated sessions;
    TRY(measure_sessions(evidence, about->needs == NEEDS_WHOLE_SESSION, &sessions, error));
    if (about->needs == NEEDS_TICKS)
        *out = lack_of_count(search, kind, MAX(evidence->to + 1 - evidence->from, 0), "ticks");
    else if (about->needs == NEEDS_EVALUATIONS)
        *out = lack_of_count(search, kind, sessions.count, "evaluations");
    else if (about->needs == NEEDS_TIME)
        *out = lack_of_time(
            search, kind,
            finding_time_us(search, evidence->from, MAX(evidence->from, evidence->to)));
    else if (about->needs == NEEDS_WHOLE_SESSION && !sessions.count)
        *out = json_sprintf("%s needs a session from its start, and there is none", about->name);
    else if (about->needs != NEEDS_NOTHING)
        *out = lack_of_time(search, kind, sessions.time_us);
    return STATUS_OK;
}

static bool gives_reason(finding_id kind, const char *reason) {
    return !reason || !finding_kinds[kind].reasons ||
           text_lists(finding_kinds[kind].reasons, reason);
}

/* For a request that no kind can match. */
static json_t *lack_of_kind(const finding_request *request) {
    if (!request->kind)
        return json_string("no kind of finding has all those fields");
    finding_id kind = (finding_id)shape_find_word(&finding_kind_shape, request->kind);
    const char *field = finding_missing_field(request, kind);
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
    finding_search *search = &evidence->search;
    int64_t partial = search->first_tick > 0, wanted = 0;
    if (!partial)
        TRY(database_integer(search->db, "finding_is_clip",
                             CELLS(int_cell(search->recording ? search->recording : search->world)),
                             &partial, error));
    for (finding_id kind = 0; kind < FINDING_KINDS; kind++) {
        json_t *found = NULL;
        if (!finding_wanted(search, kind) || !gives_reason(kind, search->request->reason))
            continue;
        wanted++;
        TRY(find_lack(evidence, kind, &found, error));
        if (search->request->kind) {
            *lack = found;
            continue;
        }
        if (partial && (finding_kinds[kind].needs == NEEDS_TIME ||
                        finding_kinds[kind].needs == NEEDS_EVALUATED_TIME))
            join(lack, "; ", lack_of_time(search, kind, finding_time_us(search, 0, INT64_MAX)));
        if (found) {
            json_decref(found);
            join(caveat, ", ",
                 json_sprintf("%s%s", *caveat ? "" : "this record can't show ",
                              finding_kinds[kind].name));
        }
    }
    if (!wanted)
        *lack = lack_of_kind(search->request);
    return STATUS_OK;
}

static void narrow_to_sessions(evidence_scale *evidence) {
    int64_t first = INT64_MAX, last = -1;
    EACH (session, evidence->search.sessions)
        if (finding_session_wanted(&evidence->search, session)) {
            first = MIN(first, session->start_tick);
            last = MAX(last, session->end_tick);
        }
    evidence->from = MAX(evidence->from, first);
    evidence->to = MIN(evidence->to, last);
}

/* Without the world that was really played, a fork is excused more than it may deserve. */
static status find_unearned_excuse(const finding_search *search, json_t **lack, error *error) {
    finding_request strict = *search->request;
    arena home = {0};
    finding_rows found;
    strict.unexcused = true;
    status status = findings_read(search->db, &strict, &home, &found, error);
    if (!status && found.count)
        *lack = json_sprintf("it left its recording on tick %" PRId64 ", and without that it can't "
                             "be told whether the game heard the orders that came to nothing",
                             search->diverged_tick);
    arena_free(&home);
    return status;
}

static status weigh(evidence_scale *evidence, json_t **lack, json_t **caveat, error *error) {
    finding_search *search = &evidence->search;
    const finding_request *request = search->request;
    const char *actors[] = {request->unit, request->target};
    evidence->from = search->first_tick;
    evidence->to = search->last_tick;
    for (size_t i = 0; i < COUNT_OF(actors); i++)
        TRY(narrow(evidence, "finding_lifetime",
                   CELLS(int_cell(search->world), text_cell(actors[i])), error));
    if (request->session || request->session_id)
        narrow_to_sessions(evidence);
    TRY(weigh_kinds(evidence, lack, caveat, error));
    if (!*lack && !search->recording && search->diverged_tick <= search->last_tick)
        TRY(find_unearned_excuse(search, lack, error));
    if (search->diverged_tick <= search->last_tick && finding_wanted(search, FINDING_STUCK_COMMAND))
        join(caveat, "; ",
             json_sprintf("from tick %" PRId64 ", an external command that the recording "
                          "never ran can't be judged stuck",
                          search->diverged_tick));
    return STATUS_OK;
}

status findings_weigh_evidence(database *db, const finding_request *request, json_t **lack,
                               json_t **caveat, error *error) {
    evidence_scale evidence;
    *lack = *caveat = NULL;
    status status = finding_open(&evidence.search, db, request, error);
    if (!status)
        status = weigh(&evidence, lack, caveat, error);
    finding_close(&evidence.search);
    return status;
}
