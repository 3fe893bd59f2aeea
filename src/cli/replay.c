/* `muster replay`. */
#include "run/replay.h"
#include "cli/cli.h"
#include "run/log.h"

#include <inttypes.h>

static bool show_progress(void *unused, int64_t done, int64_t total) {
    (void)unused;
    cli_progress(MAX(done, 0), total);
    return true;
}

static int64_t integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static void print_divergence(json_t *divergence) {
    const char *key;
    json_t *value;
    json_object_foreach(divergence, key, value) {
        bool compared = text_equal(key, "recorded") || text_equal(key, "replayed");
        if (json_is_null(value) && !compared)
            continue;
        buffer text = {0};
        if (json_is_string(value) && !compared)
            put_raw(&text, json_string_value(value), json_string_length(value));
        else
            json_print(&text, value, false);
        cli_print_line("  %-11s %.*s", key, (int)text.count, (const char *)text.items);
        array_free(text);
    }
}

static void print_verdict(const json_t *reply) {
    const char *hash = json_string_value(json_object_get(reply, "hash"));
    json_t *divergence = json_object_get(reply, "divergence");
    if (json_is_object(divergence)) {
        cli_print_line("diverged: world %" PRId64 ", at tick %" PRId64,
                       integer_at(reply, "world_id"), integer_at(divergence, "tick"));
        print_divergence(divergence);
    } else if (hash) {
        cli_print_line("identical: world %" PRId64 ", ticks %" PRId64 " to %" PRId64 ", hash %s",
                       integer_at(reply, "world_id"), integer_at(reply, "from"),
                       integer_at(reply, "to"), hash);
    } else {
        cli_print_line("unavailable: world %" PRId64 ": %s", integer_at(reply, "world_id"),
                       json_string_value(json_object_get(reply, "unavailable")));
    }
}

static int replay(const arguments *given) {
    const int64_t *numbers = given->numbers;
    if (!given->texts[FLAG_WORLD] == !given->texts[FLAG_SESSION] || !numbers[FLAG_WORLD] ||
        !numbers[FLAG_SESSION]) {
        log_line("replay needs one of --world N and --session N, where ids start at 1. See `muster "
                 "replay --help`.");
        return EXIT_BAD_INPUT;
    }
    replay_request request = {MAX(numbers[FLAG_WORLD], 0), MAX(numbers[FLAG_SESSION], 0),
                              numbers[FLAG_FROM],          numbers[FLAG_TO],
                              .progress = show_progress,   .extensions = &given->plugins};
    database *db;
    json_t *reply;
    error error;
    if (cli_open_reader(given, request.world, &db, &error))
        return cli_fail(NULL, &error);
    status status = replay_run(db, &request, &reply, &error);
    cli_progress(-1, 0);
    database_close(db);
    error.pointer[0] = '\0'; /* it points into a request's body, and here there is none */
    if (status)
        return cli_fail(cli_db_path(given), &error);
    if (given->texts[FLAG_JSON])
        cli_print_json(reply);
    else
        print_verdict(reply);
    const char *verdict = json_string_value(json_object_get(reply, "verdict"));
    int exit_status = text_equal(verdict, "identical")  ? EXIT_SUCCESS
                      : text_equal(verdict, "diverged") ? EXIT_DIFFERS
                                                        : EXIT_BAD_INPUT;
    json_decref(reply);
    return exit_status;
}

const subcommand replay_command = {
    .name = "replay",
    .operands = "",
    .summary = "Play a world or a session again, and compare it with the record",
    .example = "muster replay --db x.db --world 1",
    .flags = TAKES(PLUGIN) | TAKES(DB) | TAKES(WORLD) | TAKES(SESSION) | TAKES(FROM) | TAKES(TO) |
             TAKES(JSON),
    .run = replay,
};
