/* What a fork changes, and how each change is made to take effect and to last.
 *
 * An edit is a definition or a session's setup (history/state/definitions.h) that the fork has and
 * its origin doesn't. It holds until the recording really changes that thing: a recording that only
 * says again what was edited, as a game does when it restarts a session, doesn't undo it. */
#pragma once

#include "engine/state/facts.h"
#include "fork/fork_scenario.h"
#include "format/shape_json.h"
#include "history/state/definitions.h"

extern const shape fork_patch_shape;

typedef struct {
    int64_t tick, edited_from;
    op_list ops;
} fork_patch;

/* It starts as {0} but for the extensions of `home`. */
typedef struct {
    document home;
    fork_patch patch;
    bool of_fork; /* the origin is one */
    scenario recorded;
    script_cursor script; /* the recorded one */
    fork_scenario *today; /* or NULL */

    ARRAY(choice) ops;    /* for the first tick: today's scenario's, and then the patch's */
    ARRAY(int64_t) items; /* for each of those, its place in the patch, or -1 */
    op_list ahead;        /* a `define` of the edits among those, or nothing */
    json_t *given;        /* all that those define */
    json_t *edits;        /* what still holds of that, and differs from the recording */
    json_t *originals;    /* what the recording has in place of each, if it has anything yet */
    json_t *replaced;     /* `{tick, what}` for each edit that the recording has ended */
} fork_edits;

/* Works out the edits, once `patch`, with its tick, and `of_fork` are set. `today` may be NULL. */
status fork_edits_prepare(fork_edits *edits, database *db, int64_t origin, const scenario *today,
                          error *error);
void fork_edits_free(fork_edits *edits);

/* Puts the ops among those of the first tick: as early as they can go, but after the first `after`,
 * and after any that would undo them. Gives where they begin. `ahead` goes ahead of the whole tick,
 * where its script and tick 0's actors get them. */
uint32_t fork_edits_insert(const fork_edits *edits, tick_input *input, uint32_t after,
                           arena *arena);
/* Refuses the fork if one of them was rejected, or skipped anything. `results` are theirs. */
status fork_edits_check(const fork_edits *edits, const op_result *results, error *error);
/* Adds to a later tick's ops any that the edits need in order to last. They live in `home`. `reply`
 * is the origin's. */
status fork_edits_renew(fork_edits *edits, int64_t tick, op_list *ops, const tick_reply *reply,
                        document *home, error *error);
