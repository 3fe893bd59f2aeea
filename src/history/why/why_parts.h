/* What the files of `why` share. */
#pragma once

#include "history/why/why_cause.h"

/* One of a unit's pairs. With a `pair` of NO_INDEX, it is none. */
typedef struct {
    const pair_table *table;
    const unit_row *row;
    uint32_t pair;
} pairing;

static inline const target_column *pairing_column(pairing it) {
    return &it.table->targets.items[it.table->column[it.pair]];
}

static inline const ruling *pairing_ruling(pairing it) {
    return &it.table->rulings.items[it.table->ruling[it.pair]];
}

static inline need_state pairing_need(pairing it) {
    return pair_table_need_state(it.table, pairing_column(it));
}

static inline int32_t pairing_score(pairing it) {
    return it.table->scores[it.pair];
}

/* The same unit's pair in a column. A unit with no row has none. */
static inline pairing pairing_find(pairing it, uint32_t column) {
    uint32_t end = it.row ? it.row->first + it.row->count : 0;
    for (it.pair = it.row ? it.row->first : 0; it.pair < end; it.pair++)
        if (it.table->column[it.pair] == column)
            return it;
    return (pairing){it.table, it.row, NO_INDEX};
}

/* The row of the unit at a position in the pool, or NULL. */
static inline const unit_row *why_find_row(const pair_table *table, uint32_t position) {
    const unit_row *row = table->units.items;
    for (uint32_t left = table->units.count; left > 1; left -= left / 2)
        row += row[left / 2].position <= position ? left / 2 : 0;
    return table->units.count && row->position == position ? row : NULL;
}

/* A question, while its answer is being made. */
typedef struct {
    database *db;
    why_question question;
    cause_reader reader;
    json_t *kept; /* an array of what is released at the end */
    causes causes;
    cause cause; /* the one that is told */
    /* Of its evaluation, if it has one. */
    json_t *evaluation;
    json_t *definitions; /* if its commands have expressions to be quoted */
    const char *session;
    pair_tables tables;
    uint32_t *buckets; /* by position in the pool of targets */
    bool stale;        /* something that bears on the cause has changed since */
    json_t *answer;
} inquiry;

/* Takes a value, which may be NULL, and releases it with the inquiry. */
static inline json_t *why_keep(const inquiry *at, json_t *value) {
    if (value)
        json_array_append_new(at->kept, value);
    return value;
}

/* The pair that the cause is about, which may be none. */
static inline pairing why_pair_of_cause(const inquiry *at) {
    if (at->cause.pair.batch >= at->tables.count)
        return (pairing){.pair = NO_INDEX};
    const pair_table *table = &at->tables.items[at->cause.pair.batch];
    return pairing_find((pairing){table, why_find_row(table, at->cause.position)},
                        at->cause.pair.column);
}

/* why_words.c. Every text lasts as long as the inquiry. */

__attribute__((format(printf, 2, 3))) const char *why_text(inquiry *at, const char *format, ...);
/* Sets the answer's code, setting and first sentence. What it had goes under `evaluated`. */
__attribute__((format(printf, 4, 5))) void why_say(inquiry *at, const char *code,
                                                   const char *setting, const char *format, ...);
/* Adds a sentence. */
__attribute__((format(printf, 2, 3))) void why_add(inquiry *at, const char *format, ...);
/* What an item is aimed at: its `target`, or else its spot, `location` and `run`. NULL for none. */
const char *why_name(inquiry *at, const json_t *item);
/* The question's target, in words. */
const char *why_name_asked(inquiry *at);
/* "hit orc" */
const char *why_name_order(inquiry *at, const json_t *order);
/* "canceled (replaced)" */
const char *why_name_result(inquiry *at, const json_t *order);
/* "a and b of session first and c of session second" */
const char *why_name_holders(inquiry *at, const json_t *holders);

/* why_question.c */

extern const char *const why_spot_keys[SPOT_KEYS];

bool why_asks_spot(const why_question *question);
/* Of an item that may be a cover point or a slot. */
cell why_spot_cell(const json_t *item, spot_key key);
bool why_is_spot(const json_t *item);
void why_copy_spot(json_t *into, const json_t *item);

/* A new reference to the first such row of a table, or NULL. */
json_t *why_find_asked(const why_question *question, const json_t *items);
point why_point_of(const json_t *location);
/* Adds the question to an answer. */
void why_put_question(const why_question *question, json_t *answer);

/* why_subjects.c */

/* Refuses a unit or a target that the world never has, and gives a spot its location. */
status why_check_subjects(inquiry *at, error *error);
/* `{despawn_tick, spawn_tick, dead}` for an actor that isn't there on the tick.
 * The inquiry keeps the result. */
status why_read_absence(inquiry *at, const char *id, json_t **out, error *error);
/* "was despawned on tick 3", or the like. */
const char *why_name_absence(inquiry *at, const json_t *absence);

/* why_buckets.c */

/* Numbers the buckets of a pool's targets from 1, by position, in the reader's arena. It fails if
 * the tables name a position that the pool lacks. */
status why_number_buckets(cause_reader *reader, const json_t *targets, pair_tables tables,
                          uint32_t **out, error *error);
/* Adds the assignments of other sessions that a bucket had, or without one, those of the unit. */
status why_find_holders(inquiry *at, const target_column *bucket, json_t *into, error *error);
/* The same of every session, at the end of the tick that was asked about. */
status why_find_present_holders(inquiry *at, const target_column *bucket, json_t *into,
                                error *error);
/* Everyone in a pair's bucket when its batch was done. The inquiry keeps the result. */
status why_list_holders(inquiry *at, pairing it, json_t **out, error *error);

/* The answer, stage by stage. */

/* why_pools.c: for a unit or a target that no pool had. */
status why_tell_pools(inquiry *at, error *error);
/* A command may pick its own place, which then is in no pool. Adds what its query made of it. */
status why_add_own_query(inquiry *at, error *error);
/* Adds what the sources' queries did with their points, for a pool with no targets. */
status why_add_empty_queries(inquiry *at, error *error);
/* why_pairs.c: for a unit that reached a batch's pairs. */
status why_tell_pair(inquiry *at, error *error);
/* A pair as evidence, and what it is aimed at in words: its command, if it has no target. */
json_t *why_describe_pair(inquiry *at, pairing it);
const char *why_name_pair(inquiry *at, pairing it);
/* why_choice.c: for a candidate that wasn't selected. */
/* Makes an outscored cause a full one, if its own batch filled the target and the scores weren't
 * what kept the unit out. That takes trials, which the ranking can't afford. */
status why_settle_choice(inquiry *at, error *error);
status why_tell_full(inquiry *at, pairing it, error *error);
status why_tell_outscored(inquiry *at, pairing it, error *error);
