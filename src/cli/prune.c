/* `muster prune`: deletes a world's history up to a checkpoint. It opens the store as its
 * writer. */
#include "host/prune.h"
#include "cli/cli.h"
#include "history/common/history.h"
#include "os/log.h"
#include "store/worlds/pruning.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

/* A writer would create a store that isn't there. Reading it first could fail on a full disk. */
static status check_exists(const char *path, error *error) {
    struct stat about;
    if (stat(path, &about))
        return REFUSE(error, "no_store", "%s: %s", path, strerror(errno));
    return about.st_size
               ? STATUS_OK
               : REFUSE(error, "foreign_store", "%s: it is empty, not a Muster store", path);
}

static status prune(host *host, int64_t world, int64_t before, json_t **row, error *error) {
    database *db;
    TRY(prune_cut(host, world, before, CUT_BY_REQUEST, error));
    TRY(prune_sweep(host, NULL, NULL, error));
    TRY(store_borrow_reader(host_store(host), &db, error));
    status status = history_world(db, world, row, error);
    store_return_reader(host_store(host), db);
    return status;
}

static int run(const arguments *given) {
    int64_t world = given->numbers[FLAG_WORLD], before = given->numbers[FLAG_BEFORE];
    if (world < 1 || before < 0) {
        log_line("prune needs --world N and --before N. See `muster prune --help`.");
        return EXIT_BAD_INPUT;
    }
    host_options options = {cli_db_path(given), .extensions = &given->plugins};
    host *hosting = NULL;
    json_t *row = NULL;
    error cause;
    bool failed = check_exists(options.path, &cause) || host_open(options, &hosting, &cause) ||
                  prune(hosting, world, before, &row, &cause);
    int exit_status = failed ? cli_fail(NULL, &cause) : EXIT_SUCCESS;
    if (host_close(hosting, &cause) && !exit_status)
        exit_status = cli_fail(NULL, &cause);
    if (!exit_status && given->texts[FLAG_JSON])
        cli_print_json(row);
    else if (!exit_status)
        cli_print_line("world %" PRId64 " has ticks %" PRId64 " to %" PRId64, world,
                       json_integer_at(row, "first_tick"), json_integer_at(row, "tick"));
    json_decref(row);
    return exit_status;
}

const subcommand prune_command = {
    .name = "prune",
    .operands = "",
    .summary = "Delete a world's history up to a checkpoint, and give its space back",
    .examples = "muster prune --db x.db --world 1 --before 36000",
    .flags =
        TAKES(PLUGIN) | TAKES(DB) | TAKES(WORLD) | TAKES(BEFORE) | TAKES(LOG_LEVEL) | TAKES(JSON),
    .run = run,
};
