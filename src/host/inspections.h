/* Keeps worlds' stored findings up with their records, on one thread. It reads on a connection of
 * its own and takes no world's lock, so all that a tick can wait for is the writing of its rows.
 *
 * Nothing depends on it for an answer: a reader works out whatever it hasn't got to. */
#pragma once

#include "host/host.h"

/* Starts the thread, for one world or for ALL_WORLDS. */
status inspections_start(host *host, int64_t world, error *error);
/* Returns once a world's stored findings reach its last recorded tick, or can't. */
void inspections_finish(host *host, int64_t world);
