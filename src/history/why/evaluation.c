/* Reads one recorded evaluation as JSON: its session's setup, its pools and its batches, and on
 * request its commits and who held each target. The list of holders can be huge, so past
 * HOLDERS_MAX it is refused. */
#include "history/common/columns.h"
#include "history/common/history.h"
#include "history/why/capacity.h"
#include "store/worlds/catalogue.h"

#include <inttypes.h>

enum {
    HOLDERS_MAX = 4000000 /* each target in a bucket lists all its holders */
};

typedef struct {
    database *db;
    session_place place;
    cell session_id, tick;
    shape_writer *write_setup;
    unsigned tables;
    json_t *whole;
} evaluation_reader;

static status put_units(const evaluation_reader *reader, error *error) {
    json_t *units = json_array(), *sources = json_array();
    json_put(reader->whole, "units", units);
    json_put(reader->whole, "unit_source_numbers", sources);
    rows found =
        database_rows(reader->db, "evaluation_units", CELLS(reader->session_id, reader->tick));
    while (rows_next(&found)) {
        json_array_append_new(units, columns_plain(rows_cell(&found, "actor")));
        json_array_append_new(sources, columns_plain(rows_cell(&found, "source")));
    }
    return rows_end(&found, error);
}

static status put_filters(const evaluation_reader *reader, error *error) {
    json_t *batch;
    size_t i;
    json_array_foreach (json_object_get(reader->whole, "batches"), i, batch)
        TRY(columns_put_all(
            batch, "filters", reader->db, "evaluation_filters",
            CELLS(reader->session_id, reader->tick, text_cell(json_text_at(batch, "name"))),
            &filter_count_reply, error));
    return STATUS_OK;
}

static status fill(const evaluation_reader *reader, error *error) {
    cells which = CELLS(reader->session_id, reader->tick);
    if (reader->tables & EVALUATION_UNITS)
        TRY(put_units(reader, error));
    TRY(columns_put_all(reader->whole, "sources", reader->db, "evaluation_sources", which,
                        &source_count_reply, error));
    if (reader->tables & EVALUATION_TARGETS)
        TRY(columns_put_rows(reader->whole, "targets", reader->db, "evaluation_targets", which,
                             &pool_target_reply, error));
    if (reader->tables & EVALUATION_DROPPED)
        TRY(columns_put_rows(reader->whole, "dropped", reader->db, "evaluation_drops", which,
                             &drop_reply, error));
    if (reader->tables & EVALUATION_BATCHES)
        TRY(columns_put_all(reader->whole, "batches", reader->db, "evaluation_batches", which,
                            &batch_reply, error));
    json_put(reader->whole, "commits", json_array());
    TRY(history_put_setup(reader->db, &reader->place, reader->tick.integer, reader->write_setup,
                          reader->whole, error));
    return reader->tables & EVALUATION_FILTERS ? put_filters(reader, error) : STATUS_OK;
}

/* `whole` is set if the evaluation was found, whatever follows. */
static status read_outline(evaluation_reader *reader, error *error) {
    int64_t session_id = reader->session_id.integer, tick = reader->tick.integer;
    TRY(history_locate_session(reader->db, session_id, &reader->place, error));
    world_entry known;
    TRY(catalogue_get(reader->db, reader->place.world, &known, error));
    TRY(catalogue_check_kept(&known, reader->place.world, tick, error));
    TRY(columns_first(reader->db, "evaluation_row", CELLS(reader->session_id, reader->tick), NULL,
                      &reader->whole, error));
    if (reader->whole)
        return fill(reader, error);
    bool late =
        tick > known.tick && catalogue_refuse_tick(&known, reader->place.world, tick, error);
    return FAIL(error, STATUS_NOT_FOUND, "unknown_evaluation",
                "session %" PRId64 " had no evaluation on tick %" PRId64 "%s%s", session_id, tick,
                late ? ": " : "", late ? error->message : "");
}

status history_evaluation_with(database *db, int64_t session_id, int64_t tick, unsigned tables,
                               json_t **out, error *error) {
    evaluation_reader reader = {db, .session_id = int_cell(session_id), int_cell(tick),
                                shape_write_whole_thrifty, tables};
    status status = read_outline(&reader, error);
    return history_give(status, reader.whole, out);
}

status history_evaluation(database *db, int64_t session_id, int64_t tick, json_t **out,
                          error *error) {
    return history_evaluation_with(db, session_id, tick, EVALUATION_TABLES, out, error);
}

static status check_holders(pair_tables tables, error *error) {
    int64_t count = 0;
    EACH (table, tables)
        for (uint32_t i = 1; i < table->targets.count; i++)
            count += table->targets.items[i].held;
    if (count <= HOLDERS_MAX)
        return STATUS_OK;
    return FAIL(error, STATUS_TOO_LARGE, "too_many_holders",
                "its capacity lists %" PRId64 " holders, and the limit is %d; ask for its other "
                "tables with \"part\"",
                count, HOLDERS_MAX);
}

static status put_capacity(const evaluation_reader *reader, error *error) {
    const json_t *batches = json_object_get(reader->whole, "batches");
    capacity_reader buckets;
    status status = capacity_reader_open(&buckets, reader->db, reader->whole, false, error);
    if (!status)
        status = check_holders(buckets.tables, error);
    for (uint32_t i = 0; !status && i < buckets.tables.count; i++) {
        const pair_table *table = &buckets.tables.items[i];
        json_t *entries = json_array();
        json_put(json_array_get(batches, i), "capacity", entries);
        for (uint32_t column = 1; column < table->targets.count; column++)
            json_add_row(entries,
                         capacity_describe(&buckets, table, &table->targets.items[column]));
    }
    capacity_reader_free(&buckets);
    return status;
}

static bool wants(const char *only, const char *part) {
    return !only || shape_word_equal(part, only);
}

status history_whole_evaluation(database *db, int64_t session_id, int64_t tick, const char *only,
                                json_t **out, error *error) {
    evaluation_reader reader = {db, .session_id = int_cell(session_id), int_cell(tick),
                                shape_write_whole_packed, EVALUATION_TABLES};
    status status = read_outline(&reader, error);
    if (!status && wants(only, "commits"))
        status = columns_put_rows(reader.whole, "commits", db, "evaluation_commits",
                                  CELLS(reader.session_id, reader.tick), &commit_reply, error);
    if (!status && (wants(only, "capacity") || wants(only, "batches")))
        status = put_capacity(&reader, error);
    return history_give(status, reader.whole, out);
}
