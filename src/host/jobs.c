#include "host/jobs.h"

#include "format/json_packed.h"
#include "format/json_pieces.h"
#include "host/live.h"
#include "os/clock.h"

#include <inttypes.h>

enum {
    KEPT_BODIES_MAX_BYTES = 1 << 20,
    BODY_FIELDS_MAX = 16,
};

typedef struct {
    int64_t id;
    host *host;
    job_order order;
    size_t body_bytes; /* as text */
    job_work *work;
    atomic_int_fast64_t done, total;
    atomic_bool canceled;
    /* Under the mutex. */
    bool ended;
    json_t *result;
    error failure;
} job;

struct jobs {
    pthread_mutex_t mutex;
    ARRAY(job *) all; /* oldest first */
    int64_t last_id;
};

jobs *jobs_create(void) {
    jobs *created = NEW(jobs);
    pthread_mutex_init(&created->mutex, NULL);
    return created;
}

static void job_destroy(job *job) {
    json_decref(job->order.body);
    json_decref(job->result);
    free(job);
}

void jobs_destroy(jobs *jobs) {
    if (!jobs)
        return;
    EACH (kept, jobs->all)
        job_destroy(*kept);
    array_free(jobs->all);
    pthread_mutex_destroy(&jobs->mutex);
    free(jobs);
}

static job *find(const jobs *jobs, int64_t id) {
    EACH (kept, jobs->all)
        if ((*kept)->id == id)
            return *kept;
    return NULL;
}

static json_t *describe(const job *job) {
    bool failed = job->ended && !job->result,
         canceled = failed && text_equal(job->failure.code, "canceled");
    json_t *fault =
        failed && !canceled
            ? json_pack("{ss so so}", "code", job->failure.code, "detail",
                        json_text(job->failure.message), "pointer",
                        json_text(job->failure.pointer[0] ? job->failure.pointer : NULL))
            : NULL;
    return json_pack("{sI ss sI so? so ss sI sI so? so?}", "id", (json_int_t)job->id, "kind",
                     job->order.kind, "world_id", (json_int_t)job->order.world, "session_id",
                     job->order.session_id ? json_integer(job->order.session_id) : NULL, "request",
                     json_deep_copy(job->order.body), "status",
                     !job->ended ? "running"
                     : canceled  ? "canceled"
                     : failed    ? "failed"
                                 : "done",
                     "done", (json_int_t)(job->result ? job->total : job->done), "total",
                     (json_int_t)job->total, "result", json_deep_copy(job->result), "error", fault);
}

static bool note_progress(void *context, int64_t done, int64_t total) {
    job *running = context;
    running->total = total;
    running->done = MAX(done, 0);
    return !running->canceled && host_sleep(running->host, 0);
}

/* A copy that doesn't point into the request. A large one is packed, but for what pages show of it.
 */
static json_t *keep_body(json_t *body) {
    if (!json_holds_text(body))
        return json_deep_copy(body);
    if (!json_is_object(body) || json_member_count(body) > BODY_FIELDS_MAX)
        return json_packed(json_incref(body));
    json_t *kept = json_opened(body), *copy = json_object(), *value;
    const char *key;
    json_object_foreach (kept, key, value)
        json_put(copy, key,
                 json_holds_text(value) ? json_packed(json_incref(value)) : json_deep_copy(value));
    json_decref(kept);
    return copy;
}

static int count_bytes(const char *text, size_t size, void *total) {
    (void)text;
    *(size_t *)total += size;
    return 0;
}

static void perform(const job *running, json_t **result, error *error) {
    job_order order = running->order;
    if (!json_holds_text(order.body)) {
        running->work(running->host, &order, result, error);
        return;
    }
    buffer text = {0};
    arena home = {0};
    json_print(&text, order.body, false);
    if (!json_parse_in_pieces(&home, buffer_bytes(&text), &order.body, error)) {
        running->work(running->host, &order, result, error);
        json_decref(order.body);
    }
    arena_free(&home);
    array_free(text);
}

static void run(host *host, int64_t id) {
    pthread_mutex_lock(&host->jobs->mutex);
    job *running = find(host->jobs, id);
    pthread_mutex_unlock(&host->jobs->mutex);
    json_t *result = NULL;
    error failure = {0};
    perform(running, &result, &failure);
    pthread_mutex_lock(&host->jobs->mutex);
    running->result = result;
    running->failure = failure;
    running->ended = true;
    pthread_mutex_unlock(&host->jobs->mutex);
}

static status admit(jobs *jobs, error *error) {
    uint32_t running = 0;
    size_t body_bytes = 0;
    EACH (kept, jobs->all) {
        running += !(*kept)->ended;
        body_bytes += (*kept)->body_bytes;
    }
    if (running >= JOBS_RUNNING_MAX)
        return FAIL(error, STATUS_BUSY, "too_many_jobs", "the limit is %d running jobs",
                    JOBS_RUNNING_MAX);
    for (uint32_t i = 0; i < jobs->all.count &&
                         (jobs->all.count >= JOBS_KEPT || body_bytes > KEPT_BODIES_MAX_BYTES);) {
        job *oldest = jobs->all.items[i];
        if (oldest->ended) {
            body_bytes -= oldest->body_bytes;
            job_destroy(oldest);
            array_remove(jobs->all, i);
        } else {
            i++;
        }
    }
    return STATUS_OK;
}

status jobs_start(host *host, job_order order, job_work *work, json_t **out, error *error) {
    jobs *all = host->jobs;
    pthread_mutex_lock(&all->mutex);
    status status = admit(all, error);
    if (!status && !(status = host_spawn(host, run, all->last_id + 1, error))) {
        job *added = NEW(job);
        added->id = ++all->last_id;
        added->host = host;
        added->work = work;
        json_print_to(count_bytes, &added->body_bytes, order.body);
        added->order = (job_order){
            order.kind, order.world, order.session_id, keep_body(order.body), note_progress, added};
        array_push(all->all, added);
        *out = describe(added);
    }
    pthread_mutex_unlock(&all->mutex);
    return status;
}

status jobs_get(host *host, int64_t id, bool cancel, json_t **out, error *error) {
    pthread_mutex_lock(&host->jobs->mutex);
    job *found = find(host->jobs, id);
    if (found && cancel)
        found->canceled = true;
    if (found)
        *out = describe(found);
    pthread_mutex_unlock(&host->jobs->mutex);
    return found ? STATUS_OK
                 : FAIL(error, STATUS_NOT_FOUND, "unknown_job", "there is no job %" PRId64, id);
}

int64_t jobs_find(host *host, const job_order *like) {
    int64_t id = 0;
    pthread_mutex_lock(&host->jobs->mutex);
    EACH (kept, host->jobs->all) {
        const job_order *order = &(*kept)->order;
        if (text_equal(order->kind, like->kind) && order->world == like->world &&
            json_equal(order->body, like->body))
            id = (*kept)->id;
    }
    pthread_mutex_unlock(&host->jobs->mutex);
    return id;
}

json_t *jobs_running(host *host, int64_t world) {
    json_t *running = json_array();
    pthread_mutex_lock(&host->jobs->mutex);
    EACH (kept, host->jobs->all) {
        const job *each = *kept;
        if (!each->ended && each->order.world == world)
            json_array_append_new(running,
                                  json_pack("{sI ss sI sI}", "id", (json_int_t)each->id, "kind",
                                            each->order.kind, "done", (json_int_t)each->done,
                                            "total", (json_int_t)each->total));
    }
    pthread_mutex_unlock(&host->jobs->mutex);
    return running;
}

static bool is_running(jobs *jobs, int64_t id) {
    pthread_mutex_lock(&jobs->mutex);
    const job *found = find(jobs, id);
    bool running = found && !found->ended;
    pthread_mutex_unlock(&jobs->mutex);
    return running;
}

void jobs_await(host *host, int64_t id, int64_t most_us) {
    enum {
        NAP_US = 2000
    };
    int64_t deadline_us = clock_steady_us() + most_us;
    for (bool open = true; open && is_running(host->jobs, id) && clock_steady_us() < deadline_us;)
        open = host_sleep(host, NAP_US);
}
