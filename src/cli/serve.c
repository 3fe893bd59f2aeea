/* `muster serve`. */
#include "cli/cli.h"
#include "host/inspections.h"
#include "http/server/server.h"
#include "os/clock.h"
#include "os/log.h"

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    TEND_NS = 200000000,
    STOP_PATIENCE_US = 4000000,
    STOP_POLL_NS = 2000000,
};

/* Call before any thread starts. */
static void fit_process_to_many_clients(void) {
    /* glibc would spread the threads over several heaps, each of which keeps what it frees. Work
     * moves from thread to thread, so over a night each heap would grow to hold all of it. */
    mallopt(M_ARENA_MAX, 1);
    struct rlimit files; /* a connection may have a temporary file beside its socket */
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static status check_limits(const arguments *given, error *error) {
    if (!given->numbers[FLAG_TIMEOUT] || !given->numbers[FLAG_MAX_LOG])
        return REFUSE(error, "usage", "%s: expected a whole number from 1",
                      given->numbers[FLAG_TIMEOUT] ? "--max-log" : "--timeout");
    if (!given->numbers[FLAG_WORLD_MEMORY])
        return REFUSE(error, "usage", "--world-memory: expected a whole number from 1");
    return STATUS_OK;
}

static status make_guard(const arguments *given, guard **out, error *error) {
    const char *path = given->texts[FLAG_TOKEN_FILE], *names = given->texts[FLAG_ALLOW_HOST];
    if (names && !path)
        return REFUSE(error, "usage", "--allow-host needs --token-file");
    TRY(address_check_names(names, error));
    TRY(address_check_origins(given->texts[FLAG_ALLOW_ORIGIN], error));
    token secret;
    buffer file = {0};
    bool refused = path && (cli_read_file(path, &file, error) ||
                            token_parse(buffer_bytes(&file), &secret, error));
    array_free(file);
    if (refused)
        return REFUSE(error, error->code, "--token-file %s: %s", path, error->message);
    *out = guard_create(path ? &secret : NULL, names, given->texts[FLAG_ALLOW_ORIGIN]);
    return STATUS_OK;
}

static status start(server *server, host *host, guard *guard, const arguments *given,
                    error *error) {
    int64_t timeout = given->numbers[FLAG_TIMEOUT], max_log = given->numbers[FLAG_MAX_LOG];
    if (max_log > 0)
        store_limit_log(host_store(host), MIN(max_log, INT32_MAX) << 20);
    if (given->numbers[FLAG_WORLD_MEMORY] > 0)
        host_limit_memory(host, (size_t)MIN(given->numbers[FLAG_WORLD_MEMORY], INT32_MAX) << 20);
    return server_start(server, host, guard, timeout > 0 ? timeout : REQUEST_TIMEOUT_SECONDS,
                        error);
}

static status listen_for(const service *service, const guard *guard, listen_address *address,
                         server **out, error *error) {
    TRY(address_parse(service->listen ? service->listen : "127.0.0.1:7878", guard_reach(guard),
                      address, error));
    status status = server_listen(address, out, error);
    if (!status || !service->any_port_will_do || !text_equal(error->code, "port_in_use"))
        return status;
    address->v4.sin_port = 0;
    return server_listen(address, out, error);
}

typedef struct {
    server *server;
    host *host;
    atomic_bool quiet;
} shutdown_state;

static void *await_quiet(void *context) {
    shutdown_state *shutdown = context;
    server_stop(shutdown->server);
    if (shutdown->host)
        host_await_quiet(shutdown->host);
    shutdown->quiet = true;
    return NULL;
}

/* A tick can't be interrupted. The journal has all that was acknowledged, so if one goes on too
 * long, the process ends without it, and the next start carries on as after a crash. */
static void stop(server *server, host *host) {
    shutdown_state shutdown = {server, host};
    pthread_t thread;
    if (host)
        host_stop(host);
    if (!host || pthread_create(&thread, NULL, await_quiet, &shutdown)) {
        await_quiet(&shutdown);
        return;
    }
    for (int64_t end_us = clock_steady_us() + STOP_PATIENCE_US; !shutdown.quiet;) {
        if (clock_steady_us() > end_us) {
            log_at(LOG_WARNING, "a world is still busy; stopping without it, which loses nothing "
                                "that was acknowledged");
            host_settle(host, ALL_WORLDS);
            suspects_excuse_all(store_suspects(host_store(host)));
            error cause;
            _exit(store_sync_all(host_store(host), &cause) ? cli_fail(NULL, &cause) : EXIT_SUCCESS);
        }
        nanosleep(&(struct timespec){0, STOP_POLL_NS}, NULL);
    }
    pthread_join(thread, NULL);
}

int cli_serve(const service *service, const arguments *given) {
    /* Blocked before any thread starts, so that only sigtimedwait sees them. */
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    signal(SIGPIPE, SIG_IGN);
    fit_process_to_many_clients();

    listen_address address;
    guard *guarding = NULL;
    server *serving = NULL;
    host *hosting = NULL;
    char path[64] = "";
    error cause;
    bool failed = check_limits(given, &cause) || make_guard(given, &guarding, &cause) ||
                  listen_for(service, guarding, &address, &serving, &cause) ||
                  host_open(service->host, &hosting, &cause) ||
                  retention_start(hosting, service->limits, &cause) ||
                  inspections_start(hosting, ALL_WORLDS, &cause) ||
                  (service->prepare && service->prepare(hosting, path, sizeof path, &cause)) ||
                  start(serving, hosting, guarding, given, &cause);
    int exit_status = failed ? cli_fail(NULL, &cause) : EXIT_SUCCESS;
    if (!failed) {
        printf("listening on http://%s:%u\n", address.host, server_port(serving));
        if (path[0])
            printf("A playtest is running. Open http://%s:%u%s (Ctrl-C stops it)\n", address.host,
                   server_port(serving), path);
        fflush(stdout);
        log_at(LOG_INFO, "muster " PACKAGE_VERSION " is serving %s", service->host.path);
        while (sigtimedwait(&stops, NULL, &(struct timespec){0, TEND_NS}) < 0)
            server_tend(serving);
        log_at(LOG_INFO, "stopping");
    }
    stop(serving, hosting);
    guard_destroy(guarding);
    return host_close(hosting, &cause) ? cli_fail(NULL, &cause) : exit_status;
}

static int serve(const arguments *given) {
    return cli_serve(
        &(service){
            .host = {cli_db_path(given), text_equal(given->texts[FLAG_SYNC], "normal"),
                     .serves = true, .extensions = &given->plugins},
            .limits = given->limits,
            .listen = given->texts[FLAG_LISTEN],
        },
        given);
}

const subcommand serve_command = {
    .name = "serve",
    .operands = "",
    .summary = "Run the daemon: the REST API and the pages",
    .examples = "muster serve --db night.db --listen 127.0.0.1:7878\n"
                "muster serve --listen 0.0.0.0:7878 --token-file token --max-size 20G",
    .flags =
        TAKES(PLUGIN) | TAKES(DB) | TAKES_SERVING | TAKES(SYNC) | TAKES(MAX_SIZE) | TAKES(KEEP),
    .run = serve,
};
