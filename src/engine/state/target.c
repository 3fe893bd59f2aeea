#include "engine/state/target.h"

enum {
    ITEMS_MAX = 100000
};

static const field target_fields[] = {
    {FIELD(target, actor, name_shape), .nullable = true, .bare = true, .help = "An actor's id."},
    {NOTED_FIELD(target, location, loose_point_shape), .nullable = true,
     .help = "A place. With an actor, where to approach it."},
    {FIELD(target, tags, tags_shape), .help = "Its own, beside its actor's."},
    {FIELD(target, source_tag, tag_shape), .nullable = true,
     .help = "Where it came from. Its source's, by default."},
    {FIELD(target, score, score_shape), .help = "The `source` term of its pairs' scores."},
    {0},
};

static status check_target(const void *value, error *error) {
    const target *checked = value;
    if (checked->has_location == GIVEN)
        return error_within(error, shape_check(&point_shape, &checked->location, error),
                            "location");
    if (!checked->actor)
        return REFUSE(error, "missing_key", "a target needs \"actor\" or \"location\"");
    return STATUS_OK;
}

#define TARGET OBJECT("target", target, target_fields), .help = "An actor, a place, or both."

static const shape target_shape = {TARGET, .check = check_target};
static const shape loose_target_shape = {TARGET};
const shape targets_shape = {LIST_OF(target_shape), .max = ITEMS_MAX};
const shape loose_targets_shape = {LIST_OF(loose_target_shape), .max = ITEMS_MAX};
