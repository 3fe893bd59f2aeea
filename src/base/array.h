/* Typed sequences. An ARRAY owns its items and grows; a LIST is a view of items that something
 * else owns, usually an arena. Both start as {0}. The macros evaluate `array` more than once. */
#pragma once

#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count;                                                                            \
    }

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

#define NO_INDEX UINT32_MAX

/* Points `item` at each item in turn. The sequence must not change meanwhile. */
#define EACH(item, array)                                                                          \
    for (__typeof__(&*(array).items) item = (array).items,                                         \
                                     item##_end = item ? item + (array).count : item;              \
         item != item##_end; item++)

#define array_reserve(array, wanted)                                                               \
    ((array).items = array_grow((array).items, &(array).capacity, (wanted), sizeof *(array).items))

/* Appends a value, which must not read the array itself. */
#define array_push(array, ...)                                                                     \
    (array_reserve(array, (size_t)(array).count + 1),                                              \
     (array).items[(array).count] = (__VA_ARGS__), (void)(array).count++)

/* The memory that it takes. */
#define array_bytes(array) ((array).capacity * sizeof *(array).items)

#define array_last(array) (&(array).items[(array).count - 1])

/* Sets the count. New items are zero. */
#define array_resize(array, wanted)                                                                \
    (array_reserve(array, wanted),                                                                 \
     array_zero_to((array).items, &(array).count, (wanted), sizeof *(array).items))

#define array_insert(array, index, ...)                                                            \
    (array_reserve(array, (size_t)(array).count + 1),                                              \
     memmove((array).items + (index) + 1, (array).items + (index),                                 \
             ((array).count++ - (index)) * sizeof *(array).items),                                 \
     (void)((array).items[index] = (__VA_ARGS__)))

/* Removes one item, keeping the order of the rest. */
#define array_remove(array, index)                                                                 \
    ((void)memmove((array).items + (index), (array).items + (index) + 1,                           \
                   (--(array).count - (index)) * sizeof *(array).items))

/* Removes the first item equal to `value`, a pointer or a number, if there is one. */
#define array_remove_value(array, value)                                                           \
    do {                                                                                           \
        uint32_t at_ = 0;                                                                          \
        while (at_ < (array).count && (array).items[at_] != (value))                               \
            at_++;                                                                                 \
        if (at_ < (array).count)                                                                   \
            array_remove(array, at_);                                                              \
    } while (0)

#define array_free(array) (memory_free((array).items), (void)memset(&(array), 0, sizeof(array)))

__attribute__((returns_nonnull)) static inline void *array_grow(void *items, uint32_t *capacity,
                                                                size_t wanted, size_t size) {
    if (items && wanted <= *capacity)
        return items;
    if (wanted > UINT32_MAX / 2)
        return memory_checked(NULL);
    *capacity = MAX((uint32_t)wanted, MAX(*capacity * 2, 4));
    return memory_resize(items, *capacity, size);
}

static inline void array_zero_to(void *items, uint32_t *count, size_t wanted, size_t size) {
    if (wanted > *count)
        memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = (uint32_t)wanted;
}
