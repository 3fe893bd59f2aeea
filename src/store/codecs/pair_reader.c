#include "store/codecs/pair_reader.h"

#include "base/hash.h"
#include "store/codecs/pair_layout.h"

#include <inttypes.h>

static held_chunk *find_held(pair_reader *reader, int64_t session) {
    index_probe probe = index_find(&reader->index, hash_mix((uint64_t)session));
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (reader->held.items[at].session == session)
            return &reader->held.items[at];
    return NULL;
}

/* Lets go of the chunks of sessions that have ended, once they are most of what is held. */
static void forget_passed(pair_reader *reader, int64_t tick) {
    uint32_t kept = 0;
    index_clear(&reader->index);
    EACH (held, reader->held) {
        if (held->chunk && pair_chunk_last_tick(held->chunk) >= tick) {
            index_add(&reader->index, hash_mix((uint64_t)held->session), kept);
            reader->held.items[kept++] = *held;
        } else {
            pair_chunk_close(held->chunk);
        }
    }
    reader->held.count = kept;
    array_reserve(reader->held, 2 * (size_t)kept + 32);
}

static held_chunk *hold(pair_reader *reader, int64_t session, int64_t tick) {
    held_chunk *held = find_held(reader, session);
    if (held)
        return held;
    if (reader->held.count == reader->held.capacity)
        forget_passed(reader, tick);
    index_add(&reader->index, hash_mix((uint64_t)session), reader->held.count);
    array_push(reader->held, (held_chunk){session, NULL});
    return array_last(reader->held);
}

status pair_reader_get(pair_reader *reader, int64_t session, int64_t tick, const char *unit,
                       pair_tables *out, error *error) {
    held_chunk *held = hold(reader, session, tick);
    if (!pair_chunk_has(held->chunk, tick)) {
        pair_chunk_close(held->chunk);
        held->chunk = NULL;
        rows found =
            database_rows(reader->db, "get_pair_chunk",
                          CELLS(int_cell(reader->world), int_cell(session), int_cell(tick)));
        if (rows_next(&found) && text_equal(rows_text(&found, "codec"), PAIR_CODEC))
            held->chunk = pair_chunk_open(cell_bytes(rows_cell(&found, "data")));
        TRY(rows_end(&found, error));
    }
    reader->tracks.db = reader->db;
    reader->tracks.world = reader->world;
    TRY(track_reader_load(&reader->tracks, tick, error));
    arena_reset(&reader->arena);
    if (pair_chunk_has(held->chunk, tick) &&
        pair_chunk_read(held->chunk, &(pair_request){tick, unit, &reader->tracks, &reader->arena},
                        out))
        return STATUS_OK;
    return FAIL(error, STATUS_DAMAGED, "damaged",
                "world %" PRId64 ": the chunk with the pairs of tick %" PRId64
                " is damaged or missing",
                reader->world, tick);
}

void pair_reader_free(pair_reader *reader) {
    EACH (held, reader->held)
        pair_chunk_close(held->chunk);
    array_free(reader->held);
    index_free(&reader->index);
    arena_free(&reader->arena);
    track_reader_free(&reader->tracks);
}
