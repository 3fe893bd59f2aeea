/* A world's definitions and its sessions' setups, as one flat JSON object that can be compared and
 * edited a key at a time. A key is a kind, then a space and a name if the kind has names:
 *
 *     "capacity", "plans raid", "commands melee"      the fields of `define`
 *     "plan alpha", "unit_sources alpha"              those of the session alpha
 *
 * Values are as shape_write gives them, so equal definitions have equal values. A session's plan is
 * a name, or a plan of its own. */
#pragma once

#include "engine/tick/define.h"
#include "engine/tick/scenario.h"
#include "history/common/history.h"

/* Those that stood at the end of a tick. `extensions` are needed only by a world under rules 1,
 * whose definitions are in its checkpoints and its journal alone. */
status history_definitions(database *db, int64_t world, int64_t tick, const extensions *extensions,
                           json_t **out, error *error);
/* The same, less the sessions' own, and with no plug-ins. */
status history_shared_definitions(database *db, int64_t world, int64_t tick, json_t **out,
                                  error *error);
/* The same as the first, for definitions_as_ops to be printed: values may be packed. */
status history_packed_definitions(database *db, int64_t world, int64_t tick,
                                  const extensions *extensions, json_t **out, error *error);

/* Adds what a `define`, a `start_session` or an `update_session` gives. Other ops give nothing. */
void definitions_add_op(json_t *set, const choice *op);
/* Adds what the script's ops for a tick give. Ticks only go up. */
void definitions_add_script(json_t *set, script_cursor *script, int64_t tick);

/* The ops that would give them: a `define`, and then an `update_session` for each session. */
json_t *definitions_as_ops(json_t *set, bool lasting);

/* Whether two values of a key mean the same. Either may be NULL, which for a kind that has no names
 * is its default. */
bool definitions_same(const char *key, const json_t *a, const json_t *b);
/* The session that a key is about, or NULL. */
const char *definitions_session_of(const char *key);
/* A key for people, such as `the plan "raid"`. */
json_t *definitions_describe(const char *key);
