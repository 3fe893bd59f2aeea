/* The routes that export clips, and import a clip or a tape. */
#include "host/clips.h"
#include "host/imports.h"
#include "http/common/route.h"

#include <inttypes.h>

static const char *keep_text(exchange *exchange, const char *text) {
    return arena_text(&exchange->arena, text, strlen(text));
}

static status read_tick(const exchange *exchange, const char *key, int64_t *out, error *error) {
    const char *text = exchange_parameter(exchange, key);
    cell value = int_cell(-1);
    if (text)
        TRY(parameter_read((parameter){key, text}, &whole_shape, NULL, &value, error));
    *out = value.integer;
    return STATUS_OK;
}

static status send_more(void *clip, buffer *out, bool *ended, error *error) {
    return clip_pack(clip, out, ended, error);
}

static void end_sending(void *clip) {
    clip_close(clip);
}

static status send_clip(exchange *exchange, clip_request request, error *error) {
    database *db;
    clip *made = NULL;
    TRY(read_tick(exchange, "from", &request.from, error));
    TRY(read_tick(exchange, "to", &request.to, error));
    request.since = exchange_parameter(exchange, "since");
    request.until = exchange_parameter(exchange, "until");
    TRY(request.session_id ? exchange_read_session(exchange, request.session_id, &db, error)
                           : exchange_read(exchange, request.world, &db, error));
    status status = exchange_read_at_length(db, error);
    TRY(exchange_read_end(exchange, db,
                          status ? status : clips_export(db, &request, &made, error)));
    char disposition[128];
    clip_range range = clip_contents(made);
    snprintf(disposition, sizeof disposition,
             "attachment; filename=\"world-%" PRId64 "-ticks-%" PRId64 "-%" PRId64 ".clip\"",
             range.world, range.from, range.to);
    exchange->code = 200;
    exchange->content_type = "application/octet-stream";
    exchange->disposition = keep_text(exchange, disposition);
    exchange->stream = (body_stream){send_more, end_sending, made, .costly = true};
    return STATUS_OK;
}

status api_get_clip(exchange *exchange, error *error) {
    return send_clip(exchange, (clip_request){.world = exchange->numbers[0]}, error);
}

status api_get_session_clip(exchange *exchange, error *error) {
    return send_clip(exchange, (clip_request){.session_id = exchange->numbers[0]}, error);
}

static status import_upload(exchange *exchange, int64_t *world, bool *cut_short, error *error) {
    import_file opened;
    status status = import_open(exchange->upload, &opened, error);
    if (!status && !(status = import_check(&opened, host_extensions(exchange->host), error)))
        status = import_add(exchange->host, &opened, exchange_is_wanted, exchange, world, error);
    *cut_short = opened.survey.cut_short;
    import_close(&opened);
    return status;
}

status api_post_clip(exchange *exchange, error *error) {
    database *db;
    int64_t world = 0;
    json_t *row = NULL;
    bool cut_short;
    TRY(import_upload(exchange, &world, &cut_short, error));
    TRY(exchange_read(exchange, world, &db, error));
    TRY(exchange_read_end(exchange, db, import_describe(db, world, cut_short, &row, error)));
    char location[64];
    snprintf(location, sizeof location, "/api/v1/worlds/%" PRId64, world);
    exchange->location = keep_text(exchange, location);
    exchange_json(exchange, 201, row);
    return STATUS_OK;
}
