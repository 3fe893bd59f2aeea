/* Rows as lines of CSV (RFC 4180), or of NDJSON. */
#pragma once

#include "format/json_text.h"

/* Appends one line: the `columns` themselves if `row` is NULL, else that object's values for them.
 * Null is an empty cell, and a list or an object is its JSON. Text that a spreadsheet would run as
 * a formula gets a ' before it. */
void csv_put_row(buffer *out, const json_t *columns, const json_t *row);

/* Appends a row as csv_put_row does; or if not `csv`, as a line of JSON, which needs no columns. */
void line_put_row(buffer *out, bool csv, const json_t *columns, const json_t *row);
