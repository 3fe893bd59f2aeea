/* `muster clip`: saves some of a world's ticks as one file that replays by itself. */
#include "cli/output_file.h"
#include "cli/pruned_notes.h"
#include "cli/reader.h"
#include "host/clips.h"
#include "os/log.h"

static status save(clip *clip, const char *path, int64_t *size, error *error) {
    output_file output;
    buffer block = {0};
    status status = output_open(&output, path, error);
    for (bool ended = false; !status && !ended; block.count = 0)
        if (!(status = clip_pack(clip, &block, &ended, error)))
            status = output_write(&output, buffer_bytes(&block), error);
    array_free(block);
    *size = output.size;
    return output_close(&output, status, error);
}

static const char *find_misuse(const arguments *given) {
    if (!given->texts[FLAG_WORLD] == !given->texts[FLAG_SESSION] || !given->numbers[FLAG_WORLD] ||
        !given->numbers[FLAG_SESSION])
        return "clip needs one of --world N and --session N, where ids start at 1";
    return output_misuse(given);
}

static int run(const arguments *given) {
    const char *misuse = find_misuse(given);
    if (misuse) {
        log_line("%s. See `muster clip --help`.", misuse);
        return EXIT_BAD_INPUT;
    }
    const int64_t *numbers = given->numbers;
    clip_request request = {MAX(numbers[FLAG_WORLD], 0), MAX(numbers[FLAG_SESSION], 0),
                            numbers[FLAG_FROM],          numbers[FLAG_TO],
                            given->texts[FLAG_SINCE],    given->texts[FLAG_UNTIL]};
    database *db;
    clip *made;
    int64_t size = 0;
    error error;
    if (reader_open(given, reader_scope_through(given, FLAG_TO), &db, &error))
        return cli_fail(NULL, &error);
    cli_note_pruned(given, db);
    status status = clips_export(db, &request, &made, &error);
    database_close(db);
    if (status)
        return cli_fail(cli_db_path(given), &error);
    status = save(made, given->texts[FLAG_OUTPUT], &size, &error);
    if (!status)
        output_print_saved(given, "clip", clip_contents(made), size);
    clip_close(made);
    return status ? cli_fail(NULL, &error) : EXIT_SUCCESS;
}

const subcommand clip_command = {
    .name = "clip",
    .operands = "",
    .summary = "Save some ticks, or a session's, as one file that replays by itself",
    .examples = "muster clip --db x.db --world 1 --from 100 --to 200 -o bug.clip\n"
                "muster clip --db x.db --session 3 -o session.clip",
    .flags = TAKES(PLUGIN) | TAKES(DB) | TAKES(WORLD) | TAKES(SESSION) | TAKES(FROM) | TAKES(TO) |
             TAKES(SINCE) | TAKES(UNTIL) | TAKES(OUTPUT) | TAKES(JSON),
    .run = run,
};
