/* A grid of characters as boxes. */
#include "bake/bake_state.h"

status grid_extent(const level_grid *grid, extent *out, error *error) {
    int64_t x = grid->origin.x + grid->rows.items[0]->length * grid->cell;
    int64_t y = grid->origin.y + grid->rows.count * grid->cell;
    int64_t top = grid->origin.z + MAX(grid->wall_height, grid->low_wall_height);
    if (MAX(x, MAX(y, top)) > LENGTH_MAX)
        return REFUSE(error, "level_too_large", "the grid reaches past the coordinate 1000000");
    *out = (extent){grid->origin, {(int32_t)x, (int32_t)y, (int32_t)top}};
    return STATUS_OK;
}

/* Some of a grid's cells. One that is in a box already counts as floor. */
typedef struct {
    int64_t column, row, width, depth;
    uint8_t *cells;
} window;

static level_box box_over(const level_grid *grid, window cells, int64_t height) {
    point min = {(int32_t)(grid->origin.x + cells.column * grid->cell),
                 (int32_t)(grid->origin.y + cells.row * grid->cell), grid->origin.z};
    point max = {(int32_t)(min.x + cells.width * grid->cell),
                 (int32_t)(min.y + cells.depth * grid->cell), (int32_t)(min.z + height)};
    return (level_box){min, max, .walkable = !height};
}

/* Takes the widest run of like cells from one, and as many rows of it as there are. */
static window take_block(window *all, int64_t x, int64_t y) {
    uint8_t *first = &all->cells[y * all->width + x];
    int64_t width = 1, depth = 1;
    while (x + width < all->width && first[width] == *first)
        width++;
    while (y + depth < all->depth && memcmp(first + depth * all->width, first, (size_t)width) == 0)
        depth++;
    for (int64_t i = 0; i < depth; i++)
        memset(first + i * all->width, GRID_FLOOR, (size_t)width);
    return (window){all->column + x, all->row + y, width, depth};
}

void grid_boxes(const level_grid *grid, extent within, box_array *out) {
    window all = {MAX(0, divide_down((int64_t)within.min.x - grid->origin.x, grid->cell)),
                  MAX(0, divide_down((int64_t)within.min.y - grid->origin.y, grid->cell))};
    int64_t columns = divide_down((int64_t)within.max.x - 1 - grid->origin.x, grid->cell) + 1;
    int64_t rows = divide_down((int64_t)within.max.y - 1 - grid->origin.y, grid->cell) + 1;
    all.width = MIN(columns, grid->rows.items[0]->length) - all.column;
    all.depth = MIN(rows, grid->rows.count) - all.row;
    if (all.width <= 0 || all.depth <= 0)
        return;
    array_push(*out, box_over(grid, all, 0));
    all.cells = memory_take((size_t)all.depth, (size_t)all.width);
    for (int64_t y = 0; y < all.depth; y++)
        for (int64_t x = 0; x < all.width; x++)
            all.cells[y * all.width + x] =
                level_cell_of(grid->rows.items[all.row + y]->text[all.column + x]);
    for (int64_t i = 0; i < all.depth * all.width; i++) {
        if (all.cells[i] == GRID_FLOOR)
            continue;
        int64_t height = all.cells[i] == GRID_WALL ? grid->wall_height : grid->low_wall_height;
        array_push(*out, box_over(grid, take_block(&all, i % all.width, i / all.width), height));
    }
    free(all.cells);
}
