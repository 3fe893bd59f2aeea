/* Checking a clip's store, which may have been written by anyone. These only read, and whatever
 * they find is STATUS_BAD_INPUT. Whether the facts are true is for replay to say. */
#pragma once

#include "store/clip.h"

/* That it has our format and schema, sound pages, and one world. */
status clip_check_store(database *db, clip_range *out, error *error);
/* That everything that history reads from such a store can be read. */
status clip_check_record(database *db, clip_range range, const extensions *extensions,
                         error *error);
