#include "engine/world/restoring.h"

#include "engine/world/state.h"

const void *required(restoring *job, const void *part) {
    if (!part)
        decoder_fail(&job->in);
    return part;
}

bool get_flag(restoring *job) {
    return get_below(&job->in, 2);
}

int64_t get_within(restoring *job, int64_t low, int64_t high) {
    int64_t value = get_signed(&job->in);
    if (value >= low && value <= high)
        return value;
    decoder_fail(&job->in);
    return 0;
}

int64_t get_counter(restoring *job) {
    return get_within(job, 0, INT64_MAX / 2);
}

point get_place(restoring *job) {
    point at = get_point(&job->in);
    if (!point_in_range(at))
        decoder_fail(&job->in);
    return at;
}

void *get_value(restoring *job, const shape *shape) {
    if (job->in.failed)
        return NULL;
    void *value = arena_take(&job->world->scratch, 1, shape_size(shape));
    return shape_decode(&job->in, &job->world->scratch, shape, value, job->error) ? NULL : value;
}

definition *get_definition(restoring *job, const shape *shape) {
    const void *value = get_flag(job) ? get_value(job, shape) : NULL;
    return value ? definition_create(shape, value) : NULL;
}

void get_registry(restoring *job, registry *registry, const shape *shape) {
    for (uint32_t left = get_count(&job->in); left && !job->in.failed; left--) {
        const name *key = required(job, get_name(&job->in));
        const void *value = get_value(job, shape);
        if (value)
            registry_put(registry, key, shape, value);
    }
}

void put_definition(buffer *out, const definition *definition) {
    put_unsigned(out, definition != NULL);
    if (definition)
        shape_encode(out, definition->shape, definition->value);
}

void put_registry(buffer *out, const registry *registry) {
    put_unsigned(out, registry->entries.count);
    EACH (entry, registry->entries) {
        put_name(out, entry->key);
        shape_encode(out, entry->definition->shape, entry->definition->value);
    }
}
