#include "engine/assign/filter.h"

#include "engine/world/actor.h"

typedef struct {
    match match;
} match_filter;

static bool passes_match(const scope *scope, const pool_member *member) {
    return match_holds(&((const match_filter *)scope->settings)->match, member_subject(member));
}

static const field match_fields[] = {
    {FIELD(match_filter, match, match_shape), .required = true, .help = "Must hold."},
    {0},
};
static const filter_kind match_kind = {{OBJECT("match", match_filter, match_fields),
                                        .help = "Units or targets, by tags and attributes."},
                                       passes_match,
                                       FOR_UNITS | FOR_TARGETS};

typedef struct {
    attitude_list is;
} attitude_filter;

static bool passes_attitude(const scope *scope, const pool_member *member) {
    const attitude_filter *filter = scope->settings;
    return team_attitude_in(scope->world, scope->context, member->actor, &filter->is);
}

static const field attitude_fields[] = {
    {FIELD(attitude_filter, is, attitudes_shape), .required = true, .help = "Those that pass."},
    {0},
};
static const filter_kind attitude_kind = {
    {OBJECT("attitude", attitude_filter, attitude_fields),
     .help = "Units or targets, by the context's attitude to them."},
    passes_attitude,
    FOR_UNITS | FOR_TARGETS};

typedef struct {
    int64_t min, max;
    enum {
        FROM_CONTEXT,
        FROM_DESIRED_LOCATION
    } from;
    presence has_max;
} distance_filter;

static bool passes_distance(const scope *scope, const pool_member *member) {
    const distance_filter *filter = scope->settings;
    const actor *context = scope->context;
    if (filter->from == FROM_DESIRED_LOCATION && !context->has_desired_location)
        return false;
    double distance =
        point_distance(filter->from == FROM_CONTEXT ? context->position : context->desired_location,
                       member->place);
    return distance >= (double)filter->min && (!filter->has_max || distance <= (double)filter->max);
}

static const char *const from_words[] = {"context", "desired_location", NULL};
static const shape from_shape = {WORD_OF(from_words)};
static const field distance_fields[] = {
    {FIELD(distance_filter, min, length_shape), .help = "Nearest that passes."},
    {NOTED_FIELD(distance_filter, max, length_shape), .help = "Farthest that passes."},
    {FIELD(distance_filter, from, from_shape),
     .help = "The context, or its desired location. With none set, nothing passes."},
    {0},
};
static const filter_kind distance_kind = {{OBJECT("distance", distance_filter, distance_fields),
                                           .help = "Units or targets, by distance."},
                                          passes_distance,
                                          FOR_UNITS | FOR_TARGETS};

typedef struct {
    name_list any;
} role_filter;

static bool passes_role(const scope *scope, const pool_member *member) {
    return tag_satisfies_any(member->actor->role, &((const role_filter *)scope->settings)->any);
}

static const field role_fields[] = {
    {FIELD(role_filter, any, tags_shape), .required = true, .help = "Its role satisfies one."},
    {0},
};
static const filter_kind role_kind = {
    {OBJECT("role", role_filter, role_fields), .help = "Units, by role."}, passes_role, FOR_UNITS};

static bool passes_not_manual(const scope *scope, const pool_member *member) {
    (void)scope;
    const actor *unit = member->actor;
    return !unit->current.number || (unit->assignment.number && !unit->queue.count);
}

static const filter_kind not_manual_kind = {
    {OBJECT("not_manual", char, no_fields),
     .help = "Units that are idle, or assigned with nothing waiting. It keeps a plan from "
             "replacing the player's orders."},
    passes_not_manual,
    FOR_UNITS};

typedef struct {
    name_list allow, block;
} source_tag_filter;

static bool passes_source_tag(const scope *scope, const pool_member *member) {
    const source_tag_filter *filter = scope->settings;
    const name *tag = member->target.source_tag;
    return !tag_satisfies_any(tag, &filter->block) &&
           (!filter->allow.count || tag_satisfies_any(tag, &filter->allow));
}

static const field source_tag_fields[] = {
    {FIELD(source_tag_filter, allow, tags_shape), .help = "It satisfies one, if any are listed."},
    {FIELD(source_tag_filter, block, tags_shape), .help = "It satisfies none."},
    {0},
};
static const filter_kind source_tag_kind = {
    {OBJECT("source_tag", source_tag_filter, source_tag_fields), .help = "Targets, by source tag."},
    passes_source_tag,
    FOR_TARGETS};

typedef struct {
    bool value;
} has_actor_filter;

static bool passes_has_actor(const scope *scope, const pool_member *member) {
    return (member->actor != NULL) == ((const has_actor_filter *)scope->settings)->value;
}

static const field has_actor_fields[] = {
    {FIELD(has_actor_filter, value, flag_shape), .fallback = true,
     .help = "False passes bare locations."},
    {0},
};
static const filter_kind has_actor_kind = {{OBJECT("has_actor", has_actor_filter, has_actor_fields),
                                            .help = "Targets, by whether they have an actor."},
                                           passes_has_actor,
                                           FOR_TARGETS};

static const shape *const filter_kinds[] = {
    &match_kind.shape,      &attitude_kind.shape,   &distance_kind.shape,  &role_kind.shape,
    &not_manual_kind.shape, &source_tag_kind.shape, &has_actor_kind.shape, NULL,
};

static status check_side(const choice *filter, side side, error *error) {
    const filter_kind *kind = (const filter_kind *)filter->shape;
    if (kind->sides & (1U << side))
        return STATUS_OK;
    return error_within(
        error,
        REFUSE(error, "bad_value", "\"%s\" isn't a %s filter", kind->shape.name, side_words[side]),
        "type");
}

static status check_unit_filter(const void *value, error *error) {
    return check_side(value, SIDE_UNIT, error);
}

static status check_target_filter(const void *value, error *error) {
    return check_side(value, SIDE_TARGET, error);
}

static const shape unit_filter_shape = {SHAPE_CHOICE, "type", "filter", .choices = filter_kinds,
                                        .check = check_unit_filter};
static const shape target_filter_shape = {SHAPE_CHOICE, "type", "filter", .choices = filter_kinds,
                                          .check = check_target_filter};
const shape unit_filters_shape = {LIST_OF(unit_filter_shape), .name = "filters", .max = 64};
const shape target_filters_shape = {LIST_OF(target_filter_shape), .name = "filters", .max = 64};
