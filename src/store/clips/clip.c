#include "store/clips/clip.h"

#include "format/compressed.h"
#include "store/clips/clip_check.h"
#include "store/clips/clip_copy.h"
#include "store/codecs/blob.h"
#include "store/sqlite/schema.h"
#include "store/sqlite/scratch.h"
#include "store/sqlite/sqlite_layout.h"

#include <errno.h>
#include <sys/stat.h>
#include <zstd.h>

enum {
    BLOCK_BYTES = 128 << 10,
    PACK_LEVEL = 7,
    /* In an SQLite file. */
    PAGE_SIZE_OFFSET = 16,
    PAGE_COUNT_OFFSET = 28,
    HEAD_BYTES = 32,
};

static const char sqlite_magic[] = "SQLite format 3";

struct clip {
    FILE *file;
    database *db;
    clip_range range;
    ZSTD_CCtx *packing;
    bool packed;
    uint8_t in[BLOCK_BYTES], out[BLOCK_BYTES];
};

status clip_refuse_size(error *error) {
    return FAIL(error, STATUS_TOO_LARGE, "too_large", "the limit is 2 GiB a clip, packed or not");
}

void clip_close(clip *clip) {
    if (!clip)
        return;
    database_close(clip->db);
    if (clip->file)
        fclose(clip->file);
    ZSTD_freeCCtx(clip->packing);
    free(clip);
}

database *clip_database(const clip *clip) {
    return clip->db;
}

clip_range clip_contents(const clip *clip) {
    return clip->range;
}

static status give(status status, clip *made, clip **out) {
    if (status)
        clip_close(made);
    else
        *out = made;
    return status;
}

static status measure(const clip *clip, int64_t *size, error *error) {
    struct stat about;
    if (fstat(fileno(clip->file), &about))
        return scratch_fail(error);
    *size = about.st_size;
    return *size > CLIP_MAX_BYTES ? clip_refuse_size(error) : STATUS_OK;
}

static status stay_within_limit(void *clip, error *error) {
    return measure(clip, &(int64_t){0}, error);
}

static status fill(clip *clip, database *source, error *error) {
    int64_t size = 0;
    TRY(scratch_open(&clip->file, &clip->db, error));
    TRY(database_run(clip->db, "prepare_scratch", NO_CELLS, error));
    TRY(database_run(clip->db, "begin_write", NO_CELLS, error));
    TRY(schema_migrate(clip->db, 0, error));
    clip_sink sink = {clip->db, clip->range.world, .pause = stay_within_limit, .context = clip};
    TRY(clip_copy(source, clip->range, &sink, error));
    TRY(database_run(clip->db, "commit", NO_CELLS, error));
    TRY(measure(clip, &size, error));
    clip->packing = memory_checked(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(clip->packing, ZSTD_c_compressionLevel, PACK_LEVEL);
    ZSTD_CCtx_setParameter(clip->packing, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setPledgedSrcSize(clip->packing, (unsigned long long)size);
    return STATUS_OK;
}

status clip_create(database *source, clip_range range, clip **out, error *error) {
    clip *made = NEW(clip);
    made->range = range;
    return give(fill(made, source, error), made, out);
}

status clip_pack(clip *clip, buffer *out, bool *ended, error *error) {
    if ((*ended = clip->packed))
        return STATUS_OK;
    ZSTD_inBuffer in = {clip->in, fread(clip->in, 1, BLOCK_BYTES, clip->file), 0};
    if (ferror(clip->file))
        return scratch_fail(error);
    clip->packed = in.size < BLOCK_BYTES;
    size_t left;
    do {
        ZSTD_outBuffer made = {clip->out, BLOCK_BYTES, 0};
        left = blob_checked(ZSTD_compressStream2(clip->packing, &made, &in,
                                                 clip->packed ? ZSTD_e_end : ZSTD_e_continue));
        if (ZSTD_isError(left))
            return FAIL(error, STATUS_FAILED, "storage_failed", "can't compress the clip: %s",
                        ZSTD_getErrorName(left));
        put_raw(out, clip->out, made.pos);
    } while (clip->packed ? left : in.pos < in.size);
    return STATUS_OK;
}

static bool starts_with(const void *data, size_t size, const void *start, size_t length) {
    return size >= length && memcmp(data, start, length) == 0;
}

static status check_start(ZSTD_inBuffer in, error *error) {
    static const uint8_t zstd_magic[] = {0x28, 0xb5, 0x2f, 0xfd};
    if (starts_with(in.src, in.size, sqlite_magic, sizeof sqlite_magic))
        return REFUSE(error, "foreign_clip", "it is an SQLite database, not a Muster clip");
    if (!starts_with(in.src, in.size, zstd_magic, sizeof zstd_magic)) {
        TRY(compressed_refuse((bytes){in.src, in.size}, error));
        return REFUSE(error, "foreign_clip", "it isn't a Muster clip or tape");
    }
    unsigned long long size = ZSTD_getFrameContentSize(in.src, in.size);
    return size > CLIP_MAX_BYTES && size < ZSTD_CONTENTSIZE_ERROR ? clip_refuse_size(error)
                                                                  : STATUS_OK;
}

typedef struct {
    ZSTD_DCtx *context;
    FILE *file;
    int64_t written, promised;
    bool whole; /* the frame has ended */
    uint8_t head[HEAD_BYTES];
} clip_unpacker;

/* A frame needn't state its size, but the database in it does. So a few bytes that would unpack to
 * gigabytes are refused at their start. */
static status count_unpacked(clip_unpacker *unpacker, const uint8_t *data, size_t size,
                             error *error) {
    if (unpacker->written < HEAD_BYTES)
        memcpy(unpacker->head + unpacker->written, data,
               MIN(size, (size_t)(HEAD_BYTES - unpacker->written)));
    if ((unpacker->written += (int64_t)size) < HEAD_BYTES)
        return STATUS_OK;
    const uint8_t *page = unpacker->head + PAGE_SIZE_OFFSET;
    int64_t pages = 0, page_bytes = page[0] << 8 | page[1] << 16; /* big-endian, but 1 is 65,536 */
    for (int at = PAGE_COUNT_OFFSET; at < HEAD_BYTES; at++)
        pages = pages << 8 | unpacker->head[at];
    if ((unpacker->promised = pages * page_bytes) > CLIP_MAX_BYTES)
        return clip_refuse_size(error);
    return unpacker->written > unpacker->promised
               ? REFUSE(error, "damaged_clip", "the clip is damaged: it is larger than it says")
               : STATUS_OK;
}

static status unpack_block(clip *clip, clip_unpacker *unpacker, ZSTD_inBuffer in, error *error) {
    for (bool more = true; more && !unpacker->whole;) {
        ZSTD_outBuffer made = {clip->out, BLOCK_BYTES, 0};
        size_t left = blob_checked(ZSTD_decompressStream(unpacker->context, &made, &in));
        if (ZSTD_isError(left))
            return REFUSE(error, "damaged_clip", "the clip is damaged: %s",
                          ZSTD_getErrorName(left));
        if (!unpacker->written &&
            memcmp(clip->out, sqlite_magic, MIN(made.pos, sizeof sqlite_magic)) != 0)
            return REFUSE(error, "foreign_clip", "it is compressed, but it isn't a Muster clip");
        TRY(count_unpacked(unpacker, clip->out, made.pos, error));
        if (fwrite(clip->out, 1, made.pos, unpacker->file) != made.pos)
            return scratch_fail(error);
        unpacker->whole = !left;
        more = in.pos < in.size || made.pos == made.size;
    }
    return in.pos < in.size
               ? REFUSE(error, "damaged_clip", "the clip is damaged: it has bytes after its end")
               : STATUS_OK;
}

static status unpack(clip *clip, clip_unpacker *unpacker, FILE *file, error *error) {
    for (int64_t taken = 0; !feof(file);) {
        ZSTD_inBuffer in = {clip->in, fread(clip->in, 1, BLOCK_BYTES, file), 0};
        if (ferror(file))
            return REFUSE(error, "unreadable", "%s", strerror(errno));
        if (!taken)
            TRY(check_start(in, error));
        if ((taken += (int64_t)in.size) > CLIP_MAX_BYTES)
            return clip_refuse_size(error);
        TRY(unpack_block(clip, unpacker, in, error));
    }
    if (!unpacker->whole || unpacker->written < unpacker->promised)
        return REFUSE(error, "damaged_clip", "the clip is damaged: it is cut short");
    /* Were it marked as having a write-ahead log, SQLite would make files beside it. */
    if (fseek(unpacker->file, WAL_FLAGS_OFFSET, SEEK_SET) ||
        fwrite("\1\1", 1, 2, unpacker->file) != 2 || fflush(unpacker->file))
        return scratch_fail(error);
    return STATUS_OK;
}

status clip_open(FILE *file, clip **out, error *error) {
    clip *opened = NEW(clip);
    clip_unpacker unpacker = {memory_checked(ZSTD_createDCtx())};
    database *given = NULL;
    status status = scratch_open(&unpacker.file, &given, error);
    if (!status)
        status = unpack(opened, &unpacker, file, error);
    if (!status)
        status = scratch_open(&opened->file, &opened->db, error);
    if (!status)
        status = clip_check_store(given, opened->db, &opened->range, error);
    database_close(given);
    if (unpacker.file)
        fclose(unpacker.file);
    ZSTD_freeDCtx(unpacker.context);
    return give(status, opened, out);
}
