/* A short run that does one of everything, and what must hold of it whatever fails. A broken
 * promise is printed, and ends the process with status 1. */
#pragma once

#include "client.h"
#include "fault.h"

/* What outlives a process that plays the script. */
typedef struct {
    uint32_t step; /* those before it were acknowledged */
    int64_t refusals;
    kept_clip clip;
    fault_tally tally;
} script_progress;

/* Plays it with nothing failing, and remembers the answers that every other run must give. */
void script_learn(const char *path);
void script_forget(void);

/* Plays it in a new store. A refused request must have changed nothing, and is sent again. */
void script_play(const char *path, fault planned, script_progress *progress);
/* Opens the store of a process that exited, and plays the rest. */
void script_resume(const char *path, script_progress *progress);
