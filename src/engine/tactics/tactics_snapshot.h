/* The tactical layer's part of a snapshot. It comes after the actors, and is read in the order that
 * it is written. */
#pragma once

#include "engine/tactics/spot.h"
#include "engine/world/snapshot_reader.h"

void tactics_snapshot(const world *world, buffer *out);
void tactics_restore(snapshot_reader *reader);

void put_spot(buffer *out, const spot *spot);
spot get_spot(snapshot_reader *reader);
