#include "tape/tape_reader.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    HEAD_MAX_BYTES = 5,
    PAYLOAD_MAX_BYTES = 2 * TAPE_RECORD_MAX_BYTES, /* packing can make noise larger */
};

void tape_reader_free(tape_reader *reader) {
    input_coder_destroy(reader->coder);
    array_free(reader->input);
    arena_free(&reader->arena);
    names_free(&reader->names);
    *reader = (tape_reader){0};
}

/* Text that was decoded and encoded again has another first character. */
bool tape_is_likely(bytes start) {
    for (size_t at = 1; at <= 3 && at + 4 <= start.size; at++)
        if (memcmp(start.data + at, "MTP", 3) == 0 && (unsigned)start.data[at + 3] - '\n' <= 3)
            return true;
    return false;
}

static status refuse_damage(const tape_reader *reader, const char *cause, error *error) {
    char place[64] = "";
    if (reader->last >= TAPE_STRETCH && reader->tick >= 0)
        snprintf(place, sizeof place, ", after tick %" PRId64, reader->tick);
    return REFUSE(error, "damaged_tape", "the tape is damaged at byte %" PRId64 "%s: %s",
                  reader->offset, place, cause);
}

static status refuse_payload(const tape_reader *reader, error *error) {
    if (!reader->too_large)
        return refuse_damage(reader, "a record is malformed, or from a later Muster", error);
    return FAIL(error, STATUS_TOO_LARGE, "too_large",
                "the tape's tick %" PRId64 ", at byte %" PRId64
                ", has ops that would take over 512 MiB of memory",
                reader->tick + 1, reader->offset);
}

static status refuse_second_tape(const tape_reader *reader, error *error) {
    return REFUSE(error, "damaged_tape",
                  "another tape begins here, at byte %" PRId64 "; `head -c %" PRId64
                  "` gives the first, and `tail -c +%" PRId64 "` the rest",
                  reader->offset, reader->offset, reader->offset + 1);
}

static status check_magic(bytes start, error *error) {
    bool matches = memcmp(start.data, TAPE_MAGIC, MIN(start.size, TAPE_MAGIC_BYTES)) == 0;
    if (!matches && tape_is_likely(start))
        return REFUSE(error, "damaged_tape",
                      "the tape is damaged: it was written or sent as text, which changes its "
                      "bytes; open its file with \"wb\"");
    if (!matches)
        return REFUSE(error, "not_a_tape",
                      "it isn't a tape, a saved game, or what `muster compile` writes");
    if (start.size > TAPE_MAGIC_BYTES && start.data[TAPE_MAGIC_BYTES] != TAPE_FORMAT)
        return REFUSE(error, "unknown_format",
                      "the tape is of format %d, and this Muster reads only format %d",
                      start.data[TAPE_MAGIC_BYTES], TAPE_FORMAT);
    return STATUS_OK;
}

/* Leaves `*kind` alone if the record isn't whole. Otherwise its checksum follows `*payload`, and
 * `in` is left after that. */
static status take_frame(const tape_reader *reader, decoder *in, tape_record_kind *kind,
                         bytes *payload, error *error) {
    bytes start = in->rest;
    uint64_t head = get_unsigned(in);
    uint8_t check = *get_raw(in, 1).data;
    if (in->failed && start.size <= HEAD_MAX_BYTES)
        return STATUS_OK;
    if (in->failed || check != tape_head_check(head) || head % TAPE_KINDS == TAPE_NOTHING_YET ||
        head / TAPE_KINDS > PAYLOAD_MAX_BYTES)
        return refuse_damage(reader, "no record begins there", error);
    *payload = get_raw(in, (size_t)(head / TAPE_KINDS) + TAPE_CHECK_BYTES);
    payload->size = (size_t)(head / TAPE_KINDS);
    if (!in->failed)
        *kind = (tape_record_kind)(head % TAPE_KINDS);
    return STATUS_OK;
}

static bool read_header(tape_reader *reader, decoder *in) {
    bytes scenario = get_bytes(in);
    in->names = &reader->names;
    if (shape_decode(in, &reader->arena, &tape_header_shape, &reader->header, &(error){0}))
        return false;
    reader->header.scenario =
        (bytes){arena_copy(&reader->arena, scenario.data, scenario.size, 1), scenario.size};
    return !in->rest.size;
}

static bool read_stretch(tape_reader *reader, decoder *in, tape_entry *entry) {
    entry->tick = get_signed(in);
    entry->wall_ms = get_signed(in);
    entry->content = in->rest;
    input_coder_reset(reader->coder);
    return entry->tick >= -1 && (entry->tick < 0) == !entry->content.size;
}

static bool read_tick(tape_reader *reader, decoder *in, tape_entry *entry) {
    bytes hash = get_raw(in, sizeof entry->hash);
    memcpy(&entry->hash, hash.data, hash.size);
    entry->tick = reader->tick + 1;
    entry->wall_ms = reader->wall_ms + clamp_within(get_signed(in), 2 * TAPE_WALL_MAX_MS);
    reader->input.count = 0;
    bool sound = input_coder_unpack(reader->coder, in->rest, &reader->input, &reader->too_large);
    entry->content = buffer_bytes(&reader->input);
    return sound;
}

static bool read_payload(tape_reader *reader, tape_record_kind kind, bytes payload,
                         tape_entry *entry) {
    decoder in = {payload};
    if (kind == TAPE_HEADER)
        return read_header(reader, &in);
    if (kind == TAPE_END) {
        reader->broke_off = payload.size == 1 && payload.data[0] == 1;
        return reader->broke_off || !payload.size;
    }
    if (!reader->coder)
        reader->coder = input_coder_create();
    return (kind == TAPE_STRETCH ? read_stretch : read_tick)(reader, &in, entry) && !in.failed &&
           entry->tick <= TAPE_TICK_MAX && entry->wall_ms >= 0 &&
           entry->wall_ms <= TAPE_WALL_MAX_MS;
}

static status accept(tape_reader *reader, tape_record_kind kind, bytes payload, tape_entry *entry,
                     error *error) {
    uint64_t chain =
        tape_chain(kind == TAPE_STRETCH ? reader->header_chain : reader->chain, kind, payload);
    if (memcmp(&chain, payload.data + payload.size, TAPE_CHECK_BYTES) != 0)
        return refuse_damage(reader, "a record's checksum is wrong", error);
    if (reader->last < TAPE_STRETCH ? kind != reader->last + 1 : kind == TAPE_HEADER)
        return refuse_damage(reader, "a record is out of order", error);
    if (!read_payload(reader, kind, payload, entry))
        return refuse_payload(reader, error);
    if (kind == TAPE_STRETCH && reader->last != TAPE_HEADER && entry->tick != reader->tick)
        return refuse_damage(reader, "the next stretch doesn't follow from there", error);
    if (kind == TAPE_HEADER)
        reader->header_chain = chain;
    if (kind == TAPE_STRETCH || kind == TAPE_TICK) {
        reader->tick = entry->tick;
        reader->wall_ms = entry->wall_ms;
    }
    reader->chain = chain;
    reader->last = kind;
    return STATUS_OK;
}

status tape_read(tape_reader *reader, bytes *rest, tape_record_kind *kind, tape_entry *entry,
                 error *error) {
    decoder in = {*rest};
    bytes payload = {0};
    *kind = TAPE_NOTHING_YET;
    *entry = (tape_entry){0};
    if (!rest->size)
        return STATUS_OK;
    if (reader->last &&
        rest->size >= TAPE_MAGIC_BYTES && /* no record can begin as the magic does */
        memcmp(rest->data, TAPE_MAGIC, TAPE_MAGIC_BYTES) == 0)
        return refuse_second_tape(reader, error);
    if (reader->last == TAPE_END)
        return refuse_damage(reader, "more follows its end", error);
    if (!reader->last) {
        TRY(check_magic(*rest, error));
        get_raw(&in, TAPE_MAGIC_BYTES + 1);
    }
    status status = take_frame(reader, &in, kind, &payload, error);
    if (!status && *kind)
        status = accept(reader, *kind, payload, entry, error);
    if (!status && !*kind)
        return STATUS_OK;
    size_t taken = in.failed ? 0 : rest->size - in.rest.size - (status != STATUS_OK);
    *rest = (bytes){rest->data + taken, rest->size - taken};
    if (!status)
        reader->offset += (int64_t)taken;
    return status;
}

void tape_reader_save(const tape_reader *reader, buffer *out) {
    put_signed(out, reader->offset);
    put_unsigned(out, reader->last);
    put_unsigned(out, reader->header_chain);
    put_unsigned(out, reader->chain);
    put_signed(out, reader->tick);
    put_signed(out, reader->wall_ms);
    input_coder_save(reader->coder, out);
}

bool tape_reader_load(tape_reader *reader, bytes saved) {
    decoder in = {saved};
    tape_reader_free(reader);
    reader->offset = get_signed(&in);
    reader->last = get_below(&in, TAPE_KINDS);
    reader->header_chain = get_unsigned(&in);
    reader->chain = get_unsigned(&in);
    reader->tick = get_signed(&in);
    reader->wall_ms = get_signed(&in);
    reader->coder = input_coder_create();
    input_coder_load(reader->coder, &in);
    return !in.failed && !in.rest.size;
}
