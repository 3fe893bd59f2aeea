/* libmuster: Muster's decisions inside a game. docs/library.md is its manual.
 *
 *     muster compile scenario.json -o scenario.bin
 *     cc game.c -lmuster -lm
 *
 * It uses no files, threads or clock. One thread at a time may use a world, and worlds share
 * nothing.
 *
 * A call that gives false or NULL leaves the world as it was, and muster_world_error says why.
 * Arguments are borrowed only for the call, unless it says otherwise. Text is UTF-8, ended by a
 * NUL. Lengths are in the scenario's own unit, and Z is up. A `wall_ms` is the time in milliseconds
 * since 1970 UTC, or 0 if the game doesn't know it; it goes on tapes, and decides nothing. */
#ifndef MUSTER_H
#define MUSTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct muster_world muster_world;
typedef struct muster_value muster_value; /* a result, an event, an actor, or a part of one */
struct muster_plugin;                     /* see muster_plugin.h */

typedef struct muster_vector {
    double x, y, z;
} muster_vector;

typedef struct muster_error {
    char code[64];     /* for programs, such as "unknown_key" */
    char message[640]; /* for people */
    char pointer[640]; /* a JSON pointer into the op, such as "/positions/orc/0"; or empty */
} muster_error;

/* Such as "0.1.0". */
const char *muster_version(void);

/* Memory. */

typedef struct muster_heap {
    /* As realloc and free, or both NULL for those. Memory must be aligned to 8 bytes. `size` is
     * never 0, and `release` is never given NULL. */
    void *(*reallocate)(void *memory, size_t size, void *context);
    void (*release)(void *memory, void *context);
    /* Called when `reallocate` gave NULL. It may free some of the game's memory and give true, to
     * have it tried again. Otherwise, or if this is NULL, the library calls abort(). */
    bool (*out_of_memory)(size_t size, void *context);
    void *context;
} muster_heap;

/* For the whole process, so call it while there is no world. It is called on each thread that uses
 * one. NULL goes back to realloc and free. False if only one of `reallocate` and `release` is
 * given. */
bool muster_set_heap(const muster_heap *heap);

/* Worlds. */

typedef struct muster_label {
    const char *key, *value;
} muster_label;

/* Begin with muster_default_world_def(). */
typedef struct muster_world_def {
    size_t size;      /* of this struct, which only ever grows at the end */
    const void *data; /* what `muster compile` wrote, a saved game, or any tape */
    size_t data_size;
    int64_t seed; /* in place of a compiled scenario's; or -1 to keep that */
    int64_t wall_ms;
    const muster_label *labels; /* added to those that `data` has, for its tapes */
    size_t label_count;
    const struct muster_plugin *const *plugins; /* each must outlive the world */
    size_t plugin_count;
} muster_world_def;

static inline muster_world_def muster_default_world_def(void) {
    muster_world_def def = {sizeof(muster_world_def), NULL, 0, -1, 0, NULL, 0, NULL, 0};
    return def;
}

/* From a compiled scenario, a world that has played tick 0, whose events are there to be read. From
 * a saved game or a tape, the world as it stood at the end of that. `error` may be NULL. */
muster_world *muster_world_create(const muster_world_def *def, muster_error *error);
/* It accepts NULL. */
void muster_world_destroy(muster_world *world);
/* Why the world's last failed call failed. */
const muster_error *muster_world_error(const muster_world *world);

/* Plays a tick of so many seconds, with the ops that were sent since the last. If it fails as
 * "over_budget", those ops are dropped, so that the next tick can be played. If it fails as
 * "world_broken", the world is lost, and only the tapes that it already has can be saved or taken.
 */
bool muster_world_tick(muster_world *world, double seconds, int64_t wall_ms);
/* Ends the world and its stream. If sessions run or a `report` waits, it first plays one last tick,
 * which stops them; so save before it. No other op may be waiting. */
bool muster_world_finish(muster_world *world, int64_t wall_ms);

/* The last tick's number, the game time in seconds, and the hash of all that has happened. */
int64_t muster_world_last_tick(const muster_world *world);
double muster_world_time(const muster_world *world);
uint64_t muster_world_hash(const muster_world *world);

/* A saved game, for muster_world_create: the world as of its last tick, with its scenario. The
 * bytes last until the world's next tick or save. */
const void *muster_world_save(muster_world *world, size_t *size);

/* Sending ops. Each is checked now, and applied by the next tick, whose results are in the same
 * order. docs/reference.md has every op, with its fields and the reasons for which it may be
 * rejected. */

/* `archetype` and `team` may be NULL. */
bool muster_send_spawn(muster_world *world, const char *id, const char *archetype, const char *team,
                       muster_vector position);
bool muster_send_despawn(muster_world *world, const char *id);
/* One `move` op, for so many actors. */
bool muster_send_move(muster_world *world, size_t count, const char *const *ids,
                      const muster_vector *positions);
/* Each of these three is an `update`. A NULL `target` is nobody. */
bool muster_send_attribute(muster_world *world, const char *id, const char *attribute,
                           double value);
bool muster_send_tag(muster_world *world, const char *id, const char *tag, bool present);
bool muster_send_aim(muster_world *world, const char *id, const char *target);
/* A player's order. `target` and `location` may be NULL. */
bool muster_send_issue(muster_world *world, const char *unit, const char *command,
                       const char *target, const muster_vector *location);
/* Ends the execution that a `command_started` event gave: as succeeded if `failure` is NULL, and
 * otherwise as failed for that reason. */
bool muster_send_complete(muster_world *world, const char *unit, int64_t execution,
                          const char *failure);
/* A `report` of one outcome, such as "won". */
bool muster_send_outcome(muster_world *world, const char *name, double value);
bool muster_send_signal(muster_world *world, const char *name);
bool muster_send_bookmark(muster_world *world, const char *text);

/* Any op, by name, with the fields that it has in JSON:
 *
 *     muster_op_begin(world, "update");
 *     muster_op_text(world, "id", "orc");
 *     muster_op_list(world, "add_tags");
 *     muster_op_text(world, NULL, "State.Stunned");
 *     muster_op_close(world);
 *     if (!muster_op_send(world)) ...
 *
 * `key` is NULL inside a list. A mistake is reported by muster_op_send. Beginning an op, or a
 * muster_send_ call, forgets one that was begun and not sent. */
void muster_op_begin(muster_world *world, const char *op);
void muster_op_text(muster_world *world, const char *key, const char *text); /* NULL is null */
void muster_op_number(muster_world *world, const char *key, double number);
void muster_op_flag(muster_world *world, const char *key, bool flag);
void muster_op_vector(muster_world *world, const char *key, muster_vector vector);
/* What follows is inside this, until muster_op_close. */
void muster_op_list(muster_world *world, const char *key);
void muster_op_object(muster_world *world, const char *key);
void muster_op_close(muster_world *world);
bool muster_op_send(muster_world *world);

/* Reading. Values have the fields that they have in the daemon's JSON. */

/* Lists, of the last tick: a result for each op that was sent, and the events in the order that
 * they happened. They last until the next call to tick or finish, and are empty if that fails. */
const muster_value *muster_world_results(muster_world *world);
const muster_value *muster_world_events(muster_world *world);
/* An actor, dead or alive, or NULL once it is despawned; and a list of them all, in spawn order.
 * Either lasts until the next call to one of the two, to tick or to finish. */
const muster_value *muster_world_actor(muster_world *world, const char *id);
const muster_value *muster_world_actors(muster_world *world);

typedef enum muster_value_kind {
    MUSTER_VALUE_NULL,
    MUSTER_VALUE_FLAG,
    MUSTER_VALUE_NUMBER,
    MUSTER_VALUE_TEXT,
    MUSTER_VALUE_LIST,
    MUSTER_VALUE_OBJECT
} muster_value_kind;

/* All of these accept NULL, which is what a missing member gives, and take it for null. */
muster_value_kind muster_value_kind_of(const muster_value *value);
/* The members of a list or an object. */
size_t muster_value_count(const muster_value *value);
const muster_value *muster_value_at(const muster_value *value, size_t index);
const muster_value *muster_value_get(const muster_value *value, const char *key);
/* What a member of an object is under, or NULL. */
const char *muster_value_key(const muster_value *value);

/* The member under `key`, or with NULL the value itself. One of another kind gives NULL, 0 or
 * false. */
const char *muster_value_text(const muster_value *value, const char *key);
double muster_value_number(const muster_value *value, const char *key);
bool muster_value_flag(const muster_value *value, const char *key);
/* Says whether it is a point. If not, `*out` is left alone. */
bool muster_value_vector(const muster_value *value, const char *key, muster_vector *out);
/* Whether it is that text: muster_value_is(event, "type", "command_started"). */
bool muster_value_is(const muster_value *value, const char *key, const char *text);

/* Tapes: what the world was given, from which `muster import` rebuilds all that it decided. A world
 * may have a ring, a stream, or both. Each begins after the last tick; or with tick 0, if that was
 * the last.
 */

/* Keeps the latest ticks in about so many bytes, up to 1 GiB, in place of any ring that it had. 0
 * keeps none. */
bool muster_tape_keep(muster_world *world, size_t size);
/* What the ring holds, as a whole tape. The bytes last until the world's next tick or save. */
const void *muster_tape_save(muster_world *world, size_t *size);

/* Begins a tape whose bytes are to be taken as they are made, in place of any stream that it had.
 */
bool muster_tape_stream(muster_world *world);
/* Ends the stream, so that it isn't taken to have been cut short. Take its last bytes after this.
 */
bool muster_tape_end(muster_world *world);
/* The stream's bytes since the last take. There may be none, but it is NULL only if it fails. They
 * last until the world's next call of a muster_tape_ function, tick or finish. With 256 MiB
 * untaken, ticks fail as "tape_not_taken". */
const void *muster_tape_take(muster_world *world, size_t *size);

#ifdef __cplusplus
}
#endif

#endif
