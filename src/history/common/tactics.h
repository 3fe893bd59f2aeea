/* The tactical layer's record as JSON: what its files share with the state and with replay. */
#pragma once

#include "engine/tactics/query_run.h"
#include "format/json_text.h"
#include "store/facts/level_rows.h"

/* A sector, or an array of a group's cover points. */
status tactics_describe_level_row(table_id table, level_row row, json_t **out, error *error);
/* `{tests, points}`. */
status tactics_describe_detail(const char *codec, bytes data, json_t **out, error *error);
/* One sentence on what became of a point. */
json_t *tactics_explain_point(const query_run *run, const query_point *point);

json_t *json_heading(heading facing);
