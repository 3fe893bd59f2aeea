/* A row of a reply, written straight out as packed JSON (format/json_packed.h). It says what
 * columns_object would. */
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

typedef struct {
    int position;
    uint32_t key_end; /* in its layout's `keys` */
    const shape *shape;
} laid_column;

/* The keys and shapes of one query's columns, which are found at its first row. Set the first two,
 * and leave the rest zero. */
typedef struct {
    const shape *row; /* or NULL */
    bool checks;      /* any text may stand where JSON should, so it is parsed first */
    ARRAY(laid_column) columns;
    buffer keys;
} row_layout;

/* Adds the current row's columns. */
void row_text_columns(buffer *text, const rows *found, row_layout *layout);
/* A row that has only those. */
json_t *row_text_of(const rows *found, row_layout *layout);
void row_layout_free(row_layout *layout);
