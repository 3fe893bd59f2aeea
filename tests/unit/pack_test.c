/* Random facts come back from their packs as they went in, in C and through the views. */
#include "base/random.h"
#include "store/facts/pack.h"
#include "support.h"

#include <stdio.h>

enum {
    ROUNDS = 32, /* each has a world */
    FIRST_TICK = 70000,
};

static const struct {
    table_id table;
    const char *view;
} packed[] = {
    {TABLE_MEMBERS, "members"},   {TABLE_BATCHES, "batches"},   {TABLE_COMMITS, "commits"},
    {TABLE_ORDERS, "orders"},     {TABLE_HOLDINGS, "holdings"}, {TABLE_EVENTS, "events"},
    {TABLE_REQUESTS, "requests"},
};

static bool is_declared(database *db, const fact_table *table, uint32_t at, const char *test) {
    char sql[160];
    snprintf(sql, sizeof sql, "SELECT 1 FROM pragma_table_info('%s') WHERE cid = %u AND %s",
             table->name, KEY_COLUMNS + at, test);
    rows found = database_rows_of_text(db, cell_bytes(text_cell(sql)));
    bool declared = rows_next(&found);
    ASSERT_FINE(rows_end(&found, &cause));
    return declared;
}

/* Mostly near each other, and sometimes about as far as a code can or can't be. */
static int64_t random_number(uint64_t *random, int round) {
    static const int64_t edges[] = {0x7e,   0x7fe,    0xd7fe,        0xdffe,       0xfffc,
                                    0xfffe, 0x10fffe, INT64_MAX - 3, INT64_MIN + 3};
    int64_t edge = edges[random_between(random, 0, COUNT_OF(edges) - 1)];
    return (round % 3 && random_between(random, 0, 40) == 0 ? edge : 0) +
           random_between(random, -3, 3);
}

static void fill_column(database *db, fact_bundle *facts, table_id id, uint32_t at,
                        uint64_t *random, int round) {
    static const char *const texts[] = {"0", "P0PR@41", "{\"name\":\"é\U0001F600\"}"};
    const fact_table *table = &fact_tables[id];
    bool needed = is_declared(db, table, at, "\"notnull\""),
         is_text = is_declared(db, table, at, "type = 'TEXT'");
    EACH (each, facts->rows[id]) {
        cell *value = &(*each)->cells[at];
        bool differs = table->columns.items[at].packed || random_between(random, 0, 99) == 0;
        if (table->closing && at == table->columns.count - 1)
            *value = int_cell_if(random_between(random, 0, 19),
                                 (*each)->tick + random_between(random, 0, 593));
        else if (!at && table->life == LIFE_SESSION_SPAN)
            *value = int_cell(1);
        else if (!differs || (!needed && random_between(random, 0, 3) == 0))
            *value = NULL_CELL;
        else if (is_text)
            *value = text_cell(texts[random_between(random, 0, id == TABLE_BATCHES ? 1 : 2)]);
        else
            *value = int_cell(random_number(random, round));
        if (needed && !value->kind)
            *value = int_cell(7);
    }
}

static fact_bundle *random_facts(database *db, table_id id, uint64_t *random, int round) {
    const fact_table *table = &fact_tables[id];
    fact_bundle *facts = fact_bundle_create(round + 1);
    const cell none[ROW_CELLS_MAX] = {0};
    for (int64_t group = 0, seq = round % 5 ? 0 : 0xd7f0; group < 3; group++)
        for (int64_t i = 0, count = random_between(random, 1, PACK_ROWS_MAX); i < count; i++)
            fact_bundle_add(facts, id, FIRST_TICK + 8 * group + i * table->pack_ticks / count,
                            seq++, (cells){none, table->columns.count})
                ->joins = i > 0;
    for (uint32_t at = 0; at < table->columns.count; at++)
        fill_column(db, facts, id, at, random, round);
    return facts;
}

/* Gives how many rows it stored. */
static uint32_t store_first(database *db, const fact_bundle *facts, table_id id, uint32_t first) {
    pack_writer writer = {0};
    uint32_t stored = 0;
    for (uint32_t at = 0, count; at < first; at += count, stored++) {
        count = first - at;
        cells values = pack_write(&writer, facts->world, id, facts->rows[id].items + at, &count);
        ASSERT_FINE(fact_run(db, &fact_tables[id], "put_fact", values, &cause));
    }
    pack_writer_free(&writer);
    return stored;
}

static void assert_same(const row *wanted, const cell *whole) {
    assert_int_equal(whole[1].integer, wanted->tick);
    assert_int_equal(whole[2].integer, wanted->seq);
    for (uint32_t i = 0; i < wanted->count; i++)
        assert_true(cell_equal(whole[KEY_COLUMNS + i], wanted->cells[i]));
}

static rows select_view(database *db, const fact_table *table, const char *view, int64_t world) {
    char sql[512] = "SELECT world_id, tick, seq";
    EACH (column, table->columns)
        snprintf(sql + strlen(sql), sizeof sql - strlen(sql), ", %s%s", column->name,
                 column->stored ? "_word" : "");
    snprintf(sql + strlen(sql), sizeof sql - strlen(sql),
             " FROM unpacked_%s WHERE world_id = %d ORDER BY tick, seq", view, (int)world);
    return database_rows_of_text(db, cell_bytes(text_cell(sql)));
}

static void check_reads(database *db, const fact_bundle *facts, table_id id, const char *view) {
    cell whole[STORED_CELLS_MAX];
    fact_reader reader;
    fact_reader_open(&reader, db, &fact_tables[id], facts->world, 0, INT64_MAX);
    rows shown = select_view(db, &fact_tables[id], view, facts->world);
    EACH (wanted, facts->rows[id]) {
        assert_true(fact_reader_next(&reader, whole));
        assert_same(*wanted, whole);
        assert_true(rows_next(&shown));
        assert_same(*wanted, rows_cells(&shown, whole).items);
    }
    assert_false(fact_reader_next(&reader, whole) || rows_next(&shown));
    ASSERT_FINE(rows_end(&reader.found, &cause));
    ASSERT_FINE(rows_end(&shown, &cause));
}

/* Each is first stored in part, as when a live world is read. */
static void facts_come_back(void **state) {
    (void)state;
    database *db;
    uint64_t random = 22;
    size_t tables = 0;
    ASSERT_FINE(database_open_empty(&db, &cause));
    ASSERT_FINE(database_run_text(db,
                                  TEXT_BYTES("INSERT INTO session_rows (world_id, tick, seq, name) "
                                             "SELECT DISTINCT facts, 0, 1, 's' FROM pack_places"),
                                  NO_CELLS, &cause));
    for (size_t i = 0; i < COUNT_OF(packed); i++) {
        uint32_t given = 0, stored = 0;
        for (int round = 0; round < ROUNDS; round++) {
            fact_bundle *facts = random_facts(db, packed[i].table, &random, round);
            uint32_t count = facts->rows[packed[i].table].count;
            store_first(db, facts, packed[i].table, (uint32_t)random_between(&random, 0, count));
            stored += store_first(db, facts, packed[i].table, count);
            given += count;
            check_reads(db, facts, packed[i].table, packed[i].view);
            fact_bundle_destroy(facts);
        }
        assert_in_range(stored, 3 * ROUNDS + 1, given / 2);
    }
    for (table_id table = 0; table < TABLES; table++)
        tables += fact_tables[table].pack_ticks > 0;
    assert_int_equal(tables, COUNT_OF(packed));
    database_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(facts_come_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
