/* The parts that every section of a snapshot is written and read with. A snapshot may come from
 * anywhere, so each reader checks what it reads, and fails the decoder if it is wrong. */
#pragma once

#include "engine/world/definition.h"
#include "engine/world/world.h"

typedef struct {
    decoder in;
    world *world;
    error *error;
} restoring;

/* Gives `part` back, failing the snapshot if it is NULL. */
const void *required(restoring *job, const void *part);
bool get_flag(restoring *job);
int64_t get_within(restoring *job, int64_t low, int64_t high);
/* A tick, a time or a serial number, with room left to count on. */
int64_t get_counter(restoring *job);
point get_place(restoring *job);
/* A value in scratch memory, or NULL once the snapshot has failed. */
void *get_value(restoring *job, const shape *shape);

/* The definition may be NULL. */
void put_definition(buffer *out, const definition *definition);
definition *get_definition(restoring *job, const shape *shape);
void put_registry(buffer *out, const registry *registry);
void get_registry(restoring *job, registry *registry, const shape *shape);
