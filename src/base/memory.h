/* Heap memory. Running out of it ends the process with status 3: the journal already holds every
 * acknowledged tick, so a restart is the one recovery path, for this as for any other crash.
 *
 * In libmuster, library/game_memory.c stands in for memory.c, and uses the game's allocator. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Called on the thread that ran out, just before the end. A program may define its own. */
void memory_note_exhaustion(void);

/* Zeroed memory for `count` items. Never NULL; release it with memory_free, which in the daemon is
 * free(). */
__attribute__((returns_nonnull)) void *memory_take(size_t count, size_t size);
/* realloc() for `count` items. Never NULL. */
__attribute__((returns_nonnull)) void *memory_resize(void *memory, size_t count, size_t size);
void memory_free(void *memory);
/* Passes on what another library allocated, unless that failed. */
__attribute__((returns_nonnull)) void *memory_checked(void *memory);

#define NEW(type) ((type *)memory_take(1, sizeof(type)))
