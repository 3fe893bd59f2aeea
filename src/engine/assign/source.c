#include "engine/assign/source.h"

#include "engine/state/state.h"

/* One struct serves every built-in source. */
typedef struct {
    const name *source_tag, *name, *squad, *role;
    name_list ids;
    target_list items;
    const match *match;
    int64_t radius;
    presence has_radius;
} source;

static void gather_actors(const muster_call *call, muster_pool *out) {
    EACH (id, ((const source *)call->settings)->ids)
        gather_actor(out, *id);
}

static const shape ids_shape = {LIST_OF(name_shape), .name = "ids", .max = ACTORS_MAX};
static const field actors_fields[] = {
    SOURCE_TAG(source),
    {FIELD(source, ids, ids_shape), .required = true, .help = "The actors."},
    {0},
};
static const shape actors_source = {OBJECT("actors", source, actors_fields),
                                    .help = "A fixed list of actors.",
                                    TABLE(muster_source, .gather = gather_actors)};

static void gather_targets(const muster_call *call, muster_pool *out) {
    EACH (item, ((const source *)call->settings)->items)
        gather_item(out, item);
}

static const field targets_fields[] = {
    SOURCE_TAG(source),
    {FIELD(source, items, targets_shape), .required = true, .help = "The targets."},
    {0},
};
static const shape targets_source = {
    OBJECT("targets", source, targets_fields),
    .help = "A fixed list of targets. It isn't a unit source.",
    TABLE(muster_source, .gather = gather_targets, .targets_only = true)};

static void gather_list(const muster_call *call, muster_pool *out) {
    const source *settings = call->settings;
    const target_list *list = definition_value(registry_find(&call->world->lists, settings->name));
    if (list)
        EACH (item, *list)
            gather_item(out, item);
}

static const field list_fields[] = {
    SOURCE_TAG(source),
    {FIELD(source, name, name_shape), .required = true, .help = "The list."},
    {0},
};
static const shape list_source = {OBJECT("list", source, list_fields),
                                  .help = "The items of the last `set_list`, or nothing.",
                                  TABLE(muster_source, .gather = gather_list)};

static void gather_squad(const muster_call *call, muster_pool *out) {
    const source *settings = call->settings;
    const name *squad = settings->squad ? settings->squad : call->context->squad;
    item_chain members = squad_actors(call->world, squad);
    budget_charge(call->world->budget, members.count);
    EACH_CHAINED (member, members, actor, as_squad_actor)
        if (!settings->role || tag_equal(member->role, settings->role))
            gather_actor(out, member->id);
}

static const field squad_fields[] = {
    SOURCE_TAG(source),
    {FIELD(source, squad, name_shape), .required = true, .help = "The squad."},
    {0},
};
static const shape squad_source = {OBJECT("squad", source, squad_fields),
                                   .help = "A squad's members, in spawn order.",
                                   TABLE(muster_source, .gather = gather_squad)};

static const field squad_role_fields[] = {
    SOURCE_TAG(source),
    {FIELD(source, role, tag_shape), .required = true, .help = "Compared whole."},
    {FIELD(source, squad, name_shape), .help = "The context's squad, by default."},
    {0},
};
static const shape squad_role_source = {OBJECT("squad_role", source, squad_role_fields),
                                        .help = "A squad's members of one role.",
                                        TABLE(muster_source, .gather = gather_squad)};

static void gather_nearby(const muster_call *call, muster_pool *out) {
    const source *settings = call->settings;
    actor_list near = settings->has_radius ? vicinity_of(call->world, call->context->position,
                                                         (double)settings->radius)
                                           : tag_index_candidates(call->world, settings->match);
    budget_charge(call->world->budget, near.count);
    EACH (other, near)
        if (*other != call->context &&
            match_holds_for(call->world->budget, settings->match, *other))
            gather_actor(out, (*other)->id);
}

static const field nearby_fields[] = {
    SOURCE_TAG(source),
    {NOTED_FIELD(source, radius, length_shape), .help = "From the context. Anywhere, by default."},
    {FIELD(source, match, match_box_shape), .help = "Holds for each actor."},
    {0},
};
static const shape nearby_source = {
    OBJECT("nearby", source, nearby_fields),
    .help = "Actors near the context, other than itself, in spawn order.",
    TABLE(muster_source, .gather = gather_nearby)};

static const shape *const source_kinds[] = {
    &actors_source, &targets_source,        &list_source,
    &squad_source,  &squad_role_source,     &nearby_source,
    &query_source,  &squad_location_source, &squad_targets_source,
    NULL,
};

static status check_unit_source(const void *value, error *error) {
    const muster_source *table = choice_table(value);
    if (!table || !table->targets_only)
        return STATUS_OK;
    return error_within(
        error, REFUSE(error, "bad_value", "\"%s\" isn't a unit source", choice_name(value)),
        "type");
}

#define SOURCE SHAPE_CHOICE, "type", "source", .choices = source_kinds, .extension = MUSTER_SOURCE

const shape source_shape = {SOURCE};
static const shape unit_source_shape = {SOURCE, .check = check_unit_source};
const shape unit_sources_shape = {LIST_OF(unit_source_shape), .name = "sources", .max = 64};
const shape target_sources_shape = {LIST_OF(source_shape), .name = "sources", .max = 64};
