/* The routes that export a tape, and take one from a running game. */
#include "engine/tick/scenario.h"
#include "host/tapes.h"
#include "http/common/route.h"
#include "os/uuid.h"
#include "store/clips/tape_export.h"

#include <inttypes.h>

static status spool_more(void *context, bytes more, error *error) {
    exchange *exchange = context;
    spool_put(&exchange->spool, more);
    return exchange_is_wanted(exchange, 0, 0)
               ? STATUS_OK
               : FAIL(error, STATUS_BUSY, "stopping", "the daemon is stopping");
}

status api_get_tape(exchange *exchange, error *error) {
    database *db;
    int64_t world = exchange->numbers[0], from, to;
    TRY(exchange_read(exchange, world, &db, error));
    status status = exchange_read_at_length(db, error);
    if (!status)
        status = tape_export(db, world, spool_more, exchange, &from, &to, error);
    TRY(exchange_read_end(exchange, db, status));
    char disposition[64];
    snprintf(disposition, sizeof disposition, "attachment; filename=\"world-%" PRId64 ".tape\"",
             world);
    exchange->code = 200;
    exchange->content_type = "application/octet-stream";
    exchange->disposition = arena_text(&exchange->arena, disposition, strlen(disposition));
    return STATUS_OK;
}

static status read_uuid(const char *text, char out[UUID_LENGTH + 1], error *error) {
    names table = {0};
    const name *given = names_add_text(&table, text);
    status status = shape_check(&uuid_shape, &given, error);
    if (!status)
        uuid_make(given, out);
    names_free(&table);
    return status;
}

status api_post_tape(exchange *exchange, error *error) {
    char uuid[UUID_LENGTH + 1];
    cell offset = int_cell(0);
    tape_receipt has;
    TRY(read_uuid(*array_last(exchange->path), uuid, error));
    TRY(exchange_option(exchange, "offset", &whole_shape, &offset, error));
    status status =
        tapes_add_piece(exchange->host, uuid, offset.integer, exchange->upload, &has, error);
    exchange->numbers[0] = has.world;
    if (status && text_equal(error->code, "tape_gap"))
        exchange->problem = json_pack("{sI}", "offset", (json_int_t)has.offset);
    TRY(status);
    exchange_json(exchange, 200,
                  json_pack("{so sI so sb}", "world_id",
                            has.world ? json_integer(has.world) : json_null(), "offset",
                            (json_int_t)has.offset, "tick",
                            has.world ? json_integer(has.tick) : json_null(), "ended", has.ended));
    return STATUS_OK;
}

/* The answer is all in the headers that an allowed origin gets. */
status api_ask_tape(exchange *exchange, error *error) {
    (void)error;
    exchange->code = 204;
    exchange->synced = true;
    return STATUS_OK;
}
