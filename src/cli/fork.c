/* `muster fork`: replays with changed definitions, and checks expectations. */
#include "fork/fork.h"
#include "cli/expect.h"
#include "cli/level_file.h"
#include "cli/temporary_store.h"
#include "host/imports.h"
#include "host/inspections.h"
#include "host/scenario_file.h"
#include "os/log.h"

#include <inttypes.h>
#include <signal.h>

typedef struct {
    const arguments *given;
    const char *blamed; /* the file that a failure is in, if any */
    json_t *patch, *row;
    document home;
    scenario today; /* if one was given */
    expectation_list expectations;
    temporary_store temporary;
    host *host;
} fork_session;

/* A list, or anything that has one under "expect", such as a scenario. */
static status take_expectations(fork_session *command, json_t *json, error *error) {
    const json_t *inner = json_object_get(json, "expect");
    status status = shape_read(inner ? inner : json, document_home(&command->home),
                               &expectations_shape, &command->expectations, error);
    if (!status)
        status = expectations_validate(&command->expectations, error);
    if (inner)
        error_within(error, status, "expect");
    json_decref(json);
    return status;
}

static status read_scenario(fork_session *command, error *error) {
    json_t *json;
    TRY(cli_read_scenario(command->blamed, &json, error));
    status status = scenario_read(json, &command->home, &command->today, error);
    json_decref(json);
    command->expectations = command->today.expect;
    return status;
}

static status read_files(fork_session *command, error *error) {
    json_t *json;
    if ((command->blamed = command->given->texts[FLAG_SCENARIO]))
        TRY(read_scenario(command, error));
    if ((command->blamed = command->given->texts[FLAG_EXPECT])) {
        TRY(cli_read_json(command->blamed, &json, error));
        TRY(take_expectations(command, json, error));
    }
    if ((command->blamed = command->given->texts[FLAG_PATCH]))
        return cli_read_json(command->blamed, &command->patch, error);
    command->patch = json_object();
    return STATUS_OK;
}

static volatile sig_atomic_t interrupted;

static void interrupt(int signal) {
    interrupted = signal;
}

static bool goes_on(void *unused, int64_t done, int64_t total) {
    return cli_show_progress(unused, done, total) && !interrupted;
}

static status import_origin(host *host, const char *path, int64_t *origin, error *error) {
    import_file opened;
    status status = import_open_path(path, &opened, error);
    if (!status && !(status = import_check(&opened, host_extensions(host), error)))
        status = import_add(host, &opened, goes_on, NULL, origin, error);
    cli_progress(-1, 0);
    if (!status && opened.survey.cut_short)
        log_line("%s: ticks %" PRId64 " to %" PRId64 "; " CUT_SHORT_NOTE, path, opened.survey.from,
                 opened.survey.to);
    import_close(&opened);
    return status;
}

static status open_origin(fork_session *command, int64_t *origin, error *error) {
    const arguments *given = command->given;
    const char *clip = given->operands.count ? given->operands.items[0] : NULL;
    host_options options = {cli_db_path(given), .extensions = &given->plugins};
    command->blamed = NULL;
    if (clip && !given->texts[FLAG_DB]) {
        TRY(temporary_store_create(&command->temporary, error));
        options.path = command->temporary.path;
    } else if (!clip) { /* a store that isn't there isn't to be made */
        database *db;
        TRY(database_open_frozen(options.path, FORMAT_AS_STORED, &db, error));
        database_close(db);
    }
    TRY(host_open(options, &command->host, error));
    *origin = given->numbers[FLAG_WORLD];
    return (command->blamed = clip) ? import_origin(command->host, clip, origin, error) : STATUS_OK;
}

static status use_scenarios_expectations(fork_session *command, int64_t origin, error *error) {
    database *db;
    json_t *scenario;
    TRY(store_borrow_reader(host_store(command->host), &db, error));
    status status = history_scenario(db, origin, shape_write, &scenario, error);
    store_return_reader(host_store(command->host), db);
    TRY(status);
    if (json_object_get(scenario, "expect"))
        return take_expectations(command, scenario, error);
    json_decref(scenario);
    return STATUS_OK;
}

static status make_fork(fork_session *command, error *error) {
    int64_t origin;
    TRY(read_files(command, error));
    signal(SIGINT, interrupt); /* so that a temporary store is still removed */
    signal(SIGTERM, interrupt);
    TRY(open_origin(command, &origin, error));
    command->blamed = NULL;
    const char *today = command->given->texts[FLAG_SCENARIO];
    if (!command->given->texts[FLAG_EXPECT] && !today)
        TRY(use_scenarios_expectations(command, origin, error));
    fork_request request = {origin, command->patch, goes_on,
                            .scenario = today ? &command->today : NULL};
    status status = host_fork(command->host, &request, &command->row, error);
    cli_progress(-1, 0);
    if (status == STATUS_BAD_INPUT || status == STATUS_GONE)
        command->blamed = today && !error->pointer[0] ? today : command->given->texts[FLAG_PATCH];
    if (status && command->given->operands.count) /* the clip was imported only to be forked */
        host_delete_world(command->host, origin, &(struct error){0});
    TRY(status);
    inspections_finish(command->host, json_integer_at(command->row, "id"));
    return expect_check(command->host, &command->expectations, command->row, error);
}

static void print_edits(const json_t *row) {
    const json_t *scenario = json_object_get(row, "scenario"), *item;
    size_t i;
    if (json_is_object(scenario) && !json_array_size(json_object_get(scenario, "taken")))
        cli_print_line("nothing was taken from the scenario");
    json_array_foreach (json_object_get(scenario, "taken"), i, item)
        cli_print_line("taken from the scenario: %s", json_string_value(item));
    json_array_foreach (json_object_get(scenario, "not_taken"), i, item)
        cli_print_line("different in the scenario, but played as recorded: %s",
                       json_string_value(item));
    json_array_foreach (json_object_get(row, "replaced"), i, item)
        cli_print_line("on tick %" PRId64 " the recording itself changes %s, which ends that edit",
                       json_integer_at(item, "tick"), json_text_at(item, "what"));
}

static void print_summary(const fork_session *command) {
    const json_t *row = command->row, *completions = json_object_get(row, "completions");
    if (command->temporary.path[0])
        cli_print_line("forked on tick %" PRId64 ", and played to tick %" PRId64,
                       json_integer_at(row, "fork_tick"), json_integer_at(row, "tick"));
    else
        cli_print_line("world %" PRId64 ": forked from world %" PRId64 " on tick %" PRId64
                       ", and played to tick %" PRId64,
                       json_integer_at(row, "id"), json_integer_at(row, "origin_id"),
                       json_integer_at(row, "fork_tick"), json_integer_at(row, "tick"));
    print_edits(row);
    cli_print_difference(json_object_get(row, "first_difference"), "origin", "fork");
    if (json_text_at(row, "note"))
        cli_print_line("%s", json_text_at(row, "note"));
    if (json_integer_at(completions, "recorded"))
        cli_print_line("%" PRId64 " of the game's %" PRId64 " completions found their command",
                       json_integer_at(completions, "matched"),
                       json_integer_at(completions, "recorded"));
}

static int fork_world(const arguments *given) {
    if (given->operands.count ? given->texts[FLAG_WORLD] != NULL : given->numbers[FLAG_WORLD] < 1) {
        log_line("fork needs a clip, a tape or --world N. See `muster fork --help`.");
        return EXIT_BAD_INPUT;
    }
    fork_session command = {given, .home.extensions = &given->plugins};
    error cause;
    int exit_status = make_fork(&command, &cause) ? cli_fail(command.blamed, &cause) : EXIT_SUCCESS;
    if (host_close(command.host, &cause) && !exit_status)
        exit_status = cli_fail(NULL, &cause);
    temporary_store_remove(&command.temporary);
    if (!exit_status && !given->texts[FLAG_JSON])
        print_summary(&command);
    if (!exit_status)
        exit_status = expect_report(given, command.row);
    json_decref(command.patch);
    json_decref(command.row);
    document_free(&command.home);
    return exit_status;
}

const subcommand fork_command = {
    .name = "fork",
    .operands = " [FILE]",
    .summary = "Play a world, a clip or a tape again with a patch, and check expectations",
    .examples = "muster fork healer.clip --patch fix.json --expect guard.json\n"
                "muster fork healer.clip --scenario battle.json --expect guard.json\n"
                "muster fork --db x.db --world 1 --patch fix.json",
    .flags = TAKES(DB) | TAKES(WORLD) | TAKES(PATCH) | TAKES(SCENARIO) | TAKES(EXPECT) |
             TAKES(JUNIT) | TAKES(PLUGIN) | TAKES(JSON),
    .most_operands = 1,
    .run = fork_world,
};
