#include "store/turns.h"

#include "store/clock.h"

void turns_init(turns *turns) {
    *turns = (struct turns){0};
    pthread_mutex_init(&turns->mutex, NULL);
    clock_cond_init(&turns->passed);
}

void turns_free(turns *turns) {
    pthread_mutex_destroy(&turns->mutex);
    pthread_cond_destroy(&turns->passed);
    array_free(turns->given_up);
}

bool turns_take_by(turns *turns, int64_t deadline_us) {
    pthread_mutex_lock(&turns->mutex);
    uint64_t ticket = turns->next_ticket++;
    while (turns->serving != ticket && clock_cond_wait(&turns->passed, &turns->mutex, deadline_us))
        continue;
    bool taken = turns->serving == ticket;
    if (!taken)
        array_push(turns->given_up, ticket);
    pthread_mutex_unlock(&turns->mutex);
    return taken;
}

void turns_take(turns *turns) {
    turns_take_by(turns, NO_DEADLINE);
}

bool turns_try(turns *turns) {
    pthread_mutex_lock(&turns->mutex);
    bool vacant = turns->next_ticket == turns->serving;
    turns->next_ticket += vacant;
    pthread_mutex_unlock(&turns->mutex);
    return vacant;
}

void turns_pass(turns *turns) {
    pthread_mutex_lock(&turns->mutex);
    for (uint32_t before = NO_INDEX; turns->given_up.count != before;) {
        before = turns->given_up.count;
        turns->serving++;
        array_remove_value(turns->given_up, turns->serving);
    }
    pthread_cond_broadcast(&turns->passed);
    pthread_mutex_unlock(&turns->mutex);
}
