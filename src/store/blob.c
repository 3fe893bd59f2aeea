#include "store/blob.h"

#include <zstd.h>

enum {
    CONTENT_MAX = UINT32_MAX / 2
}; /* all that a buffer holds, so whatever was packed unpacks */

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
    if (ZSTD_decompress(out->items, size, frame.data, frame.size) != size)
        return false;
    out->count = (uint32_t)size;
    return true;
}

status blob_read(const char *codec, cell data, const char *what, buffer *out, error *error) {
    out->count = 0;
    if (text_equal(codec, CODEC_RAW))
        put_raw(out, cell_bytes(data).data, cell_bytes(data).size);
    else if (!text_equal(codec, CODEC_ZSTD) || !blob_unpack(cell_bytes(data), out))
        return FAIL(error, STATUS_DAMAGED, "damaged", "%s is damaged: it doesn't decompress", what);
    return STATUS_OK;
}
