/* Changing a document at a JSON pointer (RFC 6901). */
#pragma once

#include "format/json_text.h"

/* Takes the first key off a pointer, unescaped, into `home`. NULL at its end. */
const char *json_pointer_next(const char **pointer, arena *home);

/* Puts a copy of `value` at the pointer, below `*document`, which may be NULL and is replaced if
 * the pointer is empty. It makes any objects that are missing on the way, and `-` appends to an
 * array. An item of an array may be given by its `name`. A null removes an object's member. */
status json_pointer_set(json_t **document, const char *pointer, const json_t *value, error *error);
