/* Where the daemon listens, and by what names it may be called. Nothing is ever looked up. */
#pragma once

#include "base/error.h"

#include <netinet/in.h>

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
    char host[256]; /* as it goes in a URL */
} listen_address;

/* How far the daemon may be reached. As {0}, that is only over loopback. */
typedef struct {
    bool guarded;        /* by a token, so any address will do, and so will the names below */
    char machine[256];   /* its own name */
    const char *names;   /* others, between commas; or NULL */
    const char *origins; /* other sites, whose games may send their tapes; likewise */
} reach;

/* Reads HOST:PORT, where HOST is `localhost` or an IP address. */
status address_parse(const char *text, const reach *reach, listen_address *out, error *error);
/* Refuses a list of names that no Host header could match. */
status address_check_names(const char *names, error *error);
/* The same, for a list of origins. */
status address_check_origins(const char *origins, error *error);
/* Whether an Origin header, which may be NULL, is among those. */
bool address_allows_origin(const reach *reach, const char *origin);

/* Refuses a Host header that doesn't name this machine, and an Origin other than the daemon's own,
 * so that a page from elsewhere can't use a visitor's browser to reach it. Either may be NULL. */
status address_check_headers(const reach *reach, const char *host, const char *origin,
                             error *error);
