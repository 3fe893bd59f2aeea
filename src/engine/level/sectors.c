/* Finding sectors, and putting them in. That costs in proportion to those given and their
 * neighbours, which are linked again. */
#include "engine/level/level_state.h"
#include "schema/shape_codec.h"

uint32_t level_sector_at(const level *level, int64_t column, int64_t row) {
    index_probe probe = index_find(&level->sector_index, sector_hash(column, row));
    uint32_t number;
    while ((number = index_next(&probe)) != NO_INDEX)
        if (level->sectors.items[number].column == column &&
            level->sectors.items[number].row == row)
            break;
    return number;
}

uint32_t level_next_sector(const level *level, const sector_range *range, int64_t *at) {
    int64_t squares = sector_range_count(*range);
    if (squares > level->sectors.count) {
        while (*at < level->sectors.count) {
            const sector *next = &level->sectors.items[(*at)++];
            if (sector_range_has(*range, next->column, next->row))
                return (uint32_t)*at - 1;
        }
        return NO_INDEX;
    }
    uint32_t width = (uint32_t)(range->last_column - range->first_column + 1), number = NO_INDEX;
    for (; number == NO_INDEX && *at < squares; ++*at)
        number = level_sector_at(level, range->first_column + (uint32_t)*at % width,
                                 range->first_row + (uint32_t)*at / width);
    return number;
}

static void build_patch(nav_patch *patch, arena *arena, polygon_list given) {
    patch->polygons.items = TAKE(arena, nav_polygon, given.count);
    patch->polygons.count = given.count;
    extent *boxes = memory_take(given.count, sizeof *boxes);
    for (uint32_t i = 0; i < given.count; i++) {
        polygon corners = given.items[i];
        if (polygon_area(corners) < 0) {
            corners.items = TAKE(arena, point, corners.count);
            for (uint32_t j = 0; j < corners.count; j++)
                corners.items[j] = given.items[i].items[(corners.count - j) % corners.count];
        }
        patch->polygons.items[i].corners = corners;
        boxes[i] = extent_of(corners.items, corners.count);
    }
    patch->tree = tree_build(arena, boxes, given.count);
    memory_free(boxes);
}

static sector_content build_content(const level_settings *settings, const sector_spec *spec) {
    sector_content content = {0};
    content.spec = shape_copy(&content.arena, &sector_shape, spec);
    content.patches = TAKE(&content.arena, nav_patch, settings->navmesh_count);
    for (uint32_t i = 0; i < settings->navmesh_count; i++) {
        build_patch(&content.patches[i], &content.arena,
                    sector_polygons(content.spec, settings->navmeshes[i].name));
        content.polygon_count += content.patches[i].polygons.count;
    }
    sector_index_solids(&content, settings->navmeshes[settings->cover_navmesh].layer);
    return content;
}

void sector_content_free(sector_content *content, uint32_t navmesh_count) {
    for (uint32_t i = 0; content->patches && i < navmesh_count; i++) {
        array_free(content->patches[i].links);
        array_free(content->patches[i].crossings);
    }
    arena_free(&content->arena);
}

static bool within_square(const sector_spec *spec, polygon_list polygons, int64_t size) {
    int64_t x = spec->column * size, y = spec->row * size;
    EACH (corners, polygons)
        EACH (corner, *corners)
            if (corner->x < x || corner->x > x + size || corner->y < y || corner->y > y + size)
                return false;
    return true;
}

static const char *check_sector(const level_settings *settings, const sector_spec *spec,
                                int64_t *polygons) {
    EACH (navmesh, spec->navmeshes)
        if (level_settings_navmesh(settings, navmesh->name) == NO_INDEX)
            return "unknown_navmesh";
    for (uint32_t i = 0; i < settings->navmesh_count; i++) {
        polygon_list given = sector_polygons(spec, settings->navmeshes[i].name);
        if (!within_square(spec, given, settings->sector_size))
            return "polygon_outside_sector";
        *polygons += given.count;
    }
    return NULL;
}

static bool has_repeat(const sector_list *sectors) {
    hash_index seen = {0};
    bool repeated = false;
    for (uint32_t i = 0; i < sectors->count && !repeated; i++) {
        const sector_spec *spec = &sectors->items[i];
        index_probe probe = index_find(&seen, sector_hash(spec->column, spec->row));
        for (uint32_t j; (j = index_next(&probe)) != NO_INDEX;)
            repeated |=
                sectors->items[j].column == spec->column && sectors->items[j].row == spec->row;
        index_add(&seen, probe.hash, i);
    }
    index_free(&seen);
    return repeated;
}

static const char *check_sectors(const level *level, const sector_list *sectors) {
    int64_t count = level->sectors.count, polygons = level->polygon_count;
    if (has_repeat(sectors))
        return "repeated_sector";
    EACH (spec, *sectors) {
        const char *refusal = check_sector(&level->settings, spec, &polygons);
        if (refusal)
            return refusal;
        uint32_t old = level_sector_at(level, spec->column, spec->row);
        count += old == NO_INDEX;
        polygons -= old == NO_INDEX ? 0 : level->sectors.items[old].content.polygon_count;
    }
    return count > SECTORS_MAX             ? "too_many_sectors"
           : polygons > LEVEL_POLYGONS_MAX ? "too_many_polygons"
                                           : NULL;
}

/* Exchanges each sector's content with one of `contents`. Doing it twice undoes it. */
static void exchange(level *level, const sector_list *sectors, sector_content *contents) {
    for (uint32_t i = 0; i < sectors->count; i++) {
        int64_t column = sectors->items[i].column, row = sectors->items[i].row;
        uint32_t number = level_sector_at(level, column, row);
        if (number == NO_INDEX) {
            number = level->sectors.count;
            array_push(level->sectors, (sector){column, row, .group = NO_INDEX});
            index_add(&level->sector_index, sector_hash(column, row), number);
        }
        sector_content old = level->sectors.items[number].content;
        level->sectors.items[number].content = contents[i];
        level->polygon_count += contents[i].polygon_count - old.polygon_count;
        contents[i] = old;
    }
}

static int compare_numbers(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static bool link_around(level *level, const sector_list *sectors) {
    ARRAY(uint32_t) touched = {0};
    EACH (spec, *sectors) {
        sector_range around = {spec->column - 1, spec->column + 1, spec->row - 1, spec->row + 1};
        int64_t at = 0;
        for (uint32_t number; (number = level_next_sector(level, &around, &at)) != NO_INDEX;)
            array_push(touched, number);
    }
    if (touched.count)
        qsort(touched.items, touched.count, sizeof *touched.items, compare_numbers);
    bool linked = true;
    for (uint32_t i = 0; i < touched.count && linked; i++)
        if (!i || touched.items[i] != touched.items[i - 1])
            linked = level_link_sector(level, touched.items[i]);
    array_free(touched);
    return linked;
}

static void drop_sectors_from(level *level, uint32_t first) {
    while (level->sectors.count > first) {
        const sector *last = array_last(level->sectors);
        index_remove(&level->sector_index, sector_hash(last->column, last->row),
                     --level->sectors.count);
    }
}

const char *level_place_sectors(level *level, const sector_list *sectors) {
    const char *refusal = check_sectors(level, sectors);
    if (refusal)
        return refusal;
    uint32_t old_count = level->sectors.count;
    budget_charge(level->budget, old_count + level->polygon_count / 4); /* for its continents */
    sector_content *contents = memory_take(sectors->count, sizeof *contents);
    for (uint32_t i = 0; i < sectors->count; i++)
        contents[i] = build_content(&level->settings, &sectors->items[i]);
    exchange(level, sectors, contents);
    if (!link_around(level, sectors)) {
        refusal = "too_many_overlaps";
        exchange(level, sectors, contents);
        drop_sectors_from(level, old_count);
        link_around(level, sectors);
    }
    for (uint32_t i = 0; i < sectors->count; i++)
        sector_content_free(&contents[i], level->settings.navmesh_count);
    memory_free(contents);
    for (uint32_t i = 0; i < NAVMESHES_MAX; i++)
        level->continents[i].count = 0;
    return refusal;
}
