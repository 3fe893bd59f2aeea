/* A team's own rules for findings: thresholds, what is muted, and checks in SQL. The engine only
 * carries them; history/inspection/ applies them. */
#pragma once

#include "schema/shape.h"

typedef struct {
    const name *key; /* KIND.NAME */
    int64_t value;   /* in ten-thousandths */
} named_threshold;

typedef struct {
    const name *kind, *session, *batch, *command;
} audit_mute;

typedef struct {
    const name *name, *sql, *hint, *setting;
    int64_t harm; /* in ten-thousandths */
} audit_check;

typedef struct audit {
    LIST(named_threshold) thresholds;
    LIST(audit_mute) mute;
    LIST(audit_check) checks;
} audit;

extern const shape audit_shape;
