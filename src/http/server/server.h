/* The HTTP server: a thread for each connection, so that a slow request holds up no other. */
#pragma once

#include "host/host.h"
#include "http/common/guard.h"

enum {
    REQUEST_TIMEOUT_SECONDS = 300
};

typedef struct server server;

/* The listening socket comes first, so that a taken port is found before any store is touched. */
status server_listen(const listen_address *address, server **out, error *error);
unsigned server_port(const server *server);
/* The host and the guard must outlive it. A request has `timeout_seconds` to arrive. */
status server_start(server *server, host *host, guard *guard, int64_t timeout_seconds,
                    error *error);
/* Drops late clients, and logs what the operator should know. Call it a few times a second. */
void server_tend(server *server);
/* Closes every connection, and waits for the requests that are under way. */
void server_stop(server *server);
