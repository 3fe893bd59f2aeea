/* base/memory.h, on the game's allocator. This is the library's one global, and only
 * muster_set_heap writes it. */
#include "base/memory.h"
#include "muster.h"

#include <stdlib.h>
#include <string.h>

static muster_heap given;

bool muster_set_heap(const muster_heap *heap) {
    if (heap && !heap->reallocate != !heap->release)
        return false;
    given = heap ? *heap : (muster_heap){0};
    return true;
}

/* It is given NULL only for a size that no retry could meet. */
void *memory_checked(void *memory) {
    if (memory)
        return memory;
    if (given.out_of_memory)
        given.out_of_memory(SIZE_MAX, given.context);
    abort();
}

void *memory_resize(void *memory, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(MAX(count, 1), MAX(size, 1), &bytes))
        return memory_checked(NULL);
    for (;;) {
        void *resized = given.reallocate ? given.reallocate(memory, bytes, given.context)
                                         : realloc(memory, bytes);
        if (resized)
            return resized;
        if (!given.out_of_memory || !given.out_of_memory(bytes, given.context))
            abort();
    }
}

void *memory_take(size_t count, size_t size) {
    return memset(memory_resize(NULL, count, size), 0, MAX(count, 1) * size);
}

void memory_free(void *memory) {
    if (!given.release)
        free(memory);
    else if (memory)
        given.release(memory, given.context);
}
