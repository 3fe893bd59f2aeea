/* A span stores a fact that holds for many ticks as one row. The row stays open in memory while
 * each tick repeats its values; when they change it ends, with that tick in its last cell, `until`.
 * Every span ends with its epoch, so none reaches across a checkpoint.
 *
 * Spans that may share a pack are a group, which is only ever given whole. Which spans those are
 * depends on the ticks alone, so playing them again gives the same packs. */
#include "base/hash.h"
#include "store/facts/pack.h"
#include "store/facts/scribe_parts.h"

struct span_group {
    table_id table;
    uint32_t place; /* among the scribe's */
    uint32_t holds; /* its open spans, and one more while it may grow */
    bool changed;   /* since it was last given */
    uint32_t count;
    size_t bytes; /* of its rows */
    row *rows[];
};

span_owner *span_owner_of(span_owners *owners, int64_t number) {
    index_probe probe = index_find(&owners->index, hash_mix((uint64_t)number));
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (owners->all.items[at].number == number)
            return &owners->all.items[at];
    index_add(&owners->index, hash_mix((uint64_t)number), owners->all.count);
    array_push(owners->all, (span_owner){.number = number});
    return array_last(owners->all);
}

static void give_group(scribe *scribe, span_group *group) {
    for (uint32_t i = 0; group->changed && i < group->count; i++) {
        const row *given = group->rows[i];
        fact_bundle_add(scribe->out, group->table, given->tick, given->seq,
                        (cells){given->cells, given->count})
            ->joins = i > 0;
    }
    group->changed = false;
}

static void free_group(scribe *scribe, span_group *group) {
    scribe->span_bytes -= group->bytes;
    for (uint32_t i = 0; i < group->count; i++)
        free(group->rows[i]);
    free(group);
}

static void release_group(scribe *scribe, span_group *group) {
    if (--group->holds)
        return;
    give_group(scribe, group);
    span_group *last = scribe->groups.items[--scribe->groups.count];
    scribe->groups.items[last->place = group->place] = last;
    free_group(scribe, group);
}

static span_group *add_group(scribe *scribe, table_id table, uint32_t room, uint32_t holds) {
    span_group *added = memory_take(1, sizeof(span_group) + room * sizeof(row *));
    *added = (span_group){table, scribe->groups.count, holds};
    array_push(scribe->groups, added);
    return added;
}

/* The group that a new span joins. */
static span_group *find_group(scribe *scribe, table_id table, cells values) {
    const fact_table *kind = &fact_tables[table];
    if (!kind->pack_ticks || !scribe->packs)
        return add_group(scribe, table, 1, 0);
    span_groups *growing = kind->life == LIFE_SESSION_SPAN
                               ? &span_owner_of(&scribe->sessions, values.items[0].integer)->growing
                               : &scribe->growing;
    EACH (known, *growing) {
        if ((*known)->table != table)
            continue;
        if ((*known)->count < PACK_ROWS_MAX &&
            scribe->tick - (*known)->rows[0]->tick < kind->pack_ticks)
            return *known;
        release_group(scribe, *known);
        return *known = add_group(scribe, table, PACK_ROWS_MAX, 1);
    }
    array_push(*growing, add_group(scribe, table, PACK_ROWS_MAX, 1));
    return *array_last(*growing);
}

void span_end(scribe *scribe, span *span) {
    if (!span->open)
        return;
    span->open->cells[span->open->count - 1] = int_cell(scribe->tick);
    span->group->changed = true;
    release_group(scribe, span->group);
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
    size_t size = row_size(values);
    row *open =
        row_fill(memory_resize(NULL, 1, size), scribe->tick, scribe->next_seq[table]++, values);
    span_group *group = find_group(scribe, table, values);
    group->rows[group->count++] = open;
    group->bytes += size;
    scribe->span_bytes += size;
    group->holds++;
    group->changed = true;
    *held = (span){open, group};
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

void scribe_show_open(scribe *scribe, fact_bundle *out) {
    scribe->out = out;
    EACH (group, scribe->groups)
        give_group(scribe, *group);
}

void scribe_end_epoch(scribe *scribe, fact_bundle *out) {
    EACH (group, scribe->groups) {
        for (uint32_t i = 0; i < (*group)->count; i++) {
            cell *until = &(*group)->rows[i]->cells[(*group)->rows[i]->count - 1];
            (*group)->changed |= !until->kind;
            *until = until->kind ? *until : int_cell(scribe->tick + 1);
        }
    }
    scribe_show_open(scribe, out);
}

size_t scribe_footprint(const scribe *scribe) {
    size_t size = sizeof *scribe + scribe->details.arena.size + scribe->span_bytes +
                  scribe->groups.count * (sizeof(span_group) + sizeof(span));
    EACH (session, scribe->sessions.all)
        EACH (kept, session->prints)
            size += array_bytes(*kept);
    return size;
}

static void free_owners(span_owners *owners) {
    EACH (owner, owners->all) {
        array_free(owner->batches);
        array_free(owner->ranked);
        array_free(owner->growing);
        EACH (kept, owner->prints)
            array_free(*kept);
        array_free(owner->prints);
    }
    array_free(owners->all);
    index_free(&owners->index);
}

void scribe_destroy(scribe *scribe) {
    if (!scribe)
        return;
    EACH (group, scribe->groups)
        free_group(scribe, *group);
    array_free(scribe->groups);
    array_free(scribe->growing);
    free_owners(&scribe->actors);
    free_owners(&scribe->sessions);
    free_owners(&scribe->directors);
    free_owners(&scribe->squads);
    free_owners(&scribe->objects);
    free_owners(&scribe->obstacles);
    names_free(&scribe->details);
    array_free(scribe->detail_keys);
    array_free(scribe->spare);
    array_free(scribe->print);
    for (size_t i = 0; i < COUNT_OF(scribe->text); i++)
        array_free(scribe->text[i]);
    free(scribe);
}
