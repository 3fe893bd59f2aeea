/* `muster fork`: replays with changed definitions, and checks expectations. */
#include "run/fork.h"
#include "cli/expect.h"
#include "cli/level_file.h"
#include "cli/temporary_store.h"
#include "run/clips.h"
#include "run/log.h"
#include "run/scenario_file.h"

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
} forking;

/* A list, or anything that has one under "expect", such as a scenario. */
static status take_expectations(forking *job, json_t *json, error *error) {
    const json_t *inner = json_object_get(json, "expect");
    status status = shape_read(inner ? inner : json, document_home(&job->home), &expectations_shape,
                               &job->expectations, error);
    if (!status)
        status = expectations_validate(&job->expectations, error);
    if (inner)
        error_within(error, status, "expect");
    json_decref(json);
    return status;
}

static status read_scenario(forking *job, error *error) {
    json_t *json;
    TRY(cli_read_scenario(job->blamed, &json, error));
    status status = scenario_read(json, &job->home, &job->today, error);
    json_decref(json);
    job->expectations = job->today.expect;
    return status;
}

static status read_files(forking *job, error *error) {
    json_t *json;
    if ((job->blamed = job->given->texts[FLAG_SCENARIO]))
        TRY(read_scenario(job, error));
    if ((job->blamed = job->given->texts[FLAG_EXPECT])) {
        TRY(cli_read_json(job->blamed, &json, error));
        TRY(take_expectations(job, json, error));
    }
    if ((job->blamed = job->given->texts[FLAG_PATCH]))
        return cli_read_json(job->blamed, &job->patch, error);
    job->patch = json_object();
    return STATUS_OK;
}

static status open_origin(forking *job, int64_t *origin, error *error) {
    const arguments *given = job->given;
    const char *clip = given->operands.count ? given->operands.items[0] : NULL;
    host_options options = {cli_db_path(given), .extensions = &given->plugins};
    job->blamed = NULL;
    if (clip && !given->texts[FLAG_DB]) {
        TRY(temporary_store_create(&job->temporary, error));
        options.path = job->temporary.path;
    } else if (!clip) { /* a store that isn't there isn't to be made */
        database *db;
        TRY(database_open_frozen(options.path, FORMAT_AS_STORED, &db, error));
        database_close(db);
    }
    TRY(host_open(options, &job->host, error));
    *origin = given->numbers[FLAG_WORLD];
    return (job->blamed = clip) ? host_import_clip(job->host, clip, origin, error) : STATUS_OK;
}

static status use_scenarios_expectations(forking *job, int64_t origin, error *error) {
    database *db;
    json_t *scenario;
    TRY(store_borrow_reader(host_store(job->host), &db, error));
    status status = history_scenario(db, origin, shape_write, &scenario, error);
    store_return_reader(host_store(job->host), db);
    TRY(status);
    if (json_object_get(scenario, "expect"))
        return take_expectations(job, scenario, error);
    json_decref(scenario);
    return STATUS_OK;
}

static volatile sig_atomic_t interrupted;

static void interrupt(int signal) {
    interrupted = signal;
}

static bool goes_on(void *unused, int64_t done, int64_t total) {
    return cli_show_progress(unused, done, total) && !interrupted;
}

static status make_fork(forking *job, error *error) {
    int64_t origin;
    TRY(read_files(job, error));
    signal(SIGINT, interrupt); /* so that a temporary store is still removed */
    signal(SIGTERM, interrupt);
    TRY(open_origin(job, &origin, error));
    job->blamed = NULL;
    const char *today = job->given->texts[FLAG_SCENARIO];
    if (!job->given->texts[FLAG_EXPECT] && !today)
        TRY(use_scenarios_expectations(job, origin, error));
    fork_request request = {origin, job->patch, goes_on, .scenario = today ? &job->today : NULL};
    status status = host_fork(job->host, &request, &job->row, error);
    cli_progress(-1, 0);
    if (status == STATUS_BAD_INPUT || status == STATUS_GONE)
        job->blamed = today && !error->pointer[0] ? today : job->given->texts[FLAG_PATCH];
    if (status && job->given->operands.count) /* the clip was imported only to be forked */
        host_delete_world(job->host, origin, &(struct error){0});
    return status ? status : expect_check(job->host, &job->expectations, job->row, error);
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

static void print_summary(const forking *job) {
    const json_t *row = job->row, *completions = json_object_get(row, "completions");
    if (job->temporary.path[0])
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
        log_line("fork needs either a CLIP or --world N. See `muster fork --help`.");
        return EXIT_BAD_INPUT;
    }
    forking job = {given, .home.extensions = &given->plugins};
    error cause;
    int exit_status = make_fork(&job, &cause) ? cli_fail(job.blamed, &cause) : EXIT_SUCCESS;
    if (host_close(job.host, &cause) && !exit_status)
        exit_status = cli_fail(NULL, &cause);
    temporary_store_remove(&job.temporary);
    if (!exit_status && !given->texts[FLAG_JSON])
        print_summary(&job);
    if (!exit_status)
        exit_status = expect_report(given, job.row);
    json_decref(job.patch);
    json_decref(job.row);
    document_free(&job.home);
    return exit_status;
}

const subcommand fork_command = {
    .name = "fork",
    .operands = " [CLIP]",
    .summary = "Play a world or a clip again with a patch, and check expectations",
    .examples = "muster fork healer.clip --patch fix.json --expect guard.json\n"
                "muster fork healer.clip --scenario battle.json --expect guard.json\n"
                "muster fork --db x.db --world 1 --patch fix.json",
    .flags = TAKES(DB) | TAKES(WORLD) | TAKES(PATCH) | TAKES(SCENARIO) | TAKES(EXPECT) |
             TAKES(JUNIT) | TAKES(PLUGIN) | TAKES(JSON),
    .most_operands = 1,
    .run = fork_world,
};
