/* A target is something that a session may assign a unit to: an actor, a place, or both. This is
 * the form in which a source offers one, before it joins the session's pool (rule E1). */
#pragma once

#include "engine/state/match.h"
#include "engine/state/spot.h"

struct target {
    const name *actor, *source_tag;
    name_list tags;
    int64_t score;
    point location; /* zero unless it is GIVEN */
    presence has_location;
    const spot *spot; /* if a query found it; never written or kept */
    int64_t run;
};
typedef LIST(target) target_list;

/* Each is a target_list. The loose one lets through the items that `set_list` skips. */
extern const shape targets_shape, loose_targets_shape;
