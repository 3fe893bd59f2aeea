/* Turns a world's facts into rows. Recording writes them, and replay compares them with what was
 * written, so both always cover the same things.
 *
 * A scribe serves one epoch, the ticks from one checkpoint to the next. It starts knowing nothing,
 * which is why a world needs only its snapshot to carry on after a restart. */
#pragma once

#include "engine/state/state.h"
#include "store/facts/row.h"

typedef struct scribe scribe;

scribe *scribe_create(void);
void scribe_destroy(scribe *scribe);
/* About how much memory it takes. */
size_t scribe_footprint(const scribe *scribe);

/* Adds the rows of the tick that the world has just played. A span is added when it ends. */
void scribe_tick(scribe *scribe, const world *world, fact_bundle *out);
/* How many spans of squads and their members began on that tick, unless it began the epoch. */
int64_t scribe_squad_changes(const scribe *scribe);
/* Adds the spans that are still open and haven't been added as such. */
void scribe_show_open(scribe *scribe, fact_bundle *out);
/* Adds again the sessions, executions, assignments and claims of earlier epochs that go on. */
void scribe_restate(scribe *scribe, const world *world, fact_bundle *out);
/* Those too, and all that stands until it is replaced: for a world whose record begins after its
 * last tick. It needs no scribe. */
void scribe_standing(const world *world, fact_bundle *out);
/* Ends every span after the last tick. Only scribe_destroy may follow. */
void scribe_end_epoch(scribe *scribe, fact_bundle *out);
