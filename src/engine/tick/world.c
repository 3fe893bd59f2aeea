#include "engine/tick/world.h"
#include "engine/assign/workspace.h"
#include "engine/sim/director.h"
#include "engine/state/state.h"
#include "engine/tactics/tactics.h"
#include "engine/tick/scenario.h"
#include "engine/tick/script.h"
#include "schema/extension.h"

#include <float.h>
#include <inttypes.h>

_Static_assert(FLT_EVAL_METHOD == 0,
               "extra precision would change hashes; on 32-bit x86, use -msse2 -mfpmath=sse");

status world_create(bytes scenario, int64_t rules, const extensions *plugins, world **out,
                    error *error) {
    static const extensions none = {0};
    if (rules < RULES_1 || rules > RULES_VERSION)
        return FAIL(error, STATUS_UNAVAILABLE, "unknown_rules",
                    "it needs rules version %" PRId64 ", which this Muster doesn't know", rules);
    world *created = NEW(world);
    created->rules = rules;
    created->extensions = plugins ? plugins : &none;
    shape_home home = {&created->scenario_arena, &created->names, created->extensions};
    created->scenario = TAKE(home.arena, struct scenario, 1);
    status status = shape_decode_all(scenario, home, &scenario_shape, created->scenario, error);
    if (status) {
        world_destroy(created);
        return status;
    }
    created->allowance = (spending){TICK_WORK_MAX, TICK_BYTES_MAX};
    created->budget = NEW(budget);
    budget_open(created->budget, SPENDING_UNLIMITED);
    created->tick = -1;
    created->random = (uint64_t)created->scenario->seed;
    created->grid = settings_grid(&created->scenario->settings);
    created->dead_tag = names_add_tag(&created->names, "State.Dead", strlen("State.Dead"));
    settings_fill(&created->scenario->settings, settings_fields, &created->scenario->settings);
    created->settings = created->scenario->settings;
    created->tactics.level_spec = created->scenario->level;
    tactics_create(created);
    created->workspace = NEW(workspace);
    created->script = TAKE(home.arena, script_cursor, 1);
    *created->script = script_begin(&created->scenario->script, &created->scenario_arena);
    created->directors.items =
        TAKE(&created->scenario_arena, director, created->scenario->directors.count);
    EACH (spec, created->scenario->directors)
        created->directors.items[created->directors.count++] = (director){spec, .state = NO_INDEX};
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
    array_free(world->named_sessions);
    squad_index_free(&world->squad_index);
    tag_index_free(&world->tag_index);
    census_free(&world->census);
    vicinity_free(&world->vicinity);
    sorter_free(&world->sorter);
    array_free(world->sorted);
    array_free(world->restarts.targets);
    index_free(&world->restarts.index);
    index_free(&world->signal_index);
    array_free(world->hashed);
    registry_free(&world->commands);
    registry_free(&world->plans);
    registry_free(&world->archetypes);
    registry_free(&world->lists);
    registry_free(&world->lasting_updates);
    definition_release(world->capacity);
    definition_release(world->relations);
    definition_release(world->team_policy);
    array_free(world->signals);
    array_free(world->outcomes);
    ledger_free(&world->ledger);
    tactics_destroy(world);
    workspace_destroy(world->workspace);
    arena_free(&world->scratch);
    arena_free(&world->scenario_arena);
    names_free(&world->names);
    memory_free(world->budget);
    memory_free(world);
}
