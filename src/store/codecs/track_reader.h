/* Reads one world's positions and attributes back from the record. */
#pragma once

#include "engine/state/actor_spec.h"
#include "store/sqlite/database.h"

/* An actor at the end of a tick. */
typedef struct {
    int64_t number;
    const name *id;
    point position;
    attribute_list attributes;
} track;
typedef LIST(track) track_list;

/* Set `db` and `world`, and leave the rest zero. */
typedef struct {
    database *db;
    int64_t world;
    struct track_chunk *chunk;
    arena arena;
} track_reader;

/* The living actors in spawn order, valid until the next call. A tick with no chunk is
 * STATUS_DAMAGED. */
status track_reader_get(track_reader *reader, int64_t tick, track_list *out, error *error);
/* Only moves to that tick, for track_reader_find. */
status track_reader_load(track_reader *reader, int64_t tick, error *error);
/* An actor's id and position on the tick last loaded. False if it wasn't in the world. `*hint`
 * may begin as anything, and spares the search when the same actor is next asked for. */
bool track_reader_find(const track_reader *reader, int64_t tick, int64_t number, uint32_t *hint,
                       track *out);
/* Releases its memory. It can be used again. */
void track_reader_free(track_reader *reader);
