/* A track chunk that is still open: every actor's position and attributes over a run of ticks.
 * It borrows the world's names. A tick costs only as much as changed on it.
 *
 *     chunk = one zstd frame: first tick, frame count, actor count, actor...,
 *             attribute count, attribute..., position lanes, attribute lanes
 *     actor = number, id, first frame, the frame of its despawn or else the frame count
 *     attribute = its actor's slot, name, first frame
 *
 * An actor has three lanes, x, y and z, and an attribute two, its low and high halves. */
#pragma once

#include "engine/state/state.h"
#include "store/codecs/blob.h"

#define TRACK_CODEC "tracks1"

enum {
    TRACK_FRAMES_MAX = 128
};

typedef struct track_writer track_writer;

track_writer *track_writer_create(void);
void track_writer_destroy(track_writer *writer);

/* Whether there is room for the tick that the world has just played. */
bool track_writer_takes(const track_writer *writer, const world *world);
/* Adds the tick that the world has just played, which must follow the last one added. */
void track_writer_add(track_writer *writer, const world *world);

size_t track_writer_size(const track_writer *writer);
/* Appends the chunk as it stands, with at least one tick. More may be added afterwards. */
void track_writer_encode(const track_writer *writer, packer *packer, buffer *out);
