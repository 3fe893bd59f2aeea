/* The HTTP server: a thread for each connection, so that a slow request holds up no other. */
#pragma once

#include "http/address.h"
#include "run/host.h"

typedef struct server server;

/* The listening socket comes first, so that a taken port is found before any store is touched. */
status server_listen(const listen_address *address, server **out, error *error);
unsigned server_port(const server *server);
status server_start(server *server, host *host, error *error);
/* Closes every connection, and waits for the requests that are under way. */
void server_stop(server *server);
