#include "engine/expression/expression.h"

/* Its own terms are the engine's, and why has `without.limit` beside `without.TERM`. */
#define TAKEN_NAMES "distance source pair bias keep_current unit target limit"
/* The reasons of other verdicts that history goes by. */
#define TAKEN_REASONS "claimed unit_dead no_entry_applies unknown_command"
#define NAMING "an object that names each, such as {\"near\": \"distance < 5\"}"

enum {
    COMPILED_NODE_BYTES = 40
};

/* Gives why an input may not be read here, or NULL. */
typedef const char *objection(const input_spec *read);

static bool is_about(const input_spec *read, who party) {
    return read->first == party || read->second == party;
}

static status check_with(const expression *given, objection *object, error *error) {
    if (!expression_is_given(given))
        return REFUSE(error, "missing_key", "expected an expression");
    if (!given->text)
        return STATUS_OK;
    const char *text = given->text->text;
    if (strlen(text) != given->text->length)
        return program_refuse(error, text, strlen(text), "unexpected control character 0");
    arena home = {0};
    program compiled = {0};
    status status = program_compile(text, &home, &compiled, error);
    EACH (read, compiled.inputs)
        if (!status && object && object(read))
            status = program_refuse(error, text, read->offset, "%s %s", read->label, object(read));
    arena_free(&home);
    return status;
}

static const char *needs_session(const input_spec *read) {
    return input_kinds[read->id].of_session || is_about(read, WHO_CONTEXT)
               ? "belongs to a session, and a manual order has none; put this in a batch's `where`"
               : NULL;
}

static const char *needs_unit(const input_spec *read) {
    return read->scope & OF_UNIT ? "depends on the unit, but a target has one need for all units"
                                 : NULL;
}

static status check_any(const void *value, error *error) {
    return check_with(value, NULL, error);
}

static status check_for_order(const void *value, error *error) {
    return check_with(value, needs_session, error);
}

static status check_need(const void *value, error *error) {
    return check_with(value, needs_unit, error);
}

const program *expression_compile(const expression *given, arena *home) {
    program *compiled = TAKE(home, program, 1);
    if (given->text && !program_compile(given->text->text, home, compiled, &(error){0}))
        return compiled;
    node *only = TAKE(home, node, 1);
    only->number = given->has_flag ? given->flag : (double)given->number / AMOUNT_SCALE;
    *compiled = (program){only, 1};
    return compiled;
}

static void derive_program(void *value, arena *home) {
    expression *copy = value;
    copy->compiled = expression_is_given(copy) ? expression_compile(copy, home) : NULL;
}

static const shape source_shape = {SHAPE_TEXT, .max = EXPRESSION_MAX_BYTES};
static const field expression_fields[] = {
    {FIELD(expression, text, source_shape), .bare = true},
    {NOTED_FIELD(expression, number, amount_shape), .bare = true},
    {NOTED_FIELD(expression, flag, flag_shape), .bare = true},
    {0},
};

#define EXPRESSION                                                                                 \
    OBJECT("an expression", expression, expression_fields), .only_bare = true,                     \
                                                            .derive = derive_program

const shape expression_shape = {EXPRESSION, .check = check_any};
const shape need_shape = {EXPRESSION, .check = check_need};
static const shape order_condition_shape = {EXPRESSION, .check = check_for_order};

static status check_name(const void *value, error *error) {
    const name *given = *(const name *const *)value;
    static const char *const prefixes[] = {COMMAND_PREFIX, "requires."};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strstr(given->text, prefixes[i]) == given->text)
            return REFUSE(error, "reserved_name", "a name can't begin with \"%s\"", prefixes[i]);
    return STATUS_OK;
}

static status check_condition_name(const void *value, error *error) {
    const char *given = (*(const name *const *)value)->text;
    if (!text_lists(TAKEN_REASONS, given))
        return check_name(value, error);
    return REFUSE(error, "reserved_name",
                  "a condition can't be named \"%s\", which is one of Muster's own reasons", given);
}

static status check_term_name(const void *value, error *error) {
    const char *given = (*(const name *const *)value)->text;
    if (!text_lists(TAKEN_NAMES, given))
        return check_name(value, error);
    return REFUSE(error, "reserved_name", "a term can't be named \"%s\"; these are taken: %s",
                  given, TAKEN_NAMES);
}

static const shape term_name_shape = {SHAPE_NAME, .min = 1, .max = NAME_MAX_BYTES,
                                      .check = check_term_name};
static const shape condition_name_shape = {SHAPE_NAME, .min = 1, .max = NAME_MAX_BYTES,
                                           .check = check_condition_name};

const shape terms_shape = {MAP_OF(term_name_shape, expression_shape), .name = "terms",
                           .max = NAMED_EXPRESSIONS_MAX, .help = NAMING};
const shape conditions_shape = {MAP_OF(condition_name_shape, expression_shape),
                                .name = "conditions", .max = NAMED_EXPRESSIONS_MAX, .help = NAMING};
const shape order_conditions_shape = {MAP_OF(condition_name_shape, order_condition_shape),
                                      .name = "conditions", .max = NAMED_EXPRESSIONS_MAX,
                                      .help = NAMING};

bool is_expression_shape(const shape *shape) {
    return shape->derive == derive_program;
}

static void charge_one(const shape *shape, const void *value, void *budget) {
    const program *compiled =
        is_expression_shape(shape) ? ((const expression *)value)->compiled : NULL;
    if (compiled)
        budget_charge_bytes(budget, COMPILED_NODE_BYTES *
                                        ((int64_t)compiled->nodes + compiled->inputs.count));
}

void expressions_charge(budget *budget, const definition *copied) {
    if (copied)
        shape_visit(copied->shape, copied->value, charge_one, budget);
}

const expression *expressions_find(const named_expressions *all, const char *name) {
    EACH (each, *all)
        if (text_equal(each->key->text, name))
            return &each->value;
    return NULL;
}

bool expressions_read(const named_expressions *all, input_id id) {
    EACH (each, *all)
        if (program_reads(each->value.compiled, id))
            return true;
    return false;
}
