/* A request while it arrives. Nothing of a refused one is kept, and a body past 64 KiB goes to a
 * temporary file, so a slow or stalled client holds little memory. */
#pragma once

#include "http/exchange.h"

#include <microhttpd.h>

typedef struct {
    exchange exchange;
    buffer body;
    FILE *spilled; /* in place of `body` */
    uint64_t received, limit;
    error refusal; /* the first thing found wrong */
} arrival;

/* Reads the path, the query and the headers, and decides whether the asker may be served. `start`
 * has what the server gives every exchange, and the method. */
arrival *arrival_create(exchange start, struct MHD_Connection *connection, const char *url);
void arrival_destroy(arrival *request);

/* Whether it is refused, and should be answered without waiting for its body. */
bool arrival_is_hopeless(const arrival *request, struct MHD_Connection *connection);
/* Takes more of the body. False once so much has come that the connection should be closed. */
bool arrival_add(arrival *request, const char *data, size_t size);

/* What arrival_load_body will take of memory. A clip stays in its file. */
size_t arrival_body_size(const arrival *request);
/* Gives the exchange its body, until arrival_drop_body. */
status arrival_load_body(arrival *request, error *error);
void arrival_drop_body(arrival *request);
