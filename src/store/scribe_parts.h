/* What the scribe's files share. */
#pragma once

#include "store/scribe.h"

typedef struct {
    row *open; /* NULL if nothing holds */
    table_id table;
    bool shown; /* it has been added while open */
} span;

/* The spans of one actor, session or director. */
typedef struct {
    int64_t number;
    span fixed[3];
    ARRAY(span) batches, commits;
} span_owner;

typedef struct {
    ARRAY(span_owner) all;
    hash_index index;
} span_owners;

struct scribe {
    int64_t first_tick, tick;
    int64_t next_seq[TABLES];
    fact_batch *out;
    span_owners actors, sessions, directors;
    ARRAY(span) spare;
    buffer text[3];
};

span_owner *span_owner_of(span_owners *owners, int64_t number);

/* Says what holds from this tick on. The last cell is for `until`, and must be NULL. */
void span_hold(scribe *scribe, span *span, table_id table, cells values);
/* Says that nothing does. */
void span_end(scribe *scribe, span *span);

/* Adds a row of something that happened on this tick. */
void scribe_add(scribe *scribe, table_id table, cells values);
/* One of the scribe's buffers, emptied. */
buffer *scribe_text(scribe *scribe, int which);

void scribe_actor(scribe *scribe, const actor *actor, unsigned changed);
void scribe_evaluation(scribe *scribe, const evaluation *evaluation);

#define POINT_CELLS(present, at)                                                                   \
    int_cell_if(present, (at).x), int_cell_if(present, (at).y), int_cell_if(present, (at).z)

/* command, variant, target, x, y, z */
#define REQUEST_CELLS(request)                                                                     \
    name_cell((request).command), int_cell_if((request).command, (request).variant),               \
        name_cell((request).target), POINT_CELLS(request_located(&(request)), (request).location)
