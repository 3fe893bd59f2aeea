/* Reads a database's file as it was at one moment, whatever its writer does to it afterwards. Any
 * thread may call these. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct undo_reader undo_reader;

/* Marks the moment. `database` is borrowed until the reader is destroyed. Nothing is known to be
 * right until undo_reader_is_fresh has said so. */
undo_reader *undo_reader_create(int database, const char *database_path);
void undo_reader_destroy(undo_reader *reader);

/* Whether the file has stayed as it was at that moment. If not, begin again. */
bool undo_reader_is_fresh(undo_reader *reader);
int64_t undo_reader_size(const undo_reader *reader);

/* What is past the end is left as it was. It fails with errno set, or because the moment is lost.
 */
bool undo_reader_read(undo_reader *reader, uint8_t *out, size_t size, int64_t offset);
/* Whether the file has changed with nobody saving what it held. Every read then fails. */
bool undo_reader_is_lost(undo_reader *reader);
