/* Packed values: JSON that is held as its text, inside a jansson tree. A tree takes ten times the
 * memory of its text, so a large document packs each row as it is read. json_print writes a packed
 * value out as what it stands for; anything else must unpack it first. */
#pragma once

#include "format/json_text.h"

/* Takes the value. */
json_t *json_packed(json_t *value);
/* For text that is written by hand: begin, append one whole value, and end, which frees it. */
buffer json_packing_begin(void);
json_t *json_packing_end(buffer *text);

/* Its text, which has no data unless the value is packed. */
bytes json_packed_text(const json_t *value);
/* A new reference to what a value stands for, packed or not. NULL stays NULL. */
json_t *json_unpacked(const json_t *value);

/* Appends a row, which it takes. The first 256 are never packed, so a short table costs no time
 * and may be read like any array. */
void json_add_row(json_t *table, json_t *row);
/* A new reference to a row, unpacked; or NULL past the end. */
static inline json_t *json_row(const json_t *table, size_t index) {
    return json_unpacked(json_array_get(table, index));
}

/* Declares `row` as each of a table's rows in turn, unpacked. Leaving the loop early leaves that
 * row's reference with the caller. */
#define JSON_EACH_ROW(row, table)                                                                  \
    for (size_t row##_index = 0, row##_once = 1; row##_once; row##_once = 0)                       \
        for (json_t * (row); ((row) = json_row(table, row##_index));                               \
             json_decref(row), row##_index++)
