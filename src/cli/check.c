/* `muster check`: validates scenarios, and warns of likely mistakes. */
#include "cli/cli.h"
#include "cli/level_file.h"
#include "cli/warnings.h"
#include "host/scenario_file.h"

static status check_file(const char *path, const extensions *plugins, json_t *warnings,
                         error *error) {
    json_t *json;
    TRY(cli_read_scenario(path, &json, error));
    document read = {.extensions = plugins};
    scenario given;
    status status = scenario_read(json, &read, &given, error);
    if (!status)
        status = warnings_find(&given, plugins, warnings, error);
    document_free(&read);
    json_decref(json);
    return status;
}

static void print_findings(const char *path, const json_t *warnings) {
    size_t count = json_array_size(warnings);
    for (size_t i = 0; i < count; i++) {
        const json_t *warning = json_array_get(warnings, i);
        cli_print_line("%s: %s: warning: %s", path, json_text_at(warning, "pointer"),
                       json_text_at(warning, "detail"));
    }
    if (count)
        cli_print_line("%s: ok, with %zu warning%s", path, count, count == 1 ? "" : "s");
    else
        cli_print_line("%s: ok", path);
}

static int check(const arguments *given) {
    int exit_status = EXIT_SUCCESS;
    json_t *reports = json_array();
    EACH (path, given->operands) {
        error error;
        json_t *warnings = json_array(), *fault = json_null();
        if (check_file(*path, &given->plugins, warnings, &error)) {
            exit_status = cli_fail(*path, &error);
            fault = json_pack("{ss so so}", "code", error.code, "pointer", json_text(error.pointer),
                              "detail", json_text(error.message));
        } else if (!given->texts[FLAG_JSON]) {
            print_findings(*path, warnings);
        }
        json_array_append_new(reports,
                              json_pack("{so sb so so}", "file", json_text(*path), "valid",
                                        json_is_null(fault), "error", fault, "warnings", warnings));
    }
    if (given->texts[FLAG_JSON])
        cli_print_json(reports);
    json_decref(reports);
    return exit_status;
}

const subcommand check_command = {
    .name = "check",
    .operands = " SCENARIO...",
    .summary = "Validate scenarios, and warn of likely mistakes",
    .examples = "muster check fixtures/*.json",
    .flags = TAKES(PLUGIN) | TAKES(JSON),
    .fewest_operands = 1,
    .most_operands = UINT32_MAX,
    .run = check,
};
