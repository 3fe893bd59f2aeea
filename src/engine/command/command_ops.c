/* The ops that give, withdraw and complete commands (C4 to C8). */
#include "engine/command/command_ops.h"

#include "engine/command/queue.h"
#include "engine/state/state.h"

static op_result submit(world *world, const request *request,
                        op_result place(struct world *, const order *)) {
    order order;
    const char *fault = request_check(world, request, &order);
    return fault ? op_rejected(world, fault) : place(world, &order);
}

static op_result issue_manually(world *world, const order *order) {
    return queue_issue(world, order, NULL);
}

static op_result apply_issue(world *world, const void *fields) {
    return submit(world, fields, issue_manually);
}

static op_result apply_enqueue(world *world, const void *fields) {
    return submit(world, fields, queue_append);
}

static op_result apply_insert_after(world *world, const void *fields) {
    return submit(world, fields, queue_insert_after);
}

static op_result apply_insert_before(world *world, const void *fields) {
    return submit(world, fields, queue_insert_before);
}

const op_kind issue_op = {
    {OBJECT("issue", request, request_fields),
     .help = "Empties the queue and replaces the current command, or waits behind one that isn't "
             "cancelable."},
    apply_issue,
    ABOUT_REQUEST};
const op_kind enqueue_op = {
    {OBJECT("enqueue", request, request_fields), .help = "Waits last in the queue."},
    apply_enqueue,
    ABOUT_REQUEST};
const op_kind insert_after_op = {
    {OBJECT("insert_after", request, request_fields), .help = "Waits first in the queue."},
    apply_insert_after,
    ABOUT_REQUEST};
const op_kind insert_before_op = {
    {OBJECT("insert_before", request, request_fields),
     .help = "Preempts a cancelable command and keeps the queue; else rejected as `uncancelable`."},
    apply_insert_before,
    ABOUT_REQUEST};

static bool is_current(const world *world, const actor *unit, const named_execution *named) {
    const execution *current = &unit->current;
    return current->number &&
           (named->request ? request_alike(&current->request, named->request, world->grid)
                           : current->number == named->execution);
}

static status check_named(const void *value, error *error) {
    const named_execution *named = value;
    if (named->has_execution && named->request)
        return REFUSE(error, "conflicting_keys",
                      "expected at most one of \"execution\" and \"request\"");
    return STATUS_OK;
}

static const shape unitless_request_shape = {OBJECT("request", request, request_fields + 1),
                                             .help = "A command, with what it is aimed at."};
static const shape request_box_shape = {BOX_OF(unitless_request_shape)};

// clang-format off
#define ALIKE_FIELD                                                                                \
    {FIELD(named_execution, request, request_box_shape),                                           \
     .help = "In place of `execution`: any that is alike to this. Forks use it."}
// clang-format on

static op_result withdraw(world *world, const named_execution *fields, bool queue, bool current) {
    actor *unit = world_actor(world, fields->unit);
    const char *fault = request_unit_fault(unit);
    if (fault)
        return op_rejected(world, fault);
    if ((fields->has_execution || fields->request) && !is_current(world, unit, fields))
        return op_rejected(world, "not_current");
    bool changed = queue && queue_clear(world, unit, "cleared");
    if (current && unit->current.number) {
        if (unit->current.command->cancelable) {
            queue_end(world, unit, COMMAND_CANCELED, world_word(world, "requested"));
            changed = true;
        } else if (!queue) {
            return op_rejected(world, "uncancelable");
        }
    }
    return (op_result){.result = changed ? RESULT_OK : RESULT_NO_CHANGE};
}

static op_result apply_cancel(world *world, const void *fields) {
    return withdraw(world, fields, false, true);
}

static op_result apply_clear_queue(world *world, const void *fields) {
    return withdraw(world, fields, true, false);
}

static op_result apply_clear_commands(world *world, const void *fields) {
    return withdraw(world, fields, true, true);
}

static const field withdrawal_fields[] = {
    {FIELD(named_execution, unit, name_shape), .required = true, .help = "The unit."},
    {0},
};
static const field cancel_fields[] = {
    {FIELD(named_execution, unit, name_shape), .required = true, .help = "The unit."},
    {NOTED_FIELD(named_execution, execution, whole_shape),
     .help = "Only this one: if another has replaced it, it is rejected as `not_current`."},
    ALIKE_FIELD,
    {0},
};
const op_kind cancel_op = {{OBJECT("cancel", named_execution, cancel_fields), .check = check_named,
                            .help = "Ends a cancelable command; else rejected as `uncancelable`."},
                           apply_cancel,
                           ABOUT_ORDERS};
const op_kind clear_queue_op = {
    {OBJECT("clear_queue", named_execution, withdrawal_fields), .help = "Empties the queue."},
    apply_clear_queue,
    ABOUT_ORDERS};
const op_kind clear_commands_op = {
    {OBJECT("clear_commands", named_execution, withdrawal_fields),
     .help = "Empties the queue, and ends the current command if it is cancelable."},
    apply_clear_commands,
    ABOUT_ORDERS};

typedef struct {
    named_execution named; /* first, so that its fields serve here too */
    const name *reason;
    command_result result;
} completion;

static op_result apply_complete(world *world, const void *fields) {
    const completion *report = fields;
    actor *unit = world_actor(world, report->named.unit);
    if (!unit)
        return op_rejected(world, "unknown_actor");
    if (!is_current(world, unit, &report->named))
        return op_rejected(world, "not_current");
    queue_end(world, unit, report->result, report->reason);
    return OP_OK;
}

static status check_completion(const void *value, error *error) {
    const named_execution *named = value;
    if (!named->has_execution && !named->request)
        return error_within(error, REFUSE(error, "missing_key", "complete needs \"execution\""),
                            "execution");
    return check_named(value, error);
}

static const shape command_result_shape = {WORD_OF(command_result_words)};
static const field completion_fields[] = {
    {FIELD(named_execution, unit, name_shape), .required = true, .help = "The unit."},
    {NOTED_FIELD(named_execution, execution, whole_shape),
     .help = "The number from `command_started`. Required, unless there is a `request`."},
    {FIELD(completion, result, command_result_shape), .required = true, .help = "How it ended."},
    {FIELD(completion, reason, text_shape), .nullable = true, .help = "Why."},
    ALIKE_FIELD,
    {0},
};
const op_kind complete_op = {
    {OBJECT("complete", completion, completion_fields), .check = check_completion,
     .help = "Ends a command that the game ran. Rejected as `unknown_actor` or `not_current`."},
    apply_complete,
    ABOUT_ORDERS};
