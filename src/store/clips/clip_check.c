#include "store/clips/clip_check.h"

#include "engine/assign/session.h"
#include "engine/state/state.h"
#include "engine/tick/ops.h"
#include "engine/tick/scenario.h"
#include "format/shape_json.h"
#include "store/clips/clip_rebuild.h"
#include "store/codecs/pair_reader.h"
#include "store/codecs/run_detail.h"
#include "store/codecs/track_reader.h"
#include "store/facts/definition_rows.h"
#include "store/facts/level_rows.h"
#include "store/facts/row.h"
#include "store/worlds/catalogue.h"
#include "store/worlds/journal.h"

#include <zstd.h>

#define DAMAGED(error, ...) FAIL((error), STATUS_DAMAGED, "damaged", __VA_ARGS__)
#define UNPACKED_MAX_BYTES (4 * CLIP_MAX_BYTES) /* of the blobs in it, together */

enum {
    BLOB_MAX_BYTES = 256 << 20,
};

/* However a query of it fails, the clip is at fault and not this machine. */
static status blame_clip(status status, error *error) {
    if (status != STATUS_DAMAGED && status != STATUS_FAILED)
        return status;
    static const char general[] = "the store is damaged: ";
    size_t skipped = strncmp(error->message, general, strlen(general)) == 0 ? strlen(general) : 0;
    return REFUSE(error, "damaged_clip", "the clip is damaged: %s", error->message + skipped);
}

static status find_faults(database *db, const char *query, error *error) {
    rows found = database_rows(db, query, NO_CELLS);
    status status =
        rows_next(&found) ? DAMAGED(error, "%s", rows_text(&found, "fault")) : STATUS_OK;
    TRY(rows_end(&found, error));
    return status;
}

static status check_blob_sizes(database *db, error *error) {
    uint64_t largest = 0, total = 0;
    rows found = database_rows(db, "packed_heads", NO_CELLS);
    while (largest <= BLOB_MAX_BYTES && rows_next(&found)) {
        bytes head = cell_bytes(rows_cell(&found, "head"));
        uint64_t size = ZSTD_getFrameContentSize(head.data, head.size);
        size = size < ZSTD_CONTENTSIZE_ERROR ? size : 0; /* then it is never unpacked */
        largest = MAX(largest, size);
        total += size;
    }
    TRY(rows_end(&found, error));
    return largest > BLOB_MAX_BYTES || total > UNPACKED_MAX_BYTES
               ? DAMAGED(error, "its blobs would unpack to over 256 MiB each, or 8 GiB together")
               : STATUS_OK;
}

static status check_world(database *db, clip_range *out, error *error) {
    world_entry known;
    int64_t world = 0;
    TRY(database_integer(db, "only_world", NO_CELLS, &world, error));
    if (world <= 0)
        return REFUSE(error, "foreign_clip", "it doesn't hold exactly one world, as a clip does");
    TRY(find_faults(db, "find_world_faults", error));
    TRY(catalogue_get(db, world, &known, error));
    *out = (clip_range){world, known.first_tick, known.tick};
    return check_blob_sizes(db, error);
}

status clip_check_store(database *given, database *sound, clip_range *out, error *error) {
    status status = clip_rebuild(given, sound, error);
    if (status == STATUS_BAD_INPUT && text_equal(error->code, "foreign_store"))
        return REFUSE(error, "foreign_clip", "it is compressed, but it isn't a Muster clip");
    if (status == STATUS_FAILED)
        return status;
    return blame_clip(status ? status : check_world(sound, out, error), error);
}

static status check_encoded(bytes encoded, const shape *shape, void *value, error *error) {
    document decoded = {0};
    status status = shape_decode_all(encoded, document_home(&decoded), shape, value, error);
    document_free(&decoded);
    return status;
}

/* A row of a table that ends in a codec and a blob. */
static status check_packed(const rows *found, table_id table, error *error) {
    level_row given = {table == TABLE_RUN_DETAILS ? 0 : rows_integer(found, "number"),
                       rows_text(found, "codec"), cell_bytes(rows_cell(found, "data"))};
    document decoded = {0};
    shape_home home = document_home(&decoded);
    status status = table == TABLE_SECTORS ? level_row_sector(given, home, &(void *){0}, error)
                    : table == TABLE_COVER
                        ? level_row_cover(given, home, &(cover_group){0}, error)
                        : run_detail_decode(given.codec, given.data, home, &(query_run){0}, error);
    document_free(&decoded);
    return status;
}

static status check_definition(const rows *found, error *error) {
    document decoded = {0};
    status status =
        definition_row_read(found, document_home(&decoded), &(definition_row){0}, error);
    document_free(&decoded);
    return status;
}

/* Lists page by keys, and subtract one from another. */
static status check_fact(const rows *found, table_id table, error *error) {
    int64_t seq = rows_integer(found, "seq");
    if (seq < 0 || seq > WHOLE_MAX)
        return DAMAGED(error, "one of its %s has an impossible number", fact_tables[table].stage);
    if (fact_tables[table].pack_ticks && rows_cell(found, "pack").kind)
        return DAMAGED(error, "its table %s has a pack, which no clip has",
                       fact_tables[table].name);
    if (table == TABLE_SECTORS || table == TABLE_COVER || table == TABLE_RUN_DETAILS)
        return check_packed(found, table, error);
    if (table == TABLE_DEFINITIONS)
        return check_definition(found, error);
    if (table != TABLE_SETUPS)
        return STATUS_OK;
    bytes setup = cell_bytes(rows_cell(found, "setup"));
    blob_unseal(&setup); /* which leaves it empty, and so refused, if unsound */
    return check_encoded(setup, &session_setup_shape, &(session_spec){0}, error);
}

static status check_facts(database *db, clip_range range, table_id table, error *error) {
    status status = STATUS_OK;
    rows found = fact_rows(db, &fact_tables[table], fact_queries_of(&fact_tables[table]).get,
                           CELLS(int_cell(range.world), int_cell(0), int_cell(INT64_MIN),
                                 int_cell(range.to), int_cell(INT64_MAX)));
    while (!status && rows_next(&found))
        status = check_fact(&found, table, error);
    TRY(rows_end(&found, error));
    return status;
}

static status check_entries(journal_reader *journal, int64_t first, int64_t last, error *error) {
    for (int64_t tick = first; tick <= last; tick++) {
        journal_entry entry;
        TRY(journal_read(journal, tick, &entry, error));
        TRY(check_encoded(entry.input, &tick_input_shape, &(tick_input){0}, error));
        TRY(check_encoded(entry.reply, &tick_reply_shape, &(tick_reply){0}, error));
    }
    return STATUS_OK;
}

/* A world can be browsed without its plug-ins or its rules, so it can be imported without them. */
static status check_checkpoint(database *db, int64_t id, int64_t tick, const extensions *extensions,
                               error *error) {
    buffer snapshot = {0};
    world *restored = NULL;
    status status = tick < 0 ? STATUS_OK : journal_checkpoint(db, id, tick, &snapshot, error);
    if (!status)
        status = journal_restore(db, id, tick, extensions, &restored, error);
    world_destroy(restored);
    array_free(snapshot);
    return status == STATUS_UNAVAILABLE ? STATUS_OK : status;
}

static status check_journal(database *db, clip_range range, const extensions *extensions,
                            error *error) {
    int64_t checkpoint;
    TRY(journal_checkpoint_before(db, range.world, range.from, &checkpoint, error));
    buffer encoded = {0};
    journal_reader journal = {db, range.world};
    status status = journal_scenario(db, range.world, &encoded, error);
    if (!status)
        status = check_encoded(buffer_bytes(&encoded), &scenario_shape, &(scenario){0}, error);
    if (!status)
        status = check_entries(&journal, checkpoint + 1, range.to, error);
    journal_reader_free(&journal);
    array_free(encoded);
    while (!status && checkpoint <= range.to) {
        cells after = CELLS(int_cell(range.world), int_cell(checkpoint));
        TRY(check_checkpoint(db, range.world, checkpoint, extensions, error));
        checkpoint = INT64_MAX;
        status = database_integer(db, "find_checkpoint_after", after, &checkpoint, error);
    }
    return status;
}

static status check_chunks(database *db, clip_range range, error *error) {
    status status = STATUS_OK;
    track_reader tracks = {db, range.world};
    for (int64_t tick = range.from; !status && tick <= range.to; tick++)
        status = track_reader_get(&tracks, tick, &(track_list){0}, error);
    track_reader_free(&tracks);
    pair_reader pairs = {db, range.world};
    rows found = database_rows(db, "completed_evaluations", CELLS(int_cell(range.world)));
    while (!status && rows_next(&found))
        status = pair_reader_get(&pairs, rows_integer(&found, "session"),
                                 rows_integer(&found, "tick"), NULL, &(pair_tables){0}, error);
    pair_reader_free(&pairs);
    TRY(rows_end(&found, error));
    return status;
}

static status check_record(database *db, clip_range range, const extensions *extensions,
                           error *error) {
    TRY(find_faults(db, "find_object_faults", error));
    TRY(find_faults(db, "find_list_faults", error));
    TRY(find_faults(db, "find_member_faults", error));
    TRY(find_faults(db, "find_run_faults", error));
    for (table_id table = 0; table < TABLES; table++)
        TRY(check_facts(db, range, table, error));
    TRY(check_journal(db, range, extensions, error));
    return check_chunks(db, range, error);
}

status clip_check_record(database *db, clip_range range, const extensions *extensions,
                         error *error) {
    return blame_clip(check_record(db, range, extensions, error), error);
}
