#include "store/codecs/pair_layout.h"

#include "store/codecs/point_steps.h"

void slots_start(pair_slots *slots) {
    array_push(slots->all, (pair_slot){0});
    slots->begun = 1;
}

static bool serves(const pair_slot *known, const pair_slot *wanted) {
    return known->number == wanted->number && known->id == wanted->id &&
           known->source_tag == wanted->source_tag && known->located == wanted->located &&
           point_equal(known->location, wanted->location) && known->frame != wanted->frame;
}

uint32_t slots_find(pair_slots *slots, uint32_t before, const pair_slot *wanted) {
    int32_t likely = slots->all.items[before].next;
    if (likely && serves(&slots->all.items[likely], wanted))
        return (uint32_t)likely;
    uint64_t hash =
        point_hash(name_hash(wanted->id) + 3 * name_hash(wanted->source_tag), wanted->location);
    index_probe probe = index_find(&slots->index, hash);
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (serves(&slots->all.items[at], wanted))
            return at;
    index_add(&slots->index, hash, slots->all.count);
    array_push(slots->all, *wanted);
    slot_begin(array_last(slots->all), &slots->all.items[before], likely);
    return slots->all.count - 1;
}

void slots_put(buffer *out, const pair_slots *slots) {
    point last = {0};
    put_unsigned(out, slots->all.count - 1);
    for (const pair_slot *slot = slots->all.items + 1; slot <= array_last(slots->all); slot++)
        put_signed(out, slot->number - slot[-1].number);
    for (const pair_slot *slot = slots->all.items + 1; slot <= array_last(slots->all); slot++) {
        bool named = slot->id && !slot->number;
        put_unsigned(out, named * HAS_ID + (slot->source_tag != NULL) * HAS_SOURCE_TAG +
                              slot->located * HAS_LOCATION);
        if (named)
            put_name(out, slot->id);
        if (slot->source_tag)
            put_name(out, slot->source_tag);
        if (slot->located)
            put_point_step(out, &last, slot->location);
    }
}

void slots_get(decoder *in, pair_slots *slots) {
    point last = {0};
    uint64_t number = 0;
    slots_start(slots);
    for (uint32_t left = get_count(in); left && !in->failed; left--)
        array_push(slots->all, (pair_slot){(int64_t)(number += (uint64_t)get_signed(in))});
    for (pair_slot *slot = slots->all.items + 1; slot <= array_last(slots->all); slot++) {
        slot_flags flags = get_below(in, SLOT_FLAGS);
        slot->id = flags & HAS_ID ? get_name(in) : NULL;
        slot->source_tag = flags & HAS_SOURCE_TAG ? get_name(in) : NULL;
        if ((slot->located = flags & HAS_LOCATION))
            slot->location = get_point_step(in, &last);
    }
}

static void slots_rewind(pair_slots *slots) {
    slots->begun = 1;
    EACH (slot, slots->all) {
        for (pair_plane plane = 0; slot->pairs && plane < PAIR_PLANES; plane++)
            array_free(slot->pairs->planes[plane]);
        free(slot->pairs);
        *slot =
            (pair_slot){slot->number, slot->id, slot->source_tag, slot->location, slot->located};
    }
}

strip *extra_strip(extra_stream *extra, uint32_t slot) {
    if (slot >= extra->strips.count)
        array_resize(extra->strips, slot + 1);
    return &extra->strips.items[slot];
}

void batch_stream_rewind(batch_stream *batch) {
    batch->bias = batch->min_score = 0;
    slots_rewind(&batch->units);
    slots_rewind(&batch->targets);
    EACH (extra, batch->extras) {
        EACH (kept, extra->strips)
            array_free(*kept);
        array_free(extra->strips);
        extra->place = 0;
    }
}

void batch_stream_free(batch_stream *batch) {
    batch_stream_rewind(batch);
    array_free(batch->extras);
    array_free(batch->units.all);
    array_free(batch->targets.all);
    index_free(&batch->units.index);
    index_free(&batch->targets.index);
}
