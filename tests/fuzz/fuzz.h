/* libFuzzer targets for Muster's own parsers. One program has them all: see main.c.
 *
 * Beside crashes, leaks and undefined behaviour, a target fails if input that was accepted gives a
 * world that breaks an invariant, or that its own snapshot can't restore. */
#pragma once

#include "../unit/random_battle.h"

typedef struct {
    const char *name;
    void (*run)(bytes input);
    void (*seed)(void); /* calls fuzz_seed with good inputs */
} fuzz_target;

extern const fuzz_target scenario_target, ops_target, expression_target, query_target,
    journal_target, snapshot_target, chunk_target, clip_target, tape_target, obj_target, map_target;

void fuzz_seed(bytes input);
/* Takes the value. */
void fuzz_seed_json(json_t *json);

#define REQUIRE(holds) ((holds) ? (void)0 : fuzz_fail(#holds))
_Noreturn void fuzz_fail(const char *what);
/* Fails unless the world is sound, and then destroys it. */
void fuzz_check_world(world *world);

enum {
    SAMPLE_TICKS = 12
};

/* A random fight some ticks in, in memory and as world 1 of a store. */
typedef struct {
    game game;
    buffer snapshot;
    scratch_store store;
    host *host;
} sample;

sample *fuzz_sample(void);
/* A copy of its world. */
world *fuzz_sample_world(void);
