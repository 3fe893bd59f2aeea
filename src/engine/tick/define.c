/* A definition that differs from the one before it is a fact. One that is only said again is not,
 * and `at_once` does nothing for it, so a game may repeat its definitions as often as it likes. */
#include "engine/tick/define.h"

#include "engine/assign/session.h"
#include "engine/command/queue.h"
#include "engine/state/state.h"
#include "engine/tick/scenario.h"

#include <assert.h>

// clang-format off
#define HOME(kind, member) {offsetof(definitions, kind), offsetof(world, member)}
// clang-format on

/* Where a world keeps each kind: a registry for a kind that is a map, and else one definition. */
static const struct {
    size_t given, kept;
} homes[] = {
    HOME(commands, commands),
    HOME(plans, plans),
    HOME(archetypes, archetypes),
    HOME(capacity, capacity),
    HOME(relations, relations),
    HOME(team_policy, team_policy),
    HOME(queries, tactics.queries),
    HOME(squad_defaults, tactics.squad_defaults),
    HOME(squads, tactics.squad_settings),
};

static const LIST(const field) kinds = {define_fields, COUNT_OF(homes)};

static void *home_of(const world *world, const field *kind) {
    assert(homes[kind - define_fields].given == kind->offset);
    return (char *)world + homes[kind - define_fields].kept;
}

const field *definition_kind_find(const char *name) {
    EACH (kind, kinds)
        if (text_equal(kind->name, name))
            return kind;
    return NULL;
}

const shape *definition_kind_shape(const field *kind) {
    return kind->shape->kind == SHAPE_MAP || kind->shape->kind == SHAPE_BOX ? kind->shape->item
                                                                            : kind->shape;
}

void definitions_visit(const world *world,
                       void visit(const field *kind, const name *name, const void *value, void *),
                       void *context) {
    EACH (kind, kinds) {
        const void *home = home_of(world, kind);
        if (kind->shape->kind == SHAPE_MAP) {
            EACH (entry, ((const registry *)home)->entries)
                visit(kind, entry->key, entry->definition->value, context);
        } else if (*(definition *const *)home) {
            visit(kind, NULL, (*(definition *const *)home)->value, context);
        }
    }
}

/* Adds the fact, if `value` isn't what `old` holds, and says whether it did. Either may be NULL. */
static bool note_change(world *world, const field *kind, const name *name, const definition *old,
                        const void *value, bool at_once) {
    buffer before = {0}, after = {0};
    if (old)
        shape_encode(&before, old->shape, old->value);
    if (value)
        shape_encode(&after, definition_kind_shape(kind), value);
    bool changed = !bytes_equal(buffer_bytes(&before), buffer_bytes(&after));
    if (changed)
        array_push(world->facts.definitions,
                   (definition_fact){
                       kind,
                       name,
                       {value ? arena_copy(&world->scratch, after.items, after.count, 1) : NULL,
                        after.count},
                       at_once});
    array_free(before);
    array_free(after);
    return changed;
}

static void redefine_running(world *world, const name *command) {
    actor_list all = world_actors(world);
    budget_charge(world->budget, all.count);
    EACH (unit, all)
        if ((*unit)->current.request.command == command && !budget_is_out(world->budget))
            queue_redefine(world, *unit);
}

static void define_named(world *world, const field *kind, const any_list *map, bool at_once) {
    registry *home = home_of(world, kind);
    bool surveys = world->commands_read_waits;
    for (uint32_t i = 0; i < map->count && !budget_is_out(world->budget); i++) {
        const void *entry = map->items + i * shape_item_size(kind->shape),
                   *value = (const char *)entry + shape_value_offset(kind->shape);
        const name *key = *(const name *const *)entry;
        bool changed = note_change(world, kind, key, registry_find(home, key), value, at_once);
        registry_put(home, key, kind->shape->item, value);
        expressions_charge(world->budget, registry_find(home, key));
        if (home == &world->plans)
            sessions_note_plan(world, key);
        surveys |= home == &world->commands && command_reads_waits(registry_find(home, key)->value);
        if (home == &world->commands && changed && at_once)
            redefine_running(world, key);
    }
    if (home == &world->commands && map->count && surveys)
        commands_survey(world);
}

static void define_whole(world *world, const field *kind, const void *value, bool at_once) {
    definition **home = home_of(world, kind);
    bool changed = note_change(world, kind, NULL, *home, value, at_once);
    definition_replace(home, definition_kind_shape(kind), value);
    if (home == &world->team_policy)
        teams_refresh(world);
    if (home != &world->capacity || !changed || !at_once)
        return;
    budget_charge(world->budget, world->ledger.buckets.count);
    EACH (held, world->ledger.buckets)
        held->outdated = true;
}

static op_result apply_define(world *world, const void *fields) {
    bool at_once = ((const definitions *)fields)->at_once;
    EACH (kind, kinds) {
        const void *value = (const char *)fields + kind->offset;
        presence given = field_presence(kind, fields);
        if (kind->shape->kind == SHAPE_MAP)
            define_named(world, kind, value, at_once);
        else if (given == GIVEN && kind->shape->kind == SHAPE_BOX)
            define_whole(world, kind, *(const void *const *)value, at_once);
        else if (given)
            define_whole(world, kind, given == GIVEN ? value : NULL, at_once);
    }
    return OP_OK;
}

const op_kind define_op = {
    {OBJECT("define", definitions, define_fields),
     .help = "Adds or replaces definitions by name; `capacity`, `relations` and "
             "`squad_defaults` are replaced whole. A running execution keeps the command that it "
             "started with, unless this is `at_once`."},
    apply_define,
    ABOUT_NOTHING};
