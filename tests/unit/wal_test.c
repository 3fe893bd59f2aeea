/* The write-ahead log's bound, under readers that SQLite alone would never get past. */
#include "support.h"

#include "store/sqlite/store.h"
#include "store/sqlite/wal.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ROW_BYTES = 256 << 10,
    SMALL_BOUND = 2 << 20,
    READERS = 3,
};

typedef struct {
    store *store;
    bool endless;
    atomic_bool stop;
    atomic_uint begun, gave_way, failed;
} reading;

static status read_once(reading *job, database *db, error *error) {
    TRY(database_run(db, "begin_read", NO_CELLS, error));
    TRY(database_run_text(db, TEXT_BYTES("SELECT count(*) FROM filler"), NO_CELLS, error));
    unsigned mine = ++job->begun;
    /* It stays until another has begun, so there is no gap unless the writer makes one. */
    while (!job->stop && (job->endless || job->begun == mine)) {
        TRY(database_run_text(db, TEXT_BYTES("SELECT count(*) FROM filler"), NO_CELLS, error));
        usleep(200);
    }
    return STATUS_OK;
}

static void *keep_reading(void *context) {
    reading *job = context;
    while (!job->stop) {
        database *db;
        error error;
        status status = store_borrow_reader(job->store, &db, &error);
        if (!status) {
            database_set_repeatable(db, true);
            status = read_once(job, db, &error);
            store_return_reader(job->store, db);
        }
        if (status)
            ++*(text_equal(error.code, "gave_way") ? &job->gave_way : &job->failed);
    }
    return NULL;
}

static status write_text(store *store, bytes sql, error *error) {
    database *db;
    TRY(store_begin(store, &db, error));
    return store_end(store, database_run_text(db, sql, CELLS(int_cell(ROW_BYTES)), error), error);
}

static void write_past_the_bound(reading *job, int64_t bound, int64_t total) {
    scratch_store file = scratch_store_create();
    char log[sizeof file.path + 8];
    snprintf(log, sizeof log, "%s-wal", file.path);
    ASSERT_FINE(store_open(file.path, false, &job->store, &cause));
    if (bound != WAL_BOUND_BYTES)
        store_limit_log(job->store, bound);
    ASSERT_FINE(write_text(job->store, TEXT_BYTES("CREATE TABLE filler (data)"), &cause));
    pthread_t threads[READERS];
    for (int i = 0; i < READERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, keep_reading, job), 0);
    while (job->begun < READERS)
        usleep(200);

    int64_t largest = 0;
    for (int64_t written = 0; written < total; written += ROW_BYTES) {
        struct stat about;
        ASSERT_FINE(write_text(
            job->store, TEXT_BYTES("REPLACE INTO filler (rowid, data) VALUES (1, randomblob(?1))"),
            &cause));
        assert_int_equal(stat(log, &about), 0);
        largest = MAX(largest, about.st_size);
        assert_false(store_log_is_held(job->store));
    }
    job->stop = true;
    for (int i = 0; i < READERS; i++)
        pthread_join(threads[i], NULL);
    store_close(job->store);
    scratch_store_remove(&file);
    assert_in_range(largest, job->endless ? bound : 0, bound + 2 * ROW_BYTES);
    assert_int_equal(job->failed, 0);
}

static void readers_that_never_leave_a_gap(void **state) {
    (void)state;
    reading job = {0};
    write_past_the_bound(&job, SMALL_BOUND, 10 * SMALL_BOUND);
}

static void readers_that_never_end_give_way_at_64_mib(void **state) {
    (void)state;
    reading job = {.endless = true};
    write_past_the_bound(&job, WAL_BOUND_BYTES, WAL_BOUND_BYTES + 8 * ROW_BYTES);
    assert_int_equal(job.gave_way, READERS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readers_that_never_leave_a_gap),
        cmocka_unit_test(readers_that_never_end_give_way_at_64_mib),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
