#include "tape/tape_writer.h"

#include "engine/state/state.h"

enum {
    STRETCH_BYTES = 1 << 20,
    RING_STRETCHES = 8, /* so a full ring, if it dwarfs a snapshot, is seven eighths in use */
};

static const field header_fields[] = {
    {FIELD(tape_header, rules, whole_shape), .required = true},
    {FIELD(tape_header, labels, labels_shape)},
    {FIELD(tape_header, origin, uuid_shape)},
    {NOTED_FIELD(tape_header, fork_tick, whole_shape)},
    {NOTED_FIELD(tape_header, patched_ops, whole_shape)},
    {NOTED_FIELD(tape_header, diverged_tick, whole_shape)},
    {0},
};
const shape tape_header_shape = {OBJECT("tape header", tape_header, header_fields)};

struct tape_writer {
    buffer out; /* in a ring, the last stretch */
    buffer payload;
    input_coder *coder;
    uint64_t header_chain, chain;
    int64_t wall_ms;
    size_t snapshot_bytes, tick_bytes; /* of the last stretch */

    size_t ring_bytes, older_bytes;
    buffer header;
    ARRAY(buffer) older; /* stretches, oldest first */
};

static uint64_t put_record(buffer *out, uint64_t before, tape_record_kind kind, bytes payload) {
    uint64_t head = (uint64_t)payload.size * TAPE_KINDS + kind;
    uint64_t chain = tape_chain(before, kind, payload);
    put_unsigned(out, head);
    array_push(*out, tape_head_check(head));
    put_raw(out, payload.data, payload.size);
    put_raw(out, &chain, TAPE_CHECK_BYTES);
    return chain;
}

tape_writer *tape_writer_create(const tape_header *header, size_t ring_bytes) {
    tape_writer *writer = NEW(tape_writer);
    writer->coder = input_coder_create();
    writer->ring_bytes = ring_bytes;
    buffer *out = ring_bytes ? &writer->header : &writer->out, payload = {0};
    put_raw(out, TAPE_MAGIC, TAPE_MAGIC_BYTES);
    array_push(*out, TAPE_FORMAT);
    put_bytes(&payload, header->scenario);
    shape_encode(&payload, &tape_header_shape, header);
    writer->header_chain = put_record(out, 0, TAPE_HEADER, buffer_bytes(&payload));
    array_free(payload);
    return writer;
}

void tape_writer_destroy(tape_writer *writer) {
    if (!writer)
        return;
    EACH (stretch, writer->older)
        array_free(*stretch);
    array_free(writer->older);
    array_free(writer->header);
    array_free(writer->out);
    array_free(writer->payload);
    input_coder_destroy(writer->coder);
    memory_free(writer);
}

static void trim_ring(tape_writer *writer) {
    while (writer->older.count > 1 &&
           writer->header.count + writer->older_bytes + writer->out.count > writer->ring_bytes) {
        writer->older_bytes -= writer->older.items->count;
        array_free(*writer->older.items);
        array_remove(writer->older, 0);
    }
}

/* The copy is no larger than it need be, and the buffer that grew serves the next stretch. */
static void shelve_stretch(tape_writer *writer) {
    buffer kept = {0};
    put_raw(&kept, writer->out.items, writer->out.count);
    array_push(writer->older, kept);
    writer->older_bytes += kept.count;
    writer->out.count = 0;
}

void tape_writer_stretch(tape_writer *writer, tape_entry stretch) {
    buffer payload = {0};
    if (writer->ring_bytes && writer->out.count)
        shelve_stretch(writer);
    put_signed(&payload, stretch.tick);
    put_signed(&payload, writer->wall_ms = stretch.wall_ms);
    put_raw(&payload, stretch.content.data, stretch.content.size);
    writer->chain =
        put_record(&writer->out, writer->header_chain, TAPE_STRETCH, buffer_bytes(&payload));
    writer->snapshot_bytes = stretch.content.size;
    writer->tick_bytes = 0;
    input_coder_reset(writer->coder);
    array_free(payload);
    trim_ring(writer);
}

bool tape_writer_snapshot(tape_writer *writer, const world *world, int64_t wall_ms) {
    buffer snapshot = {0};
    world_snapshot(world, &snapshot);
    bool fits = snapshot.count <= TAPE_RECORD_MAX_BYTES;
    if (fits)
        tape_writer_stretch(writer,
                            (tape_entry){world->tick, wall_ms, .content = buffer_bytes(&snapshot)});
    else /* the stretch goes on, for long enough that trying again costs little */
        writer->snapshot_bytes = writer->tick_bytes + snapshot.count;
    array_free(snapshot);
    return fits;
}

bool tape_writer_tick(tape_writer *writer, tape_entry tick) {
    buffer *payload = &writer->payload;
    uint32_t before = writer->out.count;
    payload->count = 0;
    put_raw(payload, &tick.hash, sizeof tick.hash);
    put_signed(payload, tick.wall_ms - writer->wall_ms);
    if (!input_coder_pack(writer->coder, tick.content, payload))
        return false;
    writer->wall_ms = tick.wall_ms;
    writer->chain = put_record(&writer->out, writer->chain, TAPE_TICK, buffer_bytes(payload));
    writer->tick_bytes += writer->out.count - before;
    trim_ring(writer);
    return true;
}

/* Snapshots never take more than half of a tape. */
bool tape_writer_wants_stretch(const tape_writer *writer) {
    size_t wanted = writer->ring_bytes ? MIN(writer->ring_bytes / RING_STRETCHES, STRETCH_BYTES)
                                       : STRETCH_BYTES;
    return writer->tick_bytes >= writer->snapshot_bytes &&
           writer->tick_bytes + writer->snapshot_bytes >= wanted;
}

buffer *tape_writer_output(tape_writer *writer) {
    return &writer->out;
}

static void put_end(buffer *out, const tape_writer *writer, bool match_goes_on) {
    put_record(out, writer->chain, TAPE_END, (bytes){(const uint8_t *)"\1", match_goes_on});
}

void tape_writer_end(tape_writer *writer, bool match_goes_on) {
    put_end(&writer->out, writer, match_goes_on);
}

void tape_writer_save(const tape_writer *writer, bool match_goes_on, buffer *out) {
    array_reserve(*out,
                  out->count + writer->header.count + writer->older_bytes + writer->out.count + 16);
    put_raw(out, writer->header.items, writer->header.count);
    EACH (stretch, writer->older)
        put_raw(out, stretch->items, stretch->count);
    put_raw(out, writer->out.items, writer->out.count);
    put_end(out, writer, match_goes_on);
}
