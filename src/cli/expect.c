#include "cli/expect.h"

#include "history/checks/expectations.h"

status expect_check(host *host, const expectation_list *expectations, json_t *row, error *error) {
    database *db;
    json_t *results;
    TRY(store_borrow_reader(host_store(host), &db, error));
    status status = expectations_check(db, json_integer_at(row, "id"), expectations,
                                       host_extensions(host), &results, error);
    store_return_reader(host_store(host), db);
    if (!status && expectations->count)
        json_object_set(row, "expectations", results);
    if (!status)
        json_decref(results);
    return status;
}

int expect_report_results(const arguments *given, const char *suite, const json_t *results) {
    size_t count = json_array_size(results), failed = 0;
    junit_case *cases = memory_take(count, sizeof *cases);
    for (size_t i = 0; i < count; i++) {
        const json_t *result = json_array_get(results, i);
        bool passed = json_is_true(json_object_get(result, "passed"));
        cases[i] = (junit_case){json_text_at(result, "name"),
                                passed ? NULL : json_text_at(result, "summary"), false};
        failed += !passed;
        if (!given->texts[FLAG_JSON])
            cli_print_line("%s %s: %s", passed ? "PASS" : "FAIL", cases[i].name,
                           json_text_at(result, "summary"));
    }
    error error;
    status status = cli_write_junit(given, suite, cases, count, &error);
    free(cases);
    return status ? cli_fail(NULL, &error) : failed ? EXIT_DIFFERS : EXIT_SUCCESS;
}

int expect_report(const arguments *given, const json_t *row) {
    if (given->texts[FLAG_JSON])
        cli_print_json(row);
    return expect_report_results(given,
                                 json_text_at(row, "name") ? json_text_at(row, "name") : "muster",
                                 json_object_get(row, "expectations"));
}
