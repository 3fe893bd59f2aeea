/* `muster backup`: copies a store as it stood at one moment, even while a daemon writes to it. If
 * that moment is lost part of the way through, it starts again, for ATTEMPTS_MAX tries in all. */
#include "store/sqlite/backup.h"
#include "cli/cli.h"
#include "os/log.h"
#include "store/worlds/posted.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
    ATTEMPTS_MAX = 5
};

static volatile sig_atomic_t interrupted;

static void interrupt(int number) {
    (void)number;
    interrupted = 1;
}

/* So that a backup that is stopped can remove its partial file. One that `nohup` guards goes on. */
static void catch_stops(void) {
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(stops); i++)
        if (signal(stops[i], interrupt) == SIG_IGN)
            signal(stops[i], SIG_IGN);
}

static bool show_progress(int64_t done, int64_t total) {
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r%" PRId64 " of %" PRId64 " MiB", done >> 20, total >> 20);
    return !interrupted;
}

static void print_summary(const arguments *given, backup_summary made) {
    const char *path = given->texts[FLAG_OUTPUT];
    if (!given->texts[FLAG_JSON]) {
        cli_print_line("%s: %" PRId64 " world%s, %" PRId64 " bytes", path, made.worlds,
                       made.worlds == 1 ? "" : "s", made.bytes);
        return;
    }
    json_t *summary = json_pack("{so sI sI}", "backup", json_text(path), "worlds",
                                (json_int_t)made.worlds, "bytes", (json_int_t)made.bytes);
    cli_print_json(summary);
    json_decref(summary);
}

/* Its moment can be lost, as when the daemon is killed meanwhile. */
static status back_up(const arguments *given, backup_summary *made, error *error) {
    for (int attempt = 1;; attempt++) {
        database *db;
        TRY(posted_open_frozen(cli_db_path(given), FORMAT_AS_STORED, &db, error));
        status status = backup_write(db, given->texts[FLAG_OUTPUT], show_progress, made, error);
        database_close(db);
        if (!status || !text_equal(error->code, "store_changed") || attempt == ATTEMPTS_MAX)
            return status;
        log_line("note: the store changed under the backup, which starts again");
    }
}

static int run(const arguments *given) {
    if (!given->texts[FLAG_OUTPUT]) {
        log_line("backup needs -o FILE. See `muster backup --help`.");
        return EXIT_BAD_INPUT;
    }
    backup_summary made = {0};
    error error;
    catch_stops();
    status status = back_up(given, &made, &error);
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    if (status)
        return cli_fail(NULL, &error);
    print_summary(given, made);
    return EXIT_SUCCESS;
}

const subcommand backup_command = {
    .name = "backup",
    .operands = "",
    .summary = "Copy a store, consistently, even while a daemon writes to it",
    .examples = "muster backup --db night.db -o monday.db",
    .flags = TAKES(DB) | TAKES(OUTPUT) | TAKES(JSON),
    .run = run,
};
