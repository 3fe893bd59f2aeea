/* The `-undo` file, through which a writer keeps the database as it was for readers in other
 * processes. undo_writer.c is one side of it, and undo_reader.c the other.
 *
 * It holds numbered records, and means nothing once its writer and its readers have gone. All else
 * is told by locks on its bytes, which a reader can take with no right to write, which a full disk
 * can't refuse, and which end with their process. Nobody ever waits for one.
 *
 * - The writer locks the numbers from its first record's through the one that it will write next.
 * - A reader locks UNDO_READERS + that next number, as it was when the reader came. */
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#define UNDO_ENDING "-undo"
#define UNDO_READERS (INT64_C(1) << 60)

enum {
    UNDO_BLOCK_BYTES = 4096,
    UNDO_START_NUMBER = 1,
    UNDO_TOUCH_NUMBER = 2, /* while it is the next, the database holds what the writer found */
};

/* What any change to a file alters. */
typedef struct {
    int64_t size, changed_ns;
} file_stamp;

static inline file_stamp file_stamp_of(const struct stat *about) {
    return (file_stamp){about->st_size, (int64_t)((uint64_t)about->st_mtim.tv_sec * 1000000000 +
                                                  (uint64_t)about->st_mtim.tv_nsec)};
}

typedef enum {
    UNDO_START = 1,
    UNDO_TOUCH, /* the writer is about to change the database for the first time */
    UNDO_BEGIN, /* a reader has come, so each block is saved afresh before it next changes */
    UNDO_BLOCK,
    UNDO_END, /* the writer has closed the database */
} undo_kind;

typedef struct {
    int64_t kind;
    int64_t block;    /* of UNDO_BLOCK: its place in the database */
    file_stamp stamp; /* of UNDO_START and UNDO_END: the database as it was found, or left */
    int64_t number;   /* last, so that a record that still has it was read whole */
} undo_label;

typedef struct {
    uint8_t content[UNDO_BLOCK_BYTES];
    undo_label label;
} undo_record;

/* A `length` of 0 has no end. */
static inline struct flock undo_range(short type, int64_t start, int64_t length) {
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
}

/* The lock belongs to the descriptor, and not to the process. */
static inline bool undo_lock(int file, short type, int64_t start, int64_t length) {
    struct flock wanted = undo_range(type, start, length);
    return fcntl(file, F_OFD_SETLK, &wanted) == 0;
}
