#include "store/facts/pack.h"

#include "store/codecs/code_points.h"

enum {
    NULL_CODE = 1,
    ZERO_CODE = 2,
    TEXT_MAX_BYTES = 400, /* so that a pack stays within its page */
    TICK_CELL = 1,
    SEQ_CELL = 2,
};

static void add_field(pack_fields *fields, code_kind kind, uint32_t cell) {
    fields->items[fields->count].kind = kind;
    fields->items[fields->count++].cell = cell;
}

static pack_fields fields_of(const fact_table *table) {
    pack_fields fields = {0};
    if (table->closing)
        add_field(&fields, CODE_OF_UNTIL, KEY_COLUMNS + table->columns.count - 1);
    if (table->pack_ticks > 1) {
        add_field(&fields, CODE_OF_TICK, TICK_CELL);
        add_field(&fields, CODE_OF_SEQ, SEQ_CELL);
    }
    for (uint32_t i = 0; i < table->columns.count; i++) {
        column_packing packed = table->columns.items[i].packed;
        if (packed)
            add_field(&fields, packed == PACKED_TEXT ? CODE_OF_START : CODE_OF_NUMBER,
                      KEY_COLUMNS + i);
        if (packed == PACKED_TEXT)
            add_field(&fields, CODE_OF_LENGTH, KEY_COLUMNS + i);
    }
    return fields;
}

static cell cell_of(const row *row, uint32_t at) {
    return at >= KEY_COLUMNS ? row->cells[at - KEY_COLUMNS]
                             : int_cell(at == TICK_CELL ? row->tick : row->seq);
}

static uint64_t code_from(int64_t base, int64_t value) {
    return (uint64_t)value - (uint64_t)base + ZERO_CODE;
}

static int64_t least_of(row *const *rows, uint32_t count, uint32_t at) {
    int64_t least = INT64_MAX;
    for (uint32_t i = 0; i < count; i++)
        if (rows[i]->cells[at].kind && rows[i]->cells[at].integer < least)
            least = rows[i]->cells[at].integer;
    return least;
}

/* How many of the rows, from the first, can have their numbers in one column coded together. */
static uint32_t count_codable(row *const *rows, uint32_t count, uint32_t at) {
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (uint32_t next = 0; next < count; next++) {
        cell value = rows[next]->cells[at];
        if (!value.kind)
            continue;
        bool lower = value.integer < least;
        least = MIN(least, value.integer);
        most = MAX(most, value.integer);
        if ((uint64_t)most - (uint64_t)least < SURROGATE_FIRST - ZERO_CODE)
            continue;
        for (uint32_t i = lower ? 0 : next; i <= next; i++) {
            uint64_t code = code_from(least, rows[i]->cells[at].integer);
            if (rows[i]->cells[at].kind && (code < ZERO_CODE || !code_point_is_usable(code)))
                return next;
        }
    }
    return count;
}

static uint32_t count_short(row *const *rows, uint32_t count, uint32_t at) {
    size_t size = 0;
    for (uint32_t next = 0; next < count; next++)
        if ((size += rows[next]->cells[at].size) > TEXT_MAX_BYTES)
            return next;
    return count;
}

static uint32_t count_alike(row *const *rows, uint32_t count, uint32_t at) {
    for (uint32_t next = 1; next < count; next++)
        if (!cell_equal(rows[next]->cells[at], rows[0]->cells[at]))
            return next;
    return count;
}

/* An ending has no say in this, as it comes later. */
static uint32_t count_joined(const fact_table *table, row *const *rows, uint32_t most) {
    uint32_t count = 0;
    while (count < MIN(most, PACK_ROWS_MAX) && (!count || rows[count]->joins) &&
           (table->pack_ticks == 1 || code_point_is_usable(code_from(0, rows[count]->seq))))
        count++;
    for (uint32_t at = 0; count > 1 && at < table->columns.count - table->closing; at++) {
        column_packing packed = table->columns.items[at].packed;
        count = packed == PACKED_NUMBER ? count_codable(rows, count, at)
                : packed == PACKED_TEXT ? count_short(rows, count, at)
                                        : count_alike(rows, count, at);
    }
    return MAX(count, 1);
}

static cell latest_of(row *const *rows, uint32_t count, uint32_t at) {
    int64_t latest = INT64_MIN;
    for (uint32_t i = 0; i < count; i++) {
        if (!rows[i]->cells[at].kind)
            return NULL_CELL;
        latest = MAX(latest, rows[i]->cells[at].integer);
    }
    return int_cell(latest);
}

static void put_field(pack_writer *writer, row *const *rows, uint32_t count, code_kind kind,
                      uint32_t at) {
    int64_t base = kind == CODE_OF_NUMBER ? least_of(rows, count, at - KEY_COLUMNS)
                   : kind < CODE_OF_SEQ   ? rows[0]->tick
                                          : 0;
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        cell value = cell_of(rows[i], at);
        int64_t number = kind == CODE_OF_START    ? writer->text.count
                         : kind == CODE_OF_LENGTH ? value.size
                                                  : value.integer;
        put_code_point(&writer->codes, value.kind ? (uint32_t)code_from(base, number) : NULL_CODE);
        if (kind == CODE_OF_START)
            put_raw(&writer->text, cell_bytes(value).data, cell_bytes(value).size);
        any |= value.kind;
    }
    if (kind == CODE_OF_UNTIL)
        writer->cells[at] = latest_of(rows, count, at - KEY_COLUMNS);
    else if (kind == CODE_OF_NUMBER)
        writer->cells[at] = int_cell_if(any, base);
    else if (kind == CODE_OF_START)
        writer->cells[at] = buffer_cell(&writer->text);
}

cells pack_write(pack_writer *writer, int64_t world, table_id id, row *const *rows,
                 uint32_t *count) {
    const fact_table *table = &fact_tables[id];
    uint32_t width = KEY_COLUMNS + table->columns.count;
    writer->cells[0] = int_cell(world);
    writer->cells[TICK_CELL] = int_cell(rows[0]->tick);
    writer->cells[SEQ_CELL] = int_cell(rows[0]->seq);
    memcpy(writer->cells + KEY_COLUMNS, rows[0]->cells, rows[0]->count * sizeof(cell));
    writer->codes.count = writer->text.count = 0;
    *count = table->pack_ticks ? count_joined(table, rows, *count) : 1;
    if (*count > 1) {
        pack_fields fields = fields_of(table);
        put_code_point(&writer->codes, *count);
        for (uint32_t i = 0; i < fields.count; i++)
            put_field(writer, rows, *count, fields.items[i].kind, fields.items[i].cell);
    }
    writer->cells[width] = buffer_cell(&writer->codes);
    return (cells){writer->cells, width + (table->pack_ticks > 0)};
}

void pack_writer_free(pack_writer *writer) {
    array_free(writer->codes);
    array_free(writer->text);
}

static void begin(fact_reader *reader, const fact_table *table, rows found, int64_t first,
                  int64_t last) {
    reader->found = found;
    reader->table = table;
    reader->fields = fields_of(table);
    reader->first_tick = first;
    reader->last_tick = last;
    reader->count = reader->next = 0;
}

void fact_reader_open(fact_reader *reader, database *db, const fact_table *table, int64_t world,
                      int64_t first, int64_t last) {
    cells keys = CELLS(int_cell(world), int_cell(first - MAX(table->pack_ticks, 1) + 1),
                       int_cell(INT64_MIN), int_cell(last), int_cell(INT64_MAX));
    begin(reader, table, fact_rows(db, table, fact_queries_of(table).get, keys), first, last);
}

void fact_reader_open_at(fact_reader *reader, database *db, const fact_table *table, int64_t world,
                         int64_t tick, int64_t seq) {
    cells keys =
        CELLS(int_cell(world), int_cell(tick), int_cell(seq), int_cell(tick), int_cell(seq));
    begin(reader, table, fact_rows(db, table, fact_queries_of(table).get, keys), tick, tick);
}

void fact_reader_open_held(fact_reader *reader, database *db, const fact_table *table,
                           int64_t world, int64_t tick, int64_t checkpoint) {
    cells when = CELLS(int_cell(world), int_cell(tick), int_cell(checkpoint));
    begin(reader, table, fact_rows(db, table, "get_holding_spans", when), checkpoint + 1, tick);
}

static cell number_from(cell base, uint32_t code) {
    return int_cell_if(base.kind == CELL_INTEGER && code != NULL_CODE,
                       (int64_t)((uint64_t)base.integer + code - ZERO_CODE));
}

/* Queries pass over a pack by its `until` and its tick, so those must be true of its facts. */
static bool has_true_bounds(const fact_reader *reader, uint32_t count) {
    const fact_table *table = reader->table;
    uint32_t latest = 0;
    for (uint32_t i = 0; table->closing && i < count; i++) {
        latest = MAX(latest, reader->codes[i] == NULL_CODE ? UINT32_MAX : reader->codes[i]);
        if (table->pack_ticks > 1 && reader->codes[count + i] - ZERO_CODE >= table->pack_ticks)
            return false;
    }
    return !table->closing || cell_equal(reader->stored[KEY_COLUMNS + table->columns.count - 1],
                                         number_from(reader->stored[TICK_CELL],
                                                     latest == UINT32_MAX ? NULL_CODE : latest));
}

/* Gives how many facts it has. */
static uint32_t take_codes(fact_reader *reader, bytes pack) {
    uint32_t count = take_code_point(&pack), fields = reader->fields.count;
    if (count < 2 || count > PACK_ROWS_MAX)
        return 0;
    for (uint32_t i = 0; i < count * fields; i++)
        if (!(reader->codes[i] = take_code_point(&pack)))
            return 0;
    return !pack.size && has_true_bounds(reader, count) ? count : 0;
}

static cell text_from(cell all, uint32_t start_code, uint32_t length_code) {
    if (all.kind != CELL_TEXT || start_code == NULL_CODE || length_code == NULL_CODE)
        return NULL_CELL;
    uint32_t start = MIN(start_code - ZERO_CODE, all.size);
    return (cell){CELL_TEXT, MIN(length_code - ZERO_CODE, all.size - start),
                  .text = all.text + start};
}

static void unpack(const fact_reader *reader, uint32_t place, cell *values) {
    const pack_fields *fields = &reader->fields;
    const cell *stored = reader->stored;
    values[SEQ_CELL] = number_from(stored[SEQ_CELL], ZERO_CODE + place);
    for (uint32_t i = 0; i < fields->count; i++) {
        const uint32_t *code = &reader->codes[i * reader->count + place],
                       at = fields->items[i].cell;
        code_kind kind = fields->items[i].kind;
        if (kind == CODE_OF_START)
            values[at] = text_from(stored[at], *code, code[reader->count]);
        else if (kind != CODE_OF_LENGTH)
            values[at] = number_from(kind == CODE_OF_NUMBER ? stored[at]
                                     : kind == CODE_OF_SEQ  ? int_cell(0)
                                                            : stored[TICK_CELL],
                                     *code);
    }
}

bool fact_reader_next(fact_reader *reader, cell values[KEY_COLUMNS + ROW_CELLS_MAX]) {
    uint32_t width = KEY_COLUMNS + reader->table->columns.count;
    const cell *pack = &reader->stored[width];
    do {
        while (reader->next == reader->count) {
            if (!rows_next(&reader->found))
                return false;
            reader->stored[width] = NULL_CELL;
            rows_cells(&reader->found, reader->stored);
            reader->count = pack->kind ? take_codes(reader, cell_bytes(*pack)) : 1;
            reader->next = 0;
        }
        memcpy(values, reader->stored, width * sizeof(cell));
        if (pack->kind)
            unpack(reader, reader->next, values);
        reader->next++;
    } while (values[TICK_CELL].integer < reader->first_tick ||
             values[TICK_CELL].integer > reader->last_tick);
    return true;
}
