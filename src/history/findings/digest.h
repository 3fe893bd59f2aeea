/* A world's digest: its trends and bookmarks, and whether its recording is whole, which are kept
 * once made; and its findings, which are always added afresh.
 * docs/trends.md describes the document. */
#pragma once

#include "format/json_text.h"
#include "store/sqlite/database.h"

enum {
    DIGEST_FINDINGS_MAX = 2000 /* rows; all are counted */,
    DIGEST_PROBLEMS_MAX = 200
};

/* Works a digest out from the record, through the world's recorded_tick. The cost is linear in the
 * world's length, so call it outside any transaction: each statement then has its own. It gives up
 * as STATUS_BUSY once `*canceled` is set, which may be NULL. */
status digest_make(database *db, int64_t world, const atomic_bool *canceled, json_t **out,
                   error *error);

/* Gives `{count, by_kind, by_severity, tick, unread}` for a world's findings as they stand; and if
 * they are wanted `whole`, also `worst` and `problems`. If so, or if there are none, it has
 * `unjudged`. It reads no further after the deadline. */
status digest_findings(database *db, int64_t world, bool whole, int64_t deadline_us, json_t **out,
                       error *error);

/* What note_rows has of a world's last digest, which may not reach its last tick. It is NULL if
 * there is none, or if it is from another version of Muster or from before history was cut. */
status digest_find(database *db, int64_t world, json_t **out, error *error);

/* Brings up to date what changes without a tick being recorded: `stale`, and the recording's
 * refusals and lag. `settled` says that any lag is only of ticks that are on their way. */
status digest_update(database *db, json_t *digest, bool settled, error *error);
