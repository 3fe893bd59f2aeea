/* Reads a written value into the C struct that a shape declares. */
#pragma once

#include "schema/datum.h"
#include "schema/shape_codec.h"

/* A refusal has the pointer, what was expected, and the nearest name. Null for an optional field or
 * a map's entry leaves it out, unless the field or the entry is `nullable`. An empty list and an
 * empty object are the same. `depth` is how many containers the value is in. */
status shape_read_datum(const datum *given, int depth, shape_home home, const shape *shape,
                        void *value, error *error);

/* The refusal of a name that isn't one of a choice's. */
status shape_refuse_choice(const shape *shape, const extensions *extensions, const char *given,
                           error *error);
