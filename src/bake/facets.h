/* A level's mesh as triangles. */
#pragma once

#include "engine/level/geometry.h"

typedef struct {
    uint32_t vertices[3];
    bool closed; /* it is part of a shell with no opening */
} facet;
typedef ARRAY(facet) facets;

/* Appends the triangles of every face, wound as the face is. Those of no area are left out. */
void facets_of_mesh(const level_mesh *mesh, facets *out);

static inline void facet_corners(const level_mesh *mesh, const facet *facet, point out[3]) {
    for (int i = 0; i < 3; i++)
        out[i] = mesh->vertices.items[facet->vertices[i]];
}

/* Along a triangle's normal, and twice as long as its area. */
typedef struct {
    double x, y, z;
} normal;

normal normal_of(const point corners[3]);

static inline double normal_length(normal of) {
    return sqrt(of.x * of.x + of.y * of.y + of.z * of.z);
}

/* A mesh's triangle, as a view from above draws it. Ceilings and steep slopes are neither kind. */
typedef struct {
    point corners[3];
    int32_t bottom;
    int64_t height;
    bool is_floor, is_wall;
} plan_face;

plan_face plan_face_of(const level_mesh *mesh, const int64_t vertices[3]);
