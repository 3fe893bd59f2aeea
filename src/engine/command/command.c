#include "engine/command/command.h"

#include "engine/command/executor.h"
#include "engine/state/state.h"
#include "engine/state/upcalls.h"

const char *const target_type_words[] = {"none", "passive", "actor", "location", "direction", NULL};
static const shape target_type_shape = {WORD_OF(target_type_words)};

const shape check_shape = {SHAPE_CHOICE, "type", "check", .extension = MUSTER_CHECK};
const shape scorer_shape = {SHAPE_CHOICE, "type", "scorer", .extension = MUSTER_SCORER};
static const shape checks_shape = {LIST_OF(check_shape), .name = "checks", .max = 64};
static const shape scorers_shape = {LIST_OF(scorer_shape), .name = "scorers", .max = 64};

static const field requirement_fields[] = {
    {FIELD(requirements, unit, match_box_shape),
     .help = "Holds for the unit, or it `cannot_obey`."},
    {FIELD(requirements, target, match_box_shape), .help = "Holds for an actor target."},
    {FIELD(requirements, attitude, attitudes_shape),
     .help = "The unit's attitude to an actor target is one of these, if any are listed."},
    {FIELD(requirements, allow_self, flag_shape), .help = "The unit may be its own target."},
    {NOTED_FIELD(requirements, max_distance, length_shape),
     .help = "Farthest that an actor target may be."},
    {FIELD(requirements, checks, checks_shape), .help = "More requirements, which all must pass."},
    {0},
};
static const shape requirements_shape = {
    OBJECT("requirements", requirements, requirement_fields),
    .help = "Checked when a command is requested, and on every tick while it runs."};

static const field success_fields[] = {
    {FIELD(success, unit, match_box_shape), .help = "Holds for the unit."},
    {FIELD(success, target, match_box_shape), .help = "Holds for an actor target."},
    {0},
};
static const shape success_shape = {
    OBJECT("success", success, success_fields),
    .help = "A command whose requirements stop holding has succeeded if this holds."};
static const shape success_box_shape = {BOX_OF(success_shape)};

static const field display_fields[] = {
    {FIELD(display, name, text_shape), .help = "A label."},
    {FIELD(display, description, text_shape), .help = "A tooltip."},
    {FIELD(display, icon, text_shape), .help = "An icon's name."},
    {NOTED_FIELD(display, slot, whole_shape), .help = "A button's place."},
    {0},
};
static const shape display_shape = {OBJECT("display", display, display_fields),
                                    .help = "For a game's interface. No rule reads it."};

static const field progress_fields[] = {
    {FIELD(progress_spec, target, name_shape),
     .help = "An attribute of the target. Any change in it is progress, and no other's is."},
    {FIELD(progress_spec, unit, name_shape), .help = "The same, of the unit."},
    {NOTED_FIELD(progress_spec, holds, flag_shape),
     .help = "Whether staying at its place, or near its target, is all that it is for."},
    {FIELD(progress_spec, seconds, time_shape),
     .help = "How long it may go with nothing to show, in place of `stuck_command.seconds`."},
    {0},
};
static const shape progress_shape = {
    OBJECT("progress", progress_spec, progress_fields),
    .help = "What findings take for progress, where they would guess wrong. No rule reads it."};

static const shape variant_shape;
static const shape variants_shape = {LIST_OF(variant_shape), .name = "variants", .min = 1,
                                     .max = 256};

static const field command_fields[] = {
    {NOTED_FIELD(command, variants, variants_shape),
     .help = "Commands chosen by position, in place of every field but `display`."},
    {NOTED_FIELD(command, target, target_type_shape),
     .help = "What a request must give. Required, unless there are `variants`."},
    {FIELD(command, execution, executor_shape),
     .help = "What runs it. Required, unless there are `variants`."},
    {FIELD(command, cancelable, flag_shape), .fallback = true,
     .help = "Whether requests and sessions may end it."},
    {FIELD(command, requires, requirements_shape), .help = "Who may run it, on whom."},
    {FIELD(command, success, success_box_shape), .help = "When losing a requirement is success."},
    {FIELD(command, required_range, length_shape), .help = "How close an executor goes."},
    {NOTED_FIELD(command, acquisition_radius, length_shape),
     .help = "Where the distance score falls to 0; 0 turns that score off. 50 metres by default."},
    {FIELD(command, individual_locations, flag_shape),
     .help = "A group sent to one location spreads out."},
    {FIELD(command, display, display_shape), .prose = true, .help = "For a game's interface."},
    {FIELD(command, scores, scorers_shape),
     .help = "Each adds to the `pair` term of its pairs' scores."},
    {FIELD(command, progress, progress_shape), .prose = true, .help = "For findings."},
    {FIELD(command, where, order_conditions_shape),
     .help = "Conditions, by name, that its pairs and its manual orders must meet."},
    {FIELD(command, terms, terms_shape), .help = "Added to its pairs' scores, each by its name."},
    {0},
};

static status check_variant(const void *value, error *error) {
    const command *checked = value;
    const char *missing = !checked->has_target        ? "target"
                          : !checked->execution.shape ? "execution"
                                                      : NULL;
    if (missing)
        return error_within(error, REFUSE(error, "missing_key", "a command needs \"%s\"", missing),
                            missing);
    return error_within(error, executor_check_target(&checked->execution, checked->target, error),
                        "execution");
}

static status check_command(const void *value, error *error) {
    if (!((const command *)value)->has_variants)
        return check_variant(value, error);
    for (const field *field = variant_shape.fields; field->name; field++)
        if (field->shape != &display_shape && field_presence(field, value))
            return error_within(error,
                                REFUSE(error, "conflicting_keys",
                                       "beside \"variants\", \"%s\" belongs in each variant",
                                       field->name),
                                field->name);
    return STATUS_OK;
}

static const shape variant_shape = {OBJECT("command", command, command_fields + 1),
                                    .check = check_variant};
const shape command_shape = {OBJECT("command", command, command_fields), .check = check_command,
                             .help = "Something that a unit can be told to do."};

const command *command_variant(const command *command, int64_t *variant) {
    if (command->has_variants)
        return *variant < command->variants.count ? &command->variants.items[*variant] : NULL;
    *variant = 0;
    return command;
}

bool command_reads_waits(const command *command) {
    bool reads = expressions_read(&command->terms, INPUT_WAITED);
    EACH (variant, command->variants)
        reads |= command_reads_waits(variant);
    return reads;
}

void commands_survey(world *world) {
    world->commands_read_waits = false;
    EACH (entry, world->commands.entries) {
        const command *each = entry->definition->value;
        world->commands_read_waits |= command_reads_waits(each);
        budget_charge(world->budget, NAMED_EXPRESSIONS_MAX * (1 + (int64_t)each->variants.count));
    }
}
