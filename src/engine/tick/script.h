/* The script: ops that a world applies by itself, once or again and again (X3). */
#pragma once

#include "engine/state/op.h"
#include "engine/tick/ops.h"

typedef struct {
    int64_t tick, every, times, until;
    op_list ops;
    presence has_times, has_until;
} script_entry;
typedef LIST(script_entry) script;

extern const shape script_shape;

/* Finds the entries of each tick, for ticks that only go up. It borrows the script. */
typedef struct script_cursor {
    LIST(const script_entry *) once;      /* by tick, then as written */
    LIST(const script_entry *) repeating; /* as written */
    uint32_t next_once, next_repeating;
    int64_t tick;
} script_cursor;

script_cursor script_begin(const script *script, arena *arena);
/* The next entry for a tick, in the order written, or NULL. */
const script_entry *script_next(script_cursor *cursor, int64_t tick);

/* Refuses a script that changes obstacles after tick 0, for a world that has no baker. */
status script_check_unbaked(const script *script, error *error);
