/* Expressions as documents hold them: a batch's or a command's `terms` and `where`, and a batch's
 * `budget` (rules F1 to F4). */
#pragma once

#include "engine/expression/program.h"
#include "engine/state/definition.h"

enum {
    NAMED_EXPRESSIONS_MAX = 32 /* terms, or conditions, in one batch or command */
};

/* Text, or a number or a flag alone. */
typedef struct {
    const name *text;
    int64_t number;
    bool flag;
    presence has_number, has_flag;
    const program *compiled; /* only in a shape_copy, such as a definition's value */
} expression;

typedef struct {
    const name *key;
    expression value;
} named_expression;
typedef LIST(named_expression) named_expressions;

/* Where a batch has a term or a condition of the same name, a command's is recorded after this. */
#define COMMAND_PREFIX "command."

extern const shape expression_shape, terms_shape, conditions_shape;
/* A command's conditions, which a manual order passes outside any session. */
extern const shape order_conditions_shape;
/* One that doesn't read the unit. */
extern const shape need_shape;

static inline bool expression_is_given(const expression *given) {
    return given->text || given->has_number || given->has_flag;
}

bool is_expression_shape(const shape *shape);
/* Charges for the programs that a definition, which may be NULL, has just been given. */
void expressions_charge(budget *budget, const definition *copied);

/* For one that has passed its shape's check. */
const program *expression_compile(const expression *given, arena *home);
/* NULL if there is none of that name. */
const expression *expressions_find(const named_expressions *all, const char *name);
/* For those that have been compiled. */
bool expressions_read(const named_expressions *all, input_id id);
