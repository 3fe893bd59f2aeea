/* A pair's score, term by term, for www/parts/terms.html. */
#pragma once

#include "format/json_text.h"

/* Both are borrowed, and have `score` and `terms`. `chosen` is the pair that the unit got instead,
 * or null or NULL. Gives `{pair, chosen, lead, rows}`, or null if `pair` has no score. Terms that
 * are 0 in both have no row, and those in the array `deciding`, which may be NULL, are marked. */
json_t *terms_compare(json_t *pair, json_t *chosen, const json_t *deciding);
