#include "store/facts/definition_rows.h"

#include "store/codecs/blob.h"

status definition_row_read(const rows *found, shape_home home, definition_row *out, error *error) {
    bytes encoded = cell_bytes(rows_cell(found, "data"));
    *out =
        (definition_row){definition_kind_find(rows_text(found, "kind")), rows_text(found, "name")};
    if (!out->kind || (out->kind->shape->kind == SHAPE_MAP) == !out->name || !blob_unseal(&encoded))
        return FAIL(error, STATUS_DAMAGED, "damaged", "a definition is damaged");
    if (!encoded.size)
        return STATUS_OK;
    const shape *shape = definition_kind_shape(out->kind);
    void *value = arena_take(home.arena, 1, shape_size(shape));
    out->value = value;
    return shape_decode_all(encoded, home, shape, value, error);
}
