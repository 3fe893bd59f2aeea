/* Checks whether a unit may run a command on a target (rule C2). A request that passes becomes an
 * `order`, which is what queue.h takes. A game's requests and a session's pass the same checks. The
 * first to fail is the recorded reason, so their order is part of the rules. */
#pragma once

#include "engine/command/command.h"
#include "engine/state/definition.h"
#include "engine/state/handles.h"
#include "engine/state/match.h"
#include "engine/state/request.h"

/* A request that passed, with what it names. */
typedef struct {
    request request; /* with the variant as recorded */
    actor *unit, *target;
    definition *definition;
    const command *command;
} order;

/* The reason that a unit takes no requests at all, or NULL. */
const char *request_unit_fault(const actor *unit);
/* The reason that a request is rejected; or NULL, and then `out` is filled. */
const char *request_check(world *world, const request *request, order *out);
/* The same, but for the command's `where`, which a session has tried as it judged the pair. */
const char *request_check_selected(world *world, const request *request, order *out);

/* Each of these gives the requirement that fails, or NULL. */
const char *request_obey_fault(world *world, const command *command, const actor *unit);
const char *request_type_fault(const command *command, const request *request);
const char *request_target_fault(world *world, const command *command, const actor *unit,
                                 const actor *target);
/* The parts of that, in order. With no team policy, fitness is the same for every unit of a team.
 */
const char *request_self_fault(const command *command, const actor *unit, const actor *target);
const char *request_fitness_fault(world *world, const command *command, const actor *unit,
                                  const actor *target);
const char *request_pair_fault(world *world, const command *command, const actor *unit,
                               const actor *target);
/* False if the last can't fail for that unit, whatever the target. */
bool request_pairs_may_fault(const command *command, const actor *unit);
