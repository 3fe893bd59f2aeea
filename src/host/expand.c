#include "host/expand.h"

#include "bake/bake.h"
#include "engine/state/state.h"
#include "engine/tactics/obstacles.h"
#include "engine/tactics/tactics.h"
#include "engine/tick/scenario.h"
#include "engine/tick/script.h"
#include "engine/tick/world.h"

#include <inttypes.h>

typedef struct {
    const world *world;
    bool copied; /* `standing` has the world's obstacles, which most ticks never need */
    obstacle_array standing;
    ARRAY(level_box) changed;
} foresight;

static void foresee(foresight *ahead, const op_list *ops) {
    EACH (op, *ops) {
        if (!obstacles_concern(op))
            continue;
        if (!ahead->copied)
            EACH (standing, ahead->world->tactics.obstacles)
                array_push(ahead->standing, *standing);
        ahead->copied = true;
        standing_obstacle changed;
        if (!obstacles_apply(&ahead->standing, ahead->world->tactics.level_spec, *op, &changed))
            array_push(ahead->changed, changed.obstacle.box);
    }
}

static status bake(const foresight *ahead, arena *arena, sector_list *out, error *error) {
    const scenario *given = ahead->world->scenario;
    level_box *boxes = TAKE(arena, level_box, ahead->standing.count);
    for (uint32_t i = 0; i < ahead->standing.count; i++)
        boxes[i] = ahead->standing.items[i].obstacle.box;
    box_list changed = {ahead->changed.items, ahead->changed.count};
    return bake_sectors(&(bake_request){given->level,
                                        given->settings.units_per_metre,
                                        {boxes, ahead->standing.count},
                                        ahead->world->tick < 0 ? NULL : &changed},
                        arena, out, error);
}

static void note_posted(posted_sectors *out, const op_list *ops) {
    EACH (op, *ops)
        if (op->shape == &set_sectors_op.shape)
            EACH (sector, *(const sector_list *)op->settings)
                posted_sectors_add(out, (sector_place){sector->column, sector->row});
}

/* A sector that is posted on this same tick is the game's again before anything walks there. */
static status spare_posted(const world *world, const tick_input *input, error *error) {
    posted_sectors again = {0};
    script_cursor script = *world->script;
    for (const script_entry *entry; (entry = script_next(&script, world->tick + 1));)
        note_posted(&again, &entry->ops);
    note_posted(&again, &input->ops);
    status status = STATUS_OK;
    EACH (baked, input->baked) {
        sector_place place = {baked->column, baked->row};
        if (!status && posted_sectors_have(&world->tactics.posted, place) &&
            !posted_sectors_have(&again, place))
            status = REFUSE(error, "posted_sector",
                            "baking the sector at column %" PRId64 ", row %" PRId64
                            " again would undo its set_sectors; send that again in this tick",
                            place.column, place.row);
    }
    posted_sectors_free(&again);
    return status;
}

status expand_tick(const world *world, tick_input *input, arena *arena, error *error) {
    input->baked = (sector_list){0};
    if (!world->tactics.level_spec || input->finish)
        return STATUS_OK;
    foresight ahead = {world};
    script_cursor script = *world->script;
    for (const script_entry *entry; (entry = script_next(&script, world->tick + 1));)
        foresee(&ahead, &entry->ops);
    uint32_t scripted = ahead.changed.count;
    foresee(&ahead, &input->ops);
    bool posted = ahead.changed.count > scripted;
    status status = world->tick < 0 || ahead.changed.count
                        ? bake(&ahead, arena, &input->baked, error)
                        : STATUS_OK;
    if (!status && input->baked.count)
        status = spare_posted(world, input, error);
    array_free(ahead.standing);
    array_free(ahead.changed);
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
