/* An actor's spans: what it is, what it was told, what it is assigned, and what it has claimed. */
#include "store/codecs/list_text.h"
#include "store/facts/scribe_parts.h"

enum {
    PROFILE,
    ORDERS,
    HOLDING,
    AGENT
};

static cell id_cell(const actor *actor) {
    return name_cell(actor ? actor->id : NULL);
}

static void hold_profile(scribe *scribe, span *span, const actor *actor) {
    buffer *tags = scribe_text(scribe, 0);
    list_open(tags);
    EACH (tag, actor->tags)
        list_string(tags, (*tag)->text);
    list_close(tags);
    span_hold(scribe, span, TABLE_ACTORS,
              CELLS(int_cell(actor->number), id_cell(actor), name_cell(actor->team),
                    text_cell(team_source_words[actor->team_source]), name_cell(actor->squad),
                    name_cell(actor->role), buffer_cell(tags), int_cell(actor->commandable),
                    int_cell(actor->authority), id_cell(actor->controller), id_cell(actor->pawn),
                    POINT_CELLS(actor->has_desired_location, actor->desired_location), NULL_CELL));
}

static void list_queue(buffer *out, const actor *actor) {
    list_open(out);
    EACH (entry, actor->queue) {
        list_open(out);
        list_string(out, entry->request.command->text);
        list_integer(out, entry->request.variant);
        list_integer(out, entry->replacement);
        list_string(out, name_text(entry->request.target));
        list_point(out, request_located(&entry->request), entry->request.location);
        list_close(out);
    }
    list_close(out);
}

/* An actor that was never commanded has no span. */
static void hold_orders(scribe *scribe, span *span, const actor *actor) {
    const last_result *last = &actor->last;
    if (!actor->current.number && !last->execution)
        return;
    buffer *queue = scribe_text(scribe, 0);
    if (actor->queue.count)
        list_queue(queue, actor);
    span_hold(scribe, span, TABLE_ORDERS,
              CELLS(int_cell(actor->number), id_cell(actor), REQUEST_CELLS(actor->current.request),
                    number_cell(actor->current.number), buffer_cell(queue),
                    number_cell(last->execution), name_cell(last->command),
                    text_cell(last->execution ? command_result_words[last->result] : NULL),
                    name_cell(last->reason), NULL_CELL));
}

static void hold_assignment(scribe *scribe, span *span, const actor *actor) {
    const assignment *held = &actor->assignment;
    if (!held->number) {
        span_end(scribe, span);
        return;
    }
    spot reserved = spot_of_bucket(&held->bucket);
    span_hold(scribe, span, TABLE_HOLDINGS,
              CELLS(int_cell(actor->number), id_cell(actor), int_cell(held->session->number),
                    int_cell(held->start_tick), int_cell(held->number),
                    name_cell(reserved.object ? NULL : held->bucket.actor),
                    name_cell(held->bucket.team),
                    POINT_CELLS(held->bucket.kind == BUCKET_CELL, held->bucket.cell),
                    SPOT_CELLS(reserved),
                    int_cell_if(held->bucket.kind != BUCKET_NONE, held->limit), NULL_CELL));
}

static void hold_agent(scribe *scribe, span *span, const actor *actor) {
    const claim *held = &actor->agent.claim;
    const object_use *use = &actor->agent.use;
    if (!held->number && !use->status) {
        span_end(scribe, span);
        return;
    }
    span_hold(scribe, span, TABLE_AGENTS,
              CELLS(int_cell(actor->number), id_cell(actor),
                    int_cell_if(held->number, held->start_tick), number_cell(held->number),
                    text_cell(use->status ? use_status_words[use->status] : NULL),
                    name_cell(use->spot.object), int_cell_if(use->spot.object, use->spot.slot),
                    name_cell(use->reason), int_cell_if(use->status, use->started_us), NULL_CELL));
}

void scribe_actor(scribe *scribe, const actor *actor, unsigned changed) {
    if (!(changed & (CHANGED_PROFILE | CHANGED_ORDERS | CHANGED_AGENT)))
        return;
    span *spans = span_owner_of(&scribe->actors, actor->number)->fixed;
    if (actor->gone) {
        for (int which = PROFILE; which <= AGENT; which++)
            span_end(scribe, &spans[which]);
        return;
    }
    if (changed & CHANGED_PROFILE)
        hold_profile(scribe, &spans[PROFILE], actor);
    if (changed & CHANGED_ORDERS) {
        hold_orders(scribe, &spans[ORDERS], actor);
        hold_assignment(scribe, &spans[HOLDING], actor);
    }
    if (changed & CHANGED_AGENT)
        hold_agent(scribe, &spans[AGENT], actor);
}
