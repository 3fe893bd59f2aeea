/* A walk over a list's rows, in order, from a query's cursor.
 *
 * Each world is read in windows of ticks, so that a filter that matches little still comes up for
 * air: between windows the scan can stop at a deadline, with a cursor that has moved. */
#pragma once

#include "history/common/history.h"
#include "history/common/row_text.h"
#include "history/lists/candidate.h"
#include "history/lists/list.h"
#include "history/lists/outcomes.h"

typedef struct scan {
    database *db;
    list_query *query;
    int64_t deadline_us; /* 0 for none */

    list_key key; /* of the current row; when the scan has stopped, where to go on from */
    bool found;   /* there is a current row */
    rows rows;    /* the current row, unless it is a pair, a finding or an outcome */
    candidate pair;
    const finding_row *finding;
    const cell *cells; /* of a finding or an outcome */

    /* The scan's own. */
    world_entry known;                 /* the current world */
    tick_ranges ranges;                /* of its ticks that are asked for; times may give several */
    uint32_t range;                    /* the current one */
    int64_t low_tick, high_tick, from; /* within that */
    int64_t window_end, window_ticks;
    uint32_t rows_passed; /* of the world's findings or outcomes */
    outcome_rows outcomes;
    arena outcomes_home;
    bool in_world, in_window, in_evaluation;
    session_place session;
    pair_reader pairs;
    row_layout layout;
} scan;

/* Close it whatever the outcome. */
status scan_open(scan *scan, database *db, list_query *query, int64_t deadline_us, error *error);
/* Moves to the next row. If none is `found`, either the query has `ended` or the deadline passed.
 */
status scan_next(scan *scan, error *error);
void scan_close(scan *scan);

/* A field of the current row. */
cell scan_cell(const scan *scan, int column);
/* The whole row, which is packed if the query `packs`. */
json_t *scan_row(scan *scan);
