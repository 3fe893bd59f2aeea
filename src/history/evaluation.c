/* One evaluation, whole. */
#include "engine/assign/capacity.h"
#include "format/shape_json.h"
#include "history/columns.h"
#include "history/history.h"
#include "store/catalogue.h"
#include "store/pair_reader.h"

#include <inttypes.h>

typedef struct {
    database *db;
    session_place place;
    cell session_id, tick;
    json_t *whole;
} reading;

static status put_units(const reading *job, error *error) {
    json_t *units = json_array(), *sources = json_array();
    json_put(job->whole, "units", units);
    json_put(job->whole, "unit_source_numbers", sources);
    rows found = database_rows(job->db, "evaluation_units", CELLS(job->session_id, job->tick));
    while (rows_next(&found)) {
        json_array_append_new(units, columns_plain(rows_cell(&found, 0)));
        json_array_append_new(sources, columns_plain(rows_cell(&found, 1)));
    }
    return rows_end(&found, error);
}

/* The bucket of each target that passed the filters, as the batch saw it. */
static json_t *describe_capacity(const pair_table *table) {
    json_t *all = json_array();
    for (uint32_t i = 1; i < table->targets.count; i++) {
        const target_column *column = &table->targets.items[i];
        int64_t limit = MAX(column->limit, LIMIT_UNLIMITED);
        json_array_append_new(
            all, json_pack("{si so so so si si}", "position", (int)column->position, "target",
                           json_text(name_text(column->actor)), "location",
                           column->located ? json_point(column->location) : json_null(), "limit",
                           shape_write(&limit_shape, &limit), "held", column->held, "taken",
                           column->taken));
    }
    return all;
}

static status fill_batches(const reading *job, pair_reader *reader, error *error) {
    json_t *batches = json_object_get(job->whole, "batches");
    if (!json_array_size(batches))
        return STATUS_OK;
    pair_tables tables;
    TRY(pair_reader_get(reader, job->place.number, job->tick.integer, "", &tables, error));
    for (uint32_t i = 0; i < MIN(tables.count, json_array_size(batches)); i++) {
        json_t *batch = json_array_get(batches, i);
        TRY(columns_put_all(batch, "filters", job->db, "evaluation_filters",
                            CELLS(job->session_id, job->tick, name_cell(tables.items[i].batch)),
                            error));
        json_put(batch, "capacity", describe_capacity(&tables.items[i]));
    }
    return STATUS_OK;
}

static status fill(const reading *job, error *error) {
    static const char *const parts[][2] = {
        {"sources", "evaluation_sources"}, {"targets", "evaluation_targets"},
        {"dropped", "evaluation_drops"},   {"batches", "evaluation_batches"},
        {"commits", "evaluation_commits"},
    };
    TRY(put_units(job, error));
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        TRY(columns_put_all(job->whole, parts[i][0], job->db, parts[i][1],
                            CELLS(job->session_id, job->tick), error));
    TRY(history_put_setup(job->db, &job->place, job->tick.integer, job->whole, error));
    pair_reader reader = {job->db, job->place.world};
    status status = fill_batches(job, &reader, error);
    pair_reader_free(&reader);
    return status;
}

status history_evaluation(database *db, int64_t session_id, int64_t tick, json_t **out,
                          error *error) {
    reading job = {db, .session_id = int_cell(session_id), .tick = int_cell(tick)};
    TRY(history_locate_session(db, session_id, &job.place, error));
    world_entry known;
    TRY(catalogue_get(db, job.place.world, &known, error));
    TRY(catalogue_check_kept(&known, job.place.world, tick, error));
    TRY(columns_first(db, "evaluation_row", CELLS(job.session_id, job.tick), &job.whole, error));
    if (!job.whole) {
        bool late =
            tick > known.tick && catalogue_refuse_tick(&known, job.place.world, tick, error);
        return FAIL(error, STATUS_NOT_FOUND, "unknown_evaluation",
                    "session %" PRId64 " had no evaluation on tick %" PRId64 "%s%s", session_id,
                    tick, late ? ": " : "", late ? error->message : "");
    }
    return history_give(fill(&job, error), job.whole, out);
}
