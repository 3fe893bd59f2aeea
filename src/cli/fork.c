/* `muster fork`: replays with changed definitions, and checks expectations. */
#include "fork/fork.h"
#include "cli/expect.h"
#include "cli/level_file.h"
#include "cli/settings.h"
#include "cli/temporary_store.h"
#include "fork/fork_settings.h"
#include "history/checks/compare.h"
#include "host/imports.h"
#include "host/inspections.h"
#include "host/scenario_file.h"
#include "os/log.h"

#include <inttypes.h>
#include <signal.h>

typedef struct {
    const arguments *given;
    const char *blamed; /* the file that a failure is in, if any */
    json_t *patch, *combinations;
    json_t *rows; /* a fork for each of those */
    document home;
    ARRAY(scenario) today; /* likewise, if one was given */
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
    json_t *source, *settings;
    size_t i;
    TRY(cli_read_json(command->blamed, &source, error));
    status status = STATUS_OK;
    array_resize(command->today, json_array_size(command->combinations));
    json_array_foreach (command->combinations, i, settings) {
        json_t *json = json_deep_copy(source);
        if (!status && !(status = cli_vary_scenario(command->blamed, settings, &json, error)))
            status = scenario_read(json, &command->home, &command->today.items[i], error);
        json_decref(json);
    }
    json_decref(source);
    command->expectations = command->today.items[0].expect;
    return status;
}

static status read_files(fork_session *command, error *error) {
    json_t *json;
    TRY(settings_combine(command->given, &command->combinations, error));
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

/* Labels a fork with its settings, and adds them to its row with what they changed. */
static status add_settings(fork_session *command, int64_t origin, json_t *settings, json_t *row,
                           error *error) {
    json_t *labels = json_object_get(row, "labels"), *patch = json_pack("{sO}", "labels", labels),
           *comparison;
    compare_request request = {origin, json_integer_at(row, "id")};
    database *db;
    settings_label(settings, labels);
    status status = host_patch_world(command->host, request.b, patch, error);
    json_decref(patch);
    TRY(status);
    TRY(store_borrow_reader(host_store(command->host), &db, error));
    status = history_compare(db, &request, &comparison, error);
    store_return_reader(host_store(command->host), db);
    if (!status)
        json_object_update_new(
            row, json_pack("{sO so}", "settings", settings, "comparison", comparison));
    return status;
}

/* An op that `--set` made has no place in any file. */
static status blame(fork_session *command, const json_t *settings, error *error) {
    const char *today = command->given->texts[FLAG_SCENARIO];
    bool of_settings = !today && json_object_size(settings) &&
                       strncmp(error->pointer, "/ops/", 5) == 0 &&
                       strtoul(error->pointer + 5, NULL, 10) >=
                           json_array_size(json_object_get(command->patch, "ops"));
    if (!of_settings) {
        command->blamed = today && !error->pointer[0] ? today : command->given->texts[FLAG_PATCH];
        return error->status;
    }
    json_t *text = settings_describe(settings);
    const char *within = strchr(error->pointer + 5, '/');
    error_set(error, error->status, error->code, "--set %.200s: %s%s%s", json_string_value(text),
              within ? within : "", within ? ": " : "", error->message);
    json_decref(text);
    return error->status;
}

static status make_fork(fork_session *command, int64_t origin, size_t number, error *error) {
    json_t *settings = json_array_get(command->combinations, number),
           *patch = json_deep_copy(command->patch), *row = NULL;
    fork_request request = {origin, patch, goes_on,
                            .scenario =
                                command->today.count ? &command->today.items[number] : NULL};
    status status = json_object_size(settings) && !request.scenario
                        ? fork_settings_patch(command->host, origin, settings, patch, error)
                        : STATUS_OK;
    if (!status &&
        ((status = host_fork(command->host, &request, &row, error)) == STATUS_BAD_INPUT ||
         status == STATUS_GONE))
        blame(command, settings, error);
    cli_progress(-1, 0);
    json_decref(patch);
    TRY(status);
    json_array_append_new(command->rows, row);
    inspections_finish(command->host, json_integer_at(row, "id"));
    if (json_object_size(settings))
        TRY(add_settings(command, origin, settings, row, error));
    return expect_check(command->host, &command->expectations, row, error);
}

static status make_forks(fork_session *command, error *cause) {
    int64_t origin;
    TRY(read_files(command, cause));
    signal(SIGINT, interrupt); /* so that a temporary store is still removed */
    signal(SIGTERM, interrupt);
    TRY(open_origin(command, &origin, cause));
    command->blamed = NULL;
    if (!command->given->texts[FLAG_EXPECT] && !command->today.count)
        TRY(use_scenarios_expectations(command, origin, cause));
    status status = STATUS_OK;
    for (size_t i = 0; !status && i < json_array_size(command->combinations); i++)
        status = make_fork(command, origin, i, cause);
    for (size_t i = 0; status && i < json_array_size(command->rows); i++)
        host_delete_world(command->host, json_integer_at(json_array_get(command->rows, i), "id"),
                          &(error){0});
    if (status && command->given->operands.count) /* the clip was imported only to be forked */
        host_delete_world(command->host, origin, &(error){0});
    return status;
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

static void print_summary(const fork_session *command, const json_t *row) {
    const json_t *completions = json_object_get(row, "completions");
    if (json_object_get(row, "settings")) {
        json_t *text = settings_describe(json_object_get(row, "settings"));
        cli_print_line("with %s", json_string_value(text));
        json_decref(text);
    }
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
    if (json_object_get(row, "comparison"))
        cli_print_totals(json_object_get(row, "comparison"), "origin", "fork");
}

/* With several forks, each expectation's name says which it is of. */
static int print_forks(const fork_session *command) {
    const arguments *given = command->given;
    json_t *results = json_array(), *row, *result;
    size_t i, k;
    json_array_foreach (command->rows, i, row) {
        json_t *settings = settings_describe(json_object_get(row, "settings"));
        if (!given->texts[FLAG_JSON])
            print_summary(command, row);
        if (!given->texts[FLAG_JSON] && json_array_size(command->rows) > 1)
            puts("");
        json_array_foreach (json_object_get(row, "expectations"), k, result) {
            json_array_append_new(results, json_copy(result));
            json_put(json_array_get(results, json_array_size(results) - 1), "name",
                     json_sprintf("%s with %s", json_text_at(result, "name"),
                                  json_string_value(settings)));
        }
        json_decref(settings);
    }
    json_t *all = json_pack("{sO so}", "items", command->rows, "expectations", results);
    int exit_status = expect_report(
        given, json_array_size(command->rows) > 1 ? all : json_array_get(command->rows, 0));
    json_decref(all);
    return exit_status;
}

static int fork_world(const arguments *given) {
    if (given->operands.count ? given->texts[FLAG_WORLD] != NULL : given->numbers[FLAG_WORLD] < 1) {
        log_line("fork needs a clip, a tape or --world N. See `muster fork --help`.");
        return EXIT_BAD_INPUT;
    }
    fork_session command = {given, .rows = json_array(), .home.extensions = &given->plugins};
    error cause;
    int exit_status =
        make_forks(&command, &cause) ? cli_fail(command.blamed, &cause) : EXIT_SUCCESS;
    if (host_close(command.host, &cause) && !exit_status)
        exit_status = cli_fail(NULL, &cause);
    temporary_store_remove(&command.temporary);
    if (!exit_status)
        exit_status = print_forks(&command);
    json_decref(command.patch);
    json_decref(command.combinations);
    json_decref(command.rows);
    array_free(command.today);
    document_free(&command.home);
    return exit_status;
}

const subcommand fork_command = {
    .name = "fork",
    .operands = " [FILE]",
    .summary = "Play a world, a clip or a tape again with a patch, and check expectations",
    .examples = "muster fork healer.clip --patch fix.json --expect guard.json\n"
                "muster fork healer.clip --scenario battle.json --expect guard.json\n"
                "muster fork bug.tape --set /capacity/default=1,2,3\n"
                "muster fork --db x.db --world 1 --patch fix.json",
    .flags = TAKES(DB) | TAKES(WORLD) | TAKES(PATCH) | TAKES(SET) | TAKES(SCENARIO) |
             TAKES(EXPECT) | TAKES(JUNIT) | TAKES(PLUGIN) | TAKES(JSON),
    .most_operands = 1,
    .run = fork_world,
};
