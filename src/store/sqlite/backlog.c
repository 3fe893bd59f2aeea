/* The file is two halves, which are filled by turns. It grows as they are first filled; after that
 * a sync has no change of size to write. The mutex isn't held while a record is written or synced.
 */
#include "store/sqlite/backlog.h"

#include "os/folder.h"

#include <unistd.h>

enum {
    HALF_BYTES = TICK_FILE_BYTES / 2,
    RECORD_MAX_BYTES = HALF_BYTES / 8,
};

void backlog_init(backlog *backlog) {
    *backlog = (struct backlog){.file.descriptor = -1};
    syncer_init(&backlog->syncer);
    pthread_mutex_init(&backlog->mutex, NULL);
}

static backlog_entry make_entry(backlog *backlog, int64_t world, bytes content) {
    uint8_t *copy = memcpy(memory_resize(NULL, content.size + 1, 1), content.data, content.size);
    return (backlog_entry){{world, ++backlog->serial, {copy, content.size}}};
}

static void free_entry(backlog_entry *entry) {
    free((void *)entry->record.content.data);
}

status backlog_start(backlog *backlog, const char *store_path, bool durable, error *error) {
    tick_file_content left = {0};
    status status = tick_file_read(store_path, &left, error);
    if (!status) {
        backlog->store_path = store_path;
        backlog->path = tick_file_path(store_path);
        backlog->durable = durable;
        backlog->retired = backlog->inherited = left.exists;
    }
    EACH (found, left.records) {
        array_push(backlog->entries, make_entry(backlog, found->world, found->content));
        array_last(backlog->entries)->state = RECORD_WAITING;
    }
    tick_file_content_free(&left);
    return status;
}

void backlog_free(backlog *backlog) {
    if (backlog->file.descriptor >= 0 && backlog->secured == backlog->serial)
        unlink(backlog->path);
    syncer_free(&backlog->syncer); /* which closes the file */
    EACH (entry, backlog->entries)
        free_entry(entry);
    array_free(backlog->entries);
    free(backlog->path);
    pthread_mutex_destroy(&backlog->mutex);
}

static bool is_retired(const backlog *backlog) {
    return backlog->retired || backlog->syncer.in_doubt;
}

static bool open_file(backlog *backlog) {
    if (backlog->file.descriptor >= 0)
        return true;
    if (!tick_file_create(backlog->store_path, backlog->durable, &backlog->file))
        return false;
    syncer_replace_file(&backlog->syncer, backlog->path, backlog->file.descriptor);
    backlog->offset = 0;
    backlog->half = 0;
    backlog->other_half_serial = 0;
    return true;
}

static bool find_place(backlog *backlog, size_t size, size_t *offset) {
    if (backlog->offset + size > (size_t)(backlog->half + 1) * HALF_BYTES) {
        if (backlog->secured < backlog->other_half_serial)
            return false;
        backlog->half = !backlog->half;
        backlog->offset = (size_t)backlog->half * HALF_BYTES;
        backlog->other_half_serial = backlog->serial;
    }
    *offset = backlog->offset;
    backlog->offset += size;
    return true;
}

static void end_writing(backlog *backlog, uint64_t serial, bool written) {
    pthread_mutex_lock(&backlog->mutex);
    uint32_t at = backlog->entries.count - 1;
    while (backlog->entries.items[at].record.serial != serial)
        at--;
    backlog_entry *entry = &backlog->entries.items[at];
    if (written) {
        entry->state = RECORD_WAITING;
        entry->sync = backlog->durable ? syncer_note_write(&backlog->syncer) : 0;
    } else {
        free_entry(entry);
        array_remove(backlog->entries, at);
        backlog->retired = true;
    }
    pthread_mutex_unlock(&backlog->mutex);
}

bool backlog_add(backlog *backlog, int64_t world, bytes content) {
    size_t offset = 0;
    tick_record record = {0};
    pthread_mutex_lock(&backlog->mutex);
    bool placed = backlog->path && !is_retired(backlog) && content.size <= RECORD_MAX_BYTES &&
                  open_file(backlog) &&
                  find_place(backlog, tick_file_measure(backlog->file, content), &offset);
    if (placed) {
        array_push(backlog->entries, make_entry(backlog, world, content));
        record = array_last(backlog->entries)->record;
    }
    tick_file file = backlog->file;
    pthread_mutex_unlock(&backlog->mutex);
    if (!placed)
        return false;
    bool written = tick_file_write(file, offset, record);
    end_writing(backlog, record.serial, written);
    return written;
}

static bool is_among(const backlog_entry *entry, int64_t world) {
    return entry->state != RECORD_WRITING &&
           (world == EVERY_WORLD ? !entry->stuck : entry->record.world == world);
}

bool backlog_has(backlog *backlog, int64_t world) {
    bool found = false;
    pthread_mutex_lock(&backlog->mutex);
    for (uint32_t i = 0; i < backlog->entries.count && !found && world != NO_WORLD; i++)
        found = is_among(&backlog->entries.items[i], world);
    pthread_mutex_unlock(&backlog->mutex);
    return found;
}

int64_t backlog_next_world(backlog *backlog, int64_t after) {
    int64_t next = 0;
    pthread_mutex_lock(&backlog->mutex);
    EACH (entry, backlog->entries)
        if (entry->record.world > after && (!next || entry->record.world < next))
            next = entry->record.world;
    pthread_mutex_unlock(&backlog->mutex);
    return next;
}

backlog_batch backlog_take(backlog *backlog, int64_t world) {
    pthread_mutex_lock(&backlog->mutex);
    backlog_batch batch = {.inherited = backlog->inherited};
    EACH (entry, backlog->entries) {
        if (world == NO_WORLD || entry->state == RECORD_TAKEN || !is_among(entry, world))
            continue;
        entry->state = RECORD_TAKEN;
        backlog->shown_sync = MAX(backlog->shown_sync, entry->sync);
        array_push(batch.records, entry->record);
    }
    pthread_mutex_unlock(&backlog->mutex);
    tick_records_sort(batch.records.items, batch.records.count);
    return batch;
}

void backlog_note_stuck(backlog *backlog, int64_t world) {
    bool news = false;
    pthread_mutex_lock(&backlog->mutex);
    EACH (entry, backlog->entries) {
        news |= entry->record.world == world && !entry->stuck;
        entry->stuck |= entry->record.world == world;
    }
    backlog->stuck_worlds += news;
    pthread_mutex_unlock(&backlog->mutex);
}

void backlog_end_transaction(backlog *backlog, bool committed) {
    uint32_t kept = 0;
    pthread_mutex_lock(&backlog->mutex);
    EACH (entry, backlog->entries) {
        if (entry->state == RECORD_TAKEN && committed) {
            free_entry(entry);
            continue;
        }
        if (entry->state == RECORD_TAKEN)
            entry->state = RECORD_WAITING;
        backlog->entries.items[kept++] = *entry;
    }
    backlog->entries.count = kept;
    pthread_mutex_unlock(&backlog->mutex);
}

bool backlog_await(backlog *backlog) {
    return syncer_await(&backlog->syncer);
}

bool backlog_await_shown(backlog *backlog) {
    pthread_mutex_lock(&backlog->mutex);
    uint64_t sync = backlog->shown_sync;
    pthread_mutex_unlock(&backlog->mutex);
    return syncer_reach(&backlog->syncer, sync);
}

bool backlog_flush(backlog *backlog) {
    pthread_mutex_lock(&backlog->mutex);
    uint64_t sync = backlog->file.descriptor < 0 ? 0 : syncer_note_write(&backlog->syncer);
    pthread_mutex_unlock(&backlog->mutex);
    return syncer_reach(&backlog->syncer, sync);
}

bool backlog_wants_securing(backlog *backlog) {
    pthread_mutex_lock(&backlog->mutex);
    bool wants = is_retired(backlog) || backlog->secured < backlog->other_half_serial;
    pthread_mutex_unlock(&backlog->mutex);
    return wants;
}

uint64_t backlog_mark(backlog *backlog) {
    pthread_mutex_lock(&backlog->mutex);
    uint64_t mark =
        backlog->entries.count ? backlog->entries.items->record.serial - 1 : backlog->serial;
    pthread_mutex_unlock(&backlog->mutex);
    return mark;
}

/* It may hold a tick that was never acknowledged, so a power cut mustn't bring it back. */
static void remove_file(backlog *backlog) {
    if (!unlink(backlog->path))
        folder_sync(backlog->path);
    syncer_replace_file(&backlog->syncer, NULL, -1);
    backlog->file.descriptor = -1;
    backlog->retired = backlog->inherited = false;
}

void backlog_note_secured(backlog *backlog, uint64_t mark) {
    pthread_mutex_lock(&backlog->mutex);
    backlog->secured = MAX(backlog->secured, mark);
    if (is_retired(backlog) && backlog->secured == backlog->serial)
        remove_file(backlog);
    pthread_mutex_unlock(&backlog->mutex);
}
