/* The parts that every section of a snapshot is written and read with. A snapshot may come from
 * anywhere, so each reader checks what it reads, and fails the decoder if it is wrong. */
#pragma once

#include "engine/state/definition.h"
#include "engine/state/handles.h"
#include "engine/state/rota.h"

/* What few worlds have comes last in a snapshot, each item after a number that says what it is. The
 * numbers under these are rotas' ids. */
typedef enum {
    RARE_SECTOR = ROTAS,
    RARE_AIM,
    RARE_SHARE,
    RARE_WAITS,
    RARE_OUTCOME,
    RARITIES
} rarity;

typedef struct {
    decoder in;
    world *world;
    error *error;
} snapshot_reader;

/* Gives `part` back, failing the snapshot if it is NULL. */
const void *required(snapshot_reader *reader, const void *part);
bool get_flag(snapshot_reader *reader);
int64_t get_within(snapshot_reader *reader, int64_t low, int64_t high);
/* A tick, a time or a serial number, with room left to count on. */
int64_t get_counter(snapshot_reader *reader);
point get_place(snapshot_reader *reader);
/* A value in scratch memory, or NULL once the snapshot has failed. */
void *get_value(snapshot_reader *reader, const shape *shape);

/* The definition may be NULL. */
void put_definition(buffer *out, const definition *definition);
definition *get_definition(snapshot_reader *reader, const shape *shape);
void put_registry(buffer *out, const registry *registry);
void get_registry(snapshot_reader *reader, registry *registry, const shape *shape);
