#include "run/expand.h"

#include "bake/bake.h"
#include "engine/world/state.h"

#include <inttypes.h>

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
    uint32_t scripted = job.changed.count;
    foresee(&job, &input->ops);
    bool posted = job.changed.count > scripted;
    status status =
        world->tick < 0 || job.changed.count ? bake(&job, arena, &input->baked, error) : STATUS_OK;
    array_free(job.standing);
    array_free(job.changed);
    if (status && scripted && !posted && world->tick >= 0)
        error_set(error, status, error->code,
                  "the script's obstacles for tick %" PRId64 " can't be baked: %s", world->tick + 1,
                  error->message);
    return posted || world->tick < 0 ? error_within(error, status, posted ? "ops" : "level")
                                     : status;
}

status expand_and_begin(world *world, buffer *encoded, const tick_facts **facts, error *error) {
    tick_input input = {0};
    arena baked = {0};
    status status = expand_tick(world, &input, &baked, error);
    if (!status)
        shape_encode(encoded, &tick_input_shape, &input);
    arena_free(&baked);
    TRY(status ? status : world_tick(world, buffer_bytes(encoded), facts, error));
    EACH (fact, (*facts)->requests)
        if (fact->origin == ORIGIN_SCENARIO && text_equal(fact->op, set_sectors_op.shape.name))
            return error_within(error,
                                REFUSE(error, "bad_level", "its sectors are rejected, as %s",
                                       fact->result.reason->text),
                                "level");
    return STATUS_OK;
}
