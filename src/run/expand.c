#include "run/expand.h"

#include "bake/bake.h"
#include "engine/world/state.h"

typedef struct {
    const world *world;
    bool copied; /* `standing` has the world's obstacles, which most ticks never need */
    obstacle_array standing;
    ARRAY(level_box) changed;
} foresight;

static void foresee(foresight *job, const op_list *ops) {
    EACH (op, *ops) {
        if (!obstacles_concern(op))
            continue;
        if (!job->copied)
            EACH (standing, job->world->tactics.obstacles)
                array_push(job->standing, *standing);
        job->copied = true;
        standing_obstacle changed;
        if (!obstacles_apply(&job->standing, job->world->scenario.level, *op, &changed))
            array_push(job->changed, changed.obstacle.box);
    }
}

static status bake(const foresight *job, arena *arena, sector_list *out, error *error) {
    const scenario *given = &job->world->scenario;
    level_box *boxes = TAKE(arena, level_box, job->standing.count);
    for (uint32_t i = 0; i < job->standing.count; i++)
        boxes[i] = job->standing.items[i].obstacle.box;
    box_list changed = {job->changed.items, job->changed.count};
    return bake_sectors(&(bake_request){given->level,
                                        given->settings.units_per_metre,
                                        {boxes, job->standing.count},
                                        job->world->tick < 0 ? NULL : &changed},
                        arena, out, error);
}

status expand_tick(const world *world, tick_input *input, arena *arena, error *error) {
    input->baked = (sector_list){0};
    if (!world->scenario.level || input->finish)
        return STATUS_OK;
    foresight job = {world};
    script_cursor script = world->script;
    for (const script_entry *entry; (entry = script_next(&script, world->tick + 1));)
        foresee(&job, &entry->ops);
    foresee(&job, &input->ops);
    status status =
        world->tick < 0 || job.changed.count ? bake(&job, arena, &input->baked, error) : STATUS_OK;
    array_free(job.standing);
    array_free(job.changed);
    return world->tick < 0 ? error_within(error, status, "level") : status;
}

status expand_and_begin(world *world, buffer *encoded, const tick_facts **facts, error *error) {
    tick_input input = {0};
    arena baked = {0};
    status status = expand_tick(world, &input, &baked, error);
    if (!status)
        shape_encode(encoded, &tick_input_shape, &input);
    arena_free(&baked);
    return status ? status : world_tick(world, buffer_bytes(encoded), facts, error);
}
