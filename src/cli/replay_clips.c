#include "cli/replay_clips.h"

#include "host/clips.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    THREADS_MAX = 64
};

typedef struct {
    clip_replay *clips;
    size_t count;
    replay_request request;
    atomic_size_t next;
} backlog;

static void replay_one(clip_replay *replayed, replay_request request) {
    clip *opened;
    if (clips_open(replayed->path, &opened, &replayed->failure))
        return;
    request.world = clip_contents(opened).world;
    replay_run(clip_database(opened), &request, &replayed->reply, &replayed->failure);
    clip_close(opened);
}

static void *work(void *context) {
    backlog *all = context;
    for (size_t at; (at = all->next++) < all->count;)
        replay_one(&all->clips[at], all->request);
    return NULL;
}

void replay_clips(clip_replay *clips, size_t count, const replay_request *request) {
    backlog all = {clips, count, *request};
    all.request.session_id = 0;
    if (count > 1)
        all.request.progress = NULL;
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    size_t wanted = MIN(count, (size_t)MAX(processors, 1)), started = 0;
    pthread_t threads[THREADS_MAX];
    /* This thread works too, so it doesn't matter if no other starts. */
    while (started + 1 < MIN(wanted, THREADS_MAX) &&
           pthread_create(&threads[started], NULL, work, &all) == 0)
        started++;
    work(&all);
    while (started)
        pthread_join(threads[--started], NULL);
}
