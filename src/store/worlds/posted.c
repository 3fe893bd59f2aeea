#include "store/worlds/posted.h"

#include "base/hash.h"
#include "os/log.h"

#include <inttypes.h>

/* Where a world's journal ends. */
typedef struct {
    bool open; /* the world exists, and takes ticks */
    int64_t tick;
    posted_link link;
} journal_end;

static status find_end(database *db, int64_t world, journal_end *out, error *error) {
    *out = (journal_end){0};
    rows found = database_rows(db, "get_journal_end", CELLS(int_cell(world)));
    if (rows_next(&found)) {
        cell uuid = rows_cell(&found, "uuid");
        *out = (journal_end){
            !rows_integer(&found, "finished"),
            rows_integer(&found, "tick"),
            {hash_bytes(uuid.text, uuid.size, 0), (uint64_t)rows_integer(&found, "hash")}};
    }
    return rows_end(&found, error);
}

status posted_hash_uuid(database *db, int64_t world, uint64_t *out, error *error) {
    journal_end end;
    TRY(find_end(db, world, &end, error));
    *out = end.link.uuid_hash;
    return STATUS_OK;
}

bool posted_add(store *store, int64_t world, posted_link link, const journal_entry *entry) {
    buffer content = {0};
    put_unsigned(&content, link.uuid_hash);
    put_unsigned(&content, link.previous_hash);
    put_unsigned(&content, link.begins_epoch);
    put_signed(&content, entry->tick);
    put_signed(&content, entry->time_us);
    put_signed(&content, entry->played.wall_ms);
    put_signed(&content, entry->played.skew_ms);
    put_unsigned(&content, entry->hash);
    put_bytes(&content, entry->input);
    put_bytes(&content, entry->reply);
    bool added = store_post(store, world, buffer_bytes(&content));
    array_free(content);
    return added;
}

static bool decode(bytes content, posted_link *link, journal_entry *entry) {
    decoder in = {content};
    link->uuid_hash = get_unsigned(&in);
    link->previous_hash = get_unsigned(&in);
    link->begins_epoch = get_below(&in, 2);
    entry->tick = get_signed(&in);
    entry->time_us = get_signed(&in);
    entry->played.wall_ms = get_signed(&in);
    entry->played.skew_ms = get_signed(&in);
    entry->hash = get_unsigned(&in);
    entry->input = get_bytes(&in);
    entry->reply = get_bytes(&in);
    return !in.failed && !in.rest.size;
}

/* This process's own ticks are its world's whatever has become of the stored hash. */
static bool follows(const journal_end *end, posted_link link, int64_t tick, bool inherited) {
    return end->open && tick > 0 && tick - 1 == end->tick &&
           (!inherited || (link.uuid_hash == end->link.uuid_hash &&
                           link.previous_hash == end->link.previous_hash));
}

typedef ARRAY(journal_entry) entry_array;

static status add_run(database *db, int64_t world, entry_array *run, error *error) {
    TRY(journal_extend(db, world, (journal_entries){run->items, run->count}, error));
    run->count = 0;
    return STATUS_OK;
}

/* The world's sound records that come after one which is missing. */
typedef struct {
    int64_t first, last; /* the ticks that are lost */
} journal_gap;

static status apply(database *db, tick_records records, bool inherited, entry_array *run,
                    journal_gap *gap, error *error) {
    int64_t world = records.items->world;
    journal_end end;
    TRY(find_end(db, world, &end, error));
    EACH (record, records) {
        posted_link link;
        journal_entry entry;
        if (!decode(record->content, &link, &entry))
            continue;
        if (!follows(&end, link, entry.tick, inherited)) {
            if (end.open && entry.tick > end.tick && link.uuid_hash == end.link.uuid_hash)
                *gap = (journal_gap){end.tick + 1, entry.tick};
            continue;
        }
        if (link.begins_epoch)
            TRY(add_run(db, world, run, error));
        array_push(*run, entry);
        end.tick = entry.tick;
        end.link.previous_hash = entry.hash;
    }
    return add_run(db, world, run, error);
}

static status apply_world(database *db, tick_records records, bool inherited, journal_gap *gap,
                          error *error) {
    entry_array run = {0};
    status status = apply(db, records, inherited, &run, gap, error);
    array_free(run);
    if (status != STATUS_DAMAGED &&
        (!status || sqlite3_errcode(database_handle(db)) != SQLITE_CONSTRAINT))
        return status;
    return FAIL(error, STATUS_DAMAGED, "damaged",
                "world %" PRId64 ": its last ticks can't join its journal: %s",
                records.items->world, error->message);
}

status posted_apply(database *db, tick_records records, bool inherited, error *error) {
    journal_gap gap = {0};
    TRY(apply_world(db, records, inherited, &gap, error));
    if (gap.last)
        log_at(LOG_WARNING,
               "world %" PRId64 " is without ticks %" PRId64 " to %" PRId64
               ", as the store's " TICK_FILE_ENDING
               " file has no sound record of the first that follows its journal",
               records.items->world, gap.first, gap.last);
    return STATUS_OK;
}

/* A gap means nothing here, since the file may have been read as it was written. */
static status apply_in_memory(database *db, tick_records rest, error *error) {
    while (rest.count) {
        TRY(database_run(db, "begin_frozen_change", NO_CELLS, error));
        status status =
            apply_world(db, tick_records_take_world(&rest), true, &(journal_gap){0}, error);
        if (status == STATUS_DAMAGED) {
            log_at(LOG_WARNING, "%s", error->message);
            database_run(db, "rollback", NO_CELLS, error);
            status = database_run(db, "begin_frozen_change", NO_CELLS, error);
        }
        TRY(status);
        TRY(database_run(db, "end_frozen_change", NO_CELLS, error));
    }
    return STATUS_OK;
}

/* The file is read first. Whatever leaves it meanwhile is in SQLite by then. */
status posted_open_frozen(const char *path, frozen_format shown, database **out, error *error) {
    tick_file_content left = {0};
    char *real_path = realpath(path, NULL); /* the file is beside a link's target */
    status status = real_path ? tick_file_read(real_path, &left, error) : STATUS_OK;
    tick_records records = {left.records.items, left.records.count};
    if (!status)
        status = database_open_frozen(path, records.count ? FORMAT_UPGRADED : shown, out, error);
    if (!status && records.count && (status = apply_in_memory(*out, records, error))) {
        database_close(*out);
        *out = NULL;
    }
    tick_file_content_free(&left);
    free(real_path);
    return status;
}
