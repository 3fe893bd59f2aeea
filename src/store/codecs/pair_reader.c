/* A frame is read by going through the changes of every frame before it. The chunk stays where it
 * has got to, so reading forwards goes through each once. */
#include "store/codecs/pair_reader.h"

#include "base/hash.h"
#include "engine/assign/evaluate.h"
#include "engine/assign/terms.h"
#include "store/codecs/blob.h"
#include "store/codecs/changes.h"
#include "store/codecs/pair_layout.h"

#include <inttypes.h>

enum {
    CELLS_MAX = 2 * PAIR_PLANES * TICK_PAIRS_MAX, /* in strips: more than a writer makes */
};

struct pair_chunk {
    buffer content;
    names names;
    uint32_t frames;
    int64_t ticks[PAIR_FRAMES_MAX];
    ARRAY(ruling) rulings; /* by code */
    ARRAY(double) scales;  /* likewise */
    ARRAY(batch_stream) batches;
    bytes all_changes;

    uint32_t frames_read;
    change_reader changes;
    size_t cells;
    ARRAY(uint32_t) order[SIDES]; /* the slots of the batch being read; 0 comes first */
};

static void get_rulings(pair_chunk *chunk, decoder *in) {
    for (uint32_t left = get_count(in); left && !in->failed; left--) {
        ruling read = {get_name(in)};
        read.variant = get_signed(in);
        read.verdict = get_below(in, VERDICTS);
        read.reason = name_text(get_name(in));
        read.radius = get_signed(in);
        for (int below = 0; below < 2; below++) {
            array_push(chunk->rulings, read);
            array_push(chunk->scales, ruling_scale(&read));
            if (read.verdict == VERDICT_OK)
                read = (ruling){read.command, read.variant, VERDICT_BELOW_MIN_SCORE,
                                MIN_SCORE_REASON, read.radius};
        }
    }
}

static void get_head(pair_chunk *chunk, decoder *in) {
    bool has_extras = !(chunk->frames = get_below(in, PAIR_FRAMES_MAX + 1));
    if (has_extras)
        chunk->frames = get_below(in, PAIR_FRAMES_MAX + 1);
    for (uint32_t i = 0; i < chunk->frames; i++)
        chunk->ticks[i] =
            (int64_t)((uint64_t)get_signed(in) + (i ? (uint64_t)chunk->ticks[i - 1] : 0));
    get_rulings(chunk, in);
    uint32_t batches = get_below(in, BATCHES_MAX + 1);
    array_resize(chunk->batches, batches);
    EACH (batch, chunk->batches) {
        if (!(batch->name = get_name(in)))
            decoder_fail(in);
        slots_get(in, &batch->units);
        slots_get(in, &batch->targets);
        uint32_t more = has_extras ? get_below(in, EXTRAS_MAX + 1) : 0;
        array_resize(batch->extras, more);
        EACH (extra, batch->extras) {
            if (!(extra->name = name_text(get_name(in))))
                decoder_fail(in);
            extra->scope = get_below(in, SCOPES);
            extra->is_input = get_below(in, 2);
            extra->first_frame = get_below(in, PAIR_FRAMES_MAX);
        }
    }
    chunk->all_changes = in->rest;
}

static void rewind_chunk(pair_chunk *chunk) {
    EACH (batch, chunk->batches)
        batch_stream_rewind(batch);
    chunk->frames_read = 0;
    chunk->cells = 0;
    chunk->changes = (change_reader){{chunk->all_changes}};
    change_look_ahead(&chunk->changes);
}

pair_chunk *pair_chunk_open(bytes stored) {
    pair_chunk *chunk = NEW(pair_chunk);
    blob_unpack(stored, &chunk->content); /* which leaves it empty, and so refused, if unsound */
    decoder in = {.rest = buffer_bytes(&chunk->content), .names = &chunk->names};
    get_head(chunk, &in);
    if (in.failed || !chunk->frames) {
        pair_chunk_close(chunk);
        return NULL;
    }
    rewind_chunk(chunk);
    return chunk;
}

void pair_chunk_close(pair_chunk *chunk) {
    if (!chunk)
        return;
    EACH (batch, chunk->batches)
        batch_stream_free(batch);
    for (side side = 0; side < SIDES; side++)
        array_free(chunk->order[side]);
    array_free(chunk->batches);
    array_free(chunk->rulings);
    array_free(chunk->scales);
    array_free(chunk->content);
    names_free(&chunk->names);
    free(chunk);
}

static uint32_t find_frame(const pair_chunk *chunk, int64_t tick) {
    if (chunk->frames_read < chunk->frames && chunk->ticks[chunk->frames_read] == tick)
        return chunk->frames_read;
    for (uint32_t i = 0; i < chunk->frames; i++)
        if (chunk->ticks[i] == tick)
            return i;
    return NO_INDEX;
}

static bool pair_chunk_has(const pair_chunk *chunk, int64_t tick) {
    return chunk && find_frame(chunk, tick) != NO_INDEX;
}

static int64_t pair_chunk_last_tick(const pair_chunk *chunk) {
    return chunk->ticks[chunk->frames - 1];
}

/* One batch of one frame being read. A frame that is only passed through has no `table`. */
typedef struct {
    pair_chunk *chunk;
    batch_stream *batch;
    const pair_request *request;
    pair_table *table;
    point *places[SIDES];     /* by row, and by column */
    uint64_t *pairs, *values; /* of the frame so far; and those of their extras */
} table_decoder;

static bool walk_chain(pair_chunk *chunk, pair_slots *slots, side side) {
    pair_slot *before = slots->all.items;
    chunk->order[side].count = 0;
    array_reserve(chunk->order[side], slots->all.count);
    for (uint32_t at = 0;;) {
        before->frame = chunk->frames_read;
        before->column = chunk->order[side].count++;
        chunk->order[side].items[before->column] = at;
        int32_t old_next = before->next;
        if (!(at = (uint32_t)change_get(&chunk->changes, &before->next)))
            return true;
        if (at >= slots->all.count || at > slots->begun ||
            slots->all.items[at].frame == chunk->frames_read)
            return false;
        pair_slot *slot = &slots->all.items[at];
        if (at == slots->begun) {
            slot_begin(slot, before, old_next);
            slots->begun++;
        }
        for (int field = 0; field < (side == SIDE_UNIT ? UNIT_FIELDS : TARGET_FIELDS); field++)
            change_get(&chunk->changes, &slot->fields[field]);
        before = slot;
    }
}

static pair_slot *slot_at(const table_decoder *table_in, side side, uint32_t place) {
    pair_slots *slots = side == SIDE_UNIT ? &table_in->batch->units : &table_in->batch->targets;
    return &slots->all.items[table_in->chunk->order[side].items[place]];
}

static uint32_t pairs_of(const table_decoder *table_in, const pair_slot *unit) {
    int32_t stored = unit->fields[UNIT_PAIRS];
    return stored == EVERY_TARGET ? table_in->chunk->order[SIDE_TARGET].count - 1
                                  : (uint32_t)stored;
}

/* Gives a slot's id and its place. False if its actor isn't in the tracks. */
static bool identify(const table_decoder *table_in, pair_slot *slot, const name **id,
                     point *place) {
    track found = {.id = slot->id};
    if (slot->number && !track_reader_find(table_in->request->tracks, table_in->request->tick,
                                           slot->number, &slot->track_hint, &found))
        return false;
    *id = found.id;
    *place = slot->located ? slot->location : found.position;
    return true;
}

static bool lay_targets(table_decoder *table_in) {
    pair_table *table = table_in->table;
    uint32_t count = table->targets.count = table_in->chunk->order[SIDE_TARGET].count,
             position = NO_INDEX;
    table->targets.items = TAKE(table_in->request->arena, target_column, count);
    table_in->places[SIDE_TARGET] = TAKE_RAW(table_in->request->arena, point, count);
    for (uint32_t i = 1; i < count; i++) {
        pair_slot *slot = slot_at(table_in, SIDE_TARGET, i);
        const int32_t *fields = slot->fields;
        position += (uint32_t)fields[FIELD_GAP] + 1;
        table->targets.items[i] = (target_column){
            NULL,     slot->source_tag,     slot->location,      slot->located,
            position, fields[TARGET_LIMIT], fields[TARGET_HELD], fields[TARGET_TAKEN]};
        if (!identify(table_in, slot, &table->targets.items[i].actor,
                      &table_in->places[SIDE_TARGET][i]))
            return false;
    }
    return true;
}

/* A unit that isn't asked for has no pairs, and so no pick. */
static bool lay_units(table_decoder *table_in) {
    pair_table *table = table_in->table;
    const pair_slots *targets = &table_in->batch->targets;
    uint32_t count = table->units.count = table_in->chunk->order[SIDE_UNIT].count - 1,
             position = NO_INDEX, pairs = 0;
    table->units.items = TAKE_RAW(table_in->request->arena, unit_row, count);
    table_in->places[SIDE_UNIT] = TAKE_RAW(table_in->request->arena, point, count);
    for (uint32_t i = 0; i < count; i++) {
        pair_slot *slot = slot_at(table_in, SIDE_UNIT, i + 1);
        unit_row *row = &table->units.items[i];
        uint32_t pick = (uint32_t)slot->fields[UNIT_PICK] - 1;
        position += (uint32_t)slot->fields[FIELD_GAP] + 1;
        *row = (unit_row){NULL, position, pairs, 0, NO_INDEX};
        if (!identify(table_in, slot, &row->id, &table_in->places[SIDE_UNIT][i]) || !row->id)
            return false;
        if (table_in->request->unit && !text_equal(table_in->request->unit, row->id->text))
            continue;
        pairs += row->count = pairs_of(table_in, slot);
        if (pick < targets->all.count &&
            targets->all.items[pick].frame == table_in->chunk->frames_read)
            row->pick = targets->all.items[pick].column;
    }
    pair_table_reserve(table, table_in->request->arena, pairs);
    return true;
}

/* Gives the table the usual terms, with their values but for those of pairs. */
static void lay_terms(const table_decoder *table_in) {
    pair_table *table = table_in->table;
    arena *home = table_in->request->arena;
    pair_table_reserve_terms(table, home, USUAL_TERMS);
    for (int term = 0; term < USUAL_TERMS; term++)
        pair_table_add_term(table, home, term_kinds[term].name, term_kinds[term].scope);
    const value_plane *terms = table->terms.items;
    *terms[TERM_BIAS].values = table_in->batch->bias;
    for (uint32_t i = 0; i < table->units.count; i++)
        terms[TERM_UNIT].values[i] = slot_at(table_in, SIDE_UNIT, i + 1)->fields[FIELD_TERM];
    for (uint32_t i = 1; i < table->targets.count; i++) {
        terms[TERM_TARGET].values[i] = slot_at(table_in, SIDE_TARGET, i)->fields[FIELD_TERM];
        terms[TERM_SOURCE].values[i] = slot_at(table_in, SIDE_TARGET, i)->fields[TARGET_SOURCE];
    }
}

/* Makes a pair of its stored values, whose ruling has had the unit's added. */
static inline bool make_pair(const table_decoder *table_in, uint32_t unit, uint32_t pair,
                             uint32_t column, const int32_t values[PAIR_PLANES]) {
    pair_table *table = table_in->table;
    uint32_t code = (uint32_t)values[PLANE_RULING];
    if (code >= table->rulings.count)
        return false;
    table->column[pair] = column;
    table->ruling[pair] = code;
    if (!verdict_scored(table->rulings.items[code].verdict)) {
        EACH (term, table->pair_terms)
            (*term)[pair] = 0;
        table->scores[pair] = 0;
        return true;
    }
    table->terms.items[TERM_DISTANCE].values[pair] = wrapped_sum(
        values[PLANE_DISTANCE], column ? guess_distance_term(table_in->places[SIDE_UNIT][unit],
                                                             table_in->places[SIDE_TARGET][column],
                                                             table_in->chunk->scales.items[code])
                                       : 0);
    table->terms.items[TERM_PAIR].values[pair] = values[PLANE_GAME];
    table->terms.items[TERM_KEEP_CURRENT].values[pair] = values[PLANE_KEEP];
    int32_t score =
        wrapped_sum(values[PLANE_SCORE], pair_table_sum(table, &table->units.items[unit], pair));
    table->scores[pair] = score;
    table->ruling[pair] ^= score < table->min_score;
    return true;
}

static bool change_strip(const table_decoder *table_in, side side, strip *kept) {
    pair_chunk *chunk = table_in->chunk;
    uint32_t count = chunk->order[side].count,
             slots = (side == SIDE_UNIT ? table_in->batch->units : table_in->batch->targets).begun;
    for (uint32_t place = 1; (place += change_skip(&chunk->changes, count - place)) < count;
         place++) {
        if ((chunk->cells += slots - kept->count) > CELLS_MAX)
            return false;
        array_resize(*kept, slots);
        change_get(&chunk->changes, &kept->items[chunk->order[side].items[place]]);
    }
    return true;
}

/* The next two fill `values`, unless that is NULL. */

static bool get_strip(const table_decoder *table_in, side side, strip *kept, int32_t *values) {
    const uint32_t *slots = table_in->chunk->order[side].items;
    if (!change_strip(table_in, side, kept))
        return false;
    for (uint32_t i = 1; values && i < table_in->chunk->order[side].count; i++)
        values[i - 1] = slots[i] < kept->count ? kept->items[slots[i]] : 0;
    return true;
}

static bool get_series(const table_decoder *table_in, strip *kept, int32_t *values,
                       uint32_t count) {
    array_resize(*kept, MAX(kept->count, 1));
    for (uint32_t i = 0; i < count; i++) {
        int32_t value = change_get(&table_in->chunk->changes, kept->items);
        if (values)
            values[i] = value;
    }
    return true;
}

static void restore_distances(const table_decoder *table_in, uint32_t unit, int32_t *values) {
    const pair_table *table = table_in->table;
    const unit_row *row = &table->units.items[unit];
    for (uint32_t pair = row->first; pair < row->first + row->count; pair++) {
        uint32_t column = table->column[pair];
        values[pair] = distance_from_stored(
            values[pair], column ? guess_distance_input(table_in->places[SIDE_UNIT][unit],
                                                        table_in->places[SIDE_TARGET][column])
                                 : 0);
    }
}

static bool read_extra(const table_decoder *table_in, extra_stream *extra, int32_t *values) {
    if (extra->scope == OF_BATCH)
        return get_series(table_in, extra_strip(extra, 0), values, 1);
    if (extra->scope == OF_UNIT)
        return get_strip(table_in, SIDE_UNIT, extra_strip(extra, 0), values);
    if (extra->scope == OF_TARGET)
        return get_strip(table_in, SIDE_TARGET, extra_strip(extra, 0), values ? values + 1 : NULL);
    bool sound = true;
    for (uint32_t place = 1; sound && place < table_in->chunk->order[SIDE_UNIT].count; place++) {
        const pair_slot *slot = slot_at(table_in, SIDE_UNIT, place);
        const unit_row *row = values ? &table_in->table->units.items[place - 1] : NULL;
        strip *kept = extra_strip(extra, table_in->chunk->order[SIDE_UNIT].items[place]);
        int32_t *own = row && row->count ? values + row->first : NULL;
        sound = slot->fields[UNIT_PAIRS] == EVERY_TARGET
                    ? get_strip(table_in, SIDE_TARGET, kept, own)
                    : get_series(table_in, kept, own, pairs_of(table_in, slot));
    }
    return sound;
}

/* Adds the frame's named terms, or its inputs, to the table. False unless their places are 1, 2 and
 * so on. */
static bool lay_extras(const table_decoder *table_in, bool inputs) {
    pair_table *table = table_in->table;
    arena *home = table_in->request->arena;
    uint32_t count = 0;
    EACH (extra, table_in->batch->extras)
        count += extra->place && extra->is_input == inputs;
    if (!count)
        return true;
    const extra_stream **placed = TAKE(home, const extra_stream *, count);
    EACH (extra, table_in->batch->extras)
        if (extra->is_input == inputs && (uint32_t)extra->place - 1 < count)
            placed[extra->place - 1] = extra;
    (inputs ? pair_table_reserve_inputs : pair_table_reserve_terms)(table, home, count);
    for (uint32_t i = 0; i < count; i++) {
        if (!placed[i])
            return false;
        (inputs ? pair_table_add_input : pair_table_add_term)(table, home, placed[i]->name,
                                                              placed[i]->scope);
    }
    return table->terms.count <= TERMS_MAX;
}

/* NULL if they aren't wanted. */
static int32_t *values_of(const table_decoder *table_in, const extra_stream *extra) {
    const pair_table *table = table_in->table;
    if (!table || !extra->place ||
        (extra->is_input && extra->scope == OF_PAIR && table_in->request->brief))
        return NULL;
    return extra->is_input ? table->inputs.items[extra->place - 1].values
                           : table->terms.items[USUAL_TERMS + extra->place - 1].values;
}

/* Everything between a batch's slots and its pairs. */
static bool read_terms(table_decoder *table_in) {
    pair_table *table = table_in->table;
    batch_stream *batch = table_in->batch;
    if (table) {
        *table = (pair_table){
            batch->name, batch->min_score,
            .rulings = {table_in->chunk->rulings.items, table_in->chunk->rulings.count}};
        if (!lay_targets(table_in) || !lay_units(table_in))
            return false;
        lay_terms(table_in);
        if (!lay_extras(table_in, false) || !lay_extras(table_in, true))
            return false;
    }
    EACH (extra, batch->extras)
        if (extra->place && !read_extra(table_in, extra, values_of(table_in, extra)))
            return false;
    if (table)
        pair_table_total(table);
    return true;
}

/* For a row whose scores aren't wanted, in a batch whose verdicts don't depend on them. That takes
 * a fifth off an inspection of the soak. */
static bool make_verdicts(const table_decoder *table_in, const pair_slot *slot,
                          const unit_row *row) {
    pair_table *table = table_in->table;
    const strip *codes = &slot->pairs->planes[PLANE_RULING];
    const uint32_t *targets = table_in->chunk->order[SIDE_TARGET].items + 1;
    bool sound = true;
    for (uint32_t i = 0; i < row->count; i++) {
        uint32_t code = (uint32_t)wrapped_sum(
            targets[i] < codes->count ? codes->items[targets[i]] : 0, slot->fields[UNIT_RULING]);
        sound &= code < table->rulings.count;
        table->column[row->first + i] = i + 1;
        table->ruling[row->first + i] = code;
    }
    return sound;
}

/* Here and in the next, `row` is NULL unless its pairs are wanted. */
static bool read_strips(const table_decoder *table_in, uint32_t unit, const pair_slot *slot,
                        const unit_row *row) {
    strip *planes = slot->pairs->planes;
    for (pair_plane plane = 0; plane < PAIR_PLANES; plane++)
        if (!change_strip(table_in, SIDE_TARGET, &planes[plane]))
            return false;
    if (row && table_in->request->brief && table_in->table->min_score == INT32_MIN &&
        row->pick != NO_INDEX && table_in->table->targets.items[row->pick].actor)
        return make_verdicts(table_in, slot, row);
    for (uint32_t i = 0; row && i < row->count; i++) {
        uint32_t target = table_in->chunk->order[SIDE_TARGET].items[i + 1];
        int32_t values[PAIR_PLANES];
#pragma GCC unroll 5
        for (pair_plane plane = 0; plane < PAIR_PLANES; plane++)
            values[plane] = target < planes[plane].count ? planes[plane].items[target] : 0;
        values[PLANE_RULING] = wrapped_sum(values[PLANE_RULING], slot->fields[UNIT_RULING]);
        if (!make_pair(table_in, unit, row->first + i, i + 1, values))
            return false;
    }
    return true;
}

static bool read_listed(const table_decoder *table_in, uint32_t unit, const pair_slot *slot,
                        const unit_row *row) {
    change_reader *changes = &table_in->chunk->changes;
    for (uint32_t i = 0, least = 0; i < pairs_of(table_in, slot); i++) {
        uint32_t column = (uint32_t)change_get(changes, &slot->pairs->listed_column);
        int32_t values[PAIR_PLANES];
        for (pair_plane plane = 0; plane < PAIR_PLANES; plane++)
            values[plane] = change_get(changes, &slot->pairs->listed[plane]);
        values[PLANE_RULING] = wrapped_sum(values[PLANE_RULING], slot->fields[UNIT_RULING]);
        if (column < least || column >= table_in->chunk->order[SIDE_TARGET].count ||
            (row && !make_pair(table_in, unit, row->first + i, column, values)))
            return false;
        least = column + 1;
    }
    return true;
}

static bool read_batch(table_decoder table_in) {
    pair_chunk *chunk = table_in.chunk;
    batch_stream *batch = table_in.batch;
    change_get(&chunk->changes, &batch->bias);
    change_get(&chunk->changes, &batch->min_score);
    if (!walk_chain(chunk, &batch->targets, SIDE_TARGET) ||
        !walk_chain(chunk, &batch->units, SIDE_UNIT))
        return false;
    uint32_t units = chunk->order[SIDE_UNIT].count - 1;
    uint64_t pairs = 0, values = 0;
    for (uint32_t unit = 0; unit < units; unit++)
        pairs += pairs_of(&table_in, slot_at(&table_in, SIDE_UNIT, unit + 1));
    EACH (extra, batch->extras) {
        if (extra->first_frame < chunk->frames_read && change_get(&chunk->changes, &extra->place))
            values += extra->scope == OF_PAIR   ? pairs + (uint64_t)STRIP_CELLS * batch->units.begun
                      : extra->scope == OF_UNIT ? units
                      : extra->scope == OF_TARGET ? chunk->order[SIDE_TARGET].count
                                                  : 1;
    }
    if ((*table_in.pairs += pairs) > TICK_PAIRS_MAX || (*table_in.values += values) > CELLS_MAX ||
        !read_terms(&table_in))
        return false;
    for (uint32_t unit = 0; unit < units; unit++) {
        pair_slot *slot = slot_at(&table_in, SIDE_UNIT, unit + 1);
        const unit_row *row = table_in.table ? &table_in.table->units.items[unit] : NULL;
        if (!slot->pairs)
            slot->pairs = NEW(unit_pairs);
        if (!(slot->fields[UNIT_PAIRS] == EVERY_TARGET ? read_strips : read_listed)(
                &table_in, unit, slot, row && row->count ? row : NULL))
            return false;
    }
    EACH (extra, batch->extras) {
        int32_t *distances = values_of(&table_in, extra);
        for (uint32_t unit = 0; distances && unit < units && extra_is_distance(extra); unit++)
            restore_distances(&table_in, unit, distances);
    }
    return true;
}

bool pair_chunk_read(pair_chunk *chunk, const pair_request *request, pair_tables *out) {
    uint32_t frame = find_frame(chunk, request->tick);
    *out =
        (pair_tables){TAKE(request->arena, pair_table, chunk->batches.count), chunk->batches.count};
    if (frame < chunk->frames_read)
        rewind_chunk(chunk);
    bool sound = true;
    while (sound && chunk->frames_read <= frame) {
        bool wanted = chunk->frames_read++ == frame;
        uint64_t pairs = 0, values = 0;
        uint32_t at = 0;
        EACH (batch, chunk->batches)
            sound = sound && read_batch((table_decoder){chunk, batch, request,
                                                        wanted ? &out->items[at++] : NULL,
                                                        .pairs = &pairs, .values = &values});
        sound &= !chunk->changes.in.failed;
    }
    if (!sound)
        rewind_chunk(chunk);
    return sound;
}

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
        pair_chunk_read(held->chunk,
                        &(pair_request){tick, unit, &reader->tracks, &reader->arena, reader->brief},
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
