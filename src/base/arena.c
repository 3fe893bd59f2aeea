#include "base/arena.h"

#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_BLOCK = 256,
    /* What a block may hold beyond the request that made it. Small blocks of one size are easy for
     * the heap to use again, and keep an arena's `size` near to what it holds. */
    LARGEST_SPARE = 256 << 10
};

typedef struct arena_block block;

static void add_block(arena *arena, size_t size) {
    block *added = memory_resize(NULL, 1, sizeof(block) + size);
    *added = (block){arena->block, size};
    arena->block = added;
    arena->used = 0;
    arena->size += size;
    arena->peak = MAX(arena->peak, arena->size);
}

void *arena_grow(arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return memory_checked(NULL);
    bytes = (bytes + 7) & ~(size_t)7;
    add_block(arena, MAX(bytes, MIN(MAX(arena->size, SMALLEST_BLOCK), LARGEST_SPARE)));
    arena->used = bytes;
    return arena->block->words;
}

void *arena_copy(arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_take_raw(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *arena_text(arena *arena, const char *text, size_t length) {
    char *copy = arena_take_raw(arena, length + 1, 1);
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

arena_mark arena_here(const arena *arena) {
    return (arena_mark){arena->block, arena->used};
}

void arena_rewind(arena *arena, arena_mark mark) {
    while (arena->block != mark.block) {
        block *newest = arena->block;
        arena->block = newest->previous;
        arena->size -= newest->size;
        memory_free(newest);
    }
    arena->used = mark.used;
}

void arena_reset(arena *arena) {
    size_t size = arena->peak;
    if (arena->block && arena->block->size < size) {
        arena_free(arena);
        add_block(arena, size);
    }
    arena->used = 0;
}

void arena_free(arena *arena) {
    arena_rewind(arena, (arena_mark){0});
    arena->peak = 0;
}
