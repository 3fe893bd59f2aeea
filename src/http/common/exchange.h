/* One request and its response, with nothing of the server library in them. */
#pragma once

#include "history/lists/list.h"
#include "host/host.h"
#include "http/common/guard.h"
#include "http/common/work_queue.h"
#include "replay/replay.h"

#include <stdatomic.h>
#include <stdio.h>

/* A body that is made as it is sent. */
typedef struct {
    /* Appends more, which may be nothing yet; or sets `*ended`. */
    status (*next)(void *context, buffer *out, bool *ended, error *error);
    void (*close)(void *context);
    void *context;
    bool (*is_idle)(void *context); /* if set: whether `next` would have nothing yet */
    bool costly;                    /* it holds too much memory to wait for a slow client */
} body_stream;

typedef struct exchange {
    host *host;
    const atomic_bool *stopping;
    work_queue *queue; /* that it has a place in, or NULL */
    arena arena;       /* for the length of the request */

    guard *guard;
    const char *cookie_name;
    credentials credentials;
    bool signed_in;     /* it has a browser's cookie */
    const char *target; /* its path and query as they were sent, if it must sign in first */

    const char *method;
    bool takes_chunks;         /* it isn't HTTP/1.0 */
    LIST(const char *) path;   /* its segments, decoded */
    const struct route *route; /* or NULL for a list, or if there is none */
    parameter_list query;
    const char *prefer, *last_event_id; /* headers, or NULL */
    bytes body;
    FILE *upload;       /* in place of `body`, for a clip or a tape */
    int64_t numbers[2]; /* that the route's pattern matched, in order */

    unsigned code;
    const char *content_type;
    const char *allow, *location; /* headers, if set */
    const char *disposition;      /* likewise */
    const char *set_cookie;       /* likewise */
    const char *allowed_origin;   /* likewise: another site, whose page may read the reply */
    const char *pruned;           /* likewise */
    bool behind;                  /* the record lacks some acknowledged ticks */
    bool synced;                  /* its handler has seen to the sync of what it changed */
    buffer content;
    spool spool;        /* of the content */
    body_stream stream; /* after the content, if it has `next` */
    json_t *problem;    /* more members for a problem document */

    void (*afterwards)(struct exchange *); /* if set: work that the reply needn't wait for */
} exchange;

/* Takes the value. */
void exchange_json(exchange *exchange, unsigned code, json_t *value);
/* The same, with a Location for the value's `id` in that collection of the API. */
void exchange_created(exchange *exchange, unsigned code, const char *collection, json_t *value);
/* The RFC 9457 document for a failure. */
void exchange_problem(exchange *exchange, const error *error);
unsigned exchange_code_for(status status);

/* The body as JSON, which may be a stand-in (json_pieces.h). With `optional`, no body is `{}`. */
status exchange_body(exchange *exchange, bool optional, json_t **out, error *error);
/* Whether it is a GET or a HEAD. */
bool exchange_only_reads(const exchange *exchange);
/* Whether it has exactly that path. */
bool exchange_is_at(const exchange *exchange, const char *path);
/* The value of a query parameter, or NULL. */
const char *exchange_parameter(const exchange *exchange, const char *key);
/* The same, as a value of that shape. `*out` is left alone if the parameter isn't given. */
status exchange_option(exchange *exchange, const char *key, const shape *shape, cell *out,
                       error *error);

/* The tick that `tick` or `at` names in the route's world, or LATEST_TICK. */
status exchange_tick(exchange *exchange, database *db, int64_t *tick, error *error);
/* A progress_report, with the exchange as its context: long work is given up if the daemon stops.
 */
bool exchange_is_wanted(void *context, int64_t done, int64_t total);

/* host_settle, which sets `behind` if need be. If that takes more than a moment, the request gives
 * up its place in its queue meanwhile, so that those who wait for one world hold up no other's. */
status exchange_settle(exchange *exchange, int64_t world, error *error);
/* A read-only connection with a deadline, in one transaction, that sees every acknowledged tick of
 * that world or of ALL_WORLDS. Give it back with exchange_read_end, which passes `outcome` on. */
status exchange_read(exchange *exchange, int64_t world, database **db, error *error);
/* The same, for the world that a session is in. */
status exchange_read_session(exchange *exchange, int64_t session_id, database **db, error *error);
/* Lifts the deadline and ends the transaction, which over a long read would hold up the log. */
status exchange_read_at_length(database *db, error *error);
status exchange_read_end(exchange *exchange, database *db, status outcome);

/* Whether the client would rather have a job than wait. */
static inline bool exchange_prefers_job(const exchange *exchange) {
    return exchange->prefer && strstr(exchange->prefer, "respond-async");
}
