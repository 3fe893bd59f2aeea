/* A word's ticks are widened before any row that has it is written, so a prune never takes a word
 * that is about to be used. */
#include "store/wording.h"

#include "base/json_tokens.h"
#include "store/member_ids.h"

enum {
    /* Only an id's last tick need be exact. Others' run ahead, so that they are seldom written. */
    LEAD_TICKS = 6000
};

typedef struct {
    int64_t number, first_tick, last_tick;
    bool is_id;
} word_use;

struct wording {
    int64_t world;
    names texts;
    ARRAY(word_use) uses; /* by the number of their text */
    uint32_t written;
    int64_t next_numbers[2]; /* of a word and of an id; 0 until asked for */
    buffer text;
};

static uint32_t note(wording *job, bytes text, word_use use) {
    uint32_t at = names_add(&job->texts, (const char *)text.data, text.size)->number;
    if (at == job->uses.count)
        array_push(job->uses, use);
    word_use *known = &job->uses.items[at];
    known->first_tick = MIN(known->first_tick, use.first_tick);
    known->last_tick = MAX(known->last_tick, use.last_tick);
    return at;
}

static bytes unquote(wording *job, bytes quoted) {
    if (!memchr(quoted.data, '\\', quoted.size))
        return (bytes){quoted.data + 1, quoted.size - 2};
    job->text.count = 0;
    token_unquote(&job->text, quoted);
    return buffer_bytes(&job->text);
}

/* The cell becomes a blob: for each id, the text before it and its place in `uses`; then the rest.
 */
static cell note_members(wording *job, arena *home, buffer *parts, cell members, word_use use) {
    member_ids walk = {cell_bytes(members)};
    parts->count = 0;
    while (member_ids_next(&walk)) {
        put_bytes(parts, walk.before);
        put_unsigned(parts, note(job, unquote(job, walk.id), use));
    }
    put_bytes(parts, walk.before);
    return blob_cell((bytes){arena_copy(home, parts->items, parts->count, 1), parts->count});
}

static void note_row(wording *job, arena *home, buffer *parts, const fact_table *table, row *row) {
    cell until = table->closing ? row->cells[row->count - table->closing] : NULL_CELL;
    word_use use = {0, row->tick, until.kind == CELL_INTEGER ? until.integer : row->tick};
    for (uint32_t i = 0; i < table->columns.count; i++) {
        column_storage stored = table->columns.items[i].stored;
        use.is_id = stored != STORED_AS_WORD;
        if (stored == STORED_AS_MEMBERS)
            row->cells[i] = note_members(job, home, parts, row->cells[i], use);
        else if (stored != STORED_PLAIN && row->cells[i].kind == CELL_TEXT)
            row->cells[i] = int_cell(note(job, cell_bytes(row->cells[i]), use));
    }
}

wording *wording_create(fact_batch *batch) {
    wording *job = NEW(wording);
    buffer parts = {0};
    job->world = batch->world;
    for (table_id table = 0; table < TABLES; table++)
        EACH (each, batch->rows[table])
            note_row(job, &batch->arena, &parts, &fact_tables[table], *each);
    array_free(parts);
    return job;
}

void wording_destroy(wording *wording) {
    if (!wording)
        return;
    names_free(&wording->texts);
    array_free(wording->uses);
    array_free(wording->text);
    free(wording);
}

bool wording_is_written(const wording *wording) {
    return wording->written == wording->uses.count;
}

static status add(wording *job, database *db, cell text, word_use *use, error *error) {
    int64_t *next = &job->next_numbers[use->is_id];
    if (!*next)
        TRY(database_integer(db, use->is_id ? "next_id_number" : "next_word_number",
                             CELLS(int_cell(job->world)), next, error));
    use->number = *next;
    *next += use->is_id ? 1 : -1;
    return database_run(db, "add_word",
                        CELLS(int_cell(job->world), int_cell(use->number), text,
                              int_cell(use->first_tick), int_cell(use->last_tick)),
                        error);
}

status wording_write_next(wording *job, database *db, error *error) {
    cell world = int_cell(job->world), text = name_cell(job->texts.all.items[job->written]);
    word_use *use = &job->uses.items[job->written++];
    rows found = database_rows(db, "find_word", CELLS(world, text));
    bool known = rows_next(&found), covered = known && rows_integer(&found, 1) <= use->first_tick &&
                                              rows_integer(&found, 2) >= use->last_tick;
    use->number = known ? rows_integer(&found, 0) : 0;
    TRY(rows_end(&found, error));
    if (!known)
        return add(job, db, text, use, error);
    return covered ? STATUS_OK
                   : database_run(db, "widen_word",
                                  CELLS(world, int_cell(use->number), int_cell(use->first_tick),
                                        int_cell(use->last_tick + (use->is_id ? 0 : LEAD_TICKS))),
                                  error);
}

static int64_t highest_number(const wording *job, cell noted) {
    int64_t highest = 0;
    for (decoder in = {cell_bytes(noted)}; get_bytes(&in), in.rest.size;) {
        int64_t number = job->uses.items[get_unsigned(&in)].number;
        highest = MAX(highest, number);
    }
    return highest;
}

static cell number_members(wording *job, cell noted) {
    buffer *out = &job->text;
    int64_t base = highest_number(job, noted);
    out->count = 0;
    put_raw(out, "{\"", 2);
    token_integer(out, base);
    put_raw(out, "\":", 2);
    for (decoder in = {cell_bytes(noted)}; in.rest.size;) {
        bytes before = get_bytes(&in);
        put_raw(out, before.data, before.size);
        if (in.rest.size)
            token_integer(out, base - job->uses.items[get_unsigned(&in)].number);
    }
    array_push(*out, '}');
    return buffer_cell(out);
}

void wording_apply(wording *job, table_id table, cell *values) {
    for (uint32_t i = 0; i < fact_tables[table].columns.count; i++) {
        column_storage stored = fact_tables[table].columns.items[i].stored;
        if (stored == STORED_AS_MEMBERS)
            values[i] = number_members(job, values[i]);
        else if (stored != STORED_PLAIN && values[i].kind == CELL_INTEGER)
            values[i].integer = job->uses.items[values[i].integer].number;
    }
}
