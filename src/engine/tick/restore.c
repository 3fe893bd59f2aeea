/* Reads what snapshot.c writes. A snapshot may come from anywhere, so every part is checked as it
 * is read, and the whole by world_check(). */
#include "engine/assign/capacity.h"
#include "engine/assign/session.h"
#include "engine/assign/source.h"
#include "engine/command/command.h"
#include "engine/sim/director.h"
#include "engine/state/state.h"
#include "engine/tactics/obstacles.h"
#include "engine/tactics/tactics_snapshot.h"
#include "engine/tick/scenario.h"
#include "engine/tick/world.h"

enum {
    SPARE_NAMES = 4096
};

static request get_request(snapshot_reader *reader) {
    const request *read = get_value(reader, &request_shape);
    return read ? *read : (request){0};
}

static actor *get_actor(snapshot_reader *reader) {
    const name *id = get_name(&reader->in);
    actor *found = world_actor(reader->world, id);
    if (id)
        required(reader, found);
    return found;
}

static void get_lists(snapshot_reader *reader, actor *actor) {
    decoder *in = &reader->in;
    for (uint32_t left = get_below(in, TAGS_MAX + 2); left; left--) {
        const name *tag = required(reader, get_tag(in));
        if (tag)
            tag_index_append(reader->world, actor, tag);
    }
    for (uint32_t left = get_count(in); left; left--) {
        attribute held = {.key = required(reader, get_name(in))};
        held.value = get_within(reader, -AMOUNT_MAX, AMOUNT_MAX);
        array_push(actor->attributes, held);
    }
    actor->intents = get_definition(reader, &intents_shape);
    required(reader, actor->intents);
    actor->resolvers = get_definition(reader, &resolvers_shape);
    for (uint32_t left = get_count(in); left; left--) {
        judgement judged = {.target = get_counter(reader)};
        judged.illegal = get_name(in);
        judged.score = (int32_t)get_within(reader, -SCORE_MAX, SCORE_MAX);
        actor_judge(reader->world, actor, judged);
    }
}

static void get_profile(snapshot_reader *reader) {
    decoder *in = &reader->in;
    const name *id = required(reader, get_name(in));
    if (!id)
        return;
    actor *read = NEW(actor);
    read->id = id;
    actor_enter(reader->world, read);
    read->number = get_counter(reader);
    reader->world->actor_bytes += read->spawned_bytes = get_within(reader, 0, ACTORS_MAX_BYTES);
    read->position = get_place(reader);
    read->own_team = get_name(in);
    read->team = get_name(in);
    read->team_source = get_below(in, TEAM_POLICY + 1);
    squad_index_move(reader->world, read, get_name(in));
    read->role = get_tag(in);
    read->commandable = get_flag(reader);
    read->authority = get_flag(reader);
    read->has_desired_location = get_flag(reader);
    read->desired_location = get_place(reader);
    get_lists(reader, read);
    census_update(&reader->world->census, read);
}

static void get_execution(snapshot_reader *reader, actor *unit) {
    execution *current = &unit->current;
    current->number = get_counter(reader);
    if (!current->number)
        return;
    current->request = get_request(reader);
    current->definition = get_definition(reader, &command_shape);
    if (reader->in.failed)
        return;
    definition *defined = registry_find(&reader->world->commands, current->request.command);
    if (!current->definition && defined)
        current->definition = definition_hold(defined);
    const definition *held = current->definition;
    current->command =
        required(reader, held ? command_variant(held->value, &current->request.variant) : NULL);
    current->target = world_actor(reader->world, current->request.target);
    actor_begin_pursuit(unit);
    current->start_tick = get_counter(reader);
    current->session_number = get_counter(reader);
    current->state = (executor_state){.step = get_below(&reader->in, NO_INDEX), .active = true};
    for (int i = 0; i < MUSTER_STATE_SLOTS; i++)
        current->state.slots[i] = get_signed(&reader->in);
    current->pick.made = get_flag(reader);
    current->pick.position = get_place(reader);
    current->pick.spot = get_spot(reader);
}

static void get_orders(snapshot_reader *reader, actor *actor) {
    decoder *in = &reader->in;
    actor->pawn = get_actor(reader);
    if (actor->pawn)
        actor->pawn->controller = actor;
    get_execution(reader, actor);
    for (uint32_t left = get_below(in, QUEUE_MAX + 1); left; left--) {
        waiting entry = {.request = get_request(reader)};
        entry.replacement = get_flag(reader);
        array_push(actor->queue, entry);
    }
    actor->last.execution = get_counter(reader);
    actor->last.command = get_name(in);
    actor->last.reason = get_name(in);
    actor->last.result = get_below(in, COMMAND_CANCELED + 1);
    for (uint32_t left = get_count(in); left && !in->failed; left--) {
        cooldown cooling = {.session_number = get_counter(reader)};
        cooling.until_us = get_counter(reader);
        cooling.request = get_request(reader);
        array_push(actor->cooldowns, cooling);
    }
}

static void get_assignment(snapshot_reader *reader, session *session) {
    decoder *in = &reader->in;
    actor *unit = get_actor(reader);
    if (!unit || unit->assignment.session) {
        decoder_fail(in);
        return;
    }
    assignment *held = &unit->assignment;
    *held = (assignment){get_counter(reader), session, .request = unit->current.request,
                         .execution = unit->current.number, .share = NO_SHARE};
    held->batch = required(reader, get_name(in));
    held->start_tick = get_counter(reader);
    held->retry_after_us = get_within(reader, 0, time_shape.max);
    held->score = (int32_t)get_within(reader, -SCORE_MAX, SCORE_MAX);
    held->limit = (int32_t)get_within(reader, LIMIT_UNLIMITED, INT32_MAX);
    uint32_t kind = get_below(in, 2 * BUCKET_KINDS);
    held->bucket.kind = kind % BUCKET_KINDS;
    held->bucket.cell = get_point(in);
    held->bucket.team = get_name(in);
    if (held->bucket.kind == BUCKET_ACTOR)
        held->bucket.actor = required(reader, held->request.target);
    else if (held->bucket.kind == BUCKET_SLOT)
        held->bucket.actor = required(reader, get_name(in));
    chain_append(&session->assigned, &unit->as_assigned);
    if (in->failed)
        return;
    ledger_reserve(&reader->world->ledger, unit);
    if (kind >= BUCKET_KINDS && held->bucket.kind != BUCKET_NONE)
        ledger_find(&reader->world->ledger, &held->bucket)->outdated = true;
}

static void get_session(snapshot_reader *reader) {
    decoder *in = &reader->in;
    const name *called = required(reader, get_name(in));
    if (!called)
        return;
    session *read = NEW(session);
    read->name = called;
    read->number = get_counter(reader);
    read->start_tick = get_counter(reader);
    read->context = get_actor(reader);
    session_enter(reader->world, read);
    read->controller = get_actor(reader);
    read->squad = get_name(in);
    read->plan = get_name(in);
    read->inline_plan = get_definition(reader, &plan_shape);
    read->sources[SIDE_UNIT] = get_definition(reader, &unit_sources_shape);
    read->sources[SIDE_TARGET] = get_definition(reader, &target_sources_shape);
    read->evaluated_us = get_counter(reader);
    read->replan_count = get_counter(reader);
    read->due = get_flag(reader);
    read->was_deferred = get_flag(reader);
    read->became_available = get_flag(reader);
    for (uint32_t left = get_count(in); left && !in->failed; left--)
        get_assignment(reader, read);
}

static void get_director(snapshot_reader *reader, director *running) {
    running->state = get_below(&reader->in, running->spec->states.count + 1) - 1;
    if (running->state == NO_INDEX)
        return;
    running->entered_tick = get_counter(reader);
    running->entered_us = get_counter(reader);
    for (uint32_t i = 0; i < running->spec->states.items[running->state].sessions.count; i++) {
        running->sessions[i].number = get_counter(reader);
        running->sessions[i].failed = get_flag(reader);
        director_adopt(reader->world, running, i);
    }
}

static void get_waits(snapshot_reader *reader) {
    world *world = reader->world;
    uint32_t place = get_below(&reader->in, world->sessions.count), count = get_count(&reader->in);
    wait_clock *clocks = TAKE(&world->scratch, wait_clock, count);
    for (wait_clock *clock = clocks; clock < clocks + count; clock++) {
        clock->target = get_unsigned(&reader->in);
        clock->batch = get_unsigned(&reader->in);
        clock->since_us = get_within(reader, 0, world->time_us);
    }
    if (!reader->in.failed)
        waits_replace(world, world->sessions.items[place], clocks, count);
}

static void get_rarity(snapshot_reader *reader) {
    uint32_t kind = get_below(&reader->in, RARITIES);
    if (kind < ROTAS) {
        reader->world->rota_starts[kind] = get_below(&reader->in, ACTORS_MAX);
    } else if (kind == RARE_SECTOR) {
        sector_place place = {get_within(reader, -LENGTH_MAX, LENGTH_MAX)};
        place.row = get_within(reader, -LENGTH_MAX, LENGTH_MAX);
        posted_sectors_add(&reader->world->tactics.posted, place);
    } else if (kind == RARE_WAITS) {
        get_waits(reader);
    } else if (kind == RARE_OUTCOME) {
        attribute reported = {get_name(&reader->in)};
        reported.value = get_within(reader, -AMOUNT_MAX, AMOUNT_MAX);
        if (required(reader, reported.key))
            array_push(reader->world->outcomes, reported);
    } else {
        actor *own = get_actor(reader);
        if (required(reader, own) && kind == RARE_AIM)
            own->aims_at = get_name(&reader->in);
        else if (own)
            own->assignment.share = get_within(reader, 0, AMOUNT_MAX);
    }
}

static void get_world(snapshot_reader *reader) {
    decoder *in = &reader->in;
    world *world = reader->world;
    world->tick = get_within(reader, -1, INT64_MAX / 2);
    world->time_us = get_counter(reader);
    world->hash = get_unsigned(in);
    world->random = get_unsigned(in);
    world->spawned = get_counter(reader);
    world->executions = get_counter(reader);
    world->assignments = get_counter(reader);
    world->sessions_started = get_counter(reader);
    world->updating = get_flag(reader);
    get_registry(reader, &world->commands, &command_shape);
    commands_survey(world);
    get_registry(reader, &world->plans, &plan_shape);
    get_registry(reader, &world->archetypes, &archetype_shape);
    get_registry(reader, &world->lists, &loose_targets_shape);
    get_registry(reader, &world->lasting_updates, &update_session_op.shape);
    world->capacity = get_definition(reader, &capacity_shape);
    world->relations = get_definition(reader, &relations_shape);
    world->team_policy = get_definition(reader, &team_policy_shape);
    for (uint32_t left = get_below(in, ACTORS_MAX + 1); left && !in->failed; left--)
        get_profile(reader);
    EACH (living, world->actors)
        get_orders(reader, *living);

    for (uint32_t left = get_below(in, SESSIONS_MAX + 1); left && !in->failed; left--)
        get_session(reader);
    EACH (running, world->directors)
        get_director(reader, running);
    for (uint32_t left = get_count(in); left; left--)
        array_push(world->signals, get_name(in));
    if (!in->failed)
        tactics_restore(reader);
    while (in->rest.size && !in->failed)
        get_rarity(reader);
}

status world_restore(bytes scenario, int64_t rules, bytes snapshot, const extensions *extensions,
                     world **out, error *error) {
    world *restored;
    TRY(world_create(scenario, rules, extensions, &restored, error));
    snapshot_reader reader = {
        {.rest = snapshot, .names = &restored->names, .extensions = restored->extensions},
        restored,
        error};
    error->status = STATUS_OK;
    get_world(&reader);
    const char *fault =
        reader.in.failed || reader.in.rest.size ? "its bytes are malformed" : world_check(restored);
    if (fault) {
        world_destroy(restored);
        if (error->status == STATUS_UNAVAILABLE)
            return STATUS_UNAVAILABLE;
        return FAIL(error, STATUS_DAMAGED, "damaged", "a snapshot is damaged: %s", fault);
    }
    arena_free(&restored->scratch);
    *out = restored;
    return STATUS_OK;
}

void world_shed_names(world **world, uint32_t *known) {
    struct world *old = *world;
    if (old->names.all.count < 2 * (uint64_t)*known + SPARE_NAMES)
        return;
    buffer scenario = {0}, snapshot = {0};
    shape_encode(&scenario, &scenario_shape, old->scenario);
    world_snapshot(old, &snapshot);
    if (!world_restore(buffer_bytes(&scenario), old->rules, buffer_bytes(&snapshot),
                       old->extensions, world, &(error){0}))
        world_destroy(old);
    *known = (*world)->names.all.count;
    array_free(scenario);
    array_free(snapshot);
}
