/* One world in the host's care.
 *
 * Everything but `users` and the atomic flags belongs to whoever holds its turn. Its engine state
 * is only a cache of the record: whenever a write fails it is thrown away, and rebuilt from the
 * last checkpoint and the journal when it is next needed. */
#pragma once

#include "run/age_clock.h"
#include "run/digests.h"
#include "run/host.h"
#include "run/jobs.h"
#include "run/meters.h"
#include "run/retention.h"
#include "store/bulk.h"
#include "store/catalogue.h"
#include "store/journal.h"
#include "store/recorder.h"
#include "store/turns.h"

typedef struct {
    host *host;
    int64_t id;
    unsigned users; /* under the host's mutex */
    turns turns;
    atomic_bool flush_wanted; /* by upkeep, at the next commit */
    atomic_bool behind;       /* its facts couldn't be written when upkeep last tried */
    receipt receipt;
    int64_t used_us;    /* when it last played or was loaded */
    bool needs_rebuild; /* it was thrown away with facts unwritten */
    bool abandoned;     /* a half-made fork or import that is still to be deleted */
    struct {
        atomic_size_t bytes;           /* as it was last weighed */
        atomic_int_fast64_t played_us; /* likewise */
        int64_t trimmed_us;
    } residence;

    /* While it is loaded. */
    world *world;
    recorder *recorder;
    world_entry entry;
    uint32_t names_at_load;
    arena uncommitted_bytes;
    ARRAY(journal_entry) uncommitted;
    json_t *uncommitted_plugins; /* that those ticks use, or NULL */
    bool finishing;              /* the next commit closes it */
    bool unrecorded;             /* the recorder has yet to see the last tick */
    size_t unrecorded_size;      /* of that tick's input */

    /* Its clock. */
    bool paced; /* a thread is running it */
    int64_t due_us;
} live;

struct host {
    store *store;
    bulk *bulk;
    jobs *jobs;
    digests *digests;
    const extensions *extensions;
    atomic_size_t open_bytes;
    meters meters;
    age_clock ages;
    atomic_bool unswept; /* a sweep failed, and upkeep is to try again */
    struct {
        retention_limits limits;
        turns turns;        /* at applying them, and for the rest */
        int64_t stuck_us;   /* when the store was last too large with nothing to take, or 0 */
        int64_t started_ms; /* by the age clock */
        int64_t slept_ms;   /* how far that was ahead of the steady clock when last seen */
        int64_t awake_us;   /* when the daemon last started, or the machine woke */
        bool finished;
    } retention;
    struct {
        error refusal;
        size_t bytes;
        int64_t refused_us;
    } unkept_tick; /* the last that $TMPDIR had no room for; under the mutex */
    struct {
        atomic_size_t limit_bytes;    /* or 0 for the default */
        atomic_size_t freed_bytes;    /* that the heap may still hold */
        atomic_int_fast64_t leave_us; /* a world that hasn't played since then is to leave */
    } residency;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    ARRAY(live *) lives;
    unsigned threads;
    bool stopping;
};

/* Waits for a world's turn. It needn't be loaded, or exist. */
live *host_enter(host *host, int64_t world);
void host_leave(live *live);
/* Runs `work` on a thread that host_close waits for. */
status host_spawn(host *host, void work(struct host *, int64_t), int64_t argument, error *error);
/* Sleeps, and says whether the host is still open. */
bool host_sleep(host *host, int64_t duration_us);

/* As removal_begin, for a world that may be in memory. Its rows await a sweep. */
status live_remove(live *live, const char *cause, error *error);

/* A world as it stood at a checkpoint, or at -1. If that one is damaged, it is played to there from
 * the last that is sound. Destroy `*out` whatever the outcome. */
status live_restore(host *host, database *db, int64_t id, int64_t checkpoint, world **out,
                    error *error);

/* Its entry as the store has it, whether or not it is loaded. */
status live_read_entry(const live *live, world_entry *out, error *error);
/* Makes sure that it is in memory, at the journal's last tick. */
status live_load(live *live, error *error);
/* The same, and STATUS_CONFLICT if it is finished. */
status live_load_open(live *live, error *error);
/* Forgets its engine state and whatever is uncommitted. */
void live_discard(live *live);
/* Checkpoints it, waits for that to be written, and forgets its engine state. */
status live_unload(live *live, error *error);

/* Deletes it if it is abandoned, and if the disk allows. Upkeep then sweeps its rows. */
void live_remove_abandoned(live *live);

/* Plays a tick, which is acknowledged only by live_commit. `reply` may be NULL. */
status live_play(live *live, const tick_input *input, buffer *reply, error *error);
/* The same, for a tick that has its `baked` sectors already. */
status live_play_baked(live *live, const tick_input *input, buffer *reply, error *error);
status live_commit(live *live, error *error);
/* Plays a tick and commits, but leaves its facts in the world, so that a reply needn't wait for
 * their encoding. The caller must then pass the turn. */
status live_play_last(live *live, const tick_input *input, buffer *reply, error *error);
/* Records what that left, if anything. Every turn begins with this. */
void live_record_last(live *live);
/* Plays and commits ticks that have no ops: at least one, then while there's a hurry for neither
 * the world's turn nor the journal, up to tick `until`. */
status live_advance(live *live, int64_t until, error *error);
/* Sends every fact so far to be written. */
void live_flush(live *live);

/* Starts a thread for the world's clock, if that runs and has none. */
status pacer_start(live *live, error *error);
