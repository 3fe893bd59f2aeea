/* A level grid over the actors' bounds, with no more cells than actors. Making it costs a few
 * passes over them. A question costs the actors of the cells that it touches, and a bit for each
 * other. */
#include "engine/state/state.h"

static int64_t cell_on(const vicinity *grid, int axis, int64_t at) {
    return MIN(MAX(at - grid->low[axis], 0) >> grid->shift, grid->cells[axis] - 1);
}

static int64_t cell_of(const vicinity *grid, point at) {
    return cell_on(grid, 1, at.y) * grid->cells[0] + cell_on(grid, 0, at.x);
}

static void lay_cells(vicinity *grid, const world *world) {
    int64_t high[2] = {INT32_MIN, INT32_MIN};
    grid->low[0] = grid->low[1] = INT32_MAX;
    EACH (each, world->actors) {
        const int64_t at[2] = {(*each)->position.x, (*each)->position.y};
        for (int axis = 0; axis < 2; axis++) {
            grid->low[axis] = MIN(grid->low[axis], at[axis]);
            high[axis] = MAX(high[axis], at[axis]);
        }
    }
    grid->shift = 0;
    do {
        grid->shift++;
        for (int axis = 0; axis < 2; axis++)
            grid->cells[axis] = ((high[axis] - grid->low[axis]) >> grid->shift) + 1;
    } while (grid->cells[0] * grid->cells[1] > world->actors.count);
}

static void fill(vicinity *grid, const world *world) {
    uint32_t count = world->actors.count;
    lay_cells(grid, world);
    grid->starts.count = 0;
    array_resize(grid->starts, (size_t)(grid->cells[0] * grid->cells[1] + 1));
    array_resize(grid->residents, count);
    array_resize(grid->marks, (count + 63) / 64);
    uint32_t *starts = grid->starts.items;
    EACH (each, world->actors)
        starts[cell_of(grid, (*each)->position)]++;
    for (uint32_t cell = 1; cell < grid->starts.count; cell++)
        starts[cell] += starts[cell - 1];
    for (uint32_t i = 0; i < count; i++) {
        point at = world->actors.items[i]->position;
        grid->residents.items[--starts[cell_of(grid, at)]] = (resident){at, i};
    }
    grid->current = true;
}

/* Gives the work that it took. */
static int64_t mark_within(vicinity *grid, point centre, double radius) {
    int64_t work = 0;
    int64_t reach = (int64_t)MIN(radius, 4.0 * LENGTH_MAX) + 1,
            left = cell_on(grid, 0, centre.x - reach), right = cell_on(grid, 0, centre.x + reach),
            last = cell_on(grid, 1, centre.y + reach);
    for (int64_t row = cell_on(grid, 1, centre.y - reach); row <= last; row++) {
        const uint32_t *starts = grid->starts.items + row * grid->cells[0];
        work += 1 + starts[right + 1] - starts[left];
        for (uint32_t i = starts[left]; i < starts[right + 1]; i++) {
            const resident *next = &grid->residents.items[i];
            grid->marks.items[next->actor / 64] |=
                (uint64_t)(point_distance(centre, next->position) <= radius) << next->actor % 64;
        }
    }
    return work;
}

actor_list vicinity_of(world *world, point centre, double radius) {
    vicinity *grid = &world->vicinity;
    if (!world->actors.count)
        return (actor_list){0};
    if (!grid->current)
        fill(grid, world);
    budget_charge(world->budget, (grid->paid_for ? 0 : INT64_C(8) * world->actors.count) +
                                     grid->marks.count / 4 + mark_within(grid, centre, radius));
    grid->paid_for = true;
    array_reserve(grid->found, world->actors.count);
    actor_list found = {grid->found.items, 0};
    for (size_t word = 0; word < grid->marks.count; word++)
        for (uint64_t *bits = &grid->marks.items[word]; *bits; *bits &= *bits - 1)
            found.items[found.count++] =
                world->actors.items[word * 64 + (size_t)__builtin_ctzll(*bits)];
    return found;
}

void vicinity_free(vicinity *vicinity) {
    array_free(vicinity->starts);
    array_free(vicinity->residents);
    array_free(vicinity->marks);
    array_free(vicinity->found);
}
