/* `muster compile`: checks a scenario, bakes its level, and writes what libmuster starts from. */
#include "cli/level_file.h"
#include "cli/output_file.h"
#include "engine/state/state.h"
#include "host/expand.h"
#include "host/scenario_file.h"
#include "os/log.h"
#include "tape/tape_writer.h"

/* It is a tape of tick 0, with no time in it, so one scenario always gives the same bytes. */
static status record_tick_0(const scenario *given, const extensions *plugins, tape_writer **out,
                            error *error) {
    buffer encoded = {0}, input = {0};
    world *trial = NULL;
    const tick_facts *facts;
    shape_encode(&encoded, &scenario_shape, given);
    tape_header header = {buffer_bytes(&encoded), RULES_VERSION, given->labels};
    status status = world_create(header.scenario, header.rules, plugins, &trial, error);
    if (!status && !(status = expand_and_begin(trial, &input, &facts, error))) {
        *out = tape_writer_create(&header, 0);
        tape_writer_stretch(*out, (tape_entry){-1});
        if (!tape_writer_tick(*out, (tape_entry){0, 0, facts->hash, buffer_bytes(&input)}))
            status = FAIL(error, STATUS_TOO_LARGE, "too_large", "its baked level is over 256 MiB");
        tape_writer_end(*out, false);
    }
    world_destroy(trial);
    array_free(encoded);
    array_free(input);
    return status;
}

static status compile(const char *path, const extensions *plugins, tape_writer **out,
                      error *error) {
    json_t *json;
    TRY(cli_read_scenario(path, &json, error));
    document read = {.extensions = plugins};
    scenario given;
    status status = scenario_read(json, &read, &given, error);
    if (!status && !(status = script_check_unbaked(&given.script, error)))
        status = record_tick_0(&given, plugins, out, error);
    document_free(&read);
    json_decref(json);
    return status;
}

static status save(const char *path, bytes compiled, error *error) {
    output_file output;
    status status = output_open(&output, path, error);
    return output_close(&output, status ? status : output_write(&output, compiled, error), error);
}

static int run(const arguments *given) {
    const char *misuse = output_misuse(given), *path = given->operands.items[0];
    if (!misuse && output_replaces(given, path))
        misuse = "-o names the scenario itself";
    if (!misuse && level_file_is_geometry(given->texts[FLAG_OUTPUT]))
        misuse = "-o names a level's file, as it ends in .map or .obj";
    if (misuse) {
        log_line("%s. See `muster compile --help`.", misuse);
        return EXIT_BAD_INPUT;
    }
    tape_writer *made = NULL;
    error error;
    int exit_status = EXIT_SUCCESS;
    if (compile(path, &given->plugins, &made, &error))
        exit_status = cli_fail(path, &error);
    else if (save(given->texts[FLAG_OUTPUT], buffer_bytes(tape_writer_output(made)), &error))
        exit_status = cli_fail(NULL, &error);
    tape_writer_destroy(made);
    return exit_status;
}

const subcommand compile_command = {
    .name = "compile",
    .operands = " SCENARIO",
    .summary = "Check a scenario and bake its level, for a game that uses the library",
    .examples = "muster compile scenario.json -o scenario.bin",
    .flags = TAKES(PLUGIN) | TAKES(OUTPUT),
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
