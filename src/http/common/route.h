/* Routes. The same tables serve dispatch, 405 replies and the OpenAPI document. */
#pragma once

#include "host/jobs.h"
#include "http/common/exchange.h"

typedef enum {
    ROUTE_CREATES = 1,        /* it answers 201 */
    ROUTE_JOB = 2,            /* it can run in the background */
    ROUTE_MANY = 4,           /* its body may be an array of them */
    ROUTE_UPLOAD = 8,         /* its body is a file, of up to CLIP_MAX_BYTES */
    ROUTE_HEALTH = 16,        /* it answers 503 with its usual reply */
    ROUTE_ENDS = 32,          /* it answers 204 to a client that has heard it all */
    ROUTE_TICKS = 64,         /* it is how a game plays */
    ROUTE_CROSS_ORIGIN = 128, /* pages of the origins that --allow-origin names may use it */
} route_trait;

/* Which queue a request waits in, so that no kind of work waits behind a slower kind. */
typedef enum {
    WORK_USUAL, /* among the queries if it only reads, or else among the changes */
    WORK_BRIEF, /* among the changes, though it only reads */
    WORK_LONG,
    WORK_IN_TURN, /* in none: it waits for its world's turn, where one long tick would fill any */
} route_work;

typedef struct route {
    const char *method;
    const char *pattern; /* {id} and {run} match a whole number from 1, {tick} one from 0, and
                            {name} or {uuid} any one segment */
    status (*handle)(exchange *exchange, error *error);
    const char *help;
    /* Those that it takes, between spaces. "label.*" is any label; "*" if it checks its own. */
    const char *parameters;

    /* Of the API's. */
    const shape *reply, *body; /* or NULL */
    unsigned traits;
    const char *media; /* of a reply that isn't JSON */

    route_work work;
} route;

/* Each ends with {0}. The API's are under /api/v1, where each list is a route too. */
extern const route api_routes[], metrics_routes[];
/* Tables of them, and then NULL. */
extern const route *const page_routes[];

static inline bool route_has(const exchange *exchange, route_trait trait) {
    return exchange->route && exchange->route->traits & trait;
}

/* Handlers that are in files of their own. */
status api_stream(exchange *exchange, error *error);
status api_prune(exchange *exchange, error *error);
status api_why(exchange *exchange, error *error);
status api_frames(exchange *exchange, error *error);
status api_scenery(exchange *exchange, error *error);
status api_digest(exchange *exchange, error *error);
status api_problems(exchange *exchange, error *error);
status api_cohorts(exchange *exchange, error *error);
status api_trends(exchange *exchange, error *error);
status api_timeline(exchange *exchange, error *error);
status api_compare(exchange *exchange, error *error);
status api_replay_world(exchange *exchange, error *error);
status api_replay_session(exchange *exchange, error *error);
status api_fork(exchange *exchange, error *error);
status api_get_job(exchange *exchange, error *error);
status api_cancel_job(exchange *exchange, error *error);
status api_get_clip(exchange *exchange, error *error);
status api_get_session_clip(exchange *exchange, error *error);
status api_post_clip(exchange *exchange, error *error);
status api_get_tape(exchange *exchange, error *error);
status api_post_tape(exchange *exchange, error *error);
status api_ask_tape(exchange *exchange, error *error);
status api_sql(exchange *exchange, error *error);
status api_health(exchange *exchange, error *error);
/* The answer of api_cohorts. */
status api_read_cohorts(exchange *exchange, json_t **out, error *error);
/* `GET /{list}`. */
status api_list(exchange *exchange, const list_kind *kind, error *error);
/* Refuses an order for a world or a session that doesn't exist, fills in its world, and makes sure
 * that its work will see every acknowledged tick. */
status api_find_subject(exchange *exchange, job_order *order, error *error);
/* The same for a comparison, whose order it makes. The caller owns the order's body. */
status api_order_comparison(exchange *exchange, int64_t a, int64_t b, job_order *out, error *error);
status api_start_comparison(exchange *exchange, int64_t a, int64_t b, error *error);
/* Answers with a page that shows a failure. */
void pages_show_error(exchange *exchange, const error *error);
