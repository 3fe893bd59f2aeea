/* Where the daemon listens, and whom it answers. It listens only on loopback, and a web page from
 * elsewhere can't use a visitor's browser to reach it. */
#pragma once

#include "base/error.h"

#include <netinet/in.h>

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
    char host[64]; /* as it goes in a URL */
} listen_address;

/* Reads HOST:PORT, where HOST is `localhost` or a loopback address. Nothing is looked up. */
status address_parse(const char *text, listen_address *out, error *error);

/* Refuses a Host header that doesn't name this machine, and an Origin other than the daemon's own.
 * Either may be NULL. */
status address_check_headers(const char *host, const char *origin, error *error);
