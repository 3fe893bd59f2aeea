#include "store/clips/tape_export.h"

#include "format/shape_json.h"
#include "store/worlds/catalogue.h"
#include "store/worlds/journal.h"
#include "tape/tape_writer.h"

#include <inttypes.h>

enum {
    PIECE_BYTES = 64 << 10
};

typedef struct {
    journal_reader journal;
    world_entry known;
    tape_writer *writer;
    buffer scenario, snapshot;
    document home;
    tape_sink *sink;
    void *context;
} tape_exporter;

static status read_names(tape_exporter *exporter, tape_header *header, error *error) {
    rows found =
        database_rows(exporter->journal.db, "tape_names", CELLS(int_cell(exporter->journal.world)));
    status status = STATUS_OK;
    if (rows_next(&found)) {
        json_t *labels;
        header->origin = names_add_text(&exporter->home.names, rows_text(&found, "uuid"));
        if (!(status = json_parse(cell_bytes(rows_cell(&found, "labels")), &labels, error))) {
            status = shape_read(labels, document_home(&exporter->home), &labels_shape,
                                &header->labels, error);
            json_decref(labels);
        }
    }
    return rows_end_after(&found, status, error);
}

static status begin(tape_exporter *exporter, error *error) {
    const world_entry *known = &exporter->known;
    TRY(journal_scenario(exporter->journal.db, exporter->journal.world, &exporter->scenario,
                         error));
    tape_header header = {buffer_bytes(&exporter->scenario), known->rules_version};
    TRY(read_names(exporter, &header, error));
    if ((header.has_fork_tick = known->fork_tick >= 0)) {
        header.fork_tick = known->fork_tick;
        header.patched_ops = known->patched_ops;
        header.diverged_tick = known->diverged_tick;
        header.has_patched_ops = GIVEN;
        header.has_diverged_tick = known->diverged_tick != INT64_MAX;
    }
    exporter->writer = tape_writer_create(&header, 0);
    return STATUS_OK;
}

static status add_stretch(tape_exporter *exporter, int64_t checkpoint, int64_t wall_ms,
                          error *error) {
    exporter->snapshot.count = 0;
    if (checkpoint >= 0)
        TRY(journal_checkpoint(exporter->journal.db, exporter->journal.world, checkpoint,
                               &exporter->snapshot, error));
    if (exporter->snapshot.count > TAPE_RECORD_MAX_BYTES)
        return FAIL(error, STATUS_TOO_LARGE, "too_large",
                    "the world's state is over the 256 MiB that a tape can hold");
    tape_writer_stretch(
        exporter->writer,
        (tape_entry){checkpoint, wall_ms, .content = buffer_bytes(&exporter->snapshot)});
    return STATUS_OK;
}

static status hand_over(tape_exporter *exporter, size_t least, error *error) {
    buffer *made = tape_writer_output(exporter->writer);
    if (made->count < least)
        return STATUS_OK;
    TRY(exporter->sink(exporter->context, buffer_bytes(made), error));
    made->count = 0;
    return STATUS_OK;
}

/* A later stretch begins only where the store has a checkpoint. */
static status add_tick(tape_exporter *exporter, int64_t tick, bool first, error *error) {
    journal_entry entry;
    int64_t checkpoint = first ? tick - 1 : tick;
    TRY(journal_read(&exporter->journal, tick, &entry, error));
    if (!first && tape_writer_wants_stretch(exporter->writer))
        TRY(journal_checkpoint_before(exporter->journal.db, exporter->journal.world, tick,
                                      &checkpoint, error));
    if (checkpoint == tick - 1)
        TRY(add_stretch(exporter, checkpoint, entry.played.wall_ms, error));
    if (!tape_writer_tick(exporter->writer,
                          (tape_entry){tick, entry.played.wall_ms, entry.hash, entry.input}))
        return FAIL(error, STATUS_DAMAGED, "damaged",
                    "world %" PRId64 ": the journal's tick %" PRId64 " is damaged",
                    exporter->journal.world, tick);
    return hand_over(exporter, PIECE_BYTES, error);
}

static status write_tape(tape_exporter *exporter, int64_t *from, int64_t *to, error *error) {
    database *db = exporter->journal.db;
    int64_t world = exporter->journal.world;
    TRY(catalogue_get(db, world, &exporter->known, error));
    TRY(journal_checkpoint_before(db, world, exporter->known.first_tick, from, error));
    ++*from;
    *to = exporter->known.tick;
    status status = begin(exporter, error);
    for (int64_t tick = *from; !status && tick <= *to; tick++)
        status = add_tick(exporter, tick, tick == *from, error);
    if (status == STATUS_DAMAGED) /* unless it was deleted or pruned meanwhile */
        TRY(catalogue_check_still_kept(db, world, exporter->known.first_tick, error));
    TRY(status);
    if (!exporter->known.cut_short)
        tape_writer_end(exporter->writer, exporter->known.partial || !exporter->known.finished);
    return hand_over(exporter, 0, error);
}

status tape_export(database *db, int64_t world, tape_sink *sink, void *context, int64_t *from,
                   int64_t *to, error *error) {
    tape_exporter exporter = {{db, world}, .sink = sink, .context = context};
    status status = write_tape(&exporter, from, to, error);
    journal_reader_free(&exporter.journal);
    tape_writer_destroy(exporter.writer);
    array_free(exporter.scenario);
    array_free(exporter.snapshot);
    document_free(&exporter.home);
    return status;
}
