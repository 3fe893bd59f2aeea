/* Each part's writer stands beside its reader. */
#include "engine/tactics/tactics_snapshot.h"

#include "engine/state/state.h"
#include "engine/tactics/claim.h"
#include "engine/tactics/obstacles.h"
#include "engine/tactics/query.h"
#include "engine/tactics/smart_object.h"
#include "engine/tactics/squad.h"
#include "engine/tactics/tactics.h"

void put_spot(buffer *out, const spot *spot) {
    put_name(out, spot->object);
    put_signed(out, spot->object ? spot->slot : spot->cover);
    put_signed(out, spot->generation);
}

spot get_spot(snapshot_reader *reader) {
    const name *object = get_name(&reader->in);
    int64_t number = get_within(reader, 0, INT32_MAX),
            generation = get_within(reader, 0, INT32_MAX);
    if (object)
        return spot_of_slot(object, number);
    return generation ? spot_of_cover((cover_handle){number, generation}) : (spot){0};
}

static void put_claim(buffer *out, const claim *held) {
    put_signed(out, held->number);
    if (!held->number)
        return;
    put_spot(out, &held->spot);
    put_point(out, held->position);
    put_unsigned(out, held->origin);
    put_signed(out, held->session_number);
    put_signed(out, held->run);
    put_signed(out, held->start_tick);
    put_signed(out, held->renewed_us);
    put_signed(out, held->distance);
}

static void get_claim(snapshot_reader *reader, actor *unit) {
    claim *held = &unit->agent.claim;
    held->number = get_counter(reader);
    if (!held->number)
        return;
    held->spot = get_spot(reader);
    held->position = get_place(reader);
    held->origin = get_below(&reader->in, ASKERS);
    held->session_number = get_counter(reader);
    held->run = get_counter(reader);
    held->start_tick = get_counter(reader);
    held->renewed_us = get_counter(reader);
    held->distance = get_counter(reader);
    if (!claim_enter(reader->world, unit))
        decoder_fail(&reader->in);
}

static void put_use(buffer *out, const object_use *use) {
    put_unsigned(out, use->status);
    if (!use->status)
        return;
    put_spot(out, &use->spot);
    put_name(out, use->reason);
    put_signed(out, use->started_us);
}

static void get_use(snapshot_reader *reader, object_use *use) {
    use->status = get_below(&reader->in, USE_FAILED + 1);
    if (!use->status)
        return;
    use->spot = get_spot(reader);
    use->reason = get_name(&reader->in);
    use->started_us = get_counter(reader);
}

static void put_beliefs(buffer *out, const belief_array *beliefs) {
    put_unsigned(out, beliefs->count);
    EACH (belief, *beliefs) {
        put_name(out, belief->id);
        put_signed(out, belief->number);
        put_signed(out, belief->sensed);
        put_signed(out, belief->told);
        put_unsigned(out, belief->hearsay);
        put_signed(out, belief->exposed);
    }
}

static void get_beliefs(snapshot_reader *reader, belief_array *beliefs) {
    for (uint32_t left = get_count(&reader->in); left && !reader->in.failed; left--) {
        belief read = {.id = required(reader, get_name(&reader->in))};
        read.number = get_counter(reader);
        read.sensed = (int32_t)get_within(reader, 0, AMOUNT_SCALE);
        read.told = (int32_t)get_within(reader, -1, AMOUNT_SCALE);
        read.hearsay = get_flag(reader);
        read.exposed = (int8_t)get_within(reader, -1, 1);
        array_push(*beliefs, read);
    }
}

static void put_membership(buffer *out, const agent *agent) {
    put_name(out, agent->roster);
    if (!agent->roster)
        return;
    put_name(out, agent->member.target);
    put_signed(out, agent->member.confidence);
    put_unsigned(out, agent->member.exposed);
    put_unsigned(out, agent->member.token);
    put_unsigned(out, agent->member.moving);
    put_signed(out, agent->member.token_us);
}

static void get_membership(snapshot_reader *reader, actor *unit) {
    agent *agent = &unit->agent;
    agent->roster = get_name(&reader->in);
    squad *squad = squad_find(reader->world, agent->roster);
    if (!agent->roster || !required(reader, squad))
        return;
    array_push(squad->members, unit);
    agent->member.target = get_name(&reader->in);
    agent->member.confidence = (int32_t)get_within(reader, 0, AMOUNT_SCALE);
    agent->member.exposed = get_flag(reader);
    agent->member.token = get_flag(reader);
    agent->member.moving = get_flag(reader);
    agent->member.token_us = get_counter(reader);
}

static void put_route(buffer *out, const route_state *route) {
    put_unsigned(out, route->corners.count);
    if (!route->corners.count)
        return;
    EACH (corner, route->corners)
        put_point(out, *corner);
    put_unsigned(out, route->next);
    put_point(out, route->goal);
    put_point(out, route->position);
    put_signed(out, route->level_version);
}

static void get_route(snapshot_reader *reader, route_state *route) {
    for (uint32_t left = get_count(&reader->in); left && !reader->in.failed; left--)
        array_push(route->corners, get_place(reader));
    if (!route->corners.count)
        return;
    route->next = get_below(&reader->in, route->corners.count + 1);
    route->goal = get_place(reader);
    route->position = get_place(reader);
    route->level_version = get_counter(reader);
}

static void put_squad(buffer *out, const squad *squad) {
    put_name(out, squad->name);
    put_unsigned(out, squad->intent);
    put_name(out, squad->target);
    put_unsigned(out, squad->has_location);
    put_point(out, squad->location);
    put_unsigned(out, squad->has_threat_position);
    put_point(out, squad->threat_position);
    const int64_t counters[] = {squad->number,    squad->peak,       squad->intent_tick,
                                squad->intent_us, squad->stepped_us, squad->share_due_us,
                                squad->bound_us,  squad->bounds};
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        put_signed(out, counters[i]);
}

static void get_squad(snapshot_reader *reader) {
    const name *name = required(reader, get_name(&reader->in));
    if (!name)
        return;
    squad *read = squad_enter(reader->world, name);
    read->intent = get_below(&reader->in, SQUAD_INTENTS);
    read->target = get_name(&reader->in);
    read->has_location = get_flag(reader);
    read->location = get_place(reader);
    read->has_threat_position = get_flag(reader);
    read->threat_position = get_place(reader);
    int64_t *counters[] = {&read->number,    &read->peak,       &read->intent_tick,
                           &read->intent_us, &read->stepped_us, &read->share_due_us,
                           &read->bound_us,  &read->bounds};
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        *counters[i] = get_counter(reader);
    if (read->peak > ACTORS_MAX)
        decoder_fail(&reader->in);
}

static void put_fittings(buffer *out, const tactics *tactics) {
    put_unsigned(out, tactics->obstacles.count);
    EACH (standing, tactics->obstacles) {
        put_signed(out, standing->number);
        put_signed(out, standing->added_tick);
        shape_encode(out, &obstacle_shape, &standing->obstacle);
    }
    put_unsigned(out, tactics->objects.count);
    EACH (object, tactics->objects) {
        put_signed(out, object->number);
        put_signed(out, object->added_tick);
        shape_encode(out, &smart_object_shape, object->spec);
    }
    put_unsigned(out, tactics->probes.count);
    EACH (running, tactics->probes) {
        put_signed(out, running->due_us);
        shape_encode(out, &probe_shape, running->definition->value);
    }
}

static void get_fittings(snapshot_reader *reader, tactics *tactics) {
    decoder *in = &reader->in;
    for (uint32_t left = get_below(in, OBSTACLES_MAX + 1); left && !in->failed; left--) {
        int64_t number = get_within(reader, 1, INT64_MAX / 2), tick = get_counter(reader);
        const obstacle *read = get_value(reader, &obstacle_shape);
        if (read)
            array_push(tactics->obstacles, (standing_obstacle){*read, number, tick});
    }
    if (tactics->objects_added > OBJECT_NUMBER_MAX)
        decoder_fail(in);
    for (uint32_t left = get_below(in, SMART_OBJECTS_MAX + 1); left && !in->failed; left--) {
        int64_t previous = tactics->objects.count ? array_last(tactics->objects)->number : 0,
                number = get_within(reader, previous + 1, tactics->objects_added),
                tick = get_counter(reader);
        const smart_object_spec *read = get_value(reader, &smart_object_shape);
        if (read && smart_object_find(reader->world, read->id))
            decoder_fail(in);
        else if (read && !in->failed)
            smart_object_enter(reader->world, read, number, tick);
    }
    for (uint32_t left = get_below(in, PROBES_MAX + 1); left && !in->failed; left--) {
        int64_t due_us = get_counter(reader);
        const probe_spec *read = get_value(reader, &probe_shape);
        if (read)
            array_push(tactics->probes, (probe){definition_create(&probe_shape, read), due_us});
    }
}

void tactics_snapshot(const world *world, buffer *out) {
    const tactics *tactics = &world->tactics;
    const int64_t counters[] = {tactics->level_version, tactics->claims,
                                tactics->runs,          tactics->obstacles_added,
                                tactics->objects_added, tactics->squads_formed};
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        put_signed(out, counters[i]);
    if (tactics->level)
        level_snapshot(tactics->level, out);
    put_registry(out, &tactics->queries);
    put_registry(out, &tactics->squad_settings);
    put_definition(out, tactics->squad_defaults);
    put_fittings(out, tactics);
    put_unsigned(out, tactics->squads.count);
    EACH (formed, tactics->squads)
        put_squad(out, *formed);
    EACH (living, world->actors) {
        const agent *agent = &(*living)->agent;
        put_name(out, agent->navmesh);
        put_claim(out, &agent->claim);
        put_use(out, &agent->use);
        put_beliefs(out, &agent->beliefs);
        put_membership(out, agent);
        put_route(out, &agent->route);
    }
}

void tactics_restore(snapshot_reader *reader) {
    decoder *in = &reader->in;
    tactics *tactics = &reader->world->tactics;
    int64_t *counters[] = {&tactics->level_version, &tactics->claims,
                           &tactics->runs,          &tactics->obstacles_added,
                           &tactics->objects_added, &tactics->squads_formed};
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        *counters[i] = get_counter(reader);
    if (tactics->level)
        level_restore(tactics->level, in);
    get_registry(reader, &tactics->queries, &defined_query_shape);
    get_registry(reader, &tactics->squad_settings, &squad_settings_shape);
    tactics->squad_defaults = get_definition(reader, &squad_settings_shape);
    get_fittings(reader, tactics);
    for (uint32_t left = get_below(in, ACTORS_MAX + 1); left && !in->failed; left--)
        get_squad(reader);
    EACH (living, reader->world->actors) {
        agent *agent = &(*living)->agent;
        agent->navmesh = get_name(in);
        get_claim(reader, *living);
        get_use(reader, &agent->use);
        get_beliefs(reader, &agent->beliefs);
        get_membership(reader, *living);
        get_route(reader, &agent->route);
    }
}
