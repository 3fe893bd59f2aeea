/* `muster import`: checks a clip, and adds it to a store as a new world. */
#include "cli/cli.h"
#include "history/common/history.h"
#include "host/clips.h"
#include "host/inspections.h"

#include <inttypes.h>

static status add(host *host, const clip *checked, json_t **row, error *error) {
    database *db;
    int64_t world;
    TRY(clips_add(host, checked, &world, error));
    inspections_finish(host, world);
    TRY(store_borrow_reader(host_store(host), &db, error));
    status status = history_world(db, world, row, error);
    store_return_reader(host_store(host), db);
    return status;
}

static int import_checked(const arguments *given, const clip *checked) {
    host_options options = {cli_db_path(given), .extensions = &given->plugins};
    host *hosting = NULL;
    json_t *row = NULL;
    error cause;
    bool failed = host_open(options, &hosting, &cause) || add(hosting, checked, &row, &cause);
    int exit_status = failed ? cli_fail(NULL, &cause) : EXIT_SUCCESS;
    if (host_close(hosting, &cause) && !exit_status)
        exit_status = cli_fail(NULL, &cause);
    if (!exit_status && given->texts[FLAG_JSON])
        cli_print_json(row);
    else if (!exit_status)
        cli_print_line("world %" PRId64 ": ticks %" PRId64 " to %" PRId64 ", imported into %s",
                       json_integer_at(row, "id"), clip_contents(checked).from,
                       clip_contents(checked).to, options.path);
    json_decref(row);
    return exit_status;
}

/* The clip is checked before the store is opened, so that a bad one doesn't even create it. */
static int run(const arguments *given) {
    const char *path = given->operands.items[0];
    clip *opened = NULL;
    error error;
    bool refused =
        clips_open(path, &opened, &error) || clips_check(opened, &given->plugins, &error);
    int exit_status = refused ? cli_fail(path, &error) : import_checked(given, opened);
    clip_close(opened);
    return exit_status;
}

const subcommand import_command = {
    .name = "import",
    .operands = " CLIP",
    .summary = "Add a clip to a store, as a new world",
    .examples = "muster import bug.clip --db x.db",
    .flags = TAKES(PLUGIN) | TAKES(DB) | TAKES(JSON),
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
