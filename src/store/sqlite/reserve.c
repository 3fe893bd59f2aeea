/* Deleting is writing: it needs room in the log, and frees nothing until the log is folded into the
 * store's file, which may first have to grow. So two things hold between transactions:
 *
 * - The store's file has blocks for every page in the log, so the log can always be folded.
 * - The log has blocks for a slice of a deletion. Others use them too, but only until the next
 * fold.
 *
 * The blocks are allocated past the files' ends. No other program can take them there, nothing has
 * to be let go before it is used, and no file is left over. A stopped store has no log, so its own
 * file keeps the blocks that the next one will begin with. */
#define _GNU_SOURCE /* NOLINT: for fallocate */
#include "store/sqlite/reserve.h"

#include "store/sqlite/wal_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    LOG_LEAST_BYTES = 512 << 10,
    LOG_MOST_BYTES = 32 << 20,
    DISK_PARTS = 8,          /* the log's reserve is at most one of these */
    STOPPED_PARTS = 4,       /* and a stopped store keeps one of these of it */
    STEP_PARTS = 8,          /* the store's file is given blocks one of these of it ahead */
    SLACK_BYTES = 128 << 10, /* that the store may grow by in noting a deletion */
    RELIEF_BYTES = 256 << 10,
    INDEX_STEP_BYTES = 32 << 10,
};

#define UNKNOWN_BYTES (INT64_MAX / 4)

typedef struct {
    int64_t size, extent; /* the second counts blocks past its end too */
} file_size;

static file_size measure_file(int file) {
    struct stat about;
    return fstat(file, &about)
               ? (file_size){0}
               : (file_size){about.st_size, MAX(about.st_size, about.st_blocks * 512)};
}

typedef struct {
    int64_t free, log_reserve;
} disk_size;

static int64_t free_bytes_of(const struct statvfs *disk) {
    return disk->f_blocks ? (int64_t)(disk->f_bavail * disk->f_frsize) : UNKNOWN_BYTES;
}

/* No transaction writes more than the store holds, so a small store needs little. */
static disk_size measure_disk(const reserve *reserve) {
    struct statvfs disk;
    bool known = !fstatvfs(reserve->file, &disk) && disk.f_blocks;
    int64_t whole = known ? (int64_t)(disk.f_blocks * disk.f_frsize) : UNKNOWN_BYTES;
    int64_t wanted = LOG_LEAST_BYTES;
    while (wanted < reserve->store_bytes && 2 * wanted <= MIN(whole / DISK_PARTS, LOG_MOST_BYTES))
        wanted *= 2;
    return (disk_size){known ? free_bytes_of(&disk) : UNKNOWN_BYTES, wanted};
}

static int log_of(const reserve *reserve) {
    return reserve->wal->syncer->log;
}

/* Makes sure that a file can grow to `bytes`. Where blocks can't be allocated ahead, the reserve is
 * only room that Muster leaves free. */
static bool hold(int file, int64_t bytes, disk_size disk) {
    file_size now = measure_file(file);
    if (now.extent >= bytes || !fallocate(file, FALLOC_FL_KEEP_SIZE, now.size, bytes - now.size))
        return true;
    return errno != ENOSPC && errno != EDQUOT && disk.free >= bytes - now.size + disk.log_reserve;
}

static bool hold_store(const reserve *reserve, int64_t store_bytes, disk_size disk) {
    int64_t needed = store_bytes + SLACK_BYTES;
    return measure_file(reserve->file).extent >= needed ||
           hold(reserve->file, needed + disk.log_reserve / STEP_PARTS, disk) ||
           hold(reserve->file, needed, disk);
}

/* SQLite maps the index into memory with holes in it, and filling one on a full disk is SIGBUS. */
static void hold_index(const reserve *reserve) {
    file_size now = measure_file(reserve->index);
    if (now.extent < now.size + INDEX_STEP_BYTES)
        fallocate(reserve->index, FALLOC_FL_KEEP_SIZE, 0, now.size + INDEX_STEP_BYTES);
}

/* A checkpoint cuts files to their size, and the blocks past it go. */
static void refill(const reserve *reserve) {
    hold_index(reserve);
    disk_size disk = measure_disk(reserve);
    int log = log_of(reserve);
    hold(log, MIN(disk.log_reserve, measure_file(log).extent + disk.free), disk);
    hold_store(reserve, reserve->store_bytes, disk);
}

static void release_past_end(int file) {
    file_size now = measure_file(file);
    if (now.extent - now.size > SLACK_BYTES && ftruncate(file, now.size))
        return; /* the disk is then as full as it was */
}

/* Without the log's index, no program has the store open and can be changing its size. */
static bool is_stopped(const char *path) {
    char real[PATH_MAX], index[PATH_MAX + sizeof "-shm"];
    if (!realpath(path, real))
        return false;
    snprintf(index, sizeof index, "%s-shm", real);
    struct stat about;
    return stat(index, &about) || about.st_size < INDEX_STEP_BYTES;
}

void reserve_release_stopped(const char *path, bool refused) {
    struct statvfs disk;
    bool full = refused || (!statvfs(path, &disk) && disk.f_bavail * disk.f_frsize < SLACK_BYTES);
    int file = full && is_stopped(path) ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file >= 0) {
        release_past_end(file);
        close(file);
    }
}

/* Only a checkpoint changes the file's size, and none can while the log is empty and locked. */
static status take_over_from_stopped(const reserve *reserve, error *cause) {
    database *writer = reserve->wal->writer;
    TRY(database_run(writer, "begin_write", NO_CELLS, cause));
    if (!wal_file_used_bytes(writer))
        release_past_end(reserve->file);
    refill(reserve);
    return database_run(writer, "rollback", NO_CELLS, cause);
}

status reserve_start(reserve *reserve, wal *wal, int64_t store_bytes, error *error) {
    const char *path = sqlite3_db_filename(database_handle(wal->writer), "main");
    char index[PATH_MAX + sizeof "-shm"];
    snprintf(index, sizeof index, "%s-shm", path);
    *reserve = (struct reserve){wal, open(path, O_RDWR | O_CLOEXEC),
                                open(index, O_RDWR | O_CLOEXEC), store_bytes};
    if (reserve->file < 0 || reserve->index < 0)
        return FAIL(error, STATUS_FAILED, "storage_failed", "can't open it: %s", strerror(errno));
    return take_over_from_stopped(reserve, error);
}

/* Closing the descriptors any sooner would drop SQLite's locks. */
void reserve_stop(reserve *reserve) {
    if (!reserve->wal)
        return;
    close(reserve->index); /* first, so that its blocks are free */
    disk_size disk = measure_disk(reserve);
    file_size now = measure_file(reserve->file);
    int64_t wanted = MAX(disk.log_reserve / STOPPED_PARTS, LOG_LEAST_BYTES);
    hold(reserve->file, MIN(now.size + wanted, now.extent + disk.free), disk);
    close(reserve->file);
}

/* Whether the log had better not grow. A quota shows only when it is tried. */
static bool is_tight(const reserve *reserve, disk_size disk, bool try_quota) {
    file_size log = measure_file(log_of(reserve));
    return disk.free < log.extent + disk.log_reserve ||
           (try_quota && !hold(log_of(reserve), log.size + SLACK_BYTES, disk));
}

static bool log_is_oversized(const reserve *reserve, disk_size disk) {
    return measure_file(log_of(reserve)).extent > disk.log_reserve + SLACK_BYTES;
}

static bool is_scarce(disk_size disk) {
    return disk.free < 2 * WAL_BOUND_BYTES;
}

bool reserve_is_ample(const reserve *reserve) {
    struct statvfs disk;
    struct rlimit size;
    return !fstatvfs(reserve->file, &disk) && !is_scarce((disk_size){free_bytes_of(&disk)}) &&
           !getrlimit(RLIMIT_FSIZE, &size) && size.rlim_cur == RLIM_INFINITY;
}

void reserve_make_room(reserve *reserve, bool freeing) {
    disk_size disk = measure_disk(reserve);
    reserve->scarce = is_scarce(disk);
    bool pressed = freeing || reserve->ran_out;
    if (!is_tight(reserve, disk, pressed))
        return;
    bool oversized = log_is_oversized(reserve, disk);
    if (pressed || oversized || wal_file_used_bytes(reserve->wal->writer) > disk.log_reserve / 2) {
        wal_fold_firmly(reserve->wal, oversized);
        refill(reserve);
    }
}

bool reserve_fold_log(reserve *reserve) {
    disk_size disk = measure_disk(reserve);
    bool folded =
        wal_fold(reserve->wal, !is_tight(reserve, disk, false) || log_is_oversized(reserve, disk));
    refill(reserve);
    return folded;
}

status reserve_cover(reserve *reserve, int64_t store_bytes, error *error) {
    if (store_bytes <= reserve->store_bytes)
        return STATUS_OK;
    disk_size disk = measure_disk(reserve);
    return hold(log_of(reserve), disk.log_reserve, disk) && hold_store(reserve, store_bytes, disk)
               ? STATUS_OK
               : FAIL(error, STATUS_NO_SPACE, "out_of_space", "the store's disk is full");
}

/* What the store could still grow by. Folding the log doesn't change it. */
static int64_t room_bytes(const reserve *reserve, disk_size disk) {
    return disk.free + measure_file(reserve->file).extent - reserve->store_bytes +
           measure_file(log_of(reserve)).extent - disk.log_reserve;
}

void reserve_note_outcome(reserve *reserve, status outcome, int64_t store_bytes) {
    reserve->ran_out = outcome == STATUS_NO_SPACE;
    if (!outcome) {
        reserve->store_bytes = store_bytes;
        refill(reserve);
    } else if (reserve->ran_out) {
        disk_size disk = measure_disk(reserve);
        reserve->shortage.stands = is_tight(reserve, disk, false);
        reserve->shortage.room_bytes = room_bytes(reserve, disk);
        reserve->shortage.store_bytes = reserve->store_bytes;
    }
}

/* A small write may fit where a tick didn't. So a shortage ends only once there is more room, or
 * the store is seen to be growing all the same. */
bool reserve_is_short(reserve *reserve) {
    return reserve->shortage.stands =
               reserve->shortage.stands &&
               reserve->store_bytes < reserve->shortage.store_bytes + RELIEF_BYTES &&
               room_bytes(reserve, measure_disk(reserve)) <
                   reserve->shortage.room_bytes + RELIEF_BYTES;
}
