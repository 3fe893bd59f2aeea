#include "engine/tick/audit.h"

static const shape number_shape = {SHAPE_NUMBER, "number", .scale = AMOUNT_SCALE,
                                   .max = AMOUNT_MAX};
static const shape thresholds_shape = {MAP_OF(name_shape, number_shape), .name = "thresholds",
                                       .max = 256};

static const field mute_fields[] = {
    {FIELD(audit_mute, kind, name_shape), .required = true, .help = "A kind of finding."},
    {FIELD(audit_mute, session, name_shape), .help = "Only in sessions of this name."},
    {FIELD(audit_mute, batch, name_shape), .help = "Only for this batch."},
    {FIELD(audit_mute, command, name_shape), .help = "Only for this command."},
    {0},
};
static const shape mute_shape = {OBJECT("mute", audit_mute, mute_fields),
                                 .help = "Findings that aren't to be raised."};
static const shape mutes_shape = {LIST_OF(mute_shape), .name = "mutes", .max = 256};

static const shape sql_shape = {SHAPE_TEXT, .min = 1, .max = 16384};
static const field check_fields[] = {
    {FIELD(audit_check, name, name_shape), .required = true, .help = "Its findings' `reason`."},
    {FIELD(audit_check, sql, sql_shape), .required = true,
     .help = "One SELECT, which gives a row for each time that the trouble happens."},
    {FIELD(audit_check, harm, number_shape), .fallback = INT64_C(30) * AMOUNT_SCALE,
     .help = "Of each row, unless it has a `harm` of its own."},
    {FIELD(audit_check, hint, text_shape), .help = "What to try."},
    {FIELD(audit_check, setting, text_shape), .help = "What to look at."},
    {0},
};
static const shape own_check_shape = {OBJECT("own check", audit_check, check_fields),
                                      .help = "A query whose rows become findings."};

static status check_names(const void *value, error *error) {
    const any_list *all = value;
    return shape_check_names(all->items, all->count, sizeof(audit_check), "check", error);
}

static const shape checks_shape = {LIST_OF(own_check_shape), .name = "checks", .max = 32,
                                   .check = check_names};

static const field audit_fields[] = {
    {FIELD(audit, thresholds, thresholds_shape), .help = "By KIND.NAME, in place of the defaults."},
    {FIELD(audit, mute, mutes_shape), .help = "What isn't to be raised."},
    {FIELD(audit, checks, checks_shape), .help = "More to look for."},
    {0},
};
const shape audit_shape = {OBJECT("audit", audit, audit_fields),
                           .help = "A team's own rules for findings. They change no decision."};
