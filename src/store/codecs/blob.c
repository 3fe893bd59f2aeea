#include "store/codecs/blob.h"

#include "base/hash.h"

#include <zstd.h>
#include <zstd_errors.h>

enum {
    CONTENT_MAX = UINT32_MAX / 2, /* all that a buffer holds, so whatever was packed unpacks */
    SEAL_BYTES = 4,
};

static void make_seal(bytes content, uint8_t seal[SEAL_BYTES]) {
    uint64_t hash = hash_bytes(content.data, content.size, 0);
    for (int i = 0; i < SEAL_BYTES; i++)
        seal[i] = (uint8_t)(hash >> 8 * i);
}

void blob_seal(buffer *content) {
    uint8_t seal[SEAL_BYTES];
    make_seal(buffer_bytes(content), seal);
    put_raw(content, seal, sizeof seal);
}

bool blob_unseal(bytes *blob) {
    bytes whole = *blob;
    uint8_t seal[SEAL_BYTES];
    blob->size = 0;
    if (whole.size < SEAL_BYTES)
        return false;
    size_t size = whole.size - SEAL_BYTES;
    make_seal((bytes){whole.data, size}, seal);
    bool sound = memcmp(seal, whole.data + size, SEAL_BYTES) == 0;
    blob->size = sound ? size : 0;
    return sound;
}

static status refuse_seal(const char *what, error *error) {
    return FAIL(error, STATUS_DAMAGED, "damaged", "%s is damaged: its checksum is wrong", what);
}

status blob_decode(cell data, const char *what, shape_home home, const shape *shape, void *out,
                   error *error) {
    bytes stored = cell_bytes(data);
    return blob_unseal(&stored) ? shape_decode_all(stored, home, shape, out, error)
                                : refuse_seal(what, error);
}

size_t blob_checked(size_t zstd_result) {
    if (ZSTD_getErrorCode(zstd_result) == ZSTD_error_memory_allocation)
        memory_checked(NULL);
    return zstd_result;
}

void blob_pack(packer *packer, bytes content, buffer *out) {
    if (!packer->context) {
        packer->context = memory_checked(ZSTD_createCCtx());
        ZSTD_CCtx_setParameter(packer->context, ZSTD_c_compressionLevel, 1);
        ZSTD_CCtx_setParameter(packer->context, ZSTD_c_checksumFlag, 1);
    }
    size_t room = ZSTD_compressBound(content.size);
    array_reserve(*out, out->count + room);
    size_t size =
        ZSTD_compress2(packer->context, out->items + out->count, room, content.data, content.size);
    if (ZSTD_isError(size)) /* with room enough, only memory can run out */
        memory_checked(NULL);
    out->count += (uint32_t)size;
}

void packer_free(packer *packer) {
    ZSTD_freeCCtx(packer->context);
    packer->context = NULL;
}

bool blob_unpack(bytes frame, buffer *out) {
    unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);
    out->count = 0;
    if (size > CONTENT_MAX) /* as its codes for "unknown" and "error" are */
        return false;
    array_reserve(*out, size);
    if (blob_checked(ZSTD_decompress(out->items, size, frame.data, frame.size)) != size)
        return false;
    out->count = (uint32_t)size;
    return true;
}

status blob_read(const char *codec, cell data, const char *what, buffer *out, error *error) {
    out->count = 0;
    bytes stored = cell_bytes(data);
    if (text_equal(codec, CODEC_RAW)) {
        if (!blob_unseal(&stored))
            return refuse_seal(what, error);
        put_raw(out, stored.data, stored.size);
    } else if (!text_equal(codec, CODEC_ZSTD) || !blob_unpack(stored, out)) {
        return FAIL(error, STATUS_DAMAGED, "damaged", "%s is damaged: it doesn't decompress", what);
    }
    return STATUS_OK;
}
