/* A world's digest: its findings, trends and bookmarks, and whether its recording is whole.
 * docs/findings.md describes the document. */
#pragma once

#include "format/json_text.h"
#include "store/sqlite/database.h"

enum {
    DIGEST_FINDINGS_MAX = 2000 /* rows; all are counted */
};

/* Works a digest out from the record, through the world's recorded_tick. The cost is linear in the
 * world's length, so call it outside any transaction: each statement then has its own. It gives up
 * as STATUS_BUSY once `*canceled` is set, which may be NULL. */
status digest_make(database *db, int64_t world, const atomic_bool *canceled, json_t **out,
                   error *error);

/* A digest with only what a list of worlds shows: its ticks, and its counts of findings. */
json_t *digest_totals(const json_t *digest);

typedef enum {
    DIGEST_WHOLE,
    DIGEST_TOTALS,
} digest_part;

/* What note_rows has of a world's last digest, which may not reach its last tick. It is NULL if
 * there is none, or if it is from another version of Muster or from before history was cut. */
status digest_find(database *db, int64_t world, digest_part part, json_t **out, error *error);

/* Brings up to date what changes without a tick being recorded: `stale`, and the recording's
 * refusals and lag. `settled` says that any lag is only of ticks that are on their way. */
status digest_update(database *db, json_t *digest, bool settled, error *error);
