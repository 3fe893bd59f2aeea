/* What a pass over the record remembers: zeroed records of one size, each found by the bytes of a
 * key that has no padding. A table starts as {0}, and a record stays where it is. */
#pragma once

#include "base/index.h"

#include <stdbool.h>

typedef struct {
    ARRAY(void *) all; /* in the order that they were first asked for */
    hash_index index;
    uint32_t thin_at;
} finding_table;

void *finding_table_get(finding_table *table, const void *key, size_t key_size, size_t size);
void finding_table_free(finding_table *table);

/* A record's key, with a NUL after it. */
const char *finding_table_key(const void *record);

/* Each time that the table has doubled, drops the records for which `done` is true; `done` frees
 * what they hold. A pass calls this on every row, so that its memory follows the actors of the
 * moment, not all that ever lived. */
void finding_table_thin(finding_table *table, bool done(void *record, int64_t tick, void *context),
                        int64_t tick, void *context);

/* The record for a key of numbers. */
#define RECORD_OF(table, type, ...)                                                                \
    ((type *)finding_table_get((table), (const int64_t[]){__VA_ARGS__},                            \
                               sizeof((const int64_t[]){__VA_ARGS__}), sizeof(type)))

/* An id is NULL if its word has gone before its row, as it may while a world is being deleted.
 * All such ids share one record, under a key that no name can be. */
static inline void *finding_table_named(finding_table *table, const char *text, size_t size) {
    const char *key = text ? text : "\1";
    return finding_table_get(table, key, strlen(key), size);
}

/* The record for a text. */
#define RECORD_NAMED(table, type, text) ((type *)finding_table_named((table), (text), sizeof(type)))
