/* usage: play_tape <TAPE
 *
 * Plays what record_tape wrote, with the engine and no other library, and prints the last hash and
 * that of the last snapshot. At each stretch it swaps the world for its own snapshot. */
#include "base/hash.h"
#include "engine/state/state.h"
#include "tape/tape_play.h"
#include "tape/tape_reader.h"

#include <inttypes.h>
#include <stdio.h>

static status play(tape_reader *reader, bytes rest, world **world, error *error) {
    uint64_t snapshot_hash = 0;
    while (reader->last != TAPE_END) {
        tape_record_kind kind;
        tape_entry entry;
        TRY(tape_read(reader, &rest, &kind, &entry, error));
        if (!kind)
            return REFUSE(error, "cut_short", "the tape is cut short");
        if (kind == TAPE_TICK)
            TRY(tape_play_tick(*world, entry, error));
        if (kind != TAPE_STRETCH)
            continue;
        if (*world)
            TRY(tape_play_stretch(*world, entry, error));
        snapshot_hash = hash_bytes(entry.content.data, entry.content.size, 0);
        world_destroy(*world);
        *world = NULL;
        TRY(tape_play_first(&reader->header, entry, NULL, world, error));
    }
    printf("%016" PRIx64 " %016" PRIx64 "\n", *world ? (*world)->hash : 0, snapshot_hash);
    return STATUS_OK;
}

int main(void) {
    buffer tape = {0};
    for (int byte; (byte = getchar()) != EOF;)
        array_push(tape, (uint8_t)byte);
    tape_reader reader = {0};
    world *world = NULL;
    error error;
    status status = play(&reader, buffer_bytes(&tape), &world, &error);
    if (status)
        fprintf(stderr, "%s\n", error.message);
    world_destroy(world);
    tape_reader_free(&reader);
    array_free(tape);
    return status != STATUS_OK;
}
