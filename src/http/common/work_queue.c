#include "http/common/work_queue.h"

#include "os/clock.h"

enum {
    WAIT_MAX_US = 30000000
};

void work_queue_init(work_queue *queue, work_queue_limits limits) {
    *queue = (struct work_queue){.limits = limits};
    pthread_mutex_init(&queue->mutex, NULL);
}

void work_queue_free(work_queue *queue) {
    pthread_mutex_destroy(&queue->mutex);
    array_free(queue->waiting);
}

static bool has_room(const work_queue *queue, size_t weight) {
    return queue->load + weight <= queue->limits.capacity;
}

static void wake_first(work_queue *queue) {
    if (queue->waiting.count)
        pthread_cond_signal(queue->waiting.items[0]);
}

static bool await_room(work_queue *queue, size_t weight) {
    pthread_cond_t woken;
    clock_cond_init(&woken);
    array_push(queue->waiting, &woken);
    int64_t deadline_us = clock_steady_us() + WAIT_MAX_US;
    bool in_time = true;
    while (in_time && !(queue->waiting.items[0] == &woken && has_room(queue, weight)))
        in_time = clock_cond_wait(&woken, &queue->mutex, deadline_us);
    array_remove_value(queue->waiting, &woken);
    pthread_cond_destroy(&woken);
    wake_first(queue);
    return in_time;
}

status work_queue_enter(work_queue *queue, size_t weight, error *error) {
    pthread_mutex_lock(&queue->mutex);
    bool entered = (!queue->waiting.count && has_room(queue, weight)) ||
                   (queue->waiting.count < queue->limits.waiting_max && await_room(queue, weight));
    if (entered)
        queue->load += weight;
    pthread_mutex_unlock(&queue->mutex);
    return entered ? STATUS_OK
                   : FAIL(error, STATUS_BUSY, "too_many_requests",
                          "too many %s are waiting; try again", queue->limits.name);
}

void work_queue_leave(work_queue *queue, size_t weight) {
    pthread_mutex_lock(&queue->mutex);
    queue->load -= weight;
    wake_first(queue);
    pthread_mutex_unlock(&queue->mutex);
}
