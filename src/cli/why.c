/* `muster why`: says from the record why a unit did what it did, or didn't take a target. */
#include "history/why/why.h"
#include "cli/reader.h"
#include "history/common/wall_time.h"
#include "os/log.h"

#include <inttypes.h>

static void print_answer(const json_t *answer) {
    const char *session = json_text_at(answer, "session");
    cli_print_line("%s: %s", json_text_at(answer, "code"), json_text_at(answer, "summary"));
    const char *before = json_text_at(json_object_get(answer, "evaluated"), "summary");
    int64_t tick = json_integer_at(answer, "evaluation_tick");
    if (session && before)
        cli_print_line("  the evaluation of session %s on tick %" PRId64 " said: %s", session, tick,
                       before);
    else if (session)
        cli_print_line("  from the evaluation of session %s on tick %" PRId64, session, tick);
    cli_print_line("  look at %s", json_text_at(answer, "setting"));
}

static status ask(const arguments *given, arena *home, json_t **answer, error *error) {
    const char *const *texts = given->texts;
    why_question question = {given->numbers[FLAG_WORLD], given->numbers[FLAG_TICK]};
    TRY(why_question_read(PARAMETERS({"unit", texts[FLAG_UNIT]}, {"target", texts[FLAG_TARGET]},
                                     {"location", texts[FLAG_LOCATION]},
                                     {"cover", texts[FLAG_COVER]},
                                     {"generation", texts[FLAG_GENERATION]},
                                     {"object", texts[FLAG_OBJECT]}, {"slot", texts[FLAG_SLOT]}),
                          home, &question, error));
    database *db;
    TRY(reader_open(given, reader_scope_through(given, FLAG_TICK), &db, error));
    status status = STATUS_OK;
    if (texts[FLAG_AT])
        status = wall_time_find(db, question.world, texts[FLAG_AT], &question.tick, error);
    if (!status)
        status = history_why(db, question, answer, error);
    database_close(db);
    return status;
}

static int why(const arguments *given) {
    if (given->numbers[FLAG_WORLD] < 1 || !given->texts[FLAG_UNIT] ||
        (given->texts[FLAG_AT] && given->texts[FLAG_TICK])) {
        log_line("why needs --world N and --unit ID, and at most one of --tick and --at. See "
                 "`muster why --help`.");
        return EXIT_BAD_INPUT;
    }
    arena texts = {0};
    json_t *answer;
    error error;
    status failed = ask(given, &texts, &answer, &error);
    arena_free(&texts);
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
                "muster why --db x.db --world 1 --unit ada --cover 2049 --tick 120\n"
                "muster why --db x.db --world 1 --unit medic --at 2026-03-02T03:12:00Z",
    .flags = TAKES(PLUGIN) | TAKES(DB) | TAKES(WORLD) | TAKES(UNIT) | TAKES(TARGET) |
             TAKES(LOCATION) | TAKES(COVER) | TAKES(GENERATION) | TAKES(OBJECT) | TAKES(SLOT) |
             TAKES(TICK) | TAKES(AT) | TAKES(JSON),
    .run = why,
};
