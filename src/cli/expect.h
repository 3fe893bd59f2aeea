/* Expectations, for `run` and `fork`. */
#pragma once

#include "cli/cli.h"
#include "engine/tick/expectation.h"

/* Checks them against a world, and adds the results to its row, as `expectations`. */
status expect_check(host *host, const expectation_list *expectations, json_t *row, error *error);

/* Prints the row if `--json` was given, and else the results; writes `--junit`; and gives the exit
 * status. */
int expect_report(const arguments *arguments, const json_t *row);
/* The same for any array of `{name, passed, summary}`, but it prints no JSON. */
int expect_report_results(const arguments *arguments, const char *suite, const json_t *results);
