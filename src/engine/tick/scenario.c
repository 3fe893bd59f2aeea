#include "engine/tick/scenario.h"

static const shape commands_shape = {MAP_OF(name_shape, command_shape)};
static const shape plans_shape = {MAP_OF(name_shape, plan_shape)};
static const shape archetypes_shape = {MAP_OF(name_shape, archetype_shape)};
static const shape capacity_box_shape = {BOX_OF(capacity_shape)};

static const shape queries_shape = {MAP_OF(name_shape, defined_query_shape)};
static const shape squad_box_shape = {BOX_OF(squad_settings_shape)};
static const shape squads_shape = {MAP_OF(name_shape, squad_settings_shape)};

// clang-format off
#define DEFINITION_FIELDS                                                                          \
    {FIELD(definitions, commands, commands_shape), .help = "Commands, by name."},                  \
    {FIELD(definitions, plans, plans_shape), .help = "Plans, by name."},                           \
    {FIELD(definitions, archetypes, archetypes_shape), .help = "Archetypes, by name."},            \
    {FIELD(definitions, capacity, capacity_box_shape), .help = "How many units a target takes."},  \
    {NOTED_FIELD(definitions, relations, relations_shape), .help = "How teams see each other."},   \
    {NOTED_FIELD(definitions, team_policy, team_policy_shape), .nullable = true,                   \
     .help = "Has the last word on teams and attitudes."},                                         \
    {FIELD(definitions, queries, queries_shape),                                                   \
     .help = "Position queries, by name. One with a preset's name stands in for it."},             \
    {FIELD(definitions, squad_defaults, squad_box_shape), .help = "Settings for every squad."},    \
    {FIELD(definitions, squads, squads_shape), .help = "By squad: settings over those."}
// clang-format on

const field define_fields[] = {
    DEFINITION_FIELDS,
    {FIELD(definitions, at_once, flag_shape),
     .help = "What this changes also reaches running commands, and limits that are sticky."},
    {0},
};

static status check_version(const void *value, error *error) {
    if (*(const int64_t *)value == 1)
        return STATUS_OK;
    return REFUSE(error, "unknown_version",
                  "expected 1, the only scenario version this build reads");
}

static bool has_form(const char *text, const char *form) {
    for (; *form && *text; form++, text++)
        if (*form == '-' ? *text != '-' : !strchr("0123456789abcdefABCDEF", *text))
            return false;
    return !*form && !*text;
}

static status check_uuid(const void *value, error *error) {
    const char *text = (*(const name *const *)value)->text,
               *form = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    if (has_form(text, form) || has_form(text, "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"))
        return STATUS_OK;
    return REFUSE(error, "bad_uuid",
                  "expected a UUID: hex digits in the form %s, with or without the hyphens", form);
}

const shape uuid_shape = {.kind = SHAPE_TEXT, .max = NAME_MAX_BYTES, .check = check_uuid};
const shape labels_shape = {MAP_OF(name_shape, text_shape), .name = "labels", .max = 256};

static const shape version_shape = {SHAPE_NUMBER, .scale = 1, .max = WHOLE_MAX,
                                    .check = check_version};
static const shape actors_shape = {LIST_OF(actor_shape), .name = "actors", .max = 100000};
static const shape sessions_shape = {LIST_OF(session_shape), .name = "sessions", .max = 10000};

static const shape level_box_shape = {BOX_OF(level_shape)};
static const shape cover_list_shape = {LIST_OF(cover_shape), .name = "cover", .max = 10000};
static const shape objects_shape = {LIST_OF(smart_object_shape), .name = "smart objects",
                                    .max = SMART_OBJECTS_MAX};
static const shape probes_shape = {LIST_OF(probe_shape), .name = "probes", .max = PROBES_MAX};

static const field scenario_fields[] = {
    {FIELD(scenario, muster, version_shape), .required = true, .help = "Always 1."},
    {"$schema", &text_shape, offsetof(scenario, schema), .prose = true, .help = "For editors."},
    {FIELD(scenario, uuid, uuid_shape), .prose = true,
     .help =
         "Makes creating the world safe to repeat. Each game needs its own. Random by default."},
    {FIELD(scenario, name, name_shape), .prose = true, .help = "The world's name."},
    {FIELD(scenario, labels, labels_shape), .prose = true, .help = "For finding the world later."},
    {FIELD(scenario, seed, whole_shape), .help = "The source of all randomness."},
    {NOTED_FIELD(scenario, ticks, whole_shape), .prose = true,
     .help = "How many ticks `muster run` plays after tick 0."},
    {FIELD(scenario, settings, settings_shape), .help = "The world's units."},
    DEFINITION_FIELDS,
    {FIELD(scenario, actors, actors_shape), .help = "Spawned on tick 0, in order."},
    {FIELD(scenario, sessions, sessions_shape), .help = "Started on tick 0, after its script ops."},
    {FIELD(scenario, directors, directors_shape),
     .help = "Start and stop sessions as things happen."},
    {FIELD(scenario, script, script_shape), .help = "Ops for chosen ticks."},
    {FIELD(scenario, expect, expectations_shape), .prose = true,
     .help = "Checked by `muster run` and `muster fork`."},
    {FIELD(scenario, level, level_box_shape), .help = "Without one, the world is an open plain."},
    {FIELD(scenario, cover, cover_list_shape), .help = "Authored cover. It needs a `level`."},
    {FIELD(scenario, smart_objects, objects_shape), .help = "Added on tick 0, before the actors."},
    {FIELD(scenario, probes, probes_shape), .help = "Queries that repeat from tick 0."},
    {FIELD(scenario, audit, audit_shape), .prose = true, .help = "Its own rules for findings."},
    {FIELD(scenario, outcomes, outcome_specs_shape), .prose = true,
     .help = "Numbers for the whole match, by name: how to measure each, and which way is better."},
    {0},
};
const shape scenario_shape = {OBJECT("scenario", scenario, scenario_fields),
                              .check = scenario_check_references,
                              .help = "The whole file: everything that a world starts from."};
