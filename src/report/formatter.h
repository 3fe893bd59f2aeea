/* How templates show values. Everything here is plain text, which the template then escapes. */
#pragma once

#include "format/json_text.h"

/* Gives a new reference, or NULL for nothing. It borrows `value`, which is of any type but null. */
typedef json_t *formatter(json_t *value);

/* NULL if there is none of that name. */
formatter *formatter_find(bytes name);

/* Appends a string as it is, a number in its shortest form, nothing for null or NULL, and any other
 * value as JSON. */
void formatter_print(buffer *out, const json_t *value);
/* Appends text, percent-encoded to be one component of a URL. */
void formatter_put_url(buffer *out, bytes text);
/* The UTF-8 in a buffer, as a string. It frees the buffer. */
json_t *formatter_finish(buffer *text);
