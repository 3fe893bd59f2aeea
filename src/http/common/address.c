#include "http/common/address.h"

#include <arpa/inet.h>
#include <ctype.h>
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

/* False unless its host is `localhost` or an IP address. */
static bool resolve(listen_address *address) {
    const char *host = address->host;
    size_t length = strlen(host);
    if (host[0] == '[' && host[length - 1] == ']') {
        char inner[sizeof address->host];
        snprintf(inner, sizeof inner, "%.*s", (int)length - 2, host + 1);
        address->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6};
        return inet_pton(AF_INET6, inner, &address->v6.sin6_addr) == 1;
    }
    address->v4.sin_family = AF_INET;
    return inet_pton(AF_INET, strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host,
                     &address->v4.sin_addr) == 1;
}

static bool is_loopback(const listen_address *address) {
    return address->any.sa_family == AF_INET ? ntohl(address->v4.sin_addr.s_addr) >> 24 == 127
                                             : IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}

status address_parse(const char *text, const reach *reach, listen_address *out, error *error) {
    const char *rest = take_host(text, out);
    size_t digits = rest[0] == ':' ? strspn(rest + 1, "0123456789") : 0;
    long port = digits ? strtol(rest + 1, NULL, 10) : -1;
    if (port < 0 || port > UINT16_MAX || rest[1 + digits])
        return REFUSE(error, "bad_address",
                      "--listen: expected HOST:PORT, such as 127.0.0.1:7878, got \"%s\"", text);
    bool resolved = resolve(out);
    if (!reach->guarded && !(resolved && is_loopback(out)))
        return REFUSE(
            error, "bad_address",
            "--listen: \"%s\" isn't loopback, and without a token the daemon listens only there: "
            "use localhost, 127.0.0.1 or [::1], or give --token-file",
            out->host);
    if (!resolved)
        return REFUSE(error, "bad_address",
                      "--listen: expected an IP address, or 0.0.0.0 or [::] for all, got \"%s\"",
                      out->host);
    if (out->any.sa_family == AF_INET)
        out->v4.sin_port = htons((uint16_t)port);
    else
        out->v6.sin6_port = htons((uint16_t)port);
    return STATUS_OK;
}

status address_check_names(const char *names, error *error) {
    for (const char *at = names; at && *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("-_.,", *at))
            return REFUSE(error, "bad_address",
                          "--allow-host: expected names between commas, with no scheme, port or "
                          "wildcard, got \"%s\"",
                          names);
    return STATUS_OK;
}

static bool is_listed(const char *names, const char *name) {
    while (names && *names) {
        size_t length = strcspn(names, ",");
        if (length && strncasecmp(names, name, length) == 0 && !name[length])
            return true;
        names += length + (names[length] == ',');
    }
    return false;
}

/* A browser leaves out a scheme's usual port, so an origin that has it would never match. */
static bool is_origin(const char *text, size_t length) {
    size_t scheme = strncmp(text, "https://", 8) == 0  ? 8
                    : strncmp(text, "http://", 7) == 0 ? 7
                                                       : 0;
    const char *usual = scheme == 8 ? ":443" : ":80";
    for (size_t i = scheme; i < length; i++)
        if (!isalnum((unsigned char)text[i]) && !strchr("-_.:[]", text[i]))
            return false;
    return scheme && length > scheme &&
           strncmp(text + length - strlen(usual), usual, strlen(usual)) != 0;
}

status address_check_origins(const char *origins, error *error) {
    for (const char *at = origins; at; at = at[strcspn(at, ",")] ? strchr(at, ',') + 1 : NULL)
        if (!is_origin(at, strcspn(at, ",")))
            return REFUSE(error, "bad_address",
                          "--allow-origin: expected origins such as http://localhost:8000, between "
                          "commas, with no path, wildcard or usual port; got \"%s\"",
                          origins);
    return STATUS_OK;
}

bool address_allows_origin(const reach *reach, const char *origin) {
    return origin && is_listed(reach->origins, origin);
}

/* A name that someone else controls can be pointed at this machine. An address can't. */
static bool names_this_machine(const reach *reach, const char *host) {
    listen_address named;
    take_host(host, &named);
    if (resolve(&named))
        return reach->guarded || is_loopback(&named);
    return reach->guarded &&
           (is_listed(reach->machine, named.host) || is_listed(reach->names, named.host));
}

static bool is_origin_of(const char *origin, const char *scheme, const char *host) {
    return host && strncmp(origin, scheme, strlen(scheme)) == 0 &&
           strcasecmp(origin + strlen(scheme), host) == 0;
}

status address_check_headers(const reach *reach, const char *host, const char *origin,
                             error *error) {
    if (host && !names_this_machine(reach, host))
        return FAIL(error, STATUS_FORBIDDEN, "foreign_host",
                    "the Host header must name this machine, and is \"%.128s\"%s", host,
                    reach->guarded ? "; --allow-host gives it more names" : "");
    if (origin && !is_origin_of(origin, "http://", host) &&
        !(reach->guarded && is_origin_of(origin, "https://", host)))
        return FAIL(error, STATUS_FORBIDDEN, "foreign_origin",
                    "pages from \"%.128s\" may not use this daemon%s", origin,
                    reach->guarded ? "; a proxy must pass the Host header on unchanged" : "");
    return STATUS_OK;
}
