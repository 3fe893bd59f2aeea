/* Documents that a world keeps beyond the tick that brought them: commands, plans, intents, lists.
 * A definition never changes, and is shared by count, so a running execution keeps the command
 * that it started with when `define` replaces it. */
#pragma once

#include "schema/shape_codec.h"

typedef struct {
    arena arena;
    uint32_t holders;
    const shape *shape;
    const void *value;
} definition;

/* A deep copy of `value`, held once. */
definition *definition_create(const shape *shape, const void *value);
definition *definition_hold(definition *definition);
void definition_release(definition *definition);
/* Releases what `place` holds, and puts a copy of `value` there, or NULL for NULL. */
void definition_replace(definition **place, const shape *shape, const void *value);

static inline const void *definition_value(const definition *definition) {
    return definition ? definition->value : NULL;
}

typedef struct {
    const name *key;
    definition *definition;
} registry_entry;

/* Definitions by name, in the order that each name first came. It starts as {0}. */
typedef struct {
    ARRAY(registry_entry) entries;
    hash_index index;
} registry;

definition *registry_find(const registry *registry, const name *key);
void registry_put(registry *registry, const name *key, const shape *shape, const void *value);
void registry_free(registry *registry);
