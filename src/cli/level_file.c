#include "cli/level_file.h"

#include "bake/mesh_polygons.h"
#include "cli/settings.h"
#include "format/compressed.h"
#include "format/moving_ai.h"
#include "format/obj.h"
#include "format/shape_json.h"
#include "os/log.h"

#include <limits.h>
#include <stdio.h>

enum {
    MESH_SPAN_METRES = 2048
};

bool level_file_is_geometry(const char *path) {
    return cli_path_ends(path, ".map") || cli_path_ends(path, ".obj");
}

status level_file_refuse_name(const char *path, const char *endings, error *error) {
    buffer text = {0};
    bool compressed =
        !cli_read_file(path, &text, error) && compressed_refuse(buffer_bytes(&text), error);
    array_free(text);
    return compressed ? STATUS_BAD_INPUT
                      : REFUSE(error, "level_file", "expected a name that ends in %s", endings);
}

static bool is_empty(const json_t *json) {
    return !json || json_is_null(json) ||
           ((json_is_array(json) || json_is_object(json)) && !json_array_size(json) &&
            !json_object_size(json));
}

/* `key` may be there already, with such settings as a grid's `cell`. This takes `parts`. */
static status merge(json_t *level, const char *key, json_t *parts, error *error) {
    json_t *given = json_object_get(level, key), *value;
    bool clashes = !is_empty(given) && !json_is_object(given);
    const char *member;
    json_object_foreach (given, member, value) {
        if (json_object_get(parts, member))
            clashes |= !is_empty(value);
        else
            json_object_set(parts, member, value);
    }
    json_put(level, key, parts);
    return clashes ? REFUSE(error, "level_file",
                            "it gives the level's \"%s\", so that may only add settings", key)
                   : STATUS_OK;
}

/* This takes `mesh`. */
static status put_navmesh(json_t *level, json_t *mesh, error *error) {
    document home = {0};
    level_mesh read;
    status status = shape_read(mesh, document_home(&home), &level_mesh_shape, &read, error);
    json_decref(mesh);
    polygon_list polygons = status ? (polygon_list){0} : mesh_polygons(&read, &home.arena);
    if (!status && !is_empty(json_object_get(level, "polygons")))
        status =
            REFUSE(error, "level_file", "it gives the level's \"polygons\", so leave those out");
    if (!status && !polygons.count)
        status = REFUSE(error, "nothing_walkable",
                        "no face has any area as seen from above. Check which axis is \"up\" (y or "
                        "z; --up), and the \"scale\"");
    json_put(level, "polygons", shape_write(&level_polygons_shape, &polygons));
    document_free(&home);
    return status;
}

static status inline_obj(json_t *level, const char *path, buffer *text, const level_file *file,
                         int64_t units_per_metre, error *error) {
    obj_options options = {file->up, file->has_scale ? (double)file->scale / RATIO_ONE : 1,
                           units_per_metre * MESH_SPAN_METRES * LENGTH_SCALE / RATIO_ONE,
                           file->left_handed};
    json_t *mesh;
    extent spread;
    TRY(obj_read(text, options, &mesh, &spread, error));
    int32_t span = MAX(spread.max.x - spread.min.x, spread.max.y - spread.min.y);
    if (span > options.span_max / 4 && !file->has_scale)
        log_line("note: %s is %.15g across%s; if it is in other units, give a \"scale\" (--scale)",
                 path, (double)span / LENGTH_SCALE,
                 file->as_navmesh ? "" : ", and will be slow to bake");
    return file->as_navmesh ? put_navmesh(level, mesh, error) : merge(level, "mesh", mesh, error);
}

static status inline_map(json_t *level, buffer *text, const level_spec *options, error *error) {
    if (level_option_given(options))
        return REFUSE(error, "level_file",
                      "\"%s\" is for .obj files; a map's size is its grid's \"cell\"",
                      level_option_given(options));
    json_t *rows;
    TRY(moving_ai_read_map(text, &rows, error));
    return merge(level, "grid", json_pack("{so}", "rows", rows), error);
}

static status convert(json_t *level, const char *path, const level_spec *options,
                      int64_t units_per_metre, error *error) {
    if (!level_file_is_geometry(path))
        return level_file_refuse_name(path, ".map or .obj", error);
    buffer text = {0};
    status status = cli_read_file(path, &text, error);
    if (!status)
        status = cli_path_ends(path, ".map")
                     ? inline_map(level, &text, options, error)
                     : inline_obj(level, path, &text, &options->file, units_per_metre, error);
    array_free(text);
    return status;
}

/* Reads the file's options, and takes them out of the level. */
static status take_options(json_t *level, level_spec *out, error *error) {
    json_t *options = json_object();
    for (const field *option = level_options_shape.fields; option->name; option++) {
        if (json_object_get(level, option->name))
            json_object_set(options, option->name, json_object_get(level, option->name));
        json_object_del(level, option->name);
    }
    status status = shape_read(options, (shape_home){0}, &level_options_shape, out, error);
    json_decref(options);
    return status;
}

status level_file_inline(json_t *level, const char *beside, int64_t units_per_metre, error *error) {
    if (!json_given(level, "file"))
        return STATUS_OK;
    const char *file = json_text_at(level, "file");
    if (!file)
        return error_within(error, REFUSE(error, "wrong_type", "expected a file's name"), "file");
    level_spec options;
    TRY(take_options(level, &options, error));
    const char *slash = beside && *file != '/' ? strrchr(beside, '/') : NULL;
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - beside) : 0,
             slash ? beside : "", file);
    status status = convert(level, path, &options, units_per_metre, error);
    if (status && beside)
        error_within(error, FAIL(error, status, error->code, "%.300s: %s", path, error->message),
                     "file");
    json_object_del(level, "file");
    return status;
}

int64_t scenario_units_per_metre(const json_t *scenario) {
    double given = json_number_value(
        json_object_get(json_object_get(scenario, "settings"), "units_per_metre"));
    return given >= 0.001 && given <= 10000 ? round_whole(given * RATIO_ONE) : RATIO_ONE;
}

status cli_vary_scenario(const char *path, const json_t *settings, json_t **scenario,
                         error *error) {
    TRY(settings_apply(settings, scenario, error));
    return error_within(error,
                        level_file_inline(json_object_get(*scenario, "level"), path,
                                          scenario_units_per_metre(*scenario), error),
                        "level");
}

status cli_read_scenario(const char *path, json_t **out, error *error) {
    TRY(cli_read_json(path, out, error));
    status status = cli_vary_scenario(path, NULL, out, error);
    if (status) {
        json_decref(*out);
        *out = NULL;
    }
    return status;
}
