#include "run/same_content.h"

#include "format/shape_json.h"

status same_content(const shape *shape, bytes recorded, bytes sent, bool *same, error *error) {
    if ((*same = bytes_equal(recorded, sent)))
        return STATUS_OK;
    json_t *before = NULL, *now = NULL;
    status status = shape_write_encoded(recorded, shape, &before, error);
    if (!status)
        status = shape_write_encoded(sent, shape, &now, error);
    json_object_del(before, "uuid"); /* it is how the recorded one was found */
    json_object_del(now, "uuid");
    json_object_del(before, "baked"); /* it was never sent */
    *same = json_equal(before, now);
    json_decref(before);
    json_decref(now);
    return status;
}
