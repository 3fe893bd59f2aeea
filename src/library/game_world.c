/* Ticking a game's world. */
#include "library/game_world.h"

#include "engine/tactics/obstacles.h"
#include "schema/shape_read.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    SPARE_OP_NAMES = 4096
};

bool game_world_report(muster_world *game, status status, const error *cause) {
    if (!status)
        return true;
    snprintf(game->error.code, sizeof game->error.code, "%s", cause->code);
    snprintf(game->error.message, sizeof game->error.message, "%s", cause->message);
    snprintf(game->error.pointer, sizeof game->error.pointer, "%s", cause->pointer);
    return false;
}

const muster_error *muster_world_error(const muster_world *world) {
    return &world->error;
}

status game_world_check_wall(int64_t wall_ms, error *error) {
    if (wall_ms >= INT64_C(1000000000) && wall_ms < INT64_C(10000000000))
        return REFUSE(error, "out_of_range",
                      "expected a wall_ms in milliseconds since 1970; %" PRId64
                      " seems to be in seconds, so multiply it by 1000",
                      wall_ms);
    if (wall_ms >= 0 && wall_ms <= TAPE_WALL_MAX_MS)
        return STATUS_OK;
    return REFUSE(error, "out_of_range",
                  "expected a wall_ms in milliseconds since 1970, or 0; got %" PRId64, wall_ms);
}

status game_world_check_sound(const muster_world *game, error *error) {
    return game->broken ? REFUSE(error, "world_broken",
                                 "a failed tick couldn't be undone; load a saved game or a tape")
                        : STATUS_OK;
}

status game_world_check_open(const muster_world *game, error *error) {
    TRY(game_world_check_sound(game, error));
    return game->finished ? REFUSE(error, "world_finished", "the world is finished") : STATUS_OK;
}

/* The names are kept while they are likely to come again, so that a steady tick allocates nothing.
 */
static void forget_ops(muster_world *game) {
    game->ops.count = 0;
    game->op_bytes = 0;
    arena_reset(&game->op_arena);
    if (game->op_names.all.count > 2 * (size_t)game->engine->actors.count + SPARE_OP_NAMES)
        names_free(&game->op_names);
}

static void forget_reply(muster_world *game) {
    game->has_reply = false;
    game->results = game->events = NULL;
    arena_reset(&game->reply_arena);
}

/* A compiled scenario has no such script, but a tape from a store may. */
static status check_script(const world *engine, error *error) {
    script_cursor ahead = *engine->script;
    for (const script_entry *entry; (entry = script_next(&ahead, engine->tick + 1));)
        EACH (op, entry->ops)
            if (obstacles_concern(op))
                return REFUSE(error, "needs_baker",
                              "the script's %s needs the baker, which only the daemon has",
                              op->shape->name);
    return STATUS_OK;
}

/* `failure` is the tick's, and stands if the tick can be undone. */
static status undo(muster_world *game, uint64_t hash, error *failure) {
    error cause;
    if (!rewind_world(&game->rewind, &game->header, hash, &game->engine, &cause))
        return failure->status;
    game->broken = true;
    return FAIL(failure, STATUS_FAILED, "world_broken",
                "a tick failed as %s, and couldn't be undone: %s", failure->code, cause.message);
}

static status play(muster_world *game, tick_input input, int64_t wall_ms, error *error) {
    const tick_facts *facts;
    TRY(game_world_check_open(game, error));
    TRY(game_world_check_wall(wall_ms, error));
    if (input.finish && !game->ops.count && !game->engine->sessions.count)
        return STATUS_OK; /* as in the daemon, there is no tick with nothing to do */
    TRY(game_tapes_check_room(game, error));
    if (!input.finish)
        TRY(check_script(game->engine, error));
    array_free(game->saved);
    rewind_tend(&game->rewind, &game->engine);
    game->input.count = 0;
    input.ops = (op_list){game->ops.items, game->ops.count};
    shape_encode(&game->input, &tick_input_shape, &input);
    forget_ops(game);
    bytes encoded = buffer_bytes(&game->input);
    uint64_t hash = game->engine->hash;
    if (world_tick(game->engine, encoded, &facts, error))
        return undo(game, hash, error);
    game->has_reply = true;
    game->wall_ms = wall_ms;
    rewind_note(&game->rewind, game->engine, encoded);
    game_tapes_add(game, encoded);
    return STATUS_OK;
}

bool muster_world_tick(muster_world *world, double seconds, int64_t wall_ms) {
    tick_input input = {0};
    error error;
    forget_reply(world);
    status status =
        shape_read_datum(&(datum){DATUM_NUMBER, .number = seconds}, 0, (shape_home){0},
                         shape_field(&tick_input_shape, "dt")->shape, &input.dt, &error);
    if (!error_within(&error, status, "dt"))
        status = play(world, input, wall_ms, &error);
    return game_world_report(world, status, &error);
}

bool muster_world_finish(muster_world *world, int64_t wall_ms) {
    error error;
    forget_reply(world);
    bool waiting = false;
    EACH (op, world->ops)
        waiting |= op->shape != &report_op.shape;
    status status = waiting
                        ? REFUSE(&error, "ops_waiting", "ops were sent; play a tick for them first")
                        : play(world, (tick_input){.finish = true}, wall_ms, &error);
    world->finished |= !status;
    if (!status && world->stream)
        muster_tape_end(world);
    return game_world_report(world, status, &error);
}

int64_t muster_world_last_tick(const muster_world *world) {
    return world->engine->tick;
}

double muster_world_time(const muster_world *world) {
    return (double)world->engine->time_us / TIME_SCALE;
}

uint64_t muster_world_hash(const muster_world *world) {
    return world->engine->hash;
}
