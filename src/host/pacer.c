/* The daemon's own clock: a thread for each running world, which plays ticks that have no ops. */
#include "format/shape_json.h"
#include "host/live.h"
#include "host/senders.h"
#include "os/clock.h"
#include "os/log.h"

#include <inttypes.h>

enum {
    SPEED_SCALE = 1000,
    LONGEST_NAP_US = 100000, /* so that a new speed is soon noticed */
    RETRY_US = 1000000,
    LAG_MAX_US = 1000000, /* a world that can't keep up doesn't race afterwards */
};

static status write_clock(live *live, int64_t speed, int64_t until, error *error) {
    TRY(store_run(live->host->store, "set_world_clock",
                  CELLS(int_cell(live->id), int_cell(speed), int_cell(until)), error));
    live->entry.clock_speed = speed;
    live->entry.clock_until = until;
    return STATUS_OK;
}

static int64_t period_us(const live *live) {
    int64_t speed = live->entry.clock_speed;
    return speed ? live->world->settings.tick_seconds * SPEED_SCALE / speed : 0;
}

static status play_due(live *live, error *error) {
    TRY(live_load(live, error));
    if (live->entry.clock_speed < 0)
        return STATUS_OK;
    int64_t now_us = clock_steady_us(), period = period_us(live), before = live->world->tick;
    int64_t until = live->entry.clock_until < 0 ? INT64_MAX : live->entry.clock_until;
    live->due_us = MAX(live->due_us, now_us - LAG_MAX_US);
    if (before < until && now_us >= live->due_us) {
        TRY(live_advance(live,
                         period ? MIN(until, before + 1 + (now_us - live->due_us) / period) : until,
                         error));
        live->due_us += (live->world->tick - before) * period;
    }
    return live->world->tick >= until ? write_clock(live, -1, -1, error) : STATUS_OK;
}

/* A tick that was refused would be refused again, after a restart too. */
static void stop_for_good(live *live, const error *refusal) {
    host_note_refusal(live->host, live->id, refusal);
    write_clock(live, -1, -1, &(error){0});
}

static void pace(host *host, int64_t world) {
    for (bool going = true; going;) {
        live *entered = host_enter(host, world);
        error error;
        status status = play_due(entered, &error);
        bool passing =
            status == STATUS_NO_SPACE || status == STATUS_BUSY || status == STATUS_FAILED;
        if (status && status != STATUS_NOT_FOUND && !host->stopping)
            log_at(LOG_ERROR, "world %" PRId64 ": its clock %s: %s", world,
                   passing ? "waits" : "stops", error.message);
        if (status == STATUS_TOO_LARGE || status == STATUS_BAD_INPUT)
            stop_for_good(entered, &error);
        going = status ? passing : entered->entry.clock_speed >= 0;
        entered->paced = going;
        int64_t nap_us = status ? RETRY_US : entered->due_us - clock_steady_us();
        host_leave(entered);
        going = going && host_sleep(host, status ? nap_us : MIN(nap_us, LONGEST_NAP_US));
    }
}

status pacer_start(live *live, error *error) {
    live->due_us = clock_steady_us() + period_us(live);
    if (!live->paced)
        TRY(host_spawn(live->host, pace, live->id, error));
    live->paced = true;
    return STATUS_OK;
}

typedef struct {
    int64_t ticks, speed;
    presence has_ticks;
} clock_settings;

static const shape speed_shape = {SHAPE_NUMBER, "number", .scale = SPEED_SCALE,
                                  .max = INT64_C(1000000000) * SPEED_SCALE};
static const field clock_fields[] = {
    {NOTED_FIELD(clock_settings, ticks, whole_shape),
     .help = "How many more to play. No end, by default."},
    {FIELD(clock_settings, speed, speed_shape), .fallback = SPEED_SCALE,
     .help = "A multiple of real time; 0 is as fast as it can."},
    {0},
};
const shape clock_shape = {OBJECT("clock", clock_settings, clock_fields),
                           .help = "How the daemon plays a world by itself."};

static status start_clock(live *live, const json_t *json, error *error) {
    clock_settings settings;
    document read = {0};
    status status = shape_read(json, document_home(&read), &clock_shape, &settings, error);
    document_free(&read);
    if (status)
        return status;
    if (!settings.speed && json_number_value(json_object_get(json, "speed")) != 0)
        return error_within(
            error, REFUSE(error, "out_of_range", "expected 0, or a speed from 0.001"), "speed");
    TRY(live_load_open(live, error));
    TRY(live_check_untaped(live, error));
    TRY(senders_check(live, error));
    TRY(write_clock(live, settings.speed,
                    settings.has_ticks ? live->world->tick + settings.ticks : -1, error));
    return pacer_start(live, error);
}

static status pause_clock(live *live, error *error) {
    TRY(live_load(live, error));
    return live->entry.clock_speed < 0 ? STATUS_OK : write_clock(live, -1, -1, error);
}

status host_set_clock(host *host, int64_t world, const json_t *settings, error *error) {
    live *entered = host_enter(host, world);
    status status = settings ? start_clock(entered, settings, error) : pause_clock(entered, error);
    host_leave(entered);
    return status;
}

static status advance(live *live, int64_t until, tick_counter counter, error *error) {
    TRY(live_load(live, error));
    if (live->world->tick >= until)
        return STATUS_OK;
    TRY(live_load_open(live, error));
    while (live->world->tick < until) {
        TRY(live_play_unheard(live, error));
        if (counter.count)
            counter.count(counter.context);
    }
    live_flush(live);
    return bulk_await(live->host->bulk, &live->receipt, error);
}

status host_advance(host *host, int64_t world, int64_t until, tick_counter counter, error *error) {
    live *entered = host_enter(host, world);
    status status = advance(entered, until, counter, error);
    host_leave(entered);
    return status;
}
