/* Each node splits its items at the middle of their centres' longest axis. That halves the axis, so
 * no input makes a tree more than about 120 deep. */
#include "engine/level/tree.h"

typedef struct {
    point centre;
    uint32_t item;
} entry;

static int32_t along(point at, int axis) {
    return axis == 0 ? at.x : axis == 1 ? at.y : at.z;
}

/* Moves the entries of the lower half first, and says how many they are. */
static uint32_t split(entry *entries, uint32_t count) {
    extent all = {entries[0].centre, entries[0].centre};
    for (uint32_t i = 1; i < count; i++)
        all = extent_join(all, (extent){entries[i].centre, entries[i].centre});
    point size = {all.max.x - all.min.x, all.max.y - all.min.y, all.max.z - all.min.z};
    int axis = size.x >= MAX(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    if (!along(size, axis))
        return count / 2;
    int32_t middle = along(all.min, axis) + along(size, axis) / 2;
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) {
        entry moved = entries[i];
        if (along(moved.centre, axis) <= middle) {
            entries[i] = entries[lower];
            entries[lower++] = moved;
        }
    }
    return lower;
}

static extent add_node(box_tree *tree, const extent *boxes, entry *entries, uint32_t count) {
    tree_node *node = &tree->items[tree->count++];
    if (count == 1) {
        *node = (tree_node){boxes[entries->item], entries->item, tree->count};
        return node->box;
    }
    uint32_t lower = split(entries, count);
    extent first = add_node(tree, boxes, entries, lower);
    extent second = add_node(tree, boxes, entries + lower, count - lower);
    *node = (tree_node){extent_join(first, second), NO_INDEX, tree->count};
    return node->box;
}

box_tree tree_build(arena *arena, const extent *boxes, uint32_t count) {
    if (!count)
        return (box_tree){0};
    box_tree tree = {TAKE(arena, tree_node, 2 * (size_t)count - 1), 0};
    entry *entries = memory_take(count, sizeof *entries);
    for (uint32_t i = 0; i < count; i++) {
        point min = boxes[i].min, max = boxes[i].max;
        entries[i] = (entry){{(min.x + max.x) / 2, (min.y + max.y) / 2, (min.z + max.z) / 2}, i};
    }
    add_node(&tree, boxes, entries, count);
    memory_free(entries);
    return tree;
}
