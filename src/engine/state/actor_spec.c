#include "engine/state/actor_spec.h"

static const field condition_fields[] = {
    {FIELD(intent_condition, unit, match_box_shape), .help = "Holds for the unit."},
    {FIELD(intent_condition, target, match_box_shape),
     .help = "Holds for the target. With no target it never does, not even `{}`."},
    {FIELD(intent_condition, context, match_box_shape), .help = "Holds for the session's context."},
    {0},
};
static const shape condition_shape = {
    OBJECT("intent condition", intent_condition, condition_fields),
    .help = "When an intent entry applies."};

static const field entry_fields[] = {
    {FIELD(intent_entry, command, name_shape), .required = true, .bare = true,
     .help = "The command that the intent means."},
    {FIELD(intent_entry, variant, whole_shape), .help = "Its variant, by position."},
    {FIELD(intent_entry, when, condition_shape), .help = "When this entry applies."},
    {0},
};
static const shape entry_shape = {
    OBJECT("intent entry", intent_entry, entry_fields),
    .help = "One meaning of an intent. Of a list of them, the first that applies wins."};
static const shape entries_shape = {LIST_OF(entry_shape), .max = 64, .loose = true};

const shape intents_shape = {MAP_OF(tag_shape, entries_shape), .name = "intents", .max = 256};
const shape attributes_shape = {MAP_OF(name_shape, amount_shape), .name = "attributes",
                                .max = ATTRIBUTES_MAX};

static const shape intents_resolver = {
    OBJECT("intents", char, no_fields),
    .help =
        "The actor's own `intents`. They are asked last, unless this gives them another place."};
static const shape *const resolver_kinds[] = {&intents_resolver, NULL};
const shape resolver_shape = {SHAPE_CHOICE, "type", "resolver", .choices = resolver_kinds,
                              .extension = MUSTER_RESOLVER};
const shape resolvers_shape = {LIST_OF(resolver_shape), .name = "resolvers", .max = 64};

enum {
    OWN_FIELDS = 2
};

const field actor_fields[] = {
    {FIELD(actor_spec, id, name_shape), .required = true, .help = "Unique until it is despawned."},
    {FIELD(actor_spec, archetype, name_shape), .help = "Supplies each field that isn't given."},
    {NOTED_FIELD(actor_spec, position, point_shape), .help = "The origin, by default."},
    {NOTED_FIELD(actor_spec, team, name_shape), .nullable = true, .help = "Its own team."},
    {NOTED_FIELD(actor_spec, tags, tags_shape), .help = "What it is, and what state it is in."},
    {NOTED_FIELD(actor_spec, attributes, attributes_shape),
     .help = "Numbers by name. Executors use `speed`, `health` and `max_health`."},
    {NOTED_FIELD(actor_spec, intents, intents_shape),
     .help = "What each intent means to it: a command's name, or entries."},
    {NOTED_FIELD(actor_spec, squad, name_shape), .nullable = true, .help = "Its squad."},
    {NOTED_FIELD(actor_spec, role, tag_shape), .nullable = true, .help = "Its role."},
    {NOTED_FIELD(actor_spec, commandable, flag_shape), .fallback = true,
     .help = "Whether it takes commands."},
    {NOTED_FIELD(actor_spec, authority, flag_shape), .fallback = true,
     .help = "Whether this world decides for it."},
    {NOTED_FIELD(actor_spec, desired_location, point_shape), .nullable = true,
     .help = "Where it wants to be, for `distance` filters; an expression's `post`."},
    {NOTED_FIELD(actor_spec, resolvers, resolvers_shape),
     .help = "Asked in order what an intent means. The first that answers wins."},
    {NOTED_FIELD(actor_spec, navmesh, name_shape),
     .help = "The one that it walks on. The level's first, by default."},
    {NOTED_FIELD(actor_spec, aims_at, name_shape),
     .help = "Whom it aims at, while it runs no command that has a target actor."},
    {0},
};
const shape actor_shape = {OBJECT("actor", actor_spec, actor_fields),
                           .help = "Anything that can act or be acted on."};
const shape unnamed_actor_shape = {OBJECT("unnamed actor", actor_spec, actor_fields + 1),
                                   .help = "An actor without its `id`."};
const shape archetype_shape = {OBJECT("archetype", actor_spec, actor_fields + OWN_FIELDS),
                               .help = "Fields that several actors share."};

actor_spec actor_spec_over(const actor_spec *actor, const actor_spec *archetype) {
    actor_spec whole = *actor;
    shape_overlay(archetype_shape.fields, &whole, archetype);
    return whole;
}
