/* A unit's current command and its queue (C3 to C10).
 *
 * Between calls, an idle unit has nothing waiting, at most QUEUE_MAX requests wait, and at most
 * one of them is the waiting replacement. */
#pragma once

#include "engine/command/order.h"
#include "engine/state/execution.h"
#include "engine/state/handles.h"
#include "engine/state/op.h"

/* C4 to C6. `issuer` is NULL for a manual request. What a session has `started`, it must launch. */
op_result queue_issue(world *world, const order *order, const session *issuer);
op_result queue_append(world *world, const order *order);
op_result queue_insert_after(world *world, const order *order);
op_result queue_insert_before(world *world, const order *order);

/* Starts the current command's executor, and ends the command if that can't start. */
void queue_launch(world *world, actor *unit);

/* Drops whatever waits, and says whether anything did. */
bool queue_clear(world *world, actor *unit, const char *reason);

/* Ends the current command, then goes on as C10 says. */
void queue_end(world *world, actor *unit, command_result result, const name *reason);
/* A session lets go of a unit: its command is canceled if it can be, and the queue goes on. */
void queue_withdraw(world *world, actor *unit, const char *reason);
/* Ends a command that can't go on: as succeeded if its `success` holds, else as canceled. */
void queue_end_unfit(world *world, actor *unit, const char *reason);
/* Drops a despawned unit's queue and ends its command. */
void queue_abandon(world *world, actor *unit);
/* C9. */
void queue_watch(world *world, actor *unit);
/* Puts a busy unit's command under its latest definition. If that has another executor, the new one
 * starts; if the request no longer fits, it is canceled. */
void queue_redefine(world *world, actor *unit);
