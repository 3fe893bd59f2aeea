/* `muster tape`: saves a recorded world as a tape. */
#include "cli/output_file.h"
#include "cli/pruned_notes.h"
#include "cli/reader.h"
#include "os/log.h"
#include "store/clips/tape_export.h"

static status write_more(void *output, bytes more, error *error) {
    return output_write(output, more, error);
}

static int run(const arguments *given) {
    int64_t world = given->numbers[FLAG_WORLD], from = 0, to = 0;
    const char *misuse =
        world < 1 ? "tape needs --world N, where ids start at 1" : output_misuse(given);
    if (misuse) {
        log_line("%s. See `muster tape --help`.", misuse);
        return EXIT_BAD_INPUT;
    }
    database *db;
    output_file output;
    error error;
    if (reader_open(given, reader_scope_given(given), &db, &error))
        return cli_fail(NULL, &error);
    cli_note_pruned(given, db);
    status status = output_open(&output, given->texts[FLAG_OUTPUT], &error);
    if (!status)
        status = tape_export(db, world, write_more, &output, &from, &to, &error);
    database_close(db);
    clip_range range = {world, from, to};
    int64_t size = output.size;
    if (output_close(&output, status, &error))
        return cli_fail(NULL, &error);
    output_print_saved(given, "tape", range, size);
    return EXIT_SUCCESS;
}

const subcommand tape_command = {
    .name = "tape",
    .operands = "",
    .summary = "Save a world's inputs as one small file, from which import rebuilds it",
    .examples = "muster tape --db x.db --world 1 -o match.tape",
    .flags = TAKES(PLUGIN) | TAKES(DB) | TAKES(WORLD) | TAKES(OUTPUT) | TAKES(JSON),
    .run = run,
};
