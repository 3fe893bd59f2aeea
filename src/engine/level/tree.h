/* A bounding-box tree over items that don't move. Its shape, and so the order of a search, depends
 * only on the items and their order. */
#pragma once

#include "engine/level/geometry.h"

typedef struct {
    extent box;
    uint32_t item; /* NO_INDEX but in a leaf */
    uint32_t next; /* the node after all that are under this one */
} tree_node;

/* Nodes in depth-first order. */
typedef LIST(tree_node) box_tree;

/* Item i has the extent `boxes[i]`. */
box_tree tree_build(arena *arena, const extent *boxes, uint32_t count);

/* The next item whose extent meets `box`, or NO_INDEX. `*at` starts as 0. */
static inline uint32_t tree_next(const box_tree *tree, const extent *box, uint32_t *at) {
    while (*at < tree->count) {
        const tree_node *node = &tree->items[*at];
        bool meets = extents_meet(&node->box, box);
        *at = meets ? *at + 1 : node->next;
        if (meets && node->item != NO_INDEX)
            return node->item;
    }
    return NO_INDEX;
}
