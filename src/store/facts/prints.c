#include "store/facts/prints.h"

#define ADD(out, ...)                                                                              \
    add(out, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

static inline void add(print *out, const uint64_t *values, uint32_t count) {
    array_reserve(*out, out->count + count);
    memcpy(out->items + out->count, values, count * sizeof *values);
    out->count += count;
}

static uint64_t address(const void *lasting) {
    return (uintptr_t)lasting;
}

void print_pool(print *out, const pool *pool) {
    out->count = 0;
    if (pool->dropped.count)
        return;
    ADD(out, pool->sources.count);
    EACH (source, pool->sources)
        ADD(out, address(source->type), source->emitted, source->kept);
    EACH (member, pool->members) {
        const target *own = &member->target;
        if (own->has_location || own->tags.count || own->spot) {
            out->count = 0;
            return;
        }
        ADD(out, address(own->actor), address(own->source_tag), member->source);
    }
}

static void add_positions(print *out, position_list positions) {
    ADD(out, positions.count);
    EACH (position, positions)
        ADD(out, *position);
}

void print_batch(print *out, const pool pools[SIDES], const batch_facts *batch) {
    out->count = 0;
    ADD(out, address(batch->name), address(batch->intent), address(batch->allocator),
        batch->pairs.count, batch->candidates, batch->selected, batch->result);
    for (side side = 0; side < SIDES; side++)
        ADD(out, pools[side].members.count, batch->before[side], batch->after[side]);
    add_positions(out, batch->claimed);
    EACH (step, batch->filters) {
        ADD(out, step->side, step->number, step->before, step->after, address(step->type));
        add_positions(out, step->dropped);
    }
}

void print_commits(print *out, const evaluation *evaluation) {
    out->count = 0;
    ADD(out, evaluation->commits.count);
    EACH (made, evaluation->commits) {
        const request *sent = &made->request;
        ADD(out, (uint64_t)made->rank, address(made->batch), made->outcome, address(made->reason),
            address(sent->unit), address(sent->command), address(sent->target),
            (uint64_t)sent->variant, sent->has_location, (uint64_t)sent->location.x,
            (uint64_t)sent->location.y, (uint64_t)sent->location.z);
    }
}

bool print_repeats(print *kept, print *latest) {
    if (latest->count && latest->count == kept->count &&
        memcmp(kept->items, latest->items, kept->count * sizeof *kept->items) == 0)
        return true;
    print old = *kept;
    *kept = *latest;
    *latest = old;
    return false;
}
