/* Checking a clip's store, which may have been written by anyone. Whatever these
 * find is STATUS_BAD_INPUT. Whether the facts are true is for replay to say. */
#pragma once

#include "store/clips/clip.h"

/* That it has our format, tables and columns, and one world. Its rows are put in `sound`, as by
 * clip_rebuild, and only that is to be read afterwards. */
status clip_check_store(database *given, database *sound, clip_range *out, error *error);
/* That everything that history reads from such a store can be read. */
status clip_check_record(database *db, clip_range range, const extensions *extensions,
                         error *error);
