/* The thread that writes facts behind the journal. Any thread may call these.
 *
 * It writes in slices, and ends one as soon as a journal commit is waiting. A bundle's last slice
 * moves `recorded_tick` and adds its checkpoint, so neither is ever ahead of the facts.
 * Worlds take turns at slices, so a large bundle holds up no other world's. The slices of
 * worlds that wait together share a transaction.
 *
 * A bundle that brings its own entries of the journal is of ticks that nobody has been told of, and
 * more are on their way. So its transaction lingers for up to two seconds, unless anyone waits.
 * Each commit rewrites the last pages of every session and index, and this makes commits few. */
#pragma once

#include "store/facts/row.h"
#include "store/sqlite/store.h"

typedef struct bulk bulk;

/* How one world's bundles have fared. It starts as {0}, and belongs to `bulk` while any waits. */
typedef struct {
    uint64_t submitted, settled;
    uint64_t written; /* in the transaction that is under way */
    size_t queued_bytes;
    error failure; /* once a bundle fails, later ones are set aside until bulk_forget */
    bool suspect;  /* its last slice failed */
} receipt;

/* If `games_wait` for their ticks, it leaves the cores to those first. */
status bulk_start(store *store, bool games_wait, bulk **out, error *error);
/* Writes whatever waits, first. */
void bulk_stop(bulk *bulk);

/* While it is gathering, bundles are left in the queue to be written together. That ends early if
 * anyone waits for one. */
void bulk_gather(bulk *bulk, bool gathering);
/* Takes the bundle. While too much is queued, it first waits for that world's earlier ones. */
void bulk_submit(bulk *bulk, fact_bundle *bundle, receipt *receipt);
/* Waits while that world alone has too much queued, so that it doesn't make as much again. */
void bulk_await_room(bulk *bulk, const receipt *receipt);
/* Whether bulk_submit would wait now. */
bool bulk_is_full_for(bulk *bulk, const receipt *receipt);
size_t bulk_queued_bytes(bulk *bulk);
/* Whether a bundle has failed so far. */
status bulk_check(bulk *bulk, const receipt *receipt, error *error);
/* The same, after waiting for every bundle submitted before the call. */
status bulk_await(bulk *bulk, const receipt *receipt, error *error);
/* Only waits, and says whether they were all dealt with by a time on the steady clock. */
bool bulk_await_by(bulk *bulk, const receipt *receipt, int64_t deadline_us);
/* Waits likewise, then clears the failure: the world is about to be rebuilt from its journal. */
void bulk_forget(bulk *bulk, receipt *receipt);
