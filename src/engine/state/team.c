#include "engine/state/state.h"
#include "schema/extension.h"

const char *const team_source_words[] = {"none", "self", "controller", "pawn", "policy", NULL};

static const char *const attitude_words[] = {"friendly", "neutral", "hostile", NULL};
static const shape attitude_shape = {WORD_OF(attitude_words)};
const shape attitudes_shape = {LIST_OF(attitude_shape), .max = 16};

static const shape two_teams_shape = {LIST_OF(name_shape), .name = "teams", .min = 2, .max = 2};
static const field relation_fields[] = {
    {FIELD(relation, teams, two_teams_shape), .required = true, .help = "The two teams."},
    {FIELD(relation, attitude, attitude_shape), .required = true, .help = "It holds both ways."},
    {0},
};
static const shape relation_shape = {
    OBJECT("relation", relation, relation_fields),
    .help = "How two teams see each other. Unlisted teams are hostile. The last entry wins."};
const shape relations_shape = {LIST_OF(relation_shape), .name = "relations", .max = 4096};

attitude team_relation(const relation_list *relations, const name *one, const name *other) {
    for (uint32_t i = relations->count; i--;) {
        const name **teams = relations->items[i].teams.items;
        if ((teams[0] == one && teams[1] == other) || (teams[0] == other && teams[1] == one))
            return relations->items[i].attitude;
    }
    return MUSTER_HOSTILE;
}

static attitude attitude_between(const world *world, const name *one, const name *other) {
    if (!one || !other)
        return MUSTER_NEUTRAL;
    if (one == other)
        return MUSTER_FRIENDLY;
    const relation_list *relations = definition_value(world->relations);
    if (!relations || !relations->count || budget_is_out(world->budget))
        return MUSTER_HOSTILE;
    budget_charge(world->budget, relations->count / 2);
    return team_relation(relations, one, other);
}

const shape team_policy_shape = {SHAPE_CHOICE, "type", "team policy",
                                 .extension = MUSTER_TEAM_POLICY};

/* With no policy, a table that has no functions. */
static const muster_team_policy *policy_of(world *world, muster_call *call) {
    static const muster_team_policy none = {0};
    const choice *policy = definition_value(world->team_policy);
    *call = (muster_call){world, NULL, policy ? policy->settings : NULL};
    return policy ? choice_table(policy) : &none;
}

attitude team_attitude(world *world, const actor *one, const actor *other) {
    attitude held = attitude_between(world, one->team, other ? other->team : NULL);
    muster_call call;
    const muster_team_policy *policy = policy_of(world, &call);
    return other && policy->attitude ? policy->attitude(&call, one, other, held) : held;
}

static bool is_listed(attitude held, const attitude_list *listed) {
    EACH (allowed, *listed)
        if (*allowed == held)
            return true;
    return false;
}

bool team_attitude_in(world *world, const actor *one, const actor *other,
                      const attitude_list *listed) {
    return is_listed(team_attitude(world, one, other), listed);
}

bool team_attitude_may_be(world *world, const name *one, const name *other,
                          const attitude_list *listed) {
    return policy_of(world, &(muster_call){0})->attitude ||
           is_listed(attitude_between(world, one, other), listed);
}

const name *team_resolve(const actor *actor, team_source *source) {
    const struct muster_actor *owners[] = {
        [TEAM_SELF] = actor, [TEAM_CONTROLLER] = actor->controller, [TEAM_PAWN] = actor->pawn};
    for (*source = TEAM_SELF; *source <= TEAM_PAWN; ++*source)
        if (owners[*source] && owners[*source]->own_team)
            return owners[*source]->own_team;
    *source = TEAM_NONE;
    return NULL;
}

void team_refresh(world *world, actor *actor) {
    if (!actor || actor->gone)
        return;
    team_source source;
    const name *team = team_resolve(actor, &source), *before = actor->team;
    muster_call call;
    const muster_team_policy *policy = policy_of(world, &call);
    const name *decided =
        policy->team
            ? world_checked_name(world, &name_shape, policy->team(&call, actor, name_text(team)))
            : team;
    source = decided == team ? source : TEAM_POLICY;
    if (decided != before || source != actor->team_source)
        actor_touch(world, actor, CHANGED_PROFILE);
    actor->team = decided;
    actor->team_source = source;
    if (decided != before)
        facts_event(world, EVENT_TEAM_CHANGED, (event){.request.unit = actor->id, .team = decided});
}

void teams_refresh(world *world) {
    budget_charge(world->budget, INT64_C(16) * world->actors.count);
    actor_list all = world_actors(world);
    EACH (living, all)
        team_refresh(world, *living);
}

void team_set(world *world, actor *actor, const name *team, bool mirror) {
    struct muster_actor *written[] = {actor, mirror ? actor->controller : NULL,
                                      mirror ? actor->pawn : NULL};
    for (size_t i = 0; i < COUNT_OF(written); i++)
        if (written[i])
            written[i]->own_team = team;
    for (size_t i = 0; i < COUNT_OF(written); i++) {
        if (!written[i])
            continue;
        census_update(&world->census, written[i]);
        team_refresh(world, written[i]);
        team_refresh(world, written[i]->controller);
        team_refresh(world, written[i]->pawn);
    }
}

void team_possess(world *world, actor *controller, actor *pawn) {
    actor *old_pawn = controller->pawn, *old_controller = pawn ? pawn->controller : NULL;
    if (old_pawn)
        old_pawn->controller = NULL;
    if (old_controller)
        old_controller->pawn = NULL;
    controller->pawn = pawn;
    if (pawn)
        pawn->controller = controller;
    actor *involved[] = {controller, pawn, old_controller, old_pawn};
    for (size_t i = 0; i < COUNT_OF(involved); i++) {
        if (involved[i])
            actor_touch(world, involved[i], CHANGED_PROFILE);
        team_refresh(world, involved[i]);
    }
}

void team_release(world *world, actor *actor) {
    if (actor->controller)
        team_possess(world, actor->controller, NULL);
    team_possess(world, actor, NULL);
}
