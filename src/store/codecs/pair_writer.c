/* Each evaluation is encoded as it comes, so giving the chunk costs only its compression. */
#include "store/codecs/pair_writer.h"

#include "engine/state/actor.h"
#include "store/codecs/changes.h"
#include "store/codecs/pair_layout.h"

enum {
    FRAMES =
        75, /* an eighth of an epoch. More compress better, but are slower to read and rewrite */
    CHANGES_MAX_BYTES =
        256 << 10,       /* past which it takes no more, since a read starts at the first */
    CELLS_MAX = 2000000, /* in strips */
};

typedef struct {
    int32_t code;
    bool scored;
    double scale;
} coded_ruling;

struct pair_writer {
    uint32_t frames;
    int64_t ticks[PAIR_FRAMES_MAX];
    ARRAY(batch_stream) batches;
    ruling_set rulings;
    change_writer changes;
    size_t cells;
    arena scratch;
};

pair_writer *pair_writer_create(void) {
    return NEW(pair_writer);
}

void pair_writer_destroy(pair_writer *writer) {
    if (!writer)
        return;
    EACH (batch, writer->batches)
        batch_stream_free(batch);
    array_free(writer->batches);
    ruling_set_free(&writer->rulings);
    array_free(writer->changes.out);
    arena_free(&writer->scratch);
    free(writer);
}

size_t pair_writer_size(const pair_writer *writer) {
    if (!writer)
        return 0;
    size_t size = sizeof *writer + writer->changes.out.capacity + writer->scratch.size +
                  writer->cells * sizeof(int32_t);
    EACH (batch, writer->batches)
        size += (batch->units.all.capacity + batch->targets.all.capacity) * sizeof(pair_slot) +
                batch->units.all.count * sizeof(unit_pairs);
    return size;
}

/* A table's extras are its named terms, and then its inputs. */
static uint32_t count_extras(const pair_table *table) {
    return table->terms.count - USUAL_TERMS + table->inputs.count;
}

static extra_stream describe_extra(const pair_table *table, uint32_t number) {
    uint32_t terms = table->terms.count - USUAL_TERMS,
             at = number < terms ? number : number - terms;
    const value_plane *plane =
        number < terms ? &table->terms.items[USUAL_TERMS + at] : &table->inputs.items[at];
    return (extra_stream){plane->name, plane->scope, number >= terms, .place = (int32_t)at + 1};
}

/* The batch's count of extras if it has no such one. It is most likely where the table has it. */
static uint32_t find_extra(const batch_stream *batch, const extra_stream *wanted, uint32_t likely) {
    for (uint32_t i = 0, count = batch->extras.count; i < count; i++) {
        const extra_stream *known = &batch->extras.items[(likely + i) % count];
        if (known->name == wanted->name && known->scope == wanted->scope &&
            known->is_input == wanted->is_input)
            return (likely + i) % count;
    }
    return batch->extras.count;
}

bool pair_writer_takes(const pair_writer *writer, const evaluation *evaluation) {
    if (writer->frames >= FRAMES || writer->batches.count != evaluation->batches.count ||
        writer->changes.out.count > CHANGES_MAX_BYTES)
        return false;
    size_t cells = writer->cells; /* and as many more as if every target were new */
    for (uint32_t i = 0; i < writer->batches.count; i++) {
        const batch_stream *batch = &writer->batches.items[i];
        const pair_table *table = &evaluation->batches.items[i].pairs;
        size_t extras = count_extras(table),
               targets = batch->targets.all.count + table->targets.count;
        if (batch->name != table->batch || batch->extras.count + extras > EXTRAS_MAX)
            return false;
        size_t units = batch->units.all.count + table->units.count;
        cells += ((size_t)table->units.count + sizeof(pair_slot) / sizeof(int32_t)) * targets;
        for (uint32_t extra = 0; extra < extras; extra++)
            cells += describe_extra(table, extra).scope == OF_PAIR
                         ? table->count + STRIP_CELLS * units
                         : units + targets;
    }
    return cells <= CELLS_MAX;
}

/* One batch of one evaluation being added. */
typedef struct {
    pair_writer *writer;
    batch_stream *batch;
    const pair_table *table;
    const pool *pools;
    coded_ruling *rulings;        /* by the table's */
    uint32_t *slots[SIDES];       /* by row, and by column */
    point *places[SIDES];         /* likewise */
    int32_t *planes[PAIR_PLANES]; /* of one unit's pairs */
} table_encoder;

static void code_rulings(table_encoder *encoder) {
    encoder->rulings =
        TAKE_RAW(&encoder->writer->scratch, coded_ruling, encoder->table->rulings.count);
    for (uint32_t i = 0; i < encoder->table->rulings.count; i++) {
        ruling plain = encoder->table->rulings.items[i];
        bool below =
            plain.verdict == VERDICT_BELOW_MIN_SCORE && text_equal(plain.reason, MIN_SCORE_REASON);
        if (below) {
            plain.verdict = VERDICT_OK;
            plain.reason = NULL;
        }
        encoder->rulings[i] =
            (coded_ruling){2 * (int32_t)ruling_set_add(&encoder->writer->rulings, &plain) + below,
                           verdict_scored(plain.verdict), ruling_scale(&plain)};
    }
}

/* Puts the slot of a unit or a target next in its chain, and notes where that is. */
static pair_slot *chain(table_encoder *encoder, side side, uint32_t at, uint32_t position,
                        pair_slot *wanted) {
    pair_slots *slots = side == SIDE_UNIT ? &encoder->batch->units : &encoder->batch->targets;
    const pool *pool = &encoder->pools[side];
    const actor *actor =
        position < pool->members.count ? pool->members.items[position].actor : NULL;
    bool tracked = actor && !actor->gone;
    wanted->number = tracked ? actor->number : 0;
    wanted->frame = encoder->writer->frames + 1;
    encoder->places[side][at] = wanted->located ? wanted->location
                                : tracked       ? actor->position
                                                : (point){0};
    uint32_t before = at ? encoder->slots[side][at - 1] : 0,
             found = slots_find(slots, before, wanted);
    change_put(&encoder->writer->changes, &slots->all.items[before].next, (int32_t)found);
    encoder->slots[side][at] = found;
    slots->all.items[found].frame = wanted->frame;
    return &slots->all.items[found];
}

static void put_fields(table_encoder *encoder, pair_slot *slot, const int32_t *values, int count) {
    for (int field = 0; field < count; field++)
        change_put(&encoder->writer->changes, &slot->fields[field], values[field]);
}

static void put_targets(table_encoder *encoder) {
    const pair_table *table = encoder->table;
    uint32_t last = NO_INDEX;
    encoder->slots[SIDE_TARGET][0] = 0;
    for (uint32_t i = 1; i < table->targets.count; i++) {
        const target_column *column = &table->targets.items[i];
        pair_slot *slot = chain(
            encoder, SIDE_TARGET, i, column->position,
            &(pair_slot){0, column->actor, column->source_tag, column->location, column->located});
        const int32_t values[] = {(int32_t)(column->position - last - 1),
                                  table->terms.items[TERM_TARGET].values[i],
                                  table->terms.items[TERM_SOURCE].values[i],
                                  column->limit,
                                  column->held,
                                  column->taken};
        put_fields(encoder, slot, values, TARGET_FIELDS);
        last = column->position;
    }
    uint32_t end = encoder->slots[SIDE_TARGET][table->targets.count - 1];
    change_put(&encoder->writer->changes, &encoder->batch->targets.all.items[end].next, 0);
}

static bool has_every_target(const pair_table *table, const unit_row *row) {
    return row->count && row->count == table->targets.count - 1 && table->column[row->first];
}

static void put_units(table_encoder *encoder) {
    const pair_table *table = encoder->table;
    uint32_t last = NO_INDEX, end = 0;
    for (uint32_t i = 0; i < table->units.count; i++) {
        const unit_row *row = &table->units.items[i];
        pair_slot *slot = chain(encoder, SIDE_UNIT, i, row->position, &(pair_slot){.id = row->id});
        int32_t usual = slot->fields[UNIT_RULING];
        if (row->count && (!slot->pairs || !slot->pairs->planes[PLANE_RULING].count))
            usual = encoder->rulings[table->ruling[row->first]].code & ~1;
        if (!slot->pairs)
            slot->pairs = NEW(unit_pairs);
        const int32_t values[] = {
            (int32_t)(row->position - last - 1), table->terms.items[TERM_UNIT].values[i],
            row->pick == NO_INDEX ? 0 : (int32_t)encoder->slots[SIDE_TARGET][row->pick] + 1,
            has_every_target(table, row) ? EVERY_TARGET : (int32_t)row->count, usual};
        put_fields(encoder, slot, values, UNIT_FIELDS);
        last = row->position;
        end = encoder->slots[SIDE_UNIT][i];
    }
    change_put(&encoder->writer->changes, &encoder->batch->units.all.items[end].next, 0);
}

/* Fills `planes`, and gives a bit for each that isn't all zero. */
static unsigned take_guesses(table_encoder *encoder, const unit_row *row, point from,
                             int32_t usual) {
    const pair_table table = *encoder->table; /* a copy, which no store to a plane can alias */
    const table_encoder own = *encoder;
    const int32_t *distance = table.terms.items[TERM_DISTANCE].values,
                  *game = table.terms.items[TERM_PAIR].values,
                  *keep = table.terms.items[TERM_KEEP_CURRENT].values;
    int32_t any[PAIR_PLANES] = {0};
    for (uint32_t i = 0, pair = row->first, count = row->count; i < count; i++, pair++) {
        coded_ruling ruling = own.rulings[table.ruling[pair]];
        int32_t values[PAIR_PLANES] = {0}, score = table.scores[pair];
        if (ruling.scored) {
            uint32_t column = table.column[pair];
            ruling.code ^= score < table.min_score;
            values[PLANE_DISTANCE] = wrapped_difference(
                distance[pair],
                column ? guess_distance_term(from, own.places[SIDE_TARGET][column], ruling.scale)
                       : 0);
            values[PLANE_GAME] = game[pair];
            values[PLANE_KEEP] = keep[pair];
            values[PLANE_SCORE] = wrapped_difference(score, pair_table_sum(&table, row, pair));
        }
        values[PLANE_RULING] = ruling.code - usual;
#pragma GCC unroll 5
        for (pair_plane plane = 0; plane < PAIR_PLANES; plane++)
            any[plane] |= own.planes[plane][i] = values[plane];
    }
    unsigned used = 0;
    for (pair_plane plane = 0; plane < PAIR_PLANES; plane++)
        used |= (unsigned)(any[plane] != 0) << plane;
    return used;
}

/* `values` has one for each unit, or for each target. */
static void put_strip(table_encoder *encoder, side side, strip *kept, const int32_t *values) {
    bool units = side == SIDE_UNIT;
    uint32_t slots = (units ? encoder->batch->units : encoder->batch->targets).all.count,
             count = units ? encoder->table->units.count : encoder->table->targets.count - 1;
    encoder->writer->cells += slots - kept->count;
    array_resize(*kept, slots);
    change_writer changes = encoder->writer->changes;
    const uint32_t *slot_of = encoder->slots[side] + !units;
    for (uint32_t i = 0; i < count; i++)
        change_put(&changes, &kept->items[slot_of[i]], values[i]);
    encoder->writer->changes = changes;
}

/* Values that have no slots of their own each follow on from the last. */
static void put_series(table_encoder *encoder, strip *kept, const int32_t *values, uint32_t count) {
    array_resize(*kept, MAX(kept->count, 1));
    for (uint32_t i = 0; i < count; i++)
        change_put(&encoder->writer->changes, kept->items, values[i]);
}

static const int32_t *take_distances(table_encoder *encoder, uint32_t unit, const int32_t *values) {
    const unit_row *row = &encoder->table->units.items[unit];
    int32_t *stored = encoder->planes[PLANE_DISTANCE];
    for (uint32_t i = 0; i < row->count; i++) {
        uint32_t column = encoder->table->column[row->first + i];
        stored[i] = distance_to_stored(
            values[i], column ? guess_distance_input(encoder->places[SIDE_UNIT][unit],
                                                     encoder->places[SIDE_TARGET][column])
                              : 0);
    }
    return stored;
}

static void put_extra(table_encoder *encoder, extra_stream *extra) {
    const pair_table *table = encoder->table;
    const int32_t *values = extra->is_input
                                ? table->inputs.items[extra->place - 1].values
                                : table->terms.items[USUAL_TERMS + extra->place - 1].values;
    if (extra->scope == OF_BATCH)
        put_series(encoder, extra_strip(extra, 0), values, 1);
    else if (extra->scope == OF_UNIT)
        put_strip(encoder, SIDE_UNIT, extra_strip(extra, 0), values);
    else if (extra->scope == OF_TARGET)
        put_strip(encoder, SIDE_TARGET, extra_strip(extra, 0), values + 1);
    bool is_distance = extra_is_distance(extra);
    for (uint32_t unit = 0; extra->scope == OF_PAIR && unit < table->units.count; unit++) {
        const unit_row *row = &table->units.items[unit];
        strip *kept = extra_strip(extra, encoder->slots[SIDE_UNIT][unit]);
        const int32_t *own =
            is_distance ? take_distances(encoder, unit, values + row->first) : values + row->first;
        if (has_every_target(table, row))
            put_strip(encoder, SIDE_TARGET, kept, own);
        else
            put_series(encoder, kept, own, row->count);
    }
}

static void put_extras(table_encoder *encoder) {
    batch_stream *batch = encoder->batch;
    uint32_t count = count_extras(encoder->table);
    int32_t *places = TAKE(&encoder->writer->scratch, int32_t, batch->extras.count + count);
    for (uint32_t i = 0; i < count; i++) {
        extra_stream wanted = describe_extra(encoder->table, i);
        uint32_t at = find_extra(batch, &wanted, i);
        places[at] = wanted.place;
        if (at == batch->extras.count)
            array_push(batch->extras, (extra_stream){wanted.name, wanted.scope, wanted.is_input,
                                                     encoder->writer->frames});
    }
    EACH (extra, batch->extras)
        change_put(&encoder->writer->changes, &extra->place, *places++);
    EACH (extra, batch->extras)
        if (extra->place)
            put_extra(encoder, extra);
}

static void put_pairs(table_encoder *encoder, uint32_t unit) {
    const unit_row *row = &encoder->table->units.items[unit];
    const pair_slot *slot = &encoder->batch->units.all.items[encoder->slots[SIDE_UNIT][unit]];
    change_writer *changes = &encoder->writer->changes;
    unsigned used =
        take_guesses(encoder, row, encoder->places[SIDE_UNIT][unit], slot->fields[UNIT_RULING]);
    if (slot->fields[UNIT_PAIRS] == EVERY_TARGET) {
        for (pair_plane plane = 0; plane < PAIR_PLANES; plane++) {
            if (used >> plane & 1 || slot->pairs->planes[plane].count)
                put_strip(encoder, SIDE_TARGET, &slot->pairs->planes[plane],
                          encoder->planes[plane]);
            else
                changes->passed += row->count;
        }
        return;
    }
    for (uint32_t i = 0; i < row->count; i++) {
        change_put(changes, &slot->pairs->listed_column,
                   (int32_t)encoder->table->column[row->first + i]);
        for (pair_plane plane = 0; plane < PAIR_PLANES; plane++)
            change_put(changes, &slot->pairs->listed[plane], encoder->planes[plane][i]);
    }
}

static void add_table(table_encoder encoder) {
    arena *scratch = &encoder.writer->scratch;
    const uint32_t counts[SIDES] = {encoder.table->units.count, encoder.table->targets.count};
    arena_reset(scratch);
    for (side side = 0; side < SIDES; side++) {
        encoder.slots[side] = TAKE_RAW(scratch, uint32_t, counts[side]);
        encoder.places[side] = TAKE_RAW(scratch, point, counts[side]);
    }
    for (pair_plane plane = 0; plane < PAIR_PLANES; plane++)
        encoder.planes[plane] = TAKE_RAW(scratch, int32_t, counts[SIDE_TARGET]);
    code_rulings(&encoder);
    change_put(&encoder.writer->changes, &encoder.batch->bias,
               *encoder.table->terms.items[TERM_BIAS].values);
    change_put(&encoder.writer->changes, &encoder.batch->min_score, encoder.table->min_score);
    put_targets(&encoder);
    put_units(&encoder);
    put_extras(&encoder);
    for (uint32_t unit = 0; unit < encoder.table->units.count; unit++)
        put_pairs(&encoder, unit);
}

void pair_writer_add(pair_writer *writer, int64_t tick, const evaluation *evaluation) {
    for (uint32_t i = 0; i < evaluation->batches.count; i++) {
        const pair_table *table = &evaluation->batches.items[i].pairs;
        if (!writer->frames) {
            array_push(writer->batches, (batch_stream){table->batch});
            slots_start(&writer->batches.items[i].units);
            slots_start(&writer->batches.items[i].targets);
        }
        add_table((table_encoder){writer, &writer->batches.items[i], table, evaluation->pools});
    }
    writer->ticks[writer->frames++] = tick;
}

void pair_writer_encode(const pair_writer *writer, packer *packer, buffer *out) {
    buffer content = {0};
    bool has_extras = false;
    EACH (batch, writer->batches)
        has_extras |= batch->extras.count;
    if (has_extras)
        put_unsigned(&content, 0);
    put_unsigned(&content, writer->frames);
    for (uint32_t i = 0; i < writer->frames; i++)
        put_signed(&content, writer->ticks[i] - (i ? writer->ticks[i - 1] : 0));
    put_unsigned(&content, writer->rulings.all.count);
    EACH (ruling, writer->rulings.all) {
        put_name(&content, ruling->command);
        put_signed(&content, ruling->variant);
        put_unsigned(&content, ruling->verdict);
        put_text(&content, ruling->reason);
        put_signed(&content, ruling->radius);
    }
    put_unsigned(&content, writer->batches.count);
    EACH (batch, writer->batches) {
        put_name(&content, batch->name);
        slots_put(&content, &batch->units);
        slots_put(&content, &batch->targets);
        if (has_extras)
            put_unsigned(&content, batch->extras.count);
        EACH (extra, batch->extras) {
            put_text(&content, extra->name);
            put_unsigned(&content, extra->scope);
            put_unsigned(&content, extra->is_input);
            put_unsigned(&content, extra->first_frame);
        }
    }
    put_raw(&content, writer->changes.out.items, writer->changes.out.count);
    blob_pack(packer, buffer_bytes(&content), out);
    array_free(content);
}
