#include "engine/state/snapshot_reader.h"

#include "engine/state/state.h"

const void *required(snapshot_reader *reader, const void *part) {
    if (!part)
        decoder_fail(&reader->in);
    return part;
}

bool get_flag(snapshot_reader *reader) {
    return get_below(&reader->in, 2);
}

int64_t get_within(snapshot_reader *reader, int64_t low, int64_t high) {
    int64_t value = get_signed(&reader->in);
    if (value >= low && value <= high)
        return value;
    decoder_fail(&reader->in);
    return 0;
}

int64_t get_counter(snapshot_reader *reader) {
    return get_within(reader, 0, INT64_MAX / 2);
}

point get_place(snapshot_reader *reader) {
    point at = get_point(&reader->in);
    if (!point_in_range(at))
        decoder_fail(&reader->in);
    return at;
}

void *get_value(snapshot_reader *reader, const shape *shape) {
    if (reader->in.failed)
        return NULL;
    void *value = arena_take(&reader->world->scratch, 1, shape_size(shape));
    return shape_decode(&reader->in, &reader->world->scratch, shape, value, reader->error) ? NULL
                                                                                           : value;
}

definition *get_definition(snapshot_reader *reader, const shape *shape) {
    const void *value = get_flag(reader) ? get_value(reader, shape) : NULL;
    return value ? definition_create(shape, value) : NULL;
}

void get_registry(snapshot_reader *reader, registry *registry, const shape *shape) {
    for (uint32_t left = get_count(&reader->in); left && !reader->in.failed; left--) {
        const name *key = required(reader, get_name(&reader->in));
        const void *value = get_value(reader, shape);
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
