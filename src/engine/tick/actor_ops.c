/* The ops that add, change and remove actors. */
#include "engine/assign/session.h"
#include "engine/command/executor.h"
#include "engine/command/queue.h"
#include "engine/state/state.h"
#include "engine/tactics/tactics.h"
#include "engine/tick/ops.h"

static op_result apply_spawn(world *world, const void *fields) {
    actor_spec spec = *(const actor_spec *)fields;
    if (world_actor(world, spec.id))
        return op_rejected(world, "id_in_use");
    if (!actor_apply_archetype(world, &spec))
        return op_rejected(world, "unknown_archetype");
    int64_t bytes = actor_measure(&spec);
    budget_charge(world->budget, bytes);
    const char *fault = actor_limit_fault(world, 1, bytes);
    if (fault)
        return op_rejected(world, fault);
    actor_spawn(world, &spec, bytes);
    return OP_OK;
}

const op_kind spawn_op = {
    {OBJECT("spawn", actor_spec, actor_fields),
     .help = "Adds an actor. Rejected as `id_in_use`, `unknown_archetype`, or a limit."},
    apply_spawn,
    ABOUT_ACTOR};

typedef struct {
    const name *id, *squad, *role, *aims_at;
    point position, desired_location;
    name_list tags, add_tags, remove_tags;
    attribute_list attributes;
    intent_list intents;
    choice_list resolvers;
    bool authority;
    presence has_position, has_tags, has_intents, has_squad, has_role, has_authority,
        has_desired_location, has_resolvers, has_aims_at;
} update;

static uint32_t find_tag(const name_list *tags, const name *tag) {
    uint32_t at = 0;
    while (at < tags->count && !tag_equal(tags->items[at], tag))
        at++;
    return at;
}

static void keep_tags(name_list *kept, const name *const *tags, uint32_t count,
                      const name_list *removed) {
    for (uint32_t i = 0; i < count; i++)
        if (find_tag(removed, tags[i]) == removed->count && find_tag(kept, tags[i]) == kept->count)
            kept->items[kept->count++] = tags[i];
}

/* The tags that an update would leave, in room for twice the limit. */
static void updated_tags(const actor *actor, const update *change, name_list *kept) {
    if (change->has_tags)
        keep_tags(kept, change->tags.items, change->tags.count, &change->remove_tags);
    else
        keep_tags(kept, actor->tags.items, actor->tags.count, &change->remove_tags);
    keep_tags(kept, change->add_tags.items, change->add_tags.count, &change->remove_tags);
}

static uint32_t count_attributes(const actor *actor, const attribute_list *merged) {
    uint32_t count = actor->attributes.count;
    EACH (given, *merged)
        count += actor_find_attribute(actor, given->key) == NO_INDEX;
    return count;
}

static void update_profile(world *world, actor *actor, const update *change, name_list tags) {
    if (!change->has_tags && !change->add_tags.count && !change->remove_tags.count &&
        !change->has_squad && !change->has_role && !change->has_authority &&
        !change->has_desired_location)
        return;
    tag_index_clear(world, actor);
    EACH (tag, tags)
        tag_index_append(world, actor, *tag);
    if (change->has_squad)
        squad_index_move(world, actor, change->squad);
    if (change->has_role)
        actor->role = change->role;
    if (change->has_authority)
        actor->authority = change->authority;
    if (change->has_desired_location) {
        actor->desired_location = change->desired_location;
        actor->has_desired_location = change->has_desired_location == GIVEN;
    }
    actor_touch(world, actor, CHANGED_PROFILE);
}

static op_result apply_update(world *world, const void *fields) {
    const update *change = fields;
    actor *changed = world_actor(world, change->id);
    if (!changed)
        return op_rejected(world, "unknown_actor");
    const name *room[2 * TAGS_MAX + 1]; /* the tag of the fallen doesn't count */
    name_list tags = {room, 0};
    updated_tags(changed, change, &tags);
    budget_charge(world->budget, (int64_t)tags.count * (tags.count + change->remove_tags.count));
    if (tags.count - (find_tag(&tags, world->dead_tag) < tags.count) > TAGS_MAX)
        return op_rejected(world, "too_many_tags");
    if (count_attributes(changed, &change->attributes) >
        MAX(ATTRIBUTES_MAX, changed->attributes.count))
        return op_rejected(world, "too_many_attributes");

    if (change->has_position)
        actor_move(world, changed, change->position);
    EACH (given, change->attributes)
        actor_set_attribute(world, changed, given->key, given->value);
    if (change->has_intents)
        definition_replace(&changed->intents, &intents_shape, &change->intents);
    if (change->has_resolvers)
        actor_set_resolvers(changed, &change->resolvers);
    if (change->has_aims_at)
        changed->aims_at = change->aims_at;
    update_profile(world, changed, change, tags);
    team_refresh(world, changed);
    if (change->has_authority && !change->authority)
        sessions_check_contexts(world, changed, NULL);
    return OP_OK;
}

static const field update_fields[] = {
    {FIELD(update, id, name_shape), .required = true, .help = "The actor."},
    {NOTED_FIELD(update, position, point_shape), .help = "Its new position."},
    {NOTED_FIELD(update, tags, tags_shape), .help = "Replaces its tags."},
    {FIELD(update, add_tags, tags_shape), .help = "Added after `tags`."},
    {FIELD(update, remove_tags, tags_shape), .help = "Removed last, each by its whole path."},
    {FIELD(update, attributes, attributes_shape), .help = "Merged into its attributes."},
    {NOTED_FIELD(update, intents, intents_shape), .help = "Replaces its intents."},
    {NOTED_FIELD(update, squad, name_shape), .nullable = true,
     .help = "Its new squad, or null for none."},
    {NOTED_FIELD(update, role, tag_shape), .nullable = true,
     .help = "Its new role, or null for none."},
    {NOTED_FIELD(update, authority, flag_shape), .help = "Whether this world decides for it."},
    {NOTED_FIELD(update, desired_location, point_shape), .nullable = true,
     .help = "Where it wants to be, or null for nowhere."},
    {NOTED_FIELD(update, resolvers, resolvers_shape), .help = "Replaces its resolvers."},
    {NOTED_FIELD(update, aims_at, name_shape), .nullable = true,
     .help = "Whom it now aims at, or null for nobody."},
    {0},
};
const op_kind update_op = {{OBJECT("update", update, update_fields),
                            .help = "Changes an actor. Rejected as `unknown_actor`, "
                                    "`too_many_tags` or `too_many_attributes`."},
                           apply_update,
                           ABOUT_ACTOR};

typedef struct {
    const name *id;
    point position;
} placement;

typedef struct {
    LIST(placement) positions;
} move;

static op_result apply_move(world *world, const void *fields) {
    const move *moves = fields;
    op_result result = OP_OK;
    EACH (placed, moves->positions) {
        actor *moved = world_actor(world, placed->id);
        if (moved && point_in_range(placed->position))
            actor_move(world, moved, placed->position);
        else
            op_skip(world, &result, moves->positions.count, (skipped_item){.id = placed->id});
    }
    return result;
}

static const shape positions_shape = {MAP_OF(name_shape, loose_point_shape), .as_given = true};
static const field move_fields[] = {
    {FIELD(move, positions, positions_shape), .required = true, .help = "New positions, by id."},
    {0},
};
const op_kind move_op = {{OBJECT("move", move, move_fields),
                          .help = "Moves many actors. Unknown ids and points out of range are "
                                  "listed in the result's `skipped`."},
                         apply_move,
                         ABOUT_NOTHING};

/* A pursuer's next command may run a query, so the world's sorter won't do. */
static void end_pursuits_of(world *world, const actor *target) {
    sorter pursuers = {0};
    EACH_CHAINED (unit, target->pursuers, actor, as_pursuer)
        sorter_add(&pursuers, unit->number, unit);
    numbered_list in_order = sorter_take(&pursuers);
    EACH (unit, in_order)
        queue_end_unfit(world, unit->item, "target_lost");
    sorter_free(&pursuers);
}

void actor_despawn(world *world, actor *actor) {
    const struct muster_actor *pawn = actor->pawn;
    actor->gone = true;
    actor_touch(world, actor, CHANGED_ALL);
    tactics_release(world, actor);
    actor_leave(world, actor);
    sessions_check_contexts(world, actor, pawn);
    queue_abandon(world, actor);
    end_pursuits_of(world, actor);
}

static op_result apply_despawn(world *world, const void *fields) {
    actor *leaving = world_actor(world, ((const named *)fields)->id);
    if (!leaving)
        return op_rejected(world, "unknown_actor");
    actor_despawn(world, leaving);
    return OP_OK;
}

const op_kind despawn_op = {{OBJECT("despawn", named, named_fields),
                             .help = "Removes an actor, and ends the sessions and commands that "
                                     "depend on it. Rejected as `unknown_actor`."},
                            apply_despawn,
                            ABOUT_ACTOR};

typedef struct {
    const name *id, *team;
    bool mirror;
    presence has_team;
} set_team;

static op_result apply_set_team(world *world, const void *fields) {
    const set_team *change = fields;
    actor *changed = world_actor(world, change->id);
    if (!changed)
        return op_rejected(world, "unknown_actor");
    team_set(world, changed, change->team, change->mirror);
    return OP_OK;
}

static const field set_team_fields[] = {
    {FIELD(set_team, id, name_shape), .required = true, .help = "The actor."},
    {NOTED_FIELD(set_team, team, name_shape), .required = true, .nullable = true,
     .help = "Its own team."},
    {FIELD(set_team, mirror, flag_shape), .help = "Also write its controller and its pawn."},
    {0},
};
const op_kind set_team_op = {{OBJECT("set_team", set_team, set_team_fields),
                              .help = "Sets an actor's own team. Rejected as `unknown_actor`."},
                             apply_set_team,
                             ABOUT_ACTOR};

typedef struct {
    const name *controller, *pawn;
    presence has_pawn;
} possess;

static status check_possess(const void *value, error *error) {
    const possess *change = value;
    if (change->controller != change->pawn)
        return STATUS_OK;
    return error_within(
        error, REFUSE(error, "bad_value", "expected another actor than the controller, or null"),
        "pawn");
}

static op_result apply_possess(world *world, const void *fields) {
    const possess *change = fields;
    actor *controller = world_actor(world, change->controller);
    actor *pawn = world_actor(world, change->pawn);
    if (!controller || (change->pawn && !pawn))
        return op_rejected(world, "unknown_actor");
    const actor *old_pawn = controller->pawn;
    team_possess(world, controller, pawn);
    sessions_check_contexts(world, pawn, old_pawn);
    return OP_OK;
}

static const field possess_fields[] = {
    {FIELD(possess, controller, name_shape), .required = true, .help = "Who takes control."},
    {NOTED_FIELD(possess, pawn, name_shape), .required = true, .nullable = true,
     .help = "Another actor, or null to let go."},
    {0},
};
const op_kind possess_op = {
    {OBJECT("possess", possess, possess_fields), .check = check_possess,
     .help = "Gives a controller a pawn, ending the old possessions of both. Rejected as "
             "`unknown_actor`."},
    apply_possess,
    ABOUT_ACTOR};
