/* The daemon's digests: worked out on demand by one background thread, and kept in note_rows. Any
 * thread may ask for one, and waits only briefly. */
#pragma once

#include "host/host.h"

typedef struct digests digests;

digests *digests_create(void);
/* Gives up the work in hand, so that its thread ends. */
void digests_cancel(digests *digests);
void digests_destroy(digests *digests);

/* A world's digest, as `GET /worlds/{id}/digest`. If the last one doesn't reach the world's last
 * tick, another is begun. `settled` is what host_settle has just said of it. */
status digests_get(host *host, int64_t world, bool settled, json_t **out, error *error);

/* For an array of world rows: an array with the counts of each one's findings, and a `status`. */
status digests_get_totals(host *host, const json_t *worlds, json_t **out, error *error);
