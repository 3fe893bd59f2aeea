/* The JSON arrays and objects that rows hold. */
#pragma once

#include "base/json_tokens.h"
#include "base/point.h"
#include "store/sqlite/cell.h"

/* Each adds one item to the innermost open list, with its comma. */
void list_open(buffer *out);
void list_close(buffer *out);
void list_integer(buffer *out, int64_t value);
/* NULL is null. */
void list_string(buffer *out, const char *text);
/* An actor's id that the dictionary is to number. It stands between tabs, which JSON allows only
 * between values, so that it can be found again without parsing. */
void list_id(buffer *out, const name *id);
void put_marked_id(buffer *out, bytes id);
/* Three integers, or three nulls. */
void list_point(buffer *out, bool present, point at);

/* An object is all that its buffer holds. Its first key opens it, and one with no key is nothing.
 */
void list_field(buffer *out, const char *key);
void list_close_fields(buffer *out);
/* A whole object, of those integers and texts that aren't NULL. */
void list_object(buffer *out, const char *const *keys, cells values);
