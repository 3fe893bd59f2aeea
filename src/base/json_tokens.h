/* JSON's whole numbers and strings, appended as text. Rows are compared byte for byte with what any
 * earlier build stored, so their spelling is fixed here, and not left to a library's version. */
#pragma once

#include "base/codec.h"

void token_integer(buffer *out, int64_t value);
void token_string(buffer *out, bytes text);
/* Appends the text that token_string was given. */
void token_unquote(buffer *out, bytes quoted);
