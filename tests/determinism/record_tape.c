/* usage: record_tape SCENARIO TICKS TAPE
 *
 * Reads a scenario, bakes it and plays it. It prints the last hash, and writes all that the engine
 * was given: the scenario's bytes, and then each tick's. */
#include "engine/state/state.h"
#include "engine/tick/scenario.h"
#include "engine/tick/world.h"
#include "format/shape_json.h"
#include "host/expand.h"

#include <inttypes.h>
#include <stdio.h>

static status play(world *world, int64_t ticks, buffer *tape, error *error) {
    while (world->tick < ticks) {
        tick_input input = {.dt = world->tick < 0 ? 0 : world->settings.tick_seconds};
        const tick_facts *facts;
        arena baked = {0};
        buffer encoded = {0};
        status status = expand_tick(world, &input, &baked, error);
        shape_encode(&encoded, &tick_input_shape, &input);
        put_bytes(tape, buffer_bytes(&encoded));
        if (!status)
            status = world_tick(world, buffer_bytes(&encoded), &facts, error);
        array_free(encoded);
        arena_free(&baked);
        TRY(status);
    }
    printf("%016" PRIx64 "\n", world->hash);
    return STATUS_OK;
}

int main(int count, char **words) {
    json_setup();
    json_t *json = count == 4 ? json_load_file(words[1], 0, NULL) : NULL;
    document read = {0};
    scenario given;
    buffer encoded = {0}, tape = {0};
    world *world = NULL;
    error error = {.message = "usage: record_tape SCENARIO TICKS TAPE"};
    bool failed = !json || shape_read(json, document_home(&read), &scenario_shape, &given, &error);
    if (!failed) {
        shape_encode(&encoded, &scenario_shape, &given);
        put_bytes(&tape, buffer_bytes(&encoded));
        failed = world_create(buffer_bytes(&encoded), RULES_VERSION, NULL, &world, &error) ||
                 play(world, strtol(words[2], NULL, 10), &tape, &error);
    }
    FILE *file = failed ? NULL : memory_checked(fopen(words[3], "wb"));
    if (file) {
        fwrite(tape.items, 1, tape.count, file);
        fclose(file);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    world_destroy(world);
    array_free(encoded);
    array_free(tape);
    document_free(&read);
    json_decref(json);
    return failed;
}
