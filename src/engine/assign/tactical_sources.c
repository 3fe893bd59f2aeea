/* The sources that draw on queries and squads. */
#include "engine/assign/source.h"
#include "engine/state/state.h"
#include "engine/tactics/squad.h"

typedef struct {
    const name *source_tag;
    query query;
    threat threat;
} query_source_settings;

static void gather_query(const muster_call *call, muster_pool *out) {
    const query_source_settings *settings = call->settings;
    query_request request = gather_query_request(out);
    request.query = &settings->query;
    request.unit = call->context->id;
    request.threat = settings->threat;
    const query_run *run = query_perform(call->world, &request);
    EACH (result, run->results) {
        const query_point *found = *result;
        gather_item(out, &(target){found->actor, .score = found->score,
                                   .location = found->actor ? (point){0} : found->position,
                                   .has_location = !found->actor,
                                   .spot = spot_given(&found->spot) ? &found->spot : NULL,
                                   .run = run->number});
    }
}

static const field query_fields[] = {
    SOURCE_TAG(query_source_settings),
    {FIELD(query_source_settings, query, query_shape), .required = true,
     .help = "The context is its querier."},
    {FIELD(query_source_settings, threat, threat_shape), .help = "The context's own, by default."},
    {0},
};
const shape query_source = {
    OBJECT("query", query_source_settings, query_fields),
    .help = "A query's results, best first, with their scores: actors from the `actors` "
            "generator, and else locations. A cover point or a slot takes one unit, who claims it.",
    TABLE(muster_source, .gather = gather_query)};

typedef struct {
    const name *source_tag, *squad;
    bool all;
} squad_source;

static const squad *squad_of(const muster_call *call) {
    const name *given = ((const squad_source *)call->settings)->squad;
    return squad_find(call->world, given ? given : call->context->squad);
}

#define SQUAD_FIELDS                                                                               \
    SOURCE_TAG(squad_source), {                                                                    \
        FIELD(squad_source, squad, name_shape), .help = "The context's squad, by default."         \
    }

static void gather_location(const muster_call *call, muster_pool *out) {
    const squad *found = squad_of(call);
    if (found && found->has_location)
        gather_item(out, &(target){.location = found->location, .has_location = GIVEN});
}

static const field location_fields[] = {SQUAD_FIELDS, {0}};
const shape squad_location_source = {
    OBJECT("squad_location", squad_source, location_fields),
    .help = "Where a squad wants to be, while it advances or retreats. It isn't a unit source.",
    TABLE(muster_source, .gather = gather_location, .targets_only = true)};

typedef struct {
    muster_pool *out;
    ARRAY(const name *) ids;
    hash_index index;
} distinct;

/* Members mostly know of the same hostiles, and each repeat would be recorded as a drop. */
static void gather_once(distinct *set, const name *id) {
    index_probe probe = index_find(&set->index, id->hash);
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (set->ids.items[at] == id)
            return;
    index_add(&set->index, id->hash, set->ids.count);
    array_push(set->ids, id);
    gather_actor(set->out, id);
}

static void gather_targets(const muster_call *call, muster_pool *out) {
    const squad *found = squad_of(call);
    bool all = ((const squad_source *)call->settings)->all;
    distinct set = {out};
    for (uint32_t i = 0; found && i < found->members.count; i++) {
        const agent *member = &found->members.items[i]->agent;
        budget_charge(call->world->budget, 4 + all * INT64_C(4) * member->beliefs.count);
        if (!all && member->member.target)
            gather_once(&set, member->member.target);
        for (uint32_t j = 0; all && j < member->beliefs.count; j++)
            if (member->beliefs.items[j].sensed || member->beliefs.items[j].told > 0)
                gather_once(&set, member->beliefs.items[j].id);
    }
    array_free(set.ids);
    index_free(&set.index);
}

static const field targets_fields[] = {
    SQUAD_FIELDS,
    {FIELD(squad_source, all, flag_shape),
     .help = "Every hostile that any member has some confidence in, which changes less often."},
    {0},
};
const shape squad_targets_source = {
    OBJECT("squad_targets", squad_source, targets_fields),
    .help = "The hostile that each of a squad's members is most confident of.",
    TABLE(muster_source, .gather = gather_targets)};
