/* Numbered things at points: which are within a radius, and which is nearest. It starts as {0}.
 *
 * Its shape follows from what it holds now, whatever came and went before. So the work of a search
 * may be charged to a budget: a tree that was filled from a snapshot does just the same. */
#pragma once

#include "base/budget.h"
#include "base/point.h"
#include "base/sorter.h"

enum {
    KINDS_MAX = 7
};

/* What a thing is, or what those in a branch are, so that a search can pass the branch by. Kinds
 * and marks mean whatever the tree's owner likes. */
typedef struct {
    uint64_t marks; /* those that any of them has */
    uint32_t count; /* of kinds; past KINDS_MAX, they aren't listed, and may be any */
    uint32_t kinds[KINDS_MAX];
} traits;

typedef struct {
    ARRAY(struct point_node) nodes; /* 0 stands for none */
    ARRAY(traits) traits;           /* of each node */
    ARRAY(uint32_t) met;            /* scratch, for a search */
    uint32_t root, first_unused, things;
} point_tree;

/* Gives a handle that is never 0. The point must be in range, and the number not negative. No two
 * things at one point may have one number. */
uint32_t point_tree_add(point_tree *tree, numbered thing, point at, const traits *traits);
void point_tree_update(point_tree *tree, uint32_t handle, point at, const traits *traits);
void point_tree_remove(point_tree *tree, uint32_t handle);
size_t point_tree_footprint(const point_tree *tree);
void point_tree_free(point_tree *tree);

typedef struct point_search {
    budget *budget;
    point centre;
    double radius;     /* the greatest point_distance from the centre */
    uint32_t patience; /* it gives up after so many nodes; 0 is never */
    /* Only for point_tree_nearest. The first must hold of any traits that cover an accepted one. */
    bool (*may_accept)(const struct point_search *search, const traits *traits);
    bool (*accepts)(const struct point_search *search, void *item);
} point_search;

/* Each is false if it gave up, and then has found nothing. */

/* Adds all that are within the radius. */
bool point_tree_within(point_tree *tree, const point_search *search, sorter *out);
/* Of those that are accepted, the nearest, and of those the lowest number; or NULL. */
bool point_tree_nearest(const point_tree *tree, const point_search *search, void **out);
