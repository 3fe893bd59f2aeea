/* Each kind of recorded fact, declared once. Its entry in `fact_tables` drives writing it, reading
 * it back, comparing it in a replay, copying it into a clip, pruning it and deleting it.
 *
 * Every fact table begins with world_id, tick and seq, which are its key. The migrations make the
 * tables, and tests/unit/fact_tables_test.c holds them to these entries. */
#pragma once

#include "schema/shape.h"
#include "store/sqlite/database.h"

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
    TABLE_OUTCOMES,
    TABLES,
} table_id;

enum {
    KEY_COLUMNS = 3,
    ROW_CELLS_MAX = 32,     /* after those */
    MEMBER_ZERO_CODE = '#', /* in a string of a pool's members */
};

/* Any but a plain column has `_word` or `_worded` after its name in SQL. */
typedef enum {
    STORED_PLAIN,
    STORED_AS_WORD,    /* as its number in word_rows */
    STORED_AS_ID,      /* the same, for an actor's id */
    STORED_AS_MEMBERS, /* a pool's members, with a number for each id */
} column_storage;

/* How the facts of one pack may differ in a column. */
typedef enum {
    PACKED_ALIKE,
    PACKED_NUMBER,
    PACKED_TEXT, /* one column of a table at most */
} column_packing;

typedef struct {
    const char *name;
    column_storage stored;
    const shape *shape; /* NULL unless it is a flag, a scaled number or JSON */
    column_packing packed;
} fact_column;

/* How long a row matters, which decides what a clip takes and what a prune leaves. */
typedef enum {
    LIFE_MOMENT,       /* on its tick */
    LIFE_SPAN,         /* up to `until`, and no further than the next checkpoint */
    LIFE_SESSION_SPAN, /* the same, in a table that is in order of its first column, `session` */
    LIFE_OWN,          /* through `end_tick`, across checkpoints */
    LIFE_STANDING,     /* until a later row has the same first column */
    LIFE_WITH_WORLD,   /* until its world is deleted */
    LIVES,
} fact_life;

/* Names in sql/queries/facts.sql, which says what each is given. NULL is nothing to do. */
typedef struct {
    const char *put, *get, *lasting, *prune, *remove;
} fact_queries;

typedef struct {
    const char *name;
    const char *stage; /* what replay calls it */
    fact_life life;
    uint32_t closing;    /* how many cells at the end are set when it ends; the first is a tick */
    uint32_t key;        /* of a span: how many cells at the start say what it is a span of */
    bool dense;          /* it gains several pages a bundle, in order of tick, and has no packs */
    bool shared;         /* rows of later ticks, up to the next checkpoint, may refer to it */
    uint32_t pack_ticks; /* within how many the facts of a pack begin; or 0 if it has no packs.
                            Views know it too */
    fact_queries own;    /* in place of those of its life */
    LIST(const fact_column) columns; /* after the key */
} fact_table;

extern const fact_table fact_tables[TABLES];

fact_queries fact_queries_of(const fact_table *table);
/* One of those, with its blanks filled for the table. With no table, it is any named query. */
rows fact_rows(database *db, const fact_table *table, const char *query, cells parameters);
status fact_run(database *db, const fact_table *table, const char *query, cells parameters,
                error *error);
