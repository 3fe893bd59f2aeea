#include "history/lists/scan.h"

#include "history/common/columns.h"
#include "history/common/history.h"
#include "history/common/wall_time.h"
#include "history/lists/pruned.h"
#include "os/clock.h"
#include "store/worlds/catalogue.h"
#include "store/worlds/journal.h"

#include <ctype.h>

enum {
    FIRST_WINDOW_TICKS = 64,
    LARGEST_WINDOW_TICKS = 2048
};

/* The value of one of a list query's parameters, which is NULL if it isn't given. */
static cell value_of(const scan *scan, const char *key, size_t length, const list_key bounds[2]) {
    const list_query *query = scan->query;
    const struct {
        const char *key;
        cell value;
    } own[] = {
        {"world", int_cell(scan->key.world)},
        {"from", int_cell(scan->from)},
        {"low_tick", int_cell(bounds[0].tick)},
        {"low_seq", int_cell(bounds[0].seq)},
        {"high_tick", int_cell(bounds[1].tick)},
        {"high_seq", int_cell(bounds[1].seq)},
        {"since_ms", int_cell_if(query->since_ms != NO_TIME, query->since_ms)},
        {"until_ms", int_cell_if(query->until_ms != NO_TIME, query->until_ms)},
        {"ascending", int_cell_if(!query->descending, 1)},
        {"descending", int_cell_if(query->descending, 1)},
    };
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (strncmp(own[i].key, key, length) == 0 && !own[i].key[length])
            return own[i].value;
    for (int i = 0; query->kind->filters[i].name; i++)
        if (strncmp(query->kind->filters[i].name, key, length) == 0 &&
            !query->kind->filters[i].name[length])
            return query->filters[i];
    return NULL_CELL;
}

static bool line_applies(const scan *scan, const char *line, const char *end) {
    for (const char *at = line; (at = memchr(at, ':', (size_t)(end - at)));) {
        const char *key = ++at;
        while (at < end && (isalpha((unsigned char)*at) || *at == '_'))
            at++;
        if (value_of(scan, key, (size_t)(at - key), (list_key[2]){0}).kind == CELL_NULL)
            return false;
    }
    return true;
}

static void prepare(scan *scan) {
    bytes whole = database_query_text(scan->query->kind->query);
    buffer sql = {0};
    for (const char *line = (const char *)whole.data, *end = line + whole.size; line < end;) {
        const char *next = memchr(line, '\n', (size_t)(end - line));
        next = next ? next + 1 : end;
        if (line_applies(scan, line, next))
            put_raw(&sql, line, (size_t)(next - line));
        line = next;
    }
    while (sql.count && *array_last(sql) != ';')
        sql.count--;
    scan->rows = database_rows_of_usual_text(scan->db, buffer_bytes(&sql));
    array_free(sql);
}

/* A session's rows are all in its world, and begin within its life. */
static status narrow_to_session(scan *scan, error *error) {
    list_query *query = scan->query;
    status status = history_locate_session(scan->db, query->session_id, &scan->session, error);
    query->ended |=
        status == STATUS_NOT_FOUND || (query->world && query->world != scan->session.world);
    query->world = scan->session.world;
    return status == STATUS_NOT_FOUND ? STATUS_OK : status;
}

status scan_open(scan *scan, database *db, list_query *query, int64_t deadline_us, error *error) {
    *scan = (struct scan){db,
                          query,
                          deadline_us,
                          query->after,
                          .session.end_tick = KEY_MAX,
                          .pairs.db = db,
                          .layout = {query->kind->row, .checks = true}};
    if (query->kind->query) {
        prepare(scan);
        if (!scan->rows.statement)
            return rows_end(&scan->rows, error);
    }
    if (query->known_cut < 0)
        TRY(pruned_catch_up(db, query, error));
    else if (query->after.world)
        TRY(pruned_check_overtaken(db, query, query->after, error));
    return query->session_id ? narrow_to_session(scan, error) : STATUS_OK;
}

void scan_close(scan *scan) {
    rows_end(&scan->rows, &(error){0});
    pair_reader_free(&scan->pairs);
    row_layout_free(&scan->layout);
    array_free(scan->ranges);
    arena_free(&scan->outcomes_home);
}

/* The ticks that the query asks of the current world. */
static status find_ranges(scan *scan, error *error) {
    const list_query *query = scan->query;
    const world_entry *known = &scan->known;
    int64_t last = query->kind->form == LIST_OF_WORLDS     ? known->tick
                   : query->kind->form == LIST_OF_REFUSALS ? known->tick + 1
                                                           : known->recorded_tick;
    tick_range asked = {query->from, MIN(query->to, last)};
    if (query->at_ms != NO_TIME) {
        int64_t tick = -1;
        if (!wall_time_is_past_end(known, query->at_ms))
            TRY(wall_time_tick(scan->db, scan->key.world, known, query->at_ms, &tick, error));
        asked = (tick_range){MAX(asked.from, tick), MIN(asked.to, tick)};
    }
    scan->ranges.count = 0;
    bool timed = query->since_ms != NO_TIME || query->until_ms != NO_TIME;
    /* A refusal has a time of its own, which its query tests. */
    if (timed && query->kind->form != LIST_OF_REFUSALS)
        return wall_time_ranges(scan->db, scan->key.world,
                                (tick_range){MAX(asked.from, known->first_tick), asked.to},
                                query->since_ms, query->until_ms, &scan->ranges, error);
    /* A row that is still open overlaps a range from the next tick, but no other moment to come. */
    bool by_moment = query->one_tick || timed || query->at_ms != NO_TIME ||
                     query->kind->form == LIST_OF_FINDINGS;
    if (asked.from <= (by_moment ? asked.to : MIN(query->to, known->tick + 1)))
        array_push(scan->ranges, asked);
    return STATUS_OK;
}

/* The first of the ranges that doesn't end before a tick, or their count. */
static uint32_t range_reaching(const scan *scan, int64_t tick) {
    uint32_t low = 0;
    for (uint32_t high = scan->ranges.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (scan->ranges.items[middle].to < tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A span that overlaps `from` began on it or later, or was open at the end of the tick before. */
static status skip_ended_spans(scan *scan, const world_entry *known, error *error) {
    int64_t before = MIN(scan->from - 1, known->recorded_tick), checkpoint, earliest = 0;
    if (!scan->query->kind->earliest || before < known->first_tick)
        return STATUS_OK;
    TRY(journal_checkpoint_before(scan->db, scan->key.world, before, &checkpoint, error));
    TRY(database_integer(scan->db, scan->query->kind->earliest,
                         CELLS(int_cell(scan->key.world), int_cell(before), int_cell(checkpoint),
                               *list_query_filter(scan->query, "unit")),
                         &earliest, error));
    scan->low_tick = MAX(scan->low_tick, earliest);
    return STATUS_OK;
}

/* Rows name an actor only on the ticks of its word. Those that began before the world's first tick
 * may have outlived their words. */
static status narrow_to_actor(scan *scan, const world_entry *known, const char *filter,
                              error *error) {
    cell id = scan->query->kind->worded ? *list_query_filter(scan->query, filter) : NULL_CELL;
    if (id.kind == CELL_NULL)
        return STATUS_OK;
    rows found = database_rows(scan->db, "word_ticks", CELLS(int_cell(scan->key.world), id));
    bool named = rows_next(&found);
    if (named && scan->low_tick >= known->first_tick)
        scan->low_tick = MAX(scan->low_tick, rows_integer(&found, "first_tick"));
    scan->high_tick =
        MIN(scan->high_tick, named ? rows_integer(&found, "last_tick") : known->first_tick - 1);
    return rows_end(&found, error);
}

/* A span that overlaps several ranges belongs to the first, so the ranges' rows are in order. */
static status enter_range(scan *scan, uint32_t range, error *error) {
    const world_entry *known = &scan->known;
    bool of_worlds = scan->query->kind->form == LIST_OF_WORLDS;
    bool overlaps = of_worlds || scan->query->kind->form == LIST_OF_SPANS;
    int64_t after_previous = range ? scan->ranges.items[range - 1].to + 1 : 0;
    scan->range = range;
    scan->from = scan->ranges.items[range].from;
    scan->low_tick = MAX(overlaps ? after_previous : MAX(scan->from, known->first_tick),
                         scan->session.start_tick);
    scan->high_tick = MIN(scan->ranges.items[range].to, of_worlds ? 0 : scan->session.end_tick);
    TRY(skip_ended_spans(scan, known, error));
    TRY(narrow_to_actor(scan, known, "unit", error));
    return narrow_to_actor(scan, known, "target", error);
}

static int64_t direction(const scan *scan) {
    return scan->query->descending ? -1 : 1;
}

/* The key that is past every row of a tick, in the scan's direction. */
static list_key past_tick(const scan *scan, int64_t world, int64_t tick) {
    return (list_key){world, tick, direction(scan) * KEY_MAX, direction(scan) * KEY_MAX};
}

static void leave_world(scan *scan) {
    scan->key = past_tick(scan, scan->key.world, direction(scan) * KEY_MAX);
    scan->in_world = false;
}

/* Enters the cursor's world, or the next one that exists. */
static status enter_world(scan *scan, error *error) {
    list_query *query = scan->query;
    int64_t step = direction(scan), found = 0;
    int64_t start = !scan->key.world ? -step * KEY_MAX
                                     : scan->key.world + (scan->key.tick == step * KEY_MAX) * step;
    bool passed = query->world && (start - query->world) * step > 0;
    TRY(database_integer(scan->db, query->descending ? "previous_world" : "next_world",
                         CELLS(int_cell(query->world ? query->world : start)), &found, error));
    if (query->one_answer && !passed)
        TRY(pruned_check_removed(scan->db, query, start, found ? found : step * KEY_MAX, error));
    query->ended = !found || passed || (query->world && found != query->world);
    if (query->ended)
        return STATUS_OK;
    bool wanted;
    TRY(world_filter_takes(scan->db, &query->worlds, found, &wanted, error));
    if (!wanted) {
        scan->key = past_tick(scan, found, step * KEY_MAX);
        return STATUS_OK;
    }
    if (found != scan->key.world) {
        scan->key = past_tick(scan, found, -step * KEY_MAX);
        TRY(pruned_check_overtaken(scan->db, query, scan->key, error));
    }
    if (found != scan->pairs.world)
        pair_reader_free(&scan->pairs);
    scan->pairs.world = found;
    scan->in_world = true;
    scan->window_ticks = FIRST_WINDOW_TICKS;
    scan->rows_passed = 0;
    TRY(catalogue_get(scan->db, found, &scan->known, error));
    TRY(find_ranges(scan, error));
    if (query->kind->form == LIST_OF_FINDINGS) /* a session's findings may outlast it */
        return STATUS_OK;
    arena_reset(&scan->outcomes_home);
    if (scan->ranges.count && query->kind->form == LIST_OF_OUTCOMES)
        return outcomes_read(scan->db, found, &scan->outcomes_home, &scan->outcomes, error);
    if (scan->ranges.count)
        return enter_range(scan, MIN(range_reaching(scan, scan->key.tick), scan->ranges.count - 1),
                           error);
    leave_world(scan);
    return STATUS_OK;
}

static status enter_window(scan *scan, error *error) {
    int64_t step = direction(scan);
    list_key near = scan->key;
    if (near.seq == step * KEY_MAX)
        near = (list_key){.tick = near.tick + step, .seq = -near.seq};
    int64_t first = step > 0 ? scan->low_tick : scan->high_tick,
            last = step > 0 ? scan->high_tick : scan->low_tick;
    if ((near.tick - first) * step < 0)
        near = (list_key){.tick = first, .seq = -step * KEY_MAX};
    if ((near.tick - last) * step > 0) {
        int64_t next = scan->range + step;
        if (next >= 0 && next < scan->ranges.count)
            return enter_range(scan, (uint32_t)next, error);
        leave_world(scan);
        return STATUS_OK;
    }
    scan->window_end = near.tick + step * MIN(scan->window_ticks - 1, (last - near.tick) * step);
    scan->window_ticks = MIN(scan->window_ticks * 2, LARGEST_WINDOW_TICKS);
    list_key far = past_tick(scan, 0, scan->window_end);
    const list_key bounds[2] = {step > 0 ? near : far, step > 0 ? far : near};
    sqlite3_reset(scan->rows.statement);
    scan->rows.code = SQLITE_OK;
    for (int i = 1; i <= sqlite3_bind_parameter_count(scan->rows.statement); i++) {
        const char *key = sqlite3_bind_parameter_name(scan->rows.statement, i) + 1;
        rows_bind(&scan->rows, i, value_of(scan, key, strlen(key), bounds));
    }
    scan->in_window = true;
    return STATUS_OK;
}

/* Makes a key the current row's, if it is past the cursor. */
static bool advance_to(scan *scan, list_key key) {
    const list_key *at = &scan->key;
    int64_t order = key.tick != at->tick ? key.tick - at->tick
                    : key.seq != at->seq ? key.seq - at->seq
                                         : key.part - at->part;
    if (order * direction(scan) <= 0)
        return false;
    scan->key = key;
    return true;
}

static list_key row_key(const scan *scan, int64_t part) {
    return (list_key){scan->key.world, rows_integer(&scan->rows, "key_tick"),
                      rows_integer(&scan->rows, "key_seq"), part};
}

static status enter_evaluation(scan *scan, error *error) {
    list_query *query = scan->query;
    list_key key = row_key(scan, 0);
    pair_tables tables;
    TRY(pair_reader_get(&scan->pairs, rows_integer(&scan->rows, "session"), key.tick,
                        list_query_filter(query, "unit")->text, &tables, error));
    candidate_start(&scan->pair, tables, query);
    scan->pair.world = key.world;
    scan->pair.tick = key.tick;
    scan->pair.session_id = rows_integer(&scan->rows, "id");
    scan->pair.session = rows_text(&scan->rows, "name");
    bool resumed = key.tick == scan->key.tick && key.seq == scan->key.seq;
    if (resumed)
        candidate_skip_past(&scan->pair, scan->key.part);
    scan->in_evaluation = true;
    return STATUS_OK;
}

static status step_window(scan *scan, error *error) {
    if (scan->in_evaluation) {
        scan->found = scan->in_evaluation = candidate_next(&scan->pair);
        scan->key =
            row_key(scan, scan->found ? candidate_ordinal(&scan->pair) : direction(scan) * KEY_MAX);
    } else if (!rows_next(&scan->rows)) {
        if (scan->rows.code != SQLITE_DONE)
            return database_fail(scan->db, scan->rows.code, error);
        scan->key = past_tick(scan, scan->key.world, scan->window_end);
        scan->in_window = false;
    } else if (scan->query->kind->form == LIST_OF_PAIRS) {
        return enter_evaluation(scan, error);
    } else {
        scan->found = advance_to(scan, row_key(scan, rows_integer(&scan->rows, "key_part")));
    }
    return STATUS_OK;
}

static status search_world(scan *scan, error *error) {
    list_query *query = scan->query;
    finding_request request = list_finding_request(query, scan->key.world);
    request.from = scan->ranges.count ? scan->ranges.items[0].from : 0;
    request.to = scan->ranges.count ? array_last(scan->ranges)->to : -1;
    query->findings_world = 0;
    arena_reset(&query->findings_home);
    TRY(findings_read(scan->db, &request, &query->findings_home, &query->findings, error));
    query->findings_world = scan->key.world;
    return STATUS_OK;
}

/* A finding's key is its rank, in place of a tick. */
static status step_findings(scan *scan, error *error) {
    list_query *query = scan->query;
    if (query->findings_world != scan->key.world)
        TRY(search_world(scan, error));
    uint32_t count = query->findings.count;
    while (!scan->found && scan->rows_passed < count) {
        uint32_t at = scan->rows_passed++;
        scan->finding = &query->findings.items[query->descending ? count - 1 - at : at];
        scan->cells = scan->finding->cells;
        const int64_t *rank = scan->finding->rank;
        uint32_t range = range_reaching(scan, scan->finding->start_tick);
        scan->found = (scan->finding->unread ||
                       (range < scan->ranges.count &&
                        scan->ranges.items[range].from <= scan->finding->end_tick)) &&
                      advance_to(scan, (list_key){scan->key.world, rank[0], rank[1], rank[2]});
    }
    if (!scan->found) {
        leave_world(scan);
        query->ended = query->world != 0;
    }
    return STATUS_OK;
}

/* An outcome's key is its position, likewise. */
static void step_outcomes(scan *scan) {
    const char *wanted = list_query_filter(scan->query, "name")->text;
    uint32_t count = scan->outcomes.count;
    while (!scan->found && scan->rows_passed < count) {
        uint32_t passed = scan->rows_passed++,
                 at = scan->query->descending ? count - 1 - passed : passed;
        scan->cells = scan->outcomes.items[at].cells;
        scan->found = (!wanted || text_equal(wanted, scan->cells[OUTCOME_NAME].text)) &&
                      advance_to(scan, (list_key){scan->key.world, at});
    }
    if (!scan->found)
        leave_world(scan);
}

static bool key_equal(list_key a, list_key b) {
    return a.world == b.world && a.tick == b.tick && a.seq == b.seq && a.part == b.part;
}

status scan_next(scan *scan, error *error) {
    for (scan->found = false; !scan->found && !scan->query->ended;) {
        list_key before = scan->key;
        if (!scan->in_world)
            TRY(enter_world(scan, error));
        else if (scan->query->kind->form == LIST_OF_FINDINGS)
            TRY(step_findings(scan, error));
        else if (scan->query->kind->form == LIST_OF_OUTCOMES)
            step_outcomes(scan);
        else if (!scan->in_window)
            TRY(enter_window(scan, error));
        else
            TRY(step_window(scan, error));
        /* Only having moved, so that however slow it is, a client gets somewhere. */
        if (!scan->found && scan->deadline_us && !key_equal(before, scan->key) &&
            clock_steady_us() > scan->deadline_us)
            break;
    }
    return STATUS_OK;
}

cell scan_cell(const scan *scan, int column) {
    if (scan->query->kind->form == LIST_OF_PAIRS)
        return candidate_cell(&scan->pair, (candidate_column)column);
    return scan->cells ? scan->cells[column]
                       : rows_cell(&scan->rows, scan->query->kind->row->fields[column].name);
}

json_t *scan_row(scan *scan) {
    const list_query *query = scan->query;
    if (!scan->cells && query->kind->form != LIST_OF_PAIRS)
        return query->packs ? row_text_of(&scan->rows, &scan->layout)
                            : columns_object(&scan->rows, query->kind->row);
    json_t *row =
        scan->cells ? columns_of_cells(scan->cells, query->kind->row) : candidate_json(&scan->pair);
    return query->packs ? json_packed(row) : row;
}
