/* The machine's clocks. Nothing that the engine decides depends on them. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define NO_DEADLINE INT64_MAX

static inline int64_t clock_read_us(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* For deadlines and pacing. */
static inline int64_t clock_steady_us(void) {
    return clock_read_us(CLOCK_MONOTONIC);
}

/* So long after a time on that clock. A patience of NO_DEADLINE gives NO_DEADLINE. */
static inline int64_t clock_deadline(int64_t from_us, int64_t patience_us) {
    return patience_us == NO_DEADLINE ? NO_DEADLINE : from_us + patience_us;
}

/* Milliseconds since 1970, for notes on ticks. */
static inline int64_t clock_wall_ms(void) {
    return clock_read_us(CLOCK_REALTIME) / 1000;
}

/* When something was recorded. Less the skew, it is the time by the age clock. */
typedef struct {
    int64_t wall_ms, skew_ms;
} time_stamp;

/* A condition whose waits end by the steady clock. */
static inline void clock_cond_init(pthread_cond_t *condition) {
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &steady);
    pthread_condattr_destroy(&steady);
}

/* False once the deadline has passed. */
static inline bool clock_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                   int64_t deadline_us) {
    if (deadline_us == NO_DEADLINE)
        return pthread_cond_wait(condition, mutex) == 0;
    struct timespec end = {deadline_us / 1000000, deadline_us % 1000000 * 1000};
    return pthread_cond_timedwait(condition, mutex, &end) == 0;
}
