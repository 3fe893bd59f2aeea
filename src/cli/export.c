/* `muster export`: a folder for each world, named by its UUID, and in that one for each list. */
#include "cli/export_list.h"
#include "cli/export_mark.h"
#include "cli/output_file.h"
#include "cli/reader.h"
#include "history/common/history.h"
#include "os/log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

static status write_world(const arguments *given, world_export *exporter, const json_t *row,
                          error *error) {
    TRY(export_make_folder(exporter->folder, error));
    int64_t ahead;
    TRY(export_mark_advance(exporter, json_text_at(row, "created_at"), &ahead, error));
    if (ahead) {
        log_line("note: world %" PRId64 " is left out, as a later copy of it was exported through "
                 "tick %" PRId64,
                 exporter->world, ahead);
        return STATUS_OK;
    }
    status status = STATUS_OK;
    for (const list_kind *kind = list_kinds; !status && kind->name; kind++)
        if (kind->form != LIST_OF_PAIRS || given->texts[FLAG_CANDIDATES])
            status = export_list(exporter, kind, error);
    cli_progress(-1, 0);
    return status;
}

static status export_world(const arguments *given, database *db, int64_t world, json_t *done,
                           error *error) {
    json_t *row;
    TRY(history_world(db, world, &row, error));
    const char *uuid = json_text_at(row, "uuid");
    char *folder = memory_checked(sqlite3_mprintf("%s/%s", given->texts[FLAG_OUTPUT], uuid));
    world_export exporter = {db,
                             world,
                             json_integer_at(row, "first_tick"),
                             json_integer_at(row, "recorded_tick"),
                             uuid,
                             folder,
                             text_equal(given->texts[FLAG_FORMAT], "csv") ? FORMAT_CSV
                                                                          : FORMAT_NDJSON,
                             .pruned = json_text_at(row, "pruned_at")};
    status status = exporter.last_tick < exporter.first_tick
                        ? STATUS_OK
                        : write_world(given, &exporter, row, error);
    if (!status)
        json_array_append_new(
            done, json_pack("{sI ss sI sI sI}", "world_id", (json_int_t)world, "world_uuid", uuid,
                            "tick", (json_int_t)exporter.last_tick, "rows",
                            (json_int_t)exporter.rows, "files", (json_int_t)exporter.files));
    if (!status && !given->texts[FLAG_JSON])
        cli_print_line("world %" PRId64 ": %" PRId64 " rows, through tick %" PRId64 ", in %s",
                       world, exporter.rows, exporter.last_tick, folder);
    sqlite3_free(folder);
    json_decref(row);
    return status;
}

/* One world's failure doesn't keep the others out. */
static int export_worlds(const arguments *given, database *db) {
    int exit_status = EXIT_SUCCESS;
    json_t *done = json_array();
    error error;
    for (int64_t world = 0, next; exit_status != EXIT_SYSTEM; world = next) {
        next = world ? 0 : MAX(given->numbers[FLAG_WORLD], 0);
        if (!given->texts[FLAG_WORLD] &&
            database_integer(db, "next_world", CELLS(int_cell(world + 1)), &next, &error))
            exit_status = cli_fail(NULL, &error);
        if (next <= world)
            break;
        if (export_world(given, db, next, done, &error))
            exit_status = cli_fail(NULL, &error);
    }
    if (given->texts[FLAG_JSON])
        cli_print_json(done);
    json_decref(done);
    return exit_status;
}

static status lock_folder(const char *path, int *lock, error *error) {
    TRY(export_make_folder(path, error));
    if ((*lock = open(path, O_RDONLY | O_DIRECTORY)) < 0)
        return REFUSE(error, "unwritable", "%s: %s", path, strerror(errno));
    return flock(*lock, LOCK_EX | LOCK_NB)
               ? FAIL(error, STATUS_BUSY, "busy", "%s: another export is writing to it", path)
               : STATUS_OK;
}

static int run(const arguments *given) {
    const char *format = given->texts[FLAG_FORMAT];
    const char *misuse = !given->texts[FLAG_OUTPUT] || text_equal(given->texts[FLAG_OUTPUT], "-")
                             ? "export needs -o FOLDER"
                         : !given->numbers[FLAG_WORLD] ? "--world: ids start at 1"
                         : format && !text_equal(format, "csv") && !text_equal(format, "ndjson")
                             ? "--format: expected ndjson or csv"
                             : NULL;
    if (misuse) {
        log_line("%s. See `muster export --help`.", misuse);
        return EXIT_BAD_INPUT;
    }
    database *db;
    error error, shortfall = {0};
    reader_scope scope = reader_scope_given(given);
    scope.shortfall = &shortfall;
    if (reader_open(given, scope, &db, &error))
        return cli_fail(NULL, &error);
    int lock = -1;
    int exit_status = lock_folder(given->texts[FLAG_OUTPUT], &lock, &error)
                          ? cli_fail(NULL, &error)
                          : export_worlds(given, db);
    if (lock >= 0)
        close(lock);
    database_close(db);
    return shortfall.status ? cli_fail(NULL, &shortfall) : exit_status;
}

const subcommand export_command = {
    .name = "export",
    .operands = "",
    .summary = "Write every list as files, carrying on from the last export there",
    .examples = "muster export --db night.db -o history\n"
                "muster export --db night.db -o history --world 1 --format csv --candidates",
    .flags = TAKES(PLUGIN) | TAKES(DB) | TAKES(WORLD) | TAKES(OUTPUT) | TAKES(FORMAT) |
             TAKES(CANDIDATES) | TAKES(JSON),
    .run = run,
};
