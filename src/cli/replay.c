/* `muster replay`: plays clips and tapes, or a stored world or session, again, and says whether
 * each matches its record. With several clips, the exit status is the worst of theirs. */
#include "cli/pruned_notes.h"
#include "cli/reader.h"
#include "cli/replay_clips.h"
#include "os/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum {
    THREADS_MAX = 8 /* each holds an epoch's rows twice over */
};

/* Appends one line, with a user's control characters replaced. */
__attribute__((format(printf, 2, 3))) static void put_line(buffer *out, const char *format, ...) {
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    log_format(line, sizeof line, format, arguments);
    va_end(arguments);
    put_raw(out, line, strlen(line));
    array_push(*out, '\n');
}

static void put_divergence(buffer *out, json_t *divergence) {
    const char *key;
    json_t *value;
    json_object_foreach (divergence, key, value) {
        bool compared = text_equal(key, "recorded") || text_equal(key, "replayed");
        if (json_is_null(value) && !compared)
            continue;
        buffer text = {0};
        if (json_is_string(value) && !compared)
            put_raw(&text, json_string_value(value), json_string_length(value));
        else
            json_print(&text, value, false);
        put_line(out, "  %-11s %.*s", key, (int)text.count, (const char *)text.items);
        array_free(text);
    }
}

/* A verdict in words, which the caller frees. `clip` is NULL for a store's. */
static char *describe(const json_t *reply, const char *clip) {
    const char *hash = json_text_at(reply, "hash"), *name = clip ? clip : "";
    json_t *divergence = json_object_get(reply, "divergence");
    char world[48] = ""; /* a tape has none */
    if (json_integer_at(reply, "world_id"))
        snprintf(world, sizeof world, "%sworld %" PRId64, clip ? ", " : "",
                 json_integer_at(reply, "world_id"));
    buffer text = {0};
    if (json_is_object(divergence)) {
        put_line(&text, "diverged: %s%s, at tick %" PRId64, name, world,
                 json_integer_at(divergence, "tick"));
        put_divergence(&text, divergence);
    } else if (hash) {
        put_line(&text, "identical: %s%s, ticks %" PRId64 " to %" PRId64 ", hash %s%s", name, world,
                 json_integer_at(reply, "from"), json_integer_at(reply, "to"), hash,
                 json_is_true(json_object_get(reply, "cut_short")) ? "; the tape was cut short"
                                                                   : "");
    } else {
        put_line(&text, "unavailable: %s%s: %s", name, world, json_text_at(reply, "unavailable"));
    }
    *array_last(text) = '\0';
    return (char *)text.items;
}

static int exit_status_of(clip_replay *outcome) {
    if (!outcome->reply) {
        outcome->failure.pointer[0] = '\0'; /* it points into a body, and here there is none */
        return cli_fail(outcome->path, &outcome->failure);
    }
    const char *verdict = json_text_at(outcome->reply, "verdict");
    return text_equal(verdict, "identical")  ? EXIT_SUCCESS
           : text_equal(verdict, "diverged") ? EXIT_DIFFERS
                                             : EXIT_BAD_INPUT;
}

/* Each reply names its clip, and a clip that couldn't be replayed keeps its place. */
static void print_array(const clip_replay *outcomes, size_t count) {
    json_t *all = json_array();
    for (const clip_replay *each = outcomes; each < outcomes + count; each++) {
        json_t *item = json_pack("{so}", "clip", json_text(each->path));
        json_object_update_new(item, each->reply ? json_incref(each->reply)
                                                 : json_pack("{ss ss so}", "verdict", "refused",
                                                             "code", each->failure.code, "detail",
                                                             json_text(each->failure.message)));
        json_array_append_new(all, item);
    }
    cli_print_json(all);
    json_decref(all);
}

/* Gives the worst exit status. */
static int report(const arguments *given, clip_replay *outcomes, size_t count) {
    junit_case *cases = memory_take(count, sizeof *cases);
    char **texts = memory_take(count, sizeof *texts);
    int worst = EXIT_SUCCESS;
    for (size_t i = 0; i < count; i++) {
        clip_replay *each = &outcomes[i];
        int exit_status = exit_status_of(each);
        if (each->reply)
            texts[i] = describe(each->reply, given->operands.count ? each->path : NULL);
        if (texts[i] && !given->texts[FLAG_JSON])
            puts(texts[i]);
        const char *why = texts[i] ? texts[i] : each->failure.message;
        cases[i] = (junit_case){each->path, exit_status ? why : NULL, exit_status > EXIT_DIFFERS};
        worst = MAX(worst, exit_status);
    }
    if (given->texts[FLAG_JSON] && count > 1)
        print_array(outcomes, count);
    else if (given->texts[FLAG_JSON] && outcomes->reply)
        cli_print_json(outcomes->reply);
    error error;
    if (cli_write_junit(given, "replay", cases, count, &error))
        worst = cli_fail(NULL, &error);
    for (size_t i = 0; i < count; i++)
        free(texts[i]);
    free(texts);
    free(cases);
    return worst;
}

static const char *find_misuse(const arguments *given) {
    const char *const *texts = given->texts;
    if (given->operands.count)
        return texts[FLAG_DB] || texts[FLAG_WORLD] || texts[FLAG_SESSION]
                   ? "replay takes clips, or --db with --world or --session, but not both"
                   : NULL;
    return !texts[FLAG_WORLD] == !texts[FLAG_SESSION] || !given->numbers[FLAG_WORLD] ||
                   !given->numbers[FLAG_SESSION]
               ? "replay needs clips, or one of --world N and --session N, where ids start at 1"
               : NULL;
}

static void replay_stored(const arguments *given, const replay_request *request, clip_replay *out) {
    database *db;
    if (reader_open(given, reader_scope_through(given, FLAG_TO), &db, &out->failure))
        return;
    cli_note_pruned(given, db);
    out->path = cli_db_path(given);
    replay_request shared = *request;
    shared.helpers = (int)MIN(MAX(sysconf(_SC_NPROCESSORS_ONLN), 1), THREADS_MAX) - 1;
    replay_run(db, &shared, &out->reply, &out->failure);
    database_close(db);
}

static int replay(const arguments *given) {
    const char *misuse = find_misuse(given);
    if (misuse) {
        log_line("%s. See `muster replay --help`.", misuse);
        return EXIT_BAD_INPUT;
    }
    const int64_t *numbers = given->numbers;
    replay_request request = {MAX(numbers[FLAG_WORLD], 0),
                              MAX(numbers[FLAG_SESSION], 0),
                              numbers[FLAG_FROM],
                              numbers[FLAG_TO],
                              .progress = cli_show_progress,
                              .extensions = &given->plugins};
    size_t count = MAX(given->operands.count, 1);
    clip_replay *outcomes = memory_take(count, sizeof *outcomes);
    for (uint32_t i = 0; i < given->operands.count; i++)
        outcomes[i].path = given->operands.items[i];
    if (given->operands.count)
        replay_clips(outcomes, count, &request);
    else
        replay_stored(given, &request, outcomes);
    cli_progress(-1, 0);
    int exit_status =
        outcomes->path ? report(given, outcomes, count) : cli_fail(NULL, &outcomes->failure);
    for (size_t i = 0; i < count; i++)
        json_decref(outcomes[i].reply);
    free(outcomes);
    return exit_status;
}

const subcommand replay_command = {
    .name = "replay",
    .operands = " [FILE...]",
    .summary = "Play clips, tapes, a world or a session again, and compare with the record",
    .examples = "muster replay --db x.db --world 1\n"
                "muster replay bugs/*.clip --junit results.xml",
    .flags = TAKES(PLUGIN) | TAKES(DB) | TAKES(WORLD) | TAKES(SESSION) | TAKES(FROM) | TAKES(TO) |
             TAKES(JUNIT) | TAKES(JSON),
    .most_operands = UINT32_MAX,
    .run = replay,
};
