/* A file that someone sent: a clip or a tape, told apart by its first bytes. */
#pragma once

#include "base/progress.h"
#include "format/json_text.h"
#include "host/host.h"
#include "store/clips/clip.h"
#include "store/clips/tape_file.h"

/* It has a clip or a tape. Close it whatever the outcome. */
typedef struct {
    clip *clip;
    FILE *tape;
    tape_survey survey; /* of either */
    FILE *owned[2];
} import_file;

/* Reads it as untrusted input. `file` must outlive it. */
status import_open(FILE *file, import_file *out, error *error);
/* The same, for a file that the command line names. "-" is standard input. */
status import_open_path(const char *path, import_file *out, error *error);
void import_close(import_file *file);

/* Checks as much as can be without a store. Only a checked file may be added. */
status import_check(const import_file *file, const extensions *extensions, error *error);
/* Adds it as a new, finished world. A refusal leaves none. `progress` may be NULL. */
status import_add(host *host, const import_file *checked, progress_report *progress, void *context,
                  int64_t *world, error *error);
/* The row of a world that was just added, with `cut_short` and `duplicate_of`. */
status import_describe(database *db, int64_t world, bool cut_short, json_t **out, error *error);
