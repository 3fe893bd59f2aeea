/* The executors that find a place, go there and use it. A sequence joins them, and what one step
 * picks is kept in the execution for the steps after it.
 *
 * They do nothing in `start`: a session's commit must find each spot as it was when selected. */
#include "engine/sim/movement.h"
#include "engine/state/state.h"
#include "engine/tactics/claim.h"
#include "engine/tactics/query.h"
#include "engine/tactics/query_run.h"
#include "engine/tactics/smart_object.h"
#include "engine/tactics/squad.h"

static muster_progress note_pick(const muster_step *step, point place, bool claimed) {
    actor *unit = step->unit;
    unit->current.pick = (pick_made){true, place, claimed ? unit->agent.claim.spot : (spot){0}};
    return MUSTER_SUCCEEDED;
}

typedef struct {
    query query;
    threat threat;
    bool claim;
} position_pick;

static muster_progress advance_pick_position(const muster_call *call, muster_step *step) {
    const position_pick *settings = call->settings;
    actor *unit = step->unit;
    query_request request = {&settings->query,
                             unit->id,
                             settings->threat,
                             ASKED_BY_EXECUTOR,
                             .session_number = unit->current.session_number,
                             .execution = unit->current.number};
    if (!request.threat.actor && !request.threat.has_location)
        request.threat.actor = unit->current.request.target;
    const query_run *run = query_perform(step->world, &request);
    if (!run->results.count)
        return muster_step_fail(step, run_result_words[run->result]);
    const query_point *best = run->results.items[0];
    bool claims = settings->claim && spot_given(&best->spot);
    if (claims && !(best = query_claim_best(step->world, unit, run)))
        return muster_step_fail(step, "claimed");
    return note_pick(step, best->position, claims);
}

static const field position_fields[] = {
    {FIELD(position_pick, query, query_shape), .required = true, .help = "What to ask."},
    {FIELD(position_pick, threat, threat_shape),
     .help = "The command's target, by default; or else the unit's own."},
    {FIELD(position_pick, claim, flag_shape), .fallback = true,
     .help = "Claims the result, if it is a cover point or a slot."},
    {0},
};
const shape pick_position_executor = {
    OBJECT("pick_position", position_pick, position_fields),
    EXECUTOR(HABIT_PICKS, NULL, .advance = advance_pick_position),
    .help = "Runs a query, and picks its best result. Fails as `no_candidates`, `all_removed`, "
            "`no_threat`, `unknown_query`, `over_budget` or `claimed`."};

static muster_progress advance_pick_object(const muster_call *call, muster_step *step) {
    const char *fault =
        smart_object_pick(step->world, step->unit, call->settings, ASKED_BY_EXECUTOR);
    return fault ? muster_step_fail(step, fault)
                 : note_pick(step, step->unit->agent.claim.position, true);
}

const shape pick_smart_object_executor = {
    OBJECT("pick_smart_object", slot_pick, slot_pick_fields + 1),
    EXECUTOR(HABIT_PICKS, NULL, .advance = advance_pick_object),
    .help = "Claims the nearest free slot of a type. Fails as `unavailable`."};

/* Why the spot that an earlier step picked, or that the unit is assigned, isn't the unit's. */
static const char *loss_of_pick(const muster_step *step) {
    const actor *unit = step->unit;
    spot picked = unit->current.pick.made ? unit->current.pick.spot
                                          : spot_of_bucket(&unit->assignment.bucket);
    if (!spot_given(&picked))
        return NULL;
    if (!spot_locate(step->world, &picked, &(point){0}))
        return picked.object ? "removed" : "stale";
    return spot_equal(&picked, &unit->agent.claim.spot) ? NULL : "unavailable";
}

typedef struct {
    enum {
        TO_PICK,
        TO_CLAIM,
        TO_COMMAND,
        TO_SQUAD
    } to;
    int64_t within;
} navigation;

static bool find_destination(const navigation *settings, const muster_step *step, point *out) {
    const actor *unit = step->unit;
    const execution *current = &unit->current;
    const squad *squad = squad_find(step->world, unit->agent.roster);
    bool any = settings->to == TO_PICK;
    if (any && current->pick.made)
        *out = current->pick.position;
    else if ((any || settings->to == TO_COMMAND) &&
             (request_located(&current->request) || current->target))
        *out = movement_destination(unit);
    else if ((any || settings->to == TO_CLAIM) && unit->agent.claim.number)
        *out = unit->agent.claim.position;
    else if (settings->to == TO_SQUAD && squad && squad->has_location)
        *out = squad->location;
    else
        return false;
    return true;
}

static muster_progress advance_navigate(const muster_call *call, muster_step *step) {
    const navigation *settings = call->settings;
    const char *lost = settings->to == TO_PICK ? loss_of_pick(step) : NULL;
    point place;
    if (lost || !find_destination(settings, step, &place))
        return muster_step_fail(step, lost ? lost : "no_destination");
    return movement_approach(step, place, settings->within);
}

static void add_navigation_ways(const void *settings, executor_ways *ways) {
    const navigation *given = settings;
    ways->habits |=
        HABIT_WALKS | (given->to == TO_CLAIM || given->to == TO_SQUAD ? HABIT_PICKS : 0);
}

static const char *const destination_words[] = {"pick", "claim", "command", "squad", NULL};
static const shape destination_shape = {WORD_OF(destination_words)};
static const field navigate_fields[] = {
    {FIELD(navigation, to, destination_shape),
     .help = "`pick` is what an earlier step picked; else the command's location or target; else "
             "the unit's claim. `squad` is where its squad wants to be."},
    {FIELD(navigation, within, length_shape),
     .help = "How near is there. `required_range` doesn't apply."},
    {0},
};
const shape navigate_executor = {
    OBJECT("navigate", navigation, navigate_fields),
    EXECUTOR(0, add_navigation_ways, .advance = advance_navigate,
             .targets = ~(unsigned)MUSTER_TARGET_DIRECTION),
    .help = "Walks there. Fails as `no_destination`, `no_path` or `immobile`; and if the spot that "
            "it is going to is lost, as `stale`, `removed` or `unavailable`."};

static muster_progress advance_use(const muster_call *call, muster_step *step) {
    (void)call;
    world *world = step->world;
    actor *unit = step->unit;
    const object_use *use = &unit->agent.use;
    int64_t *begun = muster_step_state(step);
    if (!*begun && use->status != USE_USING) {
        const char *lost = loss_of_pick(step);
        use_start(world, unit, lost ? lost : use_fault(world, unit));
    }
    *begun = true;
    use_advance(world, unit);
    if (use->status == USE_FAILED)
        return muster_step_fail(step, name_text(use->reason));
    return use->status == USE_USING ? MUSTER_RUNNING : MUSTER_SUCCEEDED;
}

static void cancel_use(const muster_call *call, muster_step *step) {
    (void)call;
    if (*muster_step_state(step))
        use_end(step->world, step->unit, world_word(step->world, "canceled"));
}

const shape use_smart_object_executor = {
    OBJECT("use_smart_object", char, no_fields),
    EXECUTOR(HABIT_WAITS, NULL, .advance = advance_use, .cancel = cancel_use),
    .help = "Uses the slot that the unit has claimed, and keeps the claim. Fails as `unavailable`, "
            "`out_of_range` or `removed`, or as `finish_use` says."};

static muster_progress advance_release(const muster_call *call, muster_step *step) {
    (void)call;
    claim_drop(step->world, step->unit, CLAIM_RELEASED);
    step->unit->current.pick.spot = (spot){0};
    return MUSTER_SUCCEEDED;
}

const shape release_claim_executor = {OBJECT("release_claim", char, no_fields),
                                      EXECUTOR(0, NULL, .advance = advance_release),
                                      .help = "Ends the unit's claim, if it has one."};
