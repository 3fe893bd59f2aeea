/* The only file that knows Recast, whose Y is our Z. */
#include "bake/recast.h"

extern "C" {
#include "base/memory.h"
}

#include <Recast.h>
#include <RecastAlloc.h>

#include <cstdlib>
#include <new>

namespace {

/* Under one column, which is the least that floors keep from walls, so no outline cuts a wall. */
const float OUTLINE_ERROR = 0.95F;
const int MERGED_REGION_COLUMNS = 400;
const float HEIGHT_SAMPLE_COLUMNS = 3, HEIGHT_ERROR_LAYERS = 1.5F;

void *take_memory(size_t size, rcAllocHint) {
    return memory_resize(nullptr, size ? size : 1, 1);
}

/* Before main, and so before any thread. */
__attribute__((constructor)) void use_our_memory() {
    rcAllocSetCustom(take_memory, free);
}

} // namespace

struct voxel_field {
    rcContext context{false};
    rcHeightfield solid;
    rcCompactHeightfield compact;
    rcPolyMesh mesh;
    rcPolyMeshDetail *detail = rcAllocPolyMeshDetail();
    int headroom = 0, step = 0;
    voxel_floor *floors = nullptr;
};

voxel_field *voxels_create(int width, int depth, int headroom, int step) {
    voxel_field *field = new (NEW(voxel_field)) voxel_field;
    field->headroom = headroom;
    field->step = step;
    const float min[3] = {0, 0, 0}, max[3] = {float(width), VOXEL_LAYERS_MAX, float(depth)};
    rcCreateHeightfield(&field->context, field->solid, width, depth, min, max, 1, 1);
    return field;
}

void voxels_destroy(voxel_field *field) {
    if (!field)
        return;
    free(field->floors);
    rcFreePolyMeshDetail(field->detail);
    field->~voxel_field();
    free(field);
}

void voxels_add_triangle(voxel_field *field, const voxel_point corners[3], int surface) {
    float turned[3][3];
    for (int i = 0; i < 3; i++) {
        turned[i][0] = corners[i].x;
        turned[i][1] = corners[i].z;
        turned[i][2] = corners[i].y;
    }
    rcRasterizeTriangle(&field->context, turned[0], turned[1], turned[2], surface, field->solid, 1);
}

void voxels_end_triangles(voxel_field *field) {
    rcFilterLowHangingWalkableObstacles(&field->context, field->step, field->solid);
}

void voxels_add_box(voxel_field *field, const int min[3], const int max[3], int surface) {
    for (int y = min[1]; y < max[1]; y++)
        for (int x = min[0]; x < max[0]; x++)
            rcAddSpan(&field->context, field->solid, x, y, min[2], max[2], surface, 0);
}

uint32_t voxels_column(const voxel_field *field, int x, int y, uint32_t *count) {
    const rcCompactCell &cell = field->compact.cells[x + y * field->compact.width];
    *count = cell.count;
    return cell.index;
}

static voxel_floor floor_of(const voxel_field *field, int x, int y, const rcCompactSpan &span) {
    voxel_floor floor = {{}, uint16_t(x), uint16_t(y), span.y, true};
    for (int side = 0; side < 4; side++) {
        uint32_t count, layer = rcGetCon(span, side);
        floor.next[side] = layer == RC_NOT_CONNECTED
                               ? UINT32_MAX
                               : layer + voxels_column(field, x + rcGetDirOffsetX(side),
                                                       y + rcGetDirOffsetY(side), &count);
    }
    return floor;
}

voxel_floor *voxels_find_floors(voxel_field *field, bool trim_ledges, uint32_t *count) {
    if (trim_ledges)
        rcFilterLedgeSpans(&field->context, field->headroom, field->step, field->solid);
    rcFilterWalkableLowHeightSpans(&field->context, field->headroom, field->solid);
    rcCompactHeightfield &compact = field->compact;
    rcBuildCompactHeightfield(&field->context, field->headroom, field->step, field->solid, compact);
    *count = compact.spanCount;
    field->floors = static_cast<voxel_floor *>(memory_take(*count, sizeof(voxel_floor)));
    for (int y = 0; y < compact.height; y++) {
        for (int x = 0; x < compact.width; x++) {
            uint32_t layers, first = voxels_column(field, x, y, &layers);
            for (uint32_t i = first; i < first + layers; i++)
                field->floors[i] = floor_of(field, x, y, compact.spans[i]);
        }
    }
    return field->floors;
}

bool voxels_trace(voxel_field *field, int border) {
    rcContext *recast = &field->context;
    rcCompactHeightfield &compact = field->compact;
    for (int i = 0; i < compact.spanCount; i++)
        if (!field->floors[i].open)
            compact.areas[i] = RC_NULL_AREA;
    rcContourSet contours;
    return rcBuildDistanceField(recast, compact) &&
           rcBuildRegions(recast, compact, border, 0, MERGED_REGION_COLUMNS) &&
           rcBuildContours(recast, compact, OUTLINE_ERROR, 0, contours) &&
           rcBuildPolyMesh(recast, contours, OUTLINE_CORNERS_MAX, field->mesh) &&
           rcBuildPolyMeshDetail(recast, field->mesh, compact, HEIGHT_SAMPLE_COLUMNS,
                                 HEIGHT_ERROR_LAYERS, *field->detail);
}

bool voxels_outline(const voxel_field *field, int number, voxel_outline *out) {
    const rcPolyMeshDetail &detail = *field->detail;
    if (number >= detail.nmeshes)
        return false;
    const unsigned *part = &detail.meshes[4 * number];
    const unsigned short *corners = &field->mesh.polys[2 * OUTLINE_CORNERS_MAX * number];
    *out = {{}, 0, part[1], &detail.tris[4 * part[2]], part[3]};
    while (out->corner_count < OUTLINE_CORNERS_MAX &&
           corners[out->corner_count] != RC_MESH_NULL_IDX)
        out->corner_count++;
    for (unsigned i = 0; i < out->vertex_count; i++) {
        const float *vertex = &detail.verts[3 * (part[0] + i)];
        out->vertices[i] = {vertex[0], vertex[2], vertex[1] - 1}; /* it adds a layer */
    }
    return true;
}
