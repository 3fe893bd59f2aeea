/* The spans that hold on a state's tick, of the tables that have packs. */
#include "history/state/state_parts.h"
#include "store/facts/pack.h"

#include <assert.h>

enum {
    SORT_CELLS = 2 /* which are kept before a span's own */
};

static uint32_t place_of(const held_spans *held, const char *column) {
    const fact_column *columns = fact_tables[held->table].columns.items;
    uint32_t at = 0, count = fact_tables[held->table].columns.count;
    while (at < count && (*columns[at].name != *column || strcmp(columns[at].name, column) != 0))
        at++;
    assert(at < count);
    return at;
}

static int compare_spans(const void *left, const void *right) {
    const cell *a = *(cell *const *)left - SORT_CELLS, *b = *(cell *const *)right - SORT_CELLS;
    int at = a[0].integer == b[0].integer;
    return (a[at].integer > b[at].integer) - (a[at].integer < b[at].integer);
}

status held_spans_read(state_reader *reader, table_id table, const char *first, const char *second,
                       held_spans *out, error *error) {
    *out = (held_spans){table};
    const cell *when = reader->when.items;
    uint32_t count = fact_tables[table].columns.count;
    const uint32_t keys[SORT_CELLS] = {place_of(out, first),
                                       place_of(out, second ? second : first)};
    cell whole[KEY_COLUMNS + ROW_CELLS_MAX], *values = whole + KEY_COLUMNS;
    fact_reader facts;
    fact_reader_open_held(&facts, reader->db, &fact_tables[table], when[0].integer, when[1].integer,
                          when[2].integer);
    while (fact_reader_next(&facts, whole)) {
        if (values[count - 1].kind && values[count - 1].integer <= when[1].integer)
            continue;
        cell *kept = TAKE_RAW(&out->arena, cell, SORT_CELLS + count) + SORT_CELLS;
        for (int key = 0; key < SORT_CELLS; key++)
            kept[key - SORT_CELLS] = values[keys[key]];
        for (uint32_t i = 0; i < count; i++) {
            kept[i] = values[i];
            if (values[i].kind >= CELL_TEXT)
                kept[i].text = arena_text(&out->arena, values[i].text, values[i].size);
        }
        array_push(out->spans, kept);
    }
    if (out->spans.count)
        qsort(out->spans.items, out->spans.count, sizeof(cell *), compare_spans);
    return rows_end(&facts.found, error);
}

void held_spans_free(held_spans *held) {
    arena_free(&held->arena);
    array_free(held->spans);
}

cell held_spans_cell(const held_spans *held, const cell *span, const char *column) {
    return span[place_of(held, column)];
}

status held_spans_spell(state_reader *reader, const held_spans *held, cell *span, error *error) {
    reader->words.db = reader->db;
    reader->words.world = reader->when.items[0].integer;
    return dictionary_read_row(&reader->words, held->table, ANY_TICK, span, error);
}

void held_spans_put(buffer *text, const char *key, const held_spans *held, const cell *span,
                    const char *column) {
    uint32_t at = place_of(held, column);
    row_text_member(text, key, fact_tables[held->table].columns.items[at].shape, span[at]);
}
