/* A level's life, and the record of its changes. */
#include "engine/level/level_state.h"

level *level_create(const level_spec *spec, int64_t units_per_metre) {
    level *made = NEW(level);
    made->settings = level_settings_of(spec, units_per_metre);
    made->slack = MAX(ROUNDING_SLACK, made->settings.metre * ROUNDING_SLACK / LENGTH_SCALE);
    budget_open(made->budget = &made->unlimited, SPENDING_UNLIMITED);
    return made;
}

void level_charge_to(level *level, budget *budget) {
    level->budget = budget;
}

void level_destroy(level *level) {
    if (!level)
        return;
    EACH (sector, level->sectors)
        sector_content_free(&sector->content, level->settings.navmesh_count);
    EACH (slot, level->groups)
        array_free(slot->group.points);
    EACH (square, level->squares)
        array_free(square->groups);
    for (uint32_t i = 0; i < NAVMESHES_MAX; i++)
        array_free(level->continents[i]);
    array_free(level->sectors);
    array_free(level->groups);
    array_free(level->squares);
    array_free(level->changes.sectors);
    array_free(level->changes.groups);
    array_free(level->corridor);
    array_free(level->waypoints);
    index_free(&level->sector_index);
    index_free(&level->square_index);
    search_memory_destroy(level->search);
    memory_free(level);
}

size_t level_footprint(const level *level) {
    size_t size = sizeof *level + array_bytes(level->sectors) + array_bytes(level->groups);
    EACH (sector, level->sectors) {
        const sector_content *content = &sector->content;
        size += content->arena.size;
        for (uint32_t i = 0; content->patches && i < level->settings.navmesh_count; i++)
            size += array_bytes(content->patches[i].links);
    }
    EACH (slot, level->groups)
        size += array_bytes(slot->group.points);
    return size;
}

const char *level_set_sectors(level *level, const sector_list *sectors) {
    const char *refusal = level_place_sectors(level, sectors);
    if (refusal)
        return refusal;
    EACH (spec, *sectors) {
        uint32_t number = level_sector_at(level, spec->column, spec->row);
        sector *placed = &level->sectors.items[number];
        if (placed->group == NO_INDEX)
            placed->group = level_add_group(level, true);
        if (!placed->changed)
            array_push(level->changes.sectors, number);
        placed->changed = true;
        if (!budget_is_out(level->budget))
            level_generate_cover(level, number);
    }
    return NULL;
}

uint32_t level_find_navmesh(const level *level, const name *navmesh) {
    return level_settings_navmesh(&level->settings, navmesh);
}

int64_t level_crouch_height(const level *level) {
    return level->settings.cover.crouch_height;
}

uint32_t level_sector_count(const level *level) {
    return level->sectors.count;
}

const sector_spec *level_sector(const level *level, uint32_t number) {
    return level->sectors.items[number].content.spec;
}

uint32_t level_group_count(const level *level) {
    return level->groups.count;
}

const cover_group *level_group(const level *level, uint32_t number) {
    return &level->groups.items[number].group;
}

const level_changes *level_changed(const level *level) {
    return &level->changes;
}

void level_forget_changes(level *level) {
    EACH (number, level->changes.sectors)
        level->sectors.items[*number].changed = false;
    EACH (number, level->changes.groups)
        level->groups.items[*number].changed = false;
    level->changes.sectors.count = level->changes.groups.count = 0;
}
