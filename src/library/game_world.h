/* A world as muster.h gives it: the engine's, and what the daemon would otherwise do for it. */
#pragma once

#include "engine/state/state.h"
#include "engine/tick/ops.h"
#include "library/draft.h"
#include "library/rewind.h"
#include "muster.h"
#include "schema/extension.h"
#include "tape/tape_writer.h"

struct muster_world {
    world *engine;
    extensions plugins;
    rewind_point rewind;
    int64_t wall_ms; /* of the last tick */
    bool finished;
    bool broken; /* a failed tick couldn't be undone, so `engine` is part of the way through it */
    muster_error error;

    /* What its tapes and saves begin with, and where that lives. */
    tape_header header;
    arena header_arena;
    names header_names;

    /* The next tick's ops, and where they live. */
    draft draft;
    ARRAY(choice) ops;
    arena op_arena;
    names op_names;
    size_t op_bytes; /* as drafted */
    buffer input;

    tape_writer *ring, *stream;
    bool stream_ended;
    buffer saved; /* that the game was last given */

    /* What the game reads, which is made when it asks. */
    bool has_reply;
    const datum *results, *events;
    arena reply_arena, actor_arena;
};

/* Notes a failure for muster_world_error, and says whether there was none. */
bool game_world_report(muster_world *game, status status, const error *cause);
status game_world_check_wall(int64_t wall_ms, error *error);
/* Refuses a world that is broken; and one that is broken or finished. */
status game_world_check_sound(const muster_world *game, error *error);
status game_world_check_open(const muster_world *game, error *error);

/* game_tapes.c: refuses a tick that the stream has no room for; and adds one that was played. */
status game_tapes_check_room(const muster_world *game, error *error);
void game_tapes_add(muster_world *game, bytes input);
