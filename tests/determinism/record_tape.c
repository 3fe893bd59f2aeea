/* usage: record_tape SCENARIO TICKS TAPE
 *
 * Reads a scenario, bakes it, and plays it onto a tape, with a new stretch now and then. It prints
 * the last hash. */
#include "engine/state/state.h"
#include "format/shape_json.h"
#include "host/expand.h"
#include "tape/tape_writer.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    STRETCH_TICKS = 97
};

static status play(world *world, int64_t ticks, tape_writer *tape, error *error) {
    tape_writer_stretch(tape, (tape_entry){-1});
    while (world->tick < ticks) {
        tick_input input = {.dt = world->tick < 0 ? 0 : world->settings.tick_seconds};
        const tick_facts *facts;
        arena baked = {0};
        buffer encoded = {0};
        status status = expand_tick(world, &input, &baked, error);
        shape_encode(&encoded, &tick_input_shape, &input);
        if (!status && !(status = world_tick(world, buffer_bytes(&encoded), &facts, error)))
            tape_writer_tick(tape,
                             (tape_entry){world->tick, 0, world->hash, buffer_bytes(&encoded)});
        array_free(encoded);
        arena_free(&baked);
        TRY(status);
        if (world->tick % STRETCH_TICKS == 0 || world->tick == ticks)
            tape_writer_snapshot(tape, world, 0);
    }
    tape_writer_end(tape, false);
    printf("%016" PRIx64 "\n", world->hash);
    return STATUS_OK;
}

int main(int count, char **words) {
    json_setup();
    json_t *json = count == 4 ? json_load_file(words[1], 0, NULL) : NULL;
    document read = {0};
    scenario given;
    buffer encoded = {0};
    tape_writer *tape = NULL;
    world *world = NULL;
    error error = {.message = "usage: record_tape SCENARIO TICKS TAPE"};
    bool failed = !json || shape_read(json, document_home(&read), &scenario_shape, &given, &error);
    if (!failed) {
        shape_encode(&encoded, &scenario_shape, &given);
        tape = tape_writer_create(&(tape_header){buffer_bytes(&encoded), RULES_VERSION}, 0);
        failed = world_create(buffer_bytes(&encoded), RULES_VERSION, NULL, &world, &error) ||
                 play(world, strtol(words[2], NULL, 10), tape, &error);
    }
    FILE *file = failed ? NULL : memory_checked(fopen(words[3], "wb"));
    if (file) {
        fwrite(tape_writer_output(tape)->items, 1, tape_writer_output(tape)->count, file);
        fclose(file);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    world_destroy(world);
    tape_writer_destroy(tape);
    array_free(encoded);
    document_free(&read);
    json_decref(json);
    return failed;
}
