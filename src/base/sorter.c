/* A radix sort, a byte at a time, over the bytes in which the numbers differ. */
#include "base/sorter.h"

enum {
    INSERTED_MAX = 40 /* so few are quicker to insert */
};

static void insert_each(numbered *items, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        numbered next = items[i];
        uint32_t at = i;
        for (; at && items[at - 1].number > next.number; at--)
            items[at] = items[at - 1];
        items[at] = next;
    }
}

static void deal(const numbered *from, numbered *to, uint32_t count, int shift) {
    uint32_t starts[256] = {0};
    for (uint32_t i = 0; i < count; i++)
        starts[from[i].number >> shift & 255]++;
    for (uint32_t digit = 0, sum = 0; digit < 256; digit++) {
        sum += starts[digit];
        starts[digit] = sum - starts[digit];
    }
    for (uint32_t i = 0; i < count; i++)
        to[starts[from[i].number >> shift & 255]++] = from[i];
}

static numbered *deal_each_byte(numbered *items, numbered *spare, uint32_t count) {
    int64_t differing = 0;
    for (uint32_t i = 1; i < count; i++)
        differing |= items[i].number ^ items[0].number;
    for (int shift = 0; shift < 64; shift += 8) {
        if (!(differing >> shift & 255))
            continue;
        numbered *dealt = spare;
        deal(items, dealt, count, shift);
        spare = items;
        items = dealt;
    }
    return items;
}

numbered_list sorter_take(sorter *sorter) {
    uint32_t count = sorter->added.count;
    numbered_list sorted = {sorter->added.items, 0};
    if (count <= INSERTED_MAX)
        insert_each(sorted.items, count);
    else
        sorted.items = deal_each_byte(sorted.items, array_reserve(sorter->spare, count), count);
    for (uint32_t i = 0; i < count; i++)
        if (!sorted.count || sorted.items[sorted.count - 1].number != sorted.items[i].number)
            sorted.items[sorted.count++] = sorted.items[i];
    sorter->added.count = 0;
    return sorted;
}

void sorter_free(sorter *sorter) {
    array_free(sorter->added);
    array_free(sorter->spare);
}
