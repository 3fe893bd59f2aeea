/* What the files that read a state or a level share. */
#pragma once

#include "history/common/row_text.h"
#include "history/state/state.h"
#include "store/facts/dictionary_reader.h"

/* The spans of a table that hold on the tick. */
typedef struct {
    table_id table;
    bool read;
    arena arena;
    ARRAY(cell *) spans; /* each has its table's columns, whose words are numbers at first */
} held_spans;

typedef struct {
    database *db;
    cells when; /* the world, the tick, and the checkpoint before it */
    state_request request;
    json_t *claims;  /* packed, by unit */
    json_t *holders; /* their units, by spot */
    json_t *rows;    /* of the part that is being read */
    int64_t page_start;
    dictionary_reader words;
    held_spans held[TABLES];
} state_reader;

typedef status state_part(state_reader *reader, error *error);

/* Needs `db` and `when`. Free the reader whatever the outcome. */
status state_reader_open(state_reader *reader, error *error);
void state_reader_free(state_reader *reader);

/* Gives a document a new part, which the next rows are added to. */
void state_begin_part(state_reader *reader, json_t *into, const char *key);
/* Takes the row. */
void state_add_row(state_reader *reader, json_t *row);
status state_add_query(state_reader *reader, const char *query, const shape *row, error *error);
/* Names the `holder` of a cover point, or of a slot of the object with that id. */
void state_put_holder(const state_reader *reader, json_t *spot, const char *object);

/* A table's spans, in the order of a plain column of numbers, and then of any other. The table is
 * read once, so parts share its spans, and the next call for it puts them in another order. */
status held_spans_get(state_reader *reader, table_id table, const char *first, const char *second,
                      const held_spans **out, error *error);
/* Releases those of every table but one, which may be TABLES for none. */
void held_spans_keep_only(state_reader *reader, table_id kept);
cell held_spans_cell(const held_spans *held, const cell *span, const char *column);
/* Gives one of them its words, for good. */
status held_spans_spell(state_reader *reader, const held_spans *held, cell *span, error *error);
/* Adds a column to a row's text, under a key. */
void held_spans_put(buffer *text, const char *key, const held_spans *held, const cell *span,
                    const char *column);

state_part state_read_sessions, state_read_assignments, state_read_reservations, state_read_actors,
    state_read_squads, state_read_objects, state_read_cover;
