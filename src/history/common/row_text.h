/* A row of a reply, written straight out as packed JSON (format/json_packed.h). It says what
 * columns_object would, in a fifth of the time. */
#pragma once

#include "history/common/columns.h"

#define ROW_TEXT_PUT(text, literal) put_raw(text, literal, sizeof(literal) - 1)

buffer row_text_begin(void);
/* Gives the row, and frees `text`. */
json_t *row_text_end(buffer *text);

/* Begins a member of the row, or of an object within it. The caller appends its value. */
void row_text_key(buffer *text, bytes key);
/* `shape` may be NULL. A value that is JSON must have been made by SQLite's functions. */
void row_text_value(buffer *text, const shape *shape, cell value);
void row_text_member(buffer *text, const char *key, const shape *shape, cell value);
/* `scale` is a power of ten. */
void row_text_scaled(buffer *text, int64_t value, int64_t scale);
/* Adds the current row's columns. */
void row_text_columns(buffer *text, const rows *found, const shape *row);
