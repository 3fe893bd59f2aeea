/* Detour on a level's own polygons, as a peer for the benchmark. Lengths are in thousandths. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PEER_CORNERS_MAX = 6,
    PEER_NO_NEIGHBOUR = 0xffff,
};

/* Its inside is left of its edges. Each edge has one neighbour, or none. */
typedef struct {
    int32_t corners[PEER_CORNERS_MAX][3];
    uint16_t neighbours[PEER_CORNERS_MAX];
    int count;
} peer_polygon;

typedef struct detour_peer detour_peer;

/* Every coordinate must be a multiple of `unit`, from 0. NULL if Detour can't hold the mesh. */
detour_peer *detour_peer_create(const peer_polygon *polygons, int count, int unit);
void detour_peer_destroy(detour_peer *peer);

/* The length of the path from findNearestPoly, findPath and findStraightPath; or -1. */
double detour_peer_path(detour_peer *peer, const int32_t from[3], const int32_t to[3]);

#ifdef __cplusplus
}
#endif
