/* Who may use the daemon. Without a token, whoever can reach it may; with one, those who send it,
 * and browsers that have signed in with it. Any thread may call these.
 *
 * A browser's cookie holds a random key, never the token: cookies go to every port of a machine,
 * and signing out must end something. Keys are kept in memory, so a restart signs everyone out. */
#pragma once

#include "http/common/address.h"
#include "http/common/token.h"

enum {
    SIGN_IN_SECONDS = 30 * 24 * 3600
};

typedef struct guard guard;

/* A request's headers. Any may be NULL. */
typedef struct {
    const char *host, *origin, *authorization;
    const char *key; /* from the cookie */
} credentials;

/* `secret` is NULL for none. `names` and `origins` are as a `reach` has them, and must outlive it.
 */
guard *guard_create(const token *secret, const char *names, const char *origins);
void guard_destroy(guard *guard);
const reach *guard_reach(const guard *guard);

/* STATUS_UNAUTHORIZED unless they hold the token or a browser's key. `writes` says that the request
 * may change something. Host and Origin must have been checked. */
status guard_check(guard *guard, credentials given, bool writes, error *error);
bool guard_knows_key(guard *guard, const char *key);

/* Gives a new key for the token. */
status guard_sign_in(guard *guard, const char *given, token *key, error *error);
void guard_sign_out(guard *guard, const char *key);
