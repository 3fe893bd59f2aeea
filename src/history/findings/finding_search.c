#include "history/findings/finding_search.h"

#include "store/worlds/catalogue.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    SUMMARY_SIZE = 1024
};

static status read_clock(finding_search *search, error *error) {
    rows found = database_rows(
        search->db, "finding_times",
        CELLS(int_cell(search->world), int_cell(search->last_tick), int_cell(search->first_tick)));
    for (int64_t before = -1; rows_next(&found); before = *array_last(search->times_us)) {
        array_push(search->times_us, MAX(rows_integer(&found, "time_us"), MAX(before, 0)));
        if (before >= 0)
            search->longest_step_us =
                MAX(search->longest_step_us, *array_last(search->times_us) - before);
    }
    search->last_tick = search->first_tick + search->times_us.count - 1;
    return rows_end(&found, error);
}

static status read_sessions(finding_search *search, error *error) {
    rows found = database_rows(search->db, "finding_sessions",
                               CELLS(int_cell(search->world), int_cell(search->last_tick)));
    while (rows_next(&found))
        array_push(search->sessions,
                   (finding_session){rows_integer(&found, "seq"), rows_integer(&found, "id"),
                                     MAX(rows_integer(&found, "tick"), search->first_tick),
                                     finding_end(search, &found, "end_tick"),
                                     finding_name(search, &found, "name"),
                                     rows_integer(&found, "name_tick") < search->first_tick});
    return rows_end(&found, error);
}

status finding_open(finding_search *search, database *db, const finding_request *request,
                    error *error) {
    *search = (finding_search){db, request, request->world, .longest_step_us = 1,
                               .pairs = {db, request->world}};
    world_entry known;
    TRY(catalogue_get(db, request->world, &known, error));
    search->first_tick = MAX(known.first_tick, request->judge_from);
    search->last_tick = known.recorded_tick;
    if (request->judge_before)
        search->last_tick = MIN(search->last_tick, request->judge_before - 1);
    search->diverged_tick = request->unexcused ? INT64_MAX : known.diverged_tick;
    TRY(database_integer(db, "finding_recording",
                         CELLS(int_cell(request->world), int_cell(known.first_tick)),
                         &search->recording, error));
    TRY(read_clock(search, error));
    return read_sessions(search, error);
}

void finding_close(finding_search *search) {
    EACH (group, search->groups.all)
        free(((finding_group *)*group)->summary);
    finding_table_free(&search->groups);
    array_free(search->times_us);
    array_free(search->sessions);
    names_free(&search->names);
    pair_reader_free(&search->pairs);
}

rows finding_pass(const finding_search *search, const char *query, const char *actor,
                  int64_t fewest_ticks) {
    return database_rows(search->db, query,
                         CELLS(int_cell(search->world), int_cell(search->last_tick),
                               text_cell(actor), int_cell(fewest_ticks),
                               int_cell(search->first_tick)));
}

static bool passes(const char *filter, const name *value) {
    return !filter || text_equal(filter, name_text(value));
}

const char *finding_missing_field(const finding_request *request, finding_id kind) {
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

bool finding_wanted(const finding_search *search, finding_id kind) {
    const finding_request *request = search->request;
    return (!request->kind || text_equal(request->kind, finding_kinds[kind].name)) &&
           !finding_missing_field(request, kind);
}

bool finding_session_wanted(const finding_search *search, const finding_session *session) {
    const finding_request *request = search->request;
    return (!request->session_id || (session && session->id == request->session_id)) &&
           passes(request->session, session ? session->name : NULL);
}

int64_t finding_threshold_of(const finding_search *search, finding_id kind, const char *threshold) {
    const finding_threshold *all = finding_kinds[kind].thresholds;
    int at = 0;
    while (all[at].name && !text_equal(all[at].name, threshold))
        at++;
    assert(all[at].name);
    cell given = search->request->thresholds->given[kind][at];
    return given.kind ? given.integer : all[at].fallback;
}

static int compare_number(const void *number, const void *session) {
    int64_t a = *(const int64_t *)number, b = ((const finding_session *)session)->number;
    return (a > b) - (a < b);
}

const finding_session *finding_session_of(const finding_search *search, int64_t number) {
    return search->sessions.count ? bsearch(&number, search->sessions.items, search->sessions.count,
                                            sizeof(finding_session), compare_number)
                                  : NULL;
}

const name *finding_name(finding_search *search, const rows *found, const char *column) {
    const char *text = rows_text(found, column);
    return text ? names_add_text(&search->names, text) : NULL;
}

int64_t finding_end(const finding_search *search, const rows *found, const char *column) {
    cell end = rows_cell(found, column);
    return end.kind ? MIN(end.integer, search->last_tick) : search->last_tick;
}

static int64_t clamped(const finding_search *search, int64_t tick) {
    return MAX(MIN(tick, search->last_tick), search->first_tick);
}

int64_t finding_time_us(const finding_search *search, int64_t from, int64_t to) {
    return search->times_us.items[clamped(search, to) - search->first_tick] -
           search->times_us.items[clamped(search, from) - search->first_tick];
}

double finding_seconds(const finding_search *search, int64_t from, int64_t to) {
    return (double)finding_time_us(search, from, to) / TIME_SCALE;
}

int64_t finding_tick_after(const finding_search *search, int64_t tick, int64_t time_us) {
    int64_t low = tick + 1, high = search->last_tick;
    while (low < high) {
        int64_t middle = (low + high + 1) / 2;
        if (finding_time_us(search, tick, middle) > time_us)
            high = middle - 1;
        else
            low = middle;
    }
    return low;
}

static bool episode_wanted(const finding_search *search, const episode *found) {
    const finding_request *request = search->request;
    return finding_wanted(search, found->kind) && finding_session_wanted(search, found->session) &&
           passes(request->unit, found->unit) && passes(request->target, found->target) &&
           passes(request->batch, found->batch) && passes(request->command, found->command) &&
           passes(request->reason, found->reason);
}

void finding_report(finding_search *search, episode found, const char *format, ...) {
    if (!episode_wanted(search, &found))
        return;
    found.start_tick = clamped(search, found.start_tick);
    found.end_tick = clamped(search, found.end_tick);
    found.worst_tick = MAX(found.worst_tick, found.start_tick);
    finding_group *group = RECORD_OF(&search->groups, finding_group, found.kind,
                                     name_key(found.session ? found.session->name : NULL),
                                     name_key(found.unit), found.variety[0], found.variety[1]);
    bool first = !group->episodes++;
    group->start_tick = first ? found.start_tick : MIN(group->start_tick, found.start_tick);
    group->end_tick = MAX(group->end_tick, found.end_tick);
    group->count += found.count;
    group->harm += found.harm;
    group->time_us += finding_time_us(search, found.start_tick, found.end_tick);
    if (!first && found.harm <= group->worst.harm)
        return;
    group->worst = found;
    if (first)
        group->summary = memory_take(SUMMARY_SIZE, 1);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(group->summary, SUMMARY_SIZE, format, arguments);
    va_end(arguments);
}
