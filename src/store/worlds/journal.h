/* The journal: each tick's input, reply and hash. With the scenario, it is all that a world is. */
#pragma once

#include "engine/tick/scenario.h"
#include "engine/tick/world.h"
#include "os/clock.h"
#include "store/codecs/blob.h"
#include "store/facts/row.h"

typedef struct journal_entry {
    int64_t tick, time_us;
    time_stamp played; /* its skew is this store's own, so journal_read leaves that 0 */
    uint64_t hash;
    bytes input, reply; /* an encoded tick_input_shape and tick_reply_shape */
} journal_entry;

typedef LIST(const journal_entry) journal_entries;

/* These three run in the caller's transaction. */

status journal_add(database *db, int64_t world, const journal_entry *entry, error *error);
/* Adds them, and makes the last the world's tick. No checkpoint may come between two of them. */
status journal_extend(database *db, int64_t world, journal_entries entries, error *error);
/* Compresses one run of the entries from `*next` to `last`, and moves `*next` past it. */
status journal_compact(database *db, packer *packer, int64_t world, int64_t *next, int64_t last,
                       error *error);

/* Leaves a copy with the facts of its tick, to be added just before them. */
void journal_defer(fact_bundle *bundle, journal_entry entry);

/* Set `db` and `world`, and leave the rest zero. Reading in order is cheapest. */
typedef struct {
    database *db;
    int64_t world;
    buffer run;
    int64_t next, end; /* the ticks of `rest` */
    decoder rest;
} journal_reader;

/* An entry that must be there. Its bytes are valid until the next call. */
status journal_read(journal_reader *reader, int64_t tick, journal_entry *out, error *error);
void journal_reader_free(journal_reader *reader);

/* The encoded scenario. */
status journal_scenario(database *db, int64_t world, buffer *out, error *error);
/* The same, decoded into `home`. */
status journal_decode_scenario(database *db, int64_t world, shape_home home, scenario *out,
                               error *error);
/* The tick of the last checkpoint before a tick, or -1. */
status journal_checkpoint_before(database *db, int64_t world, int64_t tick, int64_t *out,
                                 error *error);
/* A checkpoint's snapshot, checked against its hash. */
status journal_checkpoint(database *db, int64_t world, int64_t tick, buffer *out, error *error);
/* The world as it stood at a checkpoint, or at -1 before its first tick. */
status journal_restore(database *db, int64_t world_id, int64_t checkpoint,
                       const extensions *extensions, world **out, error *error);
/* Plays a world's next tick from its journal, which must give the recorded hash. */
status journal_play_next(world *world, journal_reader *journal, size_t *input_size, error *error);
/* The same for each tick through `last`. */
status journal_play_through(world *world, database *db, int64_t id, int64_t last, error *error);
