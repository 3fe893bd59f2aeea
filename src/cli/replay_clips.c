#include "cli/replay_clips.h"

#include "host/imports.h"
#include "replay/replay_tape.h"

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
} clip_queue;

static void replay_one(clip_replay *replayed, replay_request request) {
    import_file opened;
    status status = import_open_path(replayed->path, &opened, &replayed->failure);
    if (!status && opened.clip) {
        request.world = clip_contents(opened.clip).world;
        replay_run(clip_database(opened.clip), &request, &replayed->reply, &replayed->failure);
    } else if (!status) {
        replay_tape(opened.tape, opened.survey, &request, &replayed->reply, &replayed->failure);
    }
    import_close(&opened);
}

static void *work(void *context) {
    clip_queue *all = context;
    for (size_t at; (at = all->next++) < all->count;)
        replay_one(&all->clips[at], all->request);
    return NULL;
}

void replay_clips(clip_replay *clips, size_t count, const replay_request *request) {
    clip_queue all = {clips, count, *request};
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
