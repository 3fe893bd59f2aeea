/* An evaluation's pairs as grids of units by targets, one for each batch. */
#pragma once

#include "engine/assign/pair_table.h"
#include "history/why/capacity.h"
#include "report/page.h"

enum {
    GRID_WINDOW = 32, /* the rows, and the columns, that are shown as a table */
    GRID_SHADES = 5,
};

/* One batch's table, with only the columns that have a pair. */
typedef struct {
    const pair_table *table;
    LIST(uint32_t) columns; /* each is a column of the table */
    uint32_t *place;        /* for each of the table's, its place among them */
    int32_t low, high;      /* of the candidates' scores */
    uint32_t verdicts[VERDICTS];
} grid;

/* From 1 for the lowest candidates to GRID_SHADES for the highest; 0 if the pair isn't one. */
int grid_shade(const grid *grid, uint32_t pair);

/* A target's entry of its batch's capacity, with its spot and whether it is `full`. */
json_t *grid_describe_bucket(capacity_reader *capacity, const pair_table *table,
                             const target_column *column);

/* A picture of the whole grid, of a bounded size, and tiles that lead to its windows. */
json_t *grid_overview(const grid *grid, arena *arena);

/* Gives `grid` to the first few batches that have pairs, and to the one whose ordinal is the
 * parameter `grid`. That one's window begins at `row` and `column`, and its `pair` is picked out.
 * Without `grid`, the pair of `unit` and `target`, or the unit's selection, is. */
status grid_put_all(const page *page, capacity_reader *capacity);
