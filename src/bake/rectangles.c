/* The open floors of a level of boxes, as rectangles. Unlike Recast's simplified outlines, they
 * follow every wall exactly, and each is flat, at its box's own height. */
#include "bake/bake_state.h"

typedef struct {
    voxel_floor *floors; /* one is closed once a rectangle has it */
    int32_t *heights;
} rectangle_builder;

static void find_heights(const survey *survey, int32_t *heights) {
    for (uint32_t i = 0; i < survey->floors.count; i++)
        heights[i] = (int32_t)(survey->bottom + survey->floors.items[i].z * survey->layer);
    EACH (box, survey->boxes) {
        int min[3], max[3];
        if (!box->walkable)
            continue;
        survey_place_box(survey, box, min, max);
        for (int y = min[1]; y < max[1]; y++) {
            for (int x = min[0]; x < max[0]; x++) {
                uint32_t count, first = voxels_column(survey->field, x, y, &count);
                for (uint32_t i = first; i < first + count; i++)
                    if (survey->floors.items[i].z == max[2])
                        heights[i] = box->max.z;
            }
        }
    }
}

/* The open floor of the same height beside one, or NO_INDEX. */
static uint32_t beside(const rectangle_builder *builder, uint32_t from, voxel_side side) {
    uint32_t next = builder->floors[from].next[side];
    return next != NO_INDEX && builder->floors[next].open &&
                   builder->heights[next] == builder->heights[from]
               ? next
               : NO_INDEX;
}

/* Whether a row can join the rectangle above it. One that goes on at both ends doesn't, or every
 * doorway would cut the room behind it in three. */
static bool row_fits(const rectangle_builder *builder, uint32_t first, uint32_t width) {
    uint32_t last = first;
    for (uint32_t i = 1; i < width && last != NO_INDEX; i++)
        last = beside(builder, last, TO_HIGH_X);
    return last != NO_INDEX && (beside(builder, first, TO_LOW_X) == NO_INDEX ||
                                beside(builder, last, TO_HIGH_X) == NO_INDEX);
}

/* Closes up to `most` floors, and says how many. */
static uint32_t take_row(rectangle_builder *builder, uint32_t first, uint32_t most) {
    uint32_t width = 0;
    for (uint32_t at = first; at != NO_INDEX && width < most; at = beside(builder, at, TO_HIGH_X)) {
        builder->floors[at].open = false;
        width++;
    }
    return width;
}

static void close_border(survey *survey) {
    extent square = plot_extent(survey->bake, survey->plot, 0);
    const double *xs = survey->cuts[0].items, *ys = survey->cuts[1].items;
    EACH (floor, survey->floors)
        floor->open &= xs[floor->x] >= square.min.x && xs[floor->x + 1] <= square.max.x &&
                       ys[floor->y] >= square.min.y && ys[floor->y + 1] <= square.max.y;
}

void survey_rectangles(survey *survey, polygon_array *out) {
    rectangle_builder builder = {survey->floors.items,
                                 memory_take(survey->floors.count, sizeof(int32_t))};
    find_heights(survey, builder.heights);
    close_border(survey);
    for (uint32_t first = 0; first < survey->floors.count; first++) {
        if (!builder.floors[first].open)
            continue;
        uint32_t width = take_row(&builder, first, UINT32_MAX), depth = 1;
        for (uint32_t row = first; (row = beside(&builder, row, TO_HIGH_Y)) != NO_INDEX; depth++) {
            if (!row_fits(&builder, row, width))
                break;
            take_row(&builder, row, width);
        }
        const double *xs = survey->cuts[0].items + builder.floors[first].x;
        const double *ys = survey->cuts[1].items + builder.floors[first].y;
        point min = point_round(xs[0], ys[0], builder.heights[first]);
        point max = point_round(xs[width], ys[depth], builder.heights[first]);
        point corners[4] = {min, {max.x, min.y, min.z}, max, {min.x, max.y, min.z}};
        polygon_keep(survey->bake->arena, (polygon){corners, 4}, out);
    }
    free(builder.heights);
}
