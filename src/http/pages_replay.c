/* The pages that replay, fork and compare. */
#include "http/pages.h"

static status put_own_world(const page *page) {
    return page_put_world(page, page->id);
}

static status show_replay(exchange *exchange, replay_request request, error *error) {
    json_t *verdict;
    database *db;
    request.from = request.to = -1;
    TRY(exchange_replay(exchange, request, &verdict, error));
    status status = exchange_read(exchange, json_integer_at(verdict, "world_id"), &db, error);
    if (!status)
        status = pages_show(exchange, db, "replay",
                            request.session_id ? page_put_session : put_own_world,
                            json_pack("{sO}", "replay", verdict), error);
    json_decref(verdict);
    return status;
}

static status replay_world(exchange *exchange, error *error) {
    return show_replay(exchange, (replay_request){.world = exchange->numbers[0]}, error);
}

static status replay_session(exchange *exchange, error *error) {
    return show_replay(exchange, (replay_request){.session_id = exchange->numbers[0]}, error);
}

const route replay_pages[] = {
    {"POST", "/worlds/{id}/replay", replay_world, "Replay a world, and show the verdict"},
    {"POST", "/sessions/{id}/replay", replay_session, "Replay a session, and show the verdict"},
    {0},
};
