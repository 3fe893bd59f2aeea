/* What a pass over the record remembers: zeroed records of one size, each of which begins with its
 * key. A table starts as {0}, and a record stays where it is. */
#pragma once

#include "base/hash.h"
#include "base/index.h"

#include <stdbool.h>

/* A text, as its 64-bit hash, which is also a name's. 0 is none. */
typedef uint64_t word;

static inline word word_of(const char *text) {
    return text ? hash_bytes(text, strlen(text), 0) : 0;
}

/* One key made of two. */
static inline word key_of(word first, word second) {
    return hash_add(hash_mix(first), second);
}

typedef struct {
    ARRAY(void *) all; /* in the order that they were added */
    hash_index index;
} records;

/* The record with that key, or NULL. */
static inline void *records_find(const records *table, word key) {
    index_probe probe = index_find(&table->index, key);
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (*(const word *)table->all.items[at] == key)
            return table->all.items[at];
    return NULL;
}

void *records_add(records *table, word key, size_t size);

/* The record with that key, which is added if need be. */
static inline void *records_get(records *table, word key, size_t size) {
    void *found = records_find(table, key);
    return found ? found : records_add(table, key, size);
}

/* Drops the records for which `done` is true, and keeps the order of the rest. */
void records_sweep(records *table, bool done(void *context, void *record), void *context);
void records_free(records *table);

/* Points `record` at each in turn. None may be added meanwhile. */
#define EACH_RECORD(type, record, table)                                                           \
    EACH (record##_place, (table).all)                                                             \
        for (type *record = *record##_place; record; record = NULL)
