#include "run/warnings.h"

#include "engine/world/state.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct {
    world *world; /* after tick 0 */
    json_t *out;
    char pointer[48];   /* of the session being looked at */
    ARRAY(bool) mapped; /* by the number of a folded intent: whether any actor may ever map it */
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

/* Finds every `intents` in a value: an actor's, an archetype's, or one in a script's op. */
static void note_intents(checking *job, const shape *shape, const void *value) {
    if (shape == &intents_shape) {
        EACH (mapping, *(const intent_list *)value)
            job->mapped.items[mapping->key->folded->number] = true;
    } else if (shape->kind == SHAPE_OBJECT) {
        for (const field *field = shape->fields; field->name; field++)
            note_intents(job, field->shape, (const char *)value + field->offset);
    } else if (shape->kind == SHAPE_CHOICE && ((const choice *)value)->shape) {
        note_intents(job, ((const choice *)value)->shape, ((const choice *)value)->settings);
    } else if (shape->kind == SHAPE_LIST || shape->kind == SHAPE_MAP) {
        const any_list *list = value;
        for (uint32_t i = 0; i < list->count; i++)
            note_intents(job, shape->item,
                         list->items + i * shape_item_size(shape) +
                             (shape->kind == SHAPE_MAP ? MAP_VALUE_OFFSET : 0));
    }
}

static void check_intents(checking *job, const session *session) {
    EACH (batch, session_plan(job->world, session)->batches)
        if (!job->mapped.items[batch->intent->folded->number])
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
    const world *world = job->world;
    const capacity *policy = definition_value(world->capacity);
    if ((policy &&
         (policy->per_team || (policy->fallback == LIMIT_UNLIMITED && !policy->rules.count))) ||
        !own->context)
        return;
    EACH (other, world->sessions) {
        if ((*other)->number >= own->number || !(*other)->context ||
            !team_attitude_in(world, own->context, (*other)->context,
                              &(attitude_list){&(attitude){ATTITUDE_HOSTILE}, 1}))
            continue;
        warn(job, "shared_capacity",
             "sessions \"%s\" and \"%s\" are hostile and share capacity, so one side's attackers "
             "can crowd out the "
             "other's healers; set capacity.per_team",
             (*other)->name->text, own->name->text);
        return;
    }
}

static void check_session(checking *job, uint32_t index) {
    const world *world = job->world;
    const name *session_name = world->scenario.sessions.items[index].name;
    snprintf(job->pointer, sizeof job->pointer, "/sessions/%u", index);
    EACH (fact, world->facts.requests) {
        if (fact->origin == ORIGIN_SCENARIO && fact->session && fact->position == index) {
            warn(job, "session_rejected", "session \"%s\" won't start: %s", session_name->text,
                 fact->result.reason->text);
            return;
        }
    }
    const session *running = session_find(world, session_name);
    const evaluation *first = running ? evaluation_of(world, running) : NULL;
    if (!first)
        return;
    check_intents(job, running);
    check_context(job, first, running);
    check_capacity(job, running);
}

status warnings_find(const scenario *scenario, json_t *out, error *error) {
    checking job = {.out = out};
    buffer encoded = {0}, input = {0};
    const tick_facts *facts;
    shape_encode(&encoded, &scenario_shape, scenario);
    shape_encode(&input, &tick_input_shape, &(tick_input){0});
    status status = world_create(buffer_bytes(&encoded), &job.world, error);
    if (!status && !(status = world_tick(job.world, buffer_bytes(&input), &facts, error))) {
        array_resize(job.mapped, job.world->names.all.count);
        note_intents(&job, &scenario_shape, &job.world->scenario);
        for (uint32_t i = 0; i < scenario->sessions.count; i++)
            check_session(&job, i);
    }
    world_destroy(job.world);
    array_free(job.mapped);
    array_free(encoded);
    array_free(input);
    return status;
}
