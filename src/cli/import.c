/* `muster import`: checks a clip or a tape, and adds it to a store as a new world. */
#include "cli/cli.h"
#include "host/imports.h"
#include "host/inspections.h"

#include <inttypes.h>

static status add(host *host, const import_file *checked, json_t **row, error *error) {
    database *db;
    int64_t world;
    status status = import_add(host, checked, cli_show_progress, NULL, &world, error);
    cli_progress(-1, 0);
    TRY(status);
    inspections_finish(host, world);
    TRY(store_borrow_reader(host_store(host), &db, error));
    status = import_describe(db, world, checked->survey.cut_short, row, error);
    store_return_reader(host_store(host), db);
    return status;
}

static void tell(const json_t *row, tape_survey survey, const char *path) {
    int64_t first = json_integer_at(row, "duplicate_of");
    cli_print_line("world %" PRId64 ": ticks %" PRId64 " to %" PRId64 ", imported into %s%s",
                   json_integer_at(row, "id"), survey.from, survey.to, path,
                   survey.cut_short ? "; " CUT_SHORT_NOTE : "");
    if (first)
        cli_print_line("it is a duplicate of world %" PRId64 ", which was imported before", first);
}

static int import_checked(const arguments *given, const import_file *checked) {
    host_options options = {cli_db_path(given), .extensions = &given->plugins};
    host *hosting = NULL;
    json_t *row = NULL;
    error cause;
    int exit_status = EXIT_SUCCESS;
    if (host_open(options, &hosting, &cause))
        exit_status = cli_fail(NULL, &cause);
    else if (add(hosting, checked, &row, &cause))
        exit_status =
            cli_fail(cause.status == STATUS_BAD_INPUT || cause.status == STATUS_UNAVAILABLE
                         ? given->operands.items[0]
                         : NULL,
                     &cause);
    if (host_close(hosting, &cause) && !exit_status)
        exit_status = cli_fail(NULL, &cause);
    if (!exit_status && given->texts[FLAG_JSON])
        cli_print_json(row);
    else if (!exit_status)
        tell(row, checked->survey, options.path);
    json_decref(row);
    return exit_status;
}

/* The file is checked before the store is opened, so that a bad one doesn't even create it. */
static int run(const arguments *given) {
    const char *path = given->operands.items[0];
    import_file opened;
    error error;
    bool refused =
        import_open_path(path, &opened, &error) || import_check(&opened, &given->plugins, &error);
    int exit_status = refused ? cli_fail(path, &error) : import_checked(given, &opened);
    import_close(&opened);
    return exit_status;
}

const subcommand import_command = {
    .name = "import",
    .operands = " FILE",
    .summary = "Add a clip or a tape to a store, as a new world",
    .examples = "muster import bug.clip --db x.db\n"
                "muster import crash.tape --db x.db",
    .flags = TAKES(PLUGIN) | TAKES(DB) | TAKES(JSON),
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
