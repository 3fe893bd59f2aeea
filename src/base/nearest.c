#include "base/nearest.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

enum {
    COMPARED_MAX = 128
};

/* Levenshtein distance, with case ignored. */
static size_t edit_distance(const char *a, const char *b) {
    size_t width = MIN(strlen(b), COMPARED_MAX), row[COMPARED_MAX + 1];
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (size_t i = 0; a[i] && i < COMPARED_MAX; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t replaced = diagonal + ((a[i] | 0x20) != (b[j - 1] | 0x20));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[width];
}

void nearest_offer(nearest *nearest, const char *known) {
    size_t distance = edit_distance(nearest->given, known);
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = known;
        nearest->distance = distance;
    }
}

const char *nearest_hint(nearest *nearest) {
    if (!nearest->best)
        return "";
    snprintf(nearest->hint, sizeof nearest->hint, "; the nearest known is \"%s\"", nearest->best);
    return nearest->hint;
}
