#include "tape/tape_play.h"

#include "engine/state/state.h"

#include <inttypes.h>

/* Its checksums were right, so this isn't the store's damage but what the tape's maker wrote. */
static status blame_tape(status status, error *error) {
    if (status != STATUS_DAMAGED)
        return status;
    return REFUSE(error, "damaged_tape", "the tape is damaged, or from a later Muster: %s",
                  error->message);
}

status tape_play_first(const tape_header *header, tape_entry stretch, const extensions *extensions,
                       world **out, error *error) {
    TRY(blame_tape(stretch.tick < 0
                       ? world_create(header->scenario, header->rules, extensions, out, error)
                       : world_restore(header->scenario, header->rules, stretch.content, extensions,
                                       out, error),
                   error));
    if ((*out)->tick == stretch.tick)
        return STATUS_OK;
    world_destroy(*out);
    *out = NULL;
    return REFUSE(error, "damaged_tape", "the tape is damaged: its snapshot is another tick's");
}

status tape_play_stretch(const world *world, tape_entry stretch, error *error) {
    buffer snapshot = {0};
    world_snapshot(world, &snapshot);
    bool same = bytes_equal(buffer_bytes(&snapshot), stretch.content);
    array_free(snapshot);
    return same ? STATUS_OK
                : REFUSE(error, TAPE_DIVERGED,
                         "the tape diverges after tick %" PRId64
                         ": its snapshot isn't what its ticks give here",
                         stretch.tick);
}

status tape_play_tick(world *world, tape_entry tick, error *error) {
    const tick_facts *facts;
    TRY(blame_tape(world_tick_again(world, tick.content, &facts, error), error));
    if (facts->hash == tick.hash)
        return STATUS_OK;
    return REFUSE(error, TAPE_DIVERGED,
                  "the tape diverges at tick %" PRId64 ": it has the hash %016" PRIx64
                  ", and playing it here gives %016" PRIx64,
                  tick.tick, tick.hash, facts->hash);
}
