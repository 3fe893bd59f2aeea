/* Places in SQLite's own files, as its file format fixes them. */
#pragma once

enum {
    WAL_FLAGS_OFFSET = 18,   /* in a database's header */
    FRAME_HEADER_BYTES = 24, /* before each page of the write-ahead log */
    CHECKPOINT_LOCK = 1,     /* among the locks of the -shm file */
};
