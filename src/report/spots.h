/* Names for the targets of an evaluation that are cover points or slots. Its pool says which they
 * are, and its other rows have only a position in that pool, or a location. */
#pragma once

#include "report/page.h"

/* Copies a pool target's spot and run, which are null if it has none. */
void spots_copy(json_t *row, const json_t *target);
/* The same for each row, from the target whose position is the row's `key`. */
void spots_name_by_position(json_t *items, const char *key, const json_t *evaluation);
/* The same, from the first spot at the row's location. */
void spots_name_by_location(json_t *items, const json_t *evaluation);
