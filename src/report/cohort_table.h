/* Cohorts laid out for people, a figure at a time. The page and the command line both show this. */
#pragma once

#include "format/json_text.h"

/* From cohorts_read's answer: `{figures, problems}`.
 *
 * A figure has `title`, `better`, `missing`, and a row for each cohort: `cohort`, `value`,
 * `interval`, `change`, `mark`, `settled`, `word`, and where its interval falls in the figure's
 * range, as percentages: `from`, `width` and `at`. A problem has its own fields, and such rows, of
 * its harm in an hour, each with `seen` too. Those that changed come first. */
json_t *cohort_table(const json_t *cohorts);
