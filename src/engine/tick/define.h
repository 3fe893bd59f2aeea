/* The `define` op, and the kinds of definition that it and a scenario give. */
#pragma once

#include "engine/state/definition.h"
#include "engine/tick/world.h"

/* A definition from now on. `kind` is one of `define_fields`. */
typedef struct definition_fact {
    const field *kind;
    const name *name; /* NULL for a kind of which a world has one, such as its capacity */
    bytes value;      /* encoded; empty if it was cleared */
    bool at_once;
} definition_fact;

/* The kind of that name, or NULL; and the shape of one definition of a kind. */
const field *definition_kind_find(const char *name);
const shape *definition_kind_shape(const field *kind);

/* Calls `visit` with each definition that a world has. */
void definitions_visit(const world *world,
                       void visit(const field *kind, const name *name, const void *value, void *),
                       void *context);
