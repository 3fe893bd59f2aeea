/* Keeping two games that share a uuid out of one history.
 *
 * A game that sends its scenario again has had no reply, and so hasn't played. A creation that
 * comes after play has begun is therefore another game's, and is refused. One that comes before may
 * be either, so from then on the world is watched. Ticks with numbers need no watching, since a
 * second game's clash with the first's. Ticks without must come from the sender that last played.
 *
 * A sender is a thread, as each connection has its own. A world's `sender` is -1 unless it is
 * watched, and then 0 until it is played. Each call needs the world's turn. */
#pragma once

#include "host/live.h"

/* For a creation that found its uuid and its scenario in this world. */
status senders_note_repeat(live *live, error *error);
/* Refuses this thread if another has posted a watched world ticks. */
status senders_check(const live *live, error *error);
/* Before this thread plays a loaded world on. `numbered` is whether it named the next tick. */
status senders_admit(live *live, bool numbered, error *error);
