/* Faces are cut into triangles by clipping ears, so they may be concave. */
#include "bake/facets.h"

#include "base/hash.h"
#include "base/index.h"
#include "engine/level/sets.h"

/* A face that crosses itself may have no ears. After this many tries for each corner, what is left
 * of it becomes a fan. */
enum {
    TRIES_PER_CORNER = 16
};

typedef struct {
    point flat; /* in the face's own plane, where it has a positive area */
    uint32_t vertex, before, after;
} ring_corner;
typedef ARRAY(ring_corner) ring;

normal normal_of(const point corners[3]) {
    point a = corners[0], b = corners[1], c = corners[2];
    return (normal){(double)plan_turn((point){a.y, a.z}, (point){b.y, b.z}, (point){c.y, c.z}),
                    (double)plan_turn((point){a.z, a.x}, (point){b.z, b.x}, (point){c.z, c.x}),
                    (double)plan_turn(a, b, c)};
}

static void add_facet(const level_mesh *mesh, facet added, facets *out) {
    point corners[3];
    facet_corners(mesh, &added, corners);
    if (normal_length(normal_of(corners)) > 0)
        array_push(*out, added);
}

static point flatten(point at, normal up) {
    if (fabs(up.z) >= MAX(fabs(up.x), fabs(up.y)))
        return (point){at.x, up.z < 0 ? -at.y : at.y};
    return fabs(up.x) >= fabs(up.y) ? (point){at.y, up.x < 0 ? -at.z : at.z}
                                    : (point){at.z, up.y < 0 ? -at.x : at.x};
}

static void make_ring(const level_mesh *mesh, mesh_face face, ring *out) {
    const point *all = mesh->vertices.items;
    normal up = {0};
    for (uint32_t i = 2; i < face.count; i++) {
        normal part =
            normal_of((point[]){all[face.items[0]], all[face.items[i - 1]], all[face.items[i]]});
        up = (normal){up.x + part.x, up.y + part.y, up.z + part.z};
    }
    array_resize(*out, face.count);
    for (uint32_t i = 0; i < face.count; i++)
        out->items[i] = (ring_corner){flatten(all[face.items[i]], up), (uint32_t)face.items[i],
                                      (i + face.count - 1) % face.count, (i + 1) % face.count};
}

static bool is_ear(const ring_corner *corners, const ring_corner *tip) {
    point a = corners[tip->before].flat, b = tip->flat, c = corners[tip->after].flat;
    if (plan_turn(a, b, c) <= 0)
        return plan_equal(a, b) || plan_equal(b, c);
    for (uint32_t i = corners[tip->after].after; i != tip->before; i = corners[i].after) {
        point at = corners[i].flat;
        if (plan_turn(c, a, at) >= 0 && plan_turn(a, b, at) >= 0 && plan_turn(b, c, at) >= 0 &&
            !plan_equal(at, a) && !plan_equal(at, b) && !plan_equal(at, c))
            return false;
    }
    return true;
}

static void clip_ears(const level_mesh *mesh, ring *face, facets *out) {
    ring_corner *corners = face->items;
    int64_t tries = (int64_t)face->count * TRIES_PER_CORNER;
    for (uint32_t left = face->count, at = 1; left >= 3; at = corners[at].after) {
        const ring_corner *tip = &corners[at];
        if (left > 3 && tries-- > 0 && !is_ear(corners, tip))
            continue;
        add_facet(mesh,
                  (facet){{corners[tip->before].vertex, tip->vertex, corners[tip->after].vertex}},
                  out);
        corners[tip->before].after = tip->after;
        corners[tip->after].before = tip->before;
        left--;
    }
}

/* A shell is faces that share vertices, where each vertex stands for its `same`. It is closed if
 * each edge is walked as often one way as the other, and then the edges' hashes cancel out. */
static void find_closed(const level_mesh *mesh, const uint32_t *same, bool *closed) {
    uint32_t count = mesh->vertices.count;
    uint32_t *shells = sets_start(memory_take(count, sizeof *shells), count);
    uint64_t *balances = memory_take(count, sizeof *balances);
    EACH (face, mesh->faces)
        EACH (vertex, *face)
            sets_unite(shells, same[face->items[0]], same[*vertex]);
    EACH (face, mesh->faces) {
        for (uint32_t i = 0; i < face->count; i++) {
            uint64_t from = same[face->items[i]], to = same[face->items[(i + 1) % face->count]];
            balances[sets_root(shells, (uint32_t)from)] +=
                hash_mix(from << 32 | to) - hash_mix(to << 32 | from);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        closed[i] = !balances[sets_root(shells, same[i])];
    free(shells);
    free(balances);
}

/* Makes the vertices of open shells the same as the first of them in that place. */
static void weld(const level_mesh *mesh, const bool *closed, uint32_t *same) {
    hash_index places = {0};
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        if (closed[i])
            continue;
        point at = mesh->vertices.items[i];
        index_probe probe = index_find(&places, hash_integers((int32_t[]){at.x, at.y, at.z}, 3, 0));
        uint32_t first = index_next(&probe);
        while (first != NO_INDEX && !point_equal(mesh->vertices.items[first], at))
            first = index_next(&probe);
        if (first == NO_INDEX)
            index_add(&places, probe.hash, i);
        else
            same[i] = first;
    }
    index_free(&places);
}

/* Game engines export each face with vertices of its own, so those are welded. A shell that is
 * closed as it stands isn't, or touching an open one would open it. */
static void mark_closed(const level_mesh *mesh, facets *all) {
    uint32_t count = mesh->vertices.count;
    uint32_t *same = sets_start(memory_take(count, sizeof *same), count);
    bool *closed = memory_take(count, sizeof *closed);
    find_closed(mesh, same, closed);
    weld(mesh, closed, same);
    find_closed(mesh, same, closed);
    EACH (each, *all)
        each->closed = closed[each->vertices[0]];
    free(same);
    free(closed);
}

void facets_of_mesh(const level_mesh *mesh, facets *out) {
    ring corners = {0};
    EACH (face, mesh->faces) {
        make_ring(mesh, *face, &corners);
        clip_ears(mesh, &corners, out);
    }
    array_free(corners);
    mark_closed(mesh, out);
}

plan_face plan_face_of(const level_mesh *mesh, const int64_t vertices[3]) {
    plan_face face;
    for (int i = 0; i < 3; i++)
        face.corners[i] = mesh->vertices.items[vertices[i]];
    normal up = normal_of(face.corners);
    extent box = extent_of(face.corners, 3);
    face.bottom = box.min.z;
    face.height = (int64_t)box.max.z - box.min.z;
    face.is_floor = up.z > normal_length(up) / 2;
    face.is_wall = fabs(up.z) < normal_length(up) / 4;
    return face;
}
