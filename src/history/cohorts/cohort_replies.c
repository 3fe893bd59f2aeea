#include "history/cohorts/cohorts.h"
#include "history/common/row_replies.h"
#include "schema/reply.h"

static const char *const direction_words[] = {"higher", "lower", NULL};
static const char *const change_words[] = {"better", "worse", "higher", "lower", "missing", NULL};
static const char *const problem_change_words[] = {"new", "gone", "better", "worse", NULL};
static const char *const gate_words[] = {"passed", "failed", "undecided", NULL};

// clang-format off
#define INTERVAL {"value", REAL, OR_NULL}, {"low", REAL, OR_NULL}, {"high", REAL, OR_NULL}

static const shape difference_reply = {REPLY("FigureDifference",
    "A figure less the baseline's, with its 95% interval and its own two-sided p.",
    INTERVAL, {"p", REAL})};

static const shape figure_reply = {REPLY("CohortFigure", "A figure with its 95% interval.",
    INTERVAL, {"matches", WHOLE}, {"missing", TEXT, MAYBE},
    {"better", WORD(direction_words), OR_NULL, MAYBE},
    {"difference", &difference_reply, OR_NULL, MAYBE},
    {"verdict", WORD(change_words), OR_NULL, MAYBE},
    {"leaning", WORD(change_words), OR_NULL, MAYBE})};

static const shape cohort_problem_reply = {REPLY("CohortProblem",
    "A problem of a cohort's, or one of the baseline's that it lacks.",
    {"key", TEXT}, {"kind", &finding_kind_shape}, {"severity", &finding_severity_shape},
    {"reason", TEXT, OR_NULL}, {"session", NAME, OR_NULL}, {"batch", NAME, OR_NULL},
    {"command", NAME, OR_NULL}, {"setting", TEXT, OR_NULL}, {"summary", TEXT},
    {"hint", TEXT, OR_NULL}, {"matches", WHOLE}, {"share_of_matches", &figure_reply},
    {"episodes_per_hour", &figure_reply}, {"harm_per_hour", &figure_reply},
    {"worst", &finding_reply}, {"verdict", WORD(problem_change_words), OR_NULL},
    {"leaning", WORD(problem_change_words), OR_NULL})};

static const shape label_shares = {SHAPE_MAP, .key = TEXT, .item = &figure_reply};

static const shape cohort_reply = {REPLY("Cohort", "The worlds that share a label's value.",
    {"value", TEXT}, {"labels", BY_NAME(TEXT)}, {"baseline", FLAG}, {"worlds", WHOLE},
    {"matches", WHOLE}, {"unfinished", WHOLE}, {"begun_late", WHOLE}, {"hours", REAL}, {"paired", FLAG},
    {"outcomes", BY_NAME(&figure_reply)},
    {"shares", BY_NAME(&label_shares)}, {"unfinished_share", &figure_reply},
    {"idle_share", &figure_reply},
    {"switches_per_hour", &figure_reply}, {"commands", BY_NAME(&figure_reply)},
    {"problems", MANY(&cohort_problem_reply)}, {"problem_count", WHOLE})};

static const shape gate_check_reply = {REPLY("GateCheck", "One thing that must not be worse.",
    {"name", TEXT}, {"passed", FLAG}, {"summary", TEXT})};

static const shape gate_reply = {REPLY("Gate", "Whether any cohort is worse than the baseline.",
    {"result", WORD(gate_words)}, {"reason", TEXT, OR_NULL}, {"checks", MANY(&gate_check_reply)})};

const shape cohorts_reply = {REPLY("Cohorts", "Cohorts, each beside the baseline.",
    {"items", MANY(&cohort_reply)}, {"by", MANY(TEXT)}, {"baseline", TEXT}, {"unlabelled", WHOLE},
    {"unread", MANY(DETAILS)}, {"gate", &gate_reply})};
// clang-format on
