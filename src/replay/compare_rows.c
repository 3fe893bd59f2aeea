/* Comparing an epoch's replayed rows with the recorded ones, table by table, in key order.
 *
 * An ending that lies past the ticks being compared is taken away from both sides first, unless no
 * later tick can have made it. A row that is missing on either side is a difference too. */
#include "history/common/columns.h"
#include "history/common/tactics.h"
#include "replay/difference.h"
#include "store/facts/dictionary_reader.h"
#include "store/facts/pack.h"

#include <assert.h>
#include <stdio.h>

typedef struct {
    comparison *comparison;
    table_id table;
    int64_t last;
    bool ends_epoch; /* a checkpoint has followed `last` */
    fact_bundle *recorded, *replayed;
    dictionary_reader *words;
} table_comparer;

static uint32_t closing_cell(const table_comparer *comparer, const row *row) {
    return row->count - fact_tables[comparer->table].closing;
}

/* The tick on which it ended, or past every tick if it hasn't. */
static int64_t ending(const table_comparer *comparer, const row *row) {
    uint32_t at = closing_cell(comparer, row);
    if (at == row->count)
        return row->tick;
    return row->cells[at].kind == CELL_INTEGER ? row->cells[at].integer : INT64_MAX;
}

static void reopen_late_endings(const table_comparer *comparer, fact_bundle *bundle) {
    EACH (each, bundle->rows[comparer->table]) {
        int64_t end = ending(comparer, *each);
        if (end > comparer->last && end != INT64_MAX)
            for (uint32_t i = closing_cell(comparer, *each); i < (*each)->count; i++)
                (*each)->cells[i] = NULL_CELL;
    }
}

/* Takes in all that a reader gives, and ends it. */
static status load(table_comparer *comparer, fact_reader *reader, error *cause) {
    cell whole[KEY_COLUMNS + ROW_CELLS_MAX], *values = whole + KEY_COLUMNS;
    status status = STATUS_OK;
    while (!status && fact_reader_next(reader, whole)) {
        int64_t tick = whole[1].integer;
        status = dictionary_read_row(comparer->words, comparer->table, tick, values, cause);
        fact_bundle_add(comparer->recorded, comparer->table, tick, whole[2].integer,
                        (cells){values, reader->table->columns.count});
    }
    return rows_end_after(&reader->found, status, cause);
}

static const char *column_name(const table_comparer *comparer, uint32_t cell) {
    return fact_tables[comparer->table].columns.items[cell].name;
}

static cell named_cell(const table_comparer *comparer, const row *row, const char *name) {
    for (uint32_t i = 0; i < row->count; i++)
        if (text_equal(column_name(comparer, i), name))
            return row->cells[i];
    return NULL_CELL;
}

/* What a row's blob holds, or NULL if it has none that can be read. */
static json_t *blob_json(const table_comparer *comparer, const row *row) {
    cell codec = named_cell(comparer, row, "codec");
    char codec_text[16];
    snprintf(codec_text, sizeof codec_text, "%.*s", (int)codec.size,
             codec.kind == CELL_TEXT ? codec.text : "");
    level_row given = {named_cell(comparer, row, "number").integer, codec_text,
                       cell_bytes(named_cell(comparer, row, "data"))};
    json_t *described = NULL;
    if (comparer->table == TABLE_RUN_DETAILS)
        tactics_describe_detail(given.codec, given.data, &described, &(error){0});
    else if (comparer->table == TABLE_SECTORS || comparer->table == TABLE_COVER)
        tactics_describe_level_row(comparer->table, given, &described, &(error){0});
    return described;
}

static const shape *column_shape(const table_comparer *comparer, uint32_t cell) {
    return fact_tables[comparer->table].columns.items[cell].shape;
}

/* In the units that the routes use. */
static json_t *cell_json(const table_comparer *comparer, const row *row, uint32_t at) {
    json_t *described = row->cells[at].kind == CELL_BLOB ? blob_json(comparer, row) : NULL;
    return described ? described : columns_value(column_shape(comparer, at), row->cells[at]);
}

static json_t *row_json(const table_comparer *comparer, const row *row) {
    if (!row)
        return NULL;
    json_t *object = json_object();
    for (uint32_t i = 0; i < row->count; i++)
        json_put(object, column_name(comparer, i), cell_json(comparer, row, i));
    return object;
}

/* The first of `count` cells that differs, or `count`. */
static uint32_t first_unequal(const row *a, const row *b, uint32_t count) {
    uint32_t at = 0;
    while (at < count && at < a->count && at < b->count && cell_equal(a->cells[at], b->cells[at]))
        at++;
    return at;
}

/* The first key of `a` whose value `b` doesn't share, or NULL. */
static const char *first_unequal_key(json_t *a, const json_t *b) {
    const char *key;
    json_t *value;
    json_object_foreach (a, key, value)
        if (!json_equal(value, json_object_get(b, key)))
            return key;
    return NULL;
}

static json_t *field_json(const shape *shape, const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? columns_field(shape, key, int_cell(json_integer_value(value)))
                                  : json_incref(value);
}

/* Where a cell has several fields, this names the one that differs. */
static void note_field(comparison *comparison, const shape *shape, difference found) {
    json_t *recorded = found.recorded, *replayed = found.replayed;
    const char *key;
    if (!shape || shape->kind != SHAPE_OBJECT ||
        (!(key = first_unequal_key(replayed, recorded)) &&
         !(key = first_unequal_key(recorded, replayed)))) {
        comparison_note(comparison, found);
        return;
    }
    found.field = key;
    found.recorded = field_json(shape, recorded, key);
    found.replayed = field_json(shape, replayed, key);
    comparison_note(comparison, found);
    json_decref(recorded);
    json_decref(replayed);
}

/* Either row may be NULL. `at` is the cell that differs, if neither is. */
static void note(const table_comparer *comparer, int64_t tick, const row *recorded,
                 const row *replayed, uint32_t at) {
    const row *known = recorded ? recorded : replayed;
    bool both = recorded && replayed && at < MIN(recorded->count, replayed->count);
    cell session = named_cell(comparer, known, "session");
    note_field(
        comparer->comparison, both ? column_shape(comparer, at) : NULL,
        (difference){
            .tick = tick,
            .rank = RANK_TABLES + 2 * (int)comparer->table,
            .stage = fact_tables[comparer->table].stage,
            .field = both ? column_name(comparer, at) : "row",
            .session = comparer->table == TABLE_SESSIONS ? known->seq
                       : session.kind == CELL_INTEGER    ? session.integer
                                                         : 0,
            .unit = columns_plain(named_cell(comparer, known, "unit")),
            .target = columns_plain(named_cell(comparer, known, "target")),
            .batch = columns_plain(named_cell(comparer, known, "batch")),
            .recorded = both ? cell_json(comparer, recorded, at) : row_json(comparer, recorded),
            .replayed = both ? cell_json(comparer, replayed, at) : row_json(comparer, replayed),
        });
}

/* The span of the same thing as `like` that held on a tick, or NULL. */
static const row *span_on(const table_comparer *comparer, const fact_bundle *bundle,
                          const row *like, int64_t tick) {
    uint32_t key = fact_tables[comparer->table].key;
    EACH (span, bundle->rows[comparer->table])
        if ((*span)->tick <= tick && tick < ending(comparer, *span) &&
            first_unequal(*span, like, key) == key)
            return *span;
    return NULL;
}

/* "This span ended sooner" says little, so where it can, this names what held instead. */
static bool note_what_held(const table_comparer *comparer, const row *like, int64_t tick) {
    if (!like || !fact_tables[comparer->table].key)
        return false;
    const row *recorded = span_on(comparer, comparer->recorded, like, tick),
              *replayed = span_on(comparer, comparer->replayed, like, tick);
    uint32_t count = closing_cell(comparer, like),
             at = recorded && replayed ? first_unequal(recorded, replayed, count) : 0;
    if (at == count || (!recorded && !replayed))
        return false;
    note(comparer, tick, recorded, replayed, at);
    return true;
}

/* Two rows of one key, of which one may be NULL. `known` is one that isn't. */
static void compare_one(const table_comparer *comparer, const row *known, const row *recorded,
                        const row *replayed) {
    assert(known);
    const comparison *so_far = comparer->comparison;
    uint32_t at = recorded && replayed ? first_unequal(recorded, replayed, known->count) : 0;
    if (at == known->count)
        return;
    int64_t end = ending(comparer, known), other_end = recorded ? ending(comparer, recorded) : end;
    if (MAX(end, other_end) - (fact_tables[comparer->table].key != 0) < so_far->from &&
        !fact_tables[comparer->table].shared)
        return;
    int64_t tick = at >= closing_cell(comparer, known) && MIN(end, other_end) != INT64_MAX
                       ? MIN(end, other_end)
                       : known->tick;
    if (comparison_is_first(so_far, tick, RANK_TABLES + 2 * (int)comparer->table) &&
        !note_what_held(comparer, recorded, tick) && !note_what_held(comparer, replayed, tick))
        note(comparer, tick, recorded, replayed, at);
}

static status compare_table(table_comparer *comparer, int64_t first, error *error) {
    const comparison *of = comparer->comparison;
    const fact_table *table = &fact_tables[comparer->table];
    fact_reader reader;
    EACH (earlier, comparer->replayed->rows[comparer->table]) { /* which began before the epoch */
        if ((*earlier)->tick >= first)
            continue;
        fact_reader_open_at(&reader, of->db, table, of->world, (*earlier)->tick, (*earlier)->seq);
        TRY(load(comparer, &reader, error));
    }
    bool final = comparer->ends_epoch && comparer->last == of->final_tick;
    fact_reader_open(&reader, of->db, table, of->world, first, final ? INT64_MAX : comparer->last);
    TRY(load(comparer, &reader, error));
    fact_bundle_sort(comparer->recorded, comparer->table);
    if (!final && !(comparer->ends_epoch && fact_tables[comparer->table].key)) {
        reopen_late_endings(comparer, comparer->recorded);
        reopen_late_endings(comparer, comparer->replayed);
    }

    uint32_t recorded_count = comparer->recorded->rows[comparer->table].count,
             replayed_count = comparer->replayed->rows[comparer->table].count;
    row **recorded = comparer->recorded->rows[comparer->table].items,
        **replayed = comparer->replayed->rows[comparer->table].items;
    for (uint32_t i = 0, j = 0; i < recorded_count || j < replayed_count;) {
        int order = i == recorded_count   ? 1
                    : j == replayed_count ? -1
                                          : row_order(recorded[i], replayed[j]);
        compare_one(comparer, order < 0 ? recorded[i] : replayed[j],
                    order <= 0 ? recorded[i] : NULL, order >= 0 ? replayed[j] : NULL);
        i += order <= 0;
        j += order >= 0;
    }
    return STATUS_OK;
}

status compare_rows(comparison *comparison, fact_bundle *replayed, int64_t first, int64_t last,
                    bool ends_epoch, error *error) {
    status status = STATUS_OK;
    dictionary_reader words = {comparison->db, comparison->world};
    fact_bundle_settle(replayed);
    for (table_id table = 0; !status && table < TABLES; table++) {
        table_comparer comparer = {
            comparison, table, last, ends_epoch, fact_bundle_create(comparison->world),
            replayed,   &words};
        status = compare_table(&comparer, first, error);
        fact_bundle_destroy(comparer.recorded);
    }
    dictionary_reader_free(&words);
    return status;
}
