/* A reply on its way out. A large one waits in a temporary file, and a streamed one is made a slice
 * at a time, so a client that doesn't read holds little memory. */
#pragma once

#include "http/exchange.h"
#include "http/lane.h"
#include "http/roster.h"

#include <microhttpd.h>

/* Takes the exchange's content and stream. Each slice of the stream is made in `slices`. */
struct MHD_Response *departure_create(exchange *exchange, lane *slices, const client *client);
