/* The `-ticks` file beside a store: records of posted ticks that SQLite may not have yet.
 *
 * Each record stands alone. It starts on a sector, and its checksum covers its place in the file.
 * So a reader takes every sound record that it finds, wherever that is, and a torn one hides no
 * other. Many are stale; it is for their content to show which. */
#pragma once

#include "base/codec.h"
#include "base/error.h"

#define TICK_FILE_ENDING "-ticks"

enum {
    TICK_FILE_BYTES = 8 << 20, /* at most */
};

typedef struct {
    int64_t world;
    uint64_t serial; /* which grows with each record of a file */
    bytes content;
} tick_record;
typedef LIST(const tick_record) tick_records;

typedef struct {
    int descriptor;     /* or -1 */
    size_t block_bytes; /* that records are padded to */
} tick_file;

/* The caller frees it. */
char *tick_file_path(const char *store_path);

/* With `direct`, writes go past the kernel's cache where they can. False if it can't be made. */
bool tick_file_create(const char *store_path, bool direct, tick_file *out);
/* The room that a record takes. */
size_t tick_file_measure(tick_file file, bytes content);
/* `offset` is a sum of such measures. Threads may write to different places at once. */
bool tick_file_write(tick_file file, size_t offset, tick_record record);

/* It starts as {0}. */
typedef struct {
    bool exists;
    uint8_t *data;
    ARRAY(tick_record) records; /* by world, and then by serial */
} tick_file_content;

/* Any process may read it, at any time. Free `*out` whatever the outcome. */
status tick_file_read(const char *store_path, tick_file_content *out, error *error);
void tick_file_content_free(tick_file_content *content);

void tick_records_sort(tick_record *records, uint32_t count);
/* Takes the first world's from sorted records. */
tick_records tick_records_take_world(tick_records *rest);
