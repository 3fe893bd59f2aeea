/* Puts things in the order of their numbers, such as actors in spawn order, in linear time. It
 * starts as {0}, and keeps its memory for the next use. */
#pragma once

#include "base/array.h"

typedef struct {
    int64_t number; /* not negative */
    void *item;
} numbered;

typedef struct {
    ARRAY(numbered) added, spare;
} sorter;

typedef LIST(numbered) numbered_list;

enum {
    SORT_WORK = 4 /* to charge for each thing */
};

static inline void sorter_add(sorter *sorter, int64_t number, void *item) {
    array_push(sorter->added, (numbered){number, item});
}

/* Takes out all that were added, with one of each number. The list is valid until the next add. */
numbered_list sorter_take(sorter *sorter);
void sorter_free(sorter *sorter);
