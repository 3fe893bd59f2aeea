/* What the benchmarks in C share. */
#pragma once

#include "engine/state/state.h"
#include "format/shape_json.h"

#include <stdio.h>
#include <time.h>

#define DEFAULT_MAP "../shared/data/movingai/16room_000.map"

static inline double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* Takes the JSON. */
static inline status encode(json_t *json, const shape *shape, buffer *out, error *error) {
    document read = {0};
    void *value = arena_take(&read.arena, 1, shape->size);
    status status = shape_read(json, document_home(&read), shape, value, error);
    out->count = 0;
    if (!status)
        shape_encode(out, shape, value);
    document_free(&read);
    json_decref(json);
    return status;
}

static inline void show(const char *what, double figure, const char *unit, const char *target,
                        bool holds) {
    printf("%-46s%14.2f %-11s  %-16s%s\n", what, figure, unit, target ? target : "",
           !target ? ""
           : holds ? "holds"
                   : "MISSED");
}
