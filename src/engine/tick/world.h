/* The engine's door. A world changes only in world_tick, as a pure function of its state and the
 * tick's input. One thread at a time may use a world. */
#pragma once

#include "engine/state/handles.h"

/* A world before its tick 0, from an encoded `scenario_shape`. `extensions`, which may be NULL,
 * must outlive it. Here and below, naming a plug-in that isn't among them is STATUS_UNAVAILABLE,
 * and so is a version of the rules that this build lacks. */
status world_create(bytes scenario, int64_t rules, const extensions *extensions, world **out,
                    error *error);
void world_destroy(world *world);

/* Plays one tick. `input` is an encoded `tick_input_shape`, exactly as the journal holds it, and
 * `*out` is valid until the world's next tick. A malformed op fails the call and leaves the world
 * as it was. An op that merely doesn't fit the world is reported in the reply's results.
 *
 * What doesn't fit the tick's budget is rejected or put off. If that can't be done, the call fails
 * as STATUS_TOO_LARGE, part of the way through, and the world can only be destroyed. */
status world_tick(world *world, bytes input, const tick_facts **out, error *error);
/* The same, for a tick that a journal holds. Rules 1 had no budget, so theirs may cost anything. */
status world_tick_again(world *world, bytes input, const tick_facts **out, error *error);

/* Appends the whole state but the scenario, which never changes. Equal states give equal bytes. */
void world_snapshot(const world *world, buffer *out);
/* The world that a snapshot was taken of. */
status world_restore(bytes scenario, int64_t rules, bytes snapshot, const extensions *extensions,
                     world **out, error *error);

/* A world never forgets a name, so between ticks this swaps one that has met many for its own
 * snapshot, which has no facts. `*known` is how many it had when it was last made, or 0. If the
 * snapshot can't be restored, the world stays. */
void world_shed_names(world **world, uint32_t *known);

/* The first broken invariant of the ledger, the queues, the sessions, possession or tactics, or
 * NULL. */
const char *world_check(const world *world);
