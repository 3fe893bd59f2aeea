#include "history/lists/candidate.h"

#include "format/shape_json.h"
#include "history/common/columns.h"

static const pair_table *table_of(const candidate *walk) {
    return &walk->tables.items[walk->batch];
}

static void enter_batch(candidate *walk, int64_t batch) {
    walk->batch = batch;
    if (batch < 0 || batch >= walk->tables.count)
        return;
    walk->pair = walk->step > 0 ? -1 : (int64_t)table_of(walk)->count;
    walk->row = table_of(walk)->units.items;
}

void candidate_start(candidate *walk, pair_tables tables, const list_query *query) {
    *walk = (candidate){.tables = tables, .step = query->descending ? -1 : 1};
    for (int i = 0; query->kind->filters[i].name; i++) {
        if (!query->filters[i].kind)
            continue;
        const field *column = shape_field(&candidate_reply, query->kind->filters[i].name);
        walk->filters[walk->filter_count].column = column - candidate_reply.fields;
        walk->filters[walk->filter_count++].value = query->filters[i];
    }
    enter_batch(walk, query->descending ? (int64_t)tables.count - 1 : 0);
}

int64_t candidate_ordinal(const candidate *walk) {
    return walk->batch << 32 | walk->pair;
}

void candidate_skip_past(candidate *walk, int64_t ordinal) {
    enter_batch(walk, ordinal >> 32);
    walk->pair = ordinal & UINT32_MAX;
}

static bool passes_filters(const candidate *walk) {
    for (int i = 0; i < walk->filter_count; i++) {
        cell held = candidate_cell(walk, walk->filters[i].column), wanted = walk->filters[i].value;
        if (walk->filters[i].column == CANDIDATE_SOURCE_TAG
                ? !held.kind || sqlite3_stricmp(held.text, wanted.text) != 0
                : !cell_equal(held, wanted))
            return false;
    }
    return true;
}

bool candidate_next(candidate *walk) {
    while (walk->batch >= 0 && walk->batch < walk->tables.count) {
        walk->pair += walk->step;
        if (walk->pair < 0 || walk->pair >= table_of(walk)->count) {
            enter_batch(walk, walk->batch + walk->step);
            continue;
        }
        while (walk->pair >= walk->row->first + walk->row->count)
            walk->row++;
        while (walk->pair < walk->row->first)
            walk->row--;
        if (passes_filters(walk))
            return true;
    }
    return false;
}

cell candidate_cell(const candidate *walk, candidate_column column) {
    const pair_table *table = table_of(walk);
    const target_column *aimed = &table->targets.items[table->column[walk->pair]];
    const ruling *ruling = &table->rulings.items[table->ruling[walk->pair]];
    switch (column) {
    case CANDIDATE_WORLD_ID:
        return int_cell(walk->world);
    case CANDIDATE_SESSION_ID:
        return int_cell(walk->session_id);
    case CANDIDATE_SESSION:
        return text_cell(walk->session);
    case CANDIDATE_TICK:
        return int_cell(walk->tick);
    case CANDIDATE_BATCH:
        return name_cell(table->batch);
    case CANDIDATE_UNIT:
        return name_cell(walk->row->id);
    case CANDIDATE_TARGET:
        return name_cell(aimed->actor);
    case CANDIDATE_SOURCE_TAG:
        return name_cell(aimed->source_tag);
    case CANDIDATE_COMMAND:
        return name_cell(ruling->command);
    case CANDIDATE_VARIANT:
        return int_cell_if(ruling->command, ruling->variant);
    case CANDIDATE_VERDICT:
        return text_cell(verdict_words[ruling->verdict]);
    case CANDIDATE_REASON:
        return text_cell(ruling->reason);
    case CANDIDATE_SCORE:
        return verdict_scored(ruling->verdict)
                   ? real_cell((double)table->scores[walk->pair] / AMOUNT_SCALE)
                   : NULL_CELL;
    case CANDIDATE_SELECTED:
        return int_cell(walk->row->pick == table->column[walk->pair]);
    case CANDIDATE_POSITION:
        return int_cell_if(table->column[walk->pair], aimed->position);
    default:
        return NULL_CELL;
    }
}

json_t *candidate_terms(const pair_table *table, const unit_row *row, uint32_t pair) {
    json_t *terms = json_object();
    for (uint32_t i = 0; i < table->terms.count; i++)
        json_put(terms, table->terms.items[i].name,
                 json_scaled(pair_table_term(table, row, pair, i), AMOUNT_SCALE));
    return terms;
}

json_t *candidate_value(const candidate *walk, candidate_column column) {
    const pair_table *table = table_of(walk);
    const target_column *aimed = &table->targets.items[table->column[walk->pair]];
    if (column == CANDIDATE_LOCATION)
        return aimed->located ? json_point(aimed->location) : json_null();
    if (column == CANDIDATE_TERMS)
        return candidate_cell(walk, CANDIDATE_SCORE).kind
                   ? candidate_terms(table, walk->row, (uint32_t)walk->pair)
                   : json_null();
    return columns_value(candidate_reply.fields[column].shape, candidate_cell(walk, column));
}

json_t *candidate_json(const candidate *walk) {
    json_t *row = json_object();
    for (candidate_column column = 0; column < CANDIDATE_COLUMNS; column++)
        json_put(row, candidate_reply.fields[column].name, candidate_value(walk, column));
    return row;
}
