/* `muster level`: bakes a level, and reports, draws or converts it. */
#include "bake/bake.h"
#include "cli/cli.h"
#include "cli/level_file.h"
#include "cli/level_problems.h"
#include "format/shape_json.h"
#include "os/log.h"
#include "report/level_picture.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    PICTURED_PATHS = 6,
    ISLANDS_SHOWN = 10,
};

typedef struct {
    const arguments *given;
    const char *blamed; /* the file that a failure is in, if any */
    json_t *json;       /* the level, inlined */
    int64_t units_per_metre;
    document home;
    level_spec spec;
    level_settings settings;
    level *level;
    path_problems problems;
} level_inspection;

/* The flags stand for the level's own keys. */
static status take_flags(const arguments *given, json_t *level, error *error) {
    const char *up = given->texts[FLAG_UP], *scale = given->texts[FLAG_SCALE];
    if (up)
        json_put(level, "up", json_text(up));
    if (given->texts[FLAG_LEFT_HANDED])
        json_put(level, "left_handed", json_true());
    if (given->texts[FLAG_AS_NAVMESH])
        json_put(level, "as_navmesh", json_true());
    json_t *number = NULL;
    if (scale && json_parse((bytes){(const uint8_t *)scale, strlen(scale)}, &number, error))
        return REFUSE(error, "usage", "--scale: expected a number such as 0.01, got \"%s\"", scale);
    if (scale)
        json_put(level, "scale", number);
    return STATUS_OK;
}

static status read_spec(level_inspection *inspection, const char *beside, error *error) {
    if (json_is_object(inspection->json))
        TRY(take_flags(inspection->given, inspection->json, error));
    TRY(level_file_inline(inspection->json, beside, inspection->units_per_metre, error));
    TRY(shape_read(inspection->json, document_home(&inspection->home), &level_shape,
                   &inspection->spec, error));
    inspection->settings = level_settings_of(&inspection->spec, inspection->units_per_metre);
    return STATUS_OK;
}

static status read_level(level_inspection *inspection, error *error) {
    const char *path = inspection->blamed = inspection->given->operands.items[0];
    if (level_file_is_geometry(path)) {
        inspection->json = json_pack("{so}", "file", json_string_nocheck(path));
        return read_spec(inspection, NULL, error);
    }
    if (!cli_path_ends(path, ".json") && strcmp(path, "-") != 0)
        return level_file_refuse_name(path, ".map, .obj or .json", error);
    json_t *whole;
    TRY(cli_read_json(path, &whole, error));
    bool is_scenario = json_object_get(whole, "muster") || json_object_get(whole, "level");
    inspection->json = json_incref(is_scenario ? json_given(whole, "level") : whole);
    inspection->units_per_metre = scenario_units_per_metre(whole);
    json_decref(whole);
    if (!inspection->json)
        return REFUSE(error, "missing_key", "this scenario has no \"level\"");
    status status = read_spec(inspection, path, error);
    return is_scenario ? error_within(error, status, "level") : status;
}

static status read_problems(level_inspection *inspection, error *error) {
    if (!inspection->given->texts[FLAG_SCEN])
        return STATUS_OK;
    if (!inspection->spec.grid)
        return REFUSE(error, "usage", "--scen needs a level with a grid, such as a .map file");
    buffer text = {0};
    status status =
        cli_read_file(inspection->blamed = inspection->given->texts[FLAG_SCEN], &text, error);
    if (!status)
        status = moving_ai_read_problems(&text, &inspection->settings.grid, &inspection->problems,
                                         error);
    array_free(text);
    EACH (problem, inspection->problems) {
        if (!problem->other_size)
            continue;
        log_line("note: %s: line %d is for a map of another size", inspection->blamed,
                 problem->line);
        break;
    }
    return status;
}

static status bake(level_inspection *inspection, error *error) {
    arena scratch = {0};
    sector_list sectors;
    inspection->blamed = inspection->given->operands.items[0];
    inspection->level = level_create(&inspection->spec, inspection->units_per_metre);
    status status = bake_sectors(&(bake_request){&inspection->spec, inspection->units_per_metre},
                                 &scratch, &sectors, error);
    const char *refusal = status ? NULL : level_set_sectors(inspection->level, &sectors);
    arena_free(&scratch);
    return refusal ? REFUSE(error, "bad_level", "%s", refusal) : status;
}

/* The paths are spread through the list, which runs from short to long. */
static status draw(level_inspection *inspection, buffer *out, error *error) {
    path paths[PICTURED_PATHS] = {0};
    uint32_t count = MIN(inspection->problems.count, PICTURED_PATHS);
    for (uint32_t i = 0; i < count; i++)
        problem_solve(
            inspection->level,
            &inspection->problems.items[(uint64_t)(i + 1) * inspection->problems.count / count - 1],
            &paths[i]);
    const char *file = inspection->given->operands.items[0], *slash = strrchr(file, '/');
    level_picture picture = {
        slash ? slash + 1 : file, inspection->level, &inspection->settings, {paths, count}};
    status status = level_picture_draw(&picture, out, error);
    for (uint32_t i = 0; i < count; i++)
        array_free(paths[i]);
    return status;
}

static status write_output(level_inspection *inspection, const char *path, error *error) {
    buffer text = {0};
    status status = STATUS_OK;
    inspection->blamed = NULL;
    if (cli_path_ends(path, ".svg"))
        status = draw(inspection, &text, error);
    else
        json_print(&text, inspection->json,
                   !inspection->spec.mesh && !inspection->spec.polygons.count);
    array_push(text, '\n');
    if (!status)
        status = cli_write_file(path, buffer_bytes(&text), error);
    if (!status && text.count > JSON_MAX_BYTES && cli_path_ends(path, ".json"))
        log_line("note: %s is past the 16 MiB that a daemon takes", path);
    array_free(text);
    return status;
}

static void print_bounds(const char *label, const json_t *part) {
    double b[6];
    if (json_unpack(json_object_get(part, "bounds"), "{s[FFF] s[FFF]}", "min", b, b + 1, b + 2,
                    "max", b + 3, b + 4, b + 5) == 0)
        cli_print_line("%s (%.15g, %.15g, %.15g) to (%.15g, %.15g, %.15g)", label, b[0], b[1], b[2],
                       b[3], b[4], b[5]);
}

static void print_islands(const json_t *islands) {
    size_t count = json_array_size(islands);
    cli_print_line("islands: %zu%s", count, count > 1 ? ", with no path between them" : "");
    for (size_t i = 0; count > 1 && i < MIN(count, ISLANDS_SHOWN); i++) {
        const json_t *island = json_array_get(islands, i);
        char label[64];
        snprintf(label, sizeof label, "  area %.1f, from",
                 json_number_value(json_object_get(island, "walkable_area")));
        print_bounds(label, island);
    }
    if (count > ISLANDS_SHOWN)
        cli_print_line("  and %zu more, which --json lists", count - ISLANDS_SHOWN);
}

static void print_summary(const char *file, const json_t *summary) {
    const json_t *cover = json_object_get(summary, "cover");
    cli_print_line(
        "%s: %" PRId64 " sector%s, %" PRId64 " polygon%s, walkable area %.1f", file,
        json_integer_at(summary, "sectors"), json_integer_at(summary, "sectors") == 1 ? "" : "s",
        json_integer_at(summary, "polygons"), json_integer_at(summary, "polygons") == 1 ? "" : "s",
        json_number_value(json_object_get(summary, "walkable_area")));
    print_bounds("bounds:", summary);
    print_islands(json_object_get(summary, "islands"));
    cli_print_line("cover: %" PRId64 " points, %" PRId64 " low and %" PRId64 " high",
                   json_integer_at(cover, "points"), json_integer_at(cover, "low"),
                   json_integer_at(cover, "high"));
    const json_t *navmeshes = json_object_get(summary, "navmeshes");
    for (size_t i = 0; json_array_size(navmeshes) > 1 && i < json_array_size(navmeshes); i++) {
        const json_t *each = json_array_get(navmeshes, i);
        cli_print_line("navmesh %s: polygons %" PRId64 ", walkable area %.1f, islands %zu",
                       json_text_at(each, "name"), json_integer_at(each, "polygons"),
                       json_number_value(json_object_get(each, "walkable_area")),
                       json_array_size(json_object_get(each, "islands")));
    }
}

static status inspect(level_inspection *inspection, error *error) {
    const arguments *given = inspection->given;
    const char *output = given->texts[FLAG_OUTPUT];
    if (output && !cli_path_ends(output, ".svg") && !cli_path_ends(output, ".json"))
        return REFUSE(error, "usage", "-o: expected a name that ends in .svg or .json, got \"%s\"",
                      output);
    TRY(read_level(inspection, error));
    TRY(read_problems(inspection, error));
    TRY(bake(inspection, error));
    if (output)
        TRY(write_output(inspection, output, error));
    json_t *summary = level_summary(inspection->level, &inspection->settings);
    if (!given->texts[FLAG_JSON])
        print_summary(given->operands.items[0], summary);
    if (given->texts[FLAG_SCEN])
        problems_report(inspection->level, &inspection->problems,
                        given->texts[FLAG_JSON] ? summary : NULL);
    else if (given->texts[FLAG_JSON])
        cli_print_json(summary);
    json_decref(summary);
    return STATUS_OK;
}

static int run(const arguments *given) {
    level_inspection inspection = {given, .units_per_metre = RATIO_ONE};
    error cause;
    int exit_status =
        inspect(&inspection, &cause) ? cli_fail(inspection.blamed, &cause) : EXIT_SUCCESS;
    level_destroy(inspection.level);
    array_free(inspection.problems);
    document_free(&inspection.home);
    json_decref(inspection.json);
    return exit_status;
}

const subcommand level_command = {
    .name = "level",
    .operands = " FILE",
    .summary =
        "Bake a .map, an .obj or a scenario's level; -o draws it (.svg) or inlines it (.json)",
    .examples = "muster level arena.map --scen arena.map.scen -o arena.svg\n"
                "muster level dungeon.obj --up y -o dungeon.svg\n"
                "muster level navmesh.obj --as-navmesh -o level.json",
    .flags = TAKES(UP) | TAKES(SCALE) | TAKES(LEFT_HANDED) | TAKES(AS_NAVMESH) | TAKES(SCEN) |
             TAKES(OUTPUT) | TAKES(JSON),
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
