/* One SQL value. Text and blobs are borrowed. */
#pragma once

#include "base/codec.h"

typedef enum {
    CELL_NULL,
    CELL_INTEGER,
    CELL_REAL,
    CELL_TEXT,
    CELL_BLOB
} cell_kind;

typedef struct {
    cell_kind kind;
    uint32_t size;
    union {
        int64_t integer;
        double real;
        const char *text; /* `size` bytes, which a NUL needn't follow */
    };
} cell;

typedef struct {
    const cell *items;
    uint32_t count;
} cells;

#define CELLS(...) ((cells){(const cell[]){__VA_ARGS__}, COUNT_OF(((const cell[]){__VA_ARGS__}))})
#define NO_CELLS ((cells){0})
#define NULL_CELL ((cell){.kind = CELL_NULL})

static inline cell int_cell(int64_t value) {
    return (cell){CELL_INTEGER, .integer = value};
}

static inline cell int_cell_if(bool present, int64_t value) {
    return present ? int_cell(value) : NULL_CELL;
}

/* A serial number, for which 0 means none. */
static inline cell number_cell(int64_t number) {
    return int_cell_if(number, number);
}

static inline cell real_cell(double value) {
    return (cell){CELL_REAL, .real = value};
}

static inline cell text_cell(const char *text) {
    return text ? (cell){CELL_TEXT, (uint32_t)strlen(text), .text = text} : NULL_CELL;
}

static inline cell name_cell(const name *name) {
    return name ? (cell){CELL_TEXT, name->length, .text = name->text} : NULL_CELL;
}

/* An empty buffer is NULL. */
static inline cell buffer_cell(const buffer *text) {
    return text->count ? (cell){CELL_TEXT, text->count, .text = (const char *)text->items}
                       : NULL_CELL;
}

static inline cell blob_cell(bytes value) {
    return (cell){CELL_BLOB, (uint32_t)value.size,
                  .text = value.size ? (const char *)value.data : ""};
}

static inline bytes cell_bytes(cell value) {
    return value.kind >= CELL_TEXT ? (bytes){(const uint8_t *)value.text, value.size} : (bytes){0};
}

static inline bool cell_equal(cell a, cell b) {
    if (a.kind != b.kind)
        return false;
    return a.kind >= CELL_TEXT ? bytes_equal(cell_bytes(a), cell_bytes(b))
                               : a.kind == CELL_NULL || a.integer == b.integer;
}
