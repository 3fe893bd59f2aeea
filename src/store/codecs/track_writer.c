#include "store/codecs/track_writer.h"

#include "store/codecs/series.h"

enum {
    CELLS_MAX = 4000000
};

typedef struct {
    uint32_t lane;
    int32_t value;
} change;

typedef struct {
    ARRAY(change) changes;
    uint32_t ends[TRACK_FRAMES_MAX]; /* of each frame's changes */
} change_log;

typedef struct {
    int64_t number;
    const name *id;
    uint32_t first, end;        /* frames; `end` is 0 while it lives */
    ARRAY(uint32_t) attributes; /* the slot of each of its attributes */
} actor_slot;

typedef struct {
    uint32_t actor, first;
    const name *key;
} attribute_slot;

struct track_writer {
    int64_t first_tick;
    uint32_t frames;
    ARRAY(actor_slot) actors; /* in spawn order */
    ARRAY(attribute_slot) attributes;
    change_log positions, amounts;
};

track_writer *track_writer_create(void) {
    return NEW(track_writer);
}

void track_writer_destroy(track_writer *writer) {
    if (!writer)
        return;
    EACH (slot, writer->actors)
        array_free(slot->attributes);
    array_free(writer->actors);
    array_free(writer->attributes);
    array_free(writer->positions.changes);
    array_free(writer->amounts.changes);
    free(writer);
}

size_t track_writer_size(const track_writer *writer) {
    if (!writer)
        return 0;
    return ((size_t)writer->positions.changes.capacity + writer->amounts.changes.capacity) *
               sizeof(change) +
           writer->actors.capacity * sizeof(actor_slot);
}

static int compare_number(const void *number, const void *slot) {
    int64_t a = *(const int64_t *)number, b = ((const actor_slot *)slot)->number;
    return (a > b) - (a < b);
}

static actor_slot *find_slot(const track_writer *writer, const actor *actor) {
    return writer->actors.count ? bsearch(&actor->number, writer->actors.items,
                                          writer->actors.count, sizeof(actor_slot), compare_number)
                                : NULL;
}

/* A new lane is laid out for every frame of the chunk, those before it too. */
bool track_writer_takes(const track_writer *writer, const world *world) {
    uint64_t lanes = 3 * (uint64_t)writer->actors.count + 2 * (uint64_t)writer->attributes.count;
    EACH (changed, world->facts.changed) {
        if (!((*changed)->changed & CHANGED_ATTRIBUTES))
            continue;
        const actor_slot *slot = find_slot(writer, *changed);
        lanes += (slot ? 0 : 3) +
                 2 * (uint64_t)((*changed)->attributes.count - (slot ? slot->attributes.count : 0));
    }
    return writer->frames < TRACK_FRAMES_MAX && lanes * (writer->frames + 1) <= CELLS_MAX;
}

static void add_attributes(track_writer *writer, actor_slot *slot, const actor *actor) {
    for (uint32_t i = 0; i < actor->attributes.count; i++) {
        const attribute *held = &actor->attributes.items[i];
        if (i == slot->attributes.count) {
            array_push(slot->attributes, writer->attributes.count);
            array_push(writer->attributes, (attribute_slot){(uint32_t)(slot - writer->actors.items),
                                                            writer->frames, held->key});
        }
        uint32_t lane = 2 * slot->attributes.items[i];
        array_push(writer->amounts.changes, (change){lane, (int32_t)held->value});
        array_push(writer->amounts.changes, (change){lane + 1, (int32_t)(held->value >> 32)});
    }
}

/* Actors first change by spawning, so new ones come in spawn order. */
static void add_actor(track_writer *writer, const actor *actor, unsigned changed) {
    actor_slot *slot = find_slot(writer, actor);
    if (actor->gone) {
        if (slot)
            slot->end = writer->frames;
        return;
    }
    if (!slot) {
        array_push(writer->actors, (actor_slot){actor->number, actor->id, .first = writer->frames});
        slot = array_last(writer->actors);
    }
    if (changed & CHANGED_POSITION) {
        const int32_t parts[] = {actor->position.x, actor->position.y, actor->position.z};
        for (uint32_t axis = 0; axis < 3; axis++)
            array_push(writer->positions.changes,
                       (change){3 * (uint32_t)(slot - writer->actors.items) + axis, parts[axis]});
    }
    if (changed & CHANGED_ATTRIBUTES)
        add_attributes(writer, slot, actor);
}

void track_writer_add(track_writer *writer, const world *world) {
    if (!writer->frames) {
        writer->first_tick = world->tick;
        EACH (living, world->actors)
            add_actor(writer, *living, CHANGED_ALL);
    } else {
        EACH (changed, world->facts.changed)
            add_actor(writer, *changed, (*changed)->changed);
    }
    writer->positions.ends[writer->frames] = writer->positions.changes.count;
    writer->amounts.ends[writer->frames++] = writer->amounts.changes.count;
}

static void put_log(buffer *out, const change_log *log, series_layout layout) {
    int32_t *values = memory_take((size_t)layout.frames * layout.lanes, sizeof *values),
            *row = values;
    for (uint32_t frame = 0, next = 0; frame < layout.frames; frame++, row += layout.lanes) {
        if (frame)
            memcpy(row, row - layout.lanes, layout.lanes * sizeof *row);
        for (; next < log->ends[frame]; next++)
            row[log->changes.items[next].lane] = log->changes.items[next].value;
    }
    series_put(out, layout, values);
    free(values);
}

void track_writer_encode(const track_writer *writer, packer *packer, buffer *out) {
    buffer content = {0};
    put_signed(&content, writer->first_tick);
    put_unsigned(&content, writer->frames);
    put_unsigned(&content, writer->actors.count);
    EACH (slot, writer->actors) {
        put_signed(&content, slot->number);
        put_name(&content, slot->id);
        put_unsigned(&content, slot->first);
        put_unsigned(&content, slot->end ? slot->end : writer->frames);
    }
    put_unsigned(&content, writer->attributes.count);
    EACH (slot, writer->attributes) {
        put_unsigned(&content, slot->actor);
        put_name(&content, slot->key);
        put_unsigned(&content, slot->first);
    }
    put_log(&content, &writer->positions,
            (series_layout){writer->frames, 3 * writer->actors.count, SERIES_MOVING});
    put_log(&content, &writer->amounts,
            (series_layout){writer->frames, 2 * writer->attributes.count, SERIES_STEADY});
    blob_pack(packer, buffer_bytes(&content), out);
    array_free(content);
}
