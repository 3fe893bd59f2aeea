/* The rows of what started, ended or happened on a tick. Cells are in the order of their table's
 * columns in fact_tables.c. */
#include "engine/assign/evaluation.h"
#include "engine/assign/session.h"
#include "engine/sim/director.h"
#include "engine/tactics/claim.h"
#include "engine/tick/define.h"
#include "store/codecs/blob.h"
#include "store/codecs/list_text.h"
#include "store/facts/pack.h"
#include "store/facts/scribe_parts.h"

scribe *scribe_create(void) {
    scribe *created = NEW(scribe);
    created->first_tick = -1;
    return created;
}

void scribe_add(scribe *scribe, table_id table, cells values) {
    int64_t seq = scribe->next_seq[table]++;
    fact_bundle_add(scribe->out, table, scribe->tick, seq, values)->joins =
        scribe->packs && seq % PACK_ROWS_MAX;
}

buffer *scribe_text(scribe *scribe, int which) {
    scribe->text[which].count = 0;
    return &scribe->text[which];
}

static cell sealed_cell(scribe *scribe, bytes content) {
    buffer *sealed = scribe_text(scribe, 0);
    put_raw(sealed, content.data, content.size);
    blob_seal(sealed);
    return blob_cell(buffer_bytes(sealed));
}

static void add_session(scribe *scribe, const session_fact *fact) {
    bool ended = fact->status != SESSION_RUNNING;
    fact_bundle_add(scribe->out, TABLE_SESSIONS, fact->start_tick, fact->number,
                    CELLS(name_cell(fact->name), name_cell(fact->context),
                          name_cell(fact->controller), name_cell(fact->squad),
                          int_cell_if(ended, scribe->tick),
                          text_cell(ended ? session_status_words[fact->status] : NULL),
                          name_cell(fact->reason)));
}

static void add_setup(scribe *scribe, const setup_fact *fact) {
    scribe_add(scribe, TABLE_SETUPS,
               CELLS(int_cell(fact->session_number), text_cell(CODEC_RAW),
                     sealed_cell(scribe, fact->setup)));
}

static void add_definition(scribe *scribe, const definition_fact *fact) {
    scribe_add(scribe, TABLE_DEFINITIONS,
               CELLS(text_cell(fact->kind->name), name_cell(fact->name), int_cell(fact->at_once),
                     text_cell(CODEC_RAW), sealed_cell(scribe, fact->value)));
}

static void add_outcome(scribe *scribe, const attribute *reported) {
    scribe_add(scribe, TABLE_OUTCOMES, CELLS(name_cell(reported->key), int_cell(reported->value)));
}

static void add_execution(scribe *scribe, const execution_fact *fact) {
    fact_bundle_add(scribe->out, TABLE_EXECUTIONS, fact->start_tick, fact->number,
                    CELLS(number_cell(fact->session_number), name_cell(fact->request.unit),
                          REQUEST_CELLS(fact->request), int_cell_if(fact->ended, scribe->tick),
                          text_cell(fact->ended ? command_result_words[fact->result] : NULL),
                          name_cell(fact->reason)));
}

static void add_assignment(scribe *scribe, const assignment_fact *fact) {
    const assignment *held = &fact->assignment;
    fact_bundle_add(
        scribe->out, TABLE_ASSIGNMENTS, held->start_tick, held->number,
        CELLS(int_cell(fact->session_number), name_cell(held->batch), name_cell(held->request.unit),
              REQUEST_CELLS(held->request), int_cell(held->execution), int_cell(held->score),
              int_cell_if(fact->end_reason, scribe->tick), name_cell(fact->end_reason)));
}

static void add_request(scribe *scribe, const request_fact *fact) {
    buffer *skipped = scribe_text(scribe, 0);
    if (fact->result.skipped.count) {
        list_open(skipped);
        EACH (item, fact->result.skipped) {
            if (item->id)
                list_string(skipped, item->id->text);
            else
                list_integer(skipped, item->position);
        }
        list_close(skipped);
    }
    scribe_add(
        scribe, TABLE_REQUESTS,
        CELLS(text_cell(request_origin_words[fact->origin]), text_cell(fact->op),
              int_cell_if(fact->position >= 0, fact->position), number_cell(fact->session_number),
              name_cell(fact->session), name_cell(fact->request.unit), REQUEST_CELLS(fact->request),
              text_cell(request_result_words[fact->result.result]), name_cell(fact->result.reason),
              number_cell(fact->result.execution), buffer_cell(skipped)));
}

static cell list_rest(buffer *out, const choice *told) {
    static const char *const keys[] = {
        "x",     "y",        "z",          "waiting", "team",       "name",       "text",
        "state", "previous", "transition", "claim",   "cover",      "generation", "object",
        "slot",  "handled",  "squad",      "intent",  "confidence", "rank",       "sectors"};
    const event *fact = told->settings;
    list_object(
        out, keys,
        CELLS(POINT_CELLS(request_located(&fact->request), fact->request.location),
              int_cell_if(told->shape == event_shapes[EVENT_QUEUE_CHANGED] || fact->waiting,
                          fact->waiting),
              name_cell(fact->team), name_cell(fact->name), name_cell(fact->text),
              name_cell(fact->state), name_cell(fact->previous),
              int_cell_if(fact->has_transition, fact->transition), number_cell(fact->claim),
              SPOT_CELLS(fact->spot),
              int_cell_if(told->shape == event_shapes[EVENT_USE_STARTED], fact->handled),
              name_cell(fact->squad), name_cell(fact->intent),
              int_cell_if(fact->has_confidence, fact->confidence),
              int_cell_if(fact->has_rank, fact->rank),
              int_cell_if(told->shape == event_shapes[EVENT_LEVEL_CHANGED], fact->sectors)));
    return buffer_cell(out);
}

static void add_event(scribe *scribe, const choice *told) {
    const event *fact = told->settings;
    const request *about = &fact->request;
    scribe_add(scribe, TABLE_EVENTS,
               CELLS(text_cell(told->shape->name), number_cell(fact->session_number),
                     name_cell(about->unit), name_cell(about->command),
                     int_cell_if(about->command, about->variant), name_cell(about->target),
                     number_cell(fact->execution), number_cell(fact->assignment),
                     name_cell(fact->batch), name_cell(fact->result), name_cell(fact->reason),
                     list_rest(scribe_text(scribe, 0), told)));
}

static void hold_director(scribe *scribe, const director *running, int64_t number) {
    span_hold(scribe, span_owner_of(&scribe->directors, number)->fixed, TABLE_DIRECTORS,
              CELLS(int_cell(number), name_cell(running->spec->name),
                    name_cell(running->spec->states.items[running->state].name),
                    int_cell(running->entered_tick), NULL_CELL));
}

void scribe_tick(scribe *scribe, const world *world, fact_bundle *out) {
    const tick_facts *facts = &world->facts;
    scribe->out = out;
    scribe->tick = facts->tick;
    /* Format 1 may hold some of this epoch's facts already, and a pack would repeat them. */
    scribe->packs = world->rules > RULES_1;
    memset(scribe->next_seq, 0, sizeof scribe->next_seq);
    if (scribe->first_tick < 0) {
        scribe->first_tick = facts->tick;
        EACH (living, world->actors)
            scribe_actor(scribe, *living, CHANGED_ALL);
    } else {
        EACH (changed, facts->changed)
            scribe_actor(scribe, *changed, (*changed)->changed);
    }
    EACH (running, world->directors)
        if (running->state != NO_INDEX &&
            (running->entered_tick == facts->tick || scribe->first_tick == facts->tick))
            hold_director(scribe, running, running - world->directors.items);
    EACH (fact, facts->sessions)
        add_session(scribe, fact);
    EACH (fact, facts->setups)
        add_setup(scribe, fact);
    EACH (fact, facts->definitions)
        if (world->rules > RULES_1 || fact->at_once)
            add_definition(scribe, fact);
    EACH (fact, facts->evaluations)
        scribe_evaluation(scribe, fact);
    EACH (fact, facts->executions)
        add_execution(scribe, fact);
    EACH (fact, facts->assignments)
        add_assignment(scribe, fact);
    EACH (fact, facts->requests)
        add_request(scribe, fact);
    EACH (fact, facts->events)
        add_event(scribe, fact);
    EACH (fact, facts->outcomes)
        add_outcome(scribe, fact);
    scribe_tactics(scribe, world);
}

void scribe_restate(scribe *scribe, const world *world, fact_bundle *out) {
    scribe->out = out;
    EACH (running, world->sessions) {
        session_fact fact = facts_of_session(*running);
        if (fact.start_tick < scribe->first_tick)
            add_session(scribe, &fact);
    }
    EACH (unit, world->actors) {
        execution_fact fact = facts_of_execution(&(*unit)->current);
        const assignment *held = &(*unit)->assignment;
        if (fact.number && fact.start_tick < scribe->first_tick)
            add_execution(scribe, &fact);
        if (held->number && held->start_tick < scribe->first_tick)
            add_assignment(scribe, &(assignment_fact){*held, held->session->number, NULL});
        const claim *claimed = &(*unit)->agent.claim;
        if (claimed->number && claimed->start_tick < scribe->first_tick)
            scribe_claim(scribe, &(claim_fact){*claimed, (*unit)->id, CLAIM_HELD});
    }
}

static void add_standing_definition(const field *kind, const name *name, const void *value,
                                    void *scribe) {
    buffer *encoded = scribe_text(scribe, 1);
    shape_encode(encoded, definition_kind_shape(kind), value);
    add_definition(scribe, &(definition_fact){kind, name, buffer_bytes(encoded)});
}

void scribe_standing(const world *world, fact_bundle *out) {
    scribe *scribe = scribe_create();
    scribe->tick = world->tick;
    scribe->first_tick = world->tick + 1;
    scribe_restate(scribe, world, out);
    EACH (running, world->sessions) {
        buffer *encoded = scribe_text(scribe, 1);
        session_encode_setup(world, *running, encoded);
        add_setup(scribe, &(setup_fact){(*running)->number, buffer_bytes(encoded)});
    }
    EACH (reported, world->outcomes)
        add_outcome(scribe, reported);
    if (world->rules > RULES_1)
        definitions_visit(world, add_standing_definition, scribe);
    if (world->tactics.level)
        scribe_whole_level(scribe, world->tactics.level);
    scribe_destroy(scribe);
}
