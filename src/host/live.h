/* One world in the host's care.
 *
 * Its engine state is only a cache of the record: whenever a write fails it is thrown away, and
 * rebuilt from the last checkpoint and the journal when it is next needed.
 *
 * It has two locks. A *player* has the turn for as long as it plays, and the guard too, except
 * while it is `computing` in the engine. A *visitor*, which reads, deletes or tidies, takes only
 * the guard, so no tick holds it up. Every field belongs to whoever has the guard, unless it says
 * otherwise; but while a player is computing, `world` is its alone, and nobody may discard it. */
#pragma once

#include "engine/tick/ops.h"
#include "host/age_clock.h"
#include "host/digests.h"
#include "host/host.h"
#include "host/jobs.h"
#include "host/meters.h"
#include "host/retention.h"
#include "os/fair_lock.h"
#include "store/facts/recorder.h"
#include "store/worlds/bulk.h"
#include "store/worlds/catalogue.h"
#include "store/worlds/posted.h"
#include "tape/tape.h"

typedef enum {
    ASIDE_NONE,
    ASIDE_DAMAGED,
    ASIDE_UNAVAILABLE, /* for want of a plug-in, or of its rules */
    ASIDE_CRASHED,     /* it ended the process, so it isn't loaded again unasked */
    ASIDE_CAUSES,
} aside_cause;

typedef struct {
    host *host;
    int64_t id;
    unsigned users; /* under the host's mutex */
    fair_lock turn, guard;
    fair_lock showing; /* taken before the guard, by a visitor that may borrow the recorder */
    fair_lock lent;    /* held by that visitor while it has the recorder without the guard */
    fair_lock
        inspecting; /* apart from those: held while its stored findings are brought up to date */
    bool computing;
    bool removed;             /* deleted while it was computing */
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

    error rebuild_failure;  /* while it is `behind` */
    atomic_bool recovering; /* it hasn't been loaded since the host opened, and its clock may be due
                               to run */

    /* Being set aside. Both are changed under the host's mutex too. */
    aside_cause aside;
    char *aside_detail;
    bool lacks_facts; /* of some acknowledged ticks, while it is set aside */

    /* Its rebuilding on a thread of its own, under the host's mutex. */
    bool rebuilding;
    int64_t rebuild_began_us;

    /* While it is loaded. */
    world *world;
    recorder *recorder; /* see live_recorder */
    world_entry entry;
    uint64_t uuid_hash;
    int64_t checkpoint_tick; /* the last that it was loaded from, or has made since */
    bool committed; /* anything of it, since a posted tick's reply last waited for commits */
    uint32_t names_at_load;
    int64_t epoch_work; /* that its ticks since the last checkpoint took */
    arena uncommitted_bytes;
    ARRAY(journal_entry) uncommitted;
    json_t *uncommitted_plugins; /* that those ticks use, or NULL */
    bool finishing;              /* the next commit closes it */
    bool unrecorded;             /* the recorder has yet to see the last tick */
    size_t unrecorded_size;      /* of that tick's input */

    /* Its clock. */
    atomic_bool paced; /* a thread is running it */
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
        fair_lock turn;    /* at applying them, and for the rest */
        int64_t stuck_us;  /* when the store was last too large with nothing to take, or 0 */
        int64_t looked_ms; /* at the store, by the age clock */
        int64_t awake_ms;  /* when the daemon last started or came back, likewise */
        bool finished;
        ARRAY(refused_game) refused; /* under the mutex */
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
    atomic_bool stopping;
    bool resumes_clocks;
};

/* Waits for a world's turn. It needn't be loaded, or exist. */
live *host_enter(host *host, int64_t world);
void host_leave(live *live);
/* Waits only for its guard. */
live *host_visit(host *host, int64_t world);
void host_end_visit(live *live);
/* Keeps a world's struct from being freed, and takes no lock. */
live *host_hold(host *host, int64_t world);
void host_release(live *held);
typedef ARRAY(int64_t) id_array;
/* Those that have a struct. The caller frees the array. */
id_array host_known_worlds(host *host);
/* Runs `work` on a thread that host_close waits for. */
status host_spawn(host *host, void work(struct host *, int64_t), int64_t argument, error *error);
/* Sleeps, and says whether the host is still open. */
bool host_sleep(host *host, int64_t duration_us);

/* host_finish, for whoever has the world's turn. */
status live_finish(live *live, error *error);
/* Labels as a world's row has them, which are put in `text`. */
cell host_labels_cell(const label_list *labels, buffer *text);

/* As removal_begin, for a world that may be in memory. Its rows await a sweep. */
status live_remove(live *live, const char *cause, error *error);

/* A player calls these around the engine's work on a tick. The second gives `outcome`, or
 * STATUS_NOT_FOUND if the world was deleted meanwhile. */
void live_begin_computing(live *live, int64_t tick);
status live_end_computing(live *live, status outcome, error *error);
/* STATUS_BUSY once the host is stopping. */
status host_check_open(const host *host, error *error);

/* recovery.c */

/* Finds the worlds that the last process left unsettled, and rebuilds them. */
status recovery_start(host *host, error *error);
/* For a world that needs_rebuild and is held, with no lock: has it rebuilt on a thread, and waits
 * until that has taken so long. Says whether it is over, for better or worse. */
bool recovery_await(live *held, int64_t patience_us);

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
/* Refuses a loaded, unfinished world whose ticks come from a tape, as any other would break it. */
status live_check_untaped(const live *live, error *error);

/* set_aside.c */

/* Notes the cause here, in the store and in the log; or with ASIDE_NONE, that there is none now. */
void live_set_aside(live *live, aside_cause cause, const char *detail);
/* Only here. */
void live_note_aside(live *live, aside_cause cause, const char *detail);
/* The refusal for a world that is set aside. */
status live_refuse_aside(const live *live, error *error);
extern const char *const aside_words[ASIDE_CAUSES];

/* live.c */

/* Forgets its engine state and whatever is uncommitted. */
void live_discard(live *live);
/* Checkpoints it, waits for that to be written, and forgets its engine state. */
status live_unload(live *live, error *error);

/* What any visit begins with: records the last tick, and drops a state whose facts have failed. */
void live_tidy(live *live);
/* Deletes it if it is abandoned, and if the disk allows. Upkeep then sweeps its rows. */
void live_remove_abandoned(live *live);

/* Plays a tick, which is acknowledged only by live_commit. `reply` may be NULL. */
status live_play(live *live, const tick_input *input, buffer *reply, error *error);
/* The same, for a tick that has its `baked` sectors already. */
status live_play_baked(live *live, const tick_input *input, buffer *reply, error *error);
/* The same, for a tape's tick, which is refused unless it gives the tape's hash. */
status live_play_taped(live *live, tape_entry tick, error *error);
status live_commit(live *live, error *error);
/* Plays a tick and commits it, through the store's backlog if it can. It leaves its facts in the
 * world, so that a reply needn't wait for their encoding. The caller must then pass the turn. */
status live_play_last(live *live, const tick_input *input, buffer *reply, error *error);
/* Records what that left, if anything. Every turn begins with this. */
void live_record_last(live *live);
/* Plays and commits ticks that have no ops: at least one, then while there's a hurry for neither
 * the world's turn nor the journal, up to tick `until`. */
status live_advance(live *live, int64_t until, error *error);
/* Plays a tick that has no ops, and that nobody is to hear of yet. Nothing may be uncommitted. It
 * goes into the journal with its facts, so flush and await those before any other change. */
status live_play_unheard(live *live, error *error);
/* Sends every fact so far to be written. Nothing may be uncommitted. */
void live_flush(live *live);
/* The same for a visitor that holds `showing`, which first commits the ticks that a player has
 * finished. It lets go of the guard before it compresses the open chunks, so that a tick can be
 * played meanwhile. */
status live_show_and_release(live *live, error *error);
/* The recorder, for whoever has the guard. It first waits for any visitor that has borrowed it. */
recorder *live_recorder(live *live);

/* Adds to the world's list of refusals, if the store can be written. */
void host_note_refusal(host *host, int64_t world, const error *refusal);

/* Starts a thread for the world's clock, if that runs and has none. */
status pacer_start(live *live, error *error);
