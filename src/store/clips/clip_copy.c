/* The copy has the journal from the last checkpoint before the range, and the facts that reach the
 * range, as they stood on its last tick. Facts are never made again here: a recording that replay
 * disagrees with gives a clip that replay disagrees with.
 *
 * The source is read a window of ticks at a time, outside any transaction. That is sound because a
 * recorded fact changes only by ending later, and later endings are left out. */
#include "store/clips/clip_copy.h"

#include "store/facts/pack.h"
#include "store/worlds/catalogue.h"
#include "store/worlds/journal.h"

enum {
    WINDOW_TICKS = 600,
    PAUSE_BYTES = 16 << 10,
    JOURNAL_RUN_BYTES = 1 << 20,
};

typedef struct {
    database *source;
    clip_range range;
    const clip_sink *sink;
    int64_t checkpoint; /* the last before the range, or -1 */
    bool ends_epoch;    /* the range ends on a checkpoint */
    bool closing;       /* there are to be no more pauses */
    size_t unpaused_bytes;
} clip_copier;

static status count_work(clip_copier *copier, size_t size, error *error) {
    if ((copier->unpaused_bytes += size) < PAUSE_BYTES || copier->closing)
        return STATUS_OK;
    copier->unpaused_bytes = 0;
    return copier->sink->pause(copier->sink->context, error);
}

/* Whether a fact reaches the range. An ending past the range is taken away. */
static bool trim(const clip_copier *copier, const fact_table *table, cell *values, uint32_t count) {
    if (!table->closing || values[count - table->closing].kind != CELL_INTEGER)
        return true;
    bool span = table->key; /* which ends on the tick after the last that it held */
    int64_t end = values[count - table->closing].integer;
    if (end > copier->range.to + (span && copier->ends_epoch))
        for (uint32_t i = count - table->closing; i < count; i++)
            values[i] = NULL_CELL;
    return end >= copier->range.from + span;
}

/* `table` is NULL unless it is a fact. */
static status copy_row(clip_copier *copier, const fact_table *table, const char *put, cell *values,
                       uint32_t count, error *error) {
    values[0] = int_cell(copier->sink->world);
    if (table && !trim(copier, table, values, count))
        return STATUS_OK;
    TRY(fact_run(copier->sink->db, table, put, (cells){values, count}, error));
    return count_work(copier, row_size((cells){values, count}), error);
}

static status copy_rows(clip_copier *copier, rows found, const char *put, const fact_table *table,
                        error *cause) {
    status status = STATUS_OK;
    while (!status && rows_next(&found)) {
        cell values[KEY_COLUMNS + ROW_CELLS_MAX];
        status = copy_row(copier, table, put, values, rows_cells(&found, values).count, cause);
    }
    return rows_end_after(&found, status, cause);
}

static rows select_rows(const clip_copier *copier, const fact_table *table, const char *query,
                        int64_t low, int64_t high) {
    return fact_rows(copier->source, table, query,
                     CELLS(int_cell(copier->range.world), int_cell(low), int_cell(high),
                           int_cell(copier->range.from), int_cell(copier->range.to)));
}

static status copy_plain(clip_copier *copier, const char *query, const char *put, int64_t low,
                         int64_t high, error *error) {
    return copy_rows(copier, select_rows(copier, NULL, query, low, high), put, NULL, error);
}

static status copy_entries(clip_copier *copier, journal_reader *journal, packer *packer,
                           error *error) {
    const clip_sink *sink = copier->sink;
    int64_t unpacked = copier->checkpoint + 1;
    size_t unpacked_bytes = 0;
    for (int64_t tick = unpacked; tick <= copier->range.to; tick++) {
        journal_entry entry;
        TRY(journal_read(journal, tick, &entry, error));
        TRY(journal_add(sink->db, sink->world, &entry, error));
        size_t size = sizeof entry + entry.input.size + entry.reply.size;
        TRY(count_work(copier, size, error));
        if ((unpacked_bytes += size) < JOURNAL_RUN_BYTES && tick < copier->range.to)
            continue;
        for (unpacked_bytes = 0; unpacked <= tick;) {
            TRY(journal_compact(sink->db, packer, sink->world, &unpacked, tick, error));
            TRY(count_work(copier, PAUSE_BYTES, error));
        }
    }
    return STATUS_OK;
}

/* Entry by entry, since the source may be compressing its runs meanwhile. */
static status copy_journal(clip_copier *copier, error *error) {
    TRY(copy_plain(copier, "clip_ticks", "add_tick", copier->checkpoint, copier->checkpoint,
                   error));
    journal_reader journal = {copier->source, copier->range.world};
    packer packer = {0};
    status status = copy_entries(copier, &journal, &packer, error);
    journal_reader_free(&journal);
    packer_free(&packer);
    return status;
}

/* What began before the range and still matters in it, but for spans and sessions. */
static status copy_lasting(clip_copier *copier, error *error) {
    int64_t last = copier->range.from - 1;
    for (const fact_table *table = fact_tables; table < fact_tables + TABLES; table++) {
        fact_queries queries = fact_queries_of(table);
        if (queries.lasting)
            TRY(copy_rows(copier, select_rows(copier, table, queries.lasting, 0, last), queries.put,
                          table, error));
    }
    return copy_plain(copier, "clip_prior_evaluations", "put_prior_evaluation", 0, last, error);
}

static status copy_table(clip_copier *copier, const fact_table *table, error *cause) {
    int64_t first = table->key || table->shared ? copier->checkpoint + 1 : copier->range.from;
    status status = STATUS_OK;
    for (int64_t low = first; !status && low <= copier->range.to; low += WINDOW_TICKS) {
        cell values[KEY_COLUMNS + ROW_CELLS_MAX];
        fact_reader reader;
        fact_reader_open(&reader, copier->source, table, copier->range.world, low,
                         MIN(low + WINDOW_TICKS - 1, copier->range.to));
        while (!status && fact_reader_next(&reader, values))
            status = copy_row(copier, table, fact_queries_of(table).put, values,
                              KEY_COLUMNS + table->columns.count, cause);
        status = rows_end_after(&reader.found, status, cause);
    }
    return status;
}

static status copy_blobs(clip_copier *copier, error *error) {
    int64_t to = copier->range.to;
    for (int64_t low = copier->checkpoint; low <= to; low += WINDOW_TICKS) {
        int64_t high = MIN(low + WINDOW_TICKS - 1, to);
        TRY(copy_plain(copier, "clip_checkpoints", "put_checkpoint", low,
                       MIN(high, to - !copier->ends_epoch), error));
        TRY(copy_plain(copier, "clip_pair_chunks", "put_pair_chunk", low, high, error));
        TRY(copy_plain(copier, "clip_track_chunks", "put_track_chunk", low, high, error));
    }
    return STATUS_OK;
}

static status copy_identity(clip_copier *copier, error *error) {
    bool imports = copier->sink->imports;
    copier->closing = true;
    TRY(copy_plain(copier, "clip_scenario", "add_scenario", 0, 0, error));
    TRY(copy_plain(copier, "clip_sessions", imports ? "put_session_rows" : "put_clipped_session", 0,
                   copier->range.to, error));
    return copy_plain(copier, "clip_world", imports ? "put_imported_world" : "put_clipped_world", 0,
                      0, error);
}

static status copy_all(clip_copier *copier, error *error) {
    clip_range range = copier->range;
    int64_t last;
    TRY(journal_checkpoint_before(copier->source, range.world, range.from, &copier->checkpoint,
                                  error));
    TRY(journal_checkpoint_before(copier->source, range.world, range.to + 1, &last, error));
    copier->ends_epoch = last == range.to;
    TRY(copy_journal(copier, error)); /* first, since removal finds a world's ticks by it */
    TRY(copy_lasting(copier, error));
    for (table_id table = 0; table < TABLES; table++)
        if (table != TABLE_SESSIONS)
            TRY(copy_table(copier, &fact_tables[table], error));
    TRY(copy_plain(copier, "clip_words", "add_word", copier->checkpoint + 1, range.to, error));
    TRY(copy_blobs(copier, error));
    TRY(copy_plain(copier, "clip_refusals", "put_refusal", range.from, range.to + 1, error));
    return copy_identity(copier, error);
}

status clip_copy(database *source, clip_range range, const clip_sink *sink, error *error) {
    status status = copy_all(&(clip_copier){source, range, sink}, error);
    if (!status || status == STATUS_DAMAGED) /* it may have been deleted or pruned meanwhile */
        TRY(catalogue_check_still_kept(source, range.world, range.from, error));
    return status;
}
