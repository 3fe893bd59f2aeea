#include "store/pair_chunk.h"

#include "engine/assign/plan.h"
#include "store/blob.h"
#include "store/pair_layout.h"

typedef struct {
    bytes packed;
    uint32_t lanes;
    bool unpacked;
    const int32_t *planes[PAIR_PLANES];
} tile;

typedef struct {
    const name *id;
    uint32_t width, lane; /* its lanes within its tile */
    tile *tile;
} unit_slot;

typedef struct {
    const name *name;
    LIST(unit_slot) units;
    LIST(target_column) targets;
    const int32_t *bias, *unit_fields[UNIT_FIELDS], *target_fields[TARGET_FIELDS];
} stream;

struct pair_chunk {
    arena arena;
    names names;
    uint32_t frames;
    int64_t ticks[PAIR_FRAMES_MAX];
    LIST(ruling) rulings;
    LIST(stream) batches;
};

static void get_slots(pair_chunk *chunk, decoder *in, stream *batch) {
    batch->units.count = get_count(in);
    batch->units.items = TAKE(&chunk->arena, unit_slot, batch->units.count);
    EACH (unit, batch->units) {
        if (!(unit->id = get_name(in)))
            decoder_fail(in);
        unit->width = get_below(in, INT32_MAX);
    }
    batch->targets.count = get_count(in);
    batch->targets.items = TAKE(&chunk->arena, target_column, batch->targets.count);
    EACH (column, batch->targets) {
        column->actor = get_name(in);
        column->source_tag = get_name(in);
        column->located = get_below(in, 2);
    }
    if (!batch->targets.count)
        decoder_fail(in);
}

/* `parts` is what follows the head. */
static void get_batch(pair_chunk *chunk, decoder *in, decoder *parts, stream *batch) {
    arena *arena = &chunk->arena;
    if (!(batch->name = get_name(in)))
        decoder_fail(in);
    get_slots(chunk, in, batch);
    batch->bias = lanes_get(in, (lanes_layout){chunk->frames, 1, LANES_STEADY}, arena);
    for (int i = 0; i < UNIT_FIELDS; i++)
        batch->unit_fields[i] =
            lanes_get(in, (lanes_layout){chunk->frames, batch->units.count, LANES_STEADY}, arena);
    for (int i = 0; i < TARGET_FIELDS; i++)
        batch->target_fields[i] =
            lanes_get(in, (lanes_layout){chunk->frames, batch->targets.count, LANES_STEADY}, arena);

    tile *current = NULL;
    EACH (unit, batch->units) {
        if (unit->width > batch->targets.count)
            decoder_fail(in);
        if (!current || tile_is_full(current->lanes, unit->width)) {
            current = TAKE(arena, tile, 1);
            current->packed = get_bytes(parts);
        }
        unit->tile = current;
        unit->lane = current->lanes;
        current->lanes += unit->width;
    }
}

static void get_head(pair_chunk *chunk, decoder *in, decoder *parts) {
    chunk->frames = get_below(in, PAIR_FRAMES_MAX + 1);
    if (!chunk->frames) {
        decoder_fail(in);
        return;
    }
    for (uint32_t i = 0; i < chunk->frames; i++)
        chunk->ticks[i] =
            (int64_t)((uint64_t)get_signed(in) + (i ? (uint64_t)chunk->ticks[i - 1] : 0));
    chunk->rulings.count = get_count(in);
    chunk->rulings.items = TAKE(&chunk->arena, ruling, chunk->rulings.count);
    EACH (read, chunk->rulings) {
        read->command = get_name(in);
        read->variant = get_signed(in);
        read->verdict = get_below(in, VERDICTS);
        read->reason = name_text(get_name(in));
    }
    chunk->batches.count = get_below(in, BATCHES_MAX + 1);
    chunk->batches.items = TAKE(&chunk->arena, stream, chunk->batches.count);
    EACH (batch, chunk->batches)
        get_batch(chunk, in, parts, batch);
}

pair_chunk *pair_chunk_open(bytes stored) {
    pair_chunk *chunk = NEW(pair_chunk);
    decoder parts = {.rest = {arena_copy(&chunk->arena, stored.data, stored.size, 1), stored.size}};
    buffer head = {0};
    blob_unpack(get_bytes(&parts), &head); /* which leaves it empty, and so refused, if unsound */
    decoder in = {.rest = buffer_bytes(&head), .names = &chunk->names};
    get_head(chunk, &in, &parts);
    array_free(head);
    if (!in.failed && !parts.failed && !in.rest.size && !parts.rest.size)
        return chunk;
    pair_chunk_close(chunk);
    return NULL;
}

void pair_chunk_close(pair_chunk *chunk) {
    if (!chunk)
        return;
    arena_free(&chunk->arena);
    names_free(&chunk->names);
    free(chunk);
}

static uint32_t find_frame(const pair_chunk *chunk, int64_t tick) {
    for (uint32_t i = 0; i < chunk->frames; i++)
        if (chunk->ticks[i] == tick)
            return i;
    return NO_INDEX;
}

bool pair_chunk_has(const pair_chunk *chunk, int64_t tick) {
    return chunk && find_frame(chunk, tick) != NO_INDEX;
}

int64_t pair_chunk_last_tick(const pair_chunk *chunk) {
    return chunk->ticks[chunk->frames - 1];
}

static bool unpack(pair_chunk *chunk, tile *tile) {
    if (tile->unpacked)
        return true;
    buffer content = {0};
    blob_unpack(tile->packed, &content);
    decoder in = {.rest = buffer_bytes(&content)};
    for (pair_plane plane = 0; plane < PAIR_PLANES; plane++)
        tile->planes[plane] =
            lanes_get(&in, plane_layout(plane, chunk->frames, tile->lanes), &chunk->arena);
    array_free(content);
    return tile->unpacked = !in.failed && !in.rest.size;
}

/* One batch of one frame being read. */
typedef struct {
    pair_chunk *chunk;
    const stream *batch;
    uint32_t frame;
    arena *arena;
    pair_table *table;
    uint64_t *units, *targets; /* each is a position above a slot, in order */
} reading;

static int compare_keys(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* The slots from `first` on that are present, in pool order, after `first` places left at 0. */
static uint64_t *present_slots(const reading *job, const int32_t *positions, uint32_t first,
                               uint32_t slots, uint32_t *count) {
    uint64_t *keys = TAKE(job->arena, uint64_t, slots);
    bool sorted = true;
    *count = first;
    for (uint32_t slot = first; slot < slots; slot++) {
        uint32_t position = (uint32_t)lanes_at(positions, (size_t)job->frame * slots + slot);
        if (!position)
            continue;
        keys[*count] = (uint64_t)(position - 1) << 32 | slot;
        sorted &= *count == first || keys[*count - 1] < keys[*count];
        ++*count;
    }
    if (!sorted)
        qsort(keys + first, *count - first, sizeof *keys, compare_keys);
    return keys;
}

static void read_targets(reading *job) {
    const stream *batch = job->batch;
    pair_table *table = job->table;
    job->targets = present_slots(job, batch->target_fields[TARGET_POSITION], 1,
                                 batch->targets.count, &table->targets.count);
    table->targets.items = TAKE(job->arena, target_column, table->targets.count);
    for (uint32_t i = 1; i < table->targets.count; i++) {
        uint32_t slot = (uint32_t)job->targets[i];
        int32_t values[TARGET_FIELDS];
        for (int field = 0; field < TARGET_FIELDS; field++)
            values[field] = lanes_at(batch->target_fields[field],
                                     (size_t)job->frame * batch->targets.count + slot);
        target_column *column = &table->targets.items[i];
        *column = batch->targets.items[slot];
        column->position = (uint32_t)(job->targets[i] >> 32);
        column->location = (point){values[TARGET_X], values[TARGET_Y], values[TARGET_Z]};
        column->source = values[TARGET_SOURCE];
        column->term = values[TARGET_TERM];
        column->limit = values[TARGET_LIMIT];
        column->held = values[TARGET_HELD];
        column->taken = values[TARGET_TAKEN];
    }
}

static bool read_pairs(const reading *job, uint32_t slot, unit_row *row) {
    const unit_slot *unit = &job->batch->units.items[slot];
    pair_table *table = job->table;
    if (!unpack(job->chunk, unit->tile))
        return false;
    const int32_t *const *planes = unit->tile->planes;
    uint32_t pick = (uint32_t)lanes_at(job->batch->unit_fields[UNIT_PICK],
                                       (size_t)job->frame * job->batch->units.count + slot);
    for (uint32_t column = 0; column < (unit->width > 1 ? table->targets.count : unit->width);
         column++) {
        uint32_t target = (uint32_t)job->targets[column];
        size_t lane = (size_t)job->frame * unit->tile->lanes + unit->lane + target;
        uint32_t code = target < unit->width ? (uint32_t)lanes_at(planes[PLANE_RULING], lane) : 0;
        if (code > table->rulings.count)
            return false;
        if (!code)
            continue;
        uint32_t pair = row->first + row->count++;
        table->column[pair] = column;
        table->ruling[pair] = code - 1;
        if (pick == target + 1)
            row->pick = column;
        if (!verdict_scored(table->rulings.items[code - 1].verdict))
            continue;
        table->terms[PAIR_DISTANCE][pair] = lanes_at(planes[PLANE_DISTANCE], lane);
        table->terms[PAIR_GAME][pair] = lanes_at(planes[PLANE_GAME], lane);
        table->terms[PAIR_KEEP][pair] = lanes_at(planes[PLANE_KEEP], lane);
        table->terms[PAIR_SCORE][pair] = (int32_t)((uint32_t)pair_table_sum(table, row, pair) +
                                                   (uint32_t)lanes_at(planes[PLANE_EXCESS], lane));
    }
    return true;
}

static bool read_units(reading *job, const char *only) {
    const stream *batch = job->batch;
    pair_table *table = job->table;
    job->units = present_slots(job, batch->unit_fields[UNIT_POSITION], 0, batch->units.count,
                               &table->units.count);
    table->units.items = TAKE(job->arena, unit_row, table->units.count);
    uint64_t most = 0;
    for (uint32_t i = 0; i < table->units.count; i++) {
        const unit_slot *unit = &batch->units.items[(uint32_t)job->units[i]];
        if (!only || text_equal(only, unit->id->text))
            most += MIN(unit->width, table->targets.count);
    }
    if (most > INT32_MAX / 8)
        return false;
    pair_table_reserve(table, job->arena, (uint32_t)most);
    table->count = 0;
    for (uint32_t i = 0; i < table->units.count; i++) {
        uint32_t slot = (uint32_t)job->units[i];
        unit_row *row = &table->units.items[i];
        *row = (unit_row){batch->units.items[slot].id,
                          (uint32_t)(job->units[i] >> 32),
                          table->count,
                          0,
                          NO_INDEX,
                          lanes_at(batch->unit_fields[UNIT_TERM],
                                   (size_t)job->frame * batch->units.count + slot)};
        if ((!only || text_equal(only, row->id->text)) && !read_pairs(job, slot, row))
            return false;
        table->count += row->count;
    }
    return true;
}

bool pair_chunk_read(pair_chunk *chunk, int64_t tick, const char *unit, arena *arena,
                     pair_tables *out) {
    uint32_t frame = find_frame(chunk, tick);
    *out = (pair_tables){TAKE(arena, pair_table, chunk->batches.count), 0};
    EACH (batch, chunk->batches) {
        pair_table *table = &out->items[out->count++];
        *table = (pair_table){batch->name, lanes_at(batch->bias, frame),
                              .rulings = {chunk->rulings.items, chunk->rulings.count}};
        reading job = {chunk, batch, frame, arena, .table = table};
        read_targets(&job);
        if (!read_units(&job, unit))
            return false;
    }
    return true;
}
