/* Checks and reads a scenario's `audit`, which the engine only carries. */
#pragma once

#include "engine/tick/audit.h"
#include "history/common/finding.h"

/* Refuses unknown kinds and thresholds, and SQL that can't run. */
status audit_validate(const audit *given, error *error);
/* The thresholds that a request is judged by, in a world with that audit. */
void audit_thresholds(const finding_request *request, const audit *own,
                      int64_t out[FINDING_KINDS][THRESHOLDS_MAX]);

/* own_checks.c: prepares a check's SQL, which the caller then ends. */
status audit_prepare_check(database *db, const char *sql, rows *out, error *error);
