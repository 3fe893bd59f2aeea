/* What a detector is, and all that it may use. One that finds something tells of it, and tells
 * again as it grows; it may also withdraw it. */
#pragma once

#include "engine/assign/capacity.h"
#include "history/inspection/inspection.h"
#include "history/inspection/scene.h"
#include "history/why/why_cause.h"

/* In the order that they are applied within a tick. Those before SESSIONS come before `judge`. */
typedef enum {
    DEFINITIONS,
    PROFILES,
    TOKENS,
    QUEUES,
    SESSIONS,
    SETUPS,
    HEARD, /* of a fork: the commands of the world that was really played */
    EXECUTIONS,
    ASSIGNMENTS,
    CLAIMS,
    USED_SLOTS,
    REJECTIONS,
    EVALUATIONS,
    STREAMS
} stream_id;

/* A row of the record, or its ending. sql/queries/inspection.sql says which fields each has. */
typedef struct {
    stream_id stream;
    bool ending;
    int64_t at; /* the tick on which this happens */
    int64_t tick, seq, end_tick;
    int64_t session, number, variant, flag, x, y, z;
    word unit, target, command, name, result, reason;
    const void *value; /* a decoded definition or setup */
} happening;

static inline point happening_place(const happening *row) {
    return (point){(int32_t)row->x, (int32_t)row->y, (int32_t)row->z};
}

/* A completed evaluation. */
typedef struct {
    session_view *session;
    evaluation_key key;
    pair_tables tables;
} evaluation_view;

/* The last two are required, and the rest are given the detector's own table. */
typedef struct {
    size_t size; /* of one record */
    /* The tick's movement and changes are in, and commands are still those that made them. */
    void (*judge)(inspector *, records *);
    /* Something has begun, or is about to end, in one of the streams that `notes` has a bit for. */
    unsigned notes;
    void (*note)(inspector *, records *, const happening *);
    status (*evaluated)(inspector *, records *, const evaluation_view *, error *);
    void (*end_tick)(inspector *, records *);
    /* Tells of a record as it stands. It may be called on any tick, so it changes nothing. */
    void (*tell)(inspector *, void *record);
    /* Asked now and then. If it is, it is told of for the last time and forgotten. */
    bool (*is_over)(inspector *, void *record);
} detector;

enum {
    DETECTORS = 18
};
extern const detector *const detectors[DETECTORS];

/* The scene's own tables, which come after the detectors'. */
typedef enum {
    TABLE_OF_FIGURES = DETECTORS,
    TABLE_OF_AIMS,
    TABLE_OF_MARKS,
    TABLE_OF_SESSIONS,
    TABLE_OF_BATCHES,
    TABLE_OF_PROFILES,
    TABLE_OF_REPUTATIONS,
    TABLE_OF_RELATIONS,
    TABLE_OF_DIRECTORS,
    TABLE_OF_HEARD,
    TABLE_OF_ATTRIBUTES, /* that any actor has had, or that the scenario gives */
    TABLE_OF_OPEN_ROWS,
    TABLE_OF_MUTES,
    TABLE_OF_CHECKS,
    INSPECTION_TABLES
} inspection_table;

struct inspector {
    struct {
        int64_t first_tick;
        moment now, before;   /* this tick, and the last */
        moment measured;      /* when gaits last were */
        int64_t defined_tick; /* the last on which anything was */
        int64_t metre, claim_range;
        int64_t thresholds[FINDING_KINDS][THRESHOLDS_MAX];
        int64_t episodes;   /* that have been numbered */
        int64_t check_rows; /* whose episodes are numbered down from -1 */
        enum {
            CHECKS_FINAL,
            CHECKS_PROVISIONAL, /* they ran while later ticks could still change their rows */
            CHECKS_REPEATING,   /* so they are run again once the world is finished */
        } checks;
        int64_t repeat_from;
        int64_t texts_kept; /* by the last tidying */
        activity activity;
    } state;
    records tables[INSPECTION_TABLES];
    records texts; /* by word */

    /* Not stored. */
    database *db;
    const finding_request *request;
    int64_t world, last_tick, window_end;
    int64_t diverged_tick; /* from which a recorded game may not have heard its orders */
    int64_t recording;     /* the world that a fork came from at first, if it is here; or 0 */
    bool begun, resumed, finished;
    bool to_store;         /* it holds only the episodes that have changed */
    const records *tidied; /* the table whose records `is_over` is being asked about */
    records episodes;
    records pools; /* of inspector_pool */
    pair_reader pairs;
    cause_reader causes;
    arena scratch; /* for one tick */
    buffer packed;
};

static inline moment now(const inspector *inspector) {
    return inspector->state.now;
}

static inline int64_t us_since(const inspector *inspector, int64_t then_us) {
    return inspector->state.now.us - then_us;
}

/* The kind's threshold at that position in finding_kinds. */
static inline int64_t threshold(const inspector *inspector, finding_id kind, int position) {
    return inspector->state.thresholds[kind][position];
}

static inline double metres(const inspector *inspector, double count) {
    return count * (double)inspector->state.metre;
}

/* words.c */

/* A word whose text can be had back, for as long as some record holds it. */
word inspector_word(inspector *inspector, const char *text);
word inspector_name(inspector *inspector, const name *name);
/* NULL for 0. */
const char *text_of(const inspector *inspector, word word);
const char *text_or(const inspector *inspector, word word, const char *otherwise);
/* A text that lasts until the next tick. */
__attribute__((format(printf, 2, 3))) const char *inspector_format(inspector *inspector,
                                                                   const char *format, ...);

/* scene.c. Those that may not find it give NULL. */

static inline figure *figure_of(const inspector *inspector, word id) {
    return records_find(&inspector->tables[TABLE_OF_FIGURES], id);
}

static inline aim *aim_of(const inspector *inspector, word key) {
    return records_find(&inspector->tables[TABLE_OF_AIMS], key);
}

static inline session_view *session_of(const inspector *inspector, int64_t number) {
    return records_find(&inspector->tables[TABLE_OF_SESSIONS], hash_mix((word)number));
}

static inline bool is_alive(const inspector *inspector, const figure *actor) {
    return actor && !actor->dead && actor->seen_tick == now(inspector).tick;
}

static inline bool is_known_attribute(const inspector *inspector, word attribute) {
    return records_find(&inspector->tables[TABLE_OF_ATTRIBUTES], attribute);
}

/* A row's target, or else its place; or 0. */
word happening_aim(const happening *row);
origin origin_of(const inspector *inspector, int64_t session, word batch);
int64_t retry_after_of(const inspector *inspector, const origin *from);
reputation *reputation_of(inspector *inspector, word command);
attitude attitude_of(const inspector *inspector, const figure *one, const figure *other);
/* The director that starts sessions of that name, or 0. */
word director_of(const inspector *inspector, word session);
/* False for a fork's external command that the game, as it was recorded, wasn't running. */
bool is_heard(const inspector *inspector, const figure *unit);

typedef LIST(word) word_list;
/* The ids of an evaluation's units, by their positions in its pool. */
status inspector_pool(inspector *inspector, const evaluation_view *evaluation, word_list *out,
                      error *error);

static inline bool is_candidate(const pair_table *table, uint32_t pair) {
    return table->rulings.items[table->ruling[pair]].verdict == VERDICT_OK;
}

/* effects.c */

/* Whether that attribute changed on this tick. */
bool has_changed(const inspector *inspector, const figure *actor, word attribute);

/* episodes.c */

/* One unbroken stretch of trouble. */
typedef struct {
    finding_id kind;
    bool mild; /* nobody who watched would file it, however long it went on */
    origin from;
    word unit, target, command;
    word variety; /* with its problem and its unit, decides its row */
    int64_t count;
    moment start, end;
    int64_t worst_tick; /* the start, if it is before that */
    double harm;        /* unit-seconds */
} episode;

typedef struct {
    const char *reason, *setting;
    const char *hint; /* NULL for the kind's */
    json_t *evidence; /* which is taken; may be NULL */
    const char *summary;
} account;

/* `*number` is 0 at first, and is kept with the episode so that a later telling replaces this. */
void tell(inspector *inspector, int64_t *number, const episode *found, account account);
void withdraw(inspector *inspector, int64_t *number);

/* Settings, in the words of why. */
const char *batch_setting(inspector *inspector, const origin *from, const char *field);
const char *command_setting(inspector *inspector, word command);
