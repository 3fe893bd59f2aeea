/* An assignment ties a unit to the command that a session chose for it (rule E10). A unit has at
 * most one. It holds a place in its target's capacity bucket, and follows the unit's current
 * execution, so an idle unit has none. state/upcalls.h declares the function that ends one. */
#pragma once

#include "engine/state/execution.h"
#include "engine/state/handles.h"
#include "engine/state/ledger.h"
#include "engine/state/match.h"
#include "engine/state/request.h"

/* Gives a busy unit an assignment. Its number, request, execution and tick are filled in here. */
void assignment_start(world *world, actor *unit, assignment assignment);
