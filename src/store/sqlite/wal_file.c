/* When Linux fails to write a page, it reports that once and then takes the page for written. A
 * later sync succeeds without it, and the cache may drop it at any time. A log is read back only up
 * to its first gap, so that one page would cost every later commit too.
 *
 * SQLite has no call that mends this, so this file reads the log and its index itself. Their
 * layout is part of SQLite's file format, which all its versions share. */
#include "store/sqlite/wal_file.h"

#include "store/sqlite/sqlite_layout.h"

#include <stdio.h>

enum {
    HEADER_BYTES = 32,
    HEADER_SUM_AT = 24,
    FRAME_SUMMED_BYTES = 8, /* of its header */
    FRAME_SUM_AT = 16,
    INDEX_REGION_BYTES = 32768,
    EXIT_SYSTEM_FAILED = 3,
};

/* The start of the -shm file. */
typedef struct {
    uint8_t version_and_flags[14];
    uint16_t page_bytes; /* 1 stands for 65536 */
    uint32_t frames;
    uint8_t rest_of_header[76];
    uint32_t copied_frames; /* into the store's file */
} wal_index;

static sqlite3_file *file_of(database *writer, int which) {
    sqlite3_file *file = NULL;
    sqlite3_file_control(database_handle(writer), "main", which, &file);
    return file;
}

static volatile wal_index *index_of(database *writer) {
    static wal_index none;
    sqlite3_file *file = file_of(writer, SQLITE_FCNTL_FILE_POINTER);
    volatile void *mapped = NULL;
    file->pMethods->xShmMap(file, 0, INDEX_REGION_BYTES, false, &mapped);
    return mapped ? mapped : &none;
}

static int frame_bytes_of(const volatile wal_index *index) {
    return FRAME_HEADER_BYTES + (index->page_bytes == 1 ? 65536 : index->page_bytes);
}

int64_t wal_file_used_bytes(database *writer) {
    const volatile wal_index *index = index_of(writer);
    return index->copied_frames == index->frames
               ? 0
               : HEADER_BYTES + (int64_t)index->frames * frame_bytes_of(index);
}

typedef struct {
    bool big_endian;
    uint32_t first, second;
} checksum;

static uint32_t word_at(const uint8_t *at, bool big_endian) {
    uint32_t word = 0;
    for (int i = 0; i < 4; i++)
        word = word << 8 | at[big_endian ? i : 3 - i];
    return word;
}

static void checksum_add(checksum *sum, const uint8_t *data, int size) {
    for (int at = 0; at < size; at += 8) {
        sum->first += word_at(data + at, sum->big_endian) + sum->second;
        sum->second += word_at(data + at + 4, sum->big_endian) + sum->first;
    }
}

/* Each piece, the header or a frame, holds the checksum of the log up to its own end. */
static bool is_sound(checksum *sum, const uint8_t *piece, int size) {
    bool header = size == HEADER_BYTES;
    if (header) {
        *sum = (checksum){.big_endian = piece[3] & 1};
        checksum_add(sum, piece, HEADER_SUM_AT);
    } else {
        checksum_add(sum, piece, FRAME_SUMMED_BYTES);
        checksum_add(sum, piece + FRAME_HEADER_BYTES, size - FRAME_HEADER_BYTES);
    }
    const uint8_t *stored = piece + (header ? HEADER_SUM_AT : FRAME_SUM_AT);
    return word_at(piece, true) && word_at(stored, true) == sum->first &&
           word_at(stored + 4, true) == sum->second;
}

/* Reads would now give wrong answers. A restart reads the log up to its gap, which is all that
 * was ever acknowledged. */
static void exit_for_lost_log(void) {
    fputs("muster: the disk has lost part of the write-ahead log; a restart recovers all that was "
          "synced\n",
          stderr);
    _Exit(EXIT_SYSTEM_FAILED);
}

static status rewrite_piece(database *writer, checksum *sum, uint8_t *piece, int size, int64_t at,
                            error *error) {
    sqlite3_file *log = file_of(writer, SQLITE_FCNTL_JOURNAL_POINTER);
    int code = log->pMethods->xRead(log, piece, size, at);
    if (code == SQLITE_IOERR_SHORT_READ || (!code && !is_sound(sum, piece, size)))
        exit_for_lost_log();
    if (!code)
        code = log->pMethods->xWrite(log, piece, size, at);
    return code ? database_fail(writer, code, error) : STATUS_OK;
}

/* A checkpoint that stops short of the log's end leaves its pages for a later one to sync. If that
 * sync failed, they have to be copied again. */
static status forget_copies(database *writer, error *error) {
    sqlite3_file *file = file_of(writer, SQLITE_FCNTL_FILE_POINTER);
    int code =
        file->pMethods->xShmLock(file, CHECKPOINT_LOCK, 1, SQLITE_SHM_LOCK | SQLITE_SHM_EXCLUSIVE);
    if (code)
        return database_fail(writer, code, error);
    index_of(writer)->copied_frames = 0;
    file->pMethods->xShmLock(file, CHECKPOINT_LOCK, 1, SQLITE_SHM_UNLOCK | SQLITE_SHM_EXCLUSIVE);
    return STATUS_OK;
}

static status rewrite(database *writer, error *error) {
    sqlite3_file *log = file_of(writer, SQLITE_FCNTL_JOURNAL_POINTER);
    log->pMethods->xSync(log, SQLITE_SYNC_NORMAL); /* each descriptor is told of a failure once */
    int64_t end = wal_file_used_bytes(writer);
    if (!end)
        return STATUS_OK;
    int frame_bytes = frame_bytes_of(index_of(writer));
    uint8_t *piece = memory_take((size_t)frame_bytes, 1);
    checksum sum = {0};
    status status = rewrite_piece(writer, &sum, piece, HEADER_BYTES, 0, error);
    for (int64_t at = HEADER_BYTES; !status && at < end; at += frame_bytes)
        status = rewrite_piece(writer, &sum, piece, frame_bytes, at, error);
    free(piece);
    return status ? status : forget_copies(writer, error);
}

status wal_file_rewrite(database *writer, error *cause) {
    TRY(database_run(writer, "begin_write", NO_CELLS, cause)); /* keeps other programs out */
    status status = rewrite(writer, cause);
    database_run(writer, "rollback", NO_CELLS, &(error){0});
    return status;
}
