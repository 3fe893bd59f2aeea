/* The ops that change a level: obstacles, sectors and authored cover. */
#include "engine/state/state.h"
#include "engine/tactics/claim.h"
#include "engine/tactics/obstacles.h"
#include "engine/tactics/tactics.h"

bool posted_sectors_have(const posted_sectors *posted, sector_place place) {
    index_probe probe = index_find(&posted->index, sector_hash(place.column, place.row));
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (posted->places.items[at].column == place.column &&
            posted->places.items[at].row == place.row)
            return true;
    return false;
}

void posted_sectors_add(posted_sectors *posted, sector_place place) {
    if (posted_sectors_have(posted, place))
        return;
    index_add(&posted->index, sector_hash(place.column, place.row), posted->places.count);
    array_push(posted->places, place);
}

void posted_sectors_free(posted_sectors *posted) {
    array_free(posted->places);
    index_free(&posted->index);
}

bool obstacles_concern(const choice *op) {
    return op->shape == &add_obstacle_op.shape || op->shape == &remove_obstacle_op.shape;
}

const char *obstacles_apply(obstacle_array *standing, const level_spec *level, choice op,
                            standing_obstacle *changed) {
    if (!level || level_is_posted(level))
        return level ? "posted_level" : "no_level";
    const name *id = *(const name *const *)op.settings;
    uint32_t at = 0;
    /* By text, since the op may not have come through the world's own names yet. */
    while (at < standing->count && (standing->items[at].obstacle.id->hash != id->hash ||
                                    !text_equal(standing->items[at].obstacle.id->text, id->text)))
        at++;
    if (op.shape == &remove_obstacle_op.shape) {
        if (at == standing->count)
            return "unknown_obstacle";
        *changed = standing->items[at];
        array_remove(*standing, at);
        return NULL;
    }
    if (at < standing->count || at == OBSTACLES_MAX)
        return at < standing->count ? "id_in_use" : "too_many_obstacles";
    *changed = (standing_obstacle){*(const obstacle *)op.settings};
    array_push(*standing, *changed);
    return NULL;
}

static op_result apply_obstacle(world *world, const op_kind *kind, const void *fields) {
    tactics *tactics = &world->tactics;
    standing_obstacle changed;
    budget_charge(world->budget, tactics->obstacles.count);
    const char *fault = obstacles_apply(&tactics->obstacles, world->tactics.level_spec,
                                        (choice){&kind->shape, (void *)fields}, &changed);
    if (fault)
        return op_rejected(world, fault);
    if (changed.number) {
        array_push(world->facts.tactics.obstacles_removed, changed.number);
    } else {
        array_last(tactics->obstacles)->number = ++tactics->obstacles_added;
        array_last(tactics->obstacles)->added_tick = world->tick;
    }
    return OP_OK;
}

static op_result apply_add_obstacle(world *world, const void *fields) {
    return apply_obstacle(world, &add_obstacle_op, fields);
}

static op_result apply_remove_obstacle(world *world, const void *fields) {
    return apply_obstacle(world, &remove_obstacle_op, fields);
}

const op_kind add_obstacle_op = {
    {OBJECT("add_obstacle", obstacle, obstacle_fields), .check = obstacle_check,
     .help = "Adds a box to the level. The sectors that it touches are baked again, as the tick "
             "begins. Rejected as `no_level`, `posted_level`, `id_in_use` or "
             "`too_many_obstacles`."},
    apply_add_obstacle,
    ABOUT_NOTHING};
const op_kind remove_obstacle_op = {
    {OBJECT("remove_obstacle", named, named_fields),
     .help = "Takes one away, likewise. Rejected as `no_level`, `posted_level` or "
             "`unknown_obstacle`."},
    apply_remove_obstacle,
    ABOUT_NOTHING};

const char *sectors_apply(world *world, const sector_list *sectors) {
    tactics *tactics = &world->tactics;
    const char *fault = tactics->level ? level_set_sectors(tactics->level, sectors) : "no_level";
    if (fault)
        return fault;
    tactics->level_version++;
    facts_event(world, EVENT_LEVEL_CHANGED, (event){.sectors = sectors->count});
    claims_drop_stale(world);
    return NULL;
}

typedef struct {
    sector_list sectors;
} set_sectors;

static op_result result_of(world *world, const char *fault) {
    return fault ? op_rejected(world, fault) : OP_OK;
}

static op_result apply_set_sectors(world *world, const void *fields) {
    const sector_list *sectors = &((const set_sectors *)fields)->sectors;
    const char *fault = sectors_apply(world, sectors);
    bool was_baked = world->applying.origin == ORIGIN_SCENARIO;
    if (!fault && !was_baked && world->rules > RULES_1 &&
        !level_is_posted(world->tactics.level_spec))
        EACH (sector, *sectors)
            posted_sectors_add(&world->tactics.posted, (sector_place){sector->column, sector->row});
    return result_of(world, fault);
}

static const field set_sectors_fields[] = {
    {FIELD(set_sectors, sectors, sectors_shape), .required = true,
     .help = "Each is replaced whole."},
    {0},
};
const op_kind set_sectors_op = {
    {OBJECT("set_sectors", set_sectors, set_sectors_fields),
     .help = "The game's own navmesh and collision, for some sectors. Their cover is generated "
             "again. Rejected as `no_level`, `repeated_sector`, `polygon_outside_sector`, "
             "`unknown_navmesh`, `too_many_overlaps`, `too_many_sectors` or `too_many_polygons`."},
    apply_set_sectors,
    ABOUT_NOTHING};

static op_result apply_add_cover(world *world, const void *fields) {
    level *level = world->tactics.level;
    return result_of(world, level ? level_add_cover(level, fields) : "no_level");
}

static op_result apply_remove_cover(world *world, const void *fields) {
    level *level = world->tactics.level;
    cover_handle first;
    const char *fault =
        level ? level_remove_cover(level, ((const named *)fields)->id, &first) : "no_level";
    if (!fault)
        claims_drop_strip(world, first);
    return result_of(world, fault);
}

const op_kind add_cover_op = {
    {OBJECT("add_cover", cover_spec, cover_fields),
     .help = "Adds authored cover. Rejected as `no_level`, `id_in_use`, `too_much_cover`, or "
             "`no_ground` if `auto_probe` finds none."},
    apply_add_cover,
    ABOUT_NOTHING};
const op_kind remove_cover_op = {
    {OBJECT("remove_cover", named, named_fields),
     .help = "Takes authored cover away, and ends its claims as `removed`. Rejected as `no_level` "
             "or `unknown_cover`."},
    apply_remove_cover,
    ABOUT_NOTHING};
