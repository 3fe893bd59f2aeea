/* It stands in for three of the methods of SQLite's open file. Only checkpoints write to that file,
 * so a commit pays nothing, and with no reader a checkpoint pays one probe of a lock for each page.
 *
 * A block is saved at most once for each reader that comes, and what is appended after that is
 * never saved. So a reader that stays for ever costs at most the size that the file had, and, as
 * history is appended, usually a few megabytes. */
#define _GNU_SOURCE /* NOLINT: for locks that belong to a descriptor */
#include "store/sqlite/undo_writer.h"

#include "os/side_file.h"
#include "store/sqlite/sqlite_layout.h"
#include "store/sqlite/undo_file.h"

#include <sys/statvfs.h>
#include <unistd.h>

enum {
    SLACK_BYTES = 256 << 20, /* that it may hold beyond twice the database */
};

struct undo_writer {
    sqlite3_io_methods methods; /* first, so that the database's file leads here */
    const sqlite3_io_methods *real;
    sqlite3_file *database;
    char *database_path, *path;
    bool checkpoints_alone;
    int file;            /* or -1 */
    int64_t first, next; /* numbers of records */
    int64_t begun;       /* the number after the last UNDO_BEGIN's, or else `first` */
    int64_t blocks;      /* that the database had then */
    int64_t most_blocks; /* that it had at any */
    uint8_t *saved;      /* a bit for each of `blocks` */
};

static int64_t held_bytes(const undo_writer *undo) {
    return (undo->next - undo->first) * (int64_t)sizeof(undo_record);
}

static void close_file(undo_writer *undo) {
    if (undo->file < 0)
        return;
    unlink(undo->path);
    close(undo->file);
    undo->file = -1;
}

/* Readers that came before this lose what they were reading. */
static void start_afresh(undo_writer *undo) {
    undo->first = undo->begun = ++undo->next;
    undo->blocks = undo->most_blocks = 0;
    if (!undo_lock(undo->file, F_WRLCK, undo->first, 1) ||
        !undo_lock(undo->file, F_UNLCK, 0, undo->first) || ftruncate(undo->file, 0))
        close_file(undo);
}

static bool append(undo_writer *undo, undo_record *record) {
    record->label.number = undo->next;
    if (pwrite(undo->file, record, sizeof *record, held_bytes(undo)) != sizeof *record)
        return false;
    return undo_lock(undo->file, F_WRLCK, ++undo->next, 1);
}

static void create_file(undo_writer *undo) {
    struct stat about;
    unlink(undo->path); /* a killed writer's */
    if (stat(undo->database_path, &about) ||
        (undo->file = side_file_create(undo->path, &about)) < 0)
        return;
    start_afresh(undo);
    if (undo->file >= 0 &&
        !append(undo, &(undo_record){.label = {UNDO_START, .stamp = file_stamp_of(&about)}}))
        start_afresh(undo);
}

/* It never takes more of the disk than it leaves. */
static bool has_room(const undo_writer *undo, int64_t more_bytes) {
    struct statvfs disk;
    int64_t bytes = held_bytes(undo) + more_bytes;
    return bytes <= 2 * undo->most_blocks * UNDO_BLOCK_BYTES + SLACK_BYTES &&
           (fstatvfs(undo->file, &disk) ||
            (uint64_t)(bytes + more_bytes) <= (uint64_t)disk.f_bavail * disk.f_frsize);
}

static bool greet_new_readers(undo_writer *undo) {
    struct flock probe = undo_range(F_WRLCK, UNDO_READERS + undo->begun, 0);
    sqlite3_int64 size;
    if (undo->next == UNDO_TOUCH_NUMBER && !append(undo, &(undo_record){.label.kind = UNDO_TOUCH}))
        return false;
    if (fcntl(undo->file, F_OFD_GETLK, &probe))
        return false;
    if (probe.l_type == F_UNLCK)
        return true;
    if (undo->real->xFileSize(undo->database, &size) ||
        !append(undo, &(undo_record){.label.kind = UNDO_BEGIN}))
        return false;
    undo->begun = undo->next;
    undo->blocks = (size + UNDO_BLOCK_BYTES - 1) / UNDO_BLOCK_BYTES;
    undo->most_blocks = MAX(undo->most_blocks, undo->blocks);
    free(undo->saved);
    undo->saved = memory_take((size_t)undo->blocks / 8 + 1, 1);
    return true;
}

static bool save_blocks(undo_writer *undo, int64_t start, int64_t end) {
    end = MIN(end, undo->blocks * UNDO_BLOCK_BYTES);
    for (int64_t block = start / UNDO_BLOCK_BYTES; block * UNDO_BLOCK_BYTES < end; block++) {
        uint8_t bit = (uint8_t)(1 << block % 8);
        if (undo->saved[block / 8] & bit)
            continue;
        undo->saved[block / 8] |= bit;
        undo_record record = {.label = {UNDO_BLOCK, block}};
        int code = undo->real->xRead(undo->database, record.content, UNDO_BLOCK_BYTES,
                                     block * UNDO_BLOCK_BYTES);
        if ((code && code != SQLITE_IOERR_SHORT_READ) || !has_room(undo, sizeof record) ||
            !append(undo, &record))
            return false;
    }
    return true;
}

/* Gives the methods with which to go on and change those bytes. */
static const sqlite3_io_methods *save(sqlite3_file *file, int64_t start, int64_t end) {
    undo_writer *undo = (undo_writer *)file->pMethods;
    if (undo->file >= 0 && !(greet_new_readers(undo) && save_blocks(undo, start, end)))
        start_afresh(undo);
    return undo->real;
}

static int write_at(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset) {
    return save(file, offset, offset + size)->xWrite(file, data, size, offset);
}

static int cut_at(sqlite3_file *file, sqlite3_int64 size) {
    return save(file, size, INT64_MAX)->xTruncate(file, size);
}

/* Another program's checkpoint would save nothing, so the lock for one is never given up. */
static int lock_shared_memory(sqlite3_file *file, int first, int count, int flags) {
    const undo_writer *undo = (const undo_writer *)file->pMethods;
    int held = undo->checkpoints_alone && first == CHECKPOINT_LOCK;
    return count == held ? SQLITE_OK
                         : undo->real->xShmLock(file, first + held, count - held, flags);
}

undo_writer *undo_writer_create(database *writer) {
    undo_writer *undo = NEW(undo_writer);
    const char *path = sqlite3_db_filename(database_handle(writer), "main");
    undo->database_path = memory_checked(sqlite3_mprintf("%s", path));
    undo->path = memory_checked(sqlite3_mprintf("%s" UNDO_ENDING, path));
    undo->file = -1;
    undo->next = UNDO_START_NUMBER - 1;
    sqlite3_file_control(database_handle(writer), "main", SQLITE_FCNTL_FILE_POINTER,
                         &undo->database);
    undo->real = undo->database->pMethods;
    undo->methods = *undo->real;
    undo->methods.xWrite = write_at;
    undo->methods.xTruncate = cut_at;
    undo->methods.xShmLock = lock_shared_memory;
    undo->database->pMethods = &undo->methods;
    undo_writer_tend(undo);
    return undo;
}

void undo_writer_tend(undo_writer *undo) {
    if (!undo)
        return;
    if (!undo->checkpoints_alone)
        undo->checkpoints_alone = !undo->real->xShmLock(undo->database, CHECKPOINT_LOCK, 1,
                                                        SQLITE_SHM_LOCK | SQLITE_SHM_EXCLUSIVE);
    if (undo->file < 0 && undo->checkpoints_alone)
        create_file(undo);
    if (undo->file < 0 || !held_bytes(undo) || undo->next == UNDO_TOUCH_NUMBER)
        return;
    /* Taking the readers' bytes shows that there are none, and lets none come meanwhile. */
    if (undo_lock(undo->file, F_WRLCK, UNDO_READERS + undo->first, 0) || !has_room(undo, 0)) {
        start_afresh(undo);
        undo_lock(undo->file, F_UNLCK, UNDO_READERS, 0);
    }
}

void undo_writer_destroy(undo_writer *undo) {
    if (!undo)
        return;
    struct stat about;
    if (undo->file >= 0 && stat(undo->database_path, &about) == 0)
        append(undo, &(undo_record){.label = {UNDO_END, .stamp = file_stamp_of(&about)}});
    close_file(undo);
    sqlite3_free(undo->path);
    sqlite3_free(undo->database_path);
    free(undo->saved);
    free(undo);
}
