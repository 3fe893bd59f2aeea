/* `muster why`. */
#include "history/why.h"
#include "cli/reader.h"
#include "history/wall_time.h"
#include "run/log.h"

#include <inttypes.h>

static void print_answer(const json_t *answer) {
    const char *session = json_text_at(answer, "session");
    cli_print_line("%s: %s", json_text_at(answer, "code"), json_text_at(answer, "summary"));
    if (session)
        cli_print_line("  from the evaluation of session %s on tick %" PRId64, session,
                       json_integer_at(answer, "evaluation_tick"));
    cli_print_line("  look at %s", json_text_at(answer, "setting"));
}

static int why(const arguments *given) {
    const char *at = given->texts[FLAG_AT];
    why_question question = {given->numbers[FLAG_WORLD], given->numbers[FLAG_TICK],
                             given->texts[FLAG_UNIT], given->texts[FLAG_TARGET]};
    if (question.world < 1 || !question.unit || (at && given->texts[FLAG_TICK])) {
        log_line("why needs --world N and --unit ID, and at most one of --tick and --at. See "
                 "`muster why --help`.");
        return EXIT_BAD_INPUT;
    }
    database *db;
    json_t *answer;
    error error;
    if (reader_open(given, reader_scope_through(given, FLAG_TICK), &db, &error))
        return cli_fail(NULL, &error);
    bool failed = database_run(db, "begin_read", NO_CELLS, &error) ||
                  (at && wall_time_find(db, question.world, at, &question.tick, &error)) ||
                  history_why(db, question, &answer, &error);
    database_close(db);
    if (failed)
        return cli_fail(NULL, &error);
    (given->texts[FLAG_JSON] ? cli_print_json : print_answer)(answer);
    json_decref(answer);
    return EXIT_SUCCESS;
}

const subcommand why_command = {
    .name = "why",
    .operands = "",
    .summary = "Say why a unit did what it did, or didn't take a target",
    .examples = "muster why --db x.db --world 1 --unit medic --target ada --tick 120\n"
                "muster why --db x.db --world 1 --unit medic --at 2026-03-02T03:12:00Z",
    .flags = TAKES(DB) | TAKES(WORLD) | TAKES(UNIT) | TAKES(TARGET) | TAKES(TICK) | TAKES(AT) |
             TAKES(JSON),
    .run = why,
};
