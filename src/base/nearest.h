/* Finds the known name that a mistyped one was most likely meant to be. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *given;
    const char *best; /* NULL until a name is offered */
    size_t distance;
    char hint[160];
} nearest;

void nearest_offer(nearest *nearest, const char *known);
/* The end of a message: `; the nearest known is "x"`, or nothing if no name was offered. */
const char *nearest_hint(nearest *nearest);
