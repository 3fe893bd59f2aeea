#include "http/common/guard.h"

#include "os/clock.h"

#include <strings.h>
#include <unistd.h>

enum {
    BROWSERS_MAX = 1024 /* then the earliest is signed out */
};

typedef struct {
    token key;
    int64_t expires_ms;
} browser;

struct guard {
    reach reach;
    token secret;
    pthread_mutex_t mutex;
    ARRAY(browser) browsers; /* earliest first */
};

guard *guard_create(const token *secret, const char *names, const char *origins) {
    guard *created = NEW(guard);
    pthread_mutex_init(&created->mutex, NULL);
    if (secret) {
        created->secret = *secret;
        created->reach = (reach){.guarded = true, .names = names};
        gethostname(created->reach.machine, sizeof created->reach.machine - 1);
    }
    created->reach.origins = origins;
    return created;
}

void guard_destroy(guard *guard) {
    if (!guard)
        return;
    pthread_mutex_destroy(&guard->mutex);
    array_free(guard->browsers);
    free(guard);
}

const reach *guard_reach(const guard *guard) {
    return &guard->reach;
}

static uint32_t find_browser(const guard *guard, const char *key) {
    for (uint32_t i = guard->browsers.count; key && i--;)
        if (token_matches(&guard->browsers.items[i].key, key))
            return i;
    return NO_INDEX;
}

bool guard_knows_key(guard *guard, const char *key) {
    pthread_mutex_lock(&guard->mutex);
    uint32_t found = find_browser(guard, key);
    bool known = found != NO_INDEX && clock_wall_ms() < guard->browsers.items[found].expires_ms;
    pthread_mutex_unlock(&guard->mutex);
    return known;
}

static status check_token(const guard *guard, const char *given, error *error) {
    return token_matches(&guard->secret, given)
               ? STATUS_OK
               : FAIL(error, STATUS_UNAUTHORIZED, "wrong_token", "that isn't this daemon's token");
}

status guard_check(guard *guard, credentials given, bool writes, error *error) {
    static const char scheme[] = "Bearer ";
    if (!guard->reach.guarded)
        return STATUS_OK;
    if (given.authorization && strncasecmp(given.authorization, scheme, strlen(scheme)) == 0)
        return check_token(guard, given.authorization + strlen(scheme), error);
    if (!guard_knows_key(guard, given.key))
        return FAIL(error, STATUS_UNAUTHORIZED, "token_needed",
                    "this daemon needs its token, in the header \"Authorization: Bearer TOKEN\"");
    /* A browser adds the cookie whichever page asks, so a write must show that ours did. */
    if (writes && !given.origin)
        return FAIL(error, STATUS_FORBIDDEN, "foreign_origin",
                    "a change that is made with the cookie must have an Origin header");
    return STATUS_OK;
}

status guard_sign_in(guard *guard, const char *given, token *key, error *error) {
    TRY(check_token(guard, given, error));
    TRY(token_generate(key, error));
    pthread_mutex_lock(&guard->mutex);
    if (guard->browsers.count == BROWSERS_MAX)
        array_remove(guard->browsers, 0);
    array_push(guard->browsers, (browser){*key, clock_wall_ms() + SIGN_IN_SECONDS * INT64_C(1000)});
    pthread_mutex_unlock(&guard->mutex);
    return STATUS_OK;
}

void guard_sign_out(guard *guard, const char *key) {
    pthread_mutex_lock(&guard->mutex);
    uint32_t found = find_browser(guard, key);
    if (found != NO_INDEX)
        array_remove(guard->browsers, found);
    pthread_mutex_unlock(&guard->mutex);
}
