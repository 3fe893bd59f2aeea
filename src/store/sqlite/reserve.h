/* Room on the disk that a store keeps, so that history can be deleted when the disk is full. Only
 * whoever has the writer's turn may call these. */
#pragma once

#include "store/sqlite/wal.h"

typedef struct reserve {
    wal *wal;            /* NULL until it is started */
    int file, index;     /* the store's, and the log's index */
    int64_t store_bytes; /* as of the last commit, wherever its pages are */
    bool ran_out;        /* the last transaction lacked space */
    bool scarce;         /* as this one began, the disk hadn't room for a long one twice over */
    struct {
        bool stands;
        int64_t room_bytes, store_bytes;
    } shortage; /* how things stood when a full disk last refused a transaction */
} reserve;

/* Before a writer opens a store: if its disk is full, or has `refused` to open it, frees the room
 * that it kept when it stopped. This process must have no connection to it. */
void reserve_release_stopped(const char *path, bool refused);

status reserve_start(reserve *reserve, wal *wal, int64_t store_bytes, error *error);
/* Call once every connection is closed. It leaves some room with the stopped store. */
void reserve_stop(reserve *reserve);

/* Before a transaction. One that is `freeing` gets all of the reserve. */
void reserve_make_room(reserve *reserve, bool freeing);
/* Before the commit of one that isn't freeing. STATUS_NO_SPACE if the store can't grow so far. */
status reserve_cover(reserve *reserve, int64_t store_bytes, error *error);
/* After either. `store_bytes` counts only if it was committed. */
void reserve_note_outcome(reserve *reserve, status outcome, int64_t store_bytes);

/* Any thread may call this. Whether there is so much room that a write is sure to fit later. */
bool reserve_is_ample(const reserve *reserve);

/* As store_fold_log. False if a reader was in the way. */
bool reserve_fold_log(reserve *reserve);
/* Whether the disk refused a transaction, and would still. */
bool reserve_is_short(reserve *reserve);
