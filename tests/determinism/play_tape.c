/* usage: play_tape <TAPE
 *
 * Plays what record_tape wrote, with the engine and no other library, and prints the last hash and
 * that of the last snapshot. Now and then it swaps the world for its own snapshot. */
#include "base/hash.h"
#include "engine/state/state.h"
#include "engine/tick/world.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    SWAP_TICKS = 97
};

static status play(decoder tape, world **world, buffer *snapshot, error *error) {
    bytes scenario = get_bytes(&tape);
    TRY(world_create(scenario, RULES_VERSION, NULL, world, error));
    while (tape.rest.size) {
        const tick_facts *facts;
        TRY(world_tick(*world, get_bytes(&tape), &facts, error));
        if (facts->tick % SWAP_TICKS && tape.rest.size)
            continue;
        snapshot->count = 0;
        world_snapshot(*world, snapshot);
        world_destroy(*world);
        *world = NULL;
        TRY(world_restore(scenario, RULES_VERSION, buffer_bytes(snapshot), NULL, world, error));
    }
    printf("%016" PRIx64 " %016" PRIx64 "\n", (*world)->hash,
           hash_bytes(snapshot->items, snapshot->count, 0));
    return STATUS_OK;
}

int main(void) {
    buffer tape = {0}, snapshot = {0};
    for (int byte; (byte = getchar()) != EOF;)
        array_push(tape, (uint8_t)byte);
    world *world = NULL;
    error error;
    status status = play((decoder){.rest = buffer_bytes(&tape)}, &world, &snapshot, &error);
    if (status)
        fprintf(stderr, "%s\n", error.message);
    world_destroy(world);
    array_free(tape);
    array_free(snapshot);
    return status != STATUS_OK;
}
