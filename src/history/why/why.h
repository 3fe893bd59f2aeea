/* Why a unit did, or didn't do, something: a few sentences and their evidence, from the record. */
#pragma once

#include "history/common/history.h"
#include "history/lists/list.h"

/* What names a cover point or a slot. */
typedef enum {
    SPOT_COVER,
    SPOT_GENERATION,
    SPOT_OBJECT,
    SPOT_SLOT,
    SPOT_KEYS
} spot_key;

/* It has at most one target: an actor, a location, or a spot. */
typedef struct {
    int64_t world;
    int64_t tick; /* or LATEST_TICK */
    const char *unit;
    const char *target; /* an actor's id, or NULL */
    point location;
    int axes;             /* that the location has: 0 for none, and 2 for one of any height */
    cell spot[SPOT_KEYS]; /* each NULL unless given; with no generation or slot, any will do */
} why_question;

#define WHY_SUBJECTS "unit target location cover generation object slot"

/* Fills in the unit and the target from the parameters of WHY_SUBJECTS. One that is empty or NULL
 * isn't given. Text is in `home`. */
status why_question_read(parameter_list given, arena *home, why_question *into, error *error);
bool why_has_target(const why_question *question);
/* Whether a target, a query's point or an order is the one that was asked about. */
bool why_is_asked(const why_question *question, const json_t *item);

/* Gives `{code, summary, setting, ...evidence}`, from each running session's last evaluation at or
 * before the tick, and from what has become of the unit and the target since. Of several sessions
 * and batches, it tells of the one where the unit got furthest. */
status history_why(database *db, why_question question, json_t **out, error *error);

/* Gives each of an evaluation's sources that is a query, and each target from one, its `run`. */
status history_put_source_runs(database *db, json_t *evaluation, error *error);
