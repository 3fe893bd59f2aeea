/* A reply on its way out. A large one waits in a temporary file, and a streamed one is made a slice
 * at a time, so a client that doesn't read holds little memory. */
#pragma once

#include "http/common/exchange.h"
#include "http/server/client_list.h"
#include "http/server/traffic.h"

#include <microhttpd.h>

/* Takes the exchange's content and stream. Each slice of the stream waits in QUEUE_STREAMS. */
struct MHD_Response *response_create(exchange *exchange, traffic *traffic, const client *client);
