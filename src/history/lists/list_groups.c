/* `group_by`: a list's rows, counted by some of their fields. */
#include "history/common/columns.h"
#include "history/lists/scan.h"
#include "os/clock.h"

enum {
    SLICE_US = 100000
};

typedef struct {
    json_t *fields;
    int64_t count;
    uint32_t arrival;
} group;

typedef struct {
    const list_query *query;
    int *columns; /* of each field, in the scan; or -1 for a label */
    cell *labels; /* of each that is, in the world `labelled` */
    int64_t labelled;
    arena label_home;
    names keys; /* a key's number is its group's position */
    ARRAY(group) groups;
    buffer key;
} group_counter;

static json_t *field_value(const group_counter *counter, const scan *walk, uint32_t field) {
    int column = counter->columns[field];
    if (column < 0)
        return columns_plain(counter->labels[field]);
    return counter->query->kind->form == LIST_OF_PAIRS
               ? candidate_value(&walk->pair, (candidate_column)column)
               : columns_value(counter->query->kind->row->fields[column].shape,
                               scan_cell(walk, column));
}

/* Most rows join a group that exists, so the key is made without any JSON where it can be. */
static void put_field(group_counter *counter, const scan *walk, uint32_t field) {
    int column = counter->columns[field];
    bool pairs = counter->query->kind->form == LIST_OF_PAIRS;
    if (pairs && (column == CANDIDATE_LOCATION || column == CANDIDATE_TERMS)) {
        json_t *value = field_value(counter, walk, field);
        json_print(&counter->key, value, false);
        json_decref(value);
        return;
    }
    cell value = column < 0 ? counter->labels[field] : scan_cell(walk, column);
    put_unsigned(&counter->key, value.kind);
    if (value.kind >= CELL_TEXT)
        put_bytes(&counter->key, cell_bytes(value));
    else if (value.kind)
        put_signed(&counter->key, value.integer);
}

static status read_labels(group_counter *counter, const scan *walk, error *error) {
    arena_reset(&counter->label_home);
    counter->labelled = walk->key.world;
    for (uint32_t field = 0; field < counter->query->group_by.count; field++) {
        const char *key = world_filter_key(counter->query->group_by.items[field]);
        if (!key)
            continue;
        rows found = database_rows(walk->db, "get_label",
                                   CELLS(int_cell(counter->labelled), text_cell(key)));
        cell value = rows_next(&found) ? rows_cell(&found, "value") : NULL_CELL;
        counter->labels[field] =
            text_cell(value.kind ? arena_text(&counter->label_home, value.text, value.size) : NULL);
        TRY(rows_end(&found, error));
    }
    return STATUS_OK;
}

static status count_row(group_counter *counter, const scan *walk, error *error) {
    if (walk->key.world != counter->labelled)
        TRY(read_labels(counter, walk, error));
    counter->key.count = 0;
    for (uint32_t field = 0; field < counter->query->group_by.count; field++)
        put_field(counter, walk, field);
    uint32_t at =
        names_add(&counter->keys, (const char *)counter->key.items, counter->key.count)->number;
    if (at == GROUPS_MAX)
        return REFUSE(error, "too_many_groups", "the limit is %d groups; narrow the filters",
                      GROUPS_MAX);
    if (at == counter->groups.count) {
        array_push(counter->groups, (group){json_object(), 0, at});
        for (uint32_t field = 0; field < counter->query->group_by.count; field++)
            json_put(counter->groups.items[at].fields, counter->query->group_by.items[field],
                     field_value(counter, walk, field));
    }
    counter->groups.items[at].count++;
    return STATUS_OK;
}

static status scan_slice(group_counter *counter, database *db, list_query *query, error *error) {
    scan walk;
    int64_t slice_end = clock_steady_us() + SLICE_US;
    status status = scan_open(&walk, db, query, slice_end, error);
    while (!status && !(status = scan_next(&walk, error)) && walk.found)
        status = count_row(counter, &walk, error);
    query->after = walk.key;
    scan_close(&walk);
    return status;
}

/* In one transaction, so that a prune can come only between slices, where it is noticed. */
static status count_slice(group_counter *counter, database *db, list_query *query, error *cause) {
    if (!sqlite3_get_autocommit(database_handle(db)))
        return scan_slice(counter, db, query, cause);
    TRY(database_run(db, "begin_read", NO_CELLS, cause));
    status status = scan_slice(counter, db, query, cause);
    database_run(db, "rollback", NO_CELLS, &(error){0});
    return status;
}

static int compare_groups(const void *left, const void *right) {
    const group *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

status list_count_groups(database *db, list_query *query, int64_t deadline_us, json_t **out,
                         error *error) {
    group_counter counter = {query, .columns = TAKE(&query->arena, int, query->group_by.count),
                             .labels = TAKE(&query->arena, cell, query->group_by.count)};
    const shape *row = query->kind->row;
    for (uint32_t i = 0; i < query->group_by.count; i++)
        counter.columns[i] = world_filter_key(query->group_by.items[i])
                                 ? -1
                                 : (int)(shape_field(row, query->group_by.items[i]) - row->fields);
    status status = STATUS_OK;
    while (!status && !query->ended)
        status =
            deadline_us && clock_steady_us() > deadline_us
                ? FAIL(error, STATUS_BUSY, "too_slow",
                       "counting ran past its deadline; narrow the filters, or use `muster sql`")
                : count_slice(&counter, db, query, error);
    if (counter.groups.count)
        qsort(counter.groups.items, counter.groups.count, sizeof(group), compare_groups);
    json_t *items = json_array();
    EACH (counted, counter.groups) {
        json_put(counted->fields, "count", json_integer(counted->count));
        json_array_append_new(items, counted->fields);
    }
    names_free(&counter.keys);
    arena_free(&counter.label_home);
    array_free(counter.groups);
    array_free(counter.key);
    return history_give(status, items, out);
}
