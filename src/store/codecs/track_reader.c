/* track_writer.h has the layout. */
#include "store/codecs/track_reader.h"

#include "store/codecs/series.h"
#include "store/codecs/track_writer.h"

#include <inttypes.h>

typedef struct {
    int64_t number;
    const name *id;
    uint32_t first, end, attributes;
} actor_slot;

typedef struct {
    uint32_t actor, first;
    const name *key;
} attribute_slot;

typedef struct track_chunk {
    arena arena;
    names names;
    int64_t first_tick;
    uint32_t frames;
    LIST(actor_slot) actors;
    LIST(attribute_slot) attributes;
    buffer content;
    series_reader positions, amounts;
} track_chunk;

static void close_chunk(track_chunk *chunk) {
    if (!chunk)
        return;
    arena_free(&chunk->arena);
    names_free(&chunk->names);
    array_free(chunk->content);
    free(chunk);
}

static bool decode(track_chunk *chunk, decoder *in) {
    chunk->first_tick = get_signed(in);
    chunk->frames = get_below(in, TRACK_FRAMES_MAX + 1);
    chunk->actors.count = get_count(in);
    chunk->actors.items = TAKE(&chunk->arena, actor_slot, chunk->actors.count);
    EACH (slot, chunk->actors) {
        slot->number = get_signed(in);
        slot->id = get_name(in);
        slot->first = get_below(in, chunk->frames);
        slot->end = get_below(in, chunk->frames + 1);
        if (!slot->id)
            return false;
    }
    chunk->attributes.count = get_count(in);
    chunk->attributes.items = TAKE(&chunk->arena, attribute_slot, chunk->attributes.count);
    EACH (slot, chunk->attributes) {
        slot->actor = get_below(in, chunk->actors.count);
        slot->key = get_name(in);
        slot->first = get_below(in, chunk->frames);
        if (!slot->key)
            return false;
        chunk->actors.items[slot->actor].attributes++;
    }
    if (!chunk->frames || chunk->first_tick < 0)
        return false;
    chunk->positions = series_open(
        in, (series_layout){chunk->frames, 3 * chunk->actors.count, SERIES_MOVING}, &chunk->arena);
    chunk->amounts =
        series_open(in, (series_layout){chunk->frames, 2 * chunk->attributes.count, SERIES_STEADY},
                    &chunk->arena);
    return !in->failed && !in->rest.size;
}

static track_chunk *open_chunk(bytes stored) {
    track_chunk *chunk = NEW(track_chunk);
    if (blob_unpack(stored, &chunk->content) &&
        decode(chunk, &(decoder){.rest = buffer_bytes(&chunk->content), .names = &chunk->names}))
        return chunk;
    close_chunk(chunk);
    return NULL;
}

static bool has(const track_chunk *chunk, int64_t tick) {
    return chunk && tick >= chunk->first_tick && tick - chunk->first_tick < chunk->frames;
}

static point position_of(const track_chunk *chunk, uint32_t slot) {
    size_t lane = 3 * (size_t)slot;
    return (point){series_at(&chunk->positions, lane), series_at(&chunk->positions, lane + 1),
                   series_at(&chunk->positions, lane + 2)};
}

static track_list read_frame(track_chunk *chunk, uint32_t frame, arena *arena) {
    series_seek(&chunk->amounts, frame);
    track_list living = {TAKE(arena, track, chunk->actors.count), 0};
    track **of_slot = TAKE(arena, track *, chunk->actors.count);
    for (uint32_t i = 0; i < chunk->actors.count; i++) {
        const actor_slot *slot = &chunk->actors.items[i];
        if (frame < slot->first || frame >= slot->end)
            continue;
        of_slot[i] = &living.items[living.count++];
        *of_slot[i] = (track){slot->number,
                              slot->id,
                              position_of(chunk, i),
                              {TAKE(arena, attribute, slot->attributes), 0}};
    }
    for (uint32_t i = 0; i < chunk->attributes.count; i++) {
        const attribute_slot *slot = &chunk->attributes.items[i];
        track *owner = of_slot[slot->actor];
        size_t lane = 2 * (size_t)i;
        uint64_t value = (uint64_t)series_at(&chunk->amounts, lane + 1) << 32 |
                         (uint32_t)series_at(&chunk->amounts, lane);
        if (owner && frame >= slot->first)
            owner->attributes.items[owner->attributes.count++] =
                (attribute){slot->key, (int64_t)value};
    }
    return living;
}

status track_reader_load(track_reader *reader, int64_t tick, error *error) {
    if (!has(reader->chunk, tick)) {
        close_chunk(reader->chunk);
        reader->chunk = NULL;
        rows found = database_rows(reader->db, "get_track_chunk",
                                   CELLS(int_cell(reader->world), int_cell(tick)));
        if (rows_next(&found) && text_equal(rows_text(&found, "codec"), TRACK_CODEC))
            reader->chunk = open_chunk(cell_bytes(rows_cell(&found, "data")));
        TRY(rows_end(&found, error));
    }
    if (!has(reader->chunk, tick))
        return FAIL(error, STATUS_DAMAGED, "damaged",
                    "world %" PRId64 ": the chunk with the positions of tick %" PRId64
                    " is damaged or missing",
                    reader->world, tick);
    series_seek(&reader->chunk->positions, (uint32_t)(tick - reader->chunk->first_tick));
    return STATUS_OK;
}

bool track_reader_find(const track_reader *reader, int64_t tick, int64_t number, uint32_t *hint,
                       track *out) {
    const track_chunk *chunk = reader->chunk;
    uint32_t frame = (uint32_t)(tick - chunk->first_tick), low = *hint;
    if (low >= chunk->actors.count || chunk->actors.items[low].number != number) {
        low = 0;
        for (uint32_t left = chunk->actors.count; left > 1; left -= left / 2)
            low += chunk->actors.items[low + left / 2].number <= number ? left / 2 : 0;
        *hint = low;
    }
    const actor_slot *slot = &chunk->actors.items[low];
    if (!chunk->actors.count || slot->number != number || frame < slot->first || frame >= slot->end)
        return false;
    *out = (track){number, slot->id, position_of(chunk, low)};
    return true;
}

status track_reader_get(track_reader *reader, int64_t tick, track_list *out, error *error) {
    TRY(track_reader_load(reader, tick, error));
    arena_reset(&reader->arena);
    *out = read_frame(reader->chunk, (uint32_t)(tick - reader->chunk->first_tick), &reader->arena);
    return STATUS_OK;
}

void track_reader_free(track_reader *reader) {
    close_chunk(reader->chunk);
    reader->chunk = NULL;
    arena_free(&reader->arena);
}
