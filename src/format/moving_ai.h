/* The Moving AI benchmarks' files: grid maps, and lists of path problems on them. Each reader cuts
 * up its text, and a refusal names the line. */
#pragma once

#include "engine/level/level_spec.h"
#include "format/json_text.h"

/* Gives the `rows` of a level's grid. */
status moving_ai_read_map(buffer *text, json_t **out, error *error);

typedef struct {
    point from, to;  /* the cells' centres */
    double shortest; /* in thousandths, by moves in eight directions */
    int line;
    bool from_in_wall, to_in_wall;
    bool other_size; /* its line gives a map of another size */
} path_problem;
typedef ARRAY(path_problem) path_problems;

/* Appends a .scen file's problems. `grid` has its defaults filled in. */
status moving_ai_read_problems(buffer *text, const level_grid *grid, path_problems *out,
                               error *error);
