/* `muster run`: plays a scenario at full speed, once or as a sweep, and records it. */
#include "cli/cohort_text.h"
#include "cli/expect.h"
#include "cli/sweep.h"
#include "history/cohorts/cohorts.h"

#include <inttypes.h>

static status read_cohorts(const sweep *sweep, host *host, json_t **out, error *error) {
    cohort_query query = {.since_ms = NO_TIME, .until_ms = NO_TIME};
    const char *keys[COHORT_KEYS_MAX] = {SWEEP_LABEL}, *pointer;
    json_t *value;
    database *db;
    query.by.items = keys;
    json_object_foreach (json_array_get(sweep->combinations, 0), pointer, value)
        keys[query.by.count++] = pointer;
    query.by.count = MAX(query.by.count, 1);
    status status = world_filter_add(&query.worlds, SWEEP_LABEL, sweep->id, &query.home, error);
    if (!status && !(status = store_borrow_reader(host_store(host), &db, error))) {
        status = cohorts_read(db, &query, out, error);
        store_return_reader(host_store(host), db);
    }
    arena_free(&query.home);
    return status;
}

/* One result for all the worlds of a variant. */
static json_t *sum_expectation(const sweep *sweep, uint32_t variant, uint32_t index) {
    uint32_t worlds = 0, failed = 0;
    const json_t *result = NULL, *first = NULL;
    for (uint32_t i = variant; i < sweep_size(sweep); i += sweep->variants.count, worlds++) {
        const json_t *own =
            json_array_get(json_object_get(sweep->worlds[i], "expectations"), index);
        if (!failed) {
            first = sweep->worlds[i];
            result = own;
        }
        failed += !json_is_true(json_object_get(own, "passed"));
    }
    json_t *settings = settings_describe(sweep->variants.items[variant].settings);
    json_t *name =
        json_sprintf("%s%s%s", json_text_at(result, "name"),
                     json_string_length(settings) ? " with " : "", json_string_value(settings));
    json_decref(settings);
    return json_pack(
        "{so sb so}", "name", name, "passed", !failed, "summary",
        failed
            ? json_sprintf("in %u of %u worlds, first in world %" PRId64 " (seed %" PRId64 "): %s",
                           failed, worlds, json_integer_at(first, "id"),
                           json_integer_at(first, "seed"), json_text_at(result, "summary"))
            : json_sprintf("in %u of %u worlds", worlds, worlds));
}

static status describe_sweep(const sweep *sweep, host *host, json_t **out, error *error) {
    TRY(read_cohorts(sweep, host, out, error));
    json_t *results = json_array();
    for (uint32_t i = 0; i < sweep->variants.count; i++)
        for (uint32_t k = 0; k < sweep->variants.items[i].scenario.expect.count; k++)
            json_array_append_new(results, sum_expectation(sweep, i, k));
    json_object_update_new(*out,
                           json_pack("{ss so}", SWEEP_LABEL, sweep->id, "expectations", results));
    return STATUS_OK;
}

static void print_world(const json_t *row, const char *path) {
    const char *name = json_text_at(row, "name");
    cli_print_line("world %" PRId64 "%s%s%s: %" PRId64 " ticks, %.15g s, hash %s, recorded in %s",
                   json_integer_at(row, "id"), name ? " (" : "", name ? name : "", name ? ")" : "",
                   json_integer_at(row, "tick"), json_number_value(json_object_get(row, "time")),
                   json_text_at(row, "hash"), path);
}

static void print_sweep(const sweep *sweep, const json_t *cohorts, const char *path) {
    cli_print_line("worlds %" PRId64 " to %" PRId64 ", labelled " SWEEP_LABEL "=%s, recorded in %s",
                   json_integer_at(sweep->worlds[0], "id"),
                   json_integer_at(sweep->worlds[sweep_size(sweep) - 1], "id"), sweep->id, path);
    cli_print_line("%s", "");
    cohort_text_print(cohorts);
}

static int run(const arguments *given) {
    sweep sweep = {0};
    host *hosting = NULL;
    json_t *cohorts = NULL;
    error cause;
    int exit_status = EXIT_SUCCESS;
    host_options options = {cli_db_path(given),
                            .sync_normal = !text_equal(given->texts[FLAG_SYNC], "full"),
                            .extensions = &given->plugins};
    if (sweep_prepare(given, &sweep, &cause) || host_open(options, &hosting, &cause) ||
        sweep_play(&sweep, hosting, given->limits, &cause) ||
        (sweep.id[0] && describe_sweep(&sweep, hosting, &cohorts, &cause)))
        exit_status = cli_fail(NULL, &cause);
    if (host_close(hosting, &cause) && !exit_status)
        exit_status = cli_fail(NULL, &cause);
    if (!exit_status && !given->texts[FLAG_JSON] && cohorts)
        print_sweep(&sweep, cohorts, options.path);
    else if (!exit_status && !given->texts[FLAG_JSON])
        print_world(sweep.worlds[0], options.path);
    if (!exit_status)
        exit_status = expect_report(given, cohorts ? cohorts : sweep.worlds[0]);
    json_decref(cohorts);
    sweep_free(&sweep);
    return exit_status;
}

const subcommand run_command = {
    .name = "run",
    .operands = " SCENARIO",
    .summary = "Play a scenario at full speed, record it, and check its expectations",
    .examples = "muster run fixtures/squad.json --db x.db\n"
                "muster run fight.json --seed 7 --ticks 3000 --junit results.xml\n"
                "muster run fight.json --seeds 1..50 --set /capacity/default=1,2,3",
    .flags = TAKES(LOG_LEVEL) | TAKES(PLUGIN) | TAKES(DB) | TAKES(TICKS) | TAKES(SEED) |
             TAKES(SEEDS) | TAKES(SET) | TAKES(LABEL) | TAKES(JUNIT) | TAKES(SYNC) |
             TAKES(MAX_SIZE) | TAKES(KEEP) | TAKES(JSON),
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
