/* The ops that give units orders. */
#pragma once

#include "engine/state/op.h"
#include "engine/state/request.h"

/* What `complete` and `cancel` begin with: which execution they mean. */
typedef struct {
    const name *unit;
    int64_t execution;      /* that very one, */
    const request *request; /* or one that is alike to this */
    presence has_execution;
} named_execution;

extern const op_kind issue_op, enqueue_op, insert_after_op, insert_before_op, cancel_op,
    clear_queue_op, clear_commands_op, complete_op, dispatch_op;
