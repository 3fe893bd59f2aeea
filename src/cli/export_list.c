#include "cli/export_list.h"

#include "cli/output_file.h"
#include "format/csv.h"
#include "run/log.h"
#include "store/catalogue.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PART_TICKS = 6000,
    PAIR_PART_TICKS = 600,
    READ_ROWS = 1000,
};

typedef struct {
    world_export *world;
    const list_kind *kind;
    char *folder;
    const char *extension;
    json_t *columns;
} listing;

/* The rows that overlap some ticks, and that had ended by the last of them, or hadn't. */
typedef struct {
    int64_t from, to;
    bool ended;
} selection;

static status cannot_write(const char *path, error *error) {
    return FAIL(error, STATUS_FAILED, "unwritable", "%s: %s", path, strerror(errno));
}

status export_make_folder(const char *path, error *error) {
    return mkdir(path, 0777) && errno != EEXIST ? cannot_write(path, error) : STATUS_OK;
}

static bool has_parts(const list_kind *kind) {
    return kind->form == LIST_OF_MOMENTS || kind->form == LIST_OF_PAIRS ||
           kind->form == LIST_OF_SPANS;
}

static void put_row(const listing *job, selection wanted, json_t *row, buffer *out) {
    const json_t *end = json_object_get(row, "end_tick");
    if (job->kind->form == LIST_OF_SPANS &&
        wanted.ended != (json_is_integer(end) && json_integer_value(end) <= wanted.to))
        return;
    json_t *keyed = json_pack("{ss}", "world_uuid", job->world->uuid);
    json_object_update(keyed, row);
    if (job->world->format == FORMAT_CSV) {
        csv_put_row(out, job->columns, keyed);
    } else {
        json_print(out, keyed, false);
        array_push(*out, '\n');
    }
    json_decref(keyed);
    job->world->rows++;
}

/* In a read of its own, so that a daemon's log is never held for long. */
static status put_some(const listing *job, list_query *query, selection wanted, buffer *out,
                       error *cause) {
    database *db = job->world->db;
    TRY(database_run(db, "begin_read", NO_CELLS, cause));
    json_t *rows = json_array();
    status status = list_read(db, query, READ_ROWS, rows, cause);
    if (!status) /* so that no part lacks what was pruned or deleted meanwhile */
        status = catalogue_check_still_kept(db, job->world->world, wanted.from, cause);
    database_run(db, "rollback", NO_CELLS, &(error){0});
    for (size_t i = 0; i < json_array_size(rows); i++)
        put_row(job, wanted, json_array_get(rows, i), out);
    json_decref(rows);
    return status;
}

static status write_rows(const listing *job, const char *path, selection wanted, error *error) {
    list_query query;
    list_query_start(&query, job->kind);
    query.world = job->world->world;
    if (has_parts(job->kind)) {
        query.from = wanted.from;
        query.to = wanted.to;
    }
    buffer text = {0};
    if (job->world->format == FORMAT_CSV)
        csv_put_row(&text, job->columns, NULL);
    output_file file;
    status status = output_open(&file, path, error);
    for (; !status && !query.ended; text.count = 0)
        if (!(status = put_some(job, &query, wanted, &text, error)))
            status = output_write(&file, buffer_bytes(&text), error);
    array_free(text);
    list_query_free(&query);
    job->world->files++;
    return output_close(&file, status, error);
}

/* Also clears away what an export that was killed left half written. */
static status find_next_tick(const listing *job, int64_t *next, error *error) {
    DIR *folder = opendir(job->folder);
    if (!folder)
        return cannot_write(job->folder, error);
    *next = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char *end = strchr(entry->d_name, '-');
        int64_t last = end ? strtoll(end + 1, &end, 10) : 0;
        if (cli_path_ends(entry->d_name, ".partial"))
            unlinkat(dirfd(folder), entry->d_name, 0);
        else if (end && *end == '.' && strcmp(end + 1, job->extension) == 0 && last < INT64_MAX)
            *next = MAX(*next, last + 1);
    }
    closedir(folder);
    return STATUS_OK;
}

static status write_parts(const listing *job, int64_t next, error *error) {
    const world_export *world = job->world;
    int64_t size = job->kind->form == LIST_OF_PAIRS ? PAIR_PART_TICKS : PART_TICKS;
    if (next && next < world->first_tick)
        log_line("note: world %" PRId64 ": its %s of ticks %" PRId64 " to %" PRId64
                 " were pruned before they were exported",
                 world->world, job->kind->name, next, world->first_tick - 1);
    status status = STATUS_OK;
    for (next = MAX(next, world->first_tick); !status && next <= world->last_tick;) {
        selection part = {next, MIN(next - next % size + size - 1, world->last_tick), true};
        char *path = memory_checked(sqlite3_mprintf("%s/%010lld-%010lld.%s", job->folder,
                                                    (long long)part.from, (long long)part.to,
                                                    job->extension));
        cli_progress(next, world->last_tick);
        status = write_rows(job, path, part, error);
        sqlite3_free(path);
        next = part.to + 1;
    }
    return status;
}

/* The old `current` goes first, since some of its rows are about to be in parts. */
static status write_files(const listing *job, const char *current, error *error) {
    int64_t next = 0, last = job->world->last_tick;
    TRY(export_make_folder(job->folder, error));
    TRY(find_next_tick(job, &next, error));
    if (next > last + 1) /* a fuller copy of this store was exported here */
        return STATUS_OK;
    if (has_parts(job->kind)) {
        if (next <= last && unlink(current) && errno != ENOENT)
            return cannot_write(current, error);
        TRY(write_parts(job, next, error));
    }
    bool lasting = job->kind->form == LIST_OF_SPANS || !has_parts(job->kind);
    return lasting ? write_rows(job, current, (selection){last, last, false}, error) : STATUS_OK;
}

status export_list(world_export *world, const list_kind *kind, error *error) {
    listing job = {world, kind, .extension = world->format == FORMAT_CSV ? "csv" : "ndjson"};
    TRY(list_columns(world->db, kind, &job.columns, error));
    json_array_insert_new(job.columns, 0, json_string("world_uuid"));
    job.folder = memory_checked(sqlite3_mprintf("%s/%s", world->folder, kind->name));
    char *current = memory_checked(sqlite3_mprintf("%s/current.%s", job.folder, job.extension));
    status status = write_files(&job, current, error);
    sqlite3_free(current);
    sqlite3_free(job.folder);
    json_decref(job.columns);
    return status;
}
