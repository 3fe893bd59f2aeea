/* Level files. Only the command line opens them: it puts what they hold into the JSON, so the
 * daemon and the record never see a path. */
#pragma once

#include "format/json_text.h"

/* Whether a path ends in ".map" or ".obj", in any case. */
bool level_file_is_geometry(const char *path);

/* Refuses a file whose name has none of the `endings`: as compressed, if it is. */
status level_file_refuse_name(const char *path, const char *endings, error *error);

/* Replaces a level's `file` and its options, if it has one, with `grid`, `mesh` or `polygons`. The
 * file is found from the folder of `beside`, and a refusal names it; but if `beside` is NULL, it is
 * taken as it is, and the caller names it. */
status level_file_inline(json_t *level, const char *beside, int64_t units_per_metre, error *error);

/* A scenario's `units_per_metre`, in millionths. If that is malformed it gives the default, and
 * leaves the complaint to the scenario's reader. */
int64_t scenario_units_per_metre(const json_t *scenario);

/* Applies settings (settings.h), which may be NULL, to the JSON of that file; and inlines its
 * level's. */
status cli_vary_scenario(const char *path, const json_t *settings, json_t **scenario, error *error);
/* cli_read_json, with the level's file inlined. */
status cli_read_scenario(const char *path, json_t **out, error *error);
