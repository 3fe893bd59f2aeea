/* Finding where to play from: a tick by its game time, and an actor's ticks by its name. */
#pragma once

#include "history/common/history.h"

/* `{world_id, tick, time_us, wall_ms}`. The tick may be LATEST_TICK. */
status history_moment(database *db, int64_t world, int64_t tick, json_t **out, error *error);

/* The last tick at or before a game time. A time outside the recording is refused. */
status history_tick_at_time(database *db, int64_t world, int64_t time_us, int64_t *tick,
                            error *error);

/* `{world_id, tick, items}`: the actors whose ids contain `text`, each with its life that is
 * nearest to the tick. It reads every span of the world's actors. */
status history_lives(database *db, int64_t world, const char *text, int64_t tick, json_t **out,
                     error *error);

/* Where the action last was: the latest tick of a live world, or the one on which a finished
 * world's last assignment began. */
status history_opening_tick(database *db, int64_t world, int64_t *tick, error *error);
