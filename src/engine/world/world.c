#include "engine/assign/workspace.h"
#include "engine/world/state.h"

static int compare_entries(const void *left, const void *right) {
    const script_entry *a = *(const script_entry *const *)left;
    const script_entry *b = *(const script_entry *const *)right;
    /* Entries are items of one array, so their addresses are the order they were written in. */
    return a->tick != b->tick ? (a->tick > b->tick) - (a->tick < b->tick) : (a > b) - (a < b);
}

static void sort_script(world *world) {
    world->script.items =
        TAKE(&world->scenario_arena, const script_entry *, world->scenario.script.count);
    EACH (entry, world->scenario.script)
        world->script.items[world->script.count++] = entry;
    qsort(world->script.items, world->script.count, sizeof(script_entry *), compare_entries);
}

status world_create(bytes scenario, world **out, error *error) {
    world *created = NEW(world);
    shape_home home = {&created->scenario_arena, &created->names};
    status status = shape_decode_all(scenario, home, &scenario_shape, &created->scenario, error);
    if (status) {
        world_destroy(created);
        return status;
    }
    created->tick = -1;
    created->random = (uint64_t)created->scenario.seed;
    created->grid = settings_grid(&created->scenario.settings);
    created->workspace = NEW(workspace);
    sort_script(created);
    *out = created;
    return STATUS_OK;
}

void world_destroy(world *world) {
    if (!world)
        return;
    facts_free(&world->facts);
    EACH (running, world->sessions)
        session_destroy(*running);
    EACH (living, world->actors)
        actor_destroy(*living);
    array_free(world->sessions);
    array_free(world->actors);
    array_free(world->bearers);
    array_free(world->hashed);
    registry_free(&world->commands);
    registry_free(&world->plans);
    registry_free(&world->archetypes);
    registry_free(&world->lists);
    definition_release(world->capacity);
    definition_release(world->relations);
    ledger_free(&world->ledger);
    workspace_destroy(world->workspace);
    arena_free(&world->scratch);
    arena_free(&world->scenario_arena);
    names_free(&world->names);
    free(world);
}
