/* A pack is one stored row that stands for up to 32 facts which began together. They share its key
 * and whatever they have in common, so they take less than half the room. sql/pack_views.sql has
 * the layout, and reads it in SQL. Any fact may also be stored plain, as those of clips are. */
#pragma once

#include "store/facts/row.h"

enum {
    PACK_ROWS_MAX = 32, /* as in pack_places, and in the lists' queries */
    PACK_FIELDS_MAX = 16,
    STORED_CELLS_MAX = KEY_COLUMNS + ROW_CELLS_MAX + 1,
};

/* What a pack has a code of, for each of its facts. */
typedef enum {
    CODE_OF_UNTIL,  /* from the pack's tick */
    CODE_OF_TICK,   /* likewise */
    CODE_OF_SEQ,    /* from 0 */
    CODE_OF_NUMBER, /* from the least, which its column holds */
    CODE_OF_START,  /* of a text, in its column, which holds them all */
    CODE_OF_LENGTH,
} code_kind;

typedef struct {
    struct {
        code_kind kind;
        uint32_t cell; /* of a stored row */
    } items[PACK_FIELDS_MAX];
    uint32_t count;
} pack_fields;

/* Room for a stored row. It starts as {0}. */
typedef struct {
    cell cells[STORED_CELLS_MAX];
    buffer codes, text;
} pack_writer;

/* Makes the stored row for the first of `rows`, and for as many more as can join it; `*count` says
 * how many there are, and then how many it took. It looks at PACK_ROWS_MAX at most, whose words
 * must be numbers. A pack takes the same rows, or more, whenever it is made again. */
cells pack_write(pack_writer *writer, int64_t world, table_id table, row *const *rows,
                 uint32_t *count);
void pack_writer_free(pack_writer *writer);

/* Reads a table's facts, whether they are packed or not. A pack that is unsound has none. */
typedef struct {
    rows found; /* which the caller ends */
    const fact_table *table;
    pack_fields fields;
    int64_t first_tick, last_tick;
    cell stored[STORED_CELLS_MAX];
    uint32_t codes[PACK_FIELDS_MAX * PACK_ROWS_MAX];
    uint32_t count, next;
} fact_reader;

/* Those of a world's ticks from `first` to `last`. */
void fact_reader_open(fact_reader *reader, database *db, const fact_table *table, int64_t world,
                      int64_t first, int64_t last);
/* The one with that key, in a table that has no packs. */
void fact_reader_open_at(fact_reader *reader, database *db, const fact_table *table, int64_t world,
                         int64_t tick, int64_t seq);
/* The spans that may hold on a tick, and some that don't. It isn't for a session's. */
void fact_reader_open_held(fact_reader *reader, database *db, const fact_table *table,
                           int64_t world, int64_t tick, int64_t checkpoint);
/* Fills in the key and the columns. Text is valid until the next call. */
bool fact_reader_next(fact_reader *reader, cell values[KEY_COLUMNS + ROW_CELLS_MAX]);
