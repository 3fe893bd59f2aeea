#include "host/imports.h"

#include "history/common/history.h"
#include "host/clips.h"
#include "host/tapes.h"
#include "store/clips/clip_check.h"
#include "store/sqlite/scratch.h"

#include <errno.h>

/* A tape is read twice, which a pipe can't be. */
static status keep_piped(import_file *out, error *error) {
    FILE *pipe = out->tape;
    char block[BUFSIZ];
    TRY(scratch_open(&out->owned[1], NULL, error));
    out->tape = out->owned[1];
    for (size_t size; (size = fread(block, 1, sizeof block, pipe));)
        if (fwrite(block, 1, size, out->tape) != size)
            return scratch_fail(error);
    if (ferror(pipe))
        return REFUSE(error, "unreadable", "%s", strerror(errno));
    return fseek(out->tape, 0, SEEK_SET) ? scratch_fail(error) : STATUS_OK;
}

static bool starts_as_tape(FILE *file) {
    uint8_t start[TAPE_MAGIC_BYTES];
    size_t size = fread(start, 1, sizeof start, file);
    clearerr(file); /* its reader meets any end or failure again */
    for (size_t i = size; i--;)
        ungetc(start[i], file);
    return tape_is_likely((bytes){start, size});
}

static status open_either(FILE *file, import_file *out, error *error) {
    bool at_start = ftell(file) == 0;
    if (starts_as_tape(file)) {
        out->tape = file;
        if (!at_start)
            TRY(keep_piped(out, error));
        return tape_file_survey(out->tape, &out->survey, error);
    }
    TRY(clip_open(file, &out->clip, error));
    out->survey = (tape_survey){clip_contents(out->clip).from, clip_contents(out->clip).to};
    return STATUS_OK;
}

status import_open(FILE *file, import_file *out, error *error) {
    *out = (import_file){0};
    return open_either(file, out, error);
}

status import_open_path(const char *path, import_file *out, error *error) {
    if (strcmp(path, "-") == 0)
        return import_open(stdin, out, error);
    *out = (import_file){.owned = {fopen(path, "rb")}};
    return out->owned[0] ? open_either(out->owned[0], out, error)
                         : REFUSE(error, "unreadable", "%s", strerror(errno));
}

void import_close(import_file *file) {
    clip_close(file->clip);
    for (size_t i = 0; i < COUNT_OF(file->owned); i++)
        if (file->owned[i])
            fclose(file->owned[i]);
    *file = (import_file){0};
}

status import_check(const import_file *file, const extensions *extensions, error *error) {
    return file->clip ? clip_check_record(clip_database(file->clip), clip_contents(file->clip),
                                          extensions, error)
                      : STATUS_OK;
}

status import_add(host *host, const import_file *checked, progress_report *progress, void *context,
                  int64_t *world, error *error) {
    return checked->clip ? clips_add(host, checked->clip, world, error)
                         : tapes_import(host, checked->tape, checked->survey, progress, context,
                                        world, error);
}

status import_describe(database *db, int64_t world, bool cut_short, json_t **out, error *error) {
    int64_t first = 0;
    TRY(database_integer(db, "find_duplicated_world", CELLS(int_cell(world)), &first, error));
    TRY(history_world(db, world, out, error));
    json_put(*out, "cut_short", json_boolean(cut_short));
    json_put(*out, "duplicate_of", first ? json_integer(first) : json_null());
    return STATUS_OK;
}
