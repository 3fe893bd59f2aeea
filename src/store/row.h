/* Facts as rows, on their way to the store or to be compared with it. */
#pragma once

#include "store/cell.h"

/* In the order that a tick produces them, which is the order that replay blames them in. */
typedef enum {
    TABLE_DEFINITIONS,
    TABLE_OBSTACLES,
    TABLE_SECTORS,
    TABLE_COVER,
    TABLE_OBJECTS,
    TABLE_ACTORS,
    TABLE_MEMBERS,
    TABLE_SQUADS,
    TABLE_DIRECTORS,
    TABLE_SESSIONS,
    TABLE_SETUPS,
    TABLE_RUN_DETAILS,
    TABLE_RUNS,
    TABLE_POOLS,
    TABLE_BATCHES,
    TABLE_EVALUATIONS,
    TABLE_COMMITS,
    TABLE_ASSIGNMENTS,
    TABLE_CLAIMS,
    TABLE_REQUESTS,
    TABLE_EXECUTIONS,
    TABLE_HOLDINGS,
    TABLE_ORDERS,
    TABLE_AGENTS,
    TABLE_EVENTS,
    TABLES,
} table_id;

/* How a cell is stored. */
enum {
    STORED_PLAIN = '.',
    STORED_AS_WORD = 'w',    /* as its number in word_rows */
    STORED_AS_ID = 'i',      /* the same, for an actor's id */
    STORED_AS_MEMBERS = 'm', /* a pool's members, with a number for each id */
};

typedef struct {
    const char *stage;     /* what replay calls it */
    const char *put, *get; /* queries */
    uint32_t closing;      /* how many cells at the end are set when it ends; the first is a tick */
    uint32_t key;          /* of a span: how many cells at the start say what it is a span of */
    const char *words;     /* how each cell is stored, up to the last that isn't plain; or NULL */
    bool by_session;       /* its table is in order of its first cell, and then of its keys */
    bool shared;           /* rows of later ticks, up to the next checkpoint, may refer to it */
} fact_table;

extern const fact_table fact_tables[TABLES];

enum {
    ROW_CELLS_MAX = 32
};

/* The cells are its table's columns after world_id, tick and seq. Their text follows them. */
typedef struct {
    int64_t tick, seq;
    uint32_t count;
    uint32_t arrival; /* in its batch */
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
    bool rewinds;          /* it replaces whatever followed the checkpoint before `first_tick` */
    int64_t first_tick;    /* since that checkpoint */
    int64_t recorded_tick; /* after it, all facts through this tick are written; or -1 */
    bytes checkpoint;      /* the compressed state at `recorded_tick`, if it ends on a checkpoint */
    uint64_t state_hash;
} fact_batch;

fact_batch *fact_batch_create(int64_t world);
void fact_batch_destroy(fact_batch *batch);
void fact_batch_add(fact_batch *batch, table_id table, int64_t tick, int64_t seq, cells values);
/* Sorts one table's rows by key. */
void fact_batch_sort(fact_batch *batch, table_id table);
/* Puts settled rows in their tables' own order, so that a slice of them touches few pages. */
void fact_batch_cluster(fact_batch *batch);
/* Sorts each table's rows by key, and keeps only the last of each key. */
void fact_batch_settle(fact_batch *batch);
