/* Finding a request's route in the route tables, and running it. */
#pragma once

#include "http/common/route.h"

/* Sets the exchange's `route` from its method and path. */
void route_find(exchange *exchange);

/* Whether a parameter is to be dropped. A page ignores any that it doesn't take, since chat and
 * mail add their own to links, and one that only repeats itself. The API refuses both. */
bool route_ignores(const exchange *exchange, parameter given);

/* Answers a request, with a problem document or an error page if need be. */
void route_dispatch(exchange *exchange);
/* Answers one that failed before it could be routed. */
void route_refuse(exchange *exchange, const error *error);
