/* `muster compare`: where two worlds first decided differently, and their figures side by side. */
#include "history/checks/compare.h"
#include "cli/reader.h"
#include "history/lists/list.h"

#include <inttypes.h>

static void print_event(const char *label, const json_t *event) {
    static const char *const parts[] = {"type",   "unit",   "command", "target", "location",
                                        "result", "reason", "object",  "squad",  "intent"};
    buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const json_t *part = json_object_get(event, parts[i]);
        if (json_is_string(part) || json_is_array(part))
            array_push(text, ' ');
        if (json_is_string(part))
            put_raw(&text, json_string_value(part), json_string_length(part));
        else if (json_is_array(part))
            json_print(&text, part, false);
    }
    if (text.count)
        cli_print_line("  %s:%.*s", label, (int)text.count, (const char *)text.items);
    else
        cli_print_line("  %s: nothing more on that tick", label);
    array_free(text);
}

void cli_print_difference(const json_t *difference, const char *a, const char *b) {
    if (json_is_null(difference)) {
        cli_print_line("no decision differs");
        return;
    }
    cli_print_line("the first decision that differs is on tick %" PRId64 ":",
                   json_integer_at(difference, "tick"));
    print_event(a, json_object_get(difference, "a"));
    print_event(b, json_object_get(difference, "b"));
}

static void print_figure(const char *label, const char *key, const json_t *a, const json_t *b) {
    cli_print_line("  %-20s %12.10g %12.10g", label, json_number_value(json_object_get(a, key)),
                   json_number_value(json_object_get(b, key)));
}

static void print_findings(const json_t *findings, const char *key) {
    const json_t *list = json_object_get(findings, key);
    for (size_t i = 0; i < json_array_size(list); i++)
        cli_print_line("%s: %s: %s", key, json_text_at(json_array_get(list, i), "kind"),
                       json_text_at(json_array_get(list, i), "summary"));
}

void cli_print_totals(const json_t *comparison, const char *a_label, const char *b_label) {
    const json_t *a = json_object_get(comparison, "a"), *b = json_object_get(comparison, "b");
    const json_t *a_outcomes = json_object_get(a, "outcomes"),
                 *b_outcomes = json_object_get(b, "outcomes");
    cli_print_line("from tick %-12" PRId64 " %12s %12s", json_integer_at(comparison, "from"),
                   a_label, b_label);
    print_figure("world", "world_id", a, b);
    print_figure("last tick", "to", a, b);
    print_figure("idle share", "idle_share", a, b);
    print_figure("switches", "switches", a, b);
    print_figure("claims", "claims", a, b);
    print_figure("changes of intent", "intent_changes", a, b);
    print_figure("commands succeeded", "succeeded", a_outcomes, b_outcomes);
    print_figure("commands failed", "failed", a_outcomes, b_outcomes);
    print_figure("commands canceled", "canceled", a_outcomes, b_outcomes);
    print_findings(json_object_get(comparison, "findings"), "new");
    print_findings(json_object_get(comparison, "findings"), "gone");
    print_findings(json_object_get(comparison, "findings"), "unknown");
}

static void print_comparison(const json_t *comparison) {
    cli_print_difference(json_object_get(comparison, "first_difference"), "a", "b");
    if (json_text_at(comparison, "note"))
        cli_print_line("%s", json_text_at(comparison, "note"));
    cli_print_totals(comparison, "a", "b");
}

static int compare(const arguments *given) {
    cell a, b;
    database *db;
    json_t *comparison;
    error error;
    if (parameter_read((parameter){"A", given->operands.items[0]}, &whole_shape, NULL, &a,
                       &error) ||
        parameter_read((parameter){"B", given->operands.items[1]}, &whole_shape, NULL, &b,
                       &error) ||
        reader_open(given, (reader_scope){{a.integer, b.integer}}, &db, &error))
        return cli_fail(NULL, &error);
    status status =
        history_compare(db, &(compare_request){a.integer, b.integer}, &comparison, &error);
    database_close(db);
    if (status)
        return cli_fail(NULL, &error);
    (given->texts[FLAG_JSON] ? cli_print_json : print_comparison)(comparison);
    json_decref(comparison);
    return EXIT_SUCCESS;
}

const subcommand compare_command = {
    .name = "compare",
    .operands = " A B",
    .summary = "Compare two worlds, given by their ids",
    .examples = "muster compare --db x.db 1 2",
    .flags = TAKES(PLUGIN) | TAKES(DB) | TAKES(JSON),
    .fewest_operands = 2,
    .most_operands = 2,
    .run = compare,
};
