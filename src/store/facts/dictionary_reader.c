#include "store/facts/dictionary_reader.h"

#include "base/hash.h"
#include "base/json_tokens.h"
#include "store/codecs/code_points.h"
#include "store/codecs/list_text.h"

static status read_word(dictionary_reader *reader, spelled_word *word, error *error) {
    rows found = database_rows(reader->db, "get_word",
                               CELLS(int_cell(reader->world), int_cell(word->number)));
    if (rows_next(&found)) {
        cell text = rows_cell(&found, "word");
        text.text = arena_copy(&reader->arena, text.text, text.size + 1, 1);
        *word = (spelled_word){word->number, rows_integer(&found, "first_tick"),
                               rows_integer(&found, "last_tick"), text};
    }
    return rows_end(&found, error);
}

static status spell(dictionary_reader *reader, int64_t tick, cell *value, error *error) {
    uint64_t hash = hash_mix((uint64_t)value->integer);
    index_probe probe = index_find(&reader->index, hash);
    uint32_t at;
    while ((at = index_next(&probe)) != NO_INDEX &&
           reader->known.items[at].number != value->integer)
        ;
    if (at == NO_INDEX) {
        spelled_word word = {value->integer};
        TRY(read_word(reader, &word, error));
        index_add(&reader->index, hash, at = reader->known.count);
        array_push(reader->known, word);
    }
    const spelled_word *word = &reader->known.items[at];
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

/* Finds the numbers that stand for ids in stored members. It is safe on any bytes. */
typedef struct {
    bytes rest;
    bytes before, id; /* the last id, and what came before it; at the end, all that was left */
    bool whole_list;  /* `id` is a string that stands for a list of them */
    int depth;
    uint64_t base; /* an id is stored as how far its word is below this */
} member_ids;

enum {
    MEMBER_DEPTH = 3 /* within the list of runs, a run, and its list of members */
};

static bool is_number(uint8_t character) {
    return character == '-' || (character >= '0' && character <= '9');
}

static const uint8_t *pass_token(const uint8_t *at, const uint8_t *end) {
    if (*at++ != '"') {
        while (at < end && is_number(*at))
            at++;
        return at;
    }
    for (; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    return at + (at < end);
}

/* False unless the members begin and end as stored ones do. */
static bool member_ids_begin(member_ids *walk, cell members) {
    *walk = (member_ids){cell_bytes(members)};
    if (!take_text(&walk->rest, "{\""))
        return false;
    walk->base = take_digits(&walk->rest);
    return take_text(&walk->rest, "\":") && walk->rest.size &&
           walk->rest.data[--walk->rest.size] == '}';
}

static bool member_ids_next(member_ids *walk) {
    const uint8_t *start = walk->rest.data, *at = start, *end = start + walk->rest.size;
    while (at < end) {
        const uint8_t *token = at;
        if (*at != '"' && !is_number(*at)) {
            walk->depth += (*at == '[') - (*at == ']');
            at++;
            continue;
        }
        at = pass_token(at, end);
        walk->whole_list = walk->depth == MEMBER_DEPTH - 1 && at < end && *at == ']';
        if (walk->whole_list || walk->depth == MEMBER_DEPTH ||
            (walk->depth == MEMBER_DEPTH + 1 && token > start && token[-1] == '[')) {
            walk->before = (bytes){start, (size_t)(token - start)};
            walk->id = (bytes){token, (size_t)(at - token)};
            walk->rest = (bytes){at, (size_t)(end - at)};
            return true;
        }
    }
    walk->before = walk->rest;
    return false;
}

static uint32_t take_member_code(bytes *quoted) {
    return take_text(quoted, "\\\\") ? '\\' : take_code_point(quoted);
}

static bool member_list_lacks(bytes quoted, uint64_t offset) {
    bool lacks = take_text(&quoted, "\"");
    while (lacks && quoted.size > 1) {
        uint32_t code = take_member_code(&quoted);
        lacks = code >= MEMBER_ZERO_CODE && code - MEMBER_ZERO_CODE != offset;
    }
    return lacks;
}

bool dictionary_members_lack(cell members, int64_t word) {
    member_ids walk;
    bool lacks = member_ids_begin(&walk, members);
    uint64_t offset = walk.base - (uint64_t)word;
    while (lacks && member_ids_next(&walk))
        lacks = walk.whole_list ? member_list_lacks(walk.id, offset)
                                : take_digits(&walk.id) != offset && !walk.id.size;
    return lacks && !walk.depth;
}

/* `*sound` is cleared if there is no such id. */
static status put_member(dictionary_reader *reader, int64_t tick, uint64_t number, bool *sound,
                         error *error) {
    cell id = int_cell((int64_t)number);
    TRY(spell(reader, tick, &id, error));
    *sound &= id.kind == CELL_TEXT;
    if (*sound)
        put_marked_id(&reader->text, cell_bytes(id));
    return STATUS_OK;
}

static status put_member_list(dictionary_reader *reader, int64_t tick, uint64_t base, bytes quoted,
                              bool *sound, error *error) {
    *sound = take_text(&quoted, "\"");
    for (uint8_t mark = '['; *sound && quoted.size > 1; mark = ',') {
        uint32_t code = take_member_code(&quoted);
        *sound = code >= MEMBER_ZERO_CODE;
        array_push(reader->text, mark);
        TRY(put_member(reader, tick, base - (code - MEMBER_ZERO_CODE), sound, error));
    }
    array_push(reader->text, ']');
    return STATUS_OK;
}

status dictionary_read_members(dictionary_reader *reader, int64_t tick, cell *members,
                               error *error) {
    member_ids walk;
    if (!member_ids_begin(&walk, *members))
        return STATUS_OK;
    reader->text.count = 0;
    while (member_ids_next(&walk)) {
        put_raw(&reader->text, walk.before.data, walk.before.size);
        bool sound = true;
        TRY(walk.whole_list
                ? put_member_list(reader, tick, walk.base, walk.id, &sound, error)
                : put_member(reader, tick, walk.base - take_digits(&walk.id), &sound, error));
        if (!sound || (!walk.whole_list && walk.id.size))
            return STATUS_OK;
    }
    put_raw(&reader->text, walk.before.data, walk.before.size);
    *members = buffer_cell(&reader->text);
    return STATUS_OK;
}

status dictionary_read_row(dictionary_reader *reader, table_id table, int64_t tick, cell *values,
                           error *error) {
    for (uint32_t i = 0; i < fact_tables[table].columns.count; i++) {
        column_storage stored = fact_tables[table].columns.items[i].stored;
        if (stored == STORED_AS_MEMBERS)
            TRY(dictionary_read_members(reader, tick, &values[i], error));
        else if (stored != STORED_PLAIN && values[i].kind == CELL_INTEGER)
            TRY(spell(reader, tick, &values[i], error));
    }
    return STATUS_OK;
}

void dictionary_reader_free(dictionary_reader *reader) {
    array_free(reader->known);
    index_free(&reader->index);
    arena_free(&reader->arena);
    array_free(reader->text);
    *reader = (dictionary_reader){reader->db, reader->world};
}
