/* Runs the detectors that a request needs, and ranks what they found as rows. */
#include "base/hash.h"
#include "history/findings/finding_search.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    HARM_SCALE = 10, /* harm is shown, and ranked, in tenths */
};

static const char *const severity_words[] = {"low", "medium", "high", NULL};
const shape finding_severity_shape = {WORD_OF(severity_words)};

static int64_t scaled_harm(const finding_group *group) {
    return (int64_t)MIN(group->harm * HARM_SCALE + 0.5, (double)WHOLE_MAX);
}

static const char *severity_of(const finding_group *group) {
    int64_t harm = scaled_harm(group) / HARM_SCALE;
    return severity_words[(harm >= MEDIUM_HARM) + (harm >= HIGH_HARM)];
}

static cell kept(arena *home, const char *text) {
    return text_cell(text ? arena_text(home, text, strlen(text)) : NULL);
}

static cell summary_of(const finding_group *group, arena *home) {
    char text[1200];
    if (group->episodes > 1)
        snprintf(text, sizeof text, "%s; the worst of %" PRId64 " episodes, %.1f s in all",
                 group->summary, group->episodes, (double)group->time_us / TIME_SCALE);
    return kept(home, group->episodes > 1 ? text : group->summary);
}

/* Tells apart rows of equal harm and start, and is the same however the list is filtered. */
static int64_t identity_of(const finding_group *group) {
    const episode *worst = &group->worst;
    const name *parts[] = {worst->session ? worst->session->name : NULL,
                           worst->unit,
                           worst->target,
                           worst->batch,
                           worst->command,
                           worst->reason};
    uint64_t hash = hash_bytes(group->summary, strlen(group->summary), worst->kind);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_add(hash, name_hash(parts[i]));
    return (int64_t)(hash >> 8);
}

static status fill_row(const finding_search *search, const finding_group *group, arena *home,
                       finding_row *out, error *error) {
    const episode *worst = &group->worst;
    const finding_kind *kind = &finding_kinds[worst->kind];
    const finding_session *session = worst->session;
    rows played = database_rows(search->db, "finding_played_at",
                                CELLS(int_cell(search->world), int_cell(worst->worst_tick)));
    cell worst_at = kept(home, rows_next(&played) ? rows_text(&played, "played_at") : NULL);
    *out = (finding_row){
        {-scaled_harm(group), group->start_tick, identity_of(group)},
        {int_cell(search->world), text_cell(kind->name), text_cell(severity_of(group)),
         real_cell((double)scaled_harm(group) / HARM_SCALE), summary_of(group, home),
         text_cell(worst->hint ? worst->hint : kind->hint), number_cell(session ? session->id : 0),
         kept(home, session ? name_text(session->name) : NULL), kept(home, name_text(worst->unit)),
         kept(home, name_text(worst->target)), kept(home, name_text(worst->batch)),
         kept(home, name_text(worst->command)), kept(home, name_text(worst->reason)),
         int_cell(group->count), int_cell(group->episodes), int_cell(group->start_tick),
         int_cell(group->end_tick), int_cell(worst->worst_tick), worst_at},
        group->start_tick,
        group->end_tick};
    return rows_end(&played, error);
}

static int compare_rows(const void *left, const void *right) {
    const int64_t *a = ((const finding_row *)left)->rank, *b = ((const finding_row *)right)->rank;
    int at = 0;
    while (at < 2 && a[at] == b[at])
        at++;
    return (a[at] > b[at]) - (a[at] < b[at]);
}

static status rank_groups(const finding_search *search, arena *home, finding_rows *out,
                          error *error) {
    const finding_request *request = search->request;
    out->items = TAKE(home, finding_row, search->groups.all.count);
    EACH (item, search->groups.all) {
        const finding_group *group = *item;
        if (group->end_tick >= request->from && group->start_tick <= request->to &&
            (!request->severity || text_equal(request->severity, severity_of(group))))
            TRY(fill_row(search, group, home, &out->items[out->count++], error));
    }
    qsort(out->items, out->count, sizeof(finding_row), compare_rows);
    return STATUS_OK;
}

static status detect(finding_search *search, error *error) {
    for (finding_id kind = 0; kind < FINDING_KINDS; kind++)
        if (finding_wanted(search, kind))
            TRY(finding_kinds[kind].detect(search, error));
    return STATUS_OK;
}

status findings_read(database *db, const finding_request *request, arena *home, finding_rows *out,
                     error *error) {
    finding_search search;
    *out = (finding_rows){0};
    status status = finding_open(&search, db, request, error);
    if (!status && search.times_us.count)
        status = detect(&search, error);
    if (!status)
        status = rank_groups(&search, home, out, error);
    finding_close(&search);
    return status;
}
