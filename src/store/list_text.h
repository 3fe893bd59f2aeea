/* The JSON arrays that rows hold. Replay compares them byte for byte with what any earlier build
 * wrote, so their spelling is fixed here, not left to a library's version. */
#pragma once

#include "base/point.h"

/* Each adds one item to the innermost open list, with its comma. */
void list_open(buffer *out);
void list_close(buffer *out);
void list_integer(buffer *out, int64_t value);
/* NULL is null. */
void list_string(buffer *out, const char *text);
/* Three integers, or three nulls. */
void list_point(buffer *out, bool present, point at);
