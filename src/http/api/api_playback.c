/* The routes that a map plays from: frames, and scenery. */
#include "history/playback/frames.h"
#include "history/playback/scenery.h"
#include "http/common/route.h"

static const shape step_shape = {SHAPE_NUMBER, .scale = 1, .min = 1, .max = 1000000};

/* `*out` is left alone if the parameter isn't given. */
static status read_number(exchange *exchange, const char *key, const shape *shape, int64_t *out,
                          error *error) {
    const char *given = exchange_parameter(exchange, key);
    cell read = int_cell(*out);
    if (given)
        TRY(parameter_read((parameter){key, given}, shape, &exchange->arena, &read, error));
    *out = read.integer;
    return STATUS_OK;
}

status api_frames(exchange *exchange, error *error) {
    frames_request request = {exchange->numbers[0], LATEST_TICK, LATEST_TICK, 1, FRAMES_BYTES};
    database *db;
    json_t *frames;
    TRY(read_number(exchange, "from", &whole_shape, &request.from, error));
    TRY(read_number(exchange, "to", &whole_shape, &request.to, error));
    TRY(read_number(exchange, "step", &step_shape, &request.step, error));
    if (request.from == LATEST_TICK)
        request.from = request.to;
    TRY(exchange_read(exchange, request.world, &db, error));
    status status = exchange_read_end(exchange, db, history_frames(db, request, &frames, error));
    if (!status)
        exchange_json(exchange, 200, frames);
    return status;
}

status api_scenery(exchange *exchange, error *error) {
    scenery_request request = {exchange->numbers[0], .base = NO_BASE};
    database *db;
    json_t *scenery;
    TRY(read_number(exchange, "base", &whole_shape, &request.base, error));
    TRY(read_number(exchange, "cursor", &whole_shape, &request.cursor, error));
    TRY(exchange_read(exchange, request.world, &db, error));
    status status = exchange_tick(exchange, db, &request.tick, error);
    if (!status && !(status = history_scenery(db, request, &scenery, error)))
        exchange_json(exchange, 200, scenery);
    return exchange_read_end(exchange, db, status);
}
