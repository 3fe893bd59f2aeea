/* The lists: filtered rows of the record, a page at a time. To add one, give it an entry in
 * list_kinds.c, a row in row_replies.c and a query in sql/queries/lists.sql. */
#pragma once

#include "base/nearest.h"
#include "format/json_text.h"
#include "history/common/finding.h"
#include "history/common/wall_time.h"
#include "history/lists/world_filter.h"
#include "schema/shape.h"

enum {
    PAGE_DEFAULT = 100,
    PAGE_MAX = 10000,
    GROUPS_MAX = 10000,
    LIST_FILTERS_MAX = 20,
    SCAN_BUDGET_US = 250000,
};

/* One of a query string's parameters, decoded. */
typedef struct {
    const char *key, *value;
} parameter;
typedef LIST(const parameter) parameter_list;

#define PARAMETERS(...)                                                                            \
    ((parameter_list){(const parameter[]){__VA_ARGS__},                                            \
                      COUNT_OF(((const parameter[]){__VA_ARGS__}))})

/* Reads a parameter's text as a value of a flag, number, word or text shape. Text is in `home`. */
status parameter_read(parameter given, const shape *shape, arena *home, cell *out, error *error);

typedef struct {
    const char *name;
    const shape *own_shape; /* NULL if it is that of the row's field */
} list_filter;

typedef struct {
    const char *name, *query;
    const shape *row;
    const char *help;
    enum {
        LIST_OF_WORLDS,
        LIST_OF_MOMENTS,  /* each row is on one tick */
        LIST_OF_SPANS,    /* each row runs from start_tick to end_tick */
        LIST_OF_REFUSALS, /* as moments, but they may be on the tick after the last */
        LIST_OF_PAIRS,    /* its query gives evaluations, and the rows come from chunks */
        LIST_OF_FINDINGS, /* it has no query; each world's rows are ranked by harm */
        LIST_OF_OUTCOMES, /* nor has this; each world's rows are by name */
    } form;
    list_filter filters[LIST_FILTERS_MAX]; /* beside those that every list has */
    const char *earliest; /* for spans: a query for the first start of those open on a tick */
    bool worded; /* on the tick that a row begins, some row has its unit and target as words */
} list_kind;

struct list_parsing;

typedef struct {
    const char *name;
    const shape *shape;
    status (*set)(struct list_parsing *parser);
    const char *help;
} list_option;

/* What every list takes. Ended by {0}. */
extern const list_option list_options[];

/* Ended by {0}. */
extern const list_kind list_kinds[];
const list_kind *list_find(const char *name);
const shape *list_filter_shape(const list_kind *kind, const list_filter *filter);

typedef enum {
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_NDJSON
} list_format;
extern const shape list_format_shape;

#define KEY_MAX (INT64_C(1) << 62)

/* Where a row stands in its list. */
typedef struct {
    int64_t world, tick, seq, part;
} list_key;

/* A parsed query, and how far it has been read. */
typedef struct {
    const list_kind *kind;
    arena arena;
    cell filters[LIST_FILTERS_MAX]; /* as the kind's; NULL unless given */
    world_filter worlds;
    cell forks;                           /* NULL unless it was given */
    int64_t world, session_id;            /* 0 for any */
    bool names_world, names_session;      /* a parameter gave that id, even as 0 */
    bool one_tick;                        /* `tick` gave the bounds */
    int64_t from, to, since_ms, until_ms; /* inclusive */
    int64_t at_ms;
    int64_t limit;
    bool limited; /* a limit was given */
    bool descending;
    bool packs;        /* its rows are only to be printed, so they may be packed */
    int64_t budget_us; /* how long one read may scan before it gives a short page */
    list_format format;
    LIST(const char *) group_by;
    list_key after;    /* the cursor; its world is 0 at the start */
    int64_t known_cut; /* the last that its reader knows of, or -1 until it is first read */
    bool one_answer;   /* its rows all follow one notice of what was cut, rather than one a page */
    bool ended;
    finding_thresholds thresholds;
    const struct audit *audit; /* these three are as in a finding_request */
    int64_t judge_from, reading_ends_us;
    arena findings_home;
    finding_rows findings; /* of one world, so that later reads needn't search again */
    int64_t findings_world;
} list_query;

/* A query for every row. */
void list_query_start(list_query *query, const list_kind *kind);
/* Where the value of one of the list's own filters is kept. */
cell *list_query_filter(list_query *query, const char *name);
/* Any parameter that the list doesn't take is refused. Free the query whatever the outcome. */
status list_parse(database *db, const list_kind *kind, parameter_list parameters, list_query *out,
                  error *error);
void list_query_free(list_query *query);

/* Sets the threshold that the parameter names, if it names one. If not, `near` has been offered
 * all. */
status list_read_threshold(parameter given, arena *home, finding_thresholds *into, nearest *near,
                           bool *named, error *error);
/* What a query of findings asks of one world. */
finding_request list_finding_request(list_query *query, int64_t world);

/* Appends the next rows, at most `limit`, and moves the query past them. A scan that runs long
 * stops early, with `ended` still false. */
status list_read(database *db, list_query *query, int64_t limit, json_t *rows, error *error);
/* `{items, next, pruned?}` for the query's next page. */
status list_page(database *db, list_query *query, json_t **out, error *error);
/* list_parse and list_page in one. */
status list_get(database *db, const char *list, parameter_list parameters, json_t **out,
                error *error);
/* Reads every row, and counts them by the query's `group_by` fields, largest count first. It holds
 * no statement open between pages, and gives up as STATUS_BUSY at the deadline. */
status list_count_groups(database *db, list_query *query, int64_t deadline_us, json_t **out,
                         error *error);
