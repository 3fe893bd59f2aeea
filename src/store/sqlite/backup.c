/* Pages are copied as they are, from a frozen store, so the copying may take any time. The copy has
 * no journal, and is synced afterwards. */
#include "store/sqlite/backup.h"

#include "os/file_error.h"
#include "os/folder.h"
#include "store/sqlite/sqlite_layout.h"
#include "store/sqlite/tick_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    STEP_PAGES = 1024,
    SYNC_BYTES = 4 << 20,
};

/* The files that stand beside a store while it is open, and the size from which one is in the way.
 * Another program's reader leaves an empty log, and its index. */
static const struct {
    const char *ending;
    int64_t least_bytes;
} side_files[] = {{"-wal", 1},  {"-shm", INT64_MAX},  {"-journal", 1},
                  {"-lock", 0}, {"-undo", INT64_MAX}, {TICK_FILE_ENDING, 1}};

static status refuse_existing(const char *path, const char *ending, error *error) {
    return REFUSE(error, "exists", "%s%s exists; remove it, or choose another name", path, ending);
}

/* -1 if there is no such file. */
static int64_t size_of(const char *path, const char *ending) {
    struct stat about;
    char *whole = memory_checked(sqlite3_mprintf("%s%s", path, ending));
    int64_t size = lstat(whole, &about) == 0 ? about.st_size : -1;
    sqlite3_free(whole);
    return size;
}

/* SQLite would play a log that an earlier store left under this name into the copy. */
static status check_name(const char *path, error *error) {
    if (size_of(path, "") >= 0)
        return refuse_existing(path, "", error);
    for (size_t i = 0; i < COUNT_OF(side_files); i++) {
        const char *ending = side_files[i].ending, *dash = strrchr(path, '-');
        if (dash && text_equal(dash, ending))
            return REFUSE(error, "usage", "a name that ends in %s is for a store's own use",
                          ending);
        if (size_of(path, ending) >= side_files[i].least_bytes)
            return refuse_existing(path, ending, error);
    }
    return STATUS_OK;
}

/* They hold nothing, but if they are another user's, the copy's owner couldn't write to it. */
static void remove_leftovers(const char *path) {
    for (size_t i = 0; i < COUNT_OF(side_files); i++) {
        char *whole = memory_checked(sqlite3_mprintf("%s%s", path, side_files[i].ending));
        unlink(whole);
        sqlite3_free(whole);
    }
}

static status copy_pages(database *source, database *copy, backup_progress *progress, int64_t bytes,
                         error *error) {
    sqlite3_backup *copying =
        sqlite3_backup_init(database_handle(copy), "main", database_handle(source), "main");
    if (!copying)
        return database_fail(copy, sqlite3_errcode(database_handle(copy)), error);
    int code;
    while ((code = sqlite3_backup_step(copying, STEP_PAGES)) == SQLITE_OK) {
        int64_t page_bytes = bytes / sqlite3_backup_pagecount(copying);
        if (!progress(bytes - sqlite3_backup_remaining(copying) * page_bytes, bytes))
            break;
    }
    sqlite3_backup_finish(copying);
    if (code == SQLITE_OK)
        return FAIL(error, STATUS_BUSY, "canceled", "the backup was given up");
    TRY(database_check_moment(source, error));
    status status = code == SQLITE_DONE ? STATUS_OK : database_fail(copy, code, error);
    if (status == STATUS_NO_SPACE)
        return FAIL(error, status, "out_of_space", "the copy's disk is full");
    return status;
}

static status copy_moment(database *source, database *copy, backup_progress *progress,
                          backup_summary *out, error *error) {
    TRY(database_run(copy, "prepare_backup", NO_CELLS, error));
    TRY(database_run(source, "begin_read", NO_CELLS, error));
    TRY(database_integer(source, "count_worlds", NO_CELLS, &out->worlds, error));
    TRY(database_integer(source, "store_bytes", NO_CELLS, &out->bytes, error));
    return copy_pages(source, copy, progress, out->bytes, error);
}

status backup_copy(database *source, const char *path, backup_progress *progress,
                   backup_summary *out, error *cause) {
    database *copy;
    TRY(database_open(path, true, &copy, &(int){0}, cause));
    status status = copy_moment(source, copy, progress, out, cause);
    database_run(source, "rollback", NO_CELLS, &(error){0});
    database_close(copy);
    return status;
}

/* A piece at a time, since the daemon's own syncs would queue behind one of the whole file. */
static status sync_copy(int file, int64_t bytes, const char *path, error *error) {
    for (int64_t at = 0; at < bytes; at += SYNC_BYTES) {
        size_t size = (size_t)MIN(bytes - at, (int64_t)SYNC_BYTES);
        void *piece = mmap(NULL, size, PROT_READ, MAP_SHARED, file, (off_t)at);
        if (piece == MAP_FAILED)
            break;
        status status = msync(piece, size, MS_SYNC) ? file_cannot_write(path, error) : STATUS_OK;
        munmap(piece, size);
        TRY(status);
    }
    return fsync(file) ? file_cannot_write(path, error) : STATUS_OK;
}

/* Unlike rename, link never replaces a file; but not every file system has it. */
static status publish(const char *partial, const char *path, error *error) {
    TRY(check_name(path, error));
    remove_leftovers(path);
    if (link(partial, path) == 0)
        return STATUS_OK;
    if (errno == EEXIST)
        return refuse_existing(path, "", error);
    return rename(partial, path) ? file_cannot_write(path, error) : STATUS_OK;
}

/* No one may read the copy who may not read the store. */
static mode_t mode_for(database *source) {
    struct stat about;
    bool known = stat(sqlite3_db_filename(database_handle(source), "main"), &about) == 0;
    return S_IRUSR | S_IWUSR | (known ? about.st_mode & 0666 : 0);
}

status backup_write(database *source, const char *path, backup_progress *progress,
                    backup_summary *out, error *error) {
    TRY(check_name(path, error));
    char *partial = memory_checked(sqlite3_mprintf("%s.%d.partial", path, (int)getpid()));
    int file = open(partial, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode_for(source));
    status status = file < 0 ? file_cannot_write(path, error)
                             : backup_copy(source, partial, progress, out, error);
    /* Marked as having a log, it would make any reader create files beside it. */
    if (!status && pwrite(file, "\1\1", 2, WAL_FLAGS_OFFSET) != 2)
        status = file_cannot_write(path, error);
    if (!status)
        status = sync_copy(file, out->bytes, path, error);
    if (!status)
        status = publish(partial, path, error);
    if (file >= 0) {
        close(file);
        unlink(partial);
    }
    if (!status)
        folder_sync(path); /* the copy is whole in any case */
    sqlite3_free(partial);
    return status;
}
