#include "engine/assign/filter.h"

#include "engine/state/state.h"
#include "engine/tactics/squad.h"

typedef struct {
    match match;
} match_filter;

static bool passes_match(const muster_call *call, const pool_member *member) {
    return match_holds(call->world->budget, &((const match_filter *)call->settings)->match,
                       member_subject(member));
}

static const field match_fields[] = {
    {FIELD(match_filter, match, match_shape), .required = true, .help = "Must hold."},
    {0},
};
static const shape match_kind = {
    OBJECT("match", match_filter, match_fields),
    .help = "Units or targets, by tags and attributes.",
    TABLE(muster_filter, .passes = passes_match, .sides = MUSTER_FOR_UNITS | MUSTER_FOR_TARGETS)};

typedef struct {
    attitude_list is;
} attitude_filter;

static bool passes_attitude(const muster_call *call, const pool_member *member) {
    const attitude_filter *filter = call->settings;
    return team_attitude_in(call->world, call->context, member->actor, &filter->is);
}

static const field attitude_fields[] = {
    {FIELD(attitude_filter, is, attitudes_shape), .required = true, .help = "Those that pass."},
    {0},
};
static const shape attitude_kind = {OBJECT("attitude", attitude_filter, attitude_fields),
                                    .help = "Units or targets, by the context's attitude to them.",
                                    TABLE(muster_filter, .passes = passes_attitude,
                                          .sides = MUSTER_FOR_UNITS | MUSTER_FOR_TARGETS)};

typedef struct {
    int64_t min, max;
    enum {
        FROM_CONTEXT,
        FROM_DESIRED_LOCATION,
        FROM_SQUAD
    } from;
    presence has_max;
} distance_filter;

static bool passes_distance(const muster_call *call, const pool_member *member) {
    const distance_filter *filter = call->settings;
    const actor *context = call->context;
    point from = filter->from == FROM_CONTEXT ? context->position : context->desired_location;
    if (filter->from == FROM_SQUAD) {
        const squad *squad = squad_find(call->world, context->squad);
        if (!squad || !squad->has_location)
            return false;
        from = squad->location;
    } else if (filter->from == FROM_DESIRED_LOCATION && !context->has_desired_location) {
        return false;
    }
    double distance = point_distance(from, member->place);
    return distance >= (double)filter->min && (!filter->has_max || distance <= (double)filter->max);
}

static const char *const from_words[] = {"context", "desired_location", "squad", NULL};
static const shape from_shape = {WORD_OF(from_words)};
static const field distance_fields[] = {
    {FIELD(distance_filter, min, length_shape), .help = "Nearest that passes."},
    {NOTED_FIELD(distance_filter, max, length_shape), .help = "Farthest that passes."},
    {FIELD(distance_filter, from, from_shape),
     .help = "The context, its desired location, or its squad's. With none set, nothing passes."},
    {0},
};
static const shape distance_kind = {OBJECT("distance", distance_filter, distance_fields),
                                    .help = "Units or targets, by distance.",
                                    TABLE(muster_filter, .passes = passes_distance,
                                          .sides = MUSTER_FOR_UNITS | MUSTER_FOR_TARGETS)};

typedef struct {
    name_list any;
} role_filter;

static bool passes_role(const muster_call *call, const pool_member *member) {
    return tag_satisfies_any(call->world->budget, member->actor->role,
                             &((const role_filter *)call->settings)->any);
}

static const field role_fields[] = {
    {FIELD(role_filter, any, tags_shape), .required = true, .help = "Its role satisfies one."},
    {0},
};
static const shape role_kind = {
    OBJECT("role", role_filter, role_fields), .help = "Units, by role.",
    TABLE(muster_filter, .passes = passes_role, .sides = MUSTER_FOR_UNITS)};

static bool passes_not_manual(const muster_call *call, const pool_member *member) {
    (void)call;
    const actor *unit = member->actor;
    return !unit->current.number || (unit->assignment.number && !unit->queue.count);
}

static const shape not_manual_kind = {
    OBJECT("not_manual", char, no_fields),
    .help = "Units that are idle, or assigned with nothing waiting. It keeps a plan from "
            "replacing the player's orders.",
    TABLE(muster_filter, .passes = passes_not_manual, .sides = MUSTER_FOR_UNITS)};

typedef struct {
    name_list allow, block;
} source_tag_filter;

static bool passes_source_tag(const muster_call *call, const pool_member *member) {
    const source_tag_filter *filter = call->settings;
    const name *tag = member->target.source_tag;
    return !tag_satisfies_any(call->world->budget, tag, &filter->block) &&
           (!filter->allow.count || tag_satisfies_any(call->world->budget, tag, &filter->allow));
}

static const field source_tag_fields[] = {
    {FIELD(source_tag_filter, allow, tags_shape), .help = "It satisfies one, if any are listed."},
    {FIELD(source_tag_filter, block, tags_shape), .help = "It satisfies none."},
    {0},
};
static const shape source_tag_kind = {
    OBJECT("source_tag", source_tag_filter, source_tag_fields), .help = "Targets, by source tag.",
    TABLE(muster_filter, .passes = passes_source_tag, .sides = MUSTER_FOR_TARGETS)};

typedef struct {
    bool value;
} flag_filter;

static bool passes_has_actor(const muster_call *call, const pool_member *member) {
    return (member->actor != NULL) == ((const flag_filter *)call->settings)->value;
}

static const field has_actor_fields[] = {
    {FIELD(flag_filter, value, flag_shape), .fallback = true,
     .help = "False passes bare locations."},
    {0},
};
static const shape has_actor_kind = {
    OBJECT("has_actor", flag_filter, has_actor_fields),
    .help = "Targets, by whether they have an actor.",
    TABLE(muster_filter, .passes = passes_has_actor, .sides = MUSTER_FOR_TARGETS)};

static bool passes_token(const muster_call *call, const pool_member *member) {
    return member->actor->agent.member.token == ((const flag_filter *)call->settings)->value;
}

static bool passes_moving(const muster_call *call, const pool_member *member) {
    return member->actor->agent.member.moving == ((const flag_filter *)call->settings)->value;
}

static const field flag_fields[] = {
    {FIELD(flag_filter, value, flag_shape), .fallback = true, .help = "False passes the others."},
    {0},
};
static const shape token_kind = {
    OBJECT("has_attack_token", flag_filter, flag_fields),
    .help = "Units that hold an attack token.",
    TABLE(muster_filter, .passes = passes_token, .sides = MUSTER_FOR_UNITS)};
static const shape moving_kind = {
    OBJECT("squad_moving", flag_filter, flag_fields),
    .help = "Units that their squad wants at its location now: the half whose turn it is to "
            "advance, or all in a retreat.",
    TABLE(muster_filter, .passes = passes_moving, .sides = MUSTER_FOR_UNITS)};

typedef struct {
    squad_intent_list is;
} intent_filter;

static bool passes_intent(const muster_call *call, const pool_member *member) {
    return member->actor && squad_intent_in(call->world, member->actor->agent.roster,
                                            &((const intent_filter *)call->settings)->is);
}

static const field intent_fields[] = {
    {FIELD(intent_filter, is, squad_intents_shape), .required = true, .help = "Those that pass."},
    {0},
};
static const shape intent_kind = {
    OBJECT("squad_intent", intent_filter, intent_fields),
    .help = "Units or targets, by their own squad's intent.",
    TABLE(muster_filter, .passes = passes_intent, .sides = MUSTER_FOR_UNITS | MUSTER_FOR_TARGETS)};

static const shape *const filter_kinds[] = {
    &match_kind,
    &attitude_kind,
    &distance_kind,
    &role_kind,
    &not_manual_kind,
    &source_tag_kind,
    &has_actor_kind,
    &token_kind,
    &moving_kind,
    &intent_kind,
    NULL,
};

static status check_side(const choice *filter, side side, error *error) {
    const muster_filter *table = choice_table(filter);
    if (!table || table->sides & (side == SIDE_UNIT ? MUSTER_FOR_UNITS : MUSTER_FOR_TARGETS))
        return STATUS_OK;
    return error_within(error,
                        REFUSE(error, "bad_value", "\"%s\" isn't a %s filter", choice_name(filter),
                               side_words[side]),
                        "type");
}

static status check_unit_filter(const void *value, error *error) {
    return check_side(value, SIDE_UNIT, error);
}

static status check_target_filter(const void *value, error *error) {
    return check_side(value, SIDE_TARGET, error);
}

#define FILTER SHAPE_CHOICE, "type", "filter", .choices = filter_kinds, .extension = MUSTER_FILTER

const shape filter_shape = {FILTER};
static const shape unit_filter_shape = {FILTER, .check = check_unit_filter};
static const shape target_filter_shape = {FILTER, .check = check_target_filter};
const shape unit_filters_shape = {LIST_OF(unit_filter_shape), .name = "filters", .max = 64};
const shape target_filters_shape = {LIST_OF(target_filter_shape), .name = "filters", .max = 64};
