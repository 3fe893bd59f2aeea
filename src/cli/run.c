/* `muster run`: plays a scenario at full speed, and records it. */
#include "cli/expect.h"
#include "cli/level_file.h"
#include "host/inspections.h"
#include "host/scenario_file.h"

#include <inttypes.h>

typedef struct {
    json_t *json, *row;
    document home;
    scenario scenario;
    int64_t ticks;
} run_state;

/* The scenario is checked before the store is opened, so that a bad one changes nothing. */
static status read_scenario(const arguments *given, run_state *state, error *error) {
    TRY(cli_read_scenario(given->operands.items[0], &state->json, error));
    if (given->texts[FLAG_SEED])
        json_object_set_new(state->json, "seed", json_integer(given->numbers[FLAG_SEED]));
    TRY(scenario_read(state->json, &state->home, &state->scenario, error));
    state->ticks = given->texts[FLAG_TICKS] ? given->numbers[FLAG_TICKS] : state->scenario.ticks;
    if (!given->texts[FLAG_TICKS] && !state->scenario.has_ticks)
        return REFUSE(error, "missing_key",
                      "it doesn't say how long to play: give it \"ticks\", or use --ticks N");
    return STATUS_OK;
}

static status play(host *host, retention_limits limits, run_state *state, error *error) {
    int64_t world;
    TRY(host_create_world(host, state->json, &world, error));
    limits.no_games = true;
    limits.spared_world = world;
    limits.spared_whole = state->scenario.expect.count > 0; /* they count rows of every tick */
    TRY(retention_start(host, limits, error));
    TRY(inspections_start(host, world, error));
    for (int64_t tick = 0; tick < state->ticks; cli_progress(tick, state->ticks))
        TRY(host_advance(host, world, state->ticks, &tick, error));
    TRY(host_finish(host, world, error));
    TRY(host_await_facts(host, world, error));
    inspections_finish(host, world);
    TRY(retention_finish(host, error));
    database *db;
    TRY(store_borrow_reader(host_store(host), &db, error));
    status status = history_world(db, world, &state->row, error);
    store_return_reader(host_store(host), db);
    return status ? status : expect_check(host, &state->scenario.expect, state->row, error);
}

static void print_summary(const json_t *row, const char *path) {
    const char *name = json_text_at(row, "name");
    cli_print_line("world %" PRId64 "%s%s%s: %" PRId64 " ticks, %.15g s, hash %s, recorded in %s",
                   json_integer_at(row, "id"), name ? " (" : "", name ? name : "", name ? ")" : "",
                   json_integer_at(row, "tick"), json_number_value(json_object_get(row, "time")),
                   json_text_at(row, "hash"), path);
}

static int run(const arguments *given) {
    run_state state = {.home.extensions = &given->plugins};
    host *hosting = NULL;
    error cause;
    int exit_status = EXIT_SUCCESS;
    host_options options = {cli_db_path(given),
                            .sync_normal = !text_equal(given->texts[FLAG_SYNC], "full"),
                            .extensions = &given->plugins};
    if (read_scenario(given, &state, &cause)) {
        exit_status = cli_fail(given->operands.items[0], &cause);
    } else {
        bool failed =
            host_open(options, &hosting, &cause) || play(hosting, given->limits, &state, &cause);
        cli_progress(-1, 0);
        exit_status = failed ? cli_fail(NULL, &cause) : EXIT_SUCCESS;
    }
    if (host_close(hosting, &cause) && !exit_status)
        exit_status = cli_fail(NULL, &cause);
    if (!exit_status && !given->texts[FLAG_JSON])
        print_summary(state.row, options.path);
    if (!exit_status)
        exit_status = expect_report(given, state.row);
    json_decref(state.row);
    json_decref(state.json);
    document_free(&state.home);
    return exit_status;
}

const subcommand run_command = {
    .name = "run",
    .operands = " SCENARIO",
    .summary = "Play a scenario at full speed, record it, and check its expectations",
    .examples = "muster run fixtures/squad.json --db x.db\n"
                "muster run fight.json --seed 7 --ticks 3000 --junit results.xml",
    .flags = TAKES(LOG_LEVEL) | TAKES(PLUGIN) | TAKES(DB) | TAKES(TICKS) | TAKES(SEED) |
             TAKES(JUNIT) | TAKES(SYNC) | TAKES(MAX_SIZE) | TAKES(KEEP) | TAKES(JSON),
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
