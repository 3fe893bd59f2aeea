/* The byte codec under journals, snapshots, chunks and hashes. Integers are LEB128 (zigzag when
 * signed), so bytes don't depend on the machine. */
#pragma once

#include "base/names.h"

typedef struct {
    const uint8_t *data;
    size_t size;
} bytes;

/* Growing output. It starts as {0}; array_free() releases it. */
typedef ARRAY(uint8_t) buffer;

static inline bytes buffer_bytes(const buffer *buffer) {
    return (bytes){buffer->items, buffer->count};
}

static inline bool bytes_equal(bytes a, bytes b) {
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static inline void put_unsigned(buffer *out, uint64_t value) {
    array_reserve(*out, (size_t)out->count + 10);
    for (; value >= 0x80; value >>= 7)
        out->items[out->count++] = (uint8_t)(value | 0x80);
    out->items[out->count++] = (uint8_t)value;
}

static inline void put_signed(buffer *out, int64_t value) {
    put_unsigned(out, ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0));
}

/* The bytes alone. */
static inline void put_raw(buffer *out, const void *data, size_t size) {
    array_reserve(*out, out->count + size);
    if (size)
        memcpy(out->items + out->count, data, size);
    out->count += (uint32_t)size;
}

/* The bytes after their length. */
void put_bytes(buffer *out, bytes value);
/* Either may be NULL. Both are read by get_name or get_tag. */
void put_text(buffer *out, const char *text);
void put_name(buffer *out, const name *name);

typedef struct extensions extensions;

/* Input that can't be trusted. After a read past its end or out of range, `failed` is set and
 * every read gives 0 or NULL, so a caller may check once, after a run of reads. */
typedef struct {
    bytes rest;
    names *names;                 /* where texts are interned */
    const extensions *extensions; /* what a choice may name; NULL if it is only to be shown */
    bool failed;
} decoder;

void decoder_fail(decoder *in);
uint64_t get_unsigned(decoder *in);
int64_t get_signed(decoder *in);
/* A number under `limit`. */
uint32_t get_below(decoder *in, uint32_t limit);
/* A count of items that take a byte or more each, so that it can size an allocation. */
uint32_t get_count(decoder *in);
bytes get_raw(decoder *in, size_t size);
bytes get_bytes(decoder *in);
const name *get_name(decoder *in);
const name *get_tag(decoder *in); /* fails if it is over NAME_MAX_BYTES */
