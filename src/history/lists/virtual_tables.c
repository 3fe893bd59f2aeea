/* Each table begins with world_id, and narrows its reading by it, by a range of ticks and by a
 * few more columns. SQLite still tests every constraint itself, so narrowing can only save time. */
#include "history/lists/virtual_tables.h"

#include "base/hash.h"
#include "engine/state/state.h"
#include "format/shape_json.h"
#include "history/lists/deaths.h"
#include "history/lists/scan.h"
#include "store/codecs/track_reader.h"
#include "store/sqlite/heap_budget.h"
#include "store/worlds/catalogue.h"

enum {
    CURSOR_BYTES = 2 << 20 /* what a budget is charged for the chunks that one decodes */
};

typedef enum {
    POSITION_WORLD_ID,
    POSITION_TICK,
    POSITION_ACTOR,
    POSITION_X,
    POSITION_Y,
    POSITION_Z,
    POSITION_ATTRIBUTES
} position_column;

typedef struct {
    sqlite3_vtab base;
    database *db;
    bool pairs, deaths; /* else positions, whose first columns deaths share */
} table;

typedef struct {
    sqlite3_vtab_cursor base;
    const table *table;
    list_query query; /* every kind keeps its bounds in it */
    scan pairs;
    track_reader tracks;
    track_list living;
    death_array deaths;
    uint32_t next;
    int64_t tick, last_tick;
} cursor;

static int connect_table(sqlite3 *handle, void *db, int count, const char *const *words,
                         sqlite3_vtab **out, char **message) {
    (void)count, (void)message;
    bool pairs = strcmp(words[0], "candidates") == 0, deaths = strcmp(words[0], "deaths") == 0;
    bytes text = database_query_text(pairs    ? "declare_candidates"
                                     : deaths ? "declare_deaths"
                                              : "declare_positions");
    char *declaration = sqlite3_mprintf("%.*s", (int)text.size, text.data);
    int code = declaration ? sqlite3_declare_vtab(handle, declaration) : SQLITE_NOMEM;
    sqlite3_free(declaration);
    if (code)
        return code;
    table *made = NEW(table);
    *made = (table){.db = db, .pairs = pairs, .deaths = deaths};
    *out = &made->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table) {
    free(table);
    return SQLITE_OK;
}

/* A letter for what a constraint narrows, or 0. */
static int narrowing(const table *table, const struct sqlite3_index_constraint *constraint) {
    int column = constraint->iColumn, op = constraint->op;
    bool equal = op == SQLITE_INDEX_CONSTRAINT_EQ;
    if (column == (table->pairs ? CANDIDATE_TICK : POSITION_TICK)) {
        if (op == SQLITE_INDEX_CONSTRAINT_GE || op == SQLITE_INDEX_CONSTRAINT_GT)
            return '>';
        return op == SQLITE_INDEX_CONSTRAINT_LE || op == SQLITE_INDEX_CONSTRAINT_LT ? '<'
               : equal                                                              ? '='
                                                                                    : 0;
    }
    if (!equal)
        return 0;
    if (column == POSITION_WORLD_ID)
        return 'w';
    return !table->pairs                    ? 0
           : column == CANDIDATE_SESSION_ID ? 's'
           : column == CANDIDATE_UNIT       ? 'u'
                                            : 0;
}

static int plan_reading(sqlite3_vtab *base, sqlite3_index_info *plan) {
    char letters[16] = {0};
    int count = 0;
    plan->estimatedCost = 1e9;
    for (int i = 0; i < plan->nConstraint && count + 1 < (int)sizeof letters; i++) {
        char letter = (char)narrowing((const table *)base, &plan->aConstraint[i]);
        if (!letter || !plan->aConstraint[i].usable ||
            sqlite3_stricmp(sqlite3_vtab_collation(plan, i), "BINARY") != 0)
            continue;
        letters[count++] = letter;
        plan->aConstraintUsage[i].argvIndex = count;
        plan->estimatedCost /= letter == '=' ? 1e4 : 8;
    }
    plan->idxStr = sqlite3_mprintf("%s", letters);
    plan->needToFreeIdxStr = true;
    return plan->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **out) {
    if (!heap_budget_charge(CURSOR_BYTES))
        return SQLITE_NOMEM;
    cursor *opened = NEW(cursor);
    opened->table = (const table *)base;
    opened->tracks.db = opened->table->db;
    *out = &opened->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    cursor *closed = (cursor *)base;
    scan_close(&closed->pairs);
    track_reader_free(&closed->tracks);
    array_free(closed->deaths);
    list_query_free(&closed->query);
    free(closed);
    heap_budget_charge(-CURSOR_BYTES);
    return SQLITE_OK;
}

static status next_world(cursor *at, error *error) {
    list_query *query = &at->query;
    int64_t found = 0;
    TRY(database_integer(at->table->db, "next_world",
                         CELLS(int_cell(MAX(query->after.world + 1, query->world))), &found,
                         error));
    query->ended = !found || (query->world && found != query->world);
    if (query->ended)
        return STATUS_OK;
    world_entry known;
    TRY(catalogue_get(at->table->db, found, &known, error));
    if (found != at->tracks.world)
        track_reader_free(&at->tracks);
    at->tracks.world = query->after.world = found;
    at->tick = MAX(query->from, known.first_tick + at->table->deaths) - 1;
    at->last_tick = MIN(query->to, known.recorded_tick);
    return STATUS_OK;
}

static status next_position(cursor *at, error *error) {
    for (at->next++; at->next >= at->living.count && !at->query.ended;) {
        at->living.count = at->next = 0;
        if (at->tick < at->last_tick)
            TRY(track_reader_get(&at->tracks, ++at->tick, &at->living, error));
        else
            TRY(next_world(at, error));
    }
    return STATUS_OK;
}

static status next_death(cursor *at, error *error) {
    for (at->next++; at->next >= at->deaths.count && !at->query.ended;) {
        at->deaths.count = at->next = 0;
        TRY(next_world(at, error));
        if (!at->query.ended && at->tick < at->last_tick)
            TRY(deaths_read(at->table->db, at->tracks.world, at->tick + 1, at->last_tick,
                            &at->query.arena, &at->deaths, error));
    }
    return STATUS_OK;
}

static int pass_on(cursor *at, status status, const error *error) {
    if (!status)
        return SQLITE_OK;
    if (text_lists("gave_way too_slow", error->code))
        return SQLITE_INTERRUPT;
    sqlite3_free(at->base.pVtab->zErrMsg);
    at->base.pVtab->zErrMsg = sqlite3_mprintf("%s", error->message);
    return status == STATUS_DAMAGED ? SQLITE_CORRUPT_VTAB : SQLITE_IOERR;
}

/* A query may be held to short values, but the chunks that it reads aren't. */
static int advance(cursor *at) {
    sqlite3 *handle = database_handle(at->table->db);
    int longest = sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, INT32_MAX);
    error error;
    status status = at->table->pairs    ? scan_next(&at->pairs, &error)
                    : at->table->deaths ? next_death(at, &error)
                                        : next_position(at, &error);
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, longest);
    return pass_on(at, status, &error);
}

/* Our own queries count against a budget, but only the user's statement is refused memory. */
static int next_row(sqlite3_vtab_cursor *base) {
    if (heap_budget_has_refused())
        return SQLITE_NOMEM;
    bool enforced = heap_budget_enforce(false);
    int code = advance((cursor *)base);
    heap_budget_enforce(enforced);
    return code;
}

static void narrow(list_query *query, char letter, sqlite3_value *value) {
    int type = sqlite3_value_type(value);
    int64_t number =
        type == SQLITE_INTEGER ? clamp_within(sqlite3_value_int64(value), WHOLE_MAX) : 0;
    if (letter == 'u' && type == SQLITE_TEXT) {
        const char *unit = (const char *)sqlite3_value_text(value);
        *list_query_filter(query, "unit") =
            text_cell(arena_text(&query->arena, unit, strlen(unit)));
    }
    if (type != SQLITE_INTEGER)
        return;
    if (letter == 'w' && number > 0)
        query->world = number;
    if (letter == 's')
        *list_query_filter(query, "session_id") = int_cell(query->session_id = number);
    if (letter == '>' || letter == '=')
        query->from = MAX(query->from, number);
    if (letter == '<' || letter == '=')
        query->to = MIN(query->to, number);
}

static int start_rows(sqlite3_vtab_cursor *base, int number, const char *letters, int count,
                      sqlite3_value **values) {
    (void)number;
    if (heap_budget_has_refused())
        return SQLITE_NOMEM;
    bool enforced = heap_budget_enforce(false);
    cursor *at = (cursor *)base;
    pair_reader kept = at->pairs.pairs; /* a join asks again and again for nearby ticks */
    at->pairs.pairs = (pair_reader){0};
    kept.db = at->table->db;
    scan_close(&at->pairs);
    list_query_free(&at->query);
    list_query_start(&at->query, list_find("candidates"));
    for (int i = 0; i < count; i++)
        narrow(&at->query, letters[i], values[i]);
    at->living.count = at->deaths.count = 0;
    at->tick = at->last_tick = 0;
    error error;
    status status =
        at->table->pairs ? scan_open(&at->pairs, at->table->db, &at->query, 0, &error) : STATUS_OK;
    at->pairs.pairs = kept;
    heap_budget_enforce(enforced);
    return status ? pass_on(at, status, &error) : next_row(base);
}

static int past_end(sqlite3_vtab_cursor *base) {
    return ((cursor *)base)->query.ended;
}

static void give_json(sqlite3_context *context, json_t *value) {
    buffer text = {0};
    json_print(&text, value, false);
    if (!json_is_null(value))
        sqlite3_result_text(context, (const char *)text.items, (int)text.count, SQLITE_TRANSIENT);
    array_free(text);
    json_decref(value);
}

static void give_cell(sqlite3_context *context, cell value) {
    if (value.kind == CELL_INTEGER)
        sqlite3_result_int64(context, value.integer);
    else if (value.kind == CELL_REAL)
        sqlite3_result_double(context, value.real);
    else if (value.kind == CELL_TEXT)
        sqlite3_result_text(context, value.text, (int)value.size, SQLITE_TRANSIENT);
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    const cursor *at = (const cursor *)base;
    if (at->table->pairs) {
        if (column == CANDIDATE_LOCATION || column == CANDIDATE_TERMS)
            give_json(context, candidate_value(&at->pairs.pair, (candidate_column)column));
        else
            give_cell(context, candidate_cell(&at->pairs.pair, (candidate_column)column));
        return SQLITE_OK;
    }
    if (at->table->deaths) {
        give_cell(context, at->deaths.items[at->next].cells[column]);
        return SQLITE_OK;
    }
    const track *living = &at->living.items[at->next];
    const cell values[] = {int_cell(at->tracks.world),
                           int_cell(at->tick),
                           name_cell(living->id),
                           real_cell((double)living->position.x / LENGTH_SCALE),
                           real_cell((double)living->position.y / LENGTH_SCALE),
                           real_cell((double)living->position.z / LENGTH_SCALE)};
    if (column == POSITION_ATTRIBUTES)
        give_json(context, shape_write(&attributes_shape, &living->attributes));
    else
        give_cell(context, values[column]);
    return SQLITE_OK;
}

/* SQLite joins the parts of an OR by row id, so it must name the row, not count it. */
static int give_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id) {
    const cursor *at = (const cursor *)base;
    list_key key =
        at->table->pairs ? at->pairs.key : (list_key){at->tracks.world, at->tick, at->next, 0};
    if (at->table->deaths) {
        const cell *row = at->deaths.items[at->next].cells;
        key =
            (list_key){at->tracks.world, row[POSITION_TICK].integer,
                       (int64_t)hash_bytes(row[POSITION_ACTOR].text, row[POSITION_ACTOR].size, 0)};
    }
    if (at->table->pairs) /* which doesn't depend on whose pairs were read, as its ordinal does */
        key.part = (at->pairs.pair.batch * ACTORS_MAX + at->pairs.pair.row->position) << 32 |
                   (at->pairs.pair.pair - at->pairs.pair.row->first);
    *id = (sqlite3_int64)hash_add(
        hash_add(hash_add(hash_mix((uint64_t)key.world), (uint64_t)key.tick), (uint64_t)key.seq),
        (uint64_t)key.part);
    return SQLITE_OK;
}

static const sqlite3_module module = {
    .xConnect = connect_table,
    .xBestIndex = plan_reading,
    .xDisconnect = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_rows,
    .xNext = next_row,
    .xEof = past_end,
    .xColumn = give_column,
    .xRowid = give_row_id,
};

status virtual_tables_add(database *db, error *error) {
    static const char *const names[] = {"candidates", "positions", "deaths"};
    int code = SQLITE_OK;
    for (size_t i = 0; !code && i < COUNT_OF(names); i++)
        code = sqlite3_create_module(database_handle(db), names[i], &module, db);
    return code ? database_fail(db, code, error) : STATUS_OK;
}
