/* Cover groups: their handles, and the index of where their points are. */
#include "engine/level/level_state.h"

static uint32_t find_square(const level *level, int64_t column, int64_t row) {
    index_probe probe = index_find(&level->square_index, sector_hash(column, row));
    uint32_t number;
    while ((number = index_next(&probe)) != NO_INDEX)
        if (level->squares.items[number].column == column &&
            level->squares.items[number].row == row)
            break;
    return number;
}

static cover_square *square_under(level *level, point at) {
    int64_t column = divide_down(at.x, level->settings.sector_size);
    int64_t row = divide_down(at.y, level->settings.sector_size);
    uint32_t number = find_square(level, column, row);
    if (number == NO_INDEX) {
        number = level->squares.count;
        array_push(level->squares, (cover_square){column, row});
        index_add(&level->square_index, sector_hash(column, row), number);
    }
    return &level->squares.items[number];
}

uint32_t level_add_group(level *level, bool generated) {
    array_push(level->groups, (group_slot){.generated = generated});
    return level->groups.count - 1;
}

cover_group *level_renew_group(level *level, uint32_t number) {
    group_slot *slot = &level->groups.items[number];
    EACH (cover, slot->group.points) {
        cover_square *square = square_under(level, cover->position);
        budget_charge(level->budget, 4 + square->groups.count / 4);
        array_remove_value(square->groups, number);
    }
    slot->group.points.count = 0;
    slot->group.generation++;
    if (!slot->changed)
        array_push(level->changes.groups, number);
    slot->changed = true;
    return &slot->group;
}

void level_file_group(level *level, uint32_t number) {
    EACH (cover, level->groups.items[number].group.points) {
        cover_square *square = square_under(level, cover->position);
        uint32_t place = square->groups.count;
        while (place && square->groups.items[place - 1] > number)
            place--;
        if (!place || square->groups.items[place - 1] != number)
            array_insert(square->groups, place, number);
    }
}

const cover_point *level_cover(const level *level, cover_handle handle) {
    if (handle.index < 0 || handle.index / GROUP_POINTS_MAX >= level->groups.count)
        return NULL;
    const cover_group *group = &level->groups.items[handle.index / GROUP_POINTS_MAX].group;
    int64_t place = handle.index % GROUP_POINTS_MAX;
    return group->generation == handle.generation && place < group->points.count
               ? &group->points.items[place]
               : NULL;
}

typedef struct {
    point centre;
    double radius;
    cover_finds *out;
} cover_collector;

static void gather(const level *level, const cover_collector *collector, uint32_t number,
                   extent within) {
    const cover_group *group = &level->groups.items[number].group;
    budget_charge(level->budget, 2 + INT64_C(2) * group->points.count);
    for (uint32_t i = 0; i < group->points.count; i++) {
        const cover_point *cover = &group->points.items[i];
        if (!extents_meet(&within, &(extent){cover->position, cover->position}))
            continue;
        double distance = point_distance(collector->centre, cover->position);
        if (distance <= collector->radius)
            array_push(*collector->out,
                       (cover_found){{(int64_t)number * GROUP_POINTS_MAX + i, group->generation},
                                     cover,
                                     distance});
    }
}

/* A group may be in several squares, and each gives only its own points. */
static void gather_square(const level *level, const cover_collector *collector,
                          const cover_square *square, extent box) {
    int64_t size = level->settings.sector_size, x = square->column * size, y = square->row * size;
    box.min.x = (int32_t)MAX(box.min.x, x);
    box.min.y = (int32_t)MAX(box.min.y, y);
    box.max.x = (int32_t)MIN(box.max.x, x + size - 1);
    box.max.y = (int32_t)MIN(box.max.y, y + size - 1);
    EACH (number, square->groups)
        gather(level, collector, *number, box);
}

void level_cover_near(const level *level, point centre, int64_t radius, cover_finds *out) {
    out->count = 0;
    if (radius < 0)
        return;
    radius = MIN(radius, INT64_C(8) * LENGTH_MAX);
    cover_collector collector = {centre, (double)radius, out};
    extent box = extent_grow((extent){centre, centre}, radius, radius);
    sector_range range = sectors_under(box, level->settings.sector_size);
    if (sector_range_count(range) > level->groups.count) {
        for (uint32_t number = 0; number < level->groups.count; number++)
            gather(level, &collector, number, box);
        return;
    }
    for (int64_t row = range.first_row; row <= range.last_row; row++) {
        for (int64_t column = range.first_column; column <= range.last_column; column++) {
            uint32_t square = find_square(level, column, row);
            budget_charge(level->budget, 4);
            if (square != NO_INDEX)
                gather_square(level, &collector, &level->squares.items[square], box);
        }
    }
}
