#include "store/row.h"

#include <assert.h>

size_t row_size(cells values) {
    size_t size = sizeof(row) + values.count * sizeof(cell);
    EACH (value, values)
        size += value->size;
    return size;
}

row *row_fill(void *memory, int64_t tick, int64_t seq, cells values) {
    row *made = memory;
    *made = (row){tick, seq, values.count, 0};
    char *text = (char *)(made->cells + values.count);
    for (uint32_t i = 0; i < values.count; i++) {
        made->cells[i] = values.items[i];
        if (values.items[i].kind < CELL_TEXT)
            continue;
        made->cells[i].text = memcpy(text, values.items[i].text, values.items[i].size);
        text += values.items[i].size;
    }
    return made;
}

fact_batch *fact_batch_create(int64_t world) {
    fact_batch *batch = NEW(fact_batch);
    batch->world = world;
    batch->recorded_tick = -1;
    return batch;
}

void fact_batch_destroy(fact_batch *batch) {
    if (!batch)
        return;
    for (table_id table = 0; table < TABLES; table++)
        array_free(batch->rows[table]);
    array_free(batch->chunks);
    arena_free(&batch->arena);
    free(batch);
}

void fact_batch_add(fact_batch *batch, table_id table, int64_t tick, int64_t seq, cells values) {
    assert(values.count == fact_tables[table].columns.count);
    row *added = row_fill(arena_take(&batch->arena, 1, row_size(values)), tick, seq, values);
    added->arrival = batch->rows[table].count;
    array_push(batch->rows[table], added);
}

static int compare_rows(const void *left, const void *right) {
    const row *a = *(row *const *)left, *b = *(row *const *)right;
    int order = row_order(a, b);
    return order ? order : (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

void fact_batch_sort(fact_batch *batch, table_id table) {
    row **rows = batch->rows[table].items;
    uint32_t count = batch->rows[table].count, sorted = 1;
    while (sorted < count && row_order(rows[sorted - 1], rows[sorted]) <= 0)
        sorted++;
    if (sorted < count)
        qsort(rows, count, sizeof(row *), compare_rows);
}

void fact_batch_settle(fact_batch *batch) {
    for (table_id table = 0; table < TABLES; table++) {
        row **rows = batch->rows[table].items;
        uint32_t count = batch->rows[table].count, kept = 0;
        fact_batch_sort(batch, table);
        for (uint32_t i = 0; i < count; i++)
            if (i + 1 == count || row_order(rows[i], rows[i + 1]))
                rows[kept++] = rows[i];
        batch->rows[table].count = kept;
    }
}

static int compare_sessions(const void *left, const void *right) {
    const row *a = *(row *const *)left, *b = *(row *const *)right;
    int64_t one = a->cells[0].integer, other = b->cells[0].integer;
    return one != other ? (one > other) - (one < other) : row_order(a, b);
}

void fact_batch_cluster(fact_batch *batch) {
    for (table_id table = 0; table < TABLES; table++)
        if (fact_tables[table].life == LIFE_SESSION_SPAN && batch->rows[table].count)
            qsort(batch->rows[table].items, batch->rows[table].count, sizeof(row *),
                  compare_sessions);
}
