/* Lines of sight. The tests of solids are exact and include their edges, so no ray slips between
 * two that touch. Sectors and tree nodes are tested roughly, with a margin. */
#include "engine/level/level_state.h"

__extension__ typedef __int128 wide;

typedef struct {
    int64_t x, y, z;
} offset;

typedef struct {
    point from, to;
    extent box;
    double dx, dy, margin; /* in plan */
    const extent *home;    /* if set, it passes through that box, and any other that it starts in */
    int64_t sector_size;
} ray;

void sector_index_solids(sector_content *content, const name *layer) {
    ARRAY(extent) boxes = {0};
    ARRAY(triangle) triangles = {0};
    EACH (box, content->spec->boxes)
        if (layer_collides(layer, box->layer))
            array_push(boxes, (extent){box->min, box->max});
    content->box_count = boxes.count;
    EACH (mesh, content->spec->meshes) {
        if (!layer_collides(layer, mesh->layer))
            continue;
        EACH (face, mesh->faces) {
            const point *all = mesh->vertices.items;
            point corners[3] = {all[face->items[0]], all[face->items[1]], all[face->items[2]]};
            array_push(triangles, (triangle){corners[0], corners[1], corners[2]});
            array_push(boxes, extent_of(corners, 3));
        }
    }
    content->triangles =
        arena_copy(&content->arena, triangles.items, triangles.count, sizeof(triangle));
    content->solids = tree_build(&content->arena, boxes.items, boxes.count);
    array_free(boxes);
    array_free(triangles);
}

/* Narrows the shares of a ray that are within a box on one axis. Equal fractions of whole numbers
 * divide to equal doubles, so a touch is never lost. */
static void narrow(double shares[2], int32_t from, int32_t to, int32_t min, int32_t max) {
    if (from == to) /* the extents meet, so it is within */
        return;
    double a = ((double)min - from) / ((double)to - from);
    double b = ((double)max - from) / ((double)to - from);
    shares[0] = MAX(shares[0], MIN(a, b));
    shares[1] = MIN(shares[1], MAX(a, b));
}

/* Whether two ranges on an axis are equal, or meet end to end at a seam. */
static bool continues(const ray *ray, int32_t min, int32_t max, int32_t own_min, int32_t own_max) {
    return (min == own_min && max == own_max) || (min == own_max && min % ray->sector_size == 0) ||
           (max == own_min && max % ray->sector_size == 0);
}

static bool starts_in(const ray *ray, const extent *box) {
    const extent *home = ray->home;
    return extents_meet(box, &(extent){ray->from, ray->from}) ||
           (box->min.z == home->min.z && box->max.z == home->max.z &&
            continues(ray, box->min.x, box->max.x, home->min.x, home->max.x) &&
            continues(ray, box->min.y, box->max.y, home->min.y, home->max.y));
}

static bool hits_box(const ray *ray, const extent *box) {
    if (ray->home && starts_in(ray, box))
        return false;
    double shares[2] = {0, 1};
    narrow(shares, ray->from.x, ray->to.x, box->min.x, box->max.x);
    narrow(shares, ray->from.y, ray->to.y, box->min.y, box->max.y);
    narrow(shares, ray->from.z, ray->to.z, box->min.z, box->max.z);
    return shares[0] <= shares[1] && shares[1] > 0 && shares[0] < 1;
}

static offset between(point from, point to) {
    return (offset){(int64_t)to.x - from.x, (int64_t)to.y - from.y, (int64_t)to.z - from.z};
}

/* Which side of the plane through the first three points the fourth is on: -1, 0 or 1. */
static int side(point origin, point first, point second, point third) {
    offset a = between(origin, first), b = between(origin, second), c = between(origin, third);
    wide volume = (wide)(a.y * b.z - a.z * b.y) * c.x + (wide)(a.z * b.x - a.x * b.z) * c.y +
                  (wide)(a.x * b.y - a.y * b.x) * c.z;
    return (volume > 0) - (volume < 0);
}

static bool hits_triangle(const ray *ray, const triangle *face) {
    if (side(face->a, face->b, face->c, ray->from) * side(face->a, face->b, face->c, ray->to) >= 0)
        return false;
    int ab = side(ray->from, ray->to, face->a, face->b);
    int bc = side(ray->from, ray->to, face->b, face->c);
    int ca = side(ray->from, ray->to, face->c, face->a);
    return (ab >= 0 && bc >= 0 && ca >= 0) || (ab <= 0 && bc <= 0 && ca <= 0);
}

/* Whether the ray's line passes through a box in plan, or nearly. */
static bool passes(const ray *ray, const extent *box) {
    double x = (double)box->min.x + box->max.x - 2.0 * ray->from.x;
    double y = (double)box->min.y + box->max.y - 2.0 * ray->from.y;
    double aside = x * ray->dy - y * ray->dx;
    double width = ((double)box->max.x - box->min.x) * MAX(ray->dy, -ray->dy) +
                   ((double)box->max.y - box->min.y) * MAX(ray->dx, -ray->dx);
    return MAX(aside, -aside) <= width + ray->margin;
}

static bool hits_sector(const ray *ray, const sector_content *content, int64_t *work) {
    for (uint32_t at = 0; at < content->solids.count; *work += 2) {
        const tree_node *node = &content->solids.items[at];
        bool near = extents_meet(&node->box, &ray->box) && passes(ray, &node->box);
        at = near ? at + 1 : node->next;
        if (near && node->item != NO_INDEX &&
            (node->item < content->box_count
                 ? hits_box(ray, &node->box)
                 : hits_triangle(ray, &content->triangles[node->item - content->box_count])))
            return true;
    }
    return false;
}

static bool hits_range(const level *level, const ray *ray, sector_range range) {
    int64_t at = 0, work = 8;
    bool hit = budget_is_out(level->budget);
    for (uint32_t number; !hit && (number = level_next_sector(level, &range, &at)) != NO_INDEX;)
        hit = hits_sector(ray, &level->sectors.items[number].content, &work);
    budget_charge(level->budget, work + 4 * at);
    return hit;
}

static bool is_clear(const level *level, point from, point to, const extent *home) {
    point ends[2] = {point_round(from.x, from.y, from.z), point_round(to.x, to.y, to.z)};
    if (point_equal(ends[0], ends[1]))
        return true;
    ray ray = {ends[0],
               ends[1],
               extent_of(ends, 2),
               (double)ends[1].x - ends[0].x,
               (double)ends[1].y - ends[0].y,
               .home = home,
               .sector_size = level->settings.sector_size};
    ray.margin = MAX(ray.dx, -ray.dx) + MAX(ray.dy, -ray.dy);
    int64_t size = ray.sector_size;
    /* A long ray goes in pieces, so that it costs its length and not its box's area. */
    int64_t pieces = (int64_t)(MIN(MAX(ray.dx, -ray.dx), MAX(ray.dy, -ray.dy))) / (2 * size) + 1;
    if (pieces == 1 || pieces * 8 > level->sectors.count)
        return !hits_range(level, &ray, sectors_under(extent_grow(ray.box, 1, 0), size));
    for (int64_t i = 1; i <= pieces; i++) {
        ends[1] = point_between(ray.from, ray.to, (double)i / (double)pieces);
        if (hits_range(level, &ray, sectors_under(extent_grow(extent_of(ends, 2), 2, 0), size)))
            return false;
        ends[0] = ends[1];
    }
    return true;
}

bool level_sees(level *level, point from, point to) {
    return is_clear(level, from, to, NULL);
}

const extent *level_box_at(const level *level, point at) {
    int64_t size = level->settings.sector_size;
    uint32_t number = level_sector_at(level, divide_down(at.x, size), divide_down(at.y, size));
    if (number == NO_INDEX)
        return NULL;
    const sector_content *content = &level->sectors.items[number].content;
    extent spot = {at, at};
    /* A leaf is just before the node where the search goes on. */
    for (uint32_t item, next = 0; (item = tree_next(&content->solids, &spot, &next)) != NO_INDEX;)
        if (item < content->box_count)
            return &content->solids.items[next - 1].box;
    return NULL;
}

bool level_leads_out(const level *level, point from, point to) {
    return is_clear(level, from, to, level_box_at(level, from));
}
