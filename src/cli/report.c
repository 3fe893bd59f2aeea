/* `muster report`: writes a world's summary page and its map as one HTML file. */
#include "cli/output_file.h"
#include "cli/reader.h"
#include "os/log.h"
#include "report/offline.h"

#include <inttypes.h>

static status save(const arguments *given, bytes page, error *error) {
    const char *path = given->texts[FLAG_OUTPUT];
    output_file output;
    status status = output_open(&output, path, error);
    TRY(output_close(&output, status ? status : output_write(&output, page, error), error));
    if (!given->texts[FLAG_JSON]) {
        cli_print_line("%s: world %" PRId64 ", %" PRId64 " bytes", path, given->numbers[FLAG_WORLD],
                       output.size);
        return STATUS_OK;
    }
    json_t *summary =
        json_pack("{so sI sI}", "report", json_text(path), "world_id",
                  (json_int_t)given->numbers[FLAG_WORLD], "bytes", (json_int_t)output.size);
    cli_print_json(summary);
    json_decref(summary);
    return STATUS_OK;
}

static int run(const arguments *given) {
    int64_t world = given->numbers[FLAG_WORLD];
    const char *misuse =
        world < 1 ? "it needs --world N, where ids start at 1" : output_misuse(given);
    if (misuse) {
        log_line("%s. See `muster report --help`.", misuse);
        return EXIT_BAD_INPUT;
    }
    database *db;
    buffer page = {0};
    error error;
    if (reader_open(given, reader_scope_given(given), &db, &error))
        return cli_fail(NULL, &error);
    bool failed = offline_report(db, world, given->numbers[FLAG_FROM], given->numbers[FLAG_TO],
                                 &page, &error) ||
                  save(given, buffer_bytes(&page), &error);
    database_close(db);
    array_free(page);
    return failed ? cli_fail(NULL, &error) : EXIT_SUCCESS;
}

const subcommand report_command = {
    .name = "report",
    .operands = "",
    .summary = "Write a world's morning page, and a map of some ticks, as one HTML file",
    .examples = "muster report --db night.db --world 1 --from 1200 --to 1800 -o bug.html",
    .flags = TAKES(PLUGIN) | TAKES(DB) | TAKES(WORLD) | TAKES(FROM) | TAKES(TO) | TAKES(OUTPUT) |
             TAKES(JSON),
    .run = run,
};
