/* The tactical layer's part of a snapshot. It comes after the actors, and is read in the order that
 * it is written. */
#pragma once

#include "engine/state/handles.h"
#include "engine/state/snapshot_reader.h"
#include "engine/state/spot.h"

void tactics_snapshot(const world *world, buffer *out);
void tactics_restore(snapshot_reader *reader);

void put_spot(buffer *out, const spot *spot);
spot get_spot(snapshot_reader *reader);
