/* The routes that a map plays from: frames and scenery, and where in them to go. */
#include "http/api/api_playback.h"

#include "history/playback/frames.h"
#include "history/playback/scenery.h"
#include "history/playback/seeking.h"
#include "schema/reply.h"

// clang-format off
const shape moment_reply = {REPLY("Moment", "A tick, with its game time and when it was played.",
    {"world_id", WHOLE}, {"tick", WHOLE}, {"time_us", WHOLE}, {"wall_ms", WHOLE})};

static const shape life_reply = {REPLY("Life", "The ticks on which an actor is in the world.",
    {"id", NAME}, {"from", WHOLE}, {"until", WHOLE, OR_NULL})};
const shape lives_reply = {REPLY("Lives", "The actors whose ids have some text.",
    {"world_id", WHOLE}, {"tick", WHOLE}, {"items", MANY(&life_reply)})};
// clang-format on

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

static status find_moment(exchange *exchange, database *db, json_t **out, error *error) {
    int64_t world = exchange->numbers[0], tick, time_us = -1;
    TRY(read_number(exchange, "time_us", &whole_shape, &time_us, error));
    if (time_us < 0)
        TRY(exchange_tick(exchange, db, &tick, error));
    else if (exchange_parameter(exchange, "tick") || exchange_parameter(exchange, "at"))
        return REFUSE(error, "bad_parameter",
                      "expected at most one of the parameters \"tick\", \"at\" and \"time_us\"");
    else
        TRY(history_tick_at_time(db, world, time_us, &tick, error));
    return history_moment(db, world, tick, out, error);
}

status api_moment(exchange *exchange, error *error) {
    database *db;
    json_t *moment = NULL;
    TRY(exchange_read(exchange, exchange->numbers[0], &db, error));
    status status = find_moment(exchange, db, &moment, error);
    if (!status)
        exchange_json(exchange, 200, moment);
    return exchange_read_end(exchange, db, status);
}

status api_lives(exchange *exchange, error *error) {
    const char *text = exchange_parameter(exchange, "name");
    int64_t world = exchange->numbers[0], tick;
    database *db;
    json_t *lives;
    TRY(exchange_read(exchange, world, &db, error));
    status status = exchange_tick(exchange, db, &tick, error);
    if (!status && !(status = history_lives(db, world, text ? text : "", tick, &lives, error)))
        exchange_json(exchange, 200, lives);
    return exchange_read_end(exchange, db, status);
}
