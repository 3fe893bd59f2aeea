/* Health, and metrics in Prometheus's text format. Neither waits for any world. */
#include "engine/tick/world.h"
#include "host/health.h"
#include "http/common/route.h"
#include "store/sqlite/schema.h"

#include <inttypes.h>
#include <sys/resource.h>

status api_health(exchange *exchange, error *error) {
    database *db;
    int format;
    TRY(store_borrow_reader_for(host_store(exchange->host), NO_WORLD, &db, error));
    TRY(exchange_read_end(exchange, db, schema_identify(db, false, &format, error)));
    health now;
    health_read(exchange->host, &now);
    json_t *problems = health_problems(&now);
    bool failing = health_is_failing(&now);
    exchange_json(exchange, failing ? 503 : 200,
                  json_pack("{ss so ss si si sI sI}", "status",
                            failing                     ? "failing"
                            : json_array_size(problems) ? "degraded"
                                                        : "ok",
                            "problems", problems, "version", PACKAGE_VERSION, "format_version",
                            format, "rules_version", RULES_VERSION, "store_bytes",
                            (json_int_t)now.store.file_bytes, "free_bytes",
                            (json_int_t)now.store.free_bytes));
    return STATUS_OK;
}

static void put_heading(FILE *out, const char *name, const char *type, const char *help) {
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void put_one(FILE *out, const char *name, double value, const char *help) {
    put_heading(out, name, strstr(name, "_total") ? "counter" : "gauge", help);
    fprintf(out, "%s %.15g\n", name, value);
}

static void put_by_word(FILE *out, const char *name, const char *label, const char *const *words,
                        const _Atomic uint64_t *counts, const char *help) {
    put_heading(out, name, "counter", help);
    for (int i = 0; words[i]; i++)
        fprintf(out, "%s{%s=\"%s\"} %" PRIu64 "\n", name, label, words[i], (uint64_t)counts[i]);
}

static void put_postings(FILE *out, const meters *meters) {
    static const char name[] = "muster_tick_request_duration_seconds";
    uint64_t within = 0;
    put_heading(out, name, "histogram", "Time to play and commit the ticks of a request.");
    for (int i = 0; i < DURATION_BOUNDS; i++)
        fprintf(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name,
                (double)duration_bounds_us[i] / 1e6, within += meters->postings[i]);
    within += meters->postings[DURATION_BOUNDS];
    fprintf(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n%s_sum %.6f\n%s_count %" PRIu64 "\n", name,
            within, name, (double)meters->postings_us / 1e6, name, within);
}

static void put_work(FILE *out, const meters *meters) {
    put_one(out, "muster_ticks_total", (double)meters->ticks, "Ticks played, those of forks too.");
    put_one(out, "muster_refused_ticks_total", (double)meters->refusals,
            "Requests with ticks that were refused as bad input.");
    put_one(out, "muster_pairs_total", (double)meters->pairs, "Pairs judged.");
    put_by_word(out, "muster_evaluations_total", "result", update_result_words, meters->evaluations,
                "Evaluations.");
    put_by_word(out, "muster_commits_total", "outcome", commit_outcome_words, meters->commits,
                "Commits of selections.");
    put_postings(out, meters);
    put_heading(out, "muster_http_responses_total", "counter", "Responses, by status.");
    for (int code = 0; code < HTTP_CODES; code++)
        if (meters->replies[code] || code == 200)
            fprintf(out, "muster_http_responses_total{code=\"%d\"} %" PRIu64 "\n", code,
                    (uint64_t)meters->replies[code]);
}

static void put_health(FILE *out, const health *now) {
    put_one(out, "muster_worlds_loaded", now->worlds, "Worlds in memory.");
    put_one(out, "muster_worlds_behind", now->behind, "Worlds whose facts can't be written.");
    put_one(out, "muster_worlds_set_aside", now->set_aside, "Worlds that can't be played.");
    put_one(out, "muster_storage_failing", health_is_failing(now),
            "1 while health says `failing`.");
    put_one(out, "muster_storage_failures_total", (double)now->store.failures,
            "Writes that storage refused.");
    put_one(out, "muster_write_queue_bytes", (double)now->queued_bytes,
            "Facts that wait to be written. Ticks wait at 8 MiB.");
    put_one(out, "muster_store_bytes", (double)now->store.file_bytes, "Size of the store.");
    put_one(out, "muster_wal_bytes", (double)now->store.log_bytes, "Size of its write-ahead log.");
    put_one(out, "muster_disk_free_bytes", (double)now->store.free_bytes, "Room left on its disk.");
}

static void put_process(FILE *out) {
    struct rusage used;
    getrusage(RUSAGE_SELF, &used);
    put_one(out, "process_cpu_seconds_total",
            (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6,
            "User and system CPU time.");
    put_one(out, "muster_peak_resident_memory_bytes", (double)used.ru_maxrss * 1024,
            "The most memory that it has held.");
    put_heading(out, "muster_build_info", "gauge", "Its versions.");
    fprintf(out,
            "muster_build_info{version=\"" PACKAGE_VERSION "\",format=\"%d\",rules=\"%d\"} 1\n",
            FORMAT_VERSION, RULES_VERSION);
}

static status get_metrics(exchange *exchange, error *unused) {
    (void)unused;
    health now;
    health_read(exchange->host, &now);
    char *text = NULL;
    size_t size = 0;
    FILE *out = memory_checked(open_memstream(&text, &size));
    put_work(out, host_meters(exchange->host));
    put_health(out, &now);
    put_process(out);
    fclose(out);
    put_raw(&exchange->content, memory_checked(text), size);
    free(text);
    exchange->code = 200;
    exchange->content_type = "text/plain; version=0.0.4; charset=utf-8";
    return STATUS_OK;
}

const route metrics_routes[] = {
    {"GET", "/metrics", get_metrics, "Counters and gauges, for Prometheus", .work = WORK_BRIEF},
    {0},
};
