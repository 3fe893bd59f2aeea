/* A word's ticks are widened before any row that has it is written, so a prune never takes a word
 * that is about to be used. */
#include "store/facts/dictionary_writer.h"

#include "base/json_tokens.h"
#include "store/codecs/code_points.h"

enum {
    /* Only an id's last tick need be exact. Others' run ahead, so that they are seldom written. */
    LEAD_TICKS = 6000,
    NEAR_WORDS = 1000, /* numbers that are kept for names, which packs then code in a byte */
};

typedef enum {
    WORD_ID,
    WORD_NAME,
    WORD_JSON,
    WORD_KINDS
} word_kind;

typedef struct {
    int64_t number, first_tick, last_tick;
    word_kind kind;
} word_use;

struct dictionary_writer {
    int64_t world;
    arena *home; /* the bundle's */
    names texts;
    ARRAY(word_use) uses; /* by the number of their text */
    uint32_t written;
    int64_t next_numbers[WORD_KINDS]; /* 0 until asked for */
    buffer text;
};

static uint32_t note(dictionary_writer *writer, bytes text, word_use use) {
    uint32_t at = names_add(&writer->texts, (const char *)text.data, text.size)->number;
    if (at == writer->uses.count)
        array_push(writer->uses, use);
    word_use *known = &writer->uses.items[at];
    known->first_tick = MIN(known->first_tick, use.first_tick);
    known->last_tick = MAX(known->last_tick, use.last_tick);
    return at;
}

static bytes unquote(dictionary_writer *writer, bytes quoted) {
    if (!memchr(quoted.data, '\\', quoted.size))
        return (bytes){quoted.data + 1, quoted.size - 2};
    writer->text.count = 0;
    token_unquote(&writer->text, quoted);
    return buffer_bytes(&writer->text);
}

/* The cell becomes a blob: for each id, the text before it and its place in `uses`; then the rest.
 */
static cell note_members(dictionary_writer *writer, buffer *parts, cell members, word_use use) {
    const uint8_t *at = (const uint8_t *)members.text, *end = at + members.size;
    parts->count = 0;
    for (const uint8_t *open; (open = memchr(at, '\t', (size_t)(end - at)));) {
        const uint8_t *id = open + 1, *close = memchr(id, '\t', (size_t)(end - id));
        put_bytes(parts, (bytes){at, (size_t)(open - at)});
        put_unsigned(parts, note(writer, unquote(writer, (bytes){id, (size_t)(close - id)}), use));
        at = close + 1;
    }
    put_bytes(parts, (bytes){at, (size_t)(end - at)});
    return blob_cell(
        (bytes){arena_copy(writer->home, parts->items, parts->count, 1), parts->count});
}

static void note_row(dictionary_writer *writer, buffer *parts, const fact_table *table, row *row) {
    cell until = table->closing ? row->cells[row->count - table->closing] : NULL_CELL;
    word_use use = {0, row->tick, until.kind == CELL_INTEGER ? until.integer : row->tick};
    for (uint32_t i = 0; i < table->columns.count; i++) {
        column_storage stored = table->columns.items[i].stored;
        use.kind = stored != STORED_AS_WORD        ? WORD_ID
                   : table->columns.items[i].shape ? WORD_JSON
                                                   : WORD_NAME;
        if (stored == STORED_AS_MEMBERS)
            row->cells[i] = note_members(writer, parts, row->cells[i], use);
        else if (stored != STORED_PLAIN && row->cells[i].kind == CELL_TEXT)
            row->cells[i] = int_cell(note(writer, cell_bytes(row->cells[i]), use));
    }
}

dictionary_writer *dictionary_writer_create(fact_bundle *bundle) {
    dictionary_writer *writer = NEW(dictionary_writer);
    buffer parts = {0};
    writer->world = bundle->world;
    writer->home = &bundle->arena;
    for (table_id table = 0; table < TABLES; table++)
        EACH (each, bundle->rows[table])
            note_row(writer, &parts, &fact_tables[table], *each);
    array_free(parts);
    return writer;
}

void dictionary_writer_destroy(dictionary_writer *writer) {
    if (!writer)
        return;
    names_free(&writer->texts);
    array_free(writer->uses);
    array_free(writer->text);
    free(writer);
}

bool dictionary_is_written(const dictionary_writer *writer) {
    return writer->written == writer->uses.count;
}

static status take_number(dictionary_writer *writer, database *db, word_kind kind, int64_t *out,
                          error *error) {
    static const char *const queries[] = {"next_id_number", "next_near_number", "next_far_number"};
    int64_t *next = &writer->next_numbers[kind];
    if (!*next)
        TRY(database_integer(db, queries[kind],
                             CELLS(int_cell(writer->world), int_cell(-NEAR_WORDS)), next, error));
    *out = *next;
    *next += kind == WORD_ID ? 1 : -1;
    return STATUS_OK;
}

static status add(dictionary_writer *writer, database *db, cell text, word_use *use, error *error) {
    TRY(take_number(writer, db, use->kind, &use->number, error));
    if (use->kind == WORD_NAME && use->number < -NEAR_WORDS)
        TRY(take_number(writer, db, WORD_JSON, &use->number, error));
    return database_run(db, "add_word",
                        CELLS(int_cell(writer->world), int_cell(use->number), text,
                              int_cell(use->first_tick), int_cell(use->last_tick)),
                        error);
}

status dictionary_write_next(dictionary_writer *writer, database *db, error *error) {
    cell world = int_cell(writer->world),
         text = name_cell(writer->texts.all.items[writer->written]);
    word_use *use = &writer->uses.items[writer->written++];
    rows found = database_rows(db, "find_word", CELLS(world, text));
    bool known = rows_next(&found),
         covered = known && rows_integer(&found, "first_tick") <= use->first_tick &&
                   rows_integer(&found, "last_tick") >= use->last_tick;
    use->number = known ? rows_integer(&found, "number") : 0;
    TRY(rows_end(&found, error));
    if (!known)
        return add(writer, db, text, use, error);
    return covered ? STATUS_OK
                   : database_run(
                         db, "widen_word",
                         CELLS(world, int_cell(use->number), int_cell(use->first_tick),
                               int_cell(use->last_tick + (use->kind == WORD_ID ? 0 : LEAD_TICKS))),
                         error);
}

static int64_t highest_number(const dictionary_writer *writer, cell noted) {
    int64_t highest = 0;
    for (decoder in = {cell_bytes(noted)}; get_bytes(&in), in.rest.size;) {
        int64_t number = writer->uses.items[get_unsigned(&in)].number;
        highest = MAX(highest, number);
    }
    return highest;
}

static uint64_t take_offset(const dictionary_writer *writer, int64_t base, decoder *in) {
    return (uint64_t)base - (uint64_t)writer->uses.items[get_unsigned(in)].number;
}

/* If a list of nothing but ids goes on from here, this takes them, and puts them as a string in
 * place of its bracket. */
static bool put_id_string(dictionary_writer *writer, int64_t base, decoder *in) {
    buffer *out = &writer->text;
    uint32_t bracket = out->count - 1;
    for (decoder ahead = *in; out->items[bracket] == '[';) {
        uint64_t offset = take_offset(writer, base, &ahead);
        if (offset >= SURROGATE_FIRST - MEMBER_ZERO_CODE)
            break;
        put_raw(out, "\\", offset + MEMBER_ZERO_CODE == '\\');
        put_code_point(out, (uint32_t)offset + MEMBER_ZERO_CODE);
        decoder last = ahead;
        bytes after = get_bytes(&ahead);
        if (*after.data == ']') {
            out->items[bracket] = '"';
            *in = last;
            return true;
        }
        if (after.size > 1)
            break;
    }
    out->count = bracket + 1;
    return false;
}

static cell number_members(dictionary_writer *writer, cell noted) {
    buffer *out = &writer->text;
    int64_t base = highest_number(writer, noted);
    out->count = 0;
    put_raw(out, "{\"", 2);
    token_integer(out, base);
    put_raw(out, "\":", 2);
    bool in_string = false;
    for (decoder in = {cell_bytes(noted)}; in.rest.size;) {
        bytes before = get_bytes(&in);
        put_raw(out, before.data, before.size);
        if (in_string)
            out->items[out->count - before.size] = '"';
        if (in.rest.size && !(in_string = put_id_string(writer, base, &in)))
            token_integer(out, (int64_t)take_offset(writer, base, &in));
    }
    array_push(*out, '}');
    return (cell){CELL_TEXT, out->count,
                  .text = arena_copy(writer->home, out->items, out->count, 1)};
}

void dictionary_apply(dictionary_writer *writer, table_id table, cell *values) {
    for (uint32_t i = 0; i < fact_tables[table].columns.count; i++) {
        column_storage stored = fact_tables[table].columns.items[i].stored;
        if (stored == STORED_AS_MEMBERS)
            values[i] = number_members(writer, values[i]);
        else if (stored != STORED_PLAIN && values[i].kind == CELL_INTEGER)
            values[i].integer = writer->uses.items[values[i].integer].number;
    }
}
