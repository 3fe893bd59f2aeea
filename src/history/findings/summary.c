#include "history/findings/summary.h"

#include "history/findings/problem_tally.h"
#include "store/codecs/blob.h"
#include "store/sqlite/cell_bytes.h"
#include "store/worlds/catalogue.h"

enum {
    WORLDS_A_READ = 256 /* so that no read holds the log long */
};

static status time_at(database *db, int64_t world, int64_t tick, int64_t *out, error *error) {
    *out = 0;
    return database_integer(db, "finding_time", CELLS(int_cell(world), int_cell(tick)), out, error);
}

static void put_outcomes(buffer *out, outcome_rows found) {
    buffer all = {0};
    EACH (row, found)
        cells_put(&all, (cells){row->cells, OUTCOME_COLUMNS});
    put_bytes(out, buffer_bytes(&all));
    array_free(all);
}

bool summary_next_outcome(decoder *outcomes, outcome_row *out) {
    cells_get(outcomes, out->cells, OUTCOME_COLUMNS);
    return !outcomes->failed;
}

status summary_make(database *db, int64_t world, int64_t deadline_us, summary_draft *out,
                    error *error) {
    world_entry known;
    finding_rows found;
    findings_extent read;
    int64_t from_us, to_us;
    *out = (summary_draft){world};
    TRY(catalogue_get(db, world, &known, error));
    TRY(findings_read_with_extent(
        db, &(finding_request){world, .to = INT64_MAX, .deadline_us = deadline_us}, &out->home,
        &found, &read, error));
    TRY(outcomes_read(db, world, &out->home, &out->outcomes, error));
    TRY(time_at(db, world, known.first_tick, &from_us, error));
    TRY(time_at(db, world, MAX(read.tick, known.first_tick), &to_us, error));
    out->first_tick = known.first_tick;
    out->tick = read.tick;
    out->lasting = known.finished && read.tick == known.tick;
    put_signed(&out->encoded, read.tick);
    put_signed(&out->encoded, read.last_tick);
    put_signed(&out->encoded, to_us - from_us);
    for (activity_count each = 0; each < ACTIVITY_COUNTS; each++)
        put_signed(&out->encoded, read.activity.counts[each]);
    put_outcomes(&out->encoded, out->outcomes);
    problem_tallier problems = {0};
    EACH (row, found)
        problem_tallier_add(&problems, row);
    problem_tallier_finish(&problems, &out->encoded);
    blob_seal(&out->encoded);
    return STATUS_OK;
}

status summary_store(database *writer, const summary_draft *made, error *error) {
    int64_t exists = 0;
    TRY(database_integer(writer, "is_inspectable", CELLS(int_cell(made->world)), &exists, error));
    if (!exists || !made->lasting)
        return STATUS_OK;
    TRY(outcomes_store(writer, made->outcomes, error));
    return database_run(writer, "put_summary",
                        CELLS(int_cell(made->world), int_cell(INSPECTION_VERSION),
                              int_cell(made->first_tick), blob_cell(buffer_bytes(&made->encoded))),
                        error);
}

void summary_draft_free(summary_draft *made) {
    array_free(made->encoded);
    arena_free(&made->home);
}

/* False if it is missing or damaged. */
static bool decode(bytes sealed, world_summary *into) {
    if (!blob_unseal(&sealed))
        return false;
    decoder in = {sealed};
    into->tick = get_signed(&in);
    into->last_tick = get_signed(&in);
    into->played_us = get_signed(&in);
    for (activity_count each = 0; each < ACTIVITY_COUNTS; each++)
        into->activity.counts[each] = get_signed(&in);
    into->outcomes = (decoder){get_bytes(&in)};
    into->problems = in;
    return !in.failed;
}

typedef struct {
    database *db;
    const summary_visitor *visitor;
    world_summary current;
    arena labels;
    bool unstored; /* `current` is wanted, and has still to be worked out */
} summary_walk;

static status take_row(summary_walk *walk, const rows *found, error *error) {
    const summary_visitor *visitor = walk->visitor;
    world_summary *current = &walk->current;
    *current = (world_summary){rows_integer(found, "id"),        rows_integer(found, "seed"),
                               rows_integer(found, "first_ms"),  rows_integer(found, "last_ms"),
                               rows_text(found, "labels"),       rows_integer(found, "finished"),
                               word_of(rows_text(found, "name"))};
    current->match = rows_integer(found, "scripted") ? key_of(current->name, (word)current->seed)
                                                     : word_of(rows_text(found, "recording"));
    if (rows_integer(found, "forking") ||
        (visitor->wants && !visitor->wants(visitor->context, current)))
        return STATUS_OK;
    rows stored =
        database_rows(walk->db, "get_summary",
                      CELLS(int_cell(current->world), int_cell(INSPECTION_VERSION),
                            rows_cell(found, "first_tick"), int_cell(visitor->from_the_start)));
    walk->unstored =
        !rows_next(&stored) || !decode(cell_bytes(rows_cell(&stored, "data")), current);
    current->first_tick = rows_integer(walk->unstored ? found : &stored, "first_tick");
    if (walk->unstored)
        current->labels = arena_text(&walk->labels, current->labels, strlen(current->labels));
    return rows_end_after(
        &stored, walk->unstored ? STATUS_OK : visitor->visit(visitor->context, current, error),
        error);
}

/* A world that is deleted meanwhile is no longer one of those that were asked about. */
static status work_out(summary_walk *walk, error *error) {
    summary_draft made;
    status status =
        summary_make(walk->db, walk->current.world, walk->visitor->deadline_us, &made, error);
    if (!status && decode(buffer_bytes(&made.encoded), &walk->current))
        status = walk->visitor->visit(walk->visitor->context, &walk->current, error);
    else if (status == STATUS_NOT_FOUND)
        status = STATUS_OK;
    summary_draft_free(&made);
    return status;
}

status summaries_visit(database *db, const world_filter *filter, int64_t only,
                       const summary_visitor *visitor, error *error) {
    summary_walk walk = {db, visitor, .current.world = only - 1};
    status status = STATUS_OK;
    for (bool more = true; more && !status;) {
        rows found = world_filter_rows(db, filter, walk.current.world + 1, only ? only : INT64_MAX);
        walk.unstored = false;
        for (int left = WORLDS_A_READ;
             left && !status && !walk.unstored && (more = rows_next(&found)); left--)
            status = take_row(&walk, &found, error);
        status = rows_end_after(&found, status, error);
        if (!status && walk.unstored)
            status = work_out(&walk, error);
        arena_free(&walk.labels);
    }
    return status;
}
