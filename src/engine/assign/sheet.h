/* Judges all of a unit's pairs at once, where its intent means one command whatever the target and
 * no plug-in has a say. The results are exactly those of judge.c. */
#pragma once

#include "engine/assign/resolve.h"

enum {
    SHEETS_MAX = 16
};

/* What a command makes of each target, for any unit of a team. Rulings are the workspace's. */
typedef struct {
    const command *command;
    const name *team;
    uint32_t *rulings, ok, below_min_score, too_far;
    position_list special; /* targets whose verdict depends on the unit */
} sheet;

/* For one batch. Set the first three, and leave the rest zero. Its memory is the world's scratch.
 * Targets are counted from the table's column 1. */
typedef struct {
    workspace *work;
    const batch *batch;
    pair_table *table;

    uint32_t targets;
    double *x, *y, *z;
    int32_t *terms;
    uint32_t *views;
    uint32_t *keys, *first_alike, *next_alike, mask; /* chains of targets, by actor or by cell */
    sheet known[SHEETS_MAX];
    uint32_t made;
    position_list left;
} sheets;

bool sheets_can_judge(const sheets *sheets, const unit_row *row, const resolver *resolver);
/* Gives the row a pair for each target. Those that it lists must then be judged again, alone. */
position_list sheets_judge(sheets *sheets, unit_row *row, const resolver *resolver);
