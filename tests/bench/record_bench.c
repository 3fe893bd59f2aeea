/* record_bench FOLDER: records 256 x 256 moving pairs, from posted JSON to a closed store, beside
 * the writing alone of the same pairs as rows. */
#include "field.h"
#include "host/host.h"
#include "replay/replay.h"
#include "store/codecs/pair_reader.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
    SIDE = 256,
    TICKS = 1300,
    ROW_TICKS = 100, /* that the rows are timed on */
    ROWS_A_STATEMENT = 128,
    COLUMNS = 5,
    TICKS_A_TRANSACTION = 25,
};

typedef struct {
    double x, y, heading, turn;
} walker;

/* Everyone walks at 4 m/s, along a curve that changes now and then. */
static void write_ticks(const json_t *actors, buffer bodies[TICKS]) {
    uint64_t random = 2;
    walker all[2 * SIDE];
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        const json_t *at = json_object_get(json_array_get(actors, i), "position");
        all[i] = (walker){json_number_value(json_array_get(at, 0)),
                          json_number_value(json_array_get(at, 1)), (double)i};
    }
    for (int tick = 0; tick < TICKS; tick++) {
        json_t *positions = json_object();
        for (size_t i = 0; i < COUNT_OF(all); i++) {
            if (random_between(&random, 0, 19) == 0)
                all[i].turn = (double)random_between(&random, -200, 200) / 1000;
            all[i].heading += all[i].turn;
            all[i].x += 0.4 * cos(all[i].heading);
            all[i].y += 0.4 * sin(all[i].heading);
            json_put(
                positions, json_text_at(json_array_get(actors, i), "id"),
                json_pack("[ff]", round(all[i].x * 1000) / 1000, round(all[i].y * 1000) / 1000));
        }
        json_t *body = json_pack("{s[{ss so}]}", "ops", "op", "move", "positions", positions);
        json_print(&bodies[tick], body, false);
        json_decref(body);
    }
}

static status post_all(host *host, const json_t *scenario, const buffer bodies[TICKS],
                       error *error) {
    int64_t world, next;
    TRY(host_create_world(host, scenario, &world, error));
    for (int tick = 0; tick < TICKS; tick++) {
        buffer reply = {0};
        TRY(host_post_ticks(host, world, buffer_bytes(&bodies[tick]), &(spool){&reply}, &next,
                            error));
        array_free(reply);
    }
    return STATUS_OK;
}

static status record(const char *path, double *took_us, error *error) {
    json_t *scenario = field_scenario((field_plan){SIDE, SIDE, 1, "greedy", FIELD_SIDE, 0.2});
    buffer *bodies = memory_take(TICKS, sizeof *bodies);
    write_ticks(json_object_get(scenario, "actors"), bodies);
    double start_us = now_us();
    host *host = NULL;
    status status = host_open((host_options){path}, &host, error);
    if (!status)
        status = post_all(host, scenario, bodies, error);
    enum status closed = host_close(host, error);
    *took_us = now_us() - start_us;
    for (int tick = 0; tick < TICKS; tick++)
        array_free(bodies[tick]);
    free(bodies);
    json_decref(scenario);
    return status ? status : closed;
}

static sqlite3_stmt *start_rows(const char *path, sqlite3 **db) {
    sqlite3_open_v2(path, db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                    NULL);
    sqlite3_exec(
        *db,
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -65536;"
        "CREATE TABLE pairs (tick INTEGER, unit INTEGER, target INTEGER, verdict INTEGER,"
        " score INTEGER, PRIMARY KEY (tick, unit, target)) WITHOUT ROWID; BEGIN",
        NULL, NULL, NULL);
    sqlite3_str *text = sqlite3_str_new(*db);
    for (int row = 0; row < ROWS_A_STATEMENT; row++)
        sqlite3_str_appendall(text, row ? ", (?, ?, ?, ?, ?)"
                                        : "INSERT INTO pairs VALUES (?, ?, ?, ?, ?)");
    sqlite3_stmt *insert;
    sqlite3_prepare_v2(*db, sqlite3_str_value(text), -1, &insert, NULL);
    sqlite3_free(sqlite3_str_finish(text));
    return insert;
}

static bool write_rows(sqlite3_stmt *insert, int tick, const pair_table *table) {
    bool written = true;
    for (uint32_t pair = 0; pair < table->count; pair++) {
        const int values[COLUMNS] = {tick, (int)pair / SIDE, (int)pair % SIDE,
                                     table->rulings.items[table->ruling[pair]].verdict,
                                     table->scores[pair]};
        for (int i = 0; i < COLUMNS; i++)
            sqlite3_bind_int(insert, (int)pair % ROWS_A_STATEMENT * COLUMNS + i + 1, values[i]);
        if ((pair + 1) % ROWS_A_STATEMENT == 0)
            written &= sqlite3_step(insert) == SQLITE_DONE && !sqlite3_reset(insert);
    }
    if ((tick + 1) % TICKS_A_TRANSACTION == 0)
        written &= !sqlite3_exec(sqlite3_db_handle(insert), "COMMIT; BEGIN", NULL, NULL, NULL);
    return written;
}

/* Reading the pairs back isn't timed. */
static status copy_to_rows(database *store, const char *path, double *took_us, error *error) {
    sqlite3 *db;
    sqlite3_stmt *insert = start_rows(path, &db);
    pair_reader reader = {store, 1};
    pair_tables tables;
    status status = STATUS_OK;
    for (int tick = 0; !status && tick < ROW_TICKS &&
                       !(status = pair_reader_get(&reader, 1, tick, NULL, &tables, error));
         tick++) {
        double start_us = now_us();
        if (tables.items->count != SIDE * SIDE || !write_rows(insert, tick, tables.items))
            status = REFUSE(error, "wrong", "the rows weren't written: %s", sqlite3_errmsg(db));
        *took_us += now_us() - start_us;
    }
    pair_reader_free(&reader);
    sqlite3_finalize(insert);
    sqlite3_close(db);
    return status;
}

static status check_and_copy(double *rows_us, error *error) {
    database *db;
    json_t *verdict = NULL;
    TRY(database_open("record.db", false, &db, &(int){0}, error));
    status status = replay_run(db, &(replay_request){1, 0, -1, -1}, &verdict, error);
    if (!status && !text_equal(json_text_at(verdict, "verdict"), "identical"))
        status = REFUSE(error, "wrong", "the recording doesn't replay");
    if (!status)
        status = copy_to_rows(db, "rows.db", rows_us, error);
    json_decref(verdict);
    database_close(db);
    return status;
}

static double size_of(const char *path) {
    struct stat about;
    return stat(path, &about) ? NAN : (double)about.st_size;
}

int main(int count, char **words) {
    json_setup();
    error error = {.message = "usage: record_bench EMPTY_FOLDER"};
    double own_us, rows_us = 0, pairs = (TICKS + 1.0) * SIDE * SIDE,
                   rows = 1.0 * ROW_TICKS * SIDE * SIDE;
    if (count != 2 || chdir(words[1]) || record("record.db", &own_us, &error) ||
        check_and_copy(&rows_us, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    double ratio = pairs / own_us / (rows / rows_us), bytes = size_of("record.db") / pairs;
    show("Evaluate, hash and record 256 x 256", pairs / own_us, "M pairs/s", NULL, false);
    show("  rows, writing alone", rows / rows_us, "M pairs/s", NULL, false);
    show("  Muster over rows", ratio, "", "at least 10", ratio >= 10);
    show("Whole file", bytes, "B a pair", "at most 1", bytes <= 1);
    show("  rows", size_of("rows.db") / rows, "B a pair", NULL, false);
    return EXIT_SUCCESS;
}
