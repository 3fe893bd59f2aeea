/* A crit-bit tree. A thing's key is its coordinates, with their bits interleaved, and then its
 * number. Each leaf is a thing, and each branch parts its things by the highest bit in which their
 * keys differ. So a branch's things lie in a box, no path is longer than a key, and neither the
 * unit of length nor a crowd on one spot matters. A short move changes only nodes near its leaf. */
#include "base/point_tree.h"

enum {
    AXES = 3,
    /* A bit's rank is its place in a key. A leaf's is 0, and the bits of a number come next. */
    FIRST_PLACE_RANK = 64,
    RANKS = FIRST_PLACE_RANK + 32 * AXES,
    NODE_WORK = 2,
    THINGS_A_UNIT = 12000, /* more for each node, as a larger tree lies further from the cache */
};

/* Makes coordinates unsigned, and keeps round ones, such as a floor at 0, off the main partings. */
#define BIAS INT64_C(0x55555555)

typedef struct point_node {
    uint32_t low[AXES], high[AXES]; /* its box */
    uint32_t rank;                  /* of the bit that parts its children */
    uint32_t parent;                /* or in an unused node, the next of those */
    int64_t number;                 /* the least that a key in it could have */
    union {
        uint32_t children[2];
        void *item;
    };
} node;

static void place(node *leaf, point at) {
    const int32_t parts[AXES] = {at.x, at.y, at.z};
    for (int axis = 0; axis < AXES; axis++)
        leaf->low[axis] = leaf->high[axis] = (uint32_t)(parts[axis] + BIAS);
}

/* The rank of the highest bit in which two nodes' least keys differ, or 0. */
static uint32_t parting(const node *a, const node *b) {
    uint32_t y = a->low[1] ^ b->low[1], z = a->low[2] ^ b->low[2],
             any = (a->low[0] ^ b->low[0]) | y | z;
    if (!any)
        return a->number == b->number
                   ? 0
                   : 64 - (uint32_t)__builtin_clzll((uint64_t)(a->number ^ b->number));
    uint32_t bit = 31 - (uint32_t)__builtin_clz(any);
    return FIRST_PLACE_RANK + AXES * bit + (z >> bit ? 2 : y >> bit);
}

static uint32_t side_of(const node *leaf, uint32_t rank) {
    if (rank < FIRST_PLACE_RANK)
        return leaf->number >> (rank - 1) & 1;
    return leaf->low[(rank - FIRST_PLACE_RANK) % AXES] >> (rank - FIRST_PLACE_RANK) / AXES & 1;
}

/* For all the keys that differ from this one only up to that rank. */
static node branch_around(const node *inner, uint32_t rank) {
    node made = {.rank = rank, .parent = inner->parent};
    if (rank < FIRST_PLACE_RANK)
        made.number = inner->number >> rank << rank;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        uint32_t bits =
                     rank < FIRST_PLACE_RANK ? 0 : (rank - FIRST_PLACE_RANK + AXES - axis) / AXES,
                 free = (uint32_t)((UINT64_C(1) << bits) - 1);
        made.low[axis] = inner->low[axis] & ~free;
        made.high[axis] = inner->low[axis] | free;
    }
    return made;
}

/* Kinds are kept in rising order, and the places after them are 0. */
static traits joined(const traits *a, const traits *b) {
    traits both = {a->marks | b->marks}, many = {both.marks, KINDS_MAX + 1};
    if (a->count > KINDS_MAX || b->count > KINDS_MAX)
        return many;
    for (uint32_t i = 0, j = 0; i < a->count || j < b->count;) {
        if (both.count == KINDS_MAX)
            return many;
        bool from_a = j == b->count || (i < a->count && a->kinds[i] <= b->kinds[j]);
        uint32_t next = both.kinds[both.count++] = from_a ? a->kinds[i++] : b->kinds[j];
        j += j < b->count && b->kinds[j] == next;
    }
    return both;
}

static bool replace_traits(traits *kept, const traits *now) {
    bool differ = memcmp(kept, now, sizeof *now) != 0;
    *kept = *now;
    return differ;
}

static bool join_children(point_tree *tree, uint32_t at) {
    const uint32_t *children = tree->nodes.items[at].children;
    traits *all = tree->traits.items, both = joined(&all[children[0]], &all[children[1]]);
    return replace_traits(&all[at], &both);
}

static void join_upwards(point_tree *tree, uint32_t at) {
    while (at && join_children(tree, at))
        at = tree->nodes.items[at].parent;
}

static uint32_t take_node(point_tree *tree) {
    uint32_t at = tree->first_unused;
    if (at) {
        tree->first_unused = tree->nodes.items[at].parent;
        return at;
    }
    at = MAX(tree->nodes.count, 1);
    array_resize(tree->nodes, at + 1);
    array_resize(tree->traits, at + 1);
    return at;
}

static void release_node(point_tree *tree, uint32_t at) {
    tree->nodes.items[at].parent = tree->first_unused;
    tree->first_unused = at;
}

/* Whatever points down to a node. */
static uint32_t *link_to(point_tree *tree, uint32_t at) {
    uint32_t parent = tree->nodes.items[at].parent, *children = tree->nodes.items[parent].children;
    return parent ? &children[children[1] == at] : &tree->root;
}

/* Looks for the leaf's place from `at`, which may be any node, or none in an empty tree. */
static void attach(point_tree *tree, uint32_t handle, uint32_t at) {
    if (!at) {
        tree->nodes.items[tree->root = handle].parent = 0;
        return;
    }
    uint32_t branch = take_node(tree), rank;
    node *nodes = tree->nodes.items, *leaf = &nodes[handle];
    while (nodes[at].parent && parting(leaf, &nodes[at]) > nodes[at].rank)
        at = nodes[at].parent;
    while ((rank = parting(leaf, &nodes[at])) <= nodes[at].rank)
        at = nodes[at].children[side_of(leaf, nodes[at].rank)];
    uint32_t side = side_of(leaf, rank);
    *link_to(tree, at) = branch;
    nodes[branch] = branch_around(&nodes[at], rank);
    nodes[branch].children[side] = handle;
    nodes[branch].children[!side] = at;
    leaf->parent = nodes[at].parent = branch;
    join_children(tree, branch);
    join_upwards(tree, nodes[branch].parent);
}

/* Gives the node that takes its parent's place, or none if the tree is now empty. */
static uint32_t detach(point_tree *tree, uint32_t handle) {
    node *nodes = tree->nodes.items;
    uint32_t branch = nodes[handle].parent;
    if (!branch)
        return tree->root = 0;
    uint32_t sibling = nodes[branch].children[nodes[branch].children[0] == handle];
    *link_to(tree, branch) = sibling;
    nodes[sibling].parent = nodes[branch].parent;
    release_node(tree, branch);
    join_upwards(tree, nodes[sibling].parent);
    return sibling;
}

uint32_t point_tree_add(point_tree *tree, numbered thing, point at, const traits *traits) {
    uint32_t handle = take_node(tree);
    tree->nodes.items[handle] = (node){.number = thing.number, .item = thing.item};
    tree->traits.items[handle] = *traits;
    place(&tree->nodes.items[handle], at);
    attach(tree, handle, tree->root);
    tree->things++;
    return handle;
}

void point_tree_update(point_tree *tree, uint32_t handle, point at, const traits *traits) {
    node *leaf = &tree->nodes.items[handle], before = *leaf;
    place(leaf, at);
    bool changed = replace_traits(&tree->traits.items[handle], traits);
    if (leaf->parent && parting(leaf, &before) >= tree->nodes.items[leaf->parent].rank)
        attach(tree, handle, detach(tree, handle));
    else if (changed)
        join_upwards(tree, leaf->parent);
}

void point_tree_remove(point_tree *tree, uint32_t handle) {
    detach(tree, handle);
    release_node(tree, handle);
    tree->things--;
}

size_t point_tree_footprint(const point_tree *tree) {
    return array_bytes(tree->nodes) + array_bytes(tree->traits) + array_bytes(tree->met);
}

void point_tree_free(point_tree *tree) {
    array_free(tree->nodes);
    array_free(tree->traits);
    array_free(tree->met);
}

static int64_t node_work(const point_tree *tree) {
    return NODE_WORK + tree->things / THINGS_A_UNIT;
}

/* To the nearest point of its box. Rounding keeps order, so no thing in it seems nearer. */
static double distance_to(const node *box, point from) {
    int64_t parts[AXES] = {from.x, from.y, from.z};
    for (int axis = 0; axis < AXES; axis++)
        parts[axis] = MAX(box->low[axis] - BIAS, MIN(parts[axis], box->high[axis] - BIAS));
    return point_distance(from, (point){(int32_t)parts[0], (int32_t)parts[1], (int32_t)parts[2]});
}

static node box_around(point centre, double radius) {
    int64_t reach = (int64_t)MIN(radius, (double)UINT32_MAX) + 1;
    const int32_t parts[AXES] = {centre.x, centre.y, centre.z};
    node box = {0};
    for (int axis = 0; axis < AXES; axis++) {
        box.low[axis] = (uint32_t)MAX(parts[axis] + BIAS - reach, 0);
        box.high[axis] = (uint32_t)MAX(MIN(parts[axis] + BIAS + reach, UINT32_MAX), 0);
    }
    return box;
}

static inline bool overlap(const node *a, const node *b) {
    int apart = 0;
    for (int axis = 0; axis < AXES; axis++)
        apart |= (a->low[axis] > b->high[axis]) | (b->low[axis] > a->high[axis]);
    return !apart;
}

/* Breadth first, and with no jump that depends on a node, so that the nodes of a large tree are
 * fetched from memory together rather than in turn. */
bool point_tree_within(point_tree *tree, const point_search *search, sorter *out) {
    if (!tree->root)
        return true;
    const node *nodes = tree->nodes.items, box = box_around(search->centre, search->radius);
    uint32_t *branches = array_reserve(tree->met, (size_t)tree->nodes.count + 2),
             *leaves = branches + tree->nodes.count / 2 + 1;
    uint32_t branch_count = nodes[tree->root].rank != 0, leaf_count = !branch_count;
    branches[0] = leaves[0] = tree->root;
    uint32_t most = search->patience ? search->patience : UINT32_MAX;
    for (uint32_t i = 0; i < branch_count && branch_count + leaf_count <= most; i++) {
        for (int side = 0; side < 2; side++) {
            uint32_t child = nodes[branches[i]].children[side];
            bool near = overlap(&nodes[child], &box), is_leaf = !nodes[child].rank;
            branches[branch_count] = leaves[leaf_count] = child;
            branch_count += near & !is_leaf;
            leaf_count += near & is_leaf;
        }
    }
    budget_charge(search->budget, node_work(tree) * (branch_count + leaf_count));
    if (branch_count + leaf_count > most)
        return false;
    numbered *found = array_reserve(out->added, (size_t)out->added.count + leaf_count);
    for (uint32_t i = 0; i < leaf_count; i++) {
        const node *leaf = &nodes[leaves[i]];
        point at = {(int32_t)(leaf->low[0] - BIAS), (int32_t)(leaf->low[1] - BIAS),
                    (int32_t)(leaf->low[2] - BIAS)};
        found[out->added.count] = (numbered){leaf->number, leaf->item};
        out->added.count += point_distance(search->centre, at) <= search->radius;
    }
    return true;
}

typedef struct {
    double distance;
    const node *node;
} reached;

static bool before(reached a, reached b) {
    return a.distance < b.distance || (a.distance == b.distance && a.node->number < b.node->number);
}

static reached reach(const point_tree *tree, uint32_t at, point from) {
    return (reached){distance_to(&tree->nodes.items[at], from), &tree->nodes.items[at]};
}

/* Depth first, and the nearer child first. */
bool point_tree_nearest(const point_tree *tree, const point_search *search, void **out) {
    const node none = {.number = INT64_MAX, .item = NULL};
    reached best = {search->radius, &none}, pending[RANKS + 2];
    uint32_t count = 0;
    if (tree->root)
        pending[count++] = reach(tree, tree->root, search->centre);
    *out = NULL;
    for (uint32_t visited = 1; count && !budget_is_out(search->budget); visited++) {
        if (visited == search->patience)
            return false;
        reached next = pending[--count];
        budget_charge(search->budget, 3 * node_work(tree));
        if (!before(next, best) ||
            !search->may_accept(search, &tree->traits.items[next.node - tree->nodes.items]))
            continue;
        if (next.node->rank) {
            reached low = reach(tree, next.node->children[0], search->centre),
                    high = reach(tree, next.node->children[1], search->centre);
            pending[count++] = before(high, low) ? low : high;
            pending[count++] = before(high, low) ? high : low;
        } else if (search->accepts(search, next.node->item)) {
            best = next;
        }
    }
    *out = best.node->item;
    return true;
}
