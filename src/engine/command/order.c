#include "engine/command/order.h"

#include "engine/expression/sheet.h"
#include "engine/state/state.h"
#include "schema/extension.h"

const char *request_unit_fault(const actor *unit) {
    if (!unit)
        return "unknown_actor";
    if (!unit->commandable)
        return "not_commandable";
    return unit->authority ? NULL : "no_authority";
}

/* The first of a command's checks to fail: of the target if there is one, else of the unit. */
static const char *ask_checks(world *world, const command *command, const actor *unit,
                              const actor *target) {
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < command->requires.checks.count; i++) {
        const choice *check = &command->requires.checks.items[i];
        const muster_check *table = choice_table(check);
        muster_call call = {world, NULL, check->settings};
        budget_charge(world->budget, PLUGIN_WORK);
        if (target && table->invalid_target)
            fault = table->invalid_target(&call, unit, target);
        else if (!target && table->cannot_obey)
            fault = table->cannot_obey(&call, unit);
    }
    return fault;
}

const char *request_obey_fault(world *world, const command *command, const actor *unit) {
    return match_holds_for(world->budget, command->requires.unit, unit)
               ? ask_checks(world, command, unit, NULL)
               : "requires.unit";
}

const char *request_type_fault(const command *command, const request *request) {
    if (command->target == TARGET_ACTOR)
        return request->target ? NULL : "needs_target";
    if (request->target)
        return "takes_no_target";
    if (command_targetless(command))
        return request_located(request) ? "takes_no_location" : NULL;
    return request_located(request) ? NULL : "needs_location";
}

const char *request_fitness_fault(world *world, const command *command, const actor *unit,
                                  const actor *target) {
    const requirements *requires = &command->requires;
    if (!match_holds_for(world->budget, requires->target, target))
        return "requires.target";
    return requires->attitude.count && !team_attitude_in(world, unit, target, &requires->attitude)
               ? "requires.attitude"
               : NULL;
}

const char *request_self_fault(const command *command, const actor *unit, const actor *target) {
    return target == unit && !command->requires.allow_self ? "requires.allow_self" : NULL;
}

bool request_pairs_may_fault(const command *command, const actor *unit) {
    return command->target == TARGET_ACTOR &&
           (command->requires.has_max_distance || unit->judgements.count ||
            command->requires.checks.count);
}

const char *request_pair_fault(world *world, const command *command, const actor *unit,
                               const actor *target) {
    const requirements *requires = &command->requires;
    if (requires->has_max_distance &&
        point_distance(unit->position, target->position) > (double) requires->max_distance)
        return "requires.max_distance";
    const judgement *judged = unit->judgements.count ? actor_judgement(unit, target) : NULL;
    return judged && judged->illegal ? judged->illegal->text
                                     : ask_checks(world, command, unit, target);
}

const char *request_target_fault(world *world, const command *command, const actor *unit,
                                 const actor *target) {
    if (command->target != TARGET_ACTOR)
        return NULL;
    const char *fault = target ? request_self_fault(command, unit, target) : "unknown_actor";
    if (!fault)
        fault = request_fitness_fault(world, command, unit, target);
    return fault ? fault : request_pair_fault(world, command, unit, target);
}

const char *request_check_selected(world *world, const request *request, order *out) {
    budget_charge(world->budget, 32);
    *out = (order){*request, world_actor(world, request->unit), world_actor(world, request->target),
                   .definition = registry_find(&world->commands, request->command)};
    out->request.has_location = request_located(request);
    const char *fault = request_unit_fault(out->unit);
    if (fault)
        return fault;
    if (!out->definition)
        return "unknown_command";
    out->command = command_variant(out->definition->value, &out->request.variant);
    if (!out->command)
        return "bad_variant";
    if (request_obey_fault(world, out->command, out->unit))
        return "cannot_obey";
    if (request_type_fault(out->command, request))
        return "wrong_target_type";
    if (request_target_fault(world, out->command, out->unit, out->target))
        return "invalid_target";
    return NULL;
}

const char *request_check(world *world, const request *request, order *out) {
    const char *fault = request_check_selected(world, request, out);
    if (fault || !out->command->where.count)
        return fault;
    party target = {{out->target}, request->location};
    if (out->target && !request_located(request))
        target.place = out->target->position;
    return name_text(conditions_fault(world, &out->command->where,
                                      (party){{out->unit}, out->unit->position},
                                      out->target || request_located(request) ? &target : NULL));
}
