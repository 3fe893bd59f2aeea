/* The host: a store, and the worlds that are being played into it. Any thread may call these.
 * One thread at a time changes a world, and different worlds run in parallel.
 *
 * A change is committed when its call returns. Acknowledge it only after store_sync or host_close.
 */
#pragma once

#include "format/json_text.h"
#include "schema/shape.h"
#include "store/sqlite/spool.h"
#include "store/sqlite/store.h"

enum {
    TICKS_A_REQUEST_MAX = 10000,
    ALL_WORLDS = 0,
};

typedef struct host host;

typedef struct {
    const char *path;
    bool sync_normal;             /* acknowledge changes without waiting for the disk */
    bool serves;                  /* games wait for it, and the clocks that were running carry on */
    const extensions *extensions; /* the loaded plug-ins, or NULL; they must outlive the host */
} host_options;

/* Opens the store, and rebuilds the facts of every world that a crash left behind its journal. If
 * it `serves`, it waits only some seconds for that, which then goes on behind. */
status host_open(host_options options, host **out, error *error);
/* Stops the clocks, checkpoints every world in memory, and syncs the store. No other call may be
 * under way. If a checkpoint fails nothing is lost, as the journal is whole. */
status host_close(host *host, error *error);
/* Begins to stop: no further tick is played. Any other call may be under way. */
void host_stop(host *host);
/* After that, waits for its threads, and for the facts that are on their way to the store. */
void host_await_quiet(host *host);
store *host_store(host *host);
const extensions *host_extensions(const host *host);
/* How much memory the loaded worlds may take together, before idle ones leave it early. */
void host_limit_memory(host *host, size_t size);

/* Creates a world from a scenario and plays tick 0; or finds the one that has its uuid, if that is
 * still unplayed. */
status host_create_world(host *host, const json_t *scenario, int64_t *world, error *error);

/* Plays a tick or an array of them, as `POST /worlds/{id}/ticks`. They are in the journal or the
 * store's backlog when it returns, and store_sync_posted is enough to acknowledge them. On a
 * failure, `*next_tick` is the number that the world expects, or -1 if that isn't known. A failing
 * disk may have kept the first ticks of an array. */
status host_post_ticks(host *host, int64_t world, bytes body, spool *reply, int64_t *next_tick,
                       error *error);
/* Call once the reply is sent. It encodes the last tick's facts, which else falls to whatever next
 * uses the world. */
void host_record_posted(host *host, int64_t world);
/* Called after each tick, unless `count` is NULL. */
typedef struct {
    void (*count)(void *context);
    void *context;
} tick_counter;

/* Plays ticks that have no ops through tick `until`, and waits until they are recorded. */
status host_advance(host *host, int64_t world, int64_t until, tick_counter counter, error *error);

/* Starts or changes the world's clock, as `POST /worlds/{id}/run`; or with NULL, pauses it. */
status host_set_clock(host *host, int64_t world, const json_t *settings, error *error);
/* Closes a world for good. Its facts may follow later, as any tick's do. */
status host_finish(host *host, int64_t world, error *error);
/* The same, as `POST /worlds/{id}/finish`: its sessions stop, after any outcomes in the body are
 * reported.
 */
status host_finish_game(host *host, int64_t world, const json_t *body, error *error);
status host_patch_world(host *host, int64_t world, const json_t *patch, error *error);
/* If its rows can't all be removed yet, it is gone all the same, and upkeep removes them. */
status host_delete_world(host *host, int64_t world, error *error);
/* Tries a world that is set aside again. It does nothing to any other. */
status host_retry_world(host *host, int64_t world, error *error);
/* Deletes a half-made fork or import: now, or as soon as the disk allows. */
void host_abandon_world(host *host, int64_t world);

/* Returns once the facts of every acknowledged tick of a world, or of ALL_WORLDS, can be read; or
 * with false if some couldn't be written, or not in good time. Readers then see that world through
 * its `recorded_tick`. */
bool host_settle(host *host, int64_t world);
typedef enum {
    SETTLED,
    UNSETTLED,
    SETTLING /* a longer wait may do it */
} settlement;
/* The same, but it waits only a moment. */
settlement host_settle_soon(host *host, int64_t world);
/* The same for one world, however long that takes, and with the cause of any failure. */
status host_await_facts(host *host, int64_t world, error *error);

/* What host_finish_game, host_patch_world and host_set_clock read. */
extern const shape finish_shape, world_patch_shape, clock_shape;
