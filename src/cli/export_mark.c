#include "cli/export_mark.h"

#include "cli/output_file.h"

#include <inttypes.h>
#include <unistd.h>

/* `*out` is null if the store no longer has that tick. */
static status read_hash(const world_export *exporter, int64_t tick, json_t **out, error *error) {
    rows found =
        database_rows(exporter->db, "get_tick", CELLS(int_cell(exporter->world), int_cell(tick)));
    *out = rows_next(&found) ? json_hash((uint64_t)rows_integer(&found, "hash")) : json_null();
    return rows_end(&found, error);
}

static status read_mark(const char *path, json_t **out, error *error) {
    buffer text = {0};
    status status = cli_read_file(path, &text, error);
    if (!status && json_parse(buffer_bytes(&text), out, error))
        status = REFUSE(error, "damaged", "%s isn't as an export left it", path);
    array_free(text);
    return status;
}

static status check_mark(const world_export *exporter, const char *created_at, const json_t *mark,
                         error *error) {
    if (!text_equal(json_text_at(mark, "created_at"), created_at))
        return REFUSE(error, "uuid_taken",
                      "world %" PRId64 " has the UUID of another world that is in the export, %s",
                      exporter->world, exporter->uuid);
    json_t *hash;
    int64_t tick = json_integer_at(mark, "tick");
    status status = read_hash(exporter, tick, &hash, error);
    if (!status && !json_is_null(hash) && !json_equal(hash, json_object_get(mark, "hash")))
        status = REFUSE(error, "other_history",
                        "world %" PRId64 " differs, by tick %" PRId64 ", from the copy of it in %s;"
                        " export it to another folder",
                        exporter->world, tick, exporter->folder);
    json_decref(hash);
    return status;
}

static status write_mark(const world_export *exporter, const char *created_at, const char *path,
                         error *error) {
    json_t *hash;
    status status = read_hash(exporter, exporter->last_tick, &hash, error);
    json_t *mark = json_pack("{ss sI sI so}", "created_at", created_at, "first_tick",
                             (json_int_t)exporter->first_tick, "tick",
                             (json_int_t)exporter->last_tick, "hash", hash);
    buffer text = {0};
    json_print(&text, mark, false);
    json_decref(mark);
    if (!status) {
        output_file file;
        status = output_open(&file, path, error);
        status = output_close(
            &file, status ? status : output_write(&file, buffer_bytes(&text), error), error);
    }
    array_free(text);
    return status;
}

status export_mark_advance(const world_export *exporter, const char *created_at, int64_t *ahead,
                           error *error) {
    char *path = memory_checked(sqlite3_mprintf("%s/exported", exporter->folder));
    json_t *mark = NULL;
    status status = access(path, F_OK) ? STATUS_OK : read_mark(path, &mark, error);
    if (!status && mark)
        status = check_mark(exporter, created_at, mark, error);
    int64_t first = json_integer_at(mark, "first_tick"), last = json_integer_at(mark, "tick");
    *ahead = last > exporter->last_tick ? last : 0;
    if (!status && !*ahead && mark && first < exporter->first_tick)
        status = export_keep_findings(exporter, first, last, error);
    if (!status && !*ahead)
        status = write_mark(exporter, created_at, path, error);
    json_decref(mark);
    sqlite3_free(path);
    return status;
}
