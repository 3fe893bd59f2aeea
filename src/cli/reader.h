/* Opening a store for a command that only reads. */
#pragma once

#include "cli/cli.h"

/* What the command is about to read. With no id, that is every world. Ids below 1 aren't given. */
typedef struct {
    int64_t worlds[2];
    int64_t session_id; /* stands for its world */
    bool bounded;       /* it reads nothing after `last_tick` */
    int64_t last_tick;
    /* For a command whose output is added to later. Facts that a live writer owes aren't made in
     * its place, as it might give new sessions other ids. If they don't come, the failure is put
     * here, and the store is opened as it stands. */
    error *shortfall;
} reader_scope;

/* The scope of `--world` or `--session`. */
reader_scope reader_scope_given(const arguments *arguments);
/* The same, up to the tick that a flag names, if it is given. */
reader_scope reader_scope_through(const arguments *arguments, flag_id last_tick);

/* Opens `--db` with the facts of every tick in the scope that was acknowledged before the call, or
 * fails. It is frozen (database_open_frozen). A world that the store doesn't have is refused. */
status reader_open(const arguments *arguments, reader_scope scope, database **out, error *error);
