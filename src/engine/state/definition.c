#include "engine/state/definition.h"

definition *definition_create(const shape *shape, const void *value) {
    definition *created = NEW(definition);
    created->holders = 1;
    created->shape = shape;
    created->value = shape_copy(&created->arena, shape, value);
    return created;
}

definition *definition_hold(definition *definition) {
    definition->holders++;
    return definition;
}

void definition_release(definition *definition) {
    if (!definition || --definition->holders)
        return;
    arena_free(&definition->arena);
    memory_free(definition);
}

void definition_replace(definition **place, const shape *shape, const void *value) {
    definition *old = *place;
    *place = value ? definition_create(shape, value) : NULL;
    definition_release(old);
}

static registry_entry *find_entry(const registry *registry, const name *key) {
    index_probe probe = index_find(&registry->index, key->hash);
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (registry->entries.items[at].key == key)
            return &registry->entries.items[at];
    return NULL;
}

definition *registry_find(const registry *registry, const name *key) {
    const registry_entry *entry = find_entry(registry, key);
    return entry ? entry->definition : NULL;
}

void registry_put(registry *registry, const name *key, const shape *shape, const void *value) {
    registry_entry *entry = find_entry(registry, key);
    if (!entry) {
        index_add(&registry->index, key->hash, registry->entries.count);
        array_push(registry->entries, (registry_entry){key, NULL});
        entry = array_last(registry->entries);
    }
    definition_replace(&entry->definition, shape, value);
}

void registry_free(registry *registry) {
    EACH (entry, registry->entries)
        definition_release(entry->definition);
    array_free(registry->entries);
    index_free(&registry->index);
}
