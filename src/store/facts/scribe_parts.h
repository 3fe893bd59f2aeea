/* What the scribe's files share. */
#pragma once

#include "store/facts/prints.h"
#include "store/facts/scribe.h"

typedef struct span_group span_group;
typedef ARRAY(span_group *) span_groups;

typedef struct {
    row *open; /* NULL if nothing holds */
    span_group *group;
} span;

/* The spans of one actor, session, director, squad, smart object or obstacle. */
typedef struct {
    int64_t number;
    span fixed[4];
    ARRAY(span) batches;
    ARRAY(span)
    ranked; /* a session's commits or a squad's members, in order of their second cell */
    span_groups growing; /* of a session */
    ARRAY(print) prints; /* likewise: of its pools, its commits and then its batches */
} span_owner;

typedef struct {
    ARRAY(span_owner) all;
    hash_index index;
} span_owners;

typedef struct {
    int64_t tick, seq;
} row_key;

struct scribe {
    int64_t first_tick, tick;
    bool packs;
    int64_t next_seq[TABLES];
    span_groups groups, growing; /* all; and those that may grow, but for sessions' */
    size_t span_bytes;           /* of their rows */
    fact_bundle *out;
    span_owners actors, sessions, directors, squads, objects, obstacles;
    names details;              /* of this epoch's query runs, each once */
    ARRAY(row_key) detail_keys; /* by their numbers there */
    ARRAY(span) spare;
    print print;
    buffer text[4];
};

span_owner *span_owner_of(span_owners *owners, int64_t number);

/* Says what holds from this tick on. The last cell is for `until`, and must be NULL. */
void span_hold(scribe *scribe, span *span, table_id table, cells values);
/* Says that nothing does. */
void span_end(scribe *scribe, span *span);

/* Replaces an owner's ranked spans: begin, hold each in order, and end. One whose rank isn't held
 * again ends. */
typedef struct {
    scribe *scribe;
    span_owner *owner;
    uint32_t next;
} span_merge;

span_merge span_merge_begin(scribe *scribe, span_owner *owner);
void span_merge_hold(span_merge *merge, table_id table, cells values);
void span_merge_end(span_merge *merge);

/* Adds a row of something that happened on this tick. */
void scribe_add(scribe *scribe, table_id table, cells values);
/* One of the scribe's buffers, emptied. */
buffer *scribe_text(scribe *scribe, int which);

void scribe_actor(scribe *scribe, const actor *actor, unsigned changed);
void scribe_evaluation(scribe *scribe, const evaluation *evaluation);
void scribe_whole_level(scribe *scribe, const level *level);
void scribe_claim(scribe *scribe, const claim_fact *fact);
/* Claims, query runs, squads, smart objects, obstacles, and what changed in the level. */
void scribe_tactics(scribe *scribe, const world *world);

/* cover, generation, object, slot */
#define SPOT_CELLS(spot)                                                                           \
    int_cell_if((spot).has_cover, (spot).cover), int_cell_if((spot).has_cover, (spot).generation), \
        name_cell((spot).object), int_cell_if((spot).object, (spot).slot)

#define POINT_CELLS(present, at)                                                                   \
    int_cell_if(present, (at).x), int_cell_if(present, (at).y), int_cell_if(present, (at).z)

/* command, variant, target, x, y, z */
#define REQUEST_CELLS(request)                                                                     \
    name_cell((request).command), int_cell_if((request).command, (request).variant),               \
        name_cell((request).target), POINT_CELLS(request_located(&(request)), (request).location)
