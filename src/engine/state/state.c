#include "engine/state/state.h"

const name *world_checked_name(world *world, const shape *shape, const char *text) {
    size_t length = text ? strlen(text) : 0;
    if (!length || length > (size_t)shape->max)
        return NULL;
    const name *made =
        (shape->kind == SHAPE_TAG ? names_add_tag : names_add)(&world->names, text, length);
    return shape_check(shape, &made, &(error){0}) ? NULL : made;
}
