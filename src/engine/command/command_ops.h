/* What `complete` and `cancel` begin with: which execution they mean. */
#pragma once

#include "engine/command/request.h"

typedef struct {
    const name *unit;
    int64_t execution;      /* that very one, */
    const request *request; /* or one that is alike to this */
    presence has_execution;
} named_execution;
