/* A world's ring, its stream and its saved games, which are all tapes. */
#include "library/game_world.h"

enum {
    RING_MAX_BYTES = 1 << 30,
    UNTAKEN_MAX_BYTES = 256 << 20,
};

static bool refuse(muster_world *game, const char *code, const char *message) {
    error error;
    return game_world_report(game, REFUSE(&error, code, "%s", message), &error);
}

static void add_tick(const muster_world *game, tape_writer *writer, bytes input) {
    tape_writer_tick(writer,
                     (tape_entry){game->engine->tick, game->wall_ms, game->engine->hash, input});
}

/* NULL if the world is broken or too large. */
static tape_writer *begin(muster_world *game, size_t ring_bytes, bool with_tick_0) {
    error error;
    if (!game_world_report(game, game_world_check_sound(game, &error), &error))
        return NULL;
    tape_writer *writer = tape_writer_create(&game->header, ring_bytes);
    if (with_tick_0 && game->engine->tick == 0 && !game->rewind.snapshot.count) {
        tape_writer_stretch(writer, (tape_entry){-1, game->wall_ms});
        add_tick(game, writer, get_bytes(&(decoder){buffer_bytes(&game->rewind.inputs)}));
    } else if (!tape_writer_snapshot(writer, game->engine, game->wall_ms)) {
        refuse(game, "too_large", "the world's state is over the 256 MiB that a tape can hold");
        tape_writer_destroy(writer);
        return NULL;
    }
    return writer;
}

status game_tapes_check_room(const muster_world *game, error *error) {
    if (!game->stream || game->stream_ended ||
        tape_writer_output(game->stream)->count < UNTAKEN_MAX_BYTES)
        return STATUS_OK;
    return REFUSE(error, "tape_not_taken",
                  "256 MiB of the stream wait to be taken; call muster_tape_take");
}

void game_tapes_add(muster_world *game, bytes input) {
    tape_writer *writers[] = {game->ring, game->stream_ended ? NULL : game->stream};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        if (writers[i])
            add_tick(game, writers[i], input);
        if (writers[i] && tape_writer_wants_stretch(writers[i]))
            tape_writer_snapshot(writers[i], game->engine, game->wall_ms);
    }
}

static const void *give(const buffer *made, size_t *size) {
    if (size)
        *size = made ? made->count : 0;
    return made ? made->items : NULL;
}

static const void *save(muster_world *game, const tape_writer *ring, size_t *size) {
    if (!ring)
        return give(NULL, size);
    array_free(game->saved);
    tape_writer_save(ring, !game->finished, &game->saved);
    return give(&game->saved, size);
}

const void *muster_world_save(muster_world *world, size_t *size) {
    tape_writer *ring = begin(world, RING_MAX_BYTES, false);
    const void *saved = save(world, ring, size);
    tape_writer_destroy(ring);
    return saved;
}

bool muster_tape_keep(muster_world *world, size_t size) {
    if (size > RING_MAX_BYTES)
        return refuse(world, "out_of_range", "the limit of a ring is 1 GiB");
    tape_writer *ring = size ? begin(world, size, true) : NULL;
    if (size && !ring)
        return false;
    tape_writer_destroy(world->ring);
    world->ring = ring;
    return true;
}

const void *muster_tape_save(muster_world *world, size_t *size) {
    if (!world->ring)
        refuse(world, "no_tape", "the world keeps no ring; call muster_tape_keep first");
    return save(world, world->ring, size);
}

bool muster_tape_stream(muster_world *world) {
    tape_writer *stream = begin(world, 0, true);
    if (!stream)
        return false;
    tape_writer_destroy(world->stream);
    world->stream = stream;
    world->stream_ended = false;
    return true;
}

static bool has_stream(muster_world *game) {
    return game->stream ||
           refuse(game, "no_tape", "the world has no stream; call muster_tape_stream first");
}

bool muster_tape_end(muster_world *world) {
    if (!has_stream(world))
        return false;
    if (!world->stream_ended)
        tape_writer_end(world->stream, false);
    world->stream_ended = true;
    return true;
}

const void *muster_tape_take(muster_world *world, size_t *size) {
    buffer *made = has_stream(world) ? tape_writer_output(world->stream) : NULL;
    const void *taken = give(made, size);
    if (made)
        made->count = 0;
    return taken;
}
