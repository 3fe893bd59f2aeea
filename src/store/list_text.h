/* The JSON that rows hold. Replay compares them byte for byte with what any earlier build
 * wrote, so their spelling is fixed here, not left to a library's version. */
#pragma once

#include "base/point.h"
#include "store/cell.h"

/* Each adds one item to the innermost open list, with its comma. */
void list_open(buffer *out);
void list_close(buffer *out);
void list_integer(buffer *out, int64_t value);
/* NULL is null. */
void list_string(buffer *out, const char *text);
/* Three integers, or three nulls. */
void list_point(buffer *out, bool present, point at);

/* An object is all that its buffer holds. Its first key opens it, and one with no key is nothing.
 */
void list_field(buffer *out, const char *key);
void list_close_fields(buffer *out);
/* A whole object, of those integers and texts that aren't NULL. */
void list_object(buffer *out, const char *const *keys, cells values);

/* A number or a string alone, with no comma. */
void list_digits(buffer *out, int64_t value);
void list_quote(buffer *out, bytes text);
/* Appends the text that list_quote was given. */
void list_unquote(buffer *out, bytes quoted);
