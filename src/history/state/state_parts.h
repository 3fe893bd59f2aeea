/* What the files that read a state or a level share. */
#pragma once

#include "history/common/columns.h"
#include "history/state/state.h"

typedef struct {
    database *db;
    cells when; /* the world, the tick, and the checkpoint before it */
    state_request request;
    json_t *claims;  /* packed, by unit */
    json_t *holders; /* their units, by spot */
    json_t *rows;    /* of the part that is being read */
    int64_t page_start;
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

state_part state_read_actors, state_read_squads, state_read_objects, state_read_cover;
