/* The tactical layer's rows and spans, but for an actor's own. */
#include "engine/tactics/claim.h"
#include "engine/tactics/smart_object.h"
#include "engine/tactics/squad.h"
#include "store/codecs/list_text.h"
#include "store/codecs/run_detail.h"
#include "store/facts/level_rows.h"
#include "store/facts/scribe_parts.h"

void scribe_claim(scribe *scribe, const claim_fact *fact) {
    const claim *held = &fact->claim;
    bool ended = fact->end != CLAIM_HELD;
    fact_bundle_add(scribe->out, TABLE_CLAIMS, held->start_tick, held->number,
                    CELLS(number_cell(held->session_number), name_cell(fact->unit),
                          SPOT_CELLS(held->spot), POINT_CELLS(true, held->position),
                          text_cell(asker_words[held->origin]), number_cell(held->run),
                          int_cell_if(ended, scribe->tick),
                          text_cell(ended ? claim_end_words[fact->end] : NULL)));
}

/* A probe on a quiet field finds the same points every time, so they are written once an epoch. */
static row_key add_detail(scribe *scribe, const query_run *run) {
    buffer *encoded = scribe_text(scribe, 0);
    run_detail_encode(encoded, run);
    uint32_t at = names_add(&scribe->details, (const char *)encoded->items, encoded->count)->number;
    if (at == scribe->detail_keys.count) {
        array_push(scribe->detail_keys, (row_key){scribe->tick, run->number});
        fact_bundle_add(scribe->out, TABLE_RUN_DETAILS, scribe->tick, run->number,
                        CELLS(text_cell(RUN_DETAIL_CODEC), blob_cell(buffer_bytes(encoded))));
    }
    return scribe->detail_keys.items[at];
}

static void add_run(scribe *scribe, const query_run *run) {
    row_key detail = add_detail(scribe, run);
    bool found = run->results.count;
    query_point best = found ? *run->results.items[0] : (query_point){0};
    int64_t passed = 0;
    EACH (tested, run->points)
        passed += run_point_passed(tested);
    fact_bundle_add(scribe->out, TABLE_RUNS, scribe->tick, run->number,
                    CELLS(text_cell(asker_words[run->origin]), name_cell(run->query),
                          name_cell(run->unit), name_cell(run->asked_by),
                          number_cell(run->session_number), number_cell(run->execution),
                          POINT_CELLS(run->has_position, run->position), name_cell(run->threat),
                          POINT_CELLS(run->has_threat, run->threat_position),
                          text_cell(run->generator), text_cell(run_result_words[run->result]),
                          int_cell(run->generated), int_cell(run->points.count), int_cell(passed),
                          int_cell(run->results.count), name_cell(best.actor),
                          POINT_CELLS(found, best.position), int_cell_if(found, best.score),
                          int_cell(scribe->tick - detail.tick), int_cell(detail.seq)));
}

static void add_level_row(scribe *scribe, const level *level, table_id table, uint32_t number) {
    level_row made = level_row_make(level, table, number, scribe_text(scribe, 0));
    scribe_add(scribe, table,
               CELLS(int_cell(made.number), text_cell(made.codec), blob_cell(made.data)));
}

static void add_level_changes(scribe *scribe, const level *level) {
    const level_changes *changes = level_changed(level);
    EACH (number, changes->sectors)
        add_level_row(scribe, level, TABLE_SECTORS, *number);
    EACH (number, changes->groups)
        add_level_row(scribe, level, TABLE_COVER, *number);
}

void scribe_whole_level(scribe *scribe, const level *level) {
    for (uint32_t number = 0; number < level_sector_count(level); number++)
        add_level_row(scribe, level, TABLE_SECTORS, number);
    for (uint32_t number = 0; number < level_group_count(level); number++)
        add_level_row(scribe, level, TABLE_COVER, number);
}

static void hold_obstacle(scribe *scribe, const standing_obstacle *standing) {
    const level_box *box = &standing->obstacle.box;
    span_hold(scribe, span_owner_of(&scribe->obstacles, standing->number)->fixed, TABLE_OBSTACLES,
              CELLS(int_cell(standing->number), name_cell(standing->obstacle.id),
                    POINT_CELLS(true, box->min), POINT_CELLS(true, box->max), name_cell(box->layer),
                    int_cell(box->walkable), int_cell(standing->added_tick), NULL_CELL));
}

static cell list_entries(buffer *out, const attribute_list *entries) {
    list_open(out);
    EACH (entry, *entries) {
        list_open(out);
        list_string(out, entry->key->text);
        list_integer(out, entry->value);
        list_close(out);
    }
    list_close(out);
    return buffer_cell(out);
}

static cell list_slots(buffer *out, const smart_object *object) {
    list_open(out);
    EACH (place, object->slots) {
        list_open(out);
        list_point(out, true, place->position);
        list_integer(out, place->facing.x);
        list_integer(out, place->facing.y);
        list_close(out);
    }
    list_close(out);
    return buffer_cell(out);
}

static void hold_object(scribe *scribe, const smart_object *object) {
    const smart_object_spec *spec = object->spec;
    span_hold(scribe, span_owner_of(&scribe->objects, object->number)->fixed, TABLE_OBJECTS,
              CELLS(int_cell(object->number), name_cell(spec->id), name_cell(spec->type),
                    POINT_CELLS(true, spec->position), int_cell(object->use_range),
                    int_cell(spec->use_duration), int_cell(spec->handled),
                    list_entries(scribe_text(scribe, 0), &spec->user_entries),
                    list_slots(scribe_text(scribe, 1), object), int_cell(object->added_tick),
                    NULL_CELL));
}

static void hold_squad(scribe *scribe, const squad *formed) {
    span_owner *owner = span_owner_of(&scribe->squads, formed->number);
    span_hold(scribe, owner->fixed, TABLE_SQUADS,
              CELLS(int_cell(formed->number), name_cell(formed->name),
                    text_cell(squad_intent_words[formed->intent]), int_cell(formed->intent_tick),
                    int_cell(formed->members.count), int_cell(formed->peak),
                    name_cell(formed->target), POINT_CELLS(formed->has_location, formed->location),
                    NULL_CELL));
    span_merge merge = span_merge_begin(scribe, owner);
    EACH (unit, formed->members) {
        const membership *part = &(*unit)->agent.member;
        span_merge_hold(&merge, TABLE_MEMBERS,
                        CELLS(int_cell(formed->number), int_cell((*unit)->number),
                              name_cell((*unit)->id), int_cell(part->token), int_cell(part->moving),
                              name_cell(part->target), int_cell(part->confidence),
                              int_cell(part->exposed), NULL_CELL));
    }
    span_merge_end(&merge);
}

static void end_spans(scribe *scribe, span_owners *owners, int64_t number) {
    span_owner *owner = span_owner_of(owners, number);
    span_end(scribe, owner->fixed);
    span_merge merge = span_merge_begin(scribe, owner);
    span_merge_end(&merge);
}

/* An epoch's first tick says all that stands. */
static bool is_news(const scribe *scribe, int64_t changed_tick) {
    return changed_tick == scribe->tick || scribe->first_tick == scribe->tick;
}

void scribe_tactics(scribe *scribe, const world *world) {
    const tactics *layer = &world->tactics;
    const tactics_facts *facts = &world->facts.tactics;
    if (layer->level)
        add_level_changes(scribe, layer->level);
    EACH (number, facts->obstacles_removed)
        end_spans(scribe, &scribe->obstacles, *number);
    EACH (number, facts->objects_removed)
        end_spans(scribe, &scribe->objects, *number);
    EACH (number, facts->squads_ended)
        end_spans(scribe, &scribe->squads, *number);
    EACH (standing, layer->obstacles)
        if (is_news(scribe, standing->added_tick))
            hold_obstacle(scribe, standing);
    EACH (object, layer->objects)
        if (is_news(scribe, object->added_tick))
            hold_object(scribe, object);
    EACH (formed, layer->squads)
        if (is_news(scribe, (*formed)->changed_tick))
            hold_squad(scribe, *formed);
    EACH (run, facts->runs)
        add_run(scribe, *run);
    EACH (fact, facts->claims)
        scribe_claim(scribe, fact);
}

int64_t scribe_squad_changes(const scribe *scribe) {
    return scribe->tick == scribe->first_tick
               ? 0
               : scribe->next_seq[TABLE_SQUADS] + scribe->next_seq[TABLE_MEMBERS];
}
