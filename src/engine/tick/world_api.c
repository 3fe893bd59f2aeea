/* What an extension may read, as muster_plugin.h declares it. */
#include "engine/assign/evaluation.h"
#include "engine/assign/session.h"
#include "engine/state/state.h"
#include "schema/extension.h"

static const setting_value *find_setting(const muster_call *call, const char *key) {
    static const setting_value missing = {0};
    EACH (setting, ((const custom *)call->settings)->values)
        if (text_equal(setting->key->text, key))
            return &setting->value;
    return &missing;
}

bool muster_setting_given(const muster_call *call, const char *name) {
    return find_setting(call, name)->given;
}

int64_t muster_setting_number(const muster_call *call, const char *name) {
    const setting_value *value = find_setting(call, name);
    return value->type == MUSTER_FLAG ? value->flag : value->number;
}

const char *muster_setting_text(const muster_call *call, const char *name) {
    return name_text(find_setting(call, name)->text);
}

muster_point muster_setting_point(const muster_call *call, const char *name) {
    return find_setting(call, name)->at;
}

const char *muster_setting_item(const muster_call *call, const char *name, size_t index) {
    const name_list *items = &find_setting(call, name)->items;
    return index < items->count ? items->items[index]->text : NULL;
}

int64_t muster_tick(const muster_call *call) {
    return call->world->tick;
}

int64_t muster_time(const muster_call *call) {
    return call->world->time_us;
}

const muster_actor *muster_context(const muster_call *call) {
    return call->context;
}

const muster_actor *muster_actor_at(const muster_call *call, size_t index) {
    budget_charge(call->world->budget, 4);
    actor_list all = world_actors(call->world);
    return index < all.count ? all.items[index] : NULL;
}

const muster_actor *muster_find_actor(const muster_call *call, const char *id) {
    return world_actor(call->world, world_word(call->world, id));
}

muster_attitude muster_attitude_of(const muster_call *call, const muster_actor *from,
                                   const muster_actor *toward) {
    return team_attitude(call->world, from, toward);
}

double muster_distance(muster_point a, muster_point b) {
    return point_distance(a, b);
}

const char *muster_actor_id(const muster_actor *actor) {
    return actor->id->text;
}

muster_point muster_actor_position(const muster_actor *actor) {
    return actor->position;
}

const char *muster_actor_team(const muster_actor *actor) {
    return name_text(actor->team);
}

const char *muster_actor_squad(const muster_actor *actor) {
    return name_text(actor->squad);
}

const char *muster_actor_role(const muster_actor *actor) {
    return name_text(actor->role);
}

const char *muster_actor_command(const muster_actor *actor) {
    return name_text(actor->current.request.command);
}

static bool any_satisfies(const name *const *tags, uint32_t count, const char *asked) {
    for (uint32_t i = 0; i < count; i++)
        for (const name *had = tags[i]->folded; had; had = had->parent)
            if (shape_word_equal(had->text, asked))
                return true;
    return false;
}

bool muster_actor_has_tag(const muster_actor *actor, const char *tag) {
    return any_satisfies(actor->tags.items, actor->tags.count, tag);
}

int64_t muster_actor_attribute(const muster_actor *actor, const char *name) {
    EACH (held, actor->attributes)
        if (text_equal(held->key->text, name))
            return held->value;
    return 0;
}

const muster_actor *muster_target_actor(const muster_target *target) {
    return target->actor;
}

muster_point muster_target_place(const muster_target *target) {
    return target->place;
}

const char *muster_target_source_tag(const muster_target *target) {
    return name_text(target->target.source_tag);
}

bool muster_target_has_tag(const muster_target *target, const char *tag) {
    return any_satisfies(target->target.tags.items, target->target.tags.count, tag) ||
           (target->actor && muster_actor_has_tag(target->actor, tag));
}

muster_replan_result muster_replan(const muster_call *call, const char *name) {
    session *running = session_find(call->world, world_word(call->world, name));
    if (!running)
        return MUSTER_NO_SUCH_SESSION;
    *(call->world->evaluating ? &running->replan_deferred : &running->due) = true;
    return call->world->evaluating ? MUSTER_REPLAN_DEFERRED : MUSTER_REPLAN_DUE;
}
