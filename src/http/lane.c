#include "http/lane.h"

#include "store/clock.h"

enum {
    WAIT_MAX_US = 30000000
};

void lane_init(lane *lane, lane_limits limits) {
    *lane = (struct lane){.limits = limits};
    pthread_mutex_init(&lane->mutex, NULL);
}

void lane_free(lane *lane) {
    pthread_mutex_destroy(&lane->mutex);
    array_free(lane->waiting);
}

static bool has_room(const lane *lane, size_t weight) {
    return lane->load + weight <= lane->limits.capacity;
}

static void wake_first(lane *lane) {
    if (lane->waiting.count)
        pthread_cond_signal(lane->waiting.items[0]);
}

static bool await_room(lane *lane, size_t weight) {
    pthread_cond_t woken;
    clock_cond_init(&woken);
    array_push(lane->waiting, &woken);
    int64_t deadline_us = clock_steady_us() + WAIT_MAX_US;
    bool in_time = true;
    while (in_time && !(lane->waiting.items[0] == &woken && has_room(lane, weight)))
        in_time = clock_cond_wait(&woken, &lane->mutex, deadline_us);
    array_remove_value(lane->waiting, &woken);
    pthread_cond_destroy(&woken);
    wake_first(lane);
    return in_time;
}

status lane_enter(lane *lane, size_t weight, error *error) {
    pthread_mutex_lock(&lane->mutex);
    bool entered = (!lane->waiting.count && has_room(lane, weight)) ||
                   (lane->waiting.count < lane->limits.waiting_max && await_room(lane, weight));
    if (entered)
        lane->load += weight;
    pthread_mutex_unlock(&lane->mutex);
    return entered ? STATUS_OK
                   : FAIL(error, STATUS_BUSY, "too_many_requests",
                          "too many %s are waiting; try again", lane->limits.name);
}

void lane_leave(lane *lane, size_t weight) {
    pthread_mutex_lock(&lane->mutex);
    lane->load -= weight;
    wake_first(lane);
    pthread_mutex_unlock(&lane->mutex);
}
