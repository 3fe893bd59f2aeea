#include "history/inspection/records.h"

void *records_add(records *table, word key, size_t size) {
    word *added = memory_take(1, size);
    *added = key;
    index_add(&table->index, key, table->all.count);
    array_push(table->all, added);
    return added;
}

void records_sweep(records *table, bool done(void *context, void *record), void *context) {
    hash_index index = {0};
    __typeof__(table->all) kept = {0}, dropped = {0};
    EACH (record, table->all) {
        if (done(context, *record)) { /* which may look others up, so nothing moves yet */
            array_push(dropped, *record);
        } else {
            index_add(&index, *(const word *)*record, kept.count);
            array_push(kept, *record);
        }
    }
    array_free(table->all);
    table->all = dropped;
    records_free(table);
    *table = (records){kept, index};
}

void records_free(records *table) {
    EACH (record, table->all)
        free(*record);
    array_free(table->all);
    index_free(&table->index);
    *table = (records){0};
}
