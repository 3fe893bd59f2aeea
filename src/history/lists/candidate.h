/* Pairs as rows: of the list `/candidates`, and of the virtual table of that name. */
#pragma once

#include "history/lists/list.h"
#include "store/codecs/pair_reader.h"

/* The fields of candidate_reply. */
/* In the order of candidate_reply's fields. */
typedef enum {
    CANDIDATE_WORLD_ID,
    CANDIDATE_SESSION_ID,
    CANDIDATE_SESSION,
    CANDIDATE_TICK,
    CANDIDATE_BATCH,
    CANDIDATE_UNIT,
    CANDIDATE_TARGET,
    CANDIDATE_LOCATION,
    CANDIDATE_SOURCE_TAG,
    CANDIDATE_COMMAND,
    CANDIDATE_VARIANT,
    CANDIDATE_VERDICT,
    CANDIDATE_REASON,
    CANDIDATE_SCORE,
    CANDIDATE_TERMS,
    CANDIDATE_SELECTED,
    CANDIDATE_POSITION, /* the target's, in the pool */
    CANDIDATE_COLUMNS,
} candidate_column;

/* A walk over one evaluation's pairs that pass a query's filters. */
typedef struct {
    int64_t world, session_id, tick;
    const char *session;

    pair_tables tables;
    int step;
    int64_t batch, pair; /* the current one; before the first, just outside */
    const unit_row *row;
    struct {
        candidate_column column;
        cell value;
    } filters[LIST_FILTERS_MAX];
    int filter_count;
} candidate;

void candidate_start(candidate *walk, pair_tables tables, const list_query *query);
/* Goes on from after the pair that had that ordinal. */
void candidate_skip_past(candidate *walk, int64_t ordinal);
bool candidate_next(candidate *walk);
int64_t candidate_ordinal(const candidate *walk);

/* The location and the terms are NULL as cells; candidate_value has every column. */
cell candidate_cell(const candidate *walk, candidate_column column);
json_t *candidate_value(const candidate *walk, candidate_column column);
/* The terms of a pair that has a score. */
json_t *candidate_terms(const pair_table *table, const unit_row *row, uint32_t pair);
json_t *candidate_json(const candidate *walk);
