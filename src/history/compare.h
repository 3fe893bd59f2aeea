/* Comparing two worlds, from the record. It reads in slices, and needs no transaction. */
#pragma once

#include "history/history.h"

/* `{from, first_difference, a, b, findings: {new, gone}}`, where `a` and `b` are each world's
 * figures from the first tick that both have. */
status history_compare(database *db, int64_t a, int64_t b, json_t **out, error *error);

/* The first command or assignment that started or ended differently, over the ticks that both have:
 * `{tick, session, unit, field, a, b}`, or null. */
status history_first_difference(database *db, int64_t a, int64_t b, json_t **out, error *error);
