/* Muster's extension points. A plug-in is a shared library that defines `muster_plugin_info`:
 *
 *     cc -shared -fPIC -ffp-contract=off -o my.so my.c
 *     muster serve --plugin ./my.so
 *
 * Every function must be deterministic and stateless: the same answer for the same world, with no
 * clock, I/O, globals or randomness of its own. Worlds call it from several threads at once, and
 * replay calls it again. An executor keeps what it needs in muster_step_state.
 *
 * Handles, and text that Muster gives, are valid only during the call. A reason that a plug-in
 * gives must be a string literal of UTF-8; all its other text is copied.
 *
 * Structs begin with their own size and only ever grow at the end, so a plug-in that was built
 * against this header keeps working with later versions of Muster. The exception is
 * muster_extension, which every table begins with, and which therefore never changes. */
#ifndef MUSTER_PLUGIN_H
#define MUSTER_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* All numbers are whole: so many parts of one. */
#define MUSTER_LENGTH_SCALE 1000  /* lengths, in the world's own unit */
#define MUSTER_AMOUNT_SCALE 10000 /* attributes and scores */
#define MUSTER_TIME_SCALE 1000000 /* seconds */

typedef struct {
    int32_t x, y, z;
} muster_point;

typedef enum {
    MUSTER_FRIENDLY,
    MUSTER_NEUTRAL,
    MUSTER_HOSTILE
} muster_attitude;

typedef struct muster_call muster_call; /* one call of an extension: its settings and its world */
typedef struct muster_actor muster_actor;
typedef struct muster_target muster_target; /* a member of a pool; a unit is one with an actor */
typedef struct muster_pool muster_pool;
typedef struct muster_allocation muster_allocation;
typedef struct muster_step muster_step; /* one step of one execution */

/* Settings: what a scenario may write beside an extension's "type". */

typedef enum {
    MUSTER_FLAG,
    MUSTER_WHOLE,
    MUSTER_LENGTH,
    MUSTER_SECONDS,
    MUSTER_AMOUNT,
    MUSTER_SCORE,
    MUSTER_NAME,
    MUSTER_TAG,
    MUSTER_TEXT,
    MUSTER_POINT,
    MUSTER_NAMES, /* a list */
} muster_setting_type;

typedef struct {
    size_t size;
    const char *name;
    muster_setting_type type;
    const char *help;
    bool required;
    int64_t fallback; /* the default of a flag or a number, scaled */
    int64_t min, max; /* a narrower range for a number, scaled, unless both are 0 */
} muster_setting;

/* MUSTER_SETTING("radius", MUSTER_LENGTH, "How far.", .required = true). A list ends with {0}. */
#define MUSTER_SETTING(...)                                                                        \
    { sizeof(muster_setting), __VA_ARGS__ }

bool muster_setting_given(const muster_call *call, const char *name);
/* A flag or a number. */
int64_t muster_setting_number(const muster_call *call, const char *name);
/* A name, a tag or a text; NULL if it wasn't given. */
const char *muster_setting_text(const muster_call *call, const char *name);
muster_point muster_setting_point(const muster_call *call, const char *name);
/* An item of a list; NULL past its end. */
const char *muster_setting_item(const muster_call *call, const char *name, size_t index);

/* The extension tables. Each begins with `about`, which MUSTER_ABOUT fills in. */

typedef enum {
    MUSTER_SOURCE = 1,
    MUSTER_FILTER,
    MUSTER_RESOLVER,
    MUSTER_CHECK,
    MUSTER_SCORER,
    MUSTER_ALLOCATOR,
    MUSTER_EXECUTOR,
    MUSTER_CAPACITY_POLICY,
    MUSTER_TEAM_POLICY,
} muster_kind;

typedef struct {
    size_t size; /* of the whole table */
    muster_kind kind;
    const char *name; /* its "type" in a scenario: lower-case letters, digits, '_' and '.' */
    const char *help;
    const muster_setting *settings; /* or NULL */
    /* Optional. Gives what is wrong with the settings, or NULL. It runs as they are read, when
     * there is no world, so it may use only the muster_setting_ functions. */
    const char *(*validate)(const muster_call *call);
} muster_extension;

/* .about = MUSTER_ABOUT(muster_filter, MUSTER_FILTER, "armed", "Units with ammunition.") */
#define MUSTER_ABOUT(table, ...)                                                                   \
    { sizeof(table), __VA_ARGS__ }

/* Fills a pool, and knows nothing of the other sources. With nothing to emit, it emits nothing. */
typedef struct {
    muster_extension about;
    void (*gather)(const muster_call *call, muster_pool *pool);
    bool targets_only; /* it can't be a unit source */
} muster_source;

typedef struct {
    size_t size;
    const char *actor;            /* an id, or NULL */
    const muster_point *location; /* or NULL */
    const char *source_tag;       /* or NULL for the source's */
    const char *const *tags;      /* ended by NULL; or NULL */
    int32_t score;
} muster_item;

/* Muster drops and records what is unknown, repeated or invalid. */
void muster_emit_actor(muster_pool *pool, const muster_actor *actor);
void muster_emit(muster_pool *pool, const muster_item *item);

enum {
    MUSTER_FOR_UNITS = 1,
    MUSTER_FOR_TARGETS = 2
};

typedef struct {
    muster_extension about;
    bool (*passes)(const muster_call *call, const muster_target *member);
    unsigned sides; /* MUSTER_FOR_UNITS, MUSTER_FOR_TARGETS, or both */
} muster_filter;

/* Chooses what an intent means to a unit, for one target or for none (NULL). It gives a command's
 * name and may set `*variant`; or gives NULL to leave it to the unit's next resolver. */
typedef struct {
    muster_extension about;
    const char *(*resolve)(const muster_call *call, const muster_actor *unit, const char *intent,
                           const muster_target *target, int64_t *variant);
} muster_resolver;

/* More requirements of a command, for manual requests and assignments alike, and on every tick that
 * it runs. Each is optional, and gives the reason that it fails, or NULL. */
typedef struct {
    muster_extension about;
    const char *(*cannot_obey)(const muster_call *call, const muster_actor *unit);
    const char *(*invalid_target)(const muster_call *call, const muster_actor *unit,
                                  const muster_actor *target);
} muster_check;

/* Adds to the `pair` term of a command's score. `target` is NULL for a pair with none. */
typedef struct {
    muster_extension about;
    int32_t (*score)(const muster_call *call, const muster_actor *unit,
                     const muster_target *target);
} muster_scorer;

/* Picks among a batch's candidates, which are in unit order and then target order. */
typedef struct {
    muster_extension about;
    void (*allocate)(const muster_call *call, muster_allocation *allocation);
} muster_allocator;

size_t muster_candidate_count(muster_allocation *allocation);
const muster_actor *muster_candidate_unit(muster_allocation *allocation, size_t candidate);
/* NULL if it has none. */
const muster_target *muster_candidate_target(muster_allocation *allocation, size_t candidate);
int32_t muster_candidate_score(muster_allocation *allocation, size_t candidate);
/* How many units use its target's bucket: other sessions', earlier batches' and the picks so far.
 */
int32_t muster_candidate_load(muster_allocation *allocation, size_t candidate);
/* Whether its unit is still free, and its bucket still has room. */
bool muster_candidate_open(muster_allocation *allocation, size_t candidate);
/* A pick that isn't open is refused, and recorded as a rejected commit. */
void muster_pick(muster_allocation *allocation, size_t candidate);

typedef enum {
    MUSTER_RUNNING,
    MUSTER_SUCCEEDED,
    MUSTER_FAILED
} muster_progress;

enum {
    MUSTER_TARGET_NONE = 1,
    MUSTER_TARGET_PASSIVE = 2,
    MUSTER_TARGET_ACTOR = 4,
    MUSTER_TARGET_LOCATION = 8,
    MUSTER_TARGET_DIRECTION = 16,
};

/* Runs a command. Each function is optional; with no `advance`, only the game's `complete` ends it.
 */
typedef struct {
    muster_extension about;
    bool (*start)(const muster_call *call, muster_step *step); /* false: `start_failed` */
    muster_progress (*advance)(const muster_call *call, muster_step *step); /* once a tick */
    /* Something else ended this very execution: undo what it still holds. */
    void (*cancel)(const muster_call *call, muster_step *step);
    unsigned targets; /* the MUSTER_TARGET_ types of command that it can run; 0 for all */
} muster_executor;

#define MUSTER_STATE_SLOTS 8

const muster_actor *muster_step_unit(const muster_step *step);
const muster_actor *muster_step_target(const muster_step *step);
bool muster_step_location(const muster_step *step, muster_point *out);
int64_t muster_step_execution(const muster_step *step);
/* The name of the session that issued it, or NULL if none did or that has ended. */
const char *muster_step_session(const muster_step *step);
/* This tick's time step; 0 in `start` and `cancel`. */
int64_t muster_step_time(const muster_step *step);
/* The execution's own numbers. They start at 0, and snapshots keep them. */
int64_t *muster_step_state(muster_step *step);
/* From the world's seed, with both ends included. */
int64_t muster_step_random(muster_step *step, int32_t low, int32_t high);
/* Walks toward a place at the unit's `speed`. It has succeeded within
 * `required_range`, or as near as the level lets it come. */
muster_progress muster_step_approach(muster_step *step, muster_point place);
/* For `return muster_step_fail(step, "jammed");`. */
muster_progress muster_step_fail(muster_step *step, const char *reason);

/* Each of these says whether it was done: a bad name, or one past a limit, is not. */
bool muster_step_move(muster_step *step, const muster_actor *actor, muster_point position);
bool muster_step_set_attribute(muster_step *step, const muster_actor *actor, const char *name,
                               int64_t value);
bool muster_step_set_tag(muster_step *step, const muster_actor *actor, const char *tag,
                         bool present);
bool muster_step_signal(muster_step *step, const char *name);

/* A limit is a number from 1, or one of these. */
enum {
    MUSTER_BLOCKED = 0,
    MUSTER_UNLIMITED = -1
};

/* Gives the limit of a free bucket. `proposed` is what `capacity.rules` and `default` say. */
typedef struct {
    muster_extension about;
    int32_t (*limit)(const muster_call *call, const muster_target *target, int32_t proposed);
} muster_capacity_policy;

/* Each is optional, and `proposed` is what Muster's own rules say. `team` gives a name, or NULL for
 * none. It is asked when an op changes the actor, and of every actor before executors and before
 * directors run. */
typedef struct {
    muster_extension about;
    const char *(*team)(const muster_call *call, const muster_actor *actor, const char *proposed);
    muster_attitude (*attitude)(const muster_call *call, const muster_actor *from,
                                const muster_actor *toward, muster_attitude proposed);
} muster_team_policy;

/* Reading the world. */

int64_t muster_tick(const muster_call *call);
int64_t muster_time(const muster_call *call);
/* The context of the session or director that is asking; NULL for checks, executors and teams. */
const muster_actor *muster_context(const muster_call *call);
/* In spawn order; NULL past the last. */
const muster_actor *muster_actor_at(const muster_call *call, size_t index);
const muster_actor *muster_find_actor(const muster_call *call, const char *id);
/* Not for a team policy's own `attitude`, which it would call again. */
muster_attitude muster_attitude_of(const muster_call *call, const muster_actor *from,
                                   const muster_actor *toward);
double muster_distance(muster_point a, muster_point b);

const char *muster_actor_id(const muster_actor *actor);
muster_point muster_actor_position(const muster_actor *actor);
/* Each may be NULL. */
const char *muster_actor_team(const muster_actor *actor);
const char *muster_actor_squad(const muster_actor *actor);
const char *muster_actor_role(const muster_actor *actor);
const char *muster_actor_command(const muster_actor *actor);
/* Having `A.B` satisfies `A`, in any ASCII case. */
bool muster_actor_has_tag(const muster_actor *actor, const char *tag);
/* 0 if it is missing. */
int64_t muster_actor_attribute(const muster_actor *actor, const char *name);

/* NULL for a bare location. */
const muster_actor *muster_target_actor(const muster_target *target);
/* Its location if it has one, else its actor's position. */
muster_point muster_target_place(const muster_target *target);
const char *muster_target_source_tag(const muster_target *target);
/* Its own tags and its actor's. */
bool muster_target_has_tag(const muster_target *target, const char *tag);

typedef enum {
    MUSTER_NO_SUCH_SESSION,
    MUSTER_REPLAN_DUE,
    MUSTER_REPLAN_DEFERRED
} muster_replan_result;

/* Makes a running session due. From inside any evaluation or commit that is deferred: it is
 * recorded, and the session is due on the next tick. */
muster_replan_result muster_replan(const muster_call *call, const char *session);

/* The plug-in itself. A world records the name and version of each that it uses, and replays only
 * with the same: change the version whenever any answer may change. */
typedef struct muster_plugin {
    size_t size;
    const char *name, *version;
    const muster_extension *const *extensions; /* each table's `about`, and then NULL */
} muster_plugin;

extern __attribute__((visibility("default"))) const muster_plugin muster_plugin_info;

#ifdef __cplusplus
}
#endif

#endif
