#include "engine/assign/source.h"

#include "engine/world/state.h"

/* One struct serves every built-in source. */
typedef struct {
    const name *source_tag, *name, *squad, *role;
    name_list ids;
    target_list items;
    const match *match;
    int64_t radius;
    presence has_radius;
} source;

#define SOURCE_TAG                                                                                 \
    { FIELD(source, source_tag, tag_shape), .help = "Goes to each target that has none." }

static void gather_actors(const muster_call *call, muster_pool *out) {
    EACH (id, ((const source *)call->settings)->ids)
        gather_actor(out, *id);
}

static const shape ids_shape = {LIST_OF(name_shape), .name = "ids", .max = ACTORS_MAX};
static const field actors_fields[] = {
    SOURCE_TAG,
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
    SOURCE_TAG,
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
    SOURCE_TAG,
    {FIELD(source, name, name_shape), .required = true, .help = "The list."},
    {0},
};
static const shape list_source = {OBJECT("list", source, list_fields),
                                  .help = "The items of the last `set_list`, or nothing.",
                                  TABLE(muster_source, .gather = gather_list)};

static void gather_squad(const muster_call *call, muster_pool *out) {
    const source *settings = call->settings;
    const name *squad = settings->squad ? settings->squad : call->context->squad;
    if (!squad)
        return;
    EACH (member, call->world->actors)
        if ((*member)->squad == squad &&
            (!settings->role || tag_equal((*member)->role, settings->role)))
            gather_actor(out, (*member)->id);
}

static const field squad_fields[] = {
    SOURCE_TAG,
    {FIELD(source, squad, name_shape), .required = true, .help = "The squad."},
    {0},
};
static const shape squad_source = {OBJECT("squad", source, squad_fields),
                                   .help = "A squad's members, in spawn order.",
                                   TABLE(muster_source, .gather = gather_squad)};

static const field squad_role_fields[] = {
    SOURCE_TAG,
    {FIELD(source, role, tag_shape), .required = true, .help = "Compared whole."},
    {FIELD(source, squad, name_shape), .help = "The context's squad, by default."},
    {0},
};
static const shape squad_role_source = {OBJECT("squad_role", source, squad_role_fields),
                                        .help = "A squad's members of one role.",
                                        TABLE(muster_source, .gather = gather_squad)};

static void gather_nearby(const muster_call *call, muster_pool *out) {
    const source *settings = call->settings;
    EACH (other, call->world->actors) {
        if (*other == call->context ||
            (settings->has_radius && point_distance(call->context->position, (*other)->position) >
                                         (double)settings->radius))
            continue;
        if (match_holds_for(settings->match, *other))
            gather_actor(out, (*other)->id);
    }
}

static const field nearby_fields[] = {
    SOURCE_TAG,
    {NOTED_FIELD(source, radius, length_shape), .help = "From the context. Anywhere, by default."},
    {FIELD(source, match, match_box_shape), .help = "Holds for each actor."},
    {0},
};
static const shape nearby_source = {
    OBJECT("nearby", source, nearby_fields),
    .help = "Actors near the context, other than itself, in spawn order.",
    TABLE(muster_source, .gather = gather_nearby)};

typedef struct {
    const name *source_tag;
    query query;
    threat threat;
} query_source_settings;

static void gather_query(const muster_call *call, muster_pool *out) {
    const query_source_settings *settings = call->settings;
    query_request request = gather_query_request(out);
    request.query = &settings->query;
    request.unit = call->context->id;
    request.threat = settings->threat;
    const query_run *run = query_perform(call->world, &request);
    EACH (result, run->results) {
        const query_point *found = *result;
        gather_item(out, &(target){found->actor, .score = found->score,
                                   .location = found->actor ? (point){0} : found->position,
                                   .has_location = !found->actor,
                                   .spot = spot_given(&found->spot) ? &found->spot : NULL,
                                   .run = run->number});
    }
}

static const field query_fields[] = {
    SOURCE_TAG,
    {FIELD(query_source_settings, query, query_shape), .required = true,
     .help = "The context is its querier."},
    {FIELD(query_source_settings, threat, threat_shape), .help = "The context's own, by default."},
    {0},
};
static const shape query_source = {
    OBJECT("query", query_source_settings, query_fields),
    .help = "A query's results, best first, with their scores: actors from the `actors` "
            "generator, and else locations. A cover point or a slot takes one unit, who claims it.",
    TABLE(muster_source, .gather = gather_query)};

static void gather_squad_location(const muster_call *call, muster_pool *out) {
    const source *settings = call->settings;
    const squad *found =
        squad_find(call->world, settings->squad ? settings->squad : call->context->squad);
    if (found && found->has_location)
        gather_item(out, &(target){.location = found->location, .has_location = GIVEN});
}

static void gather_squad_targets(const muster_call *call, muster_pool *out) {
    const source *settings = call->settings;
    const squad *found =
        squad_find(call->world, settings->squad ? settings->squad : call->context->squad);
    for (uint32_t i = 0; found && i < found->members.count; i++) {
        const name *known = found->members.items[i]->agent.member.target;
        uint32_t first = 0;
        while (found->members.items[first]->agent.member.target != known)
            first++;
        if (known && first == i)
            gather_actor(out, known);
    }
}

static const field of_squad_fields[] = {
    SOURCE_TAG,
    {FIELD(source, squad, name_shape), .help = "The context's squad, by default."},
    {0},
};
static const shape squad_location_source = {
    OBJECT("squad_location", source, of_squad_fields),
    .help = "Where a squad wants to be, while it advances or retreats. It isn't a unit source.",
    TABLE(muster_source, .gather = gather_squad_location, .targets_only = true)};
static const shape squad_targets_source = {
    OBJECT("squad_targets", source, of_squad_fields),
    .help = "The hostile that each of a squad's members is most confident of.",
    TABLE(muster_source, .gather = gather_squad_targets)};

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
