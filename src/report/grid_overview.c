/* A whole grid as a small picture. Pairs are gathered into at most BINS by BINS bins, each with the
 * shade of its best, and the bins of one shade are one path of horizontal strokes. */
#include "report/formatter.h"
#include "report/grid.h"

#include <stdio.h>

enum {
    BINS = 128,
    TILES = 16, /* at most, each way */
};

typedef struct {
    uint32_t width, height;
    uint8_t *levels; /* 0 with no pair, or 1 more than a shade */
    bool *picked;
} bins;

static bins gather(const grid *grid, arena *arena) {
    const pair_table *table = grid->table;
    bins all = {MIN(grid->columns.count, BINS), MIN(table->units.count, BINS)};
    all.levels = TAKE(arena, uint8_t, (size_t)all.width * all.height);
    all.picked = TAKE(arena, bool, (size_t)all.width *all.height);
    for (size_t i = 0; i < table->units.count; i++) {
        const unit_row *row = &table->units.items[i];
        size_t line = i * all.height / table->units.count * all.width;
        for (uint32_t pair = row->first; pair < row->first + row->count; pair++) {
            uint32_t column = table->column[pair];
            size_t bin = line + (size_t)grid->place[column] * all.width / grid->columns.count;
            uint8_t level = (uint8_t)(grid_shade(grid, pair) + 1);
            all.levels[bin] = MAX(all.levels[bin], level);
            all.picked[bin] |= column == row->pick;
        }
    }
    return all;
}

static void put_stroke(buffer *path, uint32_t x, uint32_t y, uint32_t length) {
    char stroke[48];
    int size = snprintf(stroke, sizeof stroke, "M%u %uh%u", x, y, length);
    put_raw(path, stroke, (size_t)size);
}

static json_t *trace_shade(const bins *all, int shade) {
    buffer path = {0};
    for (uint32_t y = 0; y < all->height; y++) {
        const uint8_t *line = all->levels + (size_t)y * all->width;
        for (uint32_t x = 0, end = 0; x < all->width; x = end) {
            while (end < all->width && line[end] == line[x])
                end++;
            if (line[x] == shade + 1)
                put_stroke(&path, x, y, end - x);
        }
    }
    return json_pack("{si so}", "shade", shade, "path", formatter_finish(&path));
}

static json_t *trace_picks(const bins *all) {
    buffer path = {0};
    for (uint32_t bin = 0; bin < all->width * all->height; bin++)
        if (all->picked[bin])
            put_stroke(&path, bin % all->width, bin / all->width, 0);
    return formatter_finish(&path);
}

/* The fewest whole windows that a tile can span. */
static uint32_t tile_size(uint32_t total) {
    return (total + GRID_WINDOW * TILES - 1) / (GRID_WINDOW * TILES) * GRID_WINDOW;
}

static json_t *describe_tiles(uint32_t height, uint32_t width) {
    json_t *tiles = json_array();
    for (uint32_t row = 0; row < height; row += tile_size(height))
        for (uint32_t column = 0; column < width; column += tile_size(width))
            json_array_append_new(tiles,
                                  json_pack("{si si}", "row", (int)row, "column", (int)column));
    return tiles;
}

json_t *grid_overview(const grid *grid, arena *arena) {
    bins all = gather(grid, arena);
    uint32_t height = grid->table->units.count, width = grid->columns.count;
    json_t *shades = json_array();
    for (int shade = 0; shade <= GRID_SHADES; shade++)
        json_array_append_new(shades, trace_shade(&all, shade));
    return json_pack("{si si so so so si si}", "width", (int)all.width, "height", (int)all.height,
                     "shades", shades, "picks", trace_picks(&all), "tiles",
                     describe_tiles(height, width), "tile_height", (int)tile_size(height),
                     "tile_width", (int)tile_size(width));
}
