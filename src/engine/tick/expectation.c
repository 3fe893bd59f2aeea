#include "engine/tick/expectation.h"

static const shape number_shape = {SHAPE_NUMBER, "number", .scale = AMOUNT_SCALE, .min = -WHOLE_MAX,
                                   .max = WHOLE_MAX};
static const field value_fields[] = {
    {FIELD(filter_value, text, text_shape), .bare = true},
    {NOTED_FIELD(filter_value, number, number_shape), .bare = true},
    {NOTED_FIELD(filter_value, flag, flag_shape), .bare = true},
    {0},
};

static status check_value(const void *value, error *error) {
    const filter_value *given = value;
    return given->text || given->has_number || given->has_flag
               ? STATUS_OK
               : REFUSE(error, "wrong_type", "expected text, a number or a flag, got null");
}

static const shape value_shape = {OBJECT("text, a number or a flag", filter_value, value_fields),
                                  .only_bare = true, .nullable = true, .check = check_value};
static const shape where_shape = {MAP_OF(name_shape, value_shape), .name = "filters", .max = 32};

static const field expectation_fields[] = {
    {FIELD(expectation, name, text_shape), .required = true, .help = "What it guards."},
    {FIELD(expectation, count, name_shape), .help = "A list, such as `findings` or `assignments`."},
    {FIELD(expectation, where, where_shape), .help = "That list's filters, with `from` and `to`."},
    {NOTED_FIELD(expectation, min, whole_shape), .help = "Fewest rows that pass."},
    {NOTED_FIELD(expectation, max, whole_shape), .help = "Most rows that pass."},
    {FIELD(expectation, outcome, name_shape), .help = "An outcome, in place of a list."},
    {NOTED_FIELD(expectation, at_least, amount_shape), .help = "Its lowest value that passes."},
    {NOTED_FIELD(expectation, at_most, amount_shape), .help = "Its highest."},
    {0},
};

static status check_of_outcome(const expectation *given, error *error) {
    if (given->count || given->where.count || given->has_min || given->has_max ||
        (!given->has_at_least && !given->has_at_most))
        return REFUSE(error, "conflicting_keys",
                      "an expectation of an outcome has \"at_least\" or \"at_most\", and none of "
                      "\"count\", \"where\", \"min\" and \"max\"");
    if (given->has_at_least && given->has_at_most && given->at_least > given->at_most)
        return error_within(
            error, REFUSE(error, "out_of_range", "expected a number that isn't under \"at_least\""),
            "at_most");
    return STATUS_OK;
}

static status check_expectation(const void *value, error *error) {
    const expectation *given = value;
    if (given->outcome)
        return check_of_outcome(given, error);
    if (!given->count)
        return error_within(
            error, REFUSE(error, "missing_key", "an expectation needs \"count\" or \"outcome\""),
            "count");
    if (given->has_at_least || given->has_at_most)
        return REFUSE(
            error, "conflicting_keys",
            "an expectation of a list has \"min\" or \"max\", not \"at_least\" or \"at_most\"");
    if (!given->has_min && !given->has_max)
        return REFUSE(error, "missing_key", "an expectation needs \"min\" or \"max\"");
    if (given->has_max && given->min > given->max)
        return error_within(
            error, REFUSE(error, "out_of_range", "expected a number that isn't under \"min\""),
            "max");
    return STATUS_OK;
}

static const shape expectation_shape = {
    OBJECT("expectation", expectation, expectation_fields), .check = check_expectation,
    .help =
        "How many rows a list may have, or what an outcome may be, once a world has been played."};
const shape expectations_shape = {LIST_OF(expectation_shape), .name = "expectations", .max = 1000};
