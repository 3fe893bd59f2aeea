/* Saves what the writing connection is about to overwrite in the database's file, while a frozen
 * store (frozen_store.h) needs it. It never fails or waits: at worst, its readers fail. Only
 * whoever has the writer's turn may call these. */
#pragma once

#include "store/sqlite/database.h"

typedef struct undo_writer undo_writer;

/* The process must hold the writer's lock, and the connection must have used its log. Call it
 * before anything alters the file's time of change, even by allocating blocks. */
undo_writer *undo_writer_create(database *writer);
/* Call before each transaction. It frees what no reader needs, or the disk can't spare. */
void undo_writer_tend(undo_writer *undo);
/* Call after the connection is closed, and after the last such alteration. */
void undo_writer_destroy(undo_writer *undo);
