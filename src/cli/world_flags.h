/* Flags as the parameters of a route, for commands that answer as one does. */
#pragma once

#include "cli/cli.h"
#include "history/lists/list.h"

#define TAKES_WORLD_FILTERS (TAKES(LABEL) | TAKES(FORKS) | TAKES(SINCE) | TAKES(UNTIL))

typedef struct {
    flag_id flag;
    const char *parameter;
} flag_parameter;

/* It starts as {0}. */
typedef struct {
    arena arena;
    ARRAY(parameter) all;
} flag_parameters;

/* Adds those of TAKES_WORLD_FILTERS, and of `own`, which is ended by {0}. */
status world_flags_gather(const arguments *given, const flag_parameter *own, flag_parameters *out,
                          error *error);

static inline parameter_list flag_parameters_list(const flag_parameters *gathered) {
    return (parameter_list){gathered->all.items, gathered->all.count};
}

static inline void flag_parameters_free(flag_parameters *gathered) {
    array_free(gathered->all);
    arena_free(&gathered->arena);
}
