/* Every pair of one batch of one evaluation, in dense arrays. The engine fills one, and the record
 * gives the same one back.
 *
 * Pairs are in unit order, then target order. A term that belongs to a unit, a target or the batch
 * is held once, not for each pair. */
#pragma once

#include "schema/shape.h"

typedef enum {
    VERDICT_OK,
    VERDICT_BELOW_MIN_SCORE,
    VERDICT_NO_COMMAND,
    VERDICT_CANNOT_OBEY,
    VERDICT_UNCANCELABLE,
    VERDICT_WRONG_TARGET_TYPE,
    VERDICT_INVALID_TARGET,
    VERDICT_COOLING_DOWN,
    VERDICTS,
} verdict;
extern const char *const verdict_words[];

static inline bool verdict_scored(verdict verdict) {
    return verdict <= VERDICT_BELOW_MIN_SCORE;
}

/* What pairs were resolved and judged to be. Few are distinct, so pairs share them. */
typedef struct {
    const name *command; /* NULL if nothing resolved */
    int64_t variant;
    verdict verdict;
    const char *reason;
    int64_t radius; /* at which its distance term is 0; the record's guesses use it */
} ruling;

#define MIN_SCORE_REASON "min_score"

/* Distinct rulings, in the order that they came. It starts as {0}. */
typedef struct {
    ARRAY(ruling) all;
    hash_index index;
} ruling_set;

/* The ruling's position in the set. Reasons are compared as pointers. */
uint32_t ruling_set_add(ruling_set *set, const ruling *ruling);
void ruling_set_clear(ruling_set *set);
void ruling_set_free(ruling_set *set);

/* A unit that passed the filters. */
typedef struct {
    const name *id;
    uint32_t position;     /* in the pool */
    uint32_t first, count; /* its pairs */
    uint32_t pick;         /* the column that was selected, or NO_INDEX */
    int32_t term;
} unit_row;

/* A target that passed the filters. Column 0 is always "no target". */
typedef struct {
    const name *actor, *source_tag;
    point location;
    bool located;
    uint32_t position; /* in the pool */
    int32_t source, term;
    int32_t limit, held, taken; /* its bucket: reserved by other sessions, and by earlier batches */
} target_column;

/* What is held for each pair. All are 0 for a pair that has no score. */
typedef enum {
    PAIR_DISTANCE,
    PAIR_GAME,
    PAIR_KEEP,
    PAIR_SCORE,
    PAIR_TERMS
} pair_term;

typedef struct {
    const name *batch;
    int32_t bias, min_score; /* INT32_MIN if it has none */
    LIST(unit_row) units;
    LIST(target_column) targets;
    LIST(ruling) rulings;
    uint32_t count;
    uint32_t *column, *ruling;
    int32_t *terms[PAIR_TERMS];
} pair_table;

/* The seven terms of E5. */
enum {
    SCORE_TERMS = 7
};
extern const char *const score_term_words[];
void pair_table_terms(const pair_table *table, const unit_row *row, uint32_t pair,
                      int32_t terms[SCORE_TERMS]);

/* Makes room for `count` pairs, which must then be written. */
void pair_table_reserve(pair_table *table, arena *arena, uint32_t count);

/* The sum of a pair's terms, held within the range of scores. */
static inline int32_t pair_table_sum(const pair_table *table, const unit_row *row, uint32_t pair) {
    const target_column *column = &table->targets.items[table->column[pair]];
    int64_t sum = (int64_t)table->bias + row->term + column->source + column->term +
                  table->terms[PAIR_DISTANCE][pair] + table->terms[PAIR_GAME][pair] +
                  table->terms[PAIR_KEEP][pair];
    return (int32_t)clamp_within(sum, SCORE_MAX);
}
