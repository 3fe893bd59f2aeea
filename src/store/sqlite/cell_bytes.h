/* Cells as bytes, for what is kept only to save working it out again. They suit any build. */
#pragma once

#include "store/sqlite/cell.h"

static inline void cells_put(buffer *out, cells values) {
    EACH (value, values) {
        put_unsigned(out, value->kind);
        if (value->kind == CELL_INTEGER)
            put_signed(out, value->integer);
        else if (value->kind == CELL_REAL)
            put_raw(out, &value->real, sizeof value->real);
        else if (value->kind) {
            put_bytes(out, cell_bytes(*value));
            array_push(*out, 0);
        }
    }
}

/* Texts stay in the decoder's bytes. */
static inline void cells_get(decoder *in, cell *out, size_t count) {
    for (cell *value = out; value < out + count; value++) {
        *value = (cell){(cell_kind)get_below(in, CELL_BLOB + 1)};
        if (value->kind == CELL_INTEGER) {
            value->integer = get_signed(in);
        } else if (value->kind == CELL_REAL) {
            bytes real = get_raw(in, sizeof value->real);
            memcpy(&value->real, real.data, real.size);
        } else if (value->kind) {
            bytes text = get_bytes(in);
            value->text = (const char *)text.data;
            value->size = (uint32_t)text.size;
            get_raw(in, 1);
        }
    }
}
