#include "format/compressed.h"

static const struct {
    const char *name, *signature;
} formats[] = {
    {"gzip", "\x1f\x8b"},    {"zstd", "\x28\xb5\x2f\xfd"}, {"deflate", "\x78\x01"},
    {"deflate", "\x78\x9c"}, {"deflate", "\x78\xda"},      {"xz", "\xfd\x37zXZ"},
    {"bzip2", "BZh"},        {"zip", "PK\x03\x04"},
};

status compressed_refuse(bytes start, error *error) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        size_t length = strlen(formats[i].signature);
        if (start.size >= length && memcmp(start.data, formats[i].signature, length) == 0)
            return REFUSE(error, "compressed", "it is compressed with %s; decompress it first",
                          formats[i].name);
    }
    return STATUS_OK;
}
