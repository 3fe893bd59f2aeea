/* Frozen stores, beside a writer that overwrites, grows and shrinks the file at random. Each
 * transaction keeps a sum of the rows in another table. */
#include "support.h"

#include "base/hash.h"
#include "store/sqlite/store.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LOG_BYTES = 256 << 10,
    ROOM_BYTES = 8 << 20,
    MOMENTS = 6,
    READERS = 2,
};

typedef struct {
    scratch_store file;
    store *store;
    uint64_t seed;
    _Atomic int64_t version; /* the last that was committed */
    atomic_bool stop;
    atomic_uint read, wrong;
} bench;

static const char setup[] = "CREATE TABLE filler (id INTEGER PRIMARY KEY, data, mark);"
                            "CREATE TABLE total (version, sum); INSERT INTO total VALUES (0, 0);";
static const char *const changes[] = {
    "REPLACE INTO filler SELECT ?1 % 200, printf('%.*c', ?1 % 30000, char(65 + ?1 % 26)), 0",
    "REPLACE INTO filler SELECT ?1 % 200, printf('%.*c', ?1 % 90000, char(65 + ?1 % 26)), 0",
    "DELETE FROM filler WHERE id % 23 = ?1 % 97; PRAGMA incremental_vacuum",
};
static const char finish[] =
    "UPDATE filler SET mark = length(data) * unicode(data) WHERE mark = 0;"
    "UPDATE total SET version = version + 1, sum = (SELECT total(mark) FROM filler);";
/* The version, or -1 if the rows aren't all of it. */
static const char audit[] =
    "SELECT iif(sum = (SELECT total((length(data) - length(replace(data, substr(data, 1, 1), '')))"
    "                               * unicode(data)) FROM filler)"
    "           AND (SELECT * FROM pragma_quick_check) = 'ok', version, -1) FROM total";

static bytes text_bytes(const char *text) {
    return (bytes){(const uint8_t *)text, strlen(text)};
}

static void start_writer(bench *test) {
    ASSERT_FINE(store_open(test->file.path, false, &test->store, &cause));
    store_limit_log(test->store, LOG_BYTES);
}

static void change(bench *test, const char *sql) {
    database *db;
    cells number = CELLS(int_cell((int64_t)(hash_mix(++test->seed) >> 16)));
    ASSERT_FINE(store_begin(test->store, &db, &cause));
    ASSERT_FINE(database_run_text(db, text_bytes(sql), number, &cause));
    ASSERT_FINE(database_run_text(db, text_bytes(finish), NO_CELLS, &cause));
    ASSERT_FINE(store_end(test->store, STATUS_OK, &cause));
    test->version++;
}

static void churn(bench *test, int commits) {
    while (commits--)
        change(test, changes[hash_mix(++test->seed) % COUNT_OF(changes)]);
    assert_false(store_log_is_held(test->store));
}

static database *freeze(bench *test) {
    database *db;
    ASSERT_FINE(database_open_frozen(test->file.path, FORMAT_UPGRADED, &db, &cause));
    return db;
}

static status read_version(database *db, int64_t *version, error *error) {
    sqlite3_db_release_memory(database_handle(db)); /* so that the files are read again */
    rows found = database_rows_of_text(db, text_bytes(audit));
    *version = rows_next(&found) ? rows_cell_at(&found, 0).integer : -1;
    return rows_end(&found, error);
}

static void assert_version(database *db, int64_t wanted) {
    int64_t version;
    ASSERT_FINE(read_version(db, &version, &cause));
    assert_int_equal(version, wanted);
}

static void assert_lost(database *db) {
    error cause;
    assert_int_equal(read_version(db, &(int64_t){0}, &cause), STATUS_BUSY);
    assert_string_equal(cause.code, "store_changed");
    database_close(db);
}

static int64_t undo_bytes(const bench *test) {
    char path[sizeof test->file.path + 8];
    struct stat about;
    snprintf(path, sizeof path, "%s-undo", test->file.path);
    return stat(path, &about) ? -1 : about.st_size;
}

static int set_up(void **state) {
    bench *test = *state = NEW(bench);
    test->file = scratch_store_create();
    start_writer(test);
    change(test, setup);
    churn(test, 60);
    return 0;
}

static int tear_down(void **state) {
    bench *test = *state;
    store_close(test->store);
    scratch_store_remove(&test->file);
    free(test);
    return 0;
}

static void each_reader_keeps_its_own_moment(void **state) {
    bench *test = *state;
    database *readers[MOMENTS] = {0};
    int64_t versions[MOMENTS];
    for (int round = 0; round < 30; round++) {
        size_t at = hash_mix(++test->seed) % MOMENTS;
        if (readers[at])
            assert_version(readers[at], versions[at]);
        database_close(readers[at]);
        readers[at] = freeze(test);
        versions[at] = test->version;
        churn(test, (int)(hash_mix(++test->seed) % 16));
    }
    change(test, "DELETE FROM filler; PRAGMA incremental_vacuum");
    store_close(test->store);
    test->store = NULL;
    assert_int_equal(undo_bytes(test), -1);
    for (size_t at = 0; at < MOMENTS; at++) {
        assert_version(readers[at], versions[at]);
        database_close(readers[at]);
    }
}

static void a_reader_costs_at_most_the_file_and_only_while_it_stays(void **state) {
    bench *test = *state;
    struct stat about;
    assert_int_equal(stat(test->file.path, &about), 0);
    database *reader = freeze(test);
    churn(test, 150);
    assert_in_range(undo_bytes(test), 1, about.st_size + about.st_size / 50);
    database_close(reader);
    churn(test, 1);
    assert_int_equal(undo_bytes(test), 0);
}

static void with_no_room_the_reader_fails_and_the_writer_goes_on(void **state) {
    bench *test = *state;
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ROOM_BYTES, before.rlim_max}), 0);
    database *old = freeze(test);
    for (int64_t held = 0; undo_bytes(test) >= held;) {
        held = undo_bytes(test);
        database *passing = freeze(test); /* each has the pages saved once more */
        change(test, "UPDATE filler SET data = printf('%.*c', length(data), char(65 + ?1 % 26)),"
                     "mark = 0");
        database_close(passing);
    }
    database *young = freeze(test);
    int64_t version = test->version;
    churn(test, 20);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    assert_lost(old);
    assert_version(young, version);
    database_close(young);
}

static void a_later_writer_is_noticed(void **state) {
    bench *test = *state;
    database *during = freeze(test);
    churn(test, 20);
    store_close(test->store);
    database *between = freeze(test);
    start_writer(test);
    churn(test, 40);
    assert_lost(during);
    assert_lost(between);
}

static void a_reader_that_goes_on_is_kept_by_each_writer_in_turn(void **state) {
    bench *test = *state;
    database *reader = freeze(test);
    int64_t version = test->version;
    for (int round = 0; round < 4; round++) {
        churn(test, 30);
        store_close(test->store);
        start_writer(test);
        usleep(1000); /* longer than it waits between looks for a writer */
        assert_version(reader, version);
    }
    database_close(reader);
}

static void *keep_reading(void *context) {
    bench *test = context;
    while (!test->stop) {
        database *db = NULL;
        error error;
        int64_t before = test->version, version = -1;
        bool failed = database_open_frozen(test->file.path, FORMAT_UPGRADED, &db, &error);
        int64_t after = test->version + 1;
        failed = failed || read_version(db, &version, &error);
        test->wrong += failed || version < before || version > after;
        test->read++;
        database_close(db);
    }
    return NULL;
}

static void readers_come_at_any_point_of_a_write(void **state) {
    bench *test = *state;
    pthread_t threads[READERS];
    for (int i = 0; i < READERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, keep_reading, test), 0);
    while (test->read < 30)
        churn(test, 5);
    test->stop = true;
    for (int i = 0; i < READERS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(test->wrong, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(each_reader_keeps_its_own_moment, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_reader_costs_at_most_the_file_and_only_while_it_stays,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(with_no_room_the_reader_fails_and_the_writer_goes_on,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_later_writer_is_noticed, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_reader_that_goes_on_is_kept_by_each_writer_in_turn,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(readers_come_at_any_point_of_a_write, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
