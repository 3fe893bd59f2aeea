#include "host/residency.h"

#include "engine/tick/footprint.h"
#include "os/clock.h"

#include <malloc.h>

enum {
    IDLE_MAX_US = 60000000,
    IDLE_MIN_US = 3000000,
    TRIM_US = 3000000, /* so a world whose every tick is large seldom has to grow them again */
    BUFFERS_KEPT_BYTES = 4 << 20,
    UNRETURNED_MAX_BYTES = 16 << 20,
};

static void weigh(live *live) {
    size_t before = live->residence.bytes, now = live->world
                                                     ? sizeof *live + world_footprint(live->world) +
                                                           recorder_footprint(live_recorder(live)) +
                                                           live->uncommitted_bytes.size
                                                     : 0;
    live->residence.bytes = now;
    live->residence.played_us = live->paced ? clock_steady_us() : live->used_us;
    live->host->residency.freed_bytes += before - MIN(before, now);
}

void residency_trim(live *live) {
    int64_t now_us = clock_steady_us();
    if (!live->world || now_us - live->residence.trimmed_us < TRIM_US)
        return;
    live->residence.trimmed_us = now_us;
    weigh(live);
    if (world_tick_footprint(live->world) + live->uncommitted_bytes.size <= BUFFERS_KEPT_BYTES)
        return;
    world_free_tick(live->world);
    arena_free(&live->uncommitted_bytes);
    weigh(live);
}

void residency_forget(live *live) {
    weigh(live);
}

bool residency_is_over(live *live) {
    residency_trim(live);
    weigh(live);
    return !live->paced && live->used_us <= live->host->residency.leave_us;
}

typedef struct {
    int64_t played_us;
    size_t bytes;
} weighing;

static int compare_latest_first(const void *left, const void *right) {
    int64_t a = ((const weighing *)left)->played_us, b = ((const weighing *)right)->played_us;
    return (a < b) - (a > b);
}

/* When the latest world that doesn't fit was played, or INT64_MIN if they all fit. */
static int64_t find_overflow(host *host) {
    ARRAY(weighing) all = {0};
    pthread_mutex_lock(&host->mutex);
    EACH (known, host->lives)
        array_push(all, (weighing){(*known)->residence.played_us, (*known)->residence.bytes});
    pthread_mutex_unlock(&host->mutex);
    if (all.count)
        qsort(all.items, all.count, sizeof(weighing), compare_latest_first);
    size_t limit = host->residency.limit_bytes, total = 0;
    int64_t overflow_us = INT64_MIN;
    EACH (each, all)
        if ((total += each->bytes) > (limit ? limit : (size_t)WORLD_MEMORY_MIB << 20))
            overflow_us = MAX(overflow_us, each->played_us);
    array_free(all);
    return overflow_us;
}

void residency_review(host *host) {
    int64_t now_us = clock_steady_us(), overflow_us = find_overflow(host);
    host->residency.leave_us = MAX(now_us - IDLE_MAX_US, MIN(overflow_us, now_us - IDLE_MIN_US));
    if (host->residency.freed_bytes > UNRETURNED_MAX_BYTES) {
        host->residency.freed_bytes = 0;
        malloc_trim(0);
    }
}

void host_limit_memory(host *host, size_t size) {
    host->residency.limit_bytes = size;
}
