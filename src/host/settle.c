/* Getting the facts of every acknowledged tick written, for a reader. It comes as a visitor, so it
 * waits for the writer but never for a tick, however long that takes. */
#include "host/live.h"
#include "os/clock.h"

#include <inttypes.h>

enum {
    SHORT_PATIENCE_US = 100000,
    PATIENCE_US = 30000000,
    /* In a read of every world, for one that is still playing or being rebuilt. */
    BUSY_PATIENCE_US = 2000000
};

static status refuse_late(const live *live, error *error) {
    return FAIL(error, STATUS_BUSY, "facts_late",
                "the facts of world %" PRId64 " are still being written", live->id);
}

/* A flush waits for room among the facts to be written, however long, so one in a hurry waits
 * first. */
static bool take_guard(live *held, int64_t deadline_us) {
    bulk *bulk = held->host->bulk;
    bool hurried = deadline_us - clock_steady_us() <= BUSY_PATIENCE_US;
    while (fair_lock_take_by(&held->guard, deadline_us)) {
        if (!hurried || !bulk_is_full_for(bulk, &held->receipt))
            return true;
        fair_lock_release(&held->guard);
        if (!bulk_await_by(bulk, &held->receipt, deadline_us))
            break;
    }
    return false;
}

/* `*unbuilt` says that they must first be made again, and then the status is of the last try. */
static status show(live *held, int64_t deadline_us, bool *unbuilt, error *error) {
    if (!take_guard(held, deadline_us))
        return refuse_late(held, error);
    live_tidy(held);
    status status = STATUS_OK;
    if ((*unbuilt = held->needs_rebuild && !held->removed))
        status = held->behind ? (*error = held->rebuild_failure).status : refuse_late(held, error);
    else if (held->aside && held->lacks_facts)
        status = live_refuse_aside(held, error);
    if (!status)
        return live_show_and_release(held, error);
    fair_lock_release(&held->guard);
    return status;
}

static status send_facts(live *held, int64_t deadline_us, bool *unbuilt, error *error) {
    *unbuilt = false;
    if (!fair_lock_take_by(&held->showing, deadline_us))
        return refuse_late(held, error);
    status status = show(held, deadline_us, unbuilt, error);
    fair_lock_release(&held->showing);
    return status;
}

static status settle(live *held, int64_t patience_us, error *error) {
    int64_t deadline_us = clock_deadline(clock_steady_us(), patience_us);
    bool unbuilt;
    status status = send_facts(held, deadline_us, &unbuilt, error);
    if (unbuilt)
        status = recovery_await(held, patience_us) ? send_facts(held, deadline_us, &unbuilt, error)
                                                   : refuse_late(held, error);
    TRY(status);
    if (!bulk_await_by(held->host->bulk, &held->receipt, deadline_us))
        return refuse_late(held, error);
    return bulk_check(held->host->bulk, &held->receipt, error);
}

status host_await_facts(host *host, int64_t world, error *error) {
    live *held = host_hold(host, world);
    status status = settle(held, NO_DEADLINE, error);
    host_release(held);
    return status;
}

static settlement settle_one(host *host, int64_t world, int64_t patience_us, bool among_all) {
    live *held = host_hold(host, world);
    if (among_all && (held->paced || held->recovering || fair_lock_taken(&held->turn)))
        patience_us = MIN(patience_us, BUSY_PATIENCE_US);
    error error; /* upkeep reports what fails */
    status status = settle(held, patience_us, &error);
    host_release(held);
    return !status ? SETTLED : text_equal(error.code, "facts_late") ? SETTLING : UNSETTLED;
}

static settlement settle_some(host *host, int64_t world, int64_t patience_us, bool gives_up) {
    if (world != ALL_WORLDS)
        return settle_one(host, world, patience_us, false);
    settlement worst = SETTLED;
    id_array ids = host_known_worlds(host);
    for (uint32_t i = 0; i < ids.count && !(gives_up && worst == SETTLING); i++) {
        settlement own = settle_one(host, ids.items[i], patience_us, true);
        worst = MAX(worst, own);
    }
    array_free(ids);
    return worst;
}

settlement host_settle_soon(host *host, int64_t world) {
    return settle_some(host, world, SHORT_PATIENCE_US, true);
}

bool host_settle(host *host, int64_t world) {
    return settle_some(host, world, host->stopping ? SHORT_PATIENCE_US : PATIENCE_US, false) ==
           SETTLED;
}
