#include "history/findings/finding_table.h"

#include "base/hash.h"

#include <stddef.h>

enum {
    THIN_FROM = 16 /* few, so that short recordings take this path too */
};

typedef struct {
    uint64_t hash;
    size_t key_size;
    const char *key; /* after the record */
    max_align_t record[];
} entry;

static const entry *entry_of(const void *record) {
    return (const entry *)((const char *)record - offsetof(entry, record));
}

void *finding_table_get(finding_table *table, const void *key, size_t key_size, size_t size) {
    uint64_t hash = hash_bytes(key, key_size, 0);
    index_probe probe = index_find(&table->index, hash);
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;) {
        const entry *found = entry_of(table->all.items[at]);
        if (found->key_size == key_size && memcmp(found->key, key, key_size) == 0)
            return table->all.items[at];
    }
    entry *added = memory_take(1, sizeof(entry) + size + key_size + 1);
    added->hash = hash;
    added->key_size = key_size;
    added->key = memcpy((char *)added->record + size, key, key_size);
    index_add(&table->index, hash, table->all.count);
    array_push(table->all, added->record);
    return added->record;
}

const char *finding_table_key(const void *record) {
    return entry_of(record)->key;
}

void finding_table_thin(finding_table *table, bool done(void *record, int64_t tick, void *context),
                        int64_t tick, void *context) {
    if (table->all.count < MAX(table->thin_at, (uint32_t)THIN_FROM))
        return;
    uint32_t kept = 0;
    index_clear(&table->index);
    EACH (record, table->all) {
        if (done(*record, tick, context)) {
            free((void *)entry_of(*record));
        } else {
            index_add(&table->index, entry_of(*record)->hash, kept);
            table->all.items[kept++] = *record;
        }
    }
    table->all.count = kept;
    table->thin_at = 2 * kept;
}

void finding_table_free(finding_table *table) {
    EACH (record, table->all)
        free((void *)entry_of(*record));
    array_free(table->all);
    index_free(&table->index);
    *table = (finding_table){0};
}
