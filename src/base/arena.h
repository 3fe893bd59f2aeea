/* A bump allocator for things that die together. It starts as {0}. Addresses are stable, and a
 * reset keeps the memory, so a steady user stops allocating. */
#pragma once

#include <stddef.h>

typedef struct arena {
    struct arena_block *block; /* the newest; each links to the one before */
    size_t used;               /* of the newest block */
    size_t size;               /* of all blocks */
    size_t peak;               /* the most that `size` has been */
} arena;

/* A place to rewind to. */
typedef struct {
    struct arena_block *block;
    size_t used;
} arena_mark;

/* Zeroed memory for `count` items, aligned for any of Muster's types. */
__attribute__((returns_nonnull)) void *arena_take(arena *arena, size_t count, size_t size);
/* The same, but not zeroed: for what is about to be written whole. */
__attribute__((returns_nonnull)) void *arena_take_raw(arena *arena, size_t count, size_t size);
__attribute__((returns_nonnull)) void *arena_copy(arena *arena, const void *items, size_t count,
                                                  size_t size);
/* A copy of `length` bytes with a NUL after them. */
char *arena_text(arena *arena, const char *text, size_t length);

arena_mark arena_here(const arena *arena);
/* Gives back everything taken since the mark. */
void arena_rewind(arena *arena, arena_mark mark);
void arena_reset(arena *arena);
void arena_free(arena *arena);

#define TAKE(arena, type, count) ((type *)arena_take((arena), (count), sizeof(type)))
#define TAKE_RAW(arena, type, count) ((type *)arena_take_raw((arena), (count), sizeof(type)))
