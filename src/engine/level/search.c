/* A* over links.
 *
 * Measuring from one link's middle to the next misjudges long, thin polygons badly. So each node
 * carries a rough funnel: the last corner that its way turned at, and the two corners that bound
 * the view from there. Its cost is then close to that of the string pulled tight. A link has one
 * node, which is expanded once, so the way is short but not always the shortest. */
#include "engine/level/level_state.h"

typedef struct {
    point apex, left, right;
    double cost; /* from the start to the apex */
} view;

typedef struct {
    const nav_link *link;
    view view;
    uint32_t parent;
    uint32_t place; /* in the heap; NO_INDEX once it is expanded */
} search_node;

typedef struct {
    double estimate;
    uint32_t node;
} heap_entry;

struct search_memory {
    ARRAY(search_node) nodes;
    ARRAY(heap_entry) heap;
};

typedef struct {
    level *level;
    uint32_t navmesh;
    search_memory *memory;
    footing goal;
} path_search;

void search_memory_destroy(search_memory *memory) {
    if (!memory)
        return;
    array_free(memory->nodes);
    array_free(memory->heap);
    memory_free(memory);
}

static bool comes_first(heap_entry a, heap_entry b) {
    return a.estimate < b.estimate || (a.estimate == b.estimate && a.node < b.node);
}

static void heap_put(search_memory *memory, uint32_t place, heap_entry entry) {
    memory->heap.items[place] = entry;
    memory->nodes.items[entry.node].place = place;
}

static void heap_raise(search_memory *memory, uint32_t place, heap_entry entry) {
    for (; place && comes_first(entry, memory->heap.items[(place - 1) / 2]);
         place = (place - 1) / 2)
        heap_put(memory, place, memory->heap.items[(place - 1) / 2]);
    heap_put(memory, place, entry);
}

static uint32_t heap_take(search_memory *memory) {
    const heap_entry *heap = memory->heap.items;
    uint32_t first = heap[0].node, count = --memory->heap.count, place = 0;
    for (uint32_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && comes_first(heap[child + 1], heap[child]);
        heap_put(memory, place, heap[child]);
    }
    heap_raise(memory, place, heap[count]);
    memory->nodes.items[first].place = NO_INDEX;
    return first;
}

/* The cost from the start to a point, round whichever corner hides it. */
static double cost_to(const view *from, point to) {
    const point *corner = plan_turn(from->apex, from->left, to) > 0    ? &from->left
                          : plan_turn(from->apex, from->right, to) < 0 ? &from->right
                                                                       : NULL;
    return from->cost + (corner ? point_distance(from->apex, *corner) + point_distance(*corner, to)
                                : point_distance(from->apex, to));
}

static view turn_at(const view *from, point corner, const nav_link *link) {
    return (view){corner, link->left, link->right, from->cost + point_distance(from->apex, corner)};
}

static view look_through(const view *from, const nav_link *link) {
    view next = *from;
    if (plan_turn(from->apex, from->left, link->right) > 0)
        next = turn_at(from, from->left, link);
    else if (plan_turn(from->apex, from->right, link->left) < 0)
        next = turn_at(from, from->right, link);
    if (plan_turn(next.apex, next.left, link->left) <= 0)
        next.left = link->left;
    if (plan_turn(next.apex, next.right, link->right) >= 0)
        next.right = link->right;
    if (plan_turn(next.apex, link->right, link->left) > 0)
        return next;
    /* Edge on, a link bounds no view. The way passes its nearest point, and sees all from there. */
    point on =
        point_between(link->right, link->left, plan_share(link->right, link->left, next.apex));
    return (view){on, on, on, next.cost + point_distance(next.apex, on)};
}

/* The point of a link that makes the way from `from` to `to` shortest. */
static point best_crossing(const nav_link *link, point from, point to) {
    point a = link->right, b = link->left;
    double dx = (double)b.x - a.x, dy = (double)b.y - a.y;
    double before = (double)plan_turn(a, b, from), after = (double)plan_turn(a, b, to);
    before = MAX(before, -before);
    after = MAX(after, -after) + 1;
    double along = (((double)from.x - a.x) * dx + ((double)from.y - a.y) * dy) * after +
                   (((double)to.x - a.x) * dx + ((double)to.y - a.y) * dy) * before;
    double whole = (dx * dx + dy * dy) * (before + after);
    if (along <= 0 || along >= whole)
        return along <= 0 ? a : b;
    double share = along / whole;
    return (point){a.x + (int32_t)(dx * share), a.y + (int32_t)(dy * share),
                   a.z + (int32_t)(((double)b.z - a.z) * share)};
}

static bool same_polygon(polygon_ref a, polygon_ref b) {
    return a.sector == b.sector && a.index == b.index;
}

static bool has_node(const search_memory *memory, const nav_link *link) {
    return link->node < memory->nodes.count && memory->nodes.items[link->node].link == link;
}

static void offer(path_search *search, nav_link *link, const view *from, uint32_t parent) {
    search_memory *memory = search->memory;
    bool known = has_node(memory, link);
    uint32_t place = known ? memory->nodes.items[link->node].place : memory->heap.count;
    if (place == NO_INDEX)
        return;
    view next = look_through(from, link);
    point crossing = best_crossing(link, next.apex, search->goal.at);
    double estimate = cost_to(&next, crossing) + point_distance(crossing, search->goal.at);
    if (known && estimate >= memory->heap.items[place].estimate)
        return;
    if (!known) {
        link->node = memory->nodes.count;
        array_reserve(memory->nodes, (size_t)memory->nodes.count + 1);
        array_reserve(memory->heap, (size_t)memory->heap.count + 1);
        memory->nodes.count++;
        memory->heap.count++;
    }
    memory->nodes.items[link->node] = (search_node){link, next, parent};
    heap_raise(memory, place, (heap_entry){estimate, link->node});
}

static void expand(path_search *search, polygon_ref within, polygon_ref before, view from,
                   uint32_t parent) {
    const nav_patch *patch = level_patch(search->level, within.sector, search->navmesh);
    const nav_polygon *here = &patch->polygons.items[within.index];
    budget_charge(search->level->budget, INT64_C(16) * here->link_count);
    for (uint32_t i = 0; i < here->link_count; i++) {
        nav_link *link = &patch->links.items[here->first_link + i];
        if (!same_polygon(link->to, before)) {
            offer(search, link, &from, parent);
        } else if (!has_node(search->memory,
                             link)) { /* a later way has no cause to go back there */
            link->node = search->memory->nodes.count;
            array_push(search->memory->nodes, (search_node){link, .place = NO_INDEX});
        }
    }
}

static void trace_back(level *level, uint32_t last) {
    const search_node *nodes = level->search->nodes.items;
    uint32_t count = 0;
    for (uint32_t at = last; at != NO_INDEX; at = nodes[at].parent)
        count++;
    array_resize(level->corridor, count);
    for (uint32_t at = last; at != NO_INDEX; at = nodes[at].parent)
        level->corridor.items[--count] = nodes[at].link;
}

bool level_search(level *level, uint32_t navmesh, footing from, footing to) {
    level->corridor.count = 0;
    if (same_polygon(from.polygon, to.polygon))
        return true;
    search_memory *memory = level->search = level->search ? level->search : NEW(search_memory);
    path_search search = {level, navmesh, memory, to};
    memory->nodes.count = memory->heap.count = 0;
    expand(&search, from.polygon, from.polygon, (view){from.at, from.at, from.at}, NO_INDEX);
    while (memory->heap.count && !budget_is_out(level->budget)) {
        uint32_t number = heap_take(memory);
        const search_node *node = &memory->nodes.items[number];
        if (same_polygon(node->link->to, to.polygon)) {
            trace_back(level, number);
            return true;
        }
        expand(&search, node->link->to,
               node->parent == NO_INDEX ? from.polygon : memory->nodes.items[node->parent].link->to,
               node->view, number);
    }
    return false;
}
