/* Reading the dictionary: gives stored rows their texts back, and remembers the words it read. */
#pragma once

#include "store/facts/row.h"
#include "store/sqlite/database.h"

#define ANY_TICK INT64_MIN

typedef struct {
    int64_t number, first_tick, last_tick;
    cell text; /* NULL if there is no such word */
} spelled_word;

/* Set `db` and `world`, and leave the rest zero. */
typedef struct {
    database *db;
    int64_t world;
    ARRAY(spelled_word) known;
    hash_index index;
    arena arena;
    buffer text;
} dictionary_reader;

/* Turns the stored cells of a row of that tick into those that the scribe gave. A number stays as
 * it is if it names no word of that tick. Text is valid until the next call. */
status dictionary_read_row(dictionary_reader *reader, table_id table, int64_t tick, cell *values,
                           error *error);
/* Likewise for one cell that has a pool's members. */
status dictionary_read_members(dictionary_reader *reader, int64_t tick, cell *members,
                               error *error);
/* Whether a stored pool's members are sure not to have the id with that number. */
bool dictionary_members_lack(cell members, int64_t word);
/* Releases its memory. It can be used again. */
void dictionary_reader_free(dictionary_reader *reader);
