#include "library/rewind.h"

#include "engine/state/state.h"
#include "engine/tick/world.h"

#include <assert.h>

enum {
    TICKS_MAX = 600,
    INPUT_BYTES = 256 << 10, /* or as much as the snapshot */
    SPARE_NAMES = 4096,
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

void rewind_world(rewind_point *point, const tape_header *header, world **world) {
    const extensions *extensions = (*world)->extensions;
    const tick_facts *facts;
    error error;
    world_destroy(*world);
    status status = point->snapshot.count
                        ? world_restore(header->scenario, header->rules,
                                        buffer_bytes(&point->snapshot), extensions, world, &error)
                        : world_create(header->scenario, header->rules, extensions, world, &error);
    for (decoder in = {buffer_bytes(&point->inputs)}; !status && in.rest.size;)
        status = world_tick_again(*world, get_bytes(&in), &facts, &error);
    assert(!status); /* it has done all of this before */
    point->names = (*world)->names.all.count;
}

/* A world never forgets a name, so one that has met many is swapped for its own snapshot. */
void rewind_tend(rewind_point *point, const tape_header *header, world **world) {
    if (!point->names)
        point->names = (*world)->names.all.count;
    bool cluttered = (*world)->names.all.count > 2 * (size_t)point->names + SPARE_NAMES;
    if (cluttered || point->ticks >= TICKS_MAX || point->work > TICK_WORK_MAX ||
        point->inputs.count > MAX(point->snapshot.count, INPUT_BYTES))
        rewind_mark(point, *world);
    if (cluttered)
        rewind_world(point, header, world);
}
