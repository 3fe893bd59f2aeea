/* `muster level --scen`: a level's paths against the published lengths. */
#pragma once

#include "engine/level/level.h"
#include "format/moving_ai.h"

/* A path that starts or ends anywhere but where the problem does is no solution. */
bool problem_solve(level *level, const path_problem *problem, path *out);

/* Solves them all, and prints how that went: as text; or, given a summary, as JSON that includes
 * its members. */
void problems_report(level *level, const path_problems *problems, json_t *summary);
