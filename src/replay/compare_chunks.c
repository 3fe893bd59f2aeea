/* Comparing a tick's positions, attributes and pairs with the record's chunks. */
#include "engine/assign/evaluation.h"
#include "format/shape_json.h"
#include "replay/difference.h"

static bool names_equal(const name *a, const name *b) {
    return name_hash(a) == name_hash(b) && text_equal(name_text(a), name_text(b));
}

static json_t *name_json(const name *name) {
    return json_text(name_text(name));
}

static bool attributes_equal(const track *recorded, const actor *replayed) {
    if (recorded->attributes.count != replayed->attributes.count)
        return false;
    for (uint32_t i = 0; i < recorded->attributes.count; i++) {
        const attribute *a = &recorded->attributes.items[i], *b = &replayed->attributes.items[i];
        if (a->value != b->value || !names_equal(a->key, b->key))
            return false;
    }
    return true;
}

/* Either may be NULL, past the end of its list. */
static bool track_differs(const track *recorded, const actor *replayed, difference *out) {
    if (!recorded || !replayed || recorded->number != replayed->number ||
        !names_equal(recorded->id, replayed->id)) {
        out->field = "id";
        out->recorded = name_json(recorded ? recorded->id : NULL);
        out->replayed = name_json(replayed ? replayed->id : NULL);
    } else if (!point_equal(recorded->position, replayed->position)) {
        out->field = "position";
        out->recorded = json_point(recorded->position);
        out->replayed = json_point(replayed->position);
    } else if (!attributes_equal(recorded, replayed)) {
        out->field = "attributes";
        out->recorded = shape_write(&attributes_shape, &recorded->attributes);
        out->replayed =
            shape_write(&attributes_shape,
                        &(attribute_list){replayed->attributes.items, replayed->attributes.count});
    } else {
        return false;
    }
    const name *id = recorded ? recorded->id : NULL;
    out->unit = name_json(
        replayed && (!recorded || replayed->number < recorded->number) ? replayed->id : id);
    return true;
}

status compare_tracks(comparison *comparison, track_reader *reader, const world *world,
                      error *error) {
    track_list recorded;
    TRY(track_reader_get(reader, world->tick, &recorded, error));
    difference found = {world->tick, RANK_TRACKS, .stage = "actors"};
    for (uint32_t i = 0; i < recorded.count || i < world->actors.count; i++) {
        const track *before = i < recorded.count ? &recorded.items[i] : NULL;
        if (track_differs(before, i < world->actors.count ? world->actors.items[i] : NULL,
                          &found)) {
            comparison_note(comparison, found);
            break;
        }
    }
    return STATUS_OK;
}

/* Each of these fills in the field and both values if they differ, and says whether they do. */

static bool number_differs(difference *out, const char *field, int64_t recorded, int64_t replayed,
                           int64_t scale) {
    if (recorded == replayed)
        return false;
    out->field = field;
    out->recorded = json_scaled(recorded, scale);
    out->replayed = json_scaled(replayed, scale);
    return true;
}

static bool text_differs(difference *out, const char *field, const char *recorded,
                         const char *replayed) {
    if (text_equal(recorded, replayed))
        return false;
    out->field = field;
    out->recorded = json_text(recorded);
    out->replayed = json_text(replayed);
    return true;
}

static bool location_differs(difference *out, const target_column *a, const target_column *b) {
    if (a->located == b->located && point_equal(a->location, b->location))
        return false;
    out->field = "location";
    out->recorded = a->located ? json_point(a->location) : NULL;
    out->replayed = b->located ? json_point(b->location) : NULL;
    return true;
}

static bool column_differs(difference *out, const target_column *a, const target_column *b) {
    return text_differs(out, "target", name_text(a->actor), name_text(b->actor)) ||
           text_differs(out, "source_tag", name_text(a->source_tag), name_text(b->source_tag)) ||
           location_differs(out, a, b) ||
           number_differs(out, "target_position", a->position, b->position, 1) ||
           number_differs(out, "limit", a->limit, b->limit, 1) ||
           number_differs(out, "held", a->held, b->held, 1) ||
           number_differs(out, "taken", a->taken, b->taken, 1);
}

static bool ruling_differs(difference *out, const ruling *a, const ruling *b) {
    return text_differs(out, "command", name_text(a->command), name_text(b->command)) ||
           number_differs(out, "variant", a->variant, b->variant, 1) ||
           text_differs(out, "verdict", verdict_words[a->verdict], verdict_words[b->verdict]) ||
           text_differs(out, "reason", a->reason, b->reason);
}

/* The terms and the inputs of one scope, for the row, column or pair `at`. */
static bool terms_differ(difference *out, const pair_table *a, const pair_table *b,
                         value_scope scope, uint32_t at) {
    for (uint32_t i = 0; i < b->inputs.count; i++) {
        const value_plane *read = &b->inputs.items[i];
        if (read->scope == scope && a->inputs.items[i].values[at] != read->values[at]) {
            out->part = read->name;
            return number_differs(out, "inputs", input_unpack(a->inputs.items[i].values[at]),
                                  input_unpack(read->values[at]), AMOUNT_SCALE) ||
                   number_differs(out, "inputs", a->inputs.items[i].values[at], read->values[at],
                                  1);
        }
    }
    for (uint32_t i = 0; i < b->terms.count; i++) {
        const value_plane *term = &b->terms.items[i];
        if (term->scope == scope && number_differs(out, "terms", a->terms.items[i].values[at],
                                                   term->values[at], AMOUNT_SCALE)) {
            out->part = term->name;
            return true;
        }
    }
    return false;
}

static bool planes_differ(difference *out, const char *field, const value_plane *a,
                          const value_plane *b, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (text_differs(out, field, a[i].name, b[i].name) ||
            number_differs(out, "scope", a[i].scope, b[i].scope, 1))
            return true;
    return false;
}

static bool term_lists_differ(difference *out, const pair_table *a, const pair_table *b) {
    return number_differs(out, "term_count", a->terms.count, b->terms.count, 1) ||
           number_differs(out, "input_count", a->inputs.count, b->inputs.count, 1) ||
           planes_differ(out, "term", a->terms.items, b->terms.items, b->terms.count) ||
           planes_differ(out, "input", a->inputs.items, b->inputs.items, b->inputs.count);
}

/* `twins` remembers, for each replayed ruling, the recorded one that it was found equal to, plus 1.
 */
static bool row_differs(difference *out, const pair_table *a, const pair_table *b, uint32_t index,
                        uint32_t *twins) {
    const unit_row *recorded = &a->units.items[index], *replayed = &b->units.items[index];
    if (text_differs(out, "unit", recorded->id->text, replayed->id->text) ||
        number_differs(out, "unit_position", recorded->position, replayed->position, 1) ||
        terms_differ(out, a, b, OF_UNIT, index) ||
        number_differs(out, "pairs", recorded->count, replayed->count, 1))
        return true;
    for (uint32_t pair = replayed->first; pair < replayed->first + replayed->count; pair++) {
        uint32_t *twin = &twins[b->ruling[pair]];
        if (number_differs(out, "target_column", a->column[pair], b->column[pair], 1) ||
            (*twin != a->ruling[pair] + 1 && ruling_differs(out, &a->rulings.items[a->ruling[pair]],
                                                            &b->rulings.items[b->ruling[pair]])) ||
            terms_differ(out, a, b, OF_PAIR, pair) ||
            number_differs(out, "score", a->scores[pair], b->scores[pair], AMOUNT_SCALE)) {
            out->target = name_json(b->targets.items[b->column[pair]].actor);
            return true;
        }
        *twin = a->ruling[pair] + 1;
    }
    return false;
}

/* After every score, since a different pick is more likely their effect. */
static bool pick_differs(difference *out, const pair_table *a, const pair_table *b,
                         uint32_t index) {
    uint32_t recorded = a->units.items[index].pick, replayed = b->units.items[index].pick;
    if (recorded == replayed)
        return false;
    out->field = "selected";
    out->target = name_json(b->targets.items[recorded == NO_INDEX ? replayed : recorded].actor);
    out->recorded = json_boolean(recorded != NO_INDEX);
    out->replayed = json_boolean(recorded == NO_INDEX);
    return true;
}

static bool min_score_differs(difference *out, int32_t recorded, int32_t replayed) {
    if (recorded == replayed)
        return false;
    out->field = "min_score";
    out->recorded = recorded == INT32_MIN ? NULL : json_scaled(recorded, AMOUNT_SCALE);
    out->replayed = replayed == INT32_MIN ? NULL : json_scaled(replayed, AMOUNT_SCALE);
    return true;
}

static bool table_differs(difference *out, const pair_table *a, const pair_table *b,
                          arena *scratch) {
    if (text_differs(out, "batch", a->batch->text, b->batch->text) ||
        number_differs(out, "units_after", a->units.count, b->units.count, 1) ||
        number_differs(out, "targets_after", a->targets.count - 1, b->targets.count - 1, 1) ||
        term_lists_differ(out, a, b) || terms_differ(out, a, b, OF_BATCH, 0) ||
        min_score_differs(out, a->min_score, b->min_score))
        return true;
    for (uint32_t i = 0; i < b->targets.count; i++) {
        if (column_differs(out, &a->targets.items[i], &b->targets.items[i]) ||
            terms_differ(out, a, b, OF_TARGET, i)) {
            out->target = name_json(a->targets.items[i].actor);
            return true;
        }
    }
    uint32_t *twins = TAKE(scratch, uint32_t, b->rulings.count), count = b->units.count;
    for (uint32_t i = 0; i < 2 * count; i++) {
        if (i < count ? row_differs(out, a, b, i, twins) : pick_differs(out, a, b, i - count)) {
            out->unit = name_json(a->units.items[i < count ? i : i - count].id);
            return true;
        }
    }
    return false;
}

status compare_pairs(comparison *comparison, pair_reader *reader, const world *world,
                     error *error) {
    EACH (replayed, world->facts.evaluations) {
        if (replayed->result == UPDATE_DEFERRED)
            continue;
        pair_tables recorded;
        TRY(pair_reader_get(reader, replayed->session_number, world->tick, NULL, &recorded, error));
        difference found = {world->tick, RANK_PAIRS, "pairs", .session = replayed->session_number};
        bool differs =
            number_differs(&found, "batches", recorded.count, replayed->batches.count, 1);
        for (uint32_t i = 0; !differs && i < recorded.count; i++)
            if ((differs = table_differs(&found, &recorded.items[i],
                                         &replayed->batches.items[i].pairs, &reader->arena)))
                found.batch = name_json(recorded.items[i].batch);
        if (differs) {
            comparison_note(comparison, found);
            break;
        }
    }
    return STATUS_OK;
}
