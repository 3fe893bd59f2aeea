/* A span stores a fact that holds for many ticks as one row. The row stays open in memory while
 * each tick repeats its values; when they change it ends, with that tick in its last cell, `until`.
 * Every span ends with its epoch, so none reaches across a checkpoint. */
#include "base/hash.h"
#include "store/facts/scribe_parts.h"

span_owner *span_owner_of(span_owners *owners, int64_t number) {
    index_probe probe = index_find(&owners->index, hash_mix((uint64_t)number));
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (owners->all.items[at].number == number)
            return &owners->all.items[at];
    index_add(&owners->index, hash_mix((uint64_t)number), owners->all.count);
    array_push(owners->all, (span_owner){.number = number});
    return array_last(owners->all);
}

static void add_span(scribe *scribe, const span *span) {
    const row *open = span->open;
    fact_bundle_add(scribe->out, span->table, open->tick, open->seq,
                    (cells){open->cells, open->count});
}

void span_end(scribe *scribe, span *span) {
    if (!span->open)
        return;
    span->open->cells[span->open->count - 1] = int_cell(scribe->tick);
    add_span(scribe, span);
    free(span->open);
    span->open = NULL;
}

static bool still_holds(const row *open, cells values) {
    for (uint32_t i = 0; i < values.count; i++)
        if (!cell_equal(open->cells[i], values.items[i]))
            return false;
    return true;
}

void span_hold(scribe *scribe, span *held, table_id table, cells values) {
    if (held->open && still_holds(held->open, values))
        return;
    span_end(scribe, held);
    row *open =
        row_fill(memory_take(1, row_size(values)), scribe->tick, scribe->next_seq[table]++, values);
    *held = (span){open, table, false};
}

span_merge span_merge_begin(scribe *scribe, span_owner *owner) {
    scribe->spare.count = 0;
    return (span_merge){scribe, owner};
}

static int64_t rank_of(const span *ranked) {
    return ranked->open->cells[1].integer;
}

void span_merge_hold(span_merge *merge, table_id table, cells values) {
    span *old = merge->owner->ranked.items, held = {0};
    uint32_t count = merge->owner->ranked.count;
    int64_t rank = values.items[1].integer;
    while (merge->next < count && rank_of(&old[merge->next]) < rank)
        span_end(merge->scribe, &old[merge->next++]);
    if (merge->next < count && rank_of(&old[merge->next]) == rank)
        held = old[merge->next++];
    span_hold(merge->scribe, &held, table, values);
    array_push(merge->scribe->spare, held);
}

void span_merge_end(span_merge *merge) {
    span_owner *owner = merge->owner;
    while (merge->next < owner->ranked.count)
        span_end(merge->scribe, &owner->ranked.items[merge->next++]);
    owner->ranked.count = 0;
    EACH (held, merge->scribe->spare)
        array_push(owner->ranked, *held);
}

static void visit_spans(scribe *scribe, void visit(struct scribe *, span *)) {
    span_owners *kinds[] = {&scribe->actors, &scribe->sessions, &scribe->directors,
                            &scribe->squads, &scribe->objects,  &scribe->obstacles};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        EACH (owner, kinds[kind]->all) {
            for (size_t i = 0; i < COUNT_OF(owner->fixed); i++)
                visit(scribe, &owner->fixed[i]);
            EACH (held, owner->batches)
                visit(scribe, held);
            EACH (held, owner->ranked)
                visit(scribe, held);
        }
    }
}

static void show(scribe *scribe, span *span) {
    if (span->open && !span->shown)
        add_span(scribe, span);
    span->shown = true;
}

void scribe_show_open(scribe *scribe, fact_bundle *out) {
    scribe->out = out;
    visit_spans(scribe, show);
}

void scribe_end_epoch(scribe *scribe, fact_bundle *out) {
    scribe->out = out;
    scribe->tick++;
    visit_spans(scribe, span_end);
}

static void weigh(scribe *scribe, span *span) {
    const row *open = span->open;
    scribe->weighed += sizeof *span + (open ? row_size((cells){open->cells, open->count}) : 0);
}

size_t scribe_footprint(scribe *scribe) {
    scribe->weighed = sizeof *scribe + scribe->details.arena.size;
    visit_spans(scribe, weigh);
    return scribe->weighed;
}

static void discard(scribe *scribe, span *span) {
    (void)scribe;
    free(span->open);
}

static void free_owners(span_owners *owners) {
    EACH (owner, owners->all) {
        array_free(owner->batches);
        array_free(owner->ranked);
    }
    array_free(owners->all);
    index_free(&owners->index);
}

void scribe_destroy(scribe *scribe) {
    if (!scribe)
        return;
    visit_spans(scribe, discard);

    free_owners(&scribe->actors);
    free_owners(&scribe->sessions);
    free_owners(&scribe->directors);
    free_owners(&scribe->squads);
    free_owners(&scribe->objects);
    free_owners(&scribe->obstacles);
    names_free(&scribe->details);
    array_free(scribe->detail_keys);
    array_free(scribe->spare);
    for (size_t i = 0; i < COUNT_OF(scribe->text); i++)
        array_free(scribe->text[i]);
    free(scribe);
}
