#include "run/warnings.h"

#include "base/extension.h"
#include "engine/world/state.h"
#include "run/expand.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct {
    world *world; /* after tick 0 */
    json_t *out;
    char pointer[112];    /* of the session being looked at */
    ARRAY(bool) mapped;   /* by the number of a folded intent: whether any actor may ever map it */
    bool plugin_resolves; /* and so any intent may mean something */
} checking;

__attribute__((format(printf, 3, 4))) static void warn(checking *job, const char *code,
                                                       const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_t *detail = json_vsprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(
        job->out, json_pack("{ss ss so}", "code", code, "pointer", job->pointer, "detail", detail));
}

/* An `intents` may be an actor's, an archetype's, or in a script's op. */
static void note_intents(const shape *shape, const void *value, void *context) {
    checking *job = context;
    if (shape == &intents_shape)
        EACH (mapping, *(const intent_list *)value)
            job->mapped.items[mapping->key->folded->number] = true;
    job->plugin_resolves |=
        shape == &resolver_shape && ((const choice *)value)->shape == &custom_shape;
}

static void check_intents(checking *job, const session_spec *spec) {
    const plan *run = spec->plan ? definition_value(registry_find(&job->world->plans, spec->plan))
                                 : spec->inline_plan;
    EACH (batch, run->batches)
        if (!job->plugin_resolves && !job->mapped.items[batch->intent->folded->number])
            warn(job, "unmapped_intent",
                 "no actor maps the intent \"%s\", so batch \"%s\" can assign nothing",
                 batch->intent->text, batch->name->text);
}

static bool script_despawns(const world *world, const name *id) {
    EACH (entry, world->scenario.script)
        EACH (op, entry->ops)
            if (op->shape == &despawn_op.shape && *(const name **)op->settings == id)
                return true;
    return false;
}

/* A lone unit may well be its own context: nobody is left behind when it dies. */
static void check_context(checking *job, const evaluation *first, const session *session) {
    const actor *context = session->context;
    const pool *units = &first->pools[SIDE_UNIT];
    bool fights = false;
    EACH (member, units->members)
        fights |= member->actor == context;
    if (session->squad || (fights && units->members.count == 1))
        return;
    if (fights || actor_find_attribute(context, world_word(job->world, "health")) != NO_INDEX ||
        script_despawns(job->world, context->id))
        warn(job, "mortal_context",
             "the context \"%s\" is mortal, and despawning it ends session \"%s\" for every unit; "
             "use \"squad\", "
             "or a context that doesn't fight",
             context->id->text, session->name->text);
}

static const evaluation *evaluation_of(const world *world, const session *session) {
    EACH (evaluated, world->facts.evaluations)
        if (evaluated->session_number == session->number)
            return evaluated;
    return NULL;
}

static void check_capacity(checking *job, const session *own) {
    world *world = job->world;
    const capacity *policy = definition_value(world->capacity);
    if ((policy &&
         (policy->per_team || (policy->fallback == LIMIT_UNLIMITED && !policy->rules.count))) ||
        !own->context)
        return;
    EACH (other, world->sessions) {
        if ((*other)->number >= own->number || !(*other)->context ||
            !team_attitude_in(world, own->context, (*other)->context,
                              &(attitude_list){&(attitude){MUSTER_HOSTILE}, 1}))
            continue;
        warn(job, "shared_capacity",
             "sessions \"%s\" and \"%s\" are hostile and share capacity, so one side's attackers "
             "can crowd out the "
             "other's healers; set capacity.per_team",
             (*other)->name->text, own->name->text);
        return;
    }
}

static void check_session(checking *job, const session_spec *spec, const name *rejection,
                          bool starts_at_once) {
    if (rejection) {
        warn(job, "session_rejected", "session \"%s\" won't start: %s", spec->name->text,
             rejection->text);
        return;
    }
    check_intents(job, spec);
    const session *running = starts_at_once ? session_find(job->world, spec->name) : NULL;
    const evaluation *first = running ? evaluation_of(job->world, running) : NULL;
    if (!first)
        return;
    check_context(job, first, running);
    check_capacity(job, running);
}

/* Why a session was rejected on tick 0, or NULL. Only the scenario's own have a position. */
static const name *rejection_of(const world *world, request_origin origin, int64_t position,
                                const name *session) {
    EACH (fact, world->facts.requests)
        if (fact->origin == origin && fact->session == session && fact->position == position)
            return fact->result.reason;
    return NULL;
}

static void check_sessions(checking *job) {
    const scenario *given = &job->world->scenario;
    for (uint32_t i = 0; i < given->sessions.count; i++) {
        const session_spec *spec = &given->sessions.items[i];
        snprintf(job->pointer, sizeof job->pointer, "/sessions/%u", i);
        check_session(job, spec, rejection_of(job->world, ORIGIN_SCENARIO, i, spec->name), true);
    }
    EACH (spec, given->directors) {
        EACH (state, spec->states) {
            EACH (owned, state->sessions) {
                bool first = state == spec->states.items;
                snprintf(job->pointer, sizeof job->pointer,
                         "/directors/%td/states/%td/sessions/%td", spec - given->directors.items,
                         state - spec->states.items, owned - state->sessions.items);
                check_session(job, owned,
                              first ? rejection_of(job->world, ORIGIN_DIRECTOR, -1, owned->name)
                                    : NULL,
                              first);
            }
        }
    }
}

/* The rest of a scenario's parts were checked as it was read. */
static void check_cover(checking *job) {
    EACH (fact, job->world->facts.requests) {
        if (fact->origin != ORIGIN_SCENARIO || !text_equal(fact->op, add_cover_op.shape.name))
            continue;
        snprintf(job->pointer, sizeof job->pointer, "/cover/%d", (int)fact->position);
        warn(job, "cover_rejected", "this cover won't be added: %s", fact->result.reason->text);
    }
}

static void check_footing(checking *job) {
    world *world = job->world;
    level *level = world->tactics.level;
    for (uint32_t i = 0; level && level_sector_count(level) && i < world->scenario.actors.count;
         i++) {
        const actor *walker = world_actor(world, world->scenario.actors.items[i].id);
        if (!walker || actor_attribute(walker, world_word(world, "speed")) <= 0)
            continue;
        uint32_t navmesh = agent_navmesh(world, walker);
        snprintf(job->pointer, sizeof job->pointer, "/actors/%u", i);
        if (navmesh == NO_INDEX)
            warn(job, "unknown_navmesh", "the level has no navmesh \"%s\", so \"%s\" can't walk",
                 name_text(walker->agent.navmesh), walker->id->text);
        else if (!level_connects(level, navmesh, walker->position, walker->position))
            warn(job, "off_navmesh", "\"%s\" stands too far from the navmesh to walk",
                 walker->id->text);
    }
}

status warnings_find(const scenario *scenario, const extensions *extensions, json_t *out,
                     error *error) {
    checking job = {.out = out};
    buffer encoded = {0}, input = {0};
    const tick_facts *facts;
    shape_encode(&encoded, &scenario_shape, scenario);

    status status =
        world_create(buffer_bytes(&encoded), RULES_VERSION, extensions, &job.world, error);
    if (!status && !(status = expand_and_begin(job.world, &input, &facts, error))) {
        array_resize(job.mapped, job.world->names.all.count);
        shape_visit(&scenario_shape, &job.world->scenario, note_intents, &job);
        check_sessions(&job);
        check_cover(&job);
        check_footing(&job);
    }
    world_destroy(job.world);
    array_free(job.mapped);
    array_free(encoded);
    array_free(input);
    return status;
}
