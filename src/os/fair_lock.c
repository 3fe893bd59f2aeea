#include "os/fair_lock.h"

#include "os/clock.h"

void fair_lock_init(fair_lock *lock) {
    *lock = (struct fair_lock){0};
    pthread_mutex_init(&lock->mutex, NULL);
    clock_cond_init(&lock->passed);
}

void fair_lock_free(fair_lock *lock) {
    pthread_mutex_destroy(&lock->mutex);
    pthread_cond_destroy(&lock->passed);
    array_free(lock->given_up);
}

bool fair_lock_take_by(fair_lock *lock, int64_t deadline_us) {
    pthread_mutex_lock(&lock->mutex);
    uint64_t ticket = lock->next_ticket++;
    while (lock->serving != ticket && clock_cond_wait(&lock->passed, &lock->mutex, deadline_us))
        continue;
    bool taken = lock->serving == ticket;
    if (!taken)
        array_push(lock->given_up, ticket);
    pthread_mutex_unlock(&lock->mutex);
    return taken;
}

void fair_lock_take(fair_lock *lock) {
    fair_lock_take_by(lock, NO_DEADLINE);
}

bool fair_lock_try(fair_lock *lock) {
    pthread_mutex_lock(&lock->mutex);
    bool vacant = lock->next_ticket == lock->serving;
    lock->next_ticket += vacant;
    pthread_mutex_unlock(&lock->mutex);
    return vacant;
}

void fair_lock_release(fair_lock *lock) {
    pthread_mutex_lock(&lock->mutex);
    for (uint32_t before = NO_INDEX; lock->given_up.count != before;) {
        before = lock->given_up.count;
        lock->serving++;
        array_remove_value(lock->given_up, lock->serving);
    }
    pthread_cond_broadcast(&lock->passed);
    pthread_mutex_unlock(&lock->mutex);
}
