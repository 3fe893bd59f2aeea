#include "engine/state/event.h"

// clang-format off
#define UNIT {"unit", &name_shape, offsetof(event, request.unit), .help = "The actor."}
#define EXECUTION {FIELD(event, execution, whole_shape), .help = "The execution's number."}
#define ASSIGNMENT {FIELD(event, assignment, whole_shape), .help = "The assignment's id."}
#define SESSION {FIELD(event, session, name_shape), .help = "The session's name."}
#define REASON {FIELD(event, reason, text_shape), .help = "Why."}
#define REQUEST                                                                                    \
    {"command", &name_shape, offsetof(event, request.command), .help = "The command."},            \
    {"variant", &whole_shape, offsetof(event, request.variant), .help = "Its variant."},           \
    TARGET("Its target."), LOCATION("Its location.")
#define TARGET(its_help) \
    {"target", &name_shape, offsetof(event, request.target), .help = (its_help)}
#define LOCATION(its_help)                                                                         \
    {"location", &point_shape, offsetof(event, request.location),                                  \
     offsetof(event, request.has_location) + 1, .help = (its_help)}
#define CLAIM {FIELD(event, claim, whole_shape), .help = "The claim's id."}
#define SQUAD {FIELD(event, squad, name_shape), .help = "The squad."}
#define CONFIDENCE {NOTED_FIELD(event, confidence, score_shape), .help = "The unit's, from 0 to 1."}
#define RANK {NOTED_FIELD(event, rank, score_shape), .help = "Its rank for a token."}
#define EVENT(type, its_help, ...)                                                                 \
    &(const shape){OBJECT(type, event, ((const field[]){__VA_ARGS__, {0}})), .help = (its_help)}

const shape *const event_shapes[EVENT_TYPES + 1] = {
    [EVENT_COMMAND_STARTED] = EVENT("command_started", "A unit began a command.",
        UNIT, EXECUTION, REQUEST, SESSION),
    [EVENT_COMMAND_ENDED] = EVENT("command_ended", "A unit's command ended.",
        UNIT, EXECUTION,
        {FIELD(event, result, name_shape), .help = "`succeeded`, `failed` or `canceled`."}, REASON),
    [EVENT_QUEUE_CHANGED] = EVENT("queue_changed", "A unit's waiting requests changed.",
        UNIT, {FIELD(event, waiting, whole_shape), .help = "How many wait now."}),
    [EVENT_ASSIGNMENT_STARTED] = EVENT("assignment_started", "A session took a unit.",
        SESSION, ASSIGNMENT, {FIELD(event, batch, name_shape), .help = "The batch that chose it."},
        UNIT, EXECUTION, REQUEST),
    [EVENT_ASSIGNMENT_ENDED] = EVENT("assignment_ended", "An assignment ended.",
        SESSION, ASSIGNMENT, UNIT, REASON),
    [EVENT_ASSIGNMENTS_AVAILABLE] = EVENT("assignments_available",
        "An evaluation gave assignments to a session that had none.", SESSION),
    [EVENT_SESSION_STARTED] = EVENT("session_started", "A session began.", SESSION),
    [EVENT_SESSION_ENDED] = EVENT("session_ended", "A session ended, or failed to start.",
        SESSION, {FIELD(event, result, name_shape), .help = "`stopped` or `failed`."}, REASON),
    [EVENT_DEFERRED] = EVENT("deferred",
        "An evaluation or a replan was put off until a later tick.",
        SESSION, REASON),
    [EVENT_TEAM_CHANGED] = EVENT("team_changed", "An actor's team changed.",
        UNIT, {FIELD(event, team, name_shape), .help = "Its team now."}),
    [EVENT_BOOKMARK] = EVENT("bookmark", "A `bookmark` op.",
        {FIELD(event, text, text_shape), .prose = true, .help = "Its text."}),
    [EVENT_SIGNAL] = EVENT("signal", "An op or an executor raised a signal.",
        {FIELD(event, name, name_shape), .help = "Its name."}),
    [EVENT_DIRECTOR_CHANGED] = EVENT("director_changed",
        "A director entered a state. `reason` names the tests of the `transition` that it took.",
        {FIELD(event, name, name_shape), .help = "The director."},
        {FIELD(event, state, name_shape), .help = "The state that it entered."},
        {FIELD(event, previous, name_shape), .help = "The one that it left."},
        {NOTED_FIELD(event, transition, whole_shape), .help = "Its place in that one."}, REASON),
    [EVENT_LEVEL_CHANGED] = EVENT("level_changed", "Sectors were baked or posted.",
        {FIELD(event, sectors, whole_shape), .help = "How many."}),
    [EVENT_CLAIM_STARTED] = EVENT("claim_started", "A unit claimed a cover point or a slot.",
        UNIT, CLAIM, LOCATION("Where that is."), SPOT_FIELDS(event)),
    [EVENT_CLAIM_ENDED] = EVENT("claim_ended", "A claim ended.", UNIT, CLAIM, REASON),
    [EVENT_USE_STARTED] = EVENT("use_started", "A unit began to use a smart object.",
        UNIT, SPOT_FIELDS(event),
        {FIELD(event, handled, flag_shape), .help = "It waits for the game's `finish_use`."}),
    [EVENT_USE_ENDED] = EVENT("use_ended", "A use ended, or failed to begin.",
        UNIT, SPOT_FIELDS(event),
        {FIELD(event, result, name_shape), .help = "`done` or `failed`."}, REASON),
    [EVENT_TARGET_SHARED] = EVENT("target_shared", "A squad began to share another target.",
        SQUAD, UNIT, TARGET("The hostile that the unit told its squad of."), CONFIDENCE),
    [EVENT_TOKEN_GRANTED] = EVENT("token_granted", "A member was given an attack token.",
        SQUAD, UNIT, CONFIDENCE, RANK),
    [EVENT_TOKEN_LOST] = EVENT("token_lost",
        "A member lost its attack token: `unconfident`, `outranked`, `over_limit`, `died`, "
        "`despawned` or `left_squad`.",
        SQUAD, UNIT, REASON, CONFIDENCE, RANK),
    [EVENT_INTENT_CHANGED] = EVENT("intent_changed", "A squad changed its intent.",
        SQUAD, {FIELD(event, intent, name_shape), .help = "Its intent now."},
        {FIELD(event, previous, name_shape), .help = "The one before."},
        TARGET("The hostile that it is most confident of."), LOCATION("Where it wants to be.")),
    [EVENT_BOUND_STARTED] = EVENT("bound_started",
        "A unit is to go now: it is its turn to advance, or its retreat has found a place late.",
        SQUAD, UNIT, LOCATION("Where to.")),
    [EVENT_RECRUITED] = EVENT("recruited", "A squad took in an actor.", SQUAD, UNIT),
    [EVENT_OVER_BUDGET] = EVENT("over_budget", "The tick's budget ran out, so some work waits.",
        {FIELD(event, reason, text_shape),
         .help = "What waits: `commands`, `squads`, `probes`, `directors`, `sight` or `recruiting`."},
        {FIELD(event, name, name_shape), .help = "The first such unit, squad, probe or director."},
        {FIELD(event, waiting, whole_shape), .help = "How many wait."}),
};
// clang-format on

const shape event_shape = {SHAPE_CHOICE, "type", "event", .choices = event_shapes};
