/* Playing a recording under a later version of its scenario: what of that a fork takes.
 *
 * Definitions are taken wherever they differ from those that stood, and so is a session's own plan.
 * A game chooses sessions' sources and named plans as it plays, so those are taken only where the
 * two scenarios differ. */
#pragma once

#include "history/state/definitions.h"

typedef struct fork_scenario fork_scenario;

/* Both scenarios must outlive it. `patched` says that the recording is itself a fork. */
fork_scenario *fork_scenario_create(const scenario *today, const scenario *recorded, bool patched);
void fork_scenario_destroy(fork_scenario *changes);

/* The ops, as JSON, for the fork's first tick, at whose end the origin had `standing`. */
status fork_scenario_begin(fork_scenario *changes, int64_t tick, const json_t *standing,
                           json_t **ops, error *error);
/* For each later tick: what must be defined on it, given what the recorded script defines there. */
json_t *fork_scenario_follow(fork_scenario *changes, int64_t tick, json_t *scripted);

/* `{taken, not_taken}`: the differences that the fork has so far, and those that it can't have. */
json_t *fork_scenario_describe(const fork_scenario *changes);
