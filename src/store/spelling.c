#include "store/spelling.h"

#include "base/hash.h"
#include "base/json_tokens.h"
#include "store/member_ids.h"

static status read_word(spelling *job, spelled_word *word, error *error) {
    rows found =
        database_rows(job->db, "get_word", CELLS(int_cell(job->world), int_cell(word->number)));
    if (rows_next(&found)) {
        cell text = rows_cell(&found, 0);
        text.text = arena_copy(&job->arena, text.text, text.size + 1, 1);
        *word =
            (spelled_word){word->number, rows_integer(&found, 1), rows_integer(&found, 2), text};
    }
    return rows_end(&found, error);
}

static status spell(spelling *job, int64_t tick, cell *value, error *error) {
    uint64_t hash = hash_mix((uint64_t)value->integer);
    index_probe probe = index_find(&job->index, hash);
    uint32_t at;
    while ((at = index_next(&probe)) != NO_INDEX && job->known.items[at].number != value->integer)
        ;
    if (at == NO_INDEX) {
        spelled_word word = {value->integer};
        TRY(read_word(job, &word, error));
        index_add(&job->index, hash, at = job->known.count);
        array_push(job->known, word);
    }
    const spelled_word *word = &job->known.items[at];
    if (word->text.kind == CELL_TEXT &&
        (tick == ANY_TICK || (word->first_tick <= tick && tick <= word->last_tick)))
        *value = word->text;
    return STATUS_OK;
}

/* What the digits at the start of `text` say. They wrap if there are too many. */
static uint64_t take_digits(bytes *text) {
    uint64_t value = 0;
    for (; text->size && *text->data >= '0' && *text->data <= '9'; text->data++, text->size--)
        value = value * 10 + (uint64_t)(*text->data - '0');
    return value;
}

static bool take_text(bytes *text, const char *wanted) {
    size_t size = strlen(wanted);
    if (text->size < size || memcmp(text->data, wanted, size) != 0)
        return false;
    *text = (bytes){text->data + size, text->size - size};
    return true;
}

status spelling_of_members(spelling *job, int64_t tick, cell *members, error *error) {
    member_ids walk = {cell_bytes(*members)};
    if (!take_text(&walk.rest, "{\""))
        return STATUS_OK;
    uint64_t base = take_digits(&walk.rest);
    if (!take_text(&walk.rest, "\":") || !walk.rest.size || walk.rest.data[--walk.rest.size] != '}')
        return STATUS_OK;
    job->text.count = 0;
    while (member_ids_next(&walk)) {
        put_raw(&job->text, walk.before.data, walk.before.size);
        cell id = int_cell((int64_t)(base - take_digits(&walk.id)));
        TRY(spell(job, tick, &id, error));
        if (id.kind != CELL_TEXT || walk.id.size)
            return STATUS_OK;
        token_string(&job->text, cell_bytes(id));
    }
    put_raw(&job->text, walk.before.data, walk.before.size);
    *members = buffer_cell(&job->text);
    return STATUS_OK;
}

status spelling_of_row(spelling *job, table_id table, int64_t tick, cell *values, error *error) {
    for (uint32_t i = 0; i < fact_tables[table].columns.count; i++) {
        column_storage stored = fact_tables[table].columns.items[i].stored;
        if (stored == STORED_AS_MEMBERS)
            TRY(spelling_of_members(job, tick, &values[i], error));
        else if (stored != STORED_PLAIN && values[i].kind == CELL_INTEGER)
            TRY(spell(job, tick, &values[i], error));
    }
    return STATUS_OK;
}

void spelling_free(spelling *job) {
    array_free(job->known);
    index_free(&job->index);
    arena_free(&job->arena);
    array_free(job->text);
    *job = (spelling){job->db, job->world};
}
