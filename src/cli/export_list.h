/* One list of one world, written to a folder of files that hold each row once.
 *
 * A row that can no longer change is in a part, FIRST-LAST.EXT, by the tick on which it ended.
 * Parts are written whole and never again, so an export only fills the gaps. Every other row
 * is in current.EXT, which each export replaces. */
#pragma once

#include "history/lists/list.h"

typedef struct {
    database *db;
    int64_t world, first_tick, last_tick;
    const char *uuid, *folder; /* which is the world's */
    list_format format;
    bool pruned;
    int64_t rows, files; /* written so far */
} world_export;

status export_list(world_export *exporter, const list_kind *kind, error *error);
/* Findings sum up the ticks that a world has, so a prune takes some away. This moves those of the
 * last export, which had the ticks `first` to `last`, to earlier_findings/FIRST-LAST.EXT. */
status export_keep_findings(const world_export *exporter, int64_t first, int64_t last,
                            error *error);
/* Makes a folder, unless it is there. */
status export_make_folder(const char *path, error *error);
