/* The migrations make the tables that fact_tables.c declares, and no other that holds facts. */
#include "store/facts/fact_tables.h"
#include "store/sqlite/store.h"
#include "support.h"

#include <stdio.h>

typedef struct {
    scratch_store files;
    store *store;
    database *db;
} new_store;

static int create(void **state) {
    new_store *made = *state = NEW(new_store);
    made->files = scratch_store_create();
    ASSERT_FINE(store_open(made->files.path, true, &made->store, &cause));
    ASSERT_FINE(store_borrow_reader(made->store, &made->db, &cause));
    return 0;
}

static int discard(void **state) {
    new_store *made = *state;
    store_return_reader(made->store, made->db);
    store_close(made->store);
    scratch_store_remove(&made->files);
    free(made);
    return 0;
}

static void each_table_has_its_declared_columns(void **state) {
    static const char *const suffixes[] = {"", "_word", "_word", "_worded"};
    database *db = ((new_store *)*state)->db;
    for (const fact_table *table = fact_tables; table < fact_tables + TABLES; table++) {
        rows found = fact_rows(db, table, fact_queries_of(table).get, NO_CELLS);
        assert_in_range(table->columns.count, table->closing + table->key, ROW_CELLS_MAX);
        assert_int_equal(sqlite3_column_count(found.statement),
                         KEY_COLUMNS + table->columns.count + (table->pack_ticks > 0));
        assert_string_equal(sqlite3_column_name(found.statement, KEY_COLUMNS - 1), "seq");
        for (uint32_t i = 0; i < table->columns.count; i++) {
            fact_column column = table->columns.items[i];
            char wanted[64];
            snprintf(wanted, sizeof wanted, "%s%s", column.name, suffixes[column.stored]);
            assert_string_equal(sqlite3_column_name(found.statement, KEY_COLUMNS + (int)i), wanted);
            assert_int_equal(text_equal(wanted, table->key ? "until" : "end_tick"),
                             i == table->columns.count - table->closing);
        }
        ASSERT_FINE(rows_end(&found, &cause));
    }
}

static void every_table_with_a_facts_key_is_declared(void **state) {
    rows found = database_rows_of_text(
        ((new_store *)*state)->db,
        TEXT_BYTES("SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c "
                   "WHERE t.type = 'table' AND c.name = 'seq' "
                   "AND t.name NOT IN ('refusal_rows', 'sqlite_sequence')"));
    int count = 0;
    for (; rows_next(&found); count++) {
        table_id table = 0;
        while (table < TABLES && !text_equal(fact_tables[table].name, rows_text(&found, "name")))
            table++;
        if (table == TABLES)
            fail_msg("%s isn't in fact_tables", rows_text(&found, "name"));
    }
    ASSERT_FINE(rows_end(&found, &cause));
    assert_int_equal(count, TABLES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_table_has_its_declared_columns),
        cmocka_unit_test(every_table_with_a_facts_key_is_declared),
    };
    return cmocka_run_group_tests(tests, create, discard);
}
