#include "os/priority.h"

#include <pthread.h>
#include <sys/resource.h>

typedef struct {
    priority at;
    void (*work)(void *);
    void *context;
} lowered_call;

/* Linux's niceness is a thread's. */
void priority_lower(priority to) {
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + (int)to);
}

static void *call_lowered(void *context) {
    const lowered_call *call = context;
    priority_lower(call->at);
    call->work(call->context);
    return NULL;
}

void priority_run(priority at, void work(void *context), void *context) {
    pthread_t thread;
    lowered_call call = {at, work, context};
    if (pthread_create(&thread, NULL, call_lowered, &call))
        work(context);
    else
        pthread_join(thread, NULL);
}
