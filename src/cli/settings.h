/* `--set`, `--label` and `--seeds`. */
#pragma once

#include "cli/cli.h"

/* An array with an object for each combination of the values of `--set`, by pointer. The last
 * `--set` changes fastest. With none, it has one empty object. */
status settings_combine(const arguments *given, json_t **out, error *error);
/* Applies one of them to a scenario's JSON. */
status settings_apply(const json_t *settings, json_t **scenario, error *error);
/* Adds each as a label, whose key is the pointer. */
void settings_label(const json_t *settings, json_t *labels);
/* `POINTER=VALUE` for each, with spaces, as a JSON text. */
json_t *settings_describe(const json_t *settings);

/* Adds each `--label KEY=VALUE` to an object. */
status settings_read_labels(const arguments *given, json_t *labels, error *error);

typedef ARRAY(int64_t) seed_array;
/* Appends those of `--seeds`, such as `1..50` or `3,7,10..12`. */
status settings_read_seeds(const char *text, seed_array *out, error *error);
