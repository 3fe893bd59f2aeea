/* Worlds that can't be played for now. They are still read, clipped and deleted like any other.
 *
 * One that is damaged or lacks a plug-in is tried again at each start, and by each request to play
 * it, since that can do no harm. One that ended the process is tried only by host_retry_world. */
#include "host/live.h"
#include "os/log.h"

#include <inttypes.h>

const char *const aside_words[ASIDE_CAUSES] = {NULL, "damaged", "unavailable", "crashed"};

void live_note_aside(live *live, aside_cause cause, const char *detail) {
    char *kept = cause ? memory_checked(strdup(detail ? detail : "")) : NULL;
    pthread_mutex_lock(&live->host->mutex);
    free(live->aside_detail);
    live->aside = cause;
    live->aside_detail = kept;
    pthread_mutex_unlock(&live->host->mutex);
}

void live_set_aside(live *live, aside_cause cause, const char *detail) {
    if (cause == live->aside && text_equal(detail, live->aside_detail))
        return;
    live_note_aside(live, cause, detail);
    if (cause)
        log_at(LOG_ERROR, "world %" PRId64 " is set aside: %s", live->id, detail);
    else
        log_at(LOG_INFO, "world %" PRId64 " is no longer set aside", live->id);
    error error;
    if (store_run(live->host->store, "set_world_aside",
                  CELLS(int_cell(live->id), text_cell(aside_words[cause]), text_cell(detail)),
                  &error))
        log_at(LOG_WARNING, "world %" PRId64 ": its row can't say so: %s", live->id, error.message);
}

status live_refuse_aside(const live *live, error *error) {
    return FAIL(error, live->aside == ASIDE_DAMAGED ? STATUS_DAMAGED : STATUS_CONFLICT,
                live->aside == ASIDE_DAMAGED ? "damaged" : "set_aside",
                "world %" PRId64 " is set aside: %s; POST /api/v1/worlds/%" PRId64
                "/retry tries it again",
                live->id, live->aside_detail, live->id);
}

status host_retry_world(host *host, int64_t world, error *error) {
    live *entered = host_enter(host, world);
    status status = STATUS_OK;
    if (entered->aside) {
        if (entered->aside == ASIDE_CRASHED)
            live_set_aside(entered, ASIDE_NONE, NULL);
        entered->needs_rebuild = true;
        status = live_load(entered, error);
    }
    host_leave(entered);
    return status;
}
