#include "library/rewind.h"

#include "engine/state/state.h"
#include "engine/tick/world.h"

enum {
    TICKS_MAX = 600,
    INPUT_BYTES = 256 << 10, /* or as much as the snapshot */
};

void rewind_free(rewind_point *point) {
    array_free(point->snapshot);
    array_free(point->inputs);
}

void rewind_mark(rewind_point *point, const world *world) {
    point->snapshot.count = point->inputs.count = 0;
    point->ticks = point->work = 0;
    world_snapshot(world, &point->snapshot);
}

void rewind_note(rewind_point *point, const world *world, bytes input) {
    put_bytes(&point->inputs, input);
    point->ticks++;
    point->work += world->cost.work;
}

status rewind_world(rewind_point *point, const tape_header *header, uint64_t hash, world **world,
                    error *error) {
    const extensions *extensions = (*world)->extensions;
    const tick_facts *facts;
    struct world *before;
    TRY(point->snapshot.count
            ? world_restore(header->scenario, header->rules, buffer_bytes(&point->snapshot),
                            extensions, &before, error)
            : world_create(header->scenario, header->rules, extensions, &before, error));
    status status = STATUS_OK;
    for (decoder in = {buffer_bytes(&point->inputs)}; !status && in.rest.size;)
        status = world_tick_again(before, get_bytes(&in), &facts, error);
    if (!status && before->hash != hash)
        status = REFUSE(error, "diverged", "its earlier ticks now give another hash");
    world_destroy(status ? before : *world);
    TRY(status);
    *world = before;
    point->names = before->names.all.count;
    return STATUS_OK;
}

void rewind_tend(rewind_point *point, world **world) {
    if (!point->names)
        point->names = (*world)->names.all.count;
    world_shed_names(world, &point->names);
    if (point->ticks >= TICKS_MAX || point->work > TICK_WORK_MAX ||
        point->inputs.count > MAX(point->snapshot.count, INPUT_BYTES))
        rewind_mark(point, *world);
}
