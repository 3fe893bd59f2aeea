/* Reads what snapshot.c writes. A snapshot may come from anywhere, so every part is checked as it
 * is read, and the whole by world_check(). */
#include "engine/assign/source.h"
#include "engine/tactics/tactics_snapshot.h"
#include "engine/world/state.h"

static request get_request(restoring *job) {
    const request *read = get_value(job, &request_shape);
    return read ? *read : (request){0};
}

static actor *get_actor(restoring *job) {
    const name *id = get_name(&job->in);
    actor *found = world_actor(job->world, id);
    if (id)
        required(job, found);
    return found;
}

static void get_lists(restoring *job, actor *actor) {
    decoder *in = &job->in;
    for (uint32_t left = get_below(in, TAGS_MAX + 2); left; left--)
        array_push(actor->tags, required(job, get_tag(in)));
    for (uint32_t left = get_count(in); left; left--) {
        attribute held = {.key = required(job, get_name(in))};
        held.value = get_within(job, -AMOUNT_MAX, AMOUNT_MAX);
        array_push(actor->attributes, held);
    }
    actor->intents = get_definition(job, &intents_shape);
    required(job, actor->intents);
    actor->resolvers = get_definition(job, &resolvers_shape);
    for (uint32_t left = get_count(in); left; left--) {
        judgement judged = {.target = get_counter(job)};
        judged.illegal = get_name(in);
        judged.score = (int32_t)get_within(job, -SCORE_MAX, SCORE_MAX);
        actor_judge(job->world, actor, judged);
    }
}

static void get_profile(restoring *job) {
    decoder *in = &job->in;
    const name *id = required(job, get_name(in));
    if (!id)
        return;
    actor *read = NEW(actor);
    read->id = id;
    actor_enter(job->world, read);
    read->number = get_counter(job);
    job->world->actor_bytes += read->spawned_bytes = get_within(job, 0, ACTORS_MAX_BYTES);
    read->position = get_place(job);
    read->own_team = get_name(in);
    read->team = get_name(in);
    read->team_source = get_below(in, TEAM_POLICY + 1);
    roll_move(job->world, read, get_name(in));
    read->role = get_tag(in);
    read->commandable = get_flag(job);
    read->authority = get_flag(job);
    read->has_desired_location = get_flag(job);
    read->desired_location = get_place(job);
    get_lists(job, read);
}

static void get_execution(restoring *job, actor *unit) {
    execution *current = &unit->current;
    current->number = get_counter(job);
    if (!current->number)
        return;
    current->request = get_request(job);
    current->definition = get_definition(job, &command_shape);
    if (job->in.failed)
        return;
    definition *defined = registry_find(&job->world->commands, current->request.command);
    if (!current->definition && defined)
        current->definition = definition_hold(defined);
    const definition *held = current->definition;
    current->command =
        required(job, held ? command_variant(held->value, &current->request.variant) : NULL);
    current->target = world_actor(job->world, current->request.target);
    actor_begin_pursuit(unit);
    current->start_tick = get_counter(job);
    current->session_number = get_counter(job);
    current->state = (executor_state){.step = get_below(&job->in, NO_INDEX), .active = true};
    for (int i = 0; i < MUSTER_STATE_SLOTS; i++)
        current->state.slots[i] = get_signed(&job->in);
    current->pick.made = get_flag(job);
    current->pick.position = get_place(job);
    current->pick.spot = get_spot(job);
}

static void get_orders(restoring *job, actor *actor) {
    decoder *in = &job->in;
    actor->pawn = get_actor(job);
    if (actor->pawn)
        actor->pawn->controller = actor;
    get_execution(job, actor);
    for (uint32_t left = get_below(in, QUEUE_MAX + 1); left; left--) {
        waiting entry = {.request = get_request(job)};
        entry.replacement = get_flag(job);
        array_push(actor->queue, entry);
    }
    actor->last.execution = get_counter(job);
    actor->last.command = get_name(in);
    actor->last.reason = get_name(in);
    actor->last.result = get_below(in, COMMAND_CANCELED + 1);
    for (uint32_t left = get_count(in); left && !in->failed; left--) {
        cooldown cooling = {.session_number = get_counter(job)};
        cooling.until_us = get_counter(job);
        cooling.request = get_request(job);
        array_push(actor->cooldowns, cooling);
    }
}

static void get_assignment(restoring *job, session *session) {
    decoder *in = &job->in;
    actor *unit = get_actor(job);
    if (!required(job, unit))
        return;
    assignment *held = &unit->assignment;
    *held = (assignment){get_counter(job), session, .request = unit->current.request,
                         .execution = unit->current.number};
    held->batch = required(job, get_name(in));
    held->start_tick = get_counter(job);
    held->retry_after_us = get_within(job, 0, time_shape.max);
    held->score = (int32_t)get_within(job, -SCORE_MAX, SCORE_MAX);
    held->limit = (int32_t)get_within(job, LIMIT_UNLIMITED, INT32_MAX);
    uint32_t kind = get_below(in, 2 * BUCKET_KINDS);
    held->bucket.kind = kind % BUCKET_KINDS;
    held->bucket.cell = get_point(in);
    held->bucket.team = get_name(in);
    if (held->bucket.kind == BUCKET_ACTOR)
        held->bucket.actor = required(job, held->request.target);
    else if (held->bucket.kind == BUCKET_SLOT)
        held->bucket.actor = required(job, get_name(in));
    array_push(session->assigned, unit);
    if (in->failed)
        return;
    ledger_reserve(&job->world->ledger, &held->bucket, held->limit);
    if (kind >= BUCKET_KINDS && held->bucket.kind != BUCKET_NONE)
        ledger_find(&job->world->ledger, &held->bucket)->outdated = true;
}

static void get_session(restoring *job) {
    decoder *in = &job->in;
    session *read = NEW(session);
    array_push(job->world->sessions, read);
    read->name = required(job, get_name(in));
    read->number = get_counter(job);
    read->start_tick = get_counter(job);
    read->context = get_actor(job);
    read->controller = get_actor(job);
    read->squad = get_name(in);
    read->plan = get_name(in);
    read->inline_plan = get_definition(job, &plan_shape);
    read->sources[SIDE_UNIT] = get_definition(job, &unit_sources_shape);
    read->sources[SIDE_TARGET] = get_definition(job, &target_sources_shape);
    read->evaluated_us = get_counter(job);
    read->replan_count = get_counter(job);
    read->due = get_flag(job);
    read->was_deferred = get_flag(job);
    read->became_available = get_flag(job);
    for (uint32_t left = get_count(in); left && !in->failed; left--)
        get_assignment(job, read);
}

static void get_director(restoring *job, director *running) {
    running->state = get_below(&job->in, running->spec->states.count + 1) - 1;
    if (running->state == NO_INDEX)
        return;
    running->entered_tick = get_counter(job);
    running->entered_us = get_counter(job);
    for (uint32_t i = 0; i < running->spec->states.items[running->state].sessions.count; i++) {
        running->sessions[i].number = get_counter(job);
        running->sessions[i].failed = get_flag(job);
    }
}

/* What few worlds have comes last, each item after a number that says what it is. */
static void get_rarity(restoring *job) {
    rota_id id = get_below(&job->in, ROTAS + 1);
    if (id < ROTAS) {
        job->world->rota_starts[id] = get_below(&job->in, ACTORS_MAX);
        return;
    }
    sector_place place = {get_within(job, -LENGTH_MAX, LENGTH_MAX)};
    place.row = get_within(job, -LENGTH_MAX, LENGTH_MAX);
    posted_sectors_add(&job->world->tactics.posted, place);
}

static void get_world(restoring *job) {
    decoder *in = &job->in;
    world *world = job->world;
    world->tick = get_within(job, -1, INT64_MAX / 2);
    world->time_us = get_counter(job);
    world->hash = get_unsigned(in);
    world->random = get_unsigned(in);
    world->spawned = get_counter(job);
    world->executions = get_counter(job);
    world->assignments = get_counter(job);
    world->sessions_started = get_counter(job);
    world->updating = get_flag(job);
    get_registry(job, &world->commands, &command_shape);
    get_registry(job, &world->plans, &plan_shape);
    get_registry(job, &world->archetypes, &archetype_shape);
    get_registry(job, &world->lists, &loose_targets_shape);
    get_registry(job, &world->lasting_updates, &update_session_op.shape);
    world->capacity = get_definition(job, &capacity_shape);
    world->relations = get_definition(job, &relations_shape);
    world->team_policy = get_definition(job, &team_policy_shape);
    for (uint32_t left = get_below(in, ACTORS_MAX + 1); left && !in->failed; left--)
        get_profile(job);
    EACH (living, world->actors)
        get_orders(job, *living);

    for (uint32_t left = get_below(in, SESSIONS_MAX + 1); left && !in->failed; left--)
        get_session(job);
    EACH (running, world->directors)
        get_director(job, running);
    for (uint32_t left = get_count(in); left; left--)
        array_push(world->signals, get_name(in));
    if (!in->failed)
        tactics_restore(job);
    while (in->rest.size && !in->failed)
        get_rarity(job);
}

status world_restore(bytes scenario, int64_t rules, bytes snapshot, const extensions *extensions,
                     world **out, error *error) {
    world *restored;
    TRY(world_create(scenario, rules, extensions, &restored, error));
    restoring job = {
        {.rest = snapshot, .names = &restored->names, .extensions = restored->extensions},
        restored,
        error};
    error->status = STATUS_OK;
    get_world(&job);
    const char *fault =
        job.in.failed || job.in.rest.size ? "its bytes are malformed" : world_check(restored);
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
