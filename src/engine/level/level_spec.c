#include "engine/level/level_spec.h"

#include "engine/level/cover.h"

enum {
    DEFAULT_SLOPE = 45 * AMOUNT_SCALE
};

static const shape size_shape = {SHAPE_NUMBER, "length", .scale = LENGTH_SCALE, .min = 1,
                                 .max = LENGTH_MAX};

const char grid_legend[] = "one of . G S (floor), # @ O T W (wall) and - (low wall)";

level_cell level_cell_of(char character) {
    static const level_cell cells[256] = {
        ['.'] = GRID_FLOOR, ['G'] = GRID_FLOOR, ['S'] = GRID_FLOOR,
        ['#'] = GRID_WALL,  ['@'] = GRID_WALL,  ['O'] = GRID_WALL,
        ['T'] = GRID_WALL,  ['W'] = GRID_WALL,  ['-'] = GRID_LOW_WALL};
    return cells[(uint8_t)character];
}

static status check_row(const name *row, uint32_t width, error *error) {
    for (uint32_t column = 0; column < row->length; column++)
        if (!level_cell_of(row->text[column]))
            return REFUSE(error, "bad_cell", "expected %s in column %u, counting from 0",
                          grid_legend, column);
    if (row->length != width)
        return REFUSE(error, "bad_row", "expected %u cells, as in the first row, got %u", width,
                      row->length);
    return STATUS_OK;
}

static status check_rows(const void *value, error *error) {
    const name_list *rows = value;
    for (uint32_t i = 0; i < rows->count; i++)
        TRY(error_within_item(error, check_row(rows->items[i], rows->items[0]->length, error), i));
    return STATUS_OK;
}

static const shape row_shape = {.kind = SHAPE_TEXT, .min = 1, .max = GRID_SIDE_MAX};
static const shape rows_shape = {LIST_OF(row_shape), .name = "rows", .min = 1, .max = GRID_SIDE_MAX,
                                 .check = check_rows};

static const field grid_fields[] = {
    {FIELD(level_grid, rows, rows_shape), .required = true,
     .help = "Column is X and row is Y. `.`, `G` and `S` are floor; `#`, `@`, `O`, `T` and `W` are "
             "walls; `-` is a low wall."},
    {FIELD(level_grid, cell, size_shape), .help = "A cell's side. 1 metre by default."},
    {FIELD(level_grid, origin, point_shape), .help = "The first cell's corner, on the floor."},
    {FIELD(level_grid, wall_height, size_shape), .help = "3 metres by default."},
    {FIELD(level_grid, low_wall_height, size_shape), .help = "1 metre by default."},
    {0},
};
static const shape grid_shape = {OBJECT("level grid", level_grid, grid_fields),
                                 .help = "A floor with walls, drawn in characters."};

static const shape slope_shape = {SHAPE_NUMBER, "degrees", .scale = AMOUNT_SCALE,
                                  .max = 89 * AMOUNT_SCALE};

static const field navmesh_fields[] = {
    {FIELD(navmesh_spec, name, name_shape), .required = true, .help = "Its name."},
    {NOTED_FIELD(navmesh_spec, radius, length_shape),
     .help = "How far it keeps from walls and drops. 0.2 metres by default."},
    {FIELD(navmesh_spec, height, size_shape), .help = "The least headroom. 1.5 metres by default."},
    {NOTED_FIELD(navmesh_spec, step, length_shape),
     .help = "The highest step. 0.6 metres by default."},
    {FIELD(navmesh_spec, slope, slope_shape), .fallback = DEFAULT_SLOPE,
     .help = "The steepest floor."},
    {FIELD(navmesh_spec, cell, size_shape), .help = "A voxel's side. 0.2 metres by default."},
    {FIELD(navmesh_spec, layer, name_shape),
     .help = "It collides with this layer's solids, and those of none. With all by default."},
    {NOTED_FIELD(navmesh_spec, polygons, level_polygons_shape),
     .help = "The game's own, in place of the level's `polygons`."},
    {0},
};
static const shape navmesh_shape = {OBJECT("navmesh", navmesh_spec, navmesh_fields),
                                    .help = "Where one size of agent can walk."};

static status check_navmeshes(const void *value, error *error) {
    const any_list *list = value;
    return shape_check_names(list->items, list->count, sizeof(navmesh_spec), "navmesh", error);
}

static const shape navmeshes_shape = {LIST_OF(navmesh_shape), .name = "navmeshes",
                                      .max = NAVMESHES_MAX, .check = check_navmeshes};

static const shape points_shape = {SHAPE_NUMBER, .scale = 1, .max = GROUP_POINTS_MAX};

static const field cover_settings_fields[] = {
    {FIELD(cover_settings, navmesh, name_shape),
     .help = "Whose edges give cover, and whose layer blocks sight. The first by default."},
    {FIELD(cover_settings, spacing, size_shape), .help = "Between points. 1 metre by default."},
    {FIELD(cover_settings, wall_probe, size_shape),
     .help = "How far from a point its wall may be. 1.2 metres by default."},
    {FIELD(cover_settings, crouch_height, size_shape),
     .help = "A wall this high is low cover. 0.6 metres by default."},
    {FIELD(cover_settings, stand_height, size_shape),
     .help = "A wall this high is high cover. 1.5 metres by default."},
    {FIELD(cover_settings, max_points, points_shape), .fallback = 256,
     .help = "The most that a sector generates, up to 1024."},
    {0},
};
static const shape cover_settings_shape = {
    OBJECT("cover settings", cover_settings, cover_settings_fields),
    .help = "How cover is generated."};

static status refuse_file(const void *value, error *error) {
    (void)value;
    return REFUSE(error, "level_file",
                  "the daemon opens no paths. `muster level FILE -o level.json` writes the level "
                  "with its file inlined: post that as \"level\"");
}

static const shape file_shape = {.kind = SHAPE_TEXT, .max = 4096, .check = refuse_file};
static const char *const up_words[] = {"y", "z", NULL};
static const shape up_shape = {WORD_OF(up_words)};
static const shape scale_shape = {SHAPE_NUMBER, "number", .scale = RATIO_ONE, .min = 1,
                                  .max = INT64_C(1000000) * RATIO_ONE};

static status check_level(const void *value, error *error) {
    const level_spec *spec = value;
    if (level_option_given(spec))
        return error_within(error, REFUSE(error, "level_file", "it only goes with \"file\""),
                            level_option_given(spec));
    if (level_settings_of(spec, RATIO_ONE).cover_navmesh != NO_INDEX)
        return STATUS_OK;
    status status = REFUSE(error, "unknown_name", "\"navmeshes\" has none named \"%s\"",
                           spec->cover.navmesh->text);
    return error_within(error, error_within(error, status, "navmesh"), "cover");
}

static const shape grid_box_shape = {BOX_OF(grid_shape)};
static const shape mesh_box_shape = {BOX_OF(level_mesh_shape)};

// clang-format off
#define FILE_OPTIONS                                                                               \
    {"up", &up_shape, offsetof(level_spec, file.up), offsetof(level_spec, file.has_up) + 1,        \
     .help = "The axis that is up in an `.obj` file. `y` by default."},                            \
    {"scale", &scale_shape, offsetof(level_spec, file.scale),                                      \
     offsetof(level_spec, file.has_scale) + 1,                                                     \
     .help = "Multiplies an `.obj` file's numbers. 1 by default."},                                \
    {"left_handed", &flag_shape, offsetof(level_spec, file.left_handed),                           \
     .help = "An `.obj` file's axes are left-handed, so it is mirrored in Y."},                    \
    {"as_navmesh", &flag_shape, offsetof(level_spec, file.as_navmesh),                             \
     .help = "An `.obj` file is a finished navmesh: its faces become `polygons`, as they are."}
// clang-format on

static const field option_fields[] = {FILE_OPTIONS, {0}};
static const field level_fields[] = {
    {FIELD(level_spec, grid, grid_box_shape), .help = "A floor with walls."},
    {FIELD(level_spec, boxes, level_boxes_shape), .help = "Floors, walls and the like."},
    {FIELD(level_spec, mesh, mesh_box_shape), .help = "Geometry of any shape."},
    {NOTED_FIELD(level_spec, polygons, level_polygons_shape),
     .help = "The game's own convex navmesh polygons. Then the rest only blocks sight."},
    {FIELD(level_spec, navmeshes, navmeshes_shape), .help = "One, with every default, by default."},
    {FIELD(level_spec, sector_size, size_shape), .help = "A sector's side. 32 metres by default."},
    {FIELD(level_spec, cover, cover_settings_shape), .help = "How cover is generated."},
    {"file", &file_shape, offsetof(level_spec, file.name),
     .help = "A `.map` or `.obj` file, from the scenario's folder. Only on the command line."},
    FILE_OPTIONS,
    {0},
};
const shape level_shape = {OBJECT("level", level_spec, level_fields), .check = check_level,
                           .help = "The ground and the walls. Z is up."};
const shape level_options_shape = {OBJECT("level", level_spec, option_fields)};

const char *level_option_given(const level_spec *spec) {
    const field *option = level_options_shape.fields;
    while (option->name && !field_presence(option, spec))
        option++;
    return option->name;
}

status obstacle_check(const void *value, error *error) {
    return level_box_check(&((const obstacle *)value)->box, error);
}

const field obstacle_fields[] = {
    {FIELD(obstacle, id, name_shape), .required = true, .help = "For removing it."},
    {"min", &point_shape, offsetof(obstacle, box.min), .required = true,
     .help = "Its lowest corner."},
    {"max", &point_shape, offsetof(obstacle, box.max), .required = true,
     .help = "Its highest corner."},
    {"layer", &name_shape, offsetof(obstacle, box.layer),
     .help = "Its collision layer. Every one by default."},
    {"walkable", &flag_shape, offsetof(obstacle, box.walkable), .help = "Whether its top is."},
    {0},
};
const shape obstacle_shape = {OBJECT("obstacle", obstacle, obstacle_fields),
                              .check = obstacle_check, .help = "A solid box that comes and goes."};

bool level_is_posted(const level_spec *spec) {
    EACH (navmesh, spec->navmeshes)
        if (navmesh->has_polygons)
            return true;
    return spec->has_polygons || (!spec->grid && !spec->boxes.count && !spec->mesh);
}

/* Gives a length that is 0 its default, which is in millimetres. */
static void fill(int64_t *length, int64_t millimetres, int64_t units_per_metre) {
    if (!*length)
        *length = MAX(1, (millimetres * units_per_metre + RATIO_ONE / 2) / RATIO_ONE);
}

static void fill_navmesh(navmesh_spec *navmesh, const level_spec *spec, int64_t units_per_metre) {
    if (!navmesh->has_radius)
        fill(&navmesh->radius, 200, units_per_metre);
    if (!navmesh->has_step)
        fill(&navmesh->step, 600, units_per_metre);
    if (!navmesh->has_polygons)
        navmesh->polygons = spec->polygons;
    fill(&navmesh->height, 1500, units_per_metre);
    fill(&navmesh->cell, 200, units_per_metre);
}

level_settings level_settings_of(const level_spec *spec, int64_t units_per_metre) {
    level_settings all = {.sector_size = spec->sector_size,
                          .navmeshes = {{.slope = DEFAULT_SLOPE}},
                          .navmesh_count = MAX(spec->navmeshes.count, 1),
                          .cover = spec->cover};
    if (spec->grid)
        all.grid = *spec->grid;
    for (uint32_t i = 0; i < all.navmesh_count; i++) {
        if (spec->navmeshes.count)
            all.navmeshes[i] = spec->navmeshes.items[i];
        fill_navmesh(&all.navmeshes[i], spec, units_per_metre);
    }
    fill(&all.metre, 1000, units_per_metre);
    fill(&all.sector_size, 32000, units_per_metre);
    fill(&all.grid.cell, 1000, units_per_metre);
    fill(&all.grid.wall_height, 3000, units_per_metre);
    fill(&all.grid.low_wall_height, 1000, units_per_metre);
    fill(&all.cover.spacing, 1000, units_per_metre);
    fill(&all.cover.wall_probe, 1200, units_per_metre);
    fill(&all.cover.crouch_height, 600, units_per_metre);
    fill(&all.cover.stand_height, 1500, units_per_metre);
    fill(&all.cover_inset, 150, units_per_metre);
    all.cover_navmesh = level_settings_navmesh(&all, spec->cover.navmesh);
    if (all.cover_navmesh != NO_INDEX)
        all.cover_inset += all.navmeshes[all.cover_navmesh].radius;
    return all;
}

uint32_t level_settings_navmesh(const level_settings *settings, const name *navmesh) {
    for (uint32_t i = 0; i < settings->navmesh_count; i++)
        if (!navmesh || text_equal(navmesh->text, name_text(settings->navmeshes[i].name)))
            return i;
    return NO_INDEX;
}
