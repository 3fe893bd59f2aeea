/* Targets as sources emit them (E1). */
#pragma once

#include "engine/world/match.h"

struct target {
    const name *actor, *source_tag;
    name_list tags;
    int64_t score;
    point location; /* zero unless it is GIVEN */
    presence has_location;
};
typedef LIST(target) target_list;

/* Each is a target_list. The loose one lets through the items that `set_list` skips. */
extern const shape targets_shape, loose_targets_shape;
