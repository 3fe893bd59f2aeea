/* `muster cohorts`: compares the worlds of each value of a label, and gates a build on it. */
#include "history/cohorts/cohorts.h"
#include "cli/cohort_text.h"
#include "cli/expect.h"
#include "cli/reader.h"
#include "cli/world_flags.h"
#include "os/log.h"

static const flag_parameter own_flags[] = {
    {FLAG_BY, "by"},
    {FLAG_BASELINE, "baseline"},
    {FLAG_CANDIDATE, "candidate"},
    {FLAG_HIGHER, "higher"},
    {FLAG_LOWER, "lower"},
    {FLAG_IGNORE, "ignore"},
    {0},
};

static status read_cohorts(const arguments *given, json_t **out, error *error) {
    flag_parameters asked = {0};
    database *db;
    status status = given->texts[FLAG_BY]
                        ? world_flags_gather(given, own_flags, &asked, error)
                        : REFUSE(error, "usage", "cohorts needs --by LABEL, such as --by build");
    if (!status && !(status = reader_open(given, (reader_scope){0}, &db, error))) {
        status = cohorts_get(db, flag_parameters_list(&asked), 0, out, error);
        database_close(db);
    }
    flag_parameters_free(&asked);
    return status;
}

/* So that CI doesn't show an earlier run's file. */
static int report_unjudged(const arguments *given, const char *cause, int exit_status) {
    error error;
    return cli_write_junit(given, "cohorts", &(junit_case){"gate", cause, true}, 1, &error)
               ? cli_fail(NULL, &error)
               : exit_status;
}

static int report_gate(const arguments *given, const json_t *gate) {
    const char *doubt = json_text_at(gate, "reason");
    if (doubt) {
        log_line("the gate can't judge: %s", doubt);
        return report_unjudged(given, doubt, EXIT_BAD_INPUT);
    }
    if (!given->texts[FLAG_JSON])
        puts("");
    return expect_report_results(given, "cohorts", json_object_get(gate, "checks"));
}

static int cohorts(const arguments *given) {
    json_t *answer;
    error error;
    if (read_cohorts(given, &answer, &error))
        return report_unjudged(given, error.message, cli_fail(NULL, &error));
    (given->texts[FLAG_JSON] ? cli_print_json : cohort_text_print)(answer);
    int exit_status = given->texts[FLAG_GATE] || given->texts[FLAG_JUNIT]
                          ? report_gate(given, json_object_get(answer, "gate"))
                          : EXIT_SUCCESS;
    json_decref(answer);
    return exit_status;
}

const subcommand cohorts_command = {
    .name = "cohorts",
    .operands = "",
    .summary = "Compare builds or settings over many worlds",
    .examples = "muster cohorts --db night.db --by build\n"
                "muster cohorts --db night.db --by build --candidate 1042 --gate --junit gate.xml",
    .flags = TAKES(PLUGIN) | TAKES(DB) | TAKES_WORLD_FILTERS | TAKES(BY) | TAKES(BASELINE) |
             TAKES(CANDIDATE) | TAKES(HIGHER) | TAKES(LOWER) | TAKES(IGNORE) | TAKES(GATE) |
             TAKES(JUNIT) | TAKES(JSON),
    .run = cohorts,
};
