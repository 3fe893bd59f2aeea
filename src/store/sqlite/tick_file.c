/* A record is a header and its content, padded with zeros. The header's numbers are little-endian.
 *
 * The kernel's cache writes whole pages, or larger pieces still, for a record that is often a tenth
 * of one. So a file that is synced for each record is written directly. */
#define _GNU_SOURCE /* NOLINT: for O_DIRECT and statx */
#include "store/sqlite/tick_file.h"

#include "base/hash.h"
#include "os/side_file.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>

enum {
    SECTOR_BYTES = 512,
    PAGE_BYTES = 4096,
    MAGIC = 0x314b544d, /* "MTK1" */
};

typedef struct {
    uint64_t checksum; /* of all that follows, but the padding */
    uint32_t magic, content_bytes;
    uint64_t world, serial;
} record_header;

char *tick_file_path(const char *store_path) {
    size_t size = strlen(store_path) + sizeof TICK_FILE_ENDING;
    char *path = memory_take(size, 1);
    snprintf(path, size, "%s" TICK_FILE_ENDING, store_path);
    return path;
}

static void go_direct(tick_file *file) {
#ifdef STATX_DIOALIGN
    struct statx about;
    if (!statx(file->descriptor, "", AT_EMPTY_PATH, STATX_DIOALIGN, &about) &&
        about.stx_mask & STATX_DIOALIGN && about.stx_dio_offset_align &&
        MAX(about.stx_dio_offset_align, about.stx_dio_mem_align) <= PAGE_BYTES &&
        !fcntl(file->descriptor, F_SETFL, O_DIRECT))
        file->block_bytes = MAX(about.stx_dio_offset_align, (uint32_t)SECTOR_BYTES);
#else
    (void)file;
#endif
}

bool tick_file_create(const char *store_path, bool direct, tick_file *out) {
    struct stat about;
    char *path = tick_file_path(store_path);
    *out =
        (tick_file){stat(store_path, &about) ? -1 : side_file_create(path, &about), SECTOR_BYTES};
    free(path);
    if (out->descriptor >= 0 && direct)
        go_direct(out);
    return out->descriptor >= 0;
}

size_t tick_file_measure(tick_file file, bytes content) {
    size_t blocks = (sizeof(record_header) + content.size - 1) / file.block_bytes + 1;
    return blocks * file.block_bytes;
}

static uint64_t checksum_of(const uint8_t *record, size_t content_bytes, size_t offset) {
    size_t skipped = offsetof(record_header, magic);
    return hash_bytes(record + skipped, sizeof(record_header) - skipped + content_bytes, offset);
}

bool tick_file_write(tick_file file, size_t offset, tick_record record) {
    size_t size = tick_file_measure(file, record.content);
    uint8_t *memory = memory_take(size + PAGE_BYTES, 1);
    uint8_t *aligned = memory + -(uintptr_t)memory % PAGE_BYTES;
    record_header header = {0, htole32(MAGIC), htole32((uint32_t)record.content.size),
                            htole64((uint64_t)record.world), htole64(record.serial)};
    memcpy(aligned, &header, sizeof header);
    memcpy(aligned + sizeof header, record.content.data, record.content.size);
    header.checksum = htole64(checksum_of(aligned, record.content.size, offset));
    memcpy(aligned, &header, sizeof header);
    bool written = pwrite(file.descriptor, aligned, size, (off_t)offset) == (ssize_t)size;
    free(memory);
    return written;
}

static void find_records(tick_file_content *content, size_t size) {
    for (size_t at = 0; at + sizeof(record_header) <= size; at += SECTOR_BYTES) {
        record_header header;
        memcpy(&header, content->data + at, sizeof header);
        bytes body = {content->data + at + sizeof header, le32toh(header.content_bytes)};
        if (le32toh(header.magic) != MAGIC || body.size > size - at - sizeof header ||
            le64toh(header.checksum) != checksum_of(content->data + at, body.size, at))
            continue;
        array_push(content->records,
                   (tick_record){(int64_t)le64toh(header.world), le64toh(header.serial), body});
        at += body.size / SECTOR_BYTES * SECTOR_BYTES;
    }
    tick_records_sort(content->records.items, content->records.count);
}

static bool read_records(int file, tick_file_content *out) {
    struct stat about;
    if (fstat(file, &about))
        return false;
    if (!S_ISREG(about.st_mode) || !about.st_size)
        return true;
    size_t size = (size_t)MIN(about.st_size, (off_t)TICK_FILE_BYTES), done = 0;
    out->data = memory_resize(NULL, size, 1);
    ssize_t got = 0;
    while (done < size && (got = pread(file, out->data + done, size - done, (off_t)done)) > 0)
        done += (size_t)got;
    if (got >= 0)
        find_records(out, done);
    return got >= 0;
}

status tick_file_read(const char *store_path, tick_file_content *out, error *error) {
    char *path = tick_file_path(store_path);
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    out->exists = file >= 0;
    bool fine = out->exists ? read_records(file, out) : errno == ENOENT || errno == ENAMETOOLONG;
    status status = fine ? STATUS_OK
                         : FAIL(error, STATUS_FAILED, "storage_failed", "can't read %s: %s", path,
                                strerror(errno));
    if (out->exists)
        close(file);
    free(path);
    return status;
}

void tick_file_content_free(tick_file_content *content) {
    free(content->data);
    array_free(content->records);
}

static int compare_records(const void *left, const void *right) {
    const tick_record *a = left, *b = right;
    return a->world != b->world ? (a->world > b->world) - (a->world < b->world)
                                : (a->serial > b->serial) - (a->serial < b->serial);
}

void tick_records_sort(tick_record *records, uint32_t count) {
    if (count)
        qsort(records, count, sizeof *records, compare_records);
}

tick_records tick_records_take_world(tick_records *rest) {
    tick_records taken = {rest->items};
    while (taken.count < rest->count && rest->items[taken.count].world == rest->items->world)
        taken.count++;
    *rest = (tick_records){rest->items + taken.count, rest->count - taken.count};
    return taken;
}
