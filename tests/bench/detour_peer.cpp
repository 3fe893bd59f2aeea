/* The whole level is one tile, in metres, with Y up. */
#include "detour_peer.h"

#include <DetourCommon.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

namespace {

const int NODES_MAX = 65535, PATH_POLYGONS_MAX = 16384;
const float METRE = 1000;

struct tile_arrays {
    std::vector<unsigned short> vertices, polygons;
    std::map<std::array<int, 3>, size_t> numbers;
    int reach = 0;
};

/* Detour's polygons go round the other way. */
void add_polygon(tile_arrays &tile, const peer_polygon &given, int unit) {
    size_t first = tile.polygons.size();
    tile.polygons.resize(first + 2 * size_t(PEER_CORNERS_MAX), PEER_NO_NEIGHBOUR);
    for (int i = 0; i < given.count; i++) {
        const int32_t *corner = given.corners[given.count - 1 - i];
        std::array<int, 3> at = {corner[0] / unit, corner[2] / unit, corner[1] / unit};
        auto [place, added] = tile.numbers.emplace(at, tile.numbers.size());
        if (added)
            tile.vertices.insert(tile.vertices.end(), at.begin(), at.end());
        tile.reach = std::max({tile.reach, at[0], at[1], at[2]});
        tile.polygons[first + i] = place->second;
        tile.polygons[first + PEER_CORNERS_MAX + i] =
            given.neighbours[(2 * given.count - 2 - i) % given.count];
    }
}

} // namespace

struct detour_peer {
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    dtPolyRef corridor[PATH_POLYGONS_MAX];
    float corners[PATH_POLYGONS_MAX][3];
};

detour_peer *detour_peer_create(const peer_polygon *polygons, int count, int unit) {
    tile_arrays tile;
    for (int i = 0; i < count; i++)
        add_polygon(tile, polygons[i], unit);
    std::vector<unsigned short> flags(count, 1);
    std::vector<unsigned char> areas(count, 0);
    dtNavMeshCreateParams given = {};
    given.verts = tile.vertices.data();
    given.vertCount = int(tile.numbers.size());
    given.polys = tile.polygons.data();
    given.polyFlags = flags.data();
    given.polyAreas = areas.data();
    given.polyCount = count;
    given.nvp = PEER_CORNERS_MAX;
    given.cs = given.ch = float(unit) / METRE;
    given.bmax[0] = given.bmax[1] = given.bmax[2] = float(tile.reach) * given.cs;
    given.buildBvTree = true;
    unsigned char *data;
    int size;
    if (count >= DT_EXT_LINK || !dtCreateNavMeshData(&given, &data, &size))
        return nullptr;
    detour_peer *peer = new detour_peer;
    peer->mesh.init(data, size, DT_TILE_FREE_DATA);
    peer->query.init(&peer->mesh, NODES_MAX);
    return peer;
}

void detour_peer_destroy(detour_peer *peer) {
    delete peer;
}

double detour_peer_path(detour_peer *peer, const int32_t from[3], const int32_t to[3]) {
    const float reach[3] = {2, 4, 2};
    float ends[2][3];
    dtPolyRef polygons[2];
    for (int i = 0; i < 2; i++) {
        const int32_t *end = i ? to : from;
        const float near[3] = {float(end[0]) / METRE, float(end[2]) / METRE, float(end[1]) / METRE};
        peer->query.findNearestPoly(near, reach, &peer->filter, &polygons[i], ends[i]);
    }
    int crossed, count;
    if (peer->query.findPath(polygons[0], polygons[1], ends[0], ends[1], &peer->filter,
                             peer->corridor, &crossed, PATH_POLYGONS_MAX) != DT_SUCCESS)
        return -1;
    peer->query.findStraightPath(ends[0], ends[1], peer->corridor, crossed, peer->corners[0],
                                 nullptr, nullptr, &count, PATH_POLYGONS_MAX);
    double length = 0;
    for (int i = 1; i < count; i++)
        length += dtVdist(peer->corners[i - 1], peer->corners[i]);
    return length * METRE;
}
