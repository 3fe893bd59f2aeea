#include "host/health.h"

#include "host/live.h"
#include "os/clock.h"
#include "store/sqlite/scratch.h"
#include "store/sqlite/wal.h"

#include <inttypes.h>

enum {
    RESEND_US = 60000000, /* a tick that hasn't come again by then has been given up */
    USUAL_TICK_BYTES = 128 << 10,
};

void health_note_unkept_tick(host *host, size_t bytes, const error *refusal) {
    pthread_mutex_lock(&host->mutex);
    host->unkept_tick.refusal = *refusal;
    host->unkept_tick.bytes = MIN(bytes, (size_t)JSON_MAX_BYTES);
    host->unkept_tick.refused_us = clock_steady_us();
    pthread_mutex_unlock(&host->mutex);
}

/* The refusal stands until there is room for what was refused. */
static void examine_scratch(host *host, error *out) {
    pthread_mutex_lock(&host->mutex);
    *out = host->unkept_tick.refusal;
    size_t bytes = host->unkept_tick.bytes;
    int64_t refused_us = host->unkept_tick.refused_us;
    pthread_mutex_unlock(&host->mutex);
    if (clock_steady_us() - refused_us > RESEND_US)
        bytes = MIN(bytes, (size_t)USUAL_TICK_BYTES);
    if (!out->status || !scratch_has_room(bytes))
        return;
    out->status = STATUS_OK;
    pthread_mutex_lock(&host->mutex);
    if (host->unkept_tick.refused_us == refused_us)
        host->unkept_tick.refusal.status = STATUS_OK;
    pthread_mutex_unlock(&host->mutex);
}

void health_read(host *host, health *out) {
    *out = (health){.queued_bytes = bulk_queued_bytes(host->bulk)};
    store_examine(host->store, &out->store);
    examine_scratch(host, &out->scratch);
    pthread_mutex_lock(&host->mutex);
    EACH (each, host->lives) {
        out->worlds += !(*each)->aside;
        out->behind += (*each)->behind;
        if ((*each)->aside && !out->set_aside++)
            out->first_aside = (*each)->id;
    }
    pthread_mutex_unlock(&host->mutex);
}

bool health_is_failing(const health *health) {
    return health->store.failure.status || health->scratch.status || health->behind;
}

static void add_problem(json_t *problems, const char *code, json_t *detail) {
    json_array_append_new(problems, json_pack("{ss so}", "code", code, "detail", detail));
}

json_t *health_problems(const health *health) {
    const store_condition *store = &health->store;
    json_t *problems = json_array();
    if (store->failure.status)
        add_problem(problems, store->failure.code, json_text(store->failure.message));
    if (health->scratch.status)
        add_problem(problems, "tmpdir_failing", json_text(health->scratch.message));
    if (health->behind)
        add_problem(problems, "facts_behind",
                    json_sprintf("the facts of %u world%s can't be written", health->behind,
                                 health->behind == 1 ? "" : "s"));
    if (health->set_aside)
        add_problem(problems, "worlds_set_aside",
                    json_sprintf("world %" PRId64
                                 "%s can't be played; `set_aside_detail` in its row says why",
                                 health->first_aside,
                                 health->set_aside == 1 ? "" : ", among others,"));
    if (store->log_held)
        add_problem(
            problems, "log_held",
            json_string(
                "another program keeps a read of the store open, so the write-ahead log grows"));
    if (store->free_bytes < 2 * (int64_t)WAL_BOUND_BYTES)
        add_problem(
            problems, "disk_low",
            json_sprintf("the store's disk has %" PRId64 " MiB free", store->free_bytes >> 20));
    return problems;
}

meters *host_meters(host *host) {
    return &host->meters;
}
