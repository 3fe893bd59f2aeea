/* A block is saved before it changes. So a read takes what the file has, then learns what has been
 * saved, and puts that over it. Where there is no writer to save anything, or none any more, the
 * read instead finds that the file's stamp is still the same, and looks out for the next writer.
 *
 * One write may already be under way as the reader comes. That is a checkpoint's, of a page which
 * is in the log, and so is never read from here. A later writer's wouldn't be, so that is joined
 * only if it has yet to begin one. */
#define _GNU_SOURCE /* NOLINT: for locks that belong to a descriptor */
#include "store/sqlite/undo_reader.h"

#include "base/hash.h"
#include "base/index.h"
#include "os/clock.h"
#include "store/sqlite/undo_file.h"

#include <pthread.h>
#include <sqlite3.h>
#include <unistd.h>

enum {
    LOOK_OUT_US = 500
};

/* One writer's file. */
typedef struct {
    int file;
    int64_t first, next; /* the numbers of its first record, and of the first that is unread */
    bool begun;          /* the writer has noticed us; what it saved before that was for others */
} undo_source;

typedef struct {
    int64_t block, number;
    uint32_t source;
} saved_block;

struct undo_reader {
    pthread_mutex_t mutex;
    int database;
    char *path; /* of the -undo file */
    int64_t size;
    file_stamp stamp; /* that the database must have while no writer is joined */
    bool joined;      /* the last source's writer was there when we last looked */
    bool lost;
    int64_t look_out_us;
    ARRAY(undo_source) sources;
    ARRAY(saved_block) saved;
    hash_index by_block;
};

/* Whether a writer has the file, and which records. */
static bool find_writer(undo_source *out) {
    struct flock probe = undo_range(F_RDLCK, 0, UNDO_READERS);
    if (fcntl(out->file, F_OFD_GETLK, &probe) || probe.l_type == F_UNLCK)
        return false;
    out->first = probe.l_start;
    out->next = probe.l_start + probe.l_len - 1;
    return true;
}

/* Asks the writer, if there is one, to save what it changes from now on. */
static void join(undo_reader *reader) {
    undo_source source = {open(reader->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (source.file < 0)
        return;
    if (!(reader->joined = find_writer(&source))) {
        close(source.file);
        return;
    }
    array_push(reader->sources, source);
    reader->lost |= !undo_lock(source.file, F_RDLCK, UNDO_READERS + source.next, 1);
}

undo_reader *undo_reader_create(int database, const char *database_path) {
    undo_reader *reader = NEW(undo_reader);
    pthread_mutex_init(&reader->mutex, NULL);
    reader->database = database;
    reader->path = memory_checked(sqlite3_mprintf("%s" UNDO_ENDING, database_path));
    join(reader);
    struct stat about = {0};
    reader->lost |= fstat(database, &about) != 0;
    reader->stamp = file_stamp_of(&about);
    reader->size = about.st_size;
    return reader;
}

void undo_reader_destroy(undo_reader *reader) {
    if (!reader)
        return;
    EACH (source, reader->sources)
        close(source->file);
    array_free(reader->sources);
    array_free(reader->saved);
    index_free(&reader->by_block);
    sqlite3_free(reader->path);
    pthread_mutex_destroy(&reader->mutex);
    free(reader);
}

/* Reads its last `size` bytes. */
static bool read_record(const undo_source *source, int64_t number, size_t size, undo_record *out) {
    int64_t offset = (number - source->first + 1) * (int64_t)sizeof *out - (int64_t)size;
    return pread(source->file, (uint8_t *)(out + 1) - size, size, offset) == (ssize_t)size &&
           out->label.number == number;
}

static const saved_block *find_saved(const undo_reader *reader, int64_t block) {
    index_probe probe = index_find(&reader->by_block, hash_mix((uint64_t)block));
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (reader->saved.items[at].block == block)
            return &reader->saved.items[at];
    return NULL;
}

static void note(undo_reader *reader, undo_source *source, const undo_label *label) {
    source->begun |= label->kind == UNDO_BEGIN;
    if (label->kind == UNDO_END)
        reader->stamp = label->stamp;
    if (label->kind == UNDO_BLOCK && source->begun && !find_saved(reader, label->block)) {
        index_add(&reader->by_block, hash_mix((uint64_t)label->block), reader->saved.count);
        array_push(reader->saved,
                   (saved_block){label->block, label->number, reader->sources.count - 1});
    }
}

static void follow_writer(undo_reader *reader) {
    undo_source *source = array_last(reader->sources),
                now = {source->file, source->first, INT64_MAX};
    reader->joined = find_writer(&now);
    reader->lost |= now.first != source->first;
    undo_record record;
    for (; !reader->lost && source->next < now.next &&
           read_record(source, source->next, sizeof record.label, &record);
         source->next++)
        note(reader, source, &record.label);
    reader->lost |= reader->joined && source->next < now.next;
}

static bool is_expected(const undo_reader *reader, file_stamp stamp) {
    return stamp.size == reader->stamp.size && stamp.changed_ns == reader->stamp.changed_ns;
}

static void look_out(undo_reader *reader) {
    reader->look_out_us = clock_steady_us() + LOOK_OUT_US;
    join(reader);
    if (!reader->joined)
        return;
    undo_source now = *array_last(reader->sources);
    undo_record start;
    if (find_writer(&now) && now.next == UNDO_TOUCH_NUMBER &&
        read_record(&now, UNDO_START_NUMBER, sizeof start.label, &start) &&
        is_expected(reader, start.label.stamp))
        return;
    close(now.file);
    reader->sources.count--;
    reader->joined = false;
}

/* Learns of every change that was made before the call. */
static void catch_up(undo_reader *reader) {
    if (reader->joined)
        follow_writer(reader);
    if (reader->joined || reader->lost)
        return;
    struct stat about;
    bool changed = fstat(reader->database, &about) || !is_expected(reader, file_stamp_of(&about));
    if (changed || clock_steady_us() >= reader->look_out_us)
        look_out(reader);
    reader->lost |= changed && !reader->joined;
}

bool undo_reader_is_fresh(undo_reader *reader) {
    pthread_mutex_lock(&reader->mutex);
    catch_up(reader);
    bool fresh = !reader->lost && !(reader->sources.count && reader->sources.items[0].begun);
    pthread_mutex_unlock(&reader->mutex);
    return fresh;
}

int64_t undo_reader_size(const undo_reader *reader) {
    return reader->size;
}

static void restore(undo_reader *reader, uint8_t *out, int64_t start, int64_t end) {
    for (int64_t at = start, size; !reader->lost && at < end; at += size) {
        size = MIN(end - at, UNDO_BLOCK_BYTES - at % UNDO_BLOCK_BYTES);
        const saved_block *saved = find_saved(reader, at / UNDO_BLOCK_BYTES);
        undo_record record;
        if (!saved)
            continue;
        if (read_record(&reader->sources.items[saved->source], saved->number, sizeof record,
                        &record))
            memcpy(out + (at - start), record.content + at % UNDO_BLOCK_BYTES, (size_t)size);
        else
            reader->lost = true;
    }
}

bool undo_reader_read(undo_reader *reader, uint8_t *out, size_t size, int64_t offset) {
    if (pread(reader->database, out, size, offset) < 0)
        return false;
    pthread_mutex_lock(&reader->mutex);
    catch_up(reader);
    restore(reader, out, offset, offset + (int64_t)size);
    bool right = !reader->lost;
    pthread_mutex_unlock(&reader->mutex);
    return right;
}

bool undo_reader_is_lost(undo_reader *reader) {
    pthread_mutex_lock(&reader->mutex);
    bool lost = reader->lost;
    pthread_mutex_unlock(&reader->mutex);
    return lost;
}
