#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

__attribute__((weak)) void memory_note_exhaustion(void) {
}

void *memory_checked(void *memory) {
    if (!memory) {
        memory_note_exhaustion();
        fputs("muster: out of memory\n", stderr);
        _Exit(3);
    }
    return memory;
}

void *memory_take(size_t count, size_t size) {
    return memory_checked(calloc(MAX(count, 1), size));
}

void *memory_resize(void *memory, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(MAX(count, 1), size, &bytes))
        return memory_checked(NULL);
    return memory_checked(realloc(memory, bytes));
}

void memory_free(void *memory) {
    free(memory);
}
