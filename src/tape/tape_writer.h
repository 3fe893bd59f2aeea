/* Makes a tape's bytes, either to be taken as they come or to be kept in a ring. */
#pragma once

#include "engine/tick/world.h"
#include "tape/tape.h"

typedef struct tape_writer tape_writer;

/* With `ring_bytes`, it drops its oldest stretches to stay within that, but keeps the last two. */
tape_writer *tape_writer_create(const tape_header *header, size_t ring_bytes);
void tape_writer_destroy(tape_writer *writer);

/* A stretch must come first. */
void tape_writer_stretch(tape_writer *writer, tape_entry stretch);
/* The same, of a world as it stands. False if its snapshot is too large for a tape. */
bool tape_writer_snapshot(tape_writer *writer, const world *world, int64_t wall_ms);
/* False if its input is malformed or too large, after which the writer is of no more use. */
bool tape_writer_tick(tape_writer *writer, tape_entry tick);
/* Whether the stretch is long enough that another should begin. */
bool tape_writer_wants_stretch(const tape_writer *writer);

/* Without a ring: the bytes so far, which the caller may take by emptying the buffer. */
buffer *tape_writer_output(tape_writer *writer);
void tape_writer_end(tape_writer *writer, bool match_goes_on);
/* With one: appends a whole tape of what it holds, and carries on. */
void tape_writer_save(const tape_writer *writer, bool match_goes_on, buffer *out);
