/* The file `exported` in a world's folder, which says whose history is there and how far it goes.
 *
 * A UUID isn't enough. A scenario may name its own, so two stores can have different worlds of one;
 * and a backup that is played on becomes a second history of the same world. */
#pragma once

#include "cli/export_list.h"

/* Refuses a world that isn't the folder's, and else moves the mark on to the export's last tick.
 * `*ahead` is the mark's tick if the export ends before it, when nothing is changed; or else 0. */
status export_mark_advance(const world_export *exporter, const char *created_at, int64_t *ahead,
                           error *error);
