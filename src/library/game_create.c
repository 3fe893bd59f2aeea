/* Making a world from a tape's bytes, and destroying it. */
#include "engine/tick/plugin_tables.h"
#include "library/game_world.h"
#include "schema/shape_read.h"
#include "tape/tape_play.h"
#include "tape/tape_reader.h"

#include <inttypes.h>

const char *muster_version(void) {
    return PACKAGE_VERSION;
}

static status check_def(const muster_world_def *def, error *error) {
    if (!def || def->size != sizeof *def)
        return REFUSE(error, "bad_def",
                      "begin with muster_default_world_def(), from this library's muster.h");
    if (!def->data || (def->label_count && !def->labels) || (def->plugin_count && !def->plugins))
        return REFUSE(error, "bad_def", "the def's `%s` is NULL",
                      !def->data                         ? "data"
                      : def->label_count && !def->labels ? "labels"
                                                         : "plugins");
    if (def->seed < -1 || def->seed > WHOLE_MAX)
        return REFUSE(error, "out_of_range", "expected a seed from 0 to %" PRId64 ", or -1",
                      WHOLE_MAX);
    return game_world_check_wall(def->wall_ms, error);
}

static bool gives_label(const muster_world_def *def, const name *key) {
    for (size_t i = 0; i < def->label_count; i++)
        if (text_equal(def->labels[i].key, key->text))
            return true;
    return false;
}

static status take_labels(muster_world *game, const muster_world_def *def, const label_list *had,
                          error *error) {
    const datum *drafted;
    TRY(shape_check_count(&labels_shape, def->label_count, error));
    draft_begin(&game->draft);
    EACH (kept, *had)
        if (!gives_label(def, kept->key))
            muster_op_text(game, kept->key->text, kept->value->text);
    for (size_t i = 0; i < def->label_count; i++)
        muster_op_text(game, def->labels[i].key, def->labels[i].value);
    TRY(draft_finish(&game->draft, &drafted, error));
    return shape_read_datum(drafted, 0, (shape_home){&game->header_arena, &game->header_names},
                            &labels_shape, &game->header.labels, error);
}

static status take_scenario(muster_world *game, bytes given, int64_t seed, error *error) {
    buffer reseeded = {0};
    if (seed >= 0) {
        world *trial;
        TRY(tape_play_first(&(tape_header){given, game->header.rules}, (tape_entry){-1},
                            &game->plugins, &trial, error));
        trial->scenario->seed = seed;
        shape_encode(&reseeded, &scenario_shape, trial->scenario);
        world_destroy(trial);
        given = buffer_bytes(&reseeded);
    }
    game->header.scenario =
        (bytes){arena_copy(&game->header_arena, given.data, given.size, 1), given.size};
    array_free(reseeded);
    return STATUS_OK;
}

static status take_record(muster_world *game, const muster_world_def *def,
                          const tape_reader *reader, tape_entry entry, error *error) {
    const tick_facts *facts;
    if (def->seed >= 0 && (entry.tick > 0 || (reader->last == TAPE_STRETCH && entry.tick == 0)))
        return REFUSE(error, "bad_def", "only a compiled scenario can be given another seed");
    switch (reader->last) {
    case TAPE_HEADER:
        game->header.rules = reader->header.rules;
        TRY(error_within(error, take_labels(game, def, &reader->header.labels, error), "labels"));
        return take_scenario(game, reader->header.scenario, def->seed, error);
    case TAPE_STRETCH:
        return game->engine
                   ? tape_play_stretch(game->engine, entry, error)
                   : tape_play_first(&game->header, entry, &game->plugins, &game->engine, error);
    case TAPE_TICK:
        if (entry.tick)
            world_shed_names(&game->engine, &game->rewind.names);
        TRY(def->seed >= 0 ? world_tick(game->engine, entry.content, &facts, error)
                           : tape_play_tick(game->engine, entry, error));
        if ((game->has_reply = entry.tick == 0))
            rewind_note(&game->rewind, game->engine, entry.content);
        return STATUS_OK;
    default:
        return STATUS_OK;
    }
}

/* After a power cut, a file may have its length and not its last bytes. */
static bool is_all_zeros(bytes rest) {
    for (size_t i = 0; i < rest.size; i++)
        if (rest.data[i])
            return false;
    return true;
}

/* A tape that was cut short will do, but not a scenario or a saved game that lacks its one entry.
 */
static status play_data(muster_world *game, const muster_world_def *def, tape_reader *reader,
                        error *error) {
    bytes rest = {def->data, def->data_size};
    for (;;) {
        tape_record_kind kind;
        tape_entry entry;
        status status = tape_read(reader, &rest, &kind, &entry, error);
        if (status ? reader->last && is_all_zeros(rest) : !kind)
            break;
        TRY(status);
        TRY(take_record(game, def, reader, entry, error));
    }
    if (!game->engine || game->engine->tick < 0)
        return REFUSE(error, "cut_short", "the data is cut short, at %zu bytes", def->data_size);
    if (!game->has_reply)
        rewind_mark(&game->rewind, game->engine);
    return STATUS_OK;
}

static status fill(muster_world *game, const muster_world_def *def, error *error) {
    TRY(check_def(def, error));
    for (size_t i = 0; i < def->plugin_count; i++)
        TRY(plugins_add(&game->plugins, def->plugins[i], error));
    game->wall_ms = def->wall_ms;
    tape_reader reader = {0};
    status status = play_data(game, def, &reader, error);
    tape_reader_free(&reader);
    return status;
}

muster_world *muster_world_create(const muster_world_def *def, muster_error *failure) {
    muster_world *game = NEW(muster_world);
    error error;
    if (game_world_report(game, fill(game, def, &error), &error))
        return game;
    if (failure)
        *failure = game->error;
    muster_world_destroy(game);
    return NULL;
}

void muster_world_destroy(muster_world *world) {
    if (!world)
        return;
    world_destroy(world->engine);
    plugins_free(&world->plugins);
    rewind_free(&world->rewind);
    draft_free(&world->draft);
    tape_writer_destroy(world->ring);
    tape_writer_destroy(world->stream);
    names_free(&world->header_names);
    names_free(&world->op_names);
    arena_free(&world->header_arena);
    arena_free(&world->op_arena);
    arena_free(&world->reply_arena);
    arena_free(&world->actor_arena);
    array_free(world->ops);
    array_free(world->input);
    array_free(world->saved);
    memory_free(world);
}
