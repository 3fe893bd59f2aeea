/* Evaluations are copied as they come, and laid out in lanes only when the chunk is encoded. */
#include "store/pair_writer.h"

#include "base/hash.h"
#include "store/pair_layout.h"

enum {
    CELLS_MAX = 2300000
}; /* lanes times frames: 32 evaluations of 256 x 256 fit */

typedef struct {
    const name *actor, *source_tag;
    bool located;
    uint32_t occurrence;  /* among those alike but for their location, which may drift */
    uint32_t width;       /* of a unit */
    uint32_t frame, used; /* on occurrence 0: how many occurrences that frame has had */
} slot;

typedef struct {
    ARRAY(slot) all;
    hash_index index;
} slots;

typedef struct {
    pair_table
        table; /* without its rulings and terms; `column` is NULL if every unit has them all */
    uint32_t *unit_slot, *target_slot;
    int32_t *planes[PAIR_PLANES]; /* by pair; NULL if all zero */
} frame;

typedef struct {
    const name *name;
    slots units, targets;
    frame frames[PAIR_FRAMES_MAX];
} stream;

struct pair_writer {
    arena arena;
    uint32_t frames;
    int64_t ticks[PAIR_FRAMES_MAX];
    LIST(stream) batches;
    ruling_set rulings;
    uint64_t lanes;
};

pair_writer *pair_writer_create(void) {
    return NEW(pair_writer);
}

void pair_writer_destroy(pair_writer *writer) {
    if (!writer)
        return;
    EACH (batch, writer->batches) {
        array_free(batch->units.all);
        array_free(batch->targets.all);
        index_free(&batch->units.index);
        index_free(&batch->targets.index);
    }
    ruling_set_free(&writer->rulings);
    arena_free(&writer->arena);
    free(writer);
}

size_t pair_writer_size(const pair_writer *writer) {
    return writer ? writer->arena.size : 0;
}

static uint64_t hash_of(const slot *key) {
    return hash_mix(name_hash(key->actor) + 3 * name_hash(key->source_tag) +
                    2 * (uint64_t)key->occurrence + key->located);
}

static uint32_t look_up(const slots *slots, const slot *wanted) {
    index_probe probe = index_find(&slots->index, hash_of(wanted));
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;) {
        const slot *known = &slots->all.items[at];
        if (known->actor == wanted->actor && known->source_tag == wanted->source_tag &&
            known->located == wanted->located && known->occurrence == wanted->occurrence)
            return at;
    }
    return NO_INDEX;
}

static uint32_t find_slot(slots *slots, slot wanted) {
    uint32_t at = look_up(slots, &wanted);
    if (at != NO_INDEX)
        return at;
    index_add(&slots->index, hash_of(&wanted), slots->all.count);
    array_push(slots->all, wanted);
    return slots->all.count - 1;
}

/* About how many lanes a table would add. Unless `closely`, it takes everything in it to be new. */
static uint64_t lanes_to_add(const stream *batch, const pair_table *table, bool closely) {
    uint64_t targets = 0, lanes = 0, known = batch->targets.all.count;
    EACH (column, table->targets)
        targets += !closely || look_up(&batch->targets, &(slot){column->actor, column->source_tag,
                                                                column->located}) == NO_INDEX;
    targets = MAX(targets, table->targets.count - MIN(known, table->targets.count));
    EACH (row, table->units) {
        uint32_t at = closely ? look_up(&batch->units, &(slot){.actor = row->id}) : NO_INDEX;
        uint64_t width = row->count && table->column[row->first] ? known + targets : 1;
        lanes += at == NO_INDEX ? width + UNIT_FIELDS
                                : width - MIN(width, batch->units.all.items[at].width);
    }
    return lanes + targets * TARGET_FIELDS;
}

static bool has_room(const pair_writer *writer, const evaluation *evaluation, bool closely) {
    uint64_t lanes = writer->lanes;
    for (uint32_t i = 0; i < writer->batches.count; i++)
        lanes +=
            lanes_to_add(&writer->batches.items[i], &evaluation->batches.items[i].pairs, closely);
    return lanes * (writer->frames + 1) <= CELLS_MAX;
}

bool pair_writer_takes(const pair_writer *writer, const evaluation *evaluation) {
    if (writer->frames == PAIR_FRAMES_MAX || writer->batches.count != evaluation->batches.count)
        return false;
    for (uint32_t i = 0; i < writer->batches.count; i++)
        if (writer->batches.items[i].name != evaluation->batches.items[i].name)
            return false;
    return has_room(writer, evaluation, false) || has_room(writer, evaluation, true);
}

static uint32_t find_target_slot(slots *slots, const target_column *column, uint32_t frame) {
    slot wanted = {column->actor, column->source_tag, column->located, .frame = frame};
    uint32_t at = find_slot(slots, wanted);
    slot *first = &slots->all.items[at];
    wanted.occurrence = first->frame == frame ? first->used : 0;
    first->frame = frame;
    first->used = wanted.occurrence + 1;
    return wanted.occurrence ? find_slot(slots, wanted) : at;
}

static void assign_slots(pair_writer *writer, stream *batch, frame *frame,
                         const pair_table *table) {
    uint32_t units = batch->units.all.count, targets = batch->targets.all.count, widest = 0;
    frame->unit_slot = TAKE(&writer->arena, uint32_t, table->units.count);
    frame->target_slot = TAKE(&writer->arena, uint32_t, table->targets.count);
    for (uint32_t i = 0; i < table->targets.count; i++) {
        frame->target_slot[i] =
            find_target_slot(&batch->targets, &table->targets.items[i], writer->frames);
        widest = MAX(widest, frame->target_slot[i] + 1);
    }
    for (uint32_t i = 0; i < table->units.count; i++) {
        const unit_row *row = &table->units.items[i];
        frame->unit_slot[i] = find_slot(&batch->units, (slot){.actor = row->id});
        slot *unit = &batch->units.all.items[frame->unit_slot[i]];
        uint32_t width = !row->count ? 0 : table->column[row->first] ? widest : 1;
        writer->lanes += MAX(width, unit->width) - unit->width;
        unit->width = MAX(width, unit->width);
    }
    writer->lanes += (uint64_t)(batch->units.all.count - units) * UNIT_FIELDS +
                     (uint64_t)(batch->targets.all.count - targets) * TARGET_FIELDS;
}

static int32_t *copy_plane(arena *arena, const int32_t *values, uint32_t count) {
    int32_t bits = 0;
    for (uint32_t i = 0; i < count; i++)
        bits |= values[i];
    return bits ? arena_copy(arena, values, count, sizeof *values) : NULL;
}

static void copy_pairs(pair_writer *writer, frame *frame, const pair_table *table) {
    arena *arena = &writer->arena;
    int32_t *codes = TAKE(arena, int32_t, table->rulings.count);
    for (uint32_t i = 0; i < table->rulings.count; i++)
        codes[i] = (int32_t)ruling_set_add(&writer->rulings, &table->rulings.items[i]) + 1;
    frame->planes[PLANE_RULING] = TAKE(arena, int32_t, table->count);
    frame->planes[PLANE_DISTANCE] = copy_plane(arena, table->terms[PAIR_DISTANCE], table->count);
    frame->planes[PLANE_GAME] = copy_plane(arena, table->terms[PAIR_GAME], table->count);
    frame->planes[PLANE_KEEP] = copy_plane(arena, table->terms[PAIR_KEEP], table->count);
    bool dense = true;
    EACH (row, table->units) {
        for (uint32_t pair = row->first; pair < row->first + row->count; pair++) {
            dense &= table->column[pair] == pair - row->first + 1;
            frame->planes[PLANE_RULING][pair] = codes[table->ruling[pair]];
            if (!verdict_scored(table->rulings.items[table->ruling[pair]].verdict))
                continue;
            int32_t excess = table->terms[PAIR_SCORE][pair] - pair_table_sum(table, row, pair);
            if (excess && !frame->planes[PLANE_EXCESS])
                frame->planes[PLANE_EXCESS] = TAKE(arena, int32_t, table->count);
            if (excess)
                frame->planes[PLANE_EXCESS][pair] = excess;
        }
    }
    frame->table.column =
        dense ? NULL : arena_copy(arena, table->column, table->count, sizeof(uint32_t));
}

void pair_writer_add(pair_writer *writer, int64_t tick, const evaluation *evaluation) {
    if (!writer->frames) {
        writer->batches.items = TAKE(&writer->arena, stream, evaluation->batches.count);
        writer->batches.count = evaluation->batches.count;
    }
    for (uint32_t i = 0; i < writer->batches.count; i++) {
        const pair_table *table = &evaluation->batches.items[i].pairs;
        stream *batch = &writer->batches.items[i];
        frame *added = &batch->frames[writer->frames];
        batch->name = table->batch;
        added->table =
            (pair_table){.bias = table->bias, .units = table->units, .targets = table->targets};
        added->table.units.items =
            arena_copy(&writer->arena, table->units.items, table->units.count, sizeof(unit_row));
        added->table.targets.items = arena_copy(&writer->arena, table->targets.items,
                                                table->targets.count, sizeof(target_column));
        assign_slots(writer, batch, added, table);
        copy_pairs(writer, added, table);
    }
    writer->ticks[writer->frames++] = tick;
}

/* One batch being encoded. */
typedef struct {
    const pair_writer *writer;
    const stream *batch;
    arena *scratch;
    buffer *out;
} encoding;

static int32_t unit_value(const frame *frame, uint32_t index, int field) {
    const unit_row *row = &frame->table.units.items[index];
    if (field == UNIT_PICK)
        return row->pick == NO_INDEX ? 0 : (int32_t)frame->target_slot[row->pick] + 1;
    return field == UNIT_POSITION ? (int32_t)row->position + 1 : row->term;
}

static int32_t target_value(const frame *frame, uint32_t index, int field) {
    const target_column *column = &frame->table.targets.items[index];
    const int32_t values[TARGET_FIELDS] = {(int32_t)column->position + 1,
                                           column->location.x,
                                           column->location.y,
                                           column->location.z,
                                           column->source,
                                           column->term,
                                           column->limit,
                                           column->held,
                                           column->taken};
    return values[field];
}

static void put_side(const encoding *job, side side) {
    bool units = side == SIDE_UNIT;
    uint32_t frames = job->writer->frames,
             lanes = (units ? &job->batch->units : &job->batch->targets)->all.count;
    for (int field = 0; field < (units ? UNIT_FIELDS : TARGET_FIELDS); field++) {
        arena_reset(job->scratch);
        int32_t *values = TAKE(job->scratch, int32_t, (size_t)frames * lanes), *next = values;
        for (const frame *frame = job->batch->frames; frame < job->batch->frames + frames;
             frame++, next += lanes) {
            if (units)
                for (uint32_t i = 0; i < frame->table.units.count; i++)
                    next[frame->unit_slot[i]] = unit_value(frame, i, field);
            else
                for (uint32_t i = 0; i < frame->table.targets.count; i++)
                    next[frame->target_slot[i]] = target_value(frame, i, field);
        }
        lanes_put(job->out, (lanes_layout){frames, lanes, LANES_STEADY}, values);
    }
}

static void put_batch_head(const encoding *job) {
    const stream *batch = job->batch;
    put_name(job->out, batch->name);
    put_unsigned(job->out, batch->units.all.count);
    EACH (unit, batch->units.all) {
        put_name(job->out, unit->actor);
        put_unsigned(job->out, unit->width);
    }
    put_unsigned(job->out, batch->targets.all.count);
    EACH (aimed, batch->targets.all) {
        put_name(job->out, aimed->actor);
        put_name(job->out, aimed->source_tag);
        put_unsigned(job->out, aimed->located);
    }
    int32_t biases[PAIR_FRAMES_MAX];
    for (uint32_t i = 0; i < job->writer->frames; i++)
        biases[i] = batch->frames[i].table.bias;
    lanes_put(job->out, (lanes_layout){job->writer->frames, 1, LANES_STEADY}, biases);
    put_side(job, SIDE_UNIT);
    put_side(job, SIDE_TARGET);
}

static void put_head(encoding job) {
    const pair_writer *writer = job.writer;
    put_unsigned(job.out, writer->frames);
    for (uint32_t i = 0; i < writer->frames; i++)
        put_signed(job.out, writer->ticks[i] - (i ? writer->ticks[i - 1] : 0));
    put_unsigned(job.out, writer->rulings.all.count);
    EACH (ruling, writer->rulings.all) {
        put_name(job.out, ruling->command);
        put_signed(job.out, ruling->variant);
        put_unsigned(job.out, ruling->verdict);
        put_text(job.out, ruling->reason);
    }
    put_unsigned(job.out, writer->batches.count);
    EACH (batch, writer->batches) {
        job.batch = batch;
        put_batch_head(&job);
    }
}

/* Writes one unit's pairs of one frame into its lanes. A distance that has no value keeps the one
 * before, which costs less than falling to zero and back. */
static void scatter(const encoding *job, const frame *frame, const unit_row *row, pair_plane plane,
                    int32_t *lanes) {
    const ruling *rulings = job->writer->rulings.all.items;
    const int32_t *values = frame->planes[plane], *codes = frame->planes[PLANE_RULING];
    for (uint32_t i = 0; i < row->count; i++) {
        uint32_t pair = row->first + i,
                 column = frame->table.column ? frame->table.column[pair] : i + 1;
        if (plane != PLANE_DISTANCE || verdict_scored(rulings[codes[pair] - 1].verdict))
            lanes[frame->target_slot[column]] = lanes_at(values, pair);
    }
}

/* `rows` gives each unit slot's row in each frame, or NULL. */
static void put_tile(const encoding *job, const unit_row **rows, uint32_t first, uint32_t end,
                     uint32_t lanes) {
    uint32_t frames = job->writer->frames, units = job->batch->units.all.count;
    for (pair_plane plane = 0; plane < PAIR_PLANES; plane++) {
        bool any = false;
        for (uint32_t i = 0; i < frames; i++)
            any |= job->batch->frames[i].planes[plane] != NULL;
        arena_reset(job->scratch);
        int32_t *values = any ? TAKE(job->scratch, int32_t, (size_t)frames * lanes) : NULL,
                *next = values;
        for (uint32_t i = 0; any && i < frames; i++) {
            if (i && plane == PLANE_DISTANCE)
                memcpy(next, next - lanes, lanes * sizeof *next);
            for (uint32_t unit = first; unit < end;
                 next += job->batch->units.all.items[unit++].width)
                if (rows[(size_t)i * units + unit])
                    scatter(job, &job->batch->frames[i], rows[(size_t)i * units + unit], plane,
                            next);
        }
        lanes_put(job->out, plane_layout(plane, frames, lanes), values);
    }
}

static void pack_part(packer *packer, buffer *part, buffer *out) {
    buffer packed = {0};
    blob_pack(packer, buffer_bytes(part), &packed);
    put_bytes(out, buffer_bytes(&packed));
    array_free(packed);
    part->count = 0;
}

static void put_tiles(const encoding *job, packer *packer, buffer *out) {
    const stream *batch = job->batch;
    uint32_t units = batch->units.all.count;
    const unit_row **rows = memory_take((size_t)job->writer->frames * units, sizeof(unit_row *));
    for (uint32_t i = 0; i < job->writer->frames; i++)
        for (uint32_t row = 0; row < batch->frames[i].table.units.count; row++)
            rows[(size_t)i * units + batch->frames[i].unit_slot[row]] =
                &batch->frames[i].table.units.items[row];
    for (uint32_t first = 0, end = 0; first < units; first = end) {
        uint32_t lanes = 0;
        while (end < units && !tile_is_full(lanes, batch->units.all.items[end].width))
            lanes += batch->units.all.items[end++].width;
        put_tile(job, rows, first, end, lanes);
        pack_part(packer, job->out, out);
    }
    free(rows);
}

void pair_writer_encode(const pair_writer *writer, packer *packer, buffer *out) {
    arena scratch = {0};
    buffer part = {0};
    put_head((encoding){writer, NULL, &scratch, &part});
    pack_part(packer, &part, out);
    EACH (batch, writer->batches)
        put_tiles(&(encoding){writer, batch, &scratch, &part}, packer, out);
    array_free(part);
    arena_free(&scratch);
}
