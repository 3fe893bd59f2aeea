/* A store as its next writer would find it after recovery, for a reader that may not write to it.
 */
#pragma once

#include "schema/extension.h"
#include "store/sqlite/database.h"

/* Copies the store under TMPDIR, and rebuilds there the facts that are behind their journals. A
 * world that can't be rebuilt is logged, and stays behind. The copy has no name once this returns,
 * so it goes when `*out` is closed. */
status recovered_copy_open(database *source, const extensions *extensions, database **out,
                           error *error);
