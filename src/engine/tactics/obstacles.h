/* Obstacles that ops add to a level and remove. The engine only keeps the list: their effect on the
 * navmesh is baked beforehand, and arrives as the tick's `baked` sectors. The host looks ahead with
 * obstacles_apply, as the ops do, so that both agree on which ops are rejected. */
#pragma once

#include "engine/level/level_spec.h"
#include "engine/level/sector.h"
#include "engine/state/handles.h"
#include "engine/state/tactics_state.h"

enum {
    OBSTACLES_MAX = 10000
};

bool posted_sectors_have(const posted_sectors *posted, sector_place place);
void posted_sectors_add(posted_sectors *posted, sector_place place);
void posted_sectors_free(posted_sectors *posted);

bool obstacles_concern(const choice *op);
/* Applies such an op to a list, and gives what it added or removed. Or gives the reason that it is
 * rejected. `level` may be NULL. */
const char *obstacles_apply(obstacle_array *standing, const level_spec *level, choice op,
                            standing_obstacle *changed);

/* Gives a level new sectors, and ends the claims that go stale. Or gives the reason it can't. */
const char *sectors_apply(world *world, const sector_list *sectors);
