/* Every stored blob carries a checksum, so damage is found and never misread. It is either made of
 * zstd frames, which have their own, or is sealed: 32 bits of its hash follow its content. */
#pragma once

#include "schema/shape_codec.h"
#include "store/sqlite/cell.h"

#define CODEC_RAW "raw"
#define CODEC_ZSTD "zstd"

/* Keeps zstd's working memory between uses. It starts as {0}. */
typedef struct {
    struct ZSTD_CCtx_s *context;
} packer;

/* Passes on what a zstd function gave, unless it ran out of memory, which is no sign of damage. */
size_t blob_checked(size_t zstd_result);

/* Appends one frame. */
void blob_pack(packer *packer, bytes content, buffer *out);
void packer_free(packer *packer);

/* Appends the checksum of all that it holds. */
void blob_seal(buffer *content);
/* Takes the checksum off, and says whether it was right. If not, `*blob` is left empty. */
bool blob_unseal(bytes *blob);

/* Decodes a sealed value of a shape. `what` names it in the error. */
status blob_decode(cell data, const char *what, shape_home home, const shape *shape, void *out,
                   error *error);

/* Replaces `out` with a frame's content, and says whether the frame was sound. */
bool blob_unpack(bytes frame, buffer *out);
/* The same for a stored blob of either codec. `what` names it in the error. */
status blob_read(const char *codec, cell data, const char *what, buffer *out, error *error);
