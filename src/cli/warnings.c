#include "cli/warnings.h"

#include "cli/expression_warnings.h"
#include "engine/state/state.h"
#include "engine/tick/world.h"
#include "host/expand.h"
#include "schema/extension.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct {
    world *world; /* after tick 0 */
    json_t *out;
    char pointer[112];    /* of the session being looked at */
    ARRAY(bool) mapped;   /* by the number of a folded intent: whether any actor may ever map it */
    bool plugin_resolves; /* and so any intent may mean something */
} scenario_lint;

__attribute__((format(printf, 3, 4))) static void warn(scenario_lint *lint, const char *code,
                                                       const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_t *detail = json_vsprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(lint->out, json_pack("{ss ss so}", "code", code, "pointer", lint->pointer,
                                               "detail", detail));
}

/* An `intents` may be an actor's, an archetype's, or in a script's op. */
static void note_intents(const shape *shape, const void *value, void *context) {
    scenario_lint *lint = context;
    if (shape == &intents_shape)
        EACH (mapping, *(const intent_list *)value)
            lint->mapped.items[mapping->key->folded->number] = true;
    lint->plugin_resolves |=
        shape == &resolver_shape && ((const choice *)value)->shape == &custom_shape;
}

static void check_intents(scenario_lint *lint, const session_spec *spec) {
    const plan *run = spec->plan ? definition_value(registry_find(&lint->world->plans, spec->plan))
                                 : spec->inline_plan;
    EACH (batch, run->batches)
        if (!lint->plugin_resolves && !lint->mapped.items[batch->intent->folded->number])
            warn(lint, "unmapped_intent",
                 "no actor maps the intent \"%s\", so batch \"%s\" can assign nothing",
                 batch->intent->text, batch->name->text);
}

static bool script_despawns(const world *world, const name *id) {
    EACH (entry, world->scenario->script)
        EACH (op, entry->ops)
            if (op->shape == &despawn_op.shape && *(const name **)op->settings == id)
                return true;
    return false;
}

/* A lone unit may well be its own context: nobody is left behind when it dies. */
static void check_context(scenario_lint *lint, const evaluation *first, const session *session) {
    const actor *context = session->context;
    const pool *units = &first->pools[SIDE_UNIT];
    bool fights = false;
    EACH (member, units->members)
        fights |= member->actor == context;
    if (session->squad || (fights && units->members.count == 1))
        return;
    if (fights || actor_find_attribute(context, world_word(lint->world, "health")) != NO_INDEX ||
        script_despawns(lint->world, context->id))
        warn(lint, "mortal_context",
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

static void check_capacity(scenario_lint *lint, const session *own) {
    world *world = lint->world;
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
        warn(lint, "shared_capacity",
             "sessions \"%s\" and \"%s\" are hostile and share capacity, so one side's attackers "
             "can crowd out the "
             "other's healers; set capacity.per_team",
             (*other)->name->text, own->name->text);
        return;
    }
}

static void check_session(scenario_lint *lint, const session_spec *spec, const name *rejection,
                          bool starts_at_once) {
    if (rejection) {
        warn(lint, "session_rejected", "session \"%s\" won't start: %s", spec->name->text,
             rejection->text);
        return;
    }
    check_intents(lint, spec);
    const session *running = starts_at_once ? session_find(lint->world, spec->name) : NULL;
    const evaluation *first = running ? evaluation_of(lint->world, running) : NULL;
    if (!first)
        return;
    check_context(lint, first, running);
    check_capacity(lint, running);
}

/* Why a session was rejected on tick 0, or NULL. Only the scenario's own have a position. */
static const name *rejection_of(const world *world, request_origin origin, int64_t position,
                                const name *session) {
    EACH (fact, world->facts.requests)
        if (fact->origin == origin && fact->session == session && fact->position == position)
            return fact->result.reason;
    return NULL;
}

static void check_sessions(scenario_lint *lint) {
    const scenario *given = lint->world->scenario;
    for (uint32_t i = 0; i < given->sessions.count; i++) {
        const session_spec *spec = &given->sessions.items[i];
        snprintf(lint->pointer, sizeof lint->pointer, "/sessions/%u", i);
        check_session(lint, spec, rejection_of(lint->world, ORIGIN_SCENARIO, i, spec->name), true);
    }
    EACH (spec, given->directors) {
        EACH (state, spec->states) {
            EACH (owned, state->sessions) {
                bool first = state == spec->states.items;
                snprintf(lint->pointer, sizeof lint->pointer,
                         "/directors/%td/states/%td/sessions/%td", spec - given->directors.items,
                         state - spec->states.items, owned - state->sessions.items);
                check_session(lint, owned,
                              first ? rejection_of(lint->world, ORIGIN_DIRECTOR, -1, owned->name)
                                    : NULL,
                              first);
            }
        }
    }
}

/* The rest of a scenario's parts were checked as it was read. */
static void check_cover(scenario_lint *lint) {
    EACH (fact, lint->world->facts.requests) {
        if (fact->origin != ORIGIN_SCENARIO || !text_equal(fact->op, add_cover_op.shape.name))
            continue;
        snprintf(lint->pointer, sizeof lint->pointer, "/cover/%d", (int)fact->position);
        warn(lint, "cover_rejected", "this cover won't be added: %s", fact->result.reason->text);
    }
}

static void check_footing(scenario_lint *lint) {
    world *world = lint->world;
    level *level = world->tactics.level;
    for (uint32_t i = 0; level && level_sector_count(level) && i < world->scenario->actors.count;
         i++) {
        const actor *walker = world_actor(world, world->scenario->actors.items[i].id);
        if (!walker || actor_attribute(walker, world_word(world, "speed")) <= 0)
            continue;
        uint32_t navmesh = agent_navmesh(world, walker);
        snprintf(lint->pointer, sizeof lint->pointer, "/actors/%u", i);
        if (navmesh == NO_INDEX)
            warn(lint, "unknown_navmesh", "the level has no navmesh \"%s\", so \"%s\" can't walk",
                 name_text(walker->agent.navmesh), walker->id->text);
        else if (!level_connects(level, navmesh, walker->position, walker->position))
            warn(lint, "off_navmesh", "\"%s\" stands too far from the navmesh to walk",
                 walker->id->text);
    }
}

status warnings_find(const scenario *scenario, const extensions *extensions, json_t *out,
                     error *error) {
    scenario_lint lint = {.out = out};
    buffer encoded = {0}, input = {0};
    const tick_facts *facts;
    shape_encode(&encoded, &scenario_shape, scenario);

    status status =
        world_create(buffer_bytes(&encoded), RULES_VERSION, extensions, &lint.world, error);
    if (!status && !(status = expand_and_begin(lint.world, &input, &facts, error))) {
        array_resize(lint.mapped, lint.world->names.all.count);
        shape_visit(&scenario_shape, lint.world->scenario, note_intents, &lint);
        expression_warnings_find(lint.world->scenario, out);
        check_sessions(&lint);
        check_cover(&lint);
        check_footing(&lint);
    }
    world_destroy(lint.world);
    array_free(lint.mapped);
    array_free(encoded);
    array_free(input);
    return status;
}
