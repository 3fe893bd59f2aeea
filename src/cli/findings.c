/* `muster findings`: every row of the list of that name. */
#include "cli/pruned_notes.h"
#include "cli/reader.h"
#include "history/lists/pruned.h"
#include "history/lists/subjects.h"

#include <inttypes.h>

typedef struct {
    arena arena;
    ARRAY(parameter) all;
} parameters;

static const struct {
    flag_id flag;
    const char *parameter;
} filters[] = {
    {FLAG_WORLD, "world_id"}, {FLAG_SESSION, "session_id"}, {FLAG_KIND, "kind"},
    {FLAG_UNIT, "unit"},      {FLAG_TARGET, "target"},      {FLAG_FROM, "from"},
    {FLAG_TO, "to"},          {FLAG_SINCE, "since"},        {FLAG_UNTIL, "until"},
    {FLAG_AT, "at"},
};

static status gather(const arguments *given, parameters *out, error *error) {
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        if (given->texts[filters[i].flag])
            array_push(out->all, (parameter){filters[i].parameter, given->texts[filters[i].flag]});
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

static status read_all(const arguments *given, database *db, json_t *page, error *error) {
    json_t *items = json_object_get(page, "items"), *cuts = NULL;
    parameters asked = {0};
    list_query query = {0};
    status status = gather(given, &asked, error);
    if (!status)
        status = list_parse(db, list_find("findings"),
                            (parameter_list){asked.all.items, asked.all.count}, &query, error);
    if (!status)
        status = subjects_check_list(db, &query, error);
    if (!status && !(status = pruned_ahead(db, &query, &cuts, error)))
        cli_note_pruned(given, db);
    pruned_put(page, cuts);
    while (!status && !query.ended)
        status = list_read(db, &query, PAGE_MAX, items, error);
    if (!status && !json_array_size(items) && !query.world) /* "no findings" is a verdict */
        status = subjects_check_some_world(db, &query, error);
    list_query_free(&query);
    array_free(asked.all);
    arena_free(&asked.arena);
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
    cli_print_line("  %s", text_at(row, "hint"));
}

static int findings(const arguments *given) {
    database *db;
    error error;
    if (reader_open(given, reader_scope_given(given), &db, &error))
        return cli_fail(NULL, &error);
    json_t *items = json_array(), *page = json_pack("{so sn}", "items", items, "next");
    status status = read_all(given, db, page, &error);
    database_close(db);
    if (!status && given->texts[FLAG_JSON])
        cli_print_json(page);
    else if (!status && !json_array_size(items))
        cli_print_line("no findings");
    else if (!status)
        for (size_t i = 0; i < json_array_size(items); i++)
            print_finding(json_array_get(items, i));
    json_decref(page);
    return status ? cli_fail(NULL, &error) : EXIT_SUCCESS;
}

const subcommand findings_command = {
    .name = "findings",
    .operands = "",
    .summary = "Find the trouble in a recording, most harmful first",
    .examples = "muster findings --db x.db --world 1 --thresholds idle_unit.seconds=5\n"
                "muster findings --db x.db --kind flip_flop --json",
    .flags = TAKES(PLUGIN) | TAKES(DB) | TAKES(WORLD) | TAKES(SESSION) | TAKES(KIND) | TAKES(UNIT) |
             TAKES(TARGET) | TAKES(FROM) | TAKES(TO) | TAKES(SINCE) | TAKES(UNTIL) | TAKES(AT) |
             TAKES(THRESHOLDS) | TAKES(JSON),
    .run = findings,
};
