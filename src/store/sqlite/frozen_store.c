/* SQLite is shown what a crash at that moment would have left, and recovers it in its own memory.
 * The database's bytes come through an undo_reader. The write-ahead log is copied as recovery reads
 * it, which stops at its last commit, and is from then on ours alone: writes are appended to the
 * copy. Every store seems to have a log, so that nothing is ever written to the database.
 *
 * A log agrees with the database if the database didn't change between our coming and our reading
 * the log's header, and the log was copied before it began again under another header. */
#include "store/sqlite/frozen_store.h"

#include "base/memory.h"
#include "store/sqlite/undo_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LOG_HEADER_BYTES = 32,
    COPY_BYTES = 256 << 10,
    SECTOR_BYTES = 4096,
};

struct frozen_store {
    sqlite3_vfs vfs; /* first, so that it leads here */
    sqlite3_vfs *real;
    char name[32];
    int database, log; /* the second is -1 once nothing more is to be copied */
    undo_reader *reader;
    uint8_t log_header[LOG_HEADER_BYTES];
    uint8_t *copy;
    int64_t log_bytes, copied_bytes, room_bytes;
    bool log_lost;
};

typedef struct {
    sqlite3_file base;
    frozen_store *frozen;
    bool is_log;
} frozen_file;

static void make_room(frozen_store *frozen, int64_t bytes) {
    if (bytes <= frozen->room_bytes)
        return;
    frozen->room_bytes = bytes + bytes / 2;
    frozen->copy = memory_resize(frozen->copy, (size_t)frozen->room_bytes, 1);
}

static bool copy_log(frozen_store *frozen, int64_t end) {
    if (end <= frozen->copied_bytes)
        return true;
    end = MIN(end + COPY_BYTES, frozen->log_bytes);
    make_room(frozen, end);
    uint8_t header[LOG_HEADER_BYTES] = {0}, *to = frozen->copy + frozen->copied_bytes;
    size_t size = (size_t)(end - frozen->copied_bytes);
    memset(to, 0, size);
    if (pread(frozen->log, to, size, frozen->copied_bytes) < 0 ||
        pread(frozen->log, header, sizeof header, 0) < 0)
        return false;
    frozen->copied_bytes = end;
    frozen->log_lost |= memcmp(header, frozen->log_header, sizeof header) != 0;
    return !frozen->log_lost;
}

static int give_size(sqlite3_file *base, sqlite3_int64 *size) {
    const frozen_file *file = (frozen_file *)base;
    *size = file->is_log ? file->frozen->log_bytes : undo_reader_size(file->frozen->reader);
    return SQLITE_OK;
}

static int read_at(sqlite3_file *base, void *out, int wanted, sqlite3_int64 offset) {
    const frozen_file *file = (frozen_file *)base;
    frozen_store *frozen = file->frozen;
    sqlite3_int64 end;
    give_size(base, &end);
    end = MIN(end, offset + wanted);
    size_t size = (size_t)MAX(end - offset, 0);
    memset(out, 0, (size_t)wanted);
    if (frozen->log_lost || !(file->is_log ? copy_log(frozen, end)
                                           : undo_reader_read(frozen->reader, out, size, offset)))
        return SQLITE_IOERR_READ;
    if (file->is_log && size)
        memcpy(out, frozen->copy + offset, size);
    return size < (size_t)wanted ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

static int write_at(sqlite3_file *base, const void *data, int size, sqlite3_int64 offset) {
    const frozen_file *file = (frozen_file *)base;
    frozen_store *frozen = file->frozen;
    if (!file->is_log || offset > frozen->copied_bytes)
        return SQLITE_READONLY;
    make_room(frozen, offset + size);
    memcpy(frozen->copy + offset, data, (size_t)size);
    frozen->log_bytes = frozen->copied_bytes = MAX(frozen->copied_bytes, offset + size);
    return SQLITE_OK;
}

static int close_file(sqlite3_file *file) {
    (void)file;
    return SQLITE_OK;
}

static int refuse_cut(sqlite3_file *file, sqlite3_int64 size) {
    (void)file, (void)size;
    return SQLITE_READONLY;
}

static int do_nothing(sqlite3_file *file, int how) {
    (void)file, (void)how;
    return SQLITE_OK;
}

static int find_no_lock(sqlite3_file *file, int *reserved) {
    (void)file;
    *reserved = false;
    return SQLITE_OK;
}

static int refuse_control(sqlite3_file *file, int operation, void *argument) {
    (void)file, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

static int give_sector_size(sqlite3_file *file) {
    (void)file;
    return SECTOR_BYTES;
}

static int give_traits(sqlite3_file *file) {
    (void)file;
    return SQLITE_IOCAP_POWERSAFE_OVERWRITE;
}

static const sqlite3_io_methods file_methods = {
    .iVersion = 1,
    .xClose = close_file,
    .xRead = read_at,
    .xWrite = write_at,
    .xTruncate = refuse_cut,
    .xSync = do_nothing,
    .xFileSize = give_size,
    .xLock = do_nothing,
    .xUnlock = do_nothing,
    .xCheckReservedLock = find_no_lock,
    .xFileControl = refuse_control,
    .xSectorSize = give_sector_size,
    .xDeviceCharacteristics = give_traits,
};

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *out, int flags,
                     int *granted) {
    frozen_store *frozen = (frozen_store *)vfs;
    if (!name) /* a temporary file, as for a large sort */
        return frozen->real->xOpen(frozen->real, name, out, flags, granted);
    out->pMethods = NULL;
    if (!(flags & (SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_WAL)))
        return SQLITE_CANTOPEN;
    *(frozen_file *)out = (frozen_file){{&file_methods}, frozen, flags & SQLITE_OPEN_WAL};
    if (granted)
        *granted = flags;
    return SQLITE_OK;
}

static int keep_file(sqlite3_vfs *vfs, const char *name, int sync) {
    (void)vfs, (void)name, (void)sync;
    return SQLITE_OK;
}

static int find_only_log(sqlite3_vfs *vfs, const char *name, int flags, int *found) {
    (void)vfs, (void)flags;
    *found = sqlite3_strglob("*-wal", name) == 0;
    return SQLITE_OK;
}

static void register_vfs(frozen_store *frozen) {
    frozen->real = sqlite3_vfs_find(NULL);
    frozen->vfs = *frozen->real;
    snprintf(frozen->name, sizeof frozen->name, "frozen-%p", (void *)frozen);
    frozen->vfs.zName = frozen->name;
    frozen->vfs.szOsFile = MAX(frozen->vfs.szOsFile, (int)sizeof(frozen_file));
    frozen->vfs.xOpen = open_file;
    frozen->vfs.xDelete = keep_file;
    frozen->vfs.xAccess = find_only_log;
    sqlite3_vfs_register(&frozen->vfs, false);
}

static status refuse_change(error *error) {
    return FAIL(error, STATUS_BUSY, "store_changed",
                "the store changed while it was being read, because a writer started or was "
                "killed, or had no room to keep it as it was; run the command again");
}

/* Reads the start of a file beside the database. `*file` is -1 if there is none. */
static status open_beside(const char *path, const char *ending, int *file,
                          uint8_t header[LOG_HEADER_BYTES], error *error) {
    char *whole = memory_checked(sqlite3_mprintf("%s%s", path, ending));
    *file = open(whole, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool fine = *file < 0 ? errno == ENOENT : pread(*file, header, LOG_HEADER_BYTES, 0) >= 0;
    status status = fine ? STATUS_OK
                         : FAIL(error, STATUS_FAILED, "storage_failed", "can't read %s: %s", whole,
                                strerror(errno));
    sqlite3_free(whole);
    return status;
}

/* A store that has no log, such as a backup, is written in place, and isn't whole meanwhile. */
static status check_no_journal(const char *path, error *error) {
    uint8_t header[LOG_HEADER_BYTES] = {0};
    int journal;
    status status = open_beside(path, "-journal", &journal, header, error);
    if (journal >= 0)
        close(journal);
    return status || !header[0] ? status
                                : FAIL(error, STATUS_BUSY, "busy",
                                       "its -journal file shows a write that is under way, or was "
                                       "cut short; `muster serve` rolls such a write back");
}

static status freeze(frozen_store *frozen, const char *path, error *error) {
    struct stat about;
    frozen->reader = undo_reader_create(frozen->database, path);
    TRY(check_no_journal(path, error));
    TRY(open_beside(path, "-wal", &frozen->log, frozen->log_header, error));
    if (frozen->log >= 0 && fstat(frozen->log, &about) == 0)
        frozen->log_bytes = about.st_size;
    return undo_reader_is_fresh(frozen->reader) ? STATUS_OK : refuse_change(error);
}

static status open_database(frozen_store *frozen, const char *path, error *error) {
    struct stat about;
    frozen->database = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (frozen->database < 0 || fstat(frozen->database, &about))
        return errno == ENOENT ? REFUSE(error, "no_store", "%s", strerror(errno))
                               : FAIL(error, STATUS_FAILED, "storage_failed", "can't read it: %s",
                                      strerror(errno));
    if (!S_ISREG(about.st_mode))
        return REFUSE(error, "no_store", "%s",
                      S_ISDIR(about.st_mode) ? strerror(EISDIR) : "it isn't a regular file");
    return freeze(frozen, path, error);
}

status frozen_store_open(const char *path, frozen_store **out, error *error) {
    frozen_store *frozen = NEW(frozen_store);
    frozen->log = -1;
    register_vfs(frozen);
    char *real_path = realpath(path, NULL); /* the other files are beside a link's target */
    status status = open_database(frozen, real_path, error);
    free(real_path);
    if (status)
        frozen_store_close(frozen);
    else
        *out = frozen;
    return status;
}

void frozen_store_seal(frozen_store *frozen) {
    if (frozen->log >= 0)
        close(frozen->log);
    frozen->log = -1;
    frozen->log_bytes = frozen->copied_bytes;
}

void frozen_store_close(frozen_store *frozen) {
    if (!frozen)
        return;
    frozen_store_seal(frozen);
    sqlite3_vfs_unregister(&frozen->vfs);
    undo_reader_destroy(frozen->reader);
    if (frozen->database >= 0)
        close(frozen->database);
    free(frozen->copy);
    free(frozen);
}

const char *frozen_store_vfs(const frozen_store *frozen) {
    return frozen->name;
}

status frozen_store_check(frozen_store *frozen, error *error) {
    return frozen->log_lost || undo_reader_is_lost(frozen->reader) ? refuse_change(error)
                                                                   : STATUS_OK;
}
