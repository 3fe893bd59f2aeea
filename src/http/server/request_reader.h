/* A request while it arrives. Nothing of a refused one is kept, and a body past 64 KiB goes to a
 * temporary file, so a slow or stalled client holds little memory. */
#pragma once

#include "http/common/exchange.h"

#include <microhttpd.h>

typedef struct {
    exchange exchange;
    buffer body;
    FILE *spilled; /* in place of `body` */
    uint64_t received, limit;
    error refusal; /* the first thing found wrong */
} request_reader;

/* Reads the path, the query and the headers, and decides whether the asker may be served. `start`
 * has what the server gives every exchange, and the method. */
request_reader *request_reader_create(exchange start, struct MHD_Connection *connection,
                                      const char *url);
void request_reader_destroy(request_reader *request);

/* Whether it is refused, and should be answered without waiting for its body. */
bool request_reader_is_hopeless(const request_reader *request, struct MHD_Connection *connection);
/* Takes more of the body. False once so much has come that the connection should be closed. */
bool request_reader_add(request_reader *request, const char *data, size_t size);

/* What request_reader_load_body will take of memory. A clip stays in its file. */
size_t request_reader_body_size(const request_reader *request);
/* Gives the exchange its body, until request_reader_drop_body. */
status request_reader_load_body(request_reader *request, error *error);
void request_reader_drop_body(request_reader *request);
