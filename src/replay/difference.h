/* Comparing what a replay produces with the record, and keeping the first difference. */
#pragma once

#include "engine/state/state.h"
#include "format/json_text.h"
#include "store/codecs/pair_reader.h"
#include "store/codecs/track_reader.h"
#include "store/facts/row.h"

/* On one tick, the earliest stage is blamed, since it is likely the cause of the others. A table's
 * rank is RANK_TABLES plus twice its id, which leaves a place for pairs among them. */
enum {
    RANK_RECORD,
    RANK_TRACKS,
    RANK_TABLES,
    RANK_PAIRS = RANK_TABLES + 2 * TABLE_POOLS + 1,
    RANK_REPLY = RANK_TABLES + 2 * TABLES,
    RANK_HASH,
};

typedef struct {
    int64_t tick;
    int rank;
    const char *stage, *field;
    int64_t session;  /* its number, or 0 */
    const char *part; /* of the field, such as a term's name; or NULL */
    json_t *unit, *target, *batch, *recorded, *replayed; /* each taken, and may be NULL */
} difference;

/* Set `db`, `world`, `from` and `final_tick`, and leave the rest zero. */
typedef struct {
    database *db;
    int64_t world;
    int64_t from;       /* facts that had ended before it aren't compared */
    int64_t final_tick; /* a finished world's last, which no fact can follow; or -1 */
    json_t *first;      /* the `divergence` so far, or NULL */
    int64_t first_tick, first_session;
    int first_rank;
} comparison;

/* Whether a difference there would come before any found so far. */
bool comparison_is_first(const comparison *comparison, int64_t tick, int rank);
/* Keeps the difference if it is the first so far. */
void comparison_note(comparison *comparison, difference found);

/* The tick that the world has just played. */
status compare_tracks(comparison *comparison, track_reader *reader, const world *world,
                      error *error);
status compare_pairs(comparison *comparison, pair_reader *reader, const world *world, error *error);
/* Every sector and cover point that stands after that tick. */
status compare_level(comparison *comparison, const world *world, error *error);
/* The rows of ticks `first` to `last`, which must lie in one epoch and start it. With `ends_epoch`,
 * every span has ended, and its ending counts even though it is past `last`. */
status compare_rows(comparison *comparison, fact_bundle *replayed, int64_t first, int64_t last,
                    bool ends_epoch, error *error);
