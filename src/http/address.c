#include "http/address.h"

#include <arpa/inet.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Splits off the host, and gives the rest: empty, or a colon and the port. */
static const char *take_host(const char *text, listen_address *out) {
    size_t length =
        text[0] == '[' ? strcspn(text, "]") + (strchr(text, ']') != NULL) : strcspn(text, ":");
    *out = (listen_address){0};
    snprintf(out->host, sizeof out->host, "%.*s", (int)length, text);
    return text + length;
}

static bool resolve_loopback(listen_address *address) {
    const char *host = address->host;
    if (strcmp(host, "[::1]") == 0) {
        address->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_addr = in6addr_loopback};
        return true;
    }
    address->v4.sin_family = AF_INET;
    return inet_pton(AF_INET, strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host,
                     &address->v4.sin_addr) == 1 &&
           ntohl(address->v4.sin_addr.s_addr) >> 24 == 127;
}

status address_parse(const char *text, listen_address *out, error *error) {
    const char *rest = take_host(text, out);
    size_t digits = rest[0] == ':' ? strspn(rest + 1, "0123456789") : 0;
    long port = digits ? strtol(rest + 1, NULL, 10) : -1;
    if (port < 0 || port > UINT16_MAX || rest[1 + digits])
        return REFUSE(error, "bad_address",
                      "--listen: expected HOST:PORT, such as 127.0.0.1:7878, got \"%s\"", text);
    if (!resolve_loopback(out))
        return REFUSE(
            error, "bad_address",
            "--listen: \"%s\" isn't loopback, and without a token the daemon listens only there: "
            "use localhost, 127.0.0.1 or [::1]",
            out->host);
    if (out->any.sa_family == AF_INET)
        out->v4.sin_port = htons((uint16_t)port);
    else
        out->v6.sin6_port = htons((uint16_t)port);
    return STATUS_OK;
}

status address_check_headers(const char *host, const char *origin, error *error) {
    static const char scheme[] = "http://";
    listen_address named;
    if (host && (take_host(host, &named), !resolve_loopback(&named)))
        return FAIL(error, STATUS_FORBIDDEN, "foreign_host",
                    "the Host header must name this machine, and is \"%.128s\"", host);
    if (origin && (!host || strncmp(origin, scheme, sizeof scheme - 1) != 0 ||
                   strcasecmp(origin + sizeof scheme - 1, host) != 0))
        return FAIL(error, STATUS_FORBIDDEN, "foreign_origin",
                    "pages from \"%.128s\" may not use this daemon", origin);
    return STATUS_OK;
}
