#include "store/turns.h"

#include <stdint.h>

void turns_init(turns *turns) {
    pthread_mutex_init(&turns->mutex, NULL);
    pthread_cond_init(&turns->passed, NULL);
    turns->next_ticket = 0;
    turns->serving = 0;
}

void turns_free(turns *turns) {
    pthread_mutex_destroy(&turns->mutex);
    pthread_cond_destroy(&turns->passed);
}

void turns_take(turns *turns) {
    pthread_mutex_lock(&turns->mutex);
    for (uint64_t ticket = turns->next_ticket++; turns->serving != ticket;)
        pthread_cond_wait(&turns->passed, &turns->mutex);
    pthread_mutex_unlock(&turns->mutex);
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
    turns->serving++;
    pthread_cond_broadcast(&turns->passed);
    pthread_mutex_unlock(&turns->mutex);
}
