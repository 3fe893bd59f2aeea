/* `muster serve`. */
#include "cli/cli.h"
#include "http/server.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>

static status listen_for(const service *service, listen_address *address, server **out,
                         error *error) {
    TRY(address_parse(service->listen ? service->listen : "127.0.0.1:7878", address, error));
    status status = server_listen(address, out, error);
    if (!status || !service->any_port_will_do || !text_equal(error->code, "port_in_use"))
        return status;
    address->v4.sin_port = 0;
    return server_listen(address, out, error);
}

int cli_serve(const service *service) {
    /* Blocked before any thread starts, so that only sigwait sees them. */
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    signal(SIGPIPE, SIG_IGN);

    listen_address address;
    server *serving = NULL;
    host *hosting = NULL;
    char path[64] = "";
    error cause;
    bool failed = listen_for(service, &address, &serving, &cause) ||
                  host_open(service->host, &hosting, &cause) ||
                  retention_start(hosting, service->limits, &cause) ||
                  (service->prepare && service->prepare(hosting, path, sizeof path, &cause)) ||
                  server_start(serving, hosting, &cause);
    int exit_status = failed ? cli_fail(NULL, &cause) : EXIT_SUCCESS;
    if (!failed) {
        printf("listening on http://%s:%u\n", address.host, server_port(serving));
        if (path[0])
            printf("A playtest is running. Open http://%s:%u%s (Ctrl-C stops it)\n", address.host,
                   server_port(serving), path);
        fflush(stdout);
        sigwait(&stops, &(int){0});
    }
    server_stop(serving);
    return host_close(hosting, &cause) ? cli_fail(NULL, &cause) : exit_status;
}

static int serve(const arguments *given) {
    return cli_serve(&(service){
        .host = {cli_db_path(given), text_equal(given->texts[FLAG_SYNC], "full"),
                 .resume_clocks = true, .extensions = &given->plugins},
        .limits = given->limits,
        .listen = given->texts[FLAG_LISTEN],
    });
}

const subcommand serve_command = {
    .name = "serve",
    .operands = "",
    .summary = "Run the daemon: the REST API and the pages",
    .example = "muster serve --db night.db --listen 127.0.0.1:7878",
    .flags =
        TAKES(MAX_SIZE) | TAKES(KEEP) | TAKES(PLUGIN) | TAKES(DB) | TAKES(LISTEN) | TAKES(SYNC),
    .run = serve,
};
