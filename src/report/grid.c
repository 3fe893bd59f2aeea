/* The window of a grid that is shown as a table, and the pair that is picked out in it. */
#include "report/grid.h"

#include "engine/assign/capacity.h"
#include "format/shape_json.h"
#include "history/common/history.h"
#include "history/lists/candidate.h"
#include "history/why/why.h"
#include "report/spots.h"
#include "report/terms.h"

enum {
    GRIDS_UNASKED = 4,
    COLUMNS_IN_SIGHT = 8, /* with more, each row has a link to its selection */
};

/* What the page's parameters ask of one batch's grid. `batch` and `pair` are -1 for none. */
typedef struct {
    int64_t batch, row, column, pair;
} grid_view;

static verdict verdict_of(const pair_table *table, uint32_t pair) {
    return table->rulings.items[table->ruling[pair]].verdict;
}

int grid_shade(const grid *grid, uint32_t pair) {
    if (verdict_of(grid->table, pair) != VERDICT_OK)
        return 0;
    int64_t above = (int64_t)grid->table->scores[pair] - grid->low;
    return 1 + (int)(above * GRID_SHADES / ((int64_t)grid->high - grid->low + 1));
}

static grid grid_survey(const pair_table *table, arena *arena) {
    uint32_t count = table->targets.count;
    grid made = {
        table, {TAKE(arena, uint32_t, count)}, TAKE(arena, uint32_t, count), INT32_MAX, INT32_MIN};
    bool *used = TAKE(arena, bool, count);
    for (uint32_t pair = 0; pair < table->count; pair++) {
        used[table->column[pair]] = true;
        made.verdicts[verdict_of(table, pair)]++;
        if (verdict_of(table, pair) == VERDICT_OK) {
            made.low = MIN(made.low, table->scores[pair]);
            made.high = MAX(made.high, table->scores[pair]);
        }
    }
    for (uint32_t column = 0; column < count; column++) {
        made.place[column] = made.columns.count;
        if (used[column])
            made.columns.items[made.columns.count++] = column;
    }
    return made;
}

static json_t *describe_cell(const grid *grid, const unit_row *row, uint32_t pair, bool focused) {
    const pair_table *table = grid->table;
    verdict given = verdict_of(table, pair);
    json_t *score = verdict_scored(given)
                        ? json_sprintf("%.3f", (double)table->scores[pair] / AMOUNT_SCALE)
                        : NULL;
    return json_pack("{sI ss so? si sb sb}", "pair", (json_int_t)pair, "verdict",
                     verdict_words[given], "score", score, "shade", grid_shade(grid, pair),
                     "picked", row->pick == table->column[pair], "focused", focused);
}

static json_t *describe_line(const grid *grid, const unit_row *row, grid_view view, int64_t width) {
    json_t *line = json_array();
    for (int64_t i = 0; i < width; i++)
        json_array_append_new(line, json_pack("{sn}", "pair"));
    int64_t picked = -1;
    for (uint32_t pair = row->first; pair < row->first + row->count; pair++) {
        int64_t place = grid->place[grid->table->column[pair]] - view.column;
        if (place >= 0 && place < width)
            json_array_set_new(line, (size_t)place,
                               describe_cell(grid, row, pair, pair == view.pair));
        if (grid->table->column[pair] == row->pick && grid->columns.count > COLUMNS_IN_SIGHT)
            picked = pair;
    }
    return json_pack("{ss so so?}", "unit", row->id->text, "cells", line, "selection",
                     picked < 0 ? NULL : json_integer(picked));
}

json_t *grid_describe_bucket(capacity_reader *capacity, const pair_table *table,
                             const target_column *column) {
    json_t *entry = capacity_describe(capacity, table, column),
           *target = json_row(json_object_get(capacity->evaluation, "targets"), column->position);
    json_put(entry, "full", json_boolean(!pair_table_has_room(table, column)));
    json_put(entry, "met", json_boolean(pair_table_need_state(table, column) != UNMET));
    spots_copy(entry, target);
    json_decref(target);
    return entry;
}

/* A column's head is its entry of the batch's capacity. Column 0, "no target", has none. */
static json_t *describe_heads(const grid *grid, capacity_reader *capacity, grid_view view,
                              int64_t width) {
    json_t *heads = json_array();
    for (int64_t i = 0; i < width; i++) {
        uint32_t column = grid->columns.items[view.column + i];
        json_array_append_new(heads, column
                                         ? grid_describe_bucket(capacity, grid->table,
                                                                &grid->table->targets.items[column])
                                         : json_pack("{sb}", "aimless", 1));
    }
    return heads;
}

static json_t *describe_verdicts(const grid *grid) {
    json_t *counts = json_array();
    for (verdict i = VERDICT_OK + 1; i < VERDICTS; i++)
        if (grid->verdicts[i])
            json_array_append_new(counts, json_pack("{ss sI}", "verdict", verdict_words[i], "count",
                                                    (json_int_t)grid->verdicts[i]));
    return counts;
}

/* One direction of the window: `start` counts from 0, and `from` and `to` from 1. */
static json_t *describe_extent(int64_t start, int64_t total) {
    int64_t end = MIN(start + GRID_WINDOW, total);
    return json_pack("{sI sI sI sI sI so? so?}", "start", (json_int_t)start, "size",
                     (json_int_t)(end - start), "from", (json_int_t)start + 1, "to",
                     (json_int_t)end, "total", (json_int_t)total, "back",
                     start ? json_integer(MAX(start - GRID_WINDOW, 0)) : NULL, "on",
                     end < total ? json_integer(end) : NULL);
}

static const unit_row *row_of_pair(const pair_table *table, int64_t pair) {
    EACH (row, table->units)
        if (pair >= row->first && pair < (int64_t)row->first + row->count)
            return row;
    return NULL;
}

/* The unit's selection, or -1. */
static int64_t find_selection(const pair_table *table, const unit_row *row) {
    for (uint32_t pair = row->first; pair < row->first + row->count; pair++)
        if (table->column[pair] == row->pick)
            return pair;
    return -1;
}

/* The unit's pair with the target that was asked about, or -1. Of several, its selection or else
 * the first. */
static int64_t find_pair(const pair_table *table, const unit_row *row, const why_question *asked,
                         const json_t *targets) {
    if (!why_has_target(asked))
        return find_selection(table, row);
    int64_t found = -1;
    for (uint32_t pair = row->first; pair < row->first + row->count; pair++) {
        uint32_t column = table->column[pair];
        if (!column || (found >= 0 && column != row->pick))
            continue;
        json_t *target = json_row(targets, table->targets.items[column].position);
        if (why_is_asked(asked, target))
            found = pair;
        json_decref(target);
    }
    return found;
}

static json_t *describe_focus(pair_tables tables, grid_view view, const unit_row *row,
                              const json_t *evaluation) {
    int64_t pairs[] = {view.pair, find_selection(&tables.items[view.batch], row)};
    json_t *both = json_array();
    for (size_t i = 0; i < (pairs[1] < 0 || pairs[1] == pairs[0] ? 1U : 2U); i++)
        json_array_append_new(
            both, candidate_json(&(candidate){
                      .tables = tables, .batch = view.batch, .pair = pairs[i], .row = row}));
    spots_name_by_position(both, "target_position", evaluation);
    json_t *focus = json_copy(json_array_get(both, 0));
    json_put(focus, "comparison",
             terms_compare(json_array_get(both, 0), json_array_get(both, 1), NULL));
    json_decref(both);
    return focus;
}

/* A window's start, moved if need be to lie within the grid and to show `wanted`, unless -1. */
static int64_t settle_start(int64_t start, int64_t wanted, int64_t total) {
    if (total <= GRID_WINDOW)
        return 0;
    if (wanted >= 0 && (wanted < start || wanted >= start + GRID_WINDOW))
        return wanted - wanted % GRID_WINDOW;
    return start < total ? start : total - GRID_WINDOW;
}

static json_t *describe_grid(const page *page, capacity_reader *capacity, grid_view view) {
    pair_tables tables = capacity->tables;
    const pair_table *table = &tables.items[view.batch];
    const unit_row *focused = row_of_pair(table, view.pair);
    grid grid = grid_survey(table, page->arena);
    int64_t height = table->units.count, width = grid.columns.count;
    view.row = settle_start(view.row, focused ? focused - table->units.items : -1, height);
    view.column = settle_start(view.column,
                               focused ? (int64_t)grid.place[table->column[view.pair]] : -1, width);
    int64_t shown = MIN(width - view.column, GRID_WINDOW);
    json_t *lines = json_array();
    for (int64_t i = view.row; i < MIN(view.row + GRID_WINDOW, height); i++)
        json_array_append_new(lines, describe_line(&grid, &table->units.items[i], view, shown));
    bool scored = grid.verdicts[VERDICT_OK], windowed = MAX(height, width) > GRID_WINDOW;
    return json_pack("{so so so so so so? so? so? so?}", "down", describe_extent(view.row, height),
                     "across", describe_extent(view.column, width), "heads",
                     describe_heads(&grid, capacity, view, shown), "lines", lines, "refusals",
                     describe_verdicts(&grid), "low",
                     scored ? json_scaled(grid.low, AMOUNT_SCALE) : NULL, "high",
                     scored ? json_scaled(grid.high, AMOUNT_SCALE) : NULL, "overview",
                     windowed ? grid_overview(&grid, page->arena) : NULL, "focus",
                     focused ? describe_focus(tables, view, focused, capacity->evaluation) : NULL);
}

/* Of several batches that have the named pair, the last is where the unit got furthest. */
static status find_named_pair(const page *page, pair_tables tables, const json_t *targets,
                              grid_view *view) {
    why_question asked = {0};
    TRY(why_question_read(page->parameters, page->arena, &asked, page->error));
    const char *unit = asked.unit, *batch = page_parameter(page, "batch");
    for (uint32_t i = 0; unit && i < tables.count; i++) {
        const pair_table *table = &tables.items[i];
        if (batch && !text_equal(table->batch->text, batch))
            continue;
        EACH (row, table->units) {
            if (!text_equal(row->id->text, unit))
                continue;
            int64_t pair = find_pair(table, row, &asked, targets);
            int64_t place = row - table->units.items;
            if (pair >= 0 || view->pair < 0)
                *view = (grid_view){i, place - place % GRID_WINDOW, 0, pair};
        }
    }
    return STATUS_OK;
}

status grid_put_all(const page *page, capacity_reader *capacity) {
    const json_t *evaluation = capacity->evaluation;
    pair_tables tables = capacity->tables;
    if (!json_integer_at(evaluation, "pairs"))
        return STATUS_OK;
    grid_view asked = {.pair = -1};
    TRY(page_number(page, "grid", &asked.batch));
    TRY(page_number(page, "row", &asked.row));
    TRY(page_number(page, "column", &asked.column));
    TRY(page_number(page, "pair", &asked.pair));
    if (--asked.batch < 0)
        TRY(find_named_pair(page, tables, json_object_get(evaluation, "targets"), &asked));
    const json_t *batches = json_object_get(evaluation, "batches");
    int drawn = 0;
    for (uint32_t i = 0; i < tables.count; i++) {
        if (!tables.items[i].count || (drawn++ >= GRIDS_UNASKED && i != asked.batch))
            continue;
        grid_view view = i == asked.batch ? asked : (grid_view){i, .pair = -1};
        json_put(json_array_get(batches, i), "grid", describe_grid(page, capacity, view));
    }
    return STATUS_OK;
}
