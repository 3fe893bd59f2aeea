/* Snapshots: a world's state, field by field. restore.c reads them in the same order.
 *
 * Actors refer to each other by id, which is safe because only living ones are referred to. The
 * ledger isn't written: it is the sum of the assignments. */
#include "engine/sim/director.h"
#include "engine/state/state.h"
#include "engine/tactics/tactics_snapshot.h"
#include "engine/tick/world.h"

static void put_actor_id(buffer *out, const actor *actor) {
    put_name(out, actor ? actor->id : NULL);
}

static void put_profile(buffer *out, const actor *actor) {
    put_name(out, actor->id);
    put_signed(out, actor->number);
    put_signed(out, actor->spawned_bytes);
    put_point(out, actor->position);
    put_name(out, actor->own_team);
    put_name(out, actor->team);
    put_unsigned(out, actor->team_source);
    put_name(out, actor->squad);
    put_name(out, actor->role);
    put_unsigned(out, actor->commandable);
    put_unsigned(out, actor->authority);
    put_unsigned(out, actor->has_desired_location);
    put_point(out, actor->desired_location);
    put_unsigned(out, actor->tags.count);
    EACH (tag, actor->tags)
        put_name(out, *tag);
    put_unsigned(out, actor->attributes.count);
    EACH (held, actor->attributes) {
        put_name(out, held->key);
        put_signed(out, held->value);
    }
    put_definition(out, actor->intents);
    put_definition(out, actor->resolvers);
    put_unsigned(out, actor->judgements.count);
    EACH (judged, actor->judgements) {
        put_signed(out, judged->target);
        put_name(out, judged->illegal);
        put_signed(out, judged->score);
    }
}

static void put_execution(buffer *out, const world *world, const execution *current) {
    put_signed(out, current->number);
    if (!current->number)
        return;
    shape_encode(out, &request_shape, &current->request);
    bool replaced =
        current->definition != registry_find(&world->commands, current->request.command);
    put_definition(out, replaced ? current->definition : NULL);
    put_signed(out, current->start_tick);
    put_signed(out, current->session_number);
    put_unsigned(out, current->state.step);
    for (int i = 0; i < MUSTER_STATE_SLOTS; i++)
        put_signed(out, current->state.slots[i]);
    put_unsigned(out, current->pick.made);
    put_point(out, current->pick.position);
    put_spot(out, &current->pick.spot);
}

static void put_orders(buffer *out, const world *world, const actor *actor) {
    put_actor_id(out, actor->pawn);
    put_execution(out, world, &actor->current);
    put_unsigned(out, actor->queue.count);
    EACH (entry, actor->queue) {
        shape_encode(out, &request_shape, &entry->request);
        put_unsigned(out, entry->replacement);
    }
    put_signed(out, actor->last.execution);
    put_name(out, actor->last.command);
    put_name(out, actor->last.reason);
    put_unsigned(out, actor->last.result);
    put_unsigned(out, actor->cooldowns.count);
    EACH (cooling, actor->cooldowns) {
        put_signed(out, cooling->session_number);
        put_signed(out, cooling->until_us);
        shape_encode(out, &request_shape, &cooling->request);
    }
}

static void put_assignment(buffer *out, const world *world, const actor *unit) {
    const assignment *held = &unit->assignment;
    const bucket *reserved = ledger_find(&world->ledger, &held->bucket);
    put_actor_id(out, unit);
    put_signed(out, held->number);
    put_name(out, held->batch);
    put_signed(out, held->start_tick);
    put_signed(out, held->retry_after_us);
    put_signed(out, held->score);
    put_signed(out, held->limit);
    put_unsigned(out, held->bucket.kind + (reserved && reserved->outdated ? BUCKET_KINDS : 0));
    put_point(out, held->bucket.cell);
    put_name(out, held->bucket.team);
    if (held->bucket.kind == BUCKET_SLOT)
        put_name(out, held->bucket.actor);
}

static void put_session(buffer *out, const world *world, const session *session) {
    put_name(out, session->name);
    put_signed(out, session->number);
    put_signed(out, session->start_tick);
    put_actor_id(out, session->context);
    put_actor_id(out, session->controller);
    put_name(out, session->squad);
    put_name(out, session->plan);
    put_definition(out, session->inline_plan);
    put_definition(out, session->sources[SIDE_UNIT]);
    put_definition(out, session->sources[SIDE_TARGET]);
    put_signed(out, session->evaluated_us);
    put_signed(out, session->replan_count);
    put_unsigned(out, session->due);
    put_unsigned(out, session->was_deferred);
    put_unsigned(out, session->became_available);
    put_unsigned(out, session->assigned.count);
    EACH_CHAINED (unit, session->assigned, actor, as_assigned)
        put_assignment(out, world, unit);
}

static void put_director(buffer *out, const director *running) {
    put_unsigned(out, running->state + 1);
    if (running->state == NO_INDEX)
        return;
    put_signed(out, running->entered_tick);
    put_signed(out, running->entered_us);
    for (uint32_t i = 0; i < running->spec->states.items[running->state].sessions.count; i++) {
        put_signed(out, running->sessions[i].number);
        put_unsigned(out, running->sessions[i].failed);
    }
}

/* Only those that aren't 0, so a world that has kept within its budget adds nothing. */
static void put_rota_starts(buffer *out, const world *world) {
    for (rota_id id = 0; id < ROTAS; id++) {
        if (world->rota_starts[id]) {
            put_unsigned(out, id);
            put_unsigned(out, world->rota_starts[id]);
        }
    }
}

static void put_aim_and_share(buffer *out, const actor *actor) {
    if (actor->aims_at) {
        put_unsigned(out, RARE_AIM);
        put_actor_id(out, actor);
        put_name(out, actor->aims_at);
    }
    if (actor->assignment.number && actor->assignment.share != NO_SHARE) {
        put_unsigned(out, RARE_SHARE);
        put_actor_id(out, actor);
        put_signed(out, actor->assignment.share);
    }
}

static void put_waits(buffer *out, uint32_t session_place, const wait_clocks *waits) {
    if (!waits->all.count)
        return;
    put_unsigned(out, RARE_WAITS);
    put_unsigned(out, session_place);
    put_unsigned(out, waits->all.count);
    EACH (clock, waits->all) {
        put_unsigned(out, clock->target);
        put_unsigned(out, clock->batch);
        put_signed(out, clock->since_us);
    }
}

void world_snapshot(const world *world, buffer *out) {
    put_signed(out, world->tick);
    put_signed(out, world->time_us);
    put_unsigned(out, world->hash);
    put_unsigned(out, world->random);
    put_signed(out, world->spawned);
    put_signed(out, world->executions);
    put_signed(out, world->assignments);
    put_signed(out, world->sessions_started);
    put_unsigned(out, world->updating);
    put_registry(out, &world->commands);
    put_registry(out, &world->plans);
    put_registry(out, &world->archetypes);
    put_registry(out, &world->lists);
    put_registry(out, &world->lasting_updates);
    put_definition(out, world->capacity);
    put_definition(out, world->relations);
    put_definition(out, world->team_policy);
    put_unsigned(out, world->actors.count);
    EACH (living, world->actors)
        put_profile(out, *living);
    EACH (living, world->actors)
        put_orders(out, world, *living);
    put_unsigned(out, world->sessions.count);
    EACH (running, world->sessions)
        put_session(out, world, *running);
    EACH (running, world->directors)
        put_director(out, running);
    put_unsigned(out, world->signals.count);
    EACH (signal, world->signals)
        put_name(out, *signal);
    tactics_snapshot(world, out);
    put_rota_starts(out, world);
    EACH (place, world->tactics.posted.places) {
        put_unsigned(out, RARE_SECTOR);
        put_signed(out, place->column);
        put_signed(out, place->row);
    }
    EACH (living, world->actors)
        put_aim_and_share(out, *living);
    for (uint32_t i = 0; i < world->sessions.count; i++)
        put_waits(out, i, &world->sessions.items[i]->waits);
    EACH (reported, world->outcomes) {
        put_unsigned(out, RARE_OUTCOME);
        put_name(out, reported->key);
        put_signed(out, reported->value);
    }
}
