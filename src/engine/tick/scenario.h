/* The scenario: everything that a world starts from. */
#pragma once

#include "engine/assign/capacity.h"
#include "engine/assign/session.h"
#include "engine/command/command.h"
#include "engine/sim/director.h"
#include "engine/state/actor_spec.h"
#include "engine/state/op.h"
#include "engine/state/settings.h"
#include "engine/tactics/tactics.h"
#include "engine/tick/audit.h"
#include "engine/tick/expectation.h"
#include "engine/tick/outcome.h"
#include "engine/tick/script.h"

typedef struct {
    const name *key;
    command value;
} named_command;
typedef struct {
    const name *key;
    plan value;
} named_plan;
typedef struct {
    const name *key;
    actor_spec value;
} named_archetype;
typedef struct {
    const name *key;
    query value;
} named_query;
typedef struct {
    const name *key;
    squad_settings value;
} named_squad;
typedef struct {
    const name *key, *value;
} label;
typedef LIST(label) label_list;

/* What a scenario and a `define` op both give. */
typedef struct {
    LIST(named_command) commands;
    LIST(named_plan) plans;
    LIST(named_archetype) archetypes;
    const capacity *capacity;
    relation_list relations;
    choice team_policy;
    LIST(named_query) queries;
    const squad_settings *squad_defaults;
    LIST(named_squad) squads;
    bool at_once; /* only the op has this */
    presence has_relations, has_team_policy;
} definitions;

typedef struct scenario {
    definitions defined; /* first, so that one set of fields serves both */
    int64_t muster, seed, ticks;
    const name *schema, *uuid, *name;
    label_list labels;
    settings settings;
    LIST(actor_spec) actors;
    LIST(session_spec) sessions;
    director_list directors;
    script script;
    expectation_list expect;
    const level_spec *level;
    LIST(cover_spec) cover;
    LIST(smart_object_spec) smart_objects;
    LIST(probe_spec) probes;
    audit audit;
    outcome_specs outcomes;
    presence has_ticks;
} scenario;

extern const shape scenario_shape, labels_shape, uuid_shape;
extern const field define_fields[];

/* Refuses two actors of one id, and references to what the scenario doesn't define. */
status scenario_check_references(const void *scenario, error *error);
