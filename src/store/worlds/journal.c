/* A blob is its ticks' entries one after another, each its input and its reply, after their sizes.
 */
#include "store/worlds/journal.h"

#include "base/hash.h"
#include "engine/state/state.h"
#include "store/worlds/catalogue.h"

#include <inttypes.h>

enum {
    RUN_BYTES = 256 << 10,
    RUN_TICKS = 600,
    RUN_LEAST_BYTES = 32 << 10, /* less compresses badly, so it waits for its checkpoint */
};

static status add_time(database *db, int64_t world, const journal_entry *entry, bool may_step_back,
                       error *error) {
    cell id = int_cell(world), tick = int_cell(entry->tick);
    TRY(database_run(db, "add_tick",
                     CELLS(id, tick, int_cell(entry->time_us), int_cell((int64_t)entry->hash),
                           int_cell(entry->played.wall_ms), int_cell(entry->played.skew_ms)),
                     error));
    return may_step_back ? database_run(db, "note_clock_step",
                                        CELLS(id, tick, int_cell(entry->played.wall_ms)), error)
                         : STATUS_OK;
}

/* Adds a blob of the first entries, if they are enough to compress, or else of the first alone. */
static status add_run(database *db, int64_t world, journal_entries *rest, error *error) {
    uint32_t count = 0;
    size_t size = 0;
    for (; count < MIN(rest->count, RUN_TICKS) && size < RUN_BYTES; count++)
        size += rest->items[count].input.size + rest->items[count].reply.size;
    count = size < RUN_LEAST_BYTES ? 1 : count;
    buffer run = {0}, packed = {0};
    for (uint32_t i = 0; i < count; i++) {
        put_bytes(&run, rest->items[i].input);
        put_bytes(&run, rest->items[i].reply);
    }
    packer packer = {0};
    if (count > 1)
        blob_pack(&packer, buffer_bytes(&run), &packed);
    else
        blob_seal(&run);
    status status = database_run(db, "add_journal",
                                 CELLS(int_cell(world), int_cell(rest->items[0].tick),
                                       int_cell(rest->items[count - 1].tick),
                                       text_cell(count > 1 ? CODEC_ZSTD : CODEC_RAW),
                                       blob_cell(buffer_bytes(count > 1 ? &packed : &run))),
                                 error);
    *rest = (journal_entries){rest->items + count, rest->count - count};
    packer_free(&packer);
    array_free(run);
    array_free(packed);
    return status;
}

static status add_all(database *db, int64_t world, journal_entries entries, error *error) {
    EACH (entry, entries)
        TRY(add_time(db, world, entry,
                     entry == entries.items || entry->played.wall_ms < entry[-1].played.wall_ms,
                     error));
    while (entries.count)
        TRY(add_run(db, world, &entries, error));
    return STATUS_OK;
}

status journal_add(database *db, int64_t world, const journal_entry *entry, error *error) {
    return add_all(db, world, (journal_entries){entry, 1}, error);
}

status journal_extend(database *db, int64_t world, journal_entries entries, error *error) {
    if (!entries.count)
        return STATUS_OK;
    TRY(add_all(db, world, entries, error));
    return database_run(db, "set_world_tick",
                        CELLS(int_cell(world), int_cell(array_last(entries)->tick)), error);
}

void journal_defer(fact_bundle *bundle, journal_entry entry) {
    entry.input.data = arena_copy(&bundle->arena, entry.input.data, entry.input.size, 1);
    entry.reply.data = arena_copy(&bundle->arena, entry.reply.data, entry.reply.size, 1);
    array_push(bundle->entries, entry);
}

status journal_compact(database *db, packer *packer, int64_t world, int64_t *next, int64_t last,
                       error *error) {
    buffer run = {0}, packed = {0};
    int64_t first = -1;
    rows found = database_rows(db, "get_raw_journal",
                               CELLS(int_cell(world), int_cell(*next), int_cell(last)));
    while (run.count < RUN_BYTES && rows_next(&found) &&
           (first < 0 || rows_integer(&found, "tick") == *next)) {
        bytes data = cell_bytes(rows_cell(&found, "data"));
        if (!blob_unseal(&data)) { /* it stays out of the runs, whose checksums would be right */
            if (first < 0)
                continue;
            break;
        }
        put_raw(&run, data.data, data.size);
        *next = rows_integer(&found, "tick") + 1;
        first = first < 0 ? *next - 1 : first;
    }
    status status = rows_end(&found, error);
    if (status || first < 0) {
        *next = last + 1;
        goto done;
    }
    blob_pack(packer, buffer_bytes(&run), &packed);
    cells stored = CELLS(int_cell(world), int_cell(first), int_cell(*next - 1),
                         text_cell(CODEC_ZSTD), blob_cell(buffer_bytes(&packed)));
    status = database_run(db, "delete_journal", stored, error);
    if (!status)
        status = database_run(db, "add_journal", stored, error);
done:
    array_free(run);
    array_free(packed);
    return status;
}

/* A damaged run is loaded as one of no ticks. */
static status load_run(journal_reader *reader, int64_t tick, error *error) {
    reader->next = reader->end = 0;
    rows found =
        database_rows(reader->db, "get_journal", CELLS(int_cell(reader->world), int_cell(tick)));
    if (rows_next(&found) && !blob_read(rows_text(&found, "codec"), rows_cell(&found, "data"),
                                        "the journal", &reader->run, error)) {
        reader->next = rows_integer(&found, "tick");
        reader->end = rows_integer(&found, "last_tick") + 1;
        reader->rest = (decoder){.rest = buffer_bytes(&reader->run)};
    }
    return rows_end(&found, error);
}

status journal_read(journal_reader *reader, int64_t tick, journal_entry *out, error *error) {
    *out = (journal_entry){.tick = tick};
    rows found =
        database_rows(reader->db, "get_tick", CELLS(int_cell(reader->world), int_cell(tick)));
    bool listed = rows_next(&found);
    if (listed) {
        out->time_us = rows_integer(&found, "time_us");
        out->hash = (uint64_t)rows_integer(&found, "hash");
        out->played.wall_ms = rows_integer(&found, "wall_ms");
    }
    TRY(rows_end(&found, error));
    if (tick < reader->next || tick >= reader->end)
        TRY(load_run(reader, tick, error));
    for (; reader->next <= tick && tick < reader->end && !reader->rest.failed; reader->next++) {
        out->input = get_bytes(&reader->rest);
        out->reply = get_bytes(&reader->rest);
    }
    if (listed && out->input.size && !reader->rest.failed)
        return STATUS_OK;
    return FAIL(error, STATUS_DAMAGED, "damaged",
                "world %" PRId64 ": the journal's tick %" PRId64 " is damaged or missing",
                reader->world, tick);
}

void journal_reader_free(journal_reader *reader) {
    array_free(reader->run);
    reader->next = reader->end = 0;
}

status journal_scenario(database *db, int64_t world, buffer *out, error *error) {
    rows found = database_rows(db, "get_scenario", CELLS(int_cell(world)));
    status status = rows_next(&found)
                        ? blob_read(rows_text(&found, "codec"), rows_cell(&found, "data"),
                                    "the scenario", out, error)
                        : FAIL(error, STATUS_DAMAGED, "damaged",
                               "world %" PRId64 ": its scenario is missing", world);
    TRY(rows_end(&found, error));
    return status;
}

status journal_decode_scenario(database *db, int64_t world, shape_home home, scenario *out,
                               error *error) {
    buffer encoded = {0};
    status status = journal_scenario(db, world, &encoded, error);
    if (!status)
        status = shape_decode_all(buffer_bytes(&encoded), home, &scenario_shape, out, error);
    array_free(encoded);
    return status;
}

status journal_checkpoint_before(database *db, int64_t world, int64_t tick, int64_t *out,
                                 error *error) {
    *out = -1;
    return database_integer(db, "find_checkpoint_before", CELLS(int_cell(world), int_cell(tick)),
                            out, error);
}

status journal_checkpoint(database *db, int64_t world, int64_t tick, buffer *out, error *error) {
    rows found = database_rows(db, "get_checkpoint", CELLS(int_cell(world), int_cell(tick)));
    bool sound = rows_next(&found) &&
                 !blob_read(rows_text(&found, "codec"), rows_cell(&found, "data"), "a checkpoint",
                            out, error) &&
                 hash_bytes(out->items, out->count, 0) == (uint64_t)rows_integer(&found, "hash");
    TRY(rows_end(&found, error));
    if (sound)
        return STATUS_OK;
    return FAIL(error, STATUS_DAMAGED, "damaged",
                "world %" PRId64 ": the checkpoint of tick %" PRId64 " is damaged", world, tick);
}

status journal_restore(database *db, int64_t world_id, int64_t checkpoint,
                       const extensions *extensions, world **out, error *error) {
    world_entry known;
    TRY(catalogue_get(db, world_id, &known, error));
    buffer scenario = {0}, snapshot = {0};
    status status = journal_scenario(db, world_id, &scenario, error);
    if (!status && checkpoint < 0)
        status = world_create(buffer_bytes(&scenario), known.rules_version, extensions, out, error);
    else if (!status && !(status = journal_checkpoint(db, world_id, checkpoint, &snapshot, error)))
        status = world_restore(buffer_bytes(&scenario), known.rules_version,
                               buffer_bytes(&snapshot), extensions, out, error);
    if (!status && (*out)->tick != checkpoint) {
        world_destroy(*out);
        *out = NULL;
        status = FAIL(error, STATUS_DAMAGED, "damaged",
                      "world %" PRId64 ": the checkpoint of tick %" PRId64 " is another tick's",
                      world_id, checkpoint);
    }
    array_free(scenario);
    array_free(snapshot);
    return status;
}

status journal_play_next(world *world, journal_reader *journal, size_t *input_size, error *error) {
    journal_entry entry;
    const tick_facts *facts;
    TRY(journal_read(journal, world->tick + 1, &entry, error));
    TRY(world_tick_again(world, entry.input, &facts, error));
    *input_size = entry.input.size;
    if (facts->hash == entry.hash)
        return STATUS_OK;
    return FAIL(error, STATUS_DAMAGED, "damaged",
                "world %" PRId64 " can't carry on: its tick %" PRId64
                " doesn't give the recorded hash",
                journal->world, entry.tick);
}

status journal_play_through(world *world, database *db, int64_t id, int64_t last, error *error) {
    journal_reader journal = {db, id};
    status status = STATUS_OK;
    while (!status && world->tick < last)
        status = journal_play_next(world, &journal, &(size_t){0}, error);
    journal_reader_free(&journal);
    return status;
}
