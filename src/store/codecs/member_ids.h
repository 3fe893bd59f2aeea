/* Finds the actors' ids in the JSON of a pool's members, whether they are strings or numbers. It is
 * safe on any bytes. */
#pragma once

#include "base/codec.h"

/* Set `rest` to the list of runs, and leave the others zero. */
typedef struct {
    bytes rest;
    bytes before, id; /* the last id, and what came between it and the one before */
    int depth;
} member_ids;

/* When there is no other, `before` is all that was left. */
bool member_ids_next(member_ids *walk);
