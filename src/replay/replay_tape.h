/* Replaying a tape. It has only hashes and snapshots to compare, and needs no store. */
#pragma once

#include "replay/replay.h"
#include "store/clips/tape_file.h"

/* As replay_run, with a null `world_id`, and with `cut_short`. Every tick up to the request's `to`
 * is played and compared, whatever its `from`. */
status replay_tape(FILE *file, tape_survey survey, const replay_request *request, json_t **out,
                   error *error);
