/* A bump allocator for things that die together. It starts as {0}. Addresses are stable, and a
 * reset keeps the memory, so a steady user stops allocating. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct arena_block {
    struct arena_block *previous;
    size_t size;
    uint64_t words[];
};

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

/* For arena_take_raw, when the newest block has no room. */
__attribute__((returns_nonnull)) void *arena_grow(arena *arena, size_t count, size_t size);

/* Memory for `count` items, aligned for any of Muster's types, that is about to be written whole.
 */
static inline void *arena_take_raw(arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || !arena->block ||
        arena->block->size - arena->used < bytes)
        return arena_grow(arena, count, size);
    void *taken = (char *)arena->block->words + arena->used;
    arena->used += (bytes + 7) & ~(size_t)7; /* which fits, as blocks are of whole words */
    return taken;
}

/* The same, zeroed. */
static inline void *arena_take(arena *arena, size_t count, size_t size) {
    return memset(arena_take_raw(arena, count, size), 0, count * size);
}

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
