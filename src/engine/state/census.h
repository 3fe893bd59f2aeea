/* How many actors that aren't dead have each own team, squad and role. It starts as {0}. */
#pragma once

#include "engine/state/actor.h"

typedef struct {
    const name *team, *squad, *role;
} census_key;

typedef struct {
    census_key key;
    uint32_t count;
} census_entry;

typedef struct {
    ARRAY(census_entry) entries;
    ARRAY(uint32_t) unused; /* places among those */
    hash_index index;
} census;

/* Counts an actor as it now is, which is not at all once it has gone. */
void census_update(census *census, actor *actor);
uint32_t census_count(const census *census, census_key key);
void census_free(census *census);
