#include "cli/level_file.h"

#include "cli/cli.h"
#include "format/moving_ai.h"
#include "format/obj.h"
#include "format/shape_json.h"
#include "run/log.h"

#include <limits.h>
#include <stdio.h>

enum {
    MESH_SPAN_METRES = 2048
};

bool level_file_is_geometry(const char *path) {
    return cli_path_ends(path, ".map") || cli_path_ends(path, ".obj");
}

/* `key` may be there already, with such settings as a grid's `cell`. This takes `parts`. */
static status merge(json_t *level, const char *key, json_t *parts, error *error) {
    json_t *given = json_object_get(level, key);
    size_t expected = json_object_size(parts) + json_object_size(given);
    bool clashes =
        given && (json_object_update(parts, given) || json_object_size(parts) < expected);
    json_put(level, key, parts);
    return clashes ? REFUSE(error, "level_file",
                            "it gives the level's \"%s\", so that may only add settings", key)
                   : STATUS_OK;
}

static status convert(json_t *level, const char *path, obj_options options, error *error) {
    if (!level_file_is_geometry(path))
        return REFUSE(error, "level_file", "expected a name that ends in .map or .obj");
    bool is_map = cli_path_ends(path, ".map");
    if (is_map && (json_object_get(level, "up") || json_object_get(level, "scale")))
        return REFUSE(
            error, "level_file",
            "\"up\" and \"scale\" are for .obj files; a map's size is its grid's \"cell\"");
    buffer text = {0};
    json_t *read = NULL;
    extent spread = {0};
    status status = cli_read_file(path, &text, error);
    if (!status)
        status = is_map ? moving_ai_read_map(&text, &read, error)
                        : obj_read(&text, options, &read, &spread, error);
    array_free(text);
    TRY(status);
    int32_t span = MAX(spread.max.x - spread.min.x, spread.max.y - spread.min.y);
    if (span > options.span_max / 4 && !json_object_get(level, "scale"))
        log_line("note: %s is %.15g across, and will be slow to bake; if it is in other units, "
                 "give a \"scale\" (--scale)",
                 path, (double)span / LENGTH_SCALE);
    return is_map ? merge(level, "grid", json_pack("{so}", "rows", read), error)
                  : merge(level, "mesh", read, error);
}

static status read_option(const json_t *level, const char *key, const shape *shape, void *value,
                          error *error) {
    const json_t *given = json_object_get(level, key);
    return given ? error_within(error, shape_read(given, (shape_home){0}, shape, value, error), key)
                 : STATUS_OK;
}

status level_file_inline(json_t *level, const char *beside, int64_t units_per_metre, error *error) {
    if (!json_object_get(level, "file"))
        return STATUS_OK;
    const char *file = json_text_at(level, "file");
    if (!file)
        return error_within(error, REFUSE(error, "wrong_type", "expected a file's name"), "file");
    int up = 0;
    int64_t scale = RATIO_ONE;
    TRY(read_option(level, "up", &level_up_shape, &up, error));
    TRY(read_option(level, "scale", &level_scale_shape, &scale, error));
    obj_options options = {up, (double)scale / RATIO_ONE,
                           units_per_metre * MESH_SPAN_METRES * LENGTH_SCALE / RATIO_ONE};
    const char *slash = beside && *file != '/' ? strrchr(beside, '/') : NULL;
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - beside) : 0,
             slash ? beside : "", file);
    status status = convert(level, path, options, error);
    if (status && beside)
        error_within(error, FAIL(error, status, error->code, "%.300s: %s", path, error->message),
                     "file");
    json_object_del(level, "file");
    json_object_del(level, "up");
    json_object_del(level, "scale");
    return status;
}

int64_t scenario_units_per_metre(const json_t *scenario) {
    double given = json_number_value(
        json_object_get(json_object_get(scenario, "settings"), "units_per_metre"));
    return given >= 0.001 && given <= 10000 ? round_whole(given * RATIO_ONE) : RATIO_ONE;
}

status cli_read_scenario(const char *path, json_t **out, error *error) {
    TRY(cli_read_json(path, out, error));
    status status = level_file_inline(json_object_get(*out, "level"), path,
                                      scenario_units_per_metre(*out), error);
    if (status) {
        json_decref(*out);
        *out = NULL;
    }
    return error_within(error, status, "level");
}
