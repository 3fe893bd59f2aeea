/* Every kind of finding, with its thresholds. A threshold's parameter is KIND.NAME, and detectors
 * ask for it by its position. */
#include "history/common/finding.h"

static const shape count_shape = {SHAPE_NUMBER, .scale = 1, .min = 1, .max = WHOLE_MAX};

// clang-format off
#define COUNT(name, fallback) {(name), &count_shape, (fallback)}
#define SECONDS(name, fallback) {(name), &time_shape, (int64_t)(fallback) * TIME_SCALE}
#define METRES(name, fallback) {(name), &length_shape, (int64_t)(fallback) * LENGTH_SCALE}

/* In the order of finding_id. */
#define KINDS(KIND)                                                                                \
    KIND("flip_flop", "unit target batch command",                                                 \
         NEEDS_EVALUATIONS, 0, {COUNT("switches", 6), SECONDS("seconds", 3)},                      \
         "Raise the batch's score_adjustment.keep_current above the swing in the scores.")         \
    KIND("restart_loop", "unit target batch command reason",                                       \
         NEEDS_TICKS, 0, {COUNT("starts", 5), SECONDS("seconds", 10), SECONDS("brief", 1)},        \
         "If the target can't be reached, say so with set_pairs, or a `where` of `reachable`. A "  \
         "longer retry_after only slows the loop.")                                                \
    KIND("idle_unit", "unit batch reason",                                                         \
         NEEDS_EVALUATED_TIME, 1, {SECONDS("seconds", 10)},                                        \
         "Add a last batch that gives any unit something to do.",                                  \
         "unit_filtered no_command cannot_obey wrong_target_type below_min_score not_selected")    \
    KIND("ignored_target", "target batch reason",                                                  \
         NEEDS_EVALUATED_TIME, 0.5, {SECONDS("seconds", 120)},                                     \
         "If it matters, raise its score, or lower the capacity of the targets that win.",         \
         "outscored overtaken")                                                                    \
    KIND("crowding", "target batch",                                                               \
         NEEDS_EVALUATED_TIME, 0, {COUNT("units", 5), SECONDS("seconds", 5), COUNT("helpers", 3)}, \
         "Lower the target's capacity, or use the spread allocator.")                              \
    KIND("capacity_starved", "unit target batch reason",                                           \
         NEEDS_EVALUATED_TIME, 1, {SECONDS("seconds", 10)},                                        \
         "Raise the target's capacity, or add a last batch for the units that are left over.",     \
         "other_sessions own_session")                                                             \
    KIND("stuck_command", "unit target batch command reason",                                      \
         NEEDS_TIME, 2, {SECONDS("seconds", 30)},                                                  \
         "Have the game send complete, with failed if the unit can't go on.",                      \
         "standing circling chasing no_effect torn")                                               \
    KIND("repeated_rejection", "unit target command reason",                                       \
         NEEDS_NOTHING, 0, {COUNT("rejections", 5), SECONDS("seconds", 30)},                       \
         "Fix what the reason names, or have the sender act on the result and stop asking.")       \
    KIND("manual_overridden", "unit target command",                                               \
         NEEDS_NOTHING, 0, {COUNT("orders", 1)},                                                   \
         "Add a not_manual unit filter to each batch that takes this unit.")                       \
    KIND("held_claim", "unit reason",                                                              \
         NEEDS_TIME, 0, {SECONDS("seconds", 30), METRES("metres", 3), COUNT("lapses", 3)},         \
         "Have the holder go to what it claims, or release the claim.",                            \
         "away lapsed after_use")                                                                  \
    KIND("deferred_streak", "",                                                                    \
         NEEDS_TIME, 0, {SECONDS("seconds", 5)},                                                   \
         "Send end_world_update after every begin_world_update, on failure paths too.")            \
    KIND("empty_source", "reason",                                                                 \
         NEEDS_WHOLE_SESSION, 0.25, {SECONDS("seconds", 30)},                                      \
         "Check the source's names, tags and radius, and that the game fills its list.",           \
         "all_dropped nothing_emitted")                                                            \
    KIND("dead_batch", "batch reason",                                                             \
         NEEDS_WHOLE_SESSION, 0.25, {SECONDS("seconds", 30)},                                      \
         "Check the batch's filters and intent against the pools, or remove it.",                  \
         "no_command no_valid_candidate units_filtered targets_filtered")                          \
    KIND("session_failed", "reason",                                                               \
         NEEDS_TIME, 0, {SECONDS("seconds", 0)},                                                   \
         "Fix what the reason names, or have a director start the session again.")                 \
    KIND("starved_batch", "target batch",                                                          \
         NEEDS_EVALUATED_TIME, 0.5, {SECONDS("seconds", 60)},                                      \
         "Move the batch earlier, or limit what the earlier ones take, with a quota or a "         \
         "lower capacity.")                                                                        \
    KIND("waiting_order", "unit target command reason",                                            \
         NEEDS_TIME, 1, {SECONDS("seconds", 60)},                                                  \
         "The command ahead of it doesn't end. Issue the order instead, or cancel that command.",  \
         "behind_endless overtaken behind_slow")                                                   \
    KIND("dead_target", "unit target batch command",                                               \
         NEEDS_TIME, 1, {SECONDS("seconds", 10)},                                                  \
         "Put State.Dead under `none` in the command's requires.target.")                          \
    KIND("overkill", "target batch command",                                                       \
         NEEDS_TICKS, 0, {COUNT("kills", 5), SECONDS("seconds", 60)},                              \
         "Give the batch a budget, whose need is the target's health and whose share is the "      \
         "unit's damage.")                                                                         \
    KIND("stacked_units", "unit batch command",                                                    \
         NEEDS_TIME, 0, {COUNT("units", 3), SECONDS("seconds", 30)},                               \
         "Have each unit claim its spot, lower the place's capacity, or give the command "         \
         "individual_locations.")                                                                  \
    KIND("unknown_attribute", "batch command reason",                                              \
         NEEDS_NOTHING, 1, {SECONDS("seconds", 0)},                                                \
         "Mend its spelling, or have the game send it. Attributes' names are case-sensitive.")     \
    KIND("check", "unit target batch command reason", NEEDS_NOTHING, 0, {{0}},                     \
         "One of the scenario's own checks gave this row.")                                        \
    KIND("failed_check", "reason", NEEDS_NOTHING, 0, {{0}},                                        \
         "Mend the check's SQL. Narrow each table that it reads by :world, :from and :to.")        \
    KIND("unread", "", NEEDS_NOTHING, 0, {{0}}, NULL)

#define AS_ROW(...) {__VA_ARGS__},
#define AS_WORD(name, ...) name,
// clang-format on

const finding_kind finding_kinds[FINDING_KINDS] = {KINDS(AS_ROW)};

static const char *const kind_words[] = {KINDS(AS_WORD) NULL};
const shape finding_kind_shape = {WORD_OF(kind_words)};

bool finding_depends_on_results(const char *kind) {
    static const finding_id kinds[] = {FINDING_RESTART_LOOP,       FINDING_STUCK_COMMAND,
                                       FINDING_REPEATED_REJECTION, FINDING_HELD_CLAIM,
                                       FINDING_WAITING_ORDER,      FINDING_OVERKILL,
                                       FINDING_STACKED_UNITS,      FINDING_CHECK};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_equal(finding_kinds[kinds[i]].name, kind))
            return true;
    return false;
}
