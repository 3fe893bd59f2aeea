/* Groups a world's episodes into rows, and ranks them. The view `findings` does the same in SQL. */
#include "history/inspection/inspection.h"
#include "store/worlds/catalogue.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const severity_words[] = {"low", "medium", "high", NULL};
const shape finding_severity_shape = {WORD_OF(severity_words)};

static int64_t in_tenths(int64_t harm) {
    return (harm + HARM_SCALE / 20) / (HARM_SCALE / 10);
}

int64_t finding_harm_tenths(finding_harm harm) {
    return MAX(in_tenths(harm.grave), MIN(in_tenths(harm.all), 10 * MEDIUM_HARM - 1));
}

const char *finding_severity(finding_harm harm) {
    int64_t whole = finding_harm_tenths(harm) / 10;
    return severity_words[(whole >= MEDIUM_HARM) + (whole >= HIGH_HARM)];
}

typedef struct {
    word key;
    const cell *worst;
    int64_t count, episodes, start_tick, end_tick, time_us;
    finding_harm harm;
} group;

static bool passes(const char *filter, cell value) {
    return !filter || text_equal(filter, value.text);
}

static bool is_wanted(const finding_request *request, const cell *of) {
    return passes(request->kind, of[EPISODE_KIND]) &&
           passes(request->session, of[EPISODE_SESSION]) &&
           (!request->session_id || request->session_id == of[EPISODE_SESSION_ID].integer) &&
           passes(request->unit, of[EPISODE_UNIT]) && passes(request->target, of[EPISODE_TARGET]) &&
           passes(request->batch, of[EPISODE_BATCH]) &&
           passes(request->command, of[EPISODE_COMMAND]) &&
           passes(request->reason, of[EPISODE_REASON]) &&
           passes(request->problem, of[EPISODE_PROBLEM]);
}

static bool is_worse(const cell *one, const cell *other) {
    const int64_t order[] = {other[EPISODE_MILD].integer - one[EPISODE_MILD].integer,
                             one[EPISODE_HARM].integer - other[EPISODE_HARM].integer,
                             other[EPISODE_START_TICK].integer - one[EPISODE_START_TICK].integer};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (order[i])
            return order[i] > 0;
    return strcmp(one[EPISODE_SUMMARY].text, other[EPISODE_SUMMARY].text) < 0;
}

static void add_episode(records *groups, const cell *of) {
    group *own = records_get(groups, (word)of[EPISODE_ROW].integer, sizeof *own);
    int64_t start = of[EPISODE_START_TICK].integer, harm = of[EPISODE_HARM].integer;
    own->start_tick = own->episodes++ ? MIN(own->start_tick, start) : start;
    own->end_tick = MAX(own->end_tick, of[EPISODE_END_TICK].integer);
    own->count += of[EPISODE_COUNT].integer;
    own->time_us += of[EPISODE_TIME_US].integer;
    finding_harm_add(&own->harm, (finding_harm){harm, of[EPISODE_MILD].integer ? 0 : harm});
    own->worst = !own->worst || is_worse(of, own->worst) ? of : own->worst;
}

static cell kept(arena *home, cell value) {
    return value.kind == CELL_TEXT ? text_cell(arena_text(home, value.text, value.size)) : value;
}

static cell summary_of(const group *own, arena *home) {
    cell summary = own->worst[EPISODE_SUMMARY];
    if (own->episodes == 1)
        return kept(home, summary);
    int64_t tenths = (own->time_us + TIME_SCALE / 20) / (TIME_SCALE / 10);
    size_t size = summary.size + 100;
    char *text = TAKE(home, char, size);
    int length =
        snprintf(text, size, "%s; the worst of %" PRId64 " episodes", summary.text, own->episodes);
    if (own->time_us > 0)
        snprintf(text + length, size - (size_t)length, ", %" PRId64 ".%" PRId64 " s in all",
                 tenths / 10, tenths % 10);
    return text_cell(text);
}

static status fill_row(database *db, int64_t world, int64_t first_tick, const group *own,
                       arena *home, finding_row *out, error *error) {
    const cell *worst = own->worst;
    int64_t start_tick = MAX(own->start_tick, first_tick), tenths = finding_harm_tenths(own->harm),
            worst_tick = MAX(worst[EPISODE_WORST_TICK].integer, first_tick);
    rows played =
        database_rows(db, "finding_played_at", CELLS(int_cell(world), int_cell(worst_tick)));
    cell worst_at = rows_next(&played) ? kept(home, rows_cell(&played, "played_at")) : NULL_CELL;
    *out = (finding_row){{-tenths, start_tick, (int64_t)own->key},
                         {int_cell(world),
                          kept(home, worst[EPISODE_KIND]),
                          text_cell(finding_severity(own->harm)),
                          real_cell((double)tenths / 10),
                          summary_of(own, home),
                          kept(home, worst[EPISODE_HINT]),
                          worst[EPISODE_SESSION_ID],
                          kept(home, worst[EPISODE_SESSION]),
                          kept(home, worst[EPISODE_UNIT]),
                          kept(home, worst[EPISODE_TARGET]),
                          kept(home, worst[EPISODE_BATCH]),
                          kept(home, worst[EPISODE_COMMAND]),
                          kept(home, worst[EPISODE_REASON]),
                          int_cell(own->count),
                          int_cell(own->episodes),
                          int_cell(start_tick),
                          int_cell(own->end_tick),
                          int_cell(worst_tick),
                          worst_at,
                          kept(home, worst[EPISODE_SETTING]),
                          kept(home, worst[EPISODE_EVIDENCE]),
                          kept(home, worst[EPISODE_PROBLEM])},
                         start_tick,
                         own->end_tick,
                         own->harm};
    return rows_end(&played, error);
}

/* It comes first, and passes every filter, so that no answer is a false "none". */
static finding_row unread_row(int64_t world, int64_t from, int64_t to, arena *home) {
    char text[128];
    snprintf(text, sizeof text,
             "ticks %" PRId64 " to %" PRId64 " have not been read for findings yet", from, to);
    finding_row row = {{-HARM_MAX * HARM_SCALE},
                       {int_cell(world), text_cell(finding_kinds[FINDING_UNREAD].name),
                        text_cell(severity_words[0]), real_cell(0), kept(home, text_cell(text))},
                       from,
                       to,
                       .unread = true};
    const cell tail[] = {int_cell(1), int_cell(1), int_cell(from), int_cell(to), int_cell(from)};
    memcpy(&row.cells[FINDING_COUNT_COLUMN], tail, sizeof tail);
    return row;
}

static int compare_rows(const void *left, const void *right) {
    const int64_t *a = ((const finding_row *)left)->rank, *b = ((const finding_row *)right)->rank;
    int at = 0;
    while (at < 2 && a[at] == b[at])
        at++;
    return (a[at] > b[at]) - (a[at] < b[at]);
}

static status rank(database *db, const finding_request *request, inspection_result found,
                   arena *home, finding_rows *out, error *error) {
    world_entry known;
    TRY(catalogue_get(db, request->world, &known, error));
    records groups = {0};
    EACH_RECORD (const episode_row, each, *found.episodes)
        if (each->cells && each->cells[EPISODE_END_TICK].integer >= known.first_tick &&
            is_wanted(request, each->cells))
            add_episode(&groups, each->cells);
    out->items = TAKE(home, finding_row, groups.all.count + 1);
    if (found.tick < found.last_tick)
        out->items[out->count++] =
            unread_row(request->world, found.tick + 1, found.last_tick, home);
    status status = STATUS_OK;
    EACH_RECORD (const group, each, groups)
        if (!status && each->end_tick >= request->from && each->start_tick <= request->to &&
            passes(request->severity, text_cell(finding_severity(each->harm))))
            status = fill_row(db, request->world, known.first_tick, each, home,
                              &out->items[out->count++], error);
    qsort(out->items, out->count, sizeof(finding_row), compare_rows);
    records_free(&groups);
    return status;
}

bool finding_thresholds_given(const finding_thresholds *thresholds) {
    for (finding_id kind = 0; thresholds && kind < FINDING_KINDS; kind++)
        for (int i = 0; i < THRESHOLDS_MAX; i++)
            if (thresholds->given[kind][i].kind)
                return true;
    return false;
}

status findings_read_with_extent(database *db, const finding_request *request, arena *home,
                                 finding_rows *out, findings_extent *extent, error *error) {
    world_entry known;
    inspector *reader;
    *out = (finding_rows){0};
    TRY(catalogue_get(db, request->world, &known, error));
    int64_t stored_from = known.pruned ? 0 : known.first_tick; /* as episodes outlast a prune */
    bool afresh = request->audit || request->unexcused || request->judge_from > stored_from ||
                  finding_thresholds_given(request->thresholds);
    status status = inspection_open(
        db, request, afresh ? INSPECTION_AFRESH : INSPECTION_RESUMED_WHOLE, &reader, error);
    if (!status && !(status = inspection_advance(reader, request->deadline_us, error)))
        status = rank(db, request, inspection_so_far(reader), home, out, error);
    inspection_result reached = inspection_so_far(reader);
    *extent = (findings_extent){reached.tick, reached.last_tick, reached.activity};
    inspection_close(reader);
    return status;
}

status findings_read(database *db, const finding_request *request, arena *home, finding_rows *out,
                     error *error) {
    return findings_read_with_extent(db, request, home, out, &(findings_extent){0}, error);
}
