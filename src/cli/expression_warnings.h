/* Likely mistakes in a scenario's expressions and budgets, for warnings.h. */
#pragma once

#include "engine/tick/scenario.h"
#include "format/json_text.h"

void expression_warnings_find(const scenario *given, json_t *out);
