/* Every kind of finding, with its thresholds. A threshold's parameter is KIND.NAME. */
#include "history/finding_search.h"

static const shape count_shape = {SHAPE_NUMBER, .scale = 1, .min = 1, .max = WHOLE_MAX};

// clang-format off
#define COUNT(name, fallback) {(name), &count_shape, (fallback)}
#define SECONDS(name, fallback) {(name), &time_shape, (int64_t)(fallback) * TIME_SCALE}
#define METRES(name, fallback) {(name), &length_shape, (int64_t)(fallback) * LENGTH_SCALE}

/* In the order of finding_id. */
#define KINDS(KIND)                                                                                \
    KIND("flip_flop", detect_flip_flops, NAMES_BOTH, NEEDS_EVALUATIONS, 0,                         \
         {COUNT("switches", 6), SECONDS("seconds", 3)},                                            \
         "Raise the batch's score_adjustment.keep_current above the swing in the scores.")         \
    KIND("restart_loop", detect_restart_loops, NAMES_BOTH, NEEDS_TICKS, 0,                         \
         {COUNT("starts", 5), SECONDS("seconds", 10), SECONDS("brief", 1)},                        \
         "If the target can't be reached, say so with set_pairs. A longer retry_after only "       \
         "slows the loop.")                                                                        \
    KIND("idle_unit", detect_idle_units, NAMES_UNIT, NEEDS_EVALUATED_TIME, 1,                      \
         {SECONDS("seconds", 10)},                                                                 \
         "Add a last batch that gives any unit something to do.")                                  \
    KIND("ignored_target", detect_ignored_targets, NAMES_TARGET, NEEDS_EVALUATED_TIME, 0.5,        \
         {SECONDS("seconds", 120)},                                                                \
         "If it matters, raise its score, or lower the capacity of the targets that win.")         \
    KIND("crowding", detect_crowding, NAMES_TARGET, NEEDS_EVALUATED_TIME, 0,                       \
         {COUNT("units", 5), SECONDS("seconds", 5)},                                               \
         "Lower the target's capacity, or use the spread allocator.")                              \
    KIND("capacity_starved", detect_starved_units, NAMES_BOTH, NEEDS_EVALUATED_TIME, 1,            \
         {SECONDS("seconds", 10)},                                                                 \
         "Raise the target's capacity, or add a last batch for the units that are left over.")     \
    KIND("stuck_command", detect_stuck_commands, NAMES_BOTH, NEEDS_TIME, 1,                        \
         {SECONDS("seconds", 30)},                                                                 \
         "Have the game send complete, with failed if the unit can't go on.")                      \
    KIND("repeated_rejection", detect_rejections, NAMES_BOTH, NEEDS_NOTHING, 0,                    \
         {COUNT("rejections", 5), SECONDS("seconds", 30)},                                         \
         "Fix what the reason names, or have the sender act on the result and stop asking.")       \
    KIND("manual_overridden", detect_overrides, NAMES_BOTH, NEEDS_NOTHING, 0,                      \
         {COUNT("orders", 1)},                                                                     \
         "Add a not_manual unit filter to each batch that takes this unit.")                       \
    KIND("held_claim", detect_held_claims, NAMES_UNIT, NEEDS_TIME, 0,                              \
         {SECONDS("seconds", 30), METRES("metres", 3), COUNT("lapses", 3)},                        \
         "Have the holder go to what it claims, or release the claim.")                            \
    KIND("deferred_streak", detect_deferrals, NAMES_NO_ACTOR, NEEDS_TIME, 0,                       \
         {SECONDS("seconds", 5)},                                                                  \
         "Send end_world_update after every begin_world_update, on failure paths too.")            \
    KIND("empty_source", detect_empty_sources, NAMES_NO_ACTOR, NEEDS_WHOLE_SESSION, 0.25,          \
         {SECONDS("seconds", 30)},                                                                 \
         "Check the source's names, tags and radius, and that the game fills its list.")           \
    KIND("dead_batch", detect_dead_batches, NAMES_NO_ACTOR, NEEDS_WHOLE_SESSION, 0.25,             \
         {SECONDS("seconds", 30)},                                                                 \
         "Check the batch's filters and intent against the pools, or remove it.")                  \
    KIND("session_failed", detect_failed_sessions, NAMES_NO_ACTOR, NEEDS_TIME, 0,                  \
         {SECONDS("seconds", 0)},                                                                  \
         "Fix what the reason names, or have a director start the session again.")

#define AS_ROW(...) {__VA_ARGS__},
#define AS_WORD(name, ...) name,
// clang-format on

const finding_kind finding_kinds[FINDING_KINDS] = {KINDS(AS_ROW)};

static const char *const kind_words[] = {KINDS(AS_WORD) NULL};
const shape finding_kind_shape = {WORD_OF(kind_words)};
