/* Facts as rows, on their way to the store or to be compared with it. */
#pragma once

#include "store/facts/fact_tables.h"

enum {
    BLOCK_ROWS = 2048
};

/* The cells are its table's columns after world_id, tick and seq. Their text follows them. */
typedef struct {
    int64_t tick, seq;
    uint16_t count;
    bool joins;        /* it may share a pack with the row before, which every bundle has with it */
    uint32_t position; /* in its bundle */
    cell cells[];
} row;

/* By key: negative if `a` is first, and 0 if they have the same one. */
static inline int row_order(const row *a, const row *b) {
    if (a->tick != b->tick)
        return a->tick < b->tick ? -1 : 1;
    return (a->seq > b->seq) - (a->seq < b->seq);
}

size_t row_size(cells values);
/* Makes a row in `memory`, of row_size() bytes. */
row *row_fill(void *memory, int64_t tick, int64_t seq, cells values);

typedef struct {
    int64_t session; /* 0 for tracks */
    int64_t tick, last_tick;
    bytes data;
} stored_chunk;

/* Everything that is written for a run of one world's ticks. It owns all that it points to. */
typedef struct {
    int64_t world;
    arena arena;
    ARRAY(row *) rows[TABLES];
    ARRAY(stored_chunk) chunks;
    ARRAY(struct journal_entry) entries; /* of its ticks, if the journal lacks them */
    bool rewinds;          /* it replaces whatever followed the checkpoint before `first_tick` */
    int64_t first_tick;    /* since that checkpoint */
    int64_t recorded_tick; /* after it, all facts through this tick are written; or -1 */
    bytes checkpoint;      /* the compressed state at `recorded_tick`, if it ends on a checkpoint */
    uint64_t state_hash;
} fact_bundle;

fact_bundle *fact_bundle_create(int64_t world);
void fact_bundle_destroy(fact_bundle *bundle);
row *fact_bundle_add(fact_bundle *bundle, table_id table, int64_t tick, int64_t seq, cells values);
/* Sorts one table's rows by key. */
void fact_bundle_sort(fact_bundle *bundle, table_id table);
/* Puts settled rows in their tables' own order, so that a slice of them touches few pages. A dense
 * table's are out of order within each block, so commit only whole blocks. */
void fact_bundle_cluster(fact_bundle *bundle);
/* Sorts each table's rows by key, and keeps only the last of each key. */
void fact_bundle_settle(fact_bundle *bundle);
