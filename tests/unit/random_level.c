#include "random_level.h"

#include "base/random.h"

enum {
    SIDE = RANDOM_LEVEL_SIDE * LENGTH_SCALE
};

point point_at(double x, double y, double z) {
    return point_round(x * LENGTH_SCALE, y * LENGTH_SCALE, z * LENGTH_SCALE);
}

static int32_t between(uint64_t *random, int32_t low, int32_t high) {
    return (int32_t)random_between(random, low, high);
}

point random_floor_point(uint64_t *random) {
    int32_t x = between(random, 0, SIDE);
    return (point){x, between(random, 0, SIDE), 0};
}

level_box random_obstacle(uint64_t *random) {
    level_box box = {random_floor_point(random)};
    box.max.x = box.min.x + between(random, 200, 5000);
    box.max.y = box.min.y + between(random, 200, 5000);
    box.max.z = between(random, 0, 2) ? between(random, 1600, 3000) : between(random, 700, 1400);
    return box;
}

static json_t *with_sector_size(json_t *level, uint64_t *random) {
    json_put(level, "sector_size", json_integer((int[]){8, 13, 16, 32}[between(random, 0, 3)]));
    return level;
}

json_t *random_grid_level(uint64_t *random) {
    char cells[RANDOM_LEVEL_SIDE][RANDOM_LEVEL_SIDE];
    memset(cells, '.', sizeof cells);
    for (int walls = between(random, 20, 120); walls--;) {
        point at = random_floor_point(random);
        int x = at.x / LENGTH_SCALE, y = at.y / LENGTH_SCALE, down = between(random, 0, 1);
        char wall = between(random, 0, 2) ? '#' : '-';
        for (int left = between(random, 1, 7); left && MAX(x, y) < RANDOM_LEVEL_SIDE; left--) {
            cells[y][x] = wall;
            x += !down;
            y += down;
        }
    }
    json_t *rows = json_array();
    for (int y = 0; y < RANDOM_LEVEL_SIDE; y++)
        json_array_append_new(rows, json_stringn(cells[y], RANDOM_LEVEL_SIDE));
    return with_sector_size(json_pack("{s{so}}", "grid", "rows", rows), random);
}

static json_t *box_json(level_box box) {
    return json_pack("{so so sb}", "min", json_point(box.min), "max", json_point(box.max),
                     "walkable", box.walkable);
}

static json_t *random_boxes(uint64_t *random, int count) {
    json_t *boxes = json_array();
    while (count--) {
        level_box box = random_obstacle(random);
        int kind = between(random, 0, 7);
        box.walkable = kind < 2;
        if (kind == 0)
            box.max.z = between(random, 100, 500);
        if (kind == 1) {
            box.min.z = between(random, 1000, 3000);
            box.max.z = box.min.z + 200;
        }
        json_array_append_new(boxes, box_json(box));
    }
    return boxes;
}

json_t *random_box_level(uint64_t *random) {
    json_t *boxes = random_boxes(random, between(random, 10, 50));
    json_array_append_new(boxes, box_json((level_box){{0, 0, -500}, {SIDE, SIDE}, NULL, true}));
    return with_sector_size(json_pack("{so}", "boxes", boxes), random);
}

json_t *random_level(uint64_t *random) {
    int kind = between(random, 0, 2);
    json_t *level = kind ? random_grid_level(random) : random_box_level(random);
    if (kind == 2)
        json_put(level, "boxes", random_boxes(random, 8));
    return level;
}

/* A block, or a ramp if its near end has no height. */
static void add_block(uint64_t *random, json_t *vertices, json_t *faces) {
    static const int sides[6][4] = {{3, 2, 1, 0}, {4, 5, 6, 7}, {0, 1, 5, 4},
                                    {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}};
    level_box box = random_obstacle(random);
    bool ramp = !between(random, 0, 3);
    double angle = between(random, 0, 359) * M_PI / 180;
    int first = (int)json_array_size(vertices);
    for (int i = 0; i < 8; i++) {
        bool far = i % 4 == 1 || i % 4 == 2;
        double x = far ? box.max.x - box.min.x + (ramp ? 5000 : 0) : 0;
        double y = i % 4 >= 2 ? box.max.y - box.min.y : 0;
        json_array_append_new(vertices,
                              json_point(point_round(box.min.x + x * cos(angle) - y * sin(angle),
                                                     box.min.y + x * sin(angle) + y * cos(angle),
                                                     i >= 4 && (far || !ramp) ? box.max.z : 0)));
    }
    for (int i = 0; i < 6; i++)
        json_array_append_new(faces, json_pack("[iiii]", first + sides[i][0], first + sides[i][1],
                                               first + sides[i][2], first + sides[i][3]));
}

json_t *random_mesh_level(uint64_t *random) {
    json_t *vertices = json_of("[[0, 0], [%d, 0], [%d, %d], [0, %d]]", RANDOM_LEVEL_SIDE,
                               RANDOM_LEVEL_SIDE, RANDOM_LEVEL_SIDE, RANDOM_LEVEL_SIDE);
    json_t *faces = json_of("[[0, 1, 2, 3]]");
    for (int blocks = between(random, 10, 30); blocks--;)
        add_block(random, vertices, faces);
    return with_sector_size(json_pack("{s{so so}}", "mesh", "vertices", vertices, "faces", faces),
                            random);
}

/* Shares of the way are fractions, which are compared without dividing. */
static bool crosses_box(point min, point max, point from, point to) {
    int64_t starts[3] = {from.x, from.y, from.z}, ends[3] = {to.x, to.y, to.z};
    int64_t lows[3] = {min.x, min.y, min.z}, highs[3] = {max.x, max.y, max.z};
    int64_t enter = 0, enter_of = 1, leave = 1, leave_of = 1;
    for (int axis = 0; axis < 3; axis++) {
        int64_t start = starts[axis], run = llabs(ends[axis] - start);
        if (MAX(start, ends[axis]) < lows[axis] || MIN(start, ends[axis]) > highs[axis])
            return false;
        int64_t in = ends[axis] > start ? lows[axis] - start : start - highs[axis];
        int64_t out = in + highs[axis] - lows[axis];
        if (run && in * enter_of > enter * run) {
            enter = in;
            enter_of = run;
        }
        if (run && out * leave_of < leave * run) {
            leave = out;
            leave_of = run;
        }
    }
    return enter * leave_of <= leave * enter_of && leave > 0 && enter < enter_of;
}

static int64_t determinant(point a, point b, point c) {
    return a.x * ((int64_t)b.y * c.z - (int64_t)b.z * c.y) -
           a.y * ((int64_t)b.x * c.z - (int64_t)b.z * c.x) +
           a.z * ((int64_t)b.x * c.y - (int64_t)b.y * c.x);
}

static point minus(point a, point b) {
    return (point){a.x - b.x, a.y - b.y, a.z - b.z};
}

/* Solves from + t (to - from) = a + u (b - a) + v (c - a) by Cramer's rule. */
static bool crosses_triangle(point a, point b, point c, point from, point to) {
    point back = minus(from, to), ab = minus(b, a), ac = minus(c, a), rest = minus(from, a);
    int64_t whole = determinant(back, ab, ac), sign = whole < 0 ? -1 : 1;
    int64_t t = sign * determinant(rest, ab, ac), u = sign * determinant(back, rest, ac);
    int64_t v = sign * determinant(back, ab, rest);
    return t > 0 && t < sign * whole && u >= 0 && v >= 0 && u + v <= sign * whole;
}

static bool crosses_grid(const level_grid *grid, point from, point to) {
    for (int32_t row = 0; row < (int32_t)grid->rows.count; row++) {
        for (int32_t column = 0; grid->rows.items[row]->text[column]; column++) {
            level_cell cell = level_cell_of(grid->rows.items[row]->text[column]);
            double height = cell == GRID_WALL ? 3 : cell == GRID_LOW_WALL;
            point min = {column * LENGTH_SCALE, row * LENGTH_SCALE, 0};
            point max = {min.x + LENGTH_SCALE, min.y + LENGTH_SCALE,
                         (int32_t)height * LENGTH_SCALE};
            if (crosses_box(min, max, from, to))
                return true;
        }
    }
    return false;
}

bool brute_sees(const level_spec *spec, box_list obstacles, point from, point to) {
    if (point_equal(from, to))
        return true;
    EACH (box, spec->boxes)
        if (crosses_box(box->min, box->max, from, to))
            return false;
    EACH (box, obstacles)
        if (crosses_box(box->min, box->max, from, to))
            return false;
    for (uint32_t i = 0; spec->mesh && i < spec->mesh->faces.count; i++) {
        const point *all = spec->mesh->vertices.items;
        mesh_face face = spec->mesh->faces.items[i];
        for (uint32_t j = 2; j < face.count; j++)
            if (crosses_triangle(all[face.items[0]], all[face.items[j - 1]], all[face.items[j]],
                                 from, to))
                return false;
    }
    return !spec->grid || !crosses_grid(spec->grid, from, to);
}

void *test_level_read(test_level *test, const shape *shape, json_t *json) {
    void *value = arena_take(&test->home.arena, 1, shape_size(shape));
    ASSERT_FINE(shape_read(json, document_home(&test->home), shape, value, &cause));
    json_decref(json);
    return value;
}

test_level *test_level_create_in(json_t *json, int64_t units_per_metre) {
    test_level *test = NEW(test_level);
    test->spec = *(level_spec *)test_level_read(test, &level_shape, json);
    test->units_per_metre = units_per_metre;
    test->level = level_create(&test->spec, units_per_metre);
    test_level_bake(test, (box_list){0}, NULL);
    return test;
}

test_level *test_level_create(json_t *json) {
    return test_level_create_in(json, RATIO_ONE);
}

/* The sectors go through their bytes, as they do in a journal, so every check is run on them. */
uint32_t test_level_bake(test_level *test, box_list obstacles, const box_list *changed) {
    arena scratch = {0};
    buffer encoded = {0};
    sector_list sectors;
    bake_request request = {&test->spec, test->units_per_metre, obstacles, changed};
    ASSERT_FINE(bake_sectors(&request, &scratch, &sectors, &cause));
    shape_encode(&encoded, &sectors_shape, &sectors);
    ASSERT_FINE(shape_decode_all(buffer_bytes(&encoded), (shape_home){&scratch, &test->home.names},
                                 &sectors_shape, &sectors, &cause));
    assert_null(level_set_sectors(test->level, &sectors));
    array_free(encoded);
    arena_free(&scratch);
    return sectors.count;
}

void test_level_destroy(test_level *test) {
    level_destroy(test->level);
    document_free(&test->home);
    free(test);
}
