/* Cohorts for a terminal. */
#pragma once

#include <jansson.h>

/* Prints cohorts_read's answer, all but its gate. */
void cohort_text_print(const json_t *cohorts);
