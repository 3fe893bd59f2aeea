/* An evaluation's row, and its session's spans: pools, batches and commits. */
#include "engine/assign/evaluation.h"
#include "engine/state/target.h"
#include "store/codecs/list_text.h"
#include "store/facts/scribe_parts.h"

enum {
    MARK_BITS = 6, /* positions in a character of a set */
    RUN_MAX = 256, /* members; SQL reads a run's text again for each of them */
    PRINT_COMMITS = SIDES,
    PRINT_BATCHES,
};

static void list_member(buffer *out, const target *member, bool numbered) {
    bool bare = member->actor && !member->has_location && !member->tags.count;
    if (!bare)
        list_open(out);
    if (numbered && member->actor)
        list_id(out, member->actor);
    else
        list_string(out, name_text(member->actor));
    if (bare)
        return;
    list_point(out, member->has_location, member->location);
    EACH (tag, member->tags)
        list_string(out, (*tag)->text);
    list_close(out);
}

/* In runs that share a source and a source tag. */
static cell list_members(buffer *out, const pool *pool) {
    const pool_member *members = pool->members.items;
    list_open(out);
    for (uint32_t next = 0; next < pool->members.count;) {
        const pool_member *first = &members[next];
        list_open(out);
        list_integer(out, next);
        list_integer(out, first->source);
        list_string(out, name_text(first->target.source_tag));
        list_open(out);
        for (uint32_t end = MIN(next + RUN_MAX, pool->members.count);
             next < end && members[next].source == first->source &&
             members[next].target.source_tag == first->target.source_tag;
             next++)
            list_member(out, &members[next].target, true);
        list_close(out);
        list_close(out);
    }
    list_close(out);
    return buffer_cell(out);
}

static cell list_sources(buffer *out, const pool *pool) {
    list_open(out);
    EACH (source, pool->sources) {
        list_open(out);
        list_string(out, source->type);
        list_integer(out, source->emitted);
        list_integer(out, source->kept);
        list_close(out);
    }
    list_close(out);
    return buffer_cell(out);
}

static cell list_dropped(buffer *out, const pool *pool) {
    list_open(out);
    EACH (member, pool->dropped) {
        list_open(out);
        list_integer(out, member->source);
        list_string(out, member->dropped);
        list_string(out, name_text(member->target.source_tag));
        list_member(out, &member->target, false);
        list_close(out);
    }
    list_close(out);
    return buffer_cell(out);
}

static void list_integer_if(buffer *out, bool present, int64_t value) {
    if (present)
        list_integer(out, value);
    else
        list_string(out, NULL);
}

/* NULL if no member is a spot. */
static cell list_spots(buffer *out, const pool *pool) {
    for (uint32_t i = 0; i < pool->members.count; i++) {
        const spot *found = pool->members.items[i].target.spot;
        if (!found)
            continue;
        if (!out->count)
            list_open(out);
        list_open(out);
        list_integer(out, i);
        list_integer_if(out, found->has_cover, found->cover);
        list_integer_if(out, found->has_cover, found->generation);
        list_string(out, name_text(found->object));
        list_integer_if(out, found->object, found->slot);
        list_close(out);
    }
    if (out->count)
        list_close(out);
    return buffer_cell(out);
}

/* Adds a step's drops to `marks` as a set, and to `out` the step, with where that set is. */
static void list_step(buffer *out, buffer *marks, const char *kind, const filter_count *step,
                      const pool *pool) {
    uint32_t start = marks->count,
             length = step->dropped.count ? (pool->members.count + MARK_BITS - 1) / MARK_BITS : 0;
    array_reserve(*marks, start + length);
    for (; marks->count < start + length; marks->count++)
        marks->items[marks->count] = '0';
    EACH (position, step->dropped)
        marks->items[start + *position / MARK_BITS] += (uint8_t)(1 << *position % MARK_BITS);
    list_open(out);
    list_string(out, kind);
    list_integer(out, step->number);
    list_string(out, step->type);
    list_integer(out, step->before);
    list_integer(out, step->after);
    list_integer(out, start + 1);
    list_integer(out, length);
    list_close(out);
}

static void list_funnel(buffer *out, buffer *marks, const pool pools[SIDES],
                        const batch_facts *batch) {
    list_field(out, "intent");
    list_string(out, batch->intent->text);
    list_field(out, "allocator");
    list_string(out, batch->allocator);
    for (side side = 0; side < SIDES; side++) {
        list_field(out, side == SIDE_UNIT ? "units" : "targets");
        list_open(out);
        list_integer(out, batch->before[side]);
        list_integer(out, batch->after[side]);
        list_close(out);
    }
    list_field(out, "steps");
    list_open(out);
    list_step(out, marks, "claimed",
              &(filter_count){.before = pools[SIDE_UNIT].members.count,
                              .after = batch->before[SIDE_UNIT],
                              .dropped = batch->claimed},
              &pools[SIDE_UNIT]);
    EACH (filter, batch->filters)
        list_step(out, marks, side_words[filter->side], filter, &pools[filter->side]);
    list_close(out);
    list_close_fields(out);
}

static void hold_pool(scribe *scribe, span_owner *session, side side, const pool *pool) {
    print_pool(&scribe->print, pool);
    if (print_repeats(&session->prints.items[side], &scribe->print))
        return;
    span_hold(scribe, &session->fixed[side], TABLE_POOLS,
              CELLS(int_cell(session->number), text_cell(side_words[side]),
                    list_sources(scribe_text(scribe, 0), pool),
                    list_members(scribe_text(scribe, 1), pool),
                    list_dropped(scribe_text(scribe, 2), pool),
                    list_spots(scribe_text(scribe, 3), pool), NULL_CELL));
}

static void hold_batches(scribe *scribe, span_owner *session, const evaluation *evaluation) {
    for (uint32_t i = evaluation->batches.count; i < session->batches.count; i++)
        span_end(scribe, &session->batches.items[i]);
    array_resize(session->batches, evaluation->batches.count);
    for (uint32_t i = 0; i < evaluation->batches.count; i++) {
        const batch_facts *batch = &evaluation->batches.items[i];
        print_batch(&scribe->print, evaluation->pools, batch);
        if (print_repeats(&session->prints.items[PRINT_BATCHES + i], &scribe->print) &&
            session->batches.items[i].open)
            continue;
        buffer *funnel = scribe_text(scribe, 0), *marks = scribe_text(scribe, 1);
        list_funnel(funnel, marks, evaluation->pools, batch);
        span_hold(scribe, &session->batches.items[i], TABLE_BATCHES,
                  CELLS(int_cell(session->number), int_cell(i), name_cell(batch->name),
                        buffer_cell(funnel), buffer_cell(marks), int_cell(batch->pairs.count),
                        int_cell(batch->candidates), int_cell(batch->selected),
                        text_cell(batch_result_words[batch->result]), NULL_CELL));
    }
}

static void hold_commits(scribe *scribe, span_owner *session, const evaluation *evaluation) {
    print_commits(&scribe->print, evaluation);
    if (print_repeats(&session->prints.items[PRINT_COMMITS], &scribe->print))
        return;
    span_merge merge = span_merge_begin(scribe, session);
    EACH (made, evaluation->commits)
        span_merge_hold(&merge, TABLE_COMMITS,
                        CELLS(int_cell(session->number), int_cell(made->rank),
                              name_cell(made->batch), name_cell(made->request.unit),
                              REQUEST_CELLS(made->request),
                              text_cell(commit_outcome_words[made->outcome]),
                              name_cell(made->reason), NULL_CELL));
    span_merge_end(&merge);
}

static cell age_of(const scribe *scribe, const span *spans, uint32_t count) {
    int64_t oldest = scribe->tick;
    for (uint32_t i = 0; i < count; i++)
        oldest = spans[i].open ? MIN(oldest, spans[i].open->tick) : oldest;
    return int_cell(scribe->tick - oldest);
}

void scribe_evaluation(scribe *scribe, const evaluation *evaluation) {
    span_owner *session = span_owner_of(&scribe->sessions, evaluation->session_number);
    if (evaluation->result == UPDATE_COMPLETED) {
        uint32_t prints = MAX(session->prints.count, PRINT_BATCHES + evaluation->batches.count);
        array_resize(session->prints, prints);
        for (side side = 0; side < SIDES; side++)
            hold_pool(scribe, session, side, &evaluation->pools[side]);
        hold_batches(scribe, session, evaluation);
        hold_commits(scribe, session, evaluation);
    }
    int64_t pairs = 0, candidates = 0, selected = 0;
    EACH (batch, evaluation->batches) {
        pairs += batch->pairs.count;
        candidates += batch->candidates;
        selected += batch->selected;
    }
    scribe_add(
        scribe, TABLE_EVALUATIONS,
        CELLS(int_cell(evaluation->session_number), int_cell(scribe->tick - scribe->first_tick),
              int_cell(evaluation->result == UPDATE_DEFERRED), name_cell(evaluation->context),
              int_cell(evaluation->replan_count),
              int_cell(evaluation->pools[SIDE_UNIT].members.count),
              int_cell(evaluation->pools[SIDE_TARGET].members.count), int_cell(pairs),
              int_cell(candidates), int_cell(selected), age_of(scribe, session->fixed, SIDES),
              age_of(scribe, session->batches.items, session->batches.count),
              age_of(scribe, session->ranked.items, session->ranked.count)));
}
