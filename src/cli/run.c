/* `muster run`: plays a scenario at full speed, and records it. */
#include "cli/cli.h"
#include "engine/world/scenario.h"
#include "format/shape_json.h"
#include "history/history.h"

#include <inttypes.h>

/* The scenario is checked before the store is opened, so that a bad one changes nothing. */
static status read_scenario(const arguments *given, json_t **out, int64_t *ticks, error *error) {
    TRY(cli_read_json(given->operands.items[0], out, error));
    if (given->texts[FLAG_SEED])
        json_object_set_new(*out, "seed", json_integer(given->numbers[FLAG_SEED]));
    document read = {.extensions = &given->plugins};
    scenario checked;
    status status = shape_read(*out, document_home(&read), &scenario_shape, &checked, error);
    document_free(&read);
    *ticks = given->texts[FLAG_TICKS] ? given->numbers[FLAG_TICKS] : checked.ticks;
    if (!status && !given->texts[FLAG_TICKS] && !checked.has_ticks)
        return REFUSE(error, "missing_key",
                      "it doesn't say how long to play: give it \"ticks\", or use --ticks N");
    return status;
}

static status play(host *host, const json_t *scenario, int64_t ticks, json_t **row, error *error) {
    int64_t world;
    TRY(host_create_world(host, scenario, &world, error));
    for (int64_t tick = 0; tick < ticks; cli_progress(tick, ticks))
        TRY(host_advance(host, world, ticks, &tick, error));
    TRY(host_finish(host, world, false, error));
    database *db;
    TRY(store_borrow_reader(host_store(host), &db, error));
    status status = history_world(db, world, row, error);
    store_return_reader(host_store(host), db);
    return status;
}

static void print_summary(const json_t *row, const char *path) {
    const char *name = json_string_value(json_object_get(row, "name"));
    cli_print_line("world %" PRId64 "%s%s%s: %" PRId64 " ticks, %.15g s, hash %s, recorded in %s",
                   (int64_t)json_integer_value(json_object_get(row, "id")), name ? " (" : "",
                   name ? name : "", name ? ")" : "",
                   (int64_t)json_integer_value(json_object_get(row, "tick")),
                   json_number_value(json_object_get(row, "time")),
                   json_string_value(json_object_get(row, "hash")), path);
}

static int run(const arguments *given) {
    json_t *scenario = NULL, *row = NULL;
    host *hosting = NULL;
    int64_t ticks = 0;
    error cause;
    int exit_status = EXIT_SUCCESS;
    host_options options = {cli_db_path(given),
                            .sync_full = text_equal(given->texts[FLAG_SYNC], "full"),
                            .extensions = &given->plugins};
    if (read_scenario(given, &scenario, &ticks, &cause)) {
        exit_status = cli_fail(given->operands.items[0], &cause);
    } else {
        bool failed =
            host_open(options, &hosting, &cause) || play(hosting, scenario, ticks, &row, &cause);
        cli_progress(-1, 0);
        exit_status = failed ? cli_fail(NULL, &cause) : EXIT_SUCCESS;
    }
    if (host_close(hosting, &cause) && !exit_status)
        exit_status = cli_fail(NULL, &cause);
    if (!exit_status && given->texts[FLAG_JSON])
        cli_print_json(row);
    else if (!exit_status)
        print_summary(row, options.path);
    json_decref(row);
    json_decref(scenario);
    return exit_status;
}

const subcommand run_command = {
    .name = "run",
    .operands = " SCENARIO",
    .summary = "Play a scenario at full speed, and record it",
    .example = "muster run fixtures/squad.json --db x.db",
    .flags = TAKES(PLUGIN) | TAKES(DB) | TAKES(TICKS) | TAKES(SEED) | TAKES(SYNC) | TAKES(JSON),
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
