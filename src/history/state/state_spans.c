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

static status read_spans(const state_reader *reader, held_spans *held, error *error) {
    const cell *when = reader->when.items;
    uint32_t count = fact_tables[held->table].columns.count;
    cell whole[KEY_COLUMNS + ROW_CELLS_MAX], *values = whole + KEY_COLUMNS;
    fact_reader facts;
    fact_reader_open_held(&facts, reader->db, &fact_tables[held->table], when[0].integer,
                          when[1].integer, when[2].integer);
    while (fact_reader_next(&facts, whole)) {
        if (values[count - 1].kind && values[count - 1].integer <= when[1].integer)
            continue;
        cell *kept = TAKE_RAW(&held->arena, cell, SORT_CELLS + count) + SORT_CELLS;
        for (uint32_t i = 0; i < count; i++) {
            kept[i] = values[i];
            if (values[i].kind >= CELL_TEXT)
                kept[i].text = arena_text(&held->arena, values[i].text, values[i].size);
        }
        array_push(held->spans, kept);
    }
    return rows_end(&facts.found, error);
}

status held_spans_get(state_reader *reader, table_id table, const char *first, const char *second,
                      const held_spans **out, error *error) {
    held_spans *held = &reader->held[table];
    *out = held;
    if (!held->read) {
        *held = (held_spans){table, true};
        TRY(read_spans(reader, held, error));
    }
    const uint32_t keys[SORT_CELLS] = {place_of(held, first),
                                       place_of(held, second ? second : first)};
    EACH (span, held->spans)
        for (int key = 0; key < SORT_CELLS; key++)
            (*span)[key - SORT_CELLS] = (*span)[keys[key]];
    if (held->spans.items)
        qsort(held->spans.items, held->spans.count, sizeof(cell *), compare_spans);
    return STATUS_OK;
}

void held_spans_keep_only(state_reader *reader, table_id kept) {
    for (table_id table = 0; table < TABLES; table++) {
        held_spans *held = &reader->held[table];
        if (table == kept || !held->read)
            continue;
        arena_free(&held->arena);
        array_free(held->spans);
        held->read = false;
    }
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
