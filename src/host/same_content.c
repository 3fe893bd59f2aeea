#include "host/same_content.h"

#include "format/shape_json.h"

static void sort_map(const shape *shape, const void *value, void *unused) {
    (void)unused;
    const any_list *map = value;
    if (shape->kind == SHAPE_MAP && map->count)
        qsort(map->items, map->count, shape_item_size(shape), shape_compare_keys);
}

/* Packed maps are compared as text, so they are put in one order. */
static json_t *write_sorted(const shape *shape, const void *value) {
    shape_visit(shape, value, sort_map, NULL);
    return shape_write_packed(shape, value);
}

status same_content(const shape *shape, bytes recorded, bytes sent, bool *same, error *error) {
    if ((*same = bytes_equal(recorded, sent)))
        return STATUS_OK;
    json_t *before = NULL, *now = NULL;
    status status = shape_write_encoded(recorded, shape, write_sorted, &before, error);
    if (!status)
        status = shape_write_encoded(sent, shape, write_sorted, &now, error);
    json_object_del(before, "uuid"); /* it is how the recorded one was found */
    json_object_del(now, "uuid");
    json_object_del(before, "baked"); /* it was never sent */
    *same = json_equal(before, now);
    json_decref(before);
    json_decref(now);
    return status;
}
