/* What one unit did over a range of ticks. */
#pragma once

#include "history/common/history.h"

enum {
    TIMELINE_TICKS_MAX = 20000
};

typedef struct {
    int64_t world;
    const char *unit;
    int64_t from, to; /* inclusive; they are brought within the ticks that the world has */
    int64_t limit;    /* of assignments, of commands and of claims, each */
    bool packs;       /* its items are only to be printed, so they are packed */
} timeline_question;

/* Gives `{world_id, unit, from, to, next, previous_command_tick, next_command_tick, items}`. The
 * items are the spans that overlap the range, by start: `assignment`, `command`, `claim`, `idle` or
 * `dead`. Past TIMELINE_TICKS_MAX or the limit, `to` is lowered and `next` is the tick after it.
 * A unit that the world never had is STATUS_NOT_FOUND. */
status history_timeline(database *db, timeline_question question, json_t **out, error *error);
