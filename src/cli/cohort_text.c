#include "cli/cohort_text.h"

#include "cli/settings.h"
#include "report/cohort_table.h"

#include <inttypes.h>

enum {
    PROBLEMS_SHOWN = 20,
    WIDTH_MAX = 40,
};

static const char *const columns[] = {"cohort", "value", "interval", "seen", "change", "mark"};
typedef struct {
    size_t of[COUNT_OF(columns)];
} widths;

static void measure(const json_t *sections, widths *widest) {
    const json_t *section, *row;
    size_t i, k;
    json_array_foreach (sections, i, section)
        json_array_foreach (json_object_get(section, "rows"), k, row)
            for (size_t c = 0; c < COUNT_OF(columns); c++)
                widest->of[c] =
                    MAX(widest->of[c],
                        MIN(json_string_length(json_object_get(row, columns[c])), WIDTH_MAX));
}

static void print_rows(const json_t *section, const widths *widest) {
    const json_t *row;
    size_t i;
    json_array_foreach (json_object_get(section, "rows"), i, row) {
        buffer line = {0};
        for (size_t c = 0, end = 0; c < COUNT_OF(columns); c++) {
            const json_t *text = json_object_get(row, columns[c]);
            while (json_string_length(text) && line.count < end + 2)
                array_push(line, ' ');
            if (json_string_length(text))
                put_raw(&line, json_string_value(text), json_string_length(text));
            end = MAX(end + (widest->of[c] ? widest->of[c] + 2 : 0), line.count);
        }
        cli_print_line("%.*s", (int)line.count, (const char *)line.items);
        array_free(line);
    }
}

static void print_cohorts(const json_t *cohorts) {
    const json_t *each;
    size_t i;
    json_array_foreach (json_object_get(cohorts, "items"), i, each) {
        json_t *name = settings_describe(json_object_get(each, "labels"));
        int64_t worlds = json_integer_at(each, "worlds"),
                open = json_integer_at(each, "unfinished");
        json_t *unfinished = json_sprintf(" (%" PRId64 " unfinished)", open);
        cli_print_line("%s: %" PRId64 " world%s%s, %.3g hours%s", json_string_value(name), worlds,
                       worlds == 1 ? "" : "s", open ? json_string_value(unfinished) : "",
                       json_number_value(json_object_get(each, "hours")),
                       json_is_true(json_object_get(each, "baseline")) ? ", the baseline"
                       : json_is_true(json_object_get(each, "paired")) ? ", paired by seed"
                                                                       : "");
        if (json_integer_at(each, "matches") < worlds)
            cli_print_line("  Some share a seed or a recording, so they count as %" PRId64 ".",
                           json_integer_at(each, "matches"));
        if (json_integer_at(each, "begun_late"))
            cli_print_line("  Of its matches, %" PRId64 " lack their first ticks.",
                           json_integer_at(each, "begun_late"));
        json_decref(name);
        json_decref(unfinished);
    }
    if (json_integer_at(cohorts, "unlabelled"))
        cli_print_line("worlds that lack the label, and are left out: %" PRId64,
                       json_integer_at(cohorts, "unlabelled"));
}

static void print_problem(const json_t *problem, const widths *widest) {
    const json_t *worst = json_object_get(problem, "worst");
    const char *session = json_text_at(problem, "session");
    cli_print_line("%s %s%s%s", json_text_at(problem, "key"), json_text_at(problem, "kind"),
                   session ? ", session " : "", session ? session : "");
    print_rows(problem, widest);
    cli_print_line("  Worst in world %" PRId64 " at tick %" PRId64 ": %s",
                   json_integer_at(worst, "world_id"), json_integer_at(worst, "worst_tick"),
                   json_text_at(worst, "summary"));
    if (json_text_at(problem, "setting"))
        cli_print_line("  Look at %s.", json_text_at(problem, "setting"));
}

void cohort_text_print(const json_t *cohorts) {
    json_t *table = cohort_table(cohorts);
    const json_t *figures = json_object_get(table, "figures"),
                 *problems = json_object_get(table, "problems"), *each;
    widths of_figures = {0}, of_problems = {0};
    size_t i, count = json_array_size(problems);
    measure(figures, &of_figures);
    measure(problems, &of_problems);
    print_cohorts(cohorts);
    puts("\nFigures, with 95% intervals and the change from the baseline");
    json_array_foreach (figures, i, each) {
        const char *better = json_text_at(each, "better");
        cli_print_line("%s%s%s%s", json_text_at(each, "title"), better ? " (" : "",
                       better ? better : "", better ? " is better)" : "");
        print_rows(each, &of_figures);
        if (json_text_at(each, "missing"))
            cli_print_line("  Where there is none, %s.", json_text_at(each, "missing"));
    }
    puts(count ? "\nProblems, as harm per hour played" : "\nNo problems were found");
    for (i = 0; i < MIN(count, PROBLEMS_SHOWN); i++)
        print_problem(json_array_get(problems, i), &of_problems);
    if (count > PROBLEMS_SHOWN)
        puts("There are more, which --json and `muster problems` give.");
    json_decref(table);
}
