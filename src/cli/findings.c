/* `muster findings`: every row of the list of that name. And `muster problems`: the same, by cause.
 */
#include "cli/pruned_notes.h"
#include "cli/reader.h"
#include "cli/world_flags.h"
#include "format/shape_json.h"
#include "history/findings/problems.h"
#include "history/inspection/audit_rules.h"
#include "history/lists/pruned.h"
#include "history/lists/subjects.h"

#include <inttypes.h>

enum {
    UNITS_SHOWN = 5
};

static const flag_parameter filters[] = {
    {FLAG_WORLD, "world_id"},
    {FLAG_SESSION, "session_id"},
    {FLAG_KIND, "kind"},
    {FLAG_UNIT, "unit"},
    {FLAG_TARGET, "target"},
    {FLAG_FROM, "from"},
    {FLAG_TO, "to"},
    {FLAG_AT, "at"},
    {0},
};

static status gather(const arguments *given, flag_parameters *out, error *error) {
    TRY(world_flags_gather(given, filters, out, error));
    for (const char *next = given->texts[FLAG_THRESHOLDS]; next;) {
        size_t length = strcspn(next, ",");
        char *key = arena_text(&out->arena, next, length), *value = strchr(key, '=');
        if (!value || !memchr(key, '.', (size_t)(value - key)))
            return REFUSE(error, "usage",
                          "--thresholds: expected KIND.NAME=NUMBER, such as flip_flop.switches=6, "
                          "got \"%.128s\"",
                          key);
        *value++ = '\0';
        array_push(out->all, (parameter){key, value});
        next = next[length] ? next + length + 1 : NULL;
    }
    return STATUS_OK;
}

static status read_audit(const char *path, document *home, audit *out, error *error) {
    json_t *json;
    TRY(cli_read_json(path, &json, error));
    bool inner = json_object_get(json, "muster") || json_object_get(json, "audit");
    const json_t *own = inner ? json_object_get(json, "audit") : json;
    status status =
        own ? shape_read(own, document_home(home), &audit_shape, out, error) : STATUS_OK;
    if (!status)
        status = audit_validate(out, error);
    json_decref(json);
    return inner ? error_within(error, status, "audit") : status;
}

static status list_findings(database *db, list_query *query, json_t **out, error *error) {
    json_t *items = json_array();
    status status = STATUS_OK;
    while (!status && !query->ended)
        status = list_read(db, query, PAGE_MAX, items, error);
    return history_give(status, json_pack("{so sn}", "items", items, "next"), out);
}

typedef struct {
    const char *noun;
    status (*read)(database *, list_query *, json_t **, error *);
    void (*print)(const json_t *item);
} grouping;

static status read_all(const arguments *given, const grouping *as, const audit *own, database *db,
                       json_t **page, error *error) {
    json_t *cuts = NULL;
    flag_parameters asked = {0};
    list_query query = {0};
    status status = gather(given, &asked, error);
    if (!status)
        status = list_parse(db, list_find("findings"), flag_parameters_list(&asked), &query, error);
    query.audit = own;
    if (!status)
        status = subjects_check_list(db, &query, error);
    if (!status && !(status = pruned_ahead(db, &query, &cuts, error)))
        cli_note_pruned(given, db);
    if (!status && !(status = as->read(db, &query, page, error)))
        pruned_put(*page, json_incref(cuts));
    /* "No findings" is a verdict. */
    if (!status && !json_array_size(json_object_get(*page, "items")) && !query.world)
        status = subjects_check_some_world(db, &query, error);
    json_decref(cuts);
    list_query_free(&query);
    flag_parameters_free(&asked);
    return status;
}

static status read_store(const arguments *given, const grouping *as, const audit *own,
                         json_t **page, error *error) {
    database *db;
    TRY(reader_open(given, reader_scope_given(given), &db, error));
    status status = read_all(given, as, own, db, page, error);
    database_close(db);
    return status;
}

static const char *text_at(const json_t *row, const char *key) {
    const char *text = json_string_value(json_object_get(row, key));
    return text ? text : "";
}

static void print_finding(const json_t *row) {
    cli_print_line("%s (%s, harm %.1f): %s", text_at(row, "kind"), text_at(row, "severity"),
                   json_number_value(json_object_get(row, "harm")), text_at(row, "summary"));
    const char *session = text_at(row, "session");
    cli_print_line("  world %" PRId64 "%s%s, ticks %" PRId64 " to %" PRId64
                   ", worst at tick %" PRId64 " (%s)",
                   json_integer_at(row, "world_id"), *session ? ", session " : "", session,
                   json_integer_at(row, "start_tick"), json_integer_at(row, "end_tick"),
                   json_integer_at(row, "worst_tick"), text_at(row, "worst_at"));
    cli_print_line("  Look at %s. %s", text_at(row, "setting"), text_at(row, "hint"));
}

static void put_count(buffer *line, int64_t count, const char *noun) {
    char text[64];
    int length = snprintf(text, sizeof text, "%s%" PRId64 " %s%s", line->count ? ", " : "", count,
                          noun, count == 1 ? "" : "s");
    put_raw(line, text, (size_t)length);
}

static void put_part(buffer *line, const char *before, const char *text) {
    if (*text) {
        put_raw(line, before, strlen(before));
        put_raw(line, text, strlen(text));
    }
}

static void print_problem(const json_t *problem) {
    const json_t *worst = json_array_get(json_object_get(problem, "worst"), 0),
                 *units = json_object_get(problem, "units");
    buffer line = {0};
    put_part(&line, "", text_at(problem, "kind"));
    put_part(&line, ", ", text_at(problem, "reason"));
    put_part(&line, ", session ", text_at(problem, "session"));
    put_part(&line, ", batch ", text_at(problem, "batch"));
    put_part(&line, ", command ", text_at(problem, "command"));
    cli_print_line("%s %.*s (%s, harm %.1f)", text_at(problem, "key"), (int)line.count,
                   (const char *)line.items, text_at(problem, "severity"),
                   json_number_value(json_object_get(problem, "harm")));
    line.count = 0;
    put_count(&line, json_integer_at(problem, "episodes"), "episode");
    put_count(&line, json_integer_at(problem, "world_count"), "world");
    if (json_array_size(units))
        put_count(&line, json_integer_at(problem, "unit_count"), "unit");
    for (size_t i = 0; i < MIN(json_array_size(units), UNITS_SHOWN); i++)
        put_part(&line, i ? ", " : ": ", json_string_value(json_array_get(units, i)));
    cli_print_line("  %.*s%s", (int)line.count, (const char *)line.items,
                   json_array_size(units) > UNITS_SHOWN ? " and more" : "");
    cli_print_line("  Worst in world %" PRId64 " at tick %" PRId64 ": %s",
                   json_integer_at(worst, "world_id"), json_integer_at(worst, "worst_tick"),
                   text_at(worst, "summary"));
    cli_print_line("  Look at %s. %s", text_at(problem, "setting"), text_at(problem, "hint"));
    array_free(line);
}

static int show(const arguments *given, const grouping *as) {
    const char *path = given->texts[FLAG_AUDIT];
    document home = {0};
    audit own = {0};
    json_t *page = NULL;
    error error;
    int exit_status = EXIT_SUCCESS;
    if (path && read_audit(path, &home, &own, &error))
        exit_status = cli_fail(path, &error);
    else if (read_store(given, as, path ? &own : NULL, &page, &error))
        exit_status = cli_fail(NULL, &error);
    const json_t *items = json_object_get(page, "items");
    if (!exit_status && given->texts[FLAG_JSON])
        cli_print_json(page);
    else if (!exit_status && !json_array_size(items))
        cli_print_line("no %s", as->noun);
    else if (!exit_status)
        for (size_t i = 0; i < json_array_size(items); i++)
            as->print(json_array_get(items, i));
    json_decref(page);
    document_free(&home);
    return exit_status;
}

static int findings(const arguments *given) {
    return show(given, &(grouping){"findings", list_findings, print_finding});
}

static int problems(const arguments *given) {
    return show(given, &(grouping){"problems", problems_read, print_problem});
}

#define FILTER_FLAGS                                                                               \
    (TAKES(PLUGIN) | TAKES(DB) | TAKES(WORLD) | TAKES(SESSION) | TAKES(KIND) | TAKES(UNIT) |       \
     TAKES(TARGET) | TAKES(FROM) | TAKES(TO) | TAKES_WORLD_FILTERS | TAKES(AT) |                   \
     TAKES(THRESHOLDS) | TAKES(AUDIT) | TAKES(JSON))

const subcommand findings_command = {
    .name = "findings",
    .operands = "",
    .summary = "Find the trouble in a recording, most harmful first",
    .examples = "muster findings --db x.db --world 1 --thresholds idle_unit.seconds=5\n"
                "muster findings --db x.db --kind flip_flop --json",
    .flags = FILTER_FLAGS,
    .run = findings,
};

const subcommand problems_command = {
    .name = "problems",
    .operands = "",
    .summary = "Group the trouble in a recording by its cause, most harmful first",
    .examples = "muster problems --db x.db\n"
                "muster problems --db x.db --world 1 --audit our-checks.json",
    .flags = FILTER_FLAGS,
    .run = problems,
};
