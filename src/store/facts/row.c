#include "store/facts/row.h"

#include <assert.h>

enum {
    LATE_EVERY = 11
};

size_t row_size(cells values) {
    size_t size = sizeof(row) + values.count * sizeof(cell);
    EACH (value, values)
        size += value->size;
    return size;
}

row *row_fill(void *memory, int64_t tick, int64_t seq, cells values) {
    row *made = memory;
    *made = (row){tick, seq, (uint16_t)values.count};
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

fact_bundle *fact_bundle_create(int64_t world) {
    fact_bundle *bundle = NEW(fact_bundle);
    bundle->world = world;
    bundle->recorded_tick = -1;
    return bundle;
}

void fact_bundle_destroy(fact_bundle *bundle) {
    if (!bundle)
        return;
    for (table_id table = 0; table < TABLES; table++)
        array_free(bundle->rows[table]);
    array_free(bundle->chunks);
    array_free(bundle->entries);
    arena_free(&bundle->arena);
    free(bundle);
}

row *fact_bundle_add(fact_bundle *bundle, table_id table, int64_t tick, int64_t seq, cells values) {
    assert(values.count == fact_tables[table].columns.count);
    row *added = row_fill(arena_take(&bundle->arena, 1, row_size(values)), tick, seq, values);
    added->position = bundle->rows[table].count;
    array_push(bundle->rows[table], added);
    return added;
}

static int compare_rows(const void *left, const void *right) {
    const row *a = *(row *const *)left, *b = *(row *const *)right;
    int order = row_order(a, b);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

void fact_bundle_sort(fact_bundle *bundle, table_id table) {
    row **rows = bundle->rows[table].items;
    uint32_t count = bundle->rows[table].count, sorted = 1;
    while (sorted < count && row_order(rows[sorted - 1], rows[sorted]) <= 0)
        sorted++;
    if (sorted < count)
        qsort(rows, count, sizeof(row *), compare_rows);
}

void fact_bundle_settle(fact_bundle *bundle) {
    for (table_id table = 0; table < TABLES; table++) {
        row **rows = bundle->rows[table].items;
        uint32_t count = bundle->rows[table].count, kept = 0;
        fact_bundle_sort(bundle, table);
        for (uint32_t i = 0; i < count; i++)
            if (i + 1 == count || row_order(rows[i], rows[i + 1]))
                rows[kept++] = rows[i];
        bundle->rows[table].count = kept;
    }
}

static int compare_sessions(const void *left, const void *right) {
    const row *a = *(row *const *)left, *b = *(row *const *)right;
    int64_t one = a->cells[0].integer, other = b->cells[0].integer;
    return one != other ? (one > other) - (one < other) : row_order(a, b);
}

/* SQLite leaves an eighth of each page empty when keys come in order. Rows that come late fill
 * that. */
static void hold_some_back(row **rows, uint32_t count) {
    row *late[BLOCK_ROWS / LATE_EVERY + 1];
    uint32_t kept = 0, held = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i % LATE_EVERY == LATE_EVERY / 2)
            late[held++] = rows[i];
        else
            rows[kept++] = rows[i];
    }
    memcpy(rows + kept, late, held * sizeof(row *));
}

void fact_bundle_cluster(fact_bundle *bundle) {
    for (table_id table = 0; table < TABLES; table++) {
        row **rows = bundle->rows[table].items;
        uint32_t count = bundle->rows[table].count;
        if (fact_tables[table].life == LIFE_SESSION_SPAN && count)
            qsort(rows, count, sizeof(row *), compare_sessions);
        for (uint32_t at = 0; fact_tables[table].dense && at < count; at += BLOCK_ROWS)
            hold_some_back(rows + at, MIN(count - at, BLOCK_ROWS));
    }
}
