/* Rows as CSV (RFC 4180). */
#pragma once

#include "format/json_text.h"

/* Appends one line: the `columns` themselves if `row` is NULL, else that object's values for them.
 * Null is an empty cell, and a list or an object is its JSON. Text that a spreadsheet would run as
 * a formula gets a ' before it. */
void csv_put_row(buffer *out, const json_t *columns, const json_t *row);
