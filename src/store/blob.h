/* Compression. Every frame carries a checksum, so damage is found and never misread. */
#pragma once

#include "base/error.h"
#include "store/cell.h"

#define CODEC_RAW "raw"
#define CODEC_ZSTD "zstd"

/* Keeps zstd's working memory between uses. It starts as {0}. */
typedef struct {
    struct ZSTD_CCtx_s *context;
} packer;

/* Appends one frame. */
void blob_pack(packer *packer, bytes content, buffer *out);
void packer_free(packer *packer);

/* Replaces `out` with a frame's content, and says whether the frame was sound. */
bool blob_unpack(bytes frame, buffer *out);
/* The same for a stored blob of either codec. `what` names it in the error. */
status blob_read(const char *codec, cell data, const char *what, buffer *out, error *error);
