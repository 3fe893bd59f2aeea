/* `muster clip`. */
#include "cli/cli.h"
#include "cli/cuts.h"
#include "run/clips.h"
#include "run/log.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static status cannot_write(const char *path, error *error) {
    return FAIL(error, STATUS_FAILED, "unwritable", "%s: %s", path, strerror(errno));
}

static status write_all(clip *clip, FILE *file, const char *path, int64_t *size, error *error) {
    buffer block = {0};
    status status = STATUS_OK;
    for (bool ended = false; !status && !ended; block.count = 0) {
        status = clip_pack(clip, &block, &ended, error);
        if (block.count && fwrite(block.items, 1, block.count, file) != block.count)
            status = cannot_write(path, error);
        *size += block.count;
    }
    array_free(block);
    return status;
}

/* A file is replaced only by a whole clip. A device, a pipe or a link is written through. */
static status save(clip *clip, const char *path, int64_t *size, error *error) {
    struct stat about;
    bool direct = lstat(path, &about) == 0 && !S_ISREG(about.st_mode);
    char *partial = memory_checked(sqlite3_mprintf("%s.%d.partial", path, (int)getpid()));
    FILE *file = direct ? fopen(path, "wb") : fopen(partial, "wbx");
    status status = file ? write_all(clip, file, path, size, error) : cannot_write(path, error);
    if (file && fclose(file) && !status)
        status = cannot_write(path, error);
    if (!status && !direct && rename(partial, path))
        status = cannot_write(path, error);
    if (status && file && !direct)
        unlink(partial);
    sqlite3_free(partial);
    return status;
}

static bool same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static const char *find_misuse(const arguments *given) {
    if (!given->texts[FLAG_WORLD] == !given->texts[FLAG_SESSION] || !given->numbers[FLAG_WORLD] ||
        !given->numbers[FLAG_SESSION])
        return "clip needs one of --world N and --session N, where ids start at 1";
    if (!given->texts[FLAG_OUTPUT])
        return "clip needs -o FILE";
    return same_file(given->texts[FLAG_OUTPUT], cli_db_path(given)) ? "-o names the store itself"
                                                                    : NULL;
}

static void print_summary(const arguments *given, clip_range range, int64_t size) {
    const char *path = given->texts[FLAG_OUTPUT];
    if (!given->texts[FLAG_JSON]) {
        cli_print_line("%s: world %" PRId64 ", ticks %" PRId64 " to %" PRId64 ", %" PRId64 " bytes",
                       path, range.world, range.from, range.to, size);
        return;
    }
    json_t *summary = json_pack("{so sI sI sI sI}", "clip", json_text(path), "world_id",
                                (json_int_t)range.world, "from", (json_int_t)range.from, "to",
                                (json_int_t)range.to, "bytes", (json_int_t)size);
    cli_print_json(summary);
    json_decref(summary);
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
    if (cli_open_reader(given, request.world, &db, &error))
        return cli_fail(NULL, &error);
    cli_note_cuts(given, db);
    status status = clips_export(db, &request, &made, &error);
    database_close(db);
    if (status)
        return cli_fail(cli_db_path(given), &error);
    status = save(made, given->texts[FLAG_OUTPUT], &size, &error);
    if (!status)
        print_summary(given, clip_contents(made), size);
    clip_close(made);
    return status ? cli_fail(NULL, &error) : EXIT_SUCCESS;
}

const subcommand clip_command = {
    .name = "clip",
    .operands = "",
    .summary = "Save some ticks, or a session's, as one file that replays by itself",
    .example = "muster clip --db x.db --world 1 --from 100 --to 200 -o bug.clip",
    .flags = TAKES(DB) | TAKES(WORLD) | TAKES(SESSION) | TAKES(FROM) | TAKES(TO) | TAKES(SINCE) |
             TAKES(UNTIL) | TAKES(OUTPUT) | TAKES(JSON),
    .run = run,
};
