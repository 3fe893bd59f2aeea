/* Every pair of one batch of one evaluation, in dense arrays. The engine fills one, and the record
 * gives the same one back.
 *
 * Pairs are in unit order, then target order. A term that belongs to a unit, a target or the batch
 * is held once, not for each pair. */
#pragma once

#include "engine/expression/input.h"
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
    VERDICT_RULED_OUT,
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
    int64_t shared;        /* the sum of its own terms and the batch's */
} unit_row;

/* A target that passed the filters. Column 0 is always "no target". */
typedef struct {
    const name *actor, *source_tag;
    point location;
    bool located;
    uint32_t position;          /* in the pool */
    int32_t limit, held, taken; /* its bucket: reserved by other sessions, and by earlier batches */
    int64_t shared;             /* the sum of its own terms */
} target_column;

/* A term of the score, or an input. */
typedef struct {
    const char *name;
    value_scope scope;
    int32_t *values; /* one; or by row, by column or by pair */
} value_plane;

/* Every table's terms begin with these. */
enum {
    TERM_DISTANCE,
    TERM_SOURCE,
    TERM_PAIR,
    TERM_BIAS,
    TERM_KEEP_CURRENT,
    TERM_UNIT,
    TERM_TARGET,
    USUAL_TERMS,
    TERMS_MAX = 64,
    INPUTS_MAX = 4096,
};

/* The inputs of a batch that has a budget begin with these. */
enum {
    BUDGET_NEED,
    BUDGET_GIVEN, /* the shares of other sessions and of earlier batches */
    BUDGET_MET,   /* a need_state, and not packed */
    BUDGET_SHARE, /* by pair; the others are by column */
    BUDGET_INPUTS
};
extern const char *const budget_input_words[BUDGET_INPUTS];

/* From the latest that it came to be met, to the earliest. */
typedef enum {
    UNMET,
    MET_IN_BATCH,
    MET_EARLIER, /* with the help of earlier batches */
    MET_BY_OTHERS,
    MET_FOR_NO_NEED,
} need_state;

typedef struct {
    const name *batch;
    int32_t min_score; /* INT32_MIN if it has none */
    LIST(unit_row) units;
    LIST(target_column) targets;
    LIST(ruling) rulings;
    LIST(value_plane) terms;    /* 0 for a pair that has no score */
    LIST(value_plane) inputs;   /* that its expressions read, as input_pack */
    LIST(int32_t *) pair_terms; /* the values of those that are OF_PAIR */
    uint32_t count;
    uint32_t *column, *ruling;
    int32_t *scores; /* 0 for a pair that has none */
} pair_table;

/* A table is made in this order, once it has its units and targets. Whatever is by pair must then
 * be written, and other values begin as 0. Totalling sets `shared` from those. */
void pair_table_reserve(pair_table *table, arena *arena, uint32_t pairs);
void pair_table_reserve_terms(pair_table *table, arena *arena, uint32_t more);
int32_t *pair_table_add_term(pair_table *table, arena *arena, const char *name, value_scope scope);
void pair_table_total(pair_table *table);
/* An input's values all begin as 0. */
void pair_table_reserve_inputs(pair_table *table, arena *arena, uint32_t more);
int32_t *pair_table_add_input(pair_table *table, arena *arena, const char *name, value_scope scope);

bool pair_table_has_budget(const pair_table *table);
/* UNMET if the batch has no budget. */
need_state pair_table_need_state(const pair_table *table, const target_column *column);
/* Whether a target could take a unit when the batch began. */
bool pair_table_has_room(const pair_table *table, const target_column *column);

/* What a plane has for one of a row's pairs. */
static inline int32_t pair_table_value(const pair_table *table, const unit_row *row, uint32_t pair,
                                       const value_plane *plane) {
    const uint32_t places[SCOPES] = {0, (uint32_t)(row - table->units.items), table->column[pair],
                                     pair};
    return plane->values[places[plane->scope]];
}

static inline int32_t pair_table_term(const pair_table *table, const unit_row *row, uint32_t pair,
                                      uint32_t term) {
    return pair_table_value(table, row, pair, &table->terms.items[term]);
}

/* The sum of a pair's terms, held within the range of scores. */
static inline int32_t pair_table_sum(const pair_table *table, const unit_row *row, uint32_t pair) {
    int64_t sum = row->shared + table->targets.items[table->column[pair]].shared;
    EACH (values, table->pair_terms)
        sum += (*values)[pair];
    return (int32_t)clamp_within(sum, SCORE_MAX);
}
