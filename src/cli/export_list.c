#include "cli/export_list.h"

#include "cli/output_file.h"
#include "format/csv.h"
#include "history/common/columns.h"
#include "os/file_error.h"
#include "os/log.h"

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
    char *folder, *current;
    const char *extension;
    json_t *columns;
} list_exporter;

/* The rows that overlap some ticks, and that had ended by the last of them, or hadn't. */
typedef struct {
    int64_t from, to;
    bool ended;
} selection;
typedef ARRAY(selection) selections;

status export_make_folder(const char *path, error *error) {
    return mkdir(path, 0777) && errno != EEXIST ? file_cannot_write(path, error) : STATUS_OK;
}

static bool has_parts(const list_kind *kind) {
    return kind->form == LIST_OF_MOMENTS || kind->form == LIST_OF_PAIRS ||
           kind->form == LIST_OF_SPANS;
}

static void put_row(const list_exporter *exporter, selection wanted, json_t *row, buffer *out) {
    const json_t *end = json_object_get(row, "end_tick");
    if (exporter->kind->form == LIST_OF_SPANS &&
        wanted.ended != (json_is_integer(end) && json_integer_value(end) <= wanted.to))
        return;
    json_t *keyed = json_pack("{ss}", "world_uuid", exporter->world->uuid);
    json_object_update(keyed, row);
    line_put_row(out, exporter->world->format == FORMAT_CSV, exporter->columns, keyed);
    json_decref(keyed);
    exporter->world->rows++;
}

static status put_some(const list_exporter *exporter, list_query *query, selection wanted,
                       buffer *out, error *error) {
    json_t *rows = json_array();
    status status = list_read(exporter->world->db, query, READ_ROWS, rows, error);
    for (size_t i = 0; i < json_array_size(rows); i++)
        put_row(exporter, wanted, json_array_get(rows, i), out);
    json_decref(rows);
    return status;
}

static status write_rows(const list_exporter *exporter, const char *path, selection wanted,
                         error *error) {
    list_query query;
    list_query_start(&query, exporter->kind);
    query.world = exporter->world->world;
    if (has_parts(exporter->kind)) {
        query.from = wanted.from;
        query.to = wanted.to;
    }
    buffer text = {0};
    if (exporter->world->format == FORMAT_CSV)
        csv_put_row(&text, exporter->columns, NULL);
    output_file file;
    status status = output_open(&file, path, error);
    for (; !status && !query.ended; text.count = 0)
        if (!(status = put_some(exporter, &query, wanted, &text, error)))
            status = output_write(&file, buffer_bytes(&text), error);
    array_free(text);
    list_query_free(&query);
    exporter->world->files++;
    return output_close(&file, status, error);
}

static int compare_parts(const void *left, const void *right) {
    int64_t a = ((const selection *)left)->from, b = ((const selection *)right)->from;
    return (a > b) - (a < b);
}

/* In order. Also clears away what an export that was killed left half written. */
static status find_parts(const list_exporter *exporter, selections *out, error *error) {
    DIR *folder = opendir(exporter->folder);
    if (!folder)
        return file_cannot_write(exporter->folder, error);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char *end;
        int64_t first = strtoll(entry->d_name, &end, 10);
        int64_t last = *end == '-' ? strtoll(end + 1, &end, 10) : INT64_MAX;
        if (cli_path_ends(entry->d_name, ".partial"))
            unlinkat(dirfd(folder), entry->d_name, 0);
        else if (last < INT64_MAX && *end == '.' && strcmp(end + 1, exporter->extension) == 0)
            array_push(*out, (selection){first, last});
    }
    closedir(folder);
    if (out->count)
        qsort(out->items, out->count, sizeof(selection), compare_parts);
    return STATUS_OK;
}

static char *part_path(const char *folder, int64_t from, int64_t to, const char *extension) {
    return memory_checked(sqlite3_mprintf("%s/%010lld-%010lld.%s", folder, (long long)from,
                                          (long long)to, extension));
}

/* The old `current` goes first, since some of its rows are about to be in parts. */
static status fill_gap(const list_exporter *exporter, int64_t from, int64_t to, error *error) {
    const world_export *world = exporter->world;
    int64_t size = exporter->kind->form == LIST_OF_PAIRS ? PAIR_PART_TICKS : PART_TICKS;
    status status = STATUS_OK;
    for (from = MAX(from, world->first_tick); !status && from <= MIN(to, world->last_tick);) {
        if (unlink(exporter->current) && errno != ENOENT)
            return file_cannot_write(exporter->current, error);
        selection part = {from, MIN(from - from % size + size - 1, MIN(to, world->last_tick)),
                          true};
        char *path = part_path(exporter->folder, part.from, part.to, exporter->extension);
        cli_progress(from, world->last_tick);
        status = write_rows(exporter, path, part, error);
        sqlite3_free(path);
        from = part.to + 1;
    }
    return status;
}

static status write_parts(const list_exporter *exporter, const selections *written, error *error) {
    const world_export *world = exporter->world;
    int64_t next = 0;
    EACH (part, *written) {
        TRY(fill_gap(exporter, next, part->from - 1, error));
        next = MAX(next, part->to + 1);
    }
    if (world->pruned && next < world->first_tick && !text_equal(exporter->kind->name, "sessions"))
        log_line("note: world %" PRId64 ": its %s of ticks %" PRId64 " to %" PRId64
                 " were pruned before they were exported",
                 world->world, exporter->kind->name, next, world->first_tick - 1);
    return fill_gap(exporter, next, world->last_tick, error);
}

static status write_files(const list_exporter *exporter, error *error) {
    int64_t last = exporter->world->last_tick;
    selections written = {0};
    TRY(export_make_folder(exporter->folder, error));
    status status = find_parts(exporter, &written, error);
    if (!status && has_parts(exporter->kind))
        status = write_parts(exporter, &written, error);
    array_free(written);
    if (!status && (exporter->kind->form == LIST_OF_SPANS || !has_parts(exporter->kind)))
        status = write_rows(exporter, exporter->current, (selection){last, last, false}, error);
    return status;
}

status export_keep_findings(const world_export *exporter, int64_t first, int64_t last,
                            error *error) {
    static const char *const extensions[] = {"ndjson", "csv"};
    char *folder = memory_checked(sqlite3_mprintf("%s/earlier_findings", exporter->folder));
    status status = export_make_folder(folder, error);
    for (size_t i = 0; !status && i < COUNT_OF(extensions); i++) {
        char *current = memory_checked(
            sqlite3_mprintf("%s/findings/current.%s", exporter->folder, extensions[i]));
        char *kept = part_path(folder, first, last, extensions[i]);
        if (rename(current, kept) && errno != ENOENT)
            status = file_cannot_write(kept, error);
        sqlite3_free(kept);
        sqlite3_free(current);
    }
    sqlite3_free(folder);
    return status;
}

status export_list(world_export *world, const list_kind *kind, error *error) {
    list_exporter exporter = {world, kind,
                              .extension = world->format == FORMAT_CSV ? "csv" : "ndjson"};
    exporter.columns = columns_names(kind->row);
    json_array_insert_new(exporter.columns, 0, json_string("world_uuid"));
    exporter.folder = memory_checked(sqlite3_mprintf("%s/%s", world->folder, kind->name));
    exporter.current =
        memory_checked(sqlite3_mprintf("%s/current.%s", exporter.folder, exporter.extension));
    status status = write_files(&exporter, error);
    sqlite3_free(exporter.current);
    sqlite3_free(exporter.folder);
    json_decref(exporter.columns);
    return status;
}
