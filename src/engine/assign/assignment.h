/* Assignments (E10). One holds a reservation and follows its unit's current execution. */
#pragma once

#include "engine/state/execution.h"
#include "engine/state/handles.h"
#include "engine/state/ledger.h"
#include "engine/state/match.h"
#include "engine/state/request.h"

/* Gives a busy unit an assignment. Its number, request, execution and tick are filled in here. */
void assignment_start(world *world, actor *unit, assignment assignment);
