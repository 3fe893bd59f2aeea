/* Quoting a pair's named terms, conditions and budget, with the inputs that they were recorded to
 * have read. */
#pragma once

#include "engine/expression/program.h"
#include "history/why/why_parts.h"

/* One expression of a pair's batch or command. */
typedef struct {
    json_t *written; /* NULL if the pair has no such one */
    const char *name, *setting;
    bool of_command;
    program program; /* with no inputs, if it is only a number */
} quote;

/* Reads the commands as they stood, if the cause's batch has something of theirs to quote. */
status why_read_commands(inquiry *at, error *error);
/* Changes `setting` if a manual order was lost to its command's `where`. */
status why_find_failed_condition(inquiry *at, const json_t *order, const char **setting,
                                 error *error);
/* The cause's batch, as the plan has it. */
json_t *why_written_batch(const inquiry *at);

/* `section` is "terms", "where" or "budget", and `name` is as recorded. */
quote why_quote(inquiry *at, pairing it, const char *section, const char *name);
/* Its text. */
const char *why_name_quote(inquiry *at, const quote *quoted);
/* " (health 20 of 100, distance 3)", or nothing. It has only inputs with all the bits of `scope`.
 */
const char *why_name_inputs(inquiry *at, pairing it, const quote *quoted, value_scope scope);

/* Gives the answer's pair under that key its `expressions`, if it has any. */
void why_put_expressions(inquiry *at, const char *key, pairing it);
/* Whether what stopped the cause's pair read that attribute of one side; or for NULL, its place. */
bool why_expressions_read(inquiry *at, side side, const char *attribute);
