#include "host/prune.h"

#include "format/shape_json.h"
#include "host/live.h"
#include "os/log.h"
#include "store/worlds/pruning.h"
#include "store/worlds/removal.h"

#include <inttypes.h>

typedef struct {
    int64_t before;
} prune_request;

static const field prune_fields[] = {
    {FIELD(prune_request, before, whole_shape), .required = true,
     .help = "This tick and every later one are kept."},
    {0},
};
const shape prune_shape = {OBJECT("prune", prune_request, prune_fields), .help = "Where to cut."};

status prune_read_request(const json_t *body, int64_t *before, error *error) {
    document read = {0};
    prune_request request = {0};
    status status = shape_read(body, document_home(&read), &prune_shape, &request, error);
    document_free(&read);
    *before = request.before;
    return status;
}

status prune_cut(host *host, int64_t world, int64_t before, const char *cause, error *error) {
    cut_ticks cut = {0};
    TRY(pruning_cut(host->store, world, before, cause, &cut, error));
    if (cut.first_tick > cut.from)
        log_at(LOG_INFO, "world %" PRId64 ": ticks %" PRId64 " to %" PRId64 " were pruned, by %s",
               world, cut.from, cut.first_tick - 1, catalogue_cause_words(cause));
    return STATUS_OK;
}

static status sweep_all(host *host, progress_report *progress, void *context, error *error) {
    TRY(removal_sweep(host->store, error));
    for (sweep slices = {0}; !slices.done;) {
        if (!host_sleep(host, 0) || (progress && !progress(context, 0, 0)))
            return FAIL(error, STATUS_BUSY, "canceled", "Muster is stopping");
        TRY(pruning_sweep_slice(host->store, &slices, error));
    }
    return STATUS_OK;
}

status prune_sweep(host *host, progress_report *progress, void *context, error *error) {
    status status = sweep_all(host, progress, context, error);
    if (status)
        host->unswept = true;
    return status;
}

void prune_sweep_behind(host *host, int64_t unused) {
    (void)unused;
    error error;
    if (prune_sweep(host, NULL, NULL, &error) && host_sleep(host, 0))
        log_at(LOG_WARNING, "deleted history still takes space: %s", error.message);
}
