/* Takes a tape's records from bytes that can't be trusted, and may come in pieces. */
#pragma once

#include "tape/tape.h"

/* It starts as {0}. */
typedef struct {
    int64_t offset;        /* how many bytes it has taken */
    tape_record_kind last; /* of the records so far */
    uint64_t header_chain, chain;
    int64_t tick, wall_ms; /* the last */
    input_coder *coder;
    buffer input;
    bool broke_off; /* its end says that the match went on */
    bool too_large; /* the tick that it refused */

    /* Once the header has been read. */
    tape_header header;
    arena arena;
    names names;
} tape_reader;

void tape_reader_free(tape_reader *reader);

/* Whether bytes begin as a tape does, though perhaps one that was mangled as text. */
bool tape_is_likely(bytes start);

/* Takes one record from the front of `*rest`, if it is whole. A stretch's or a tick's `*entry`
 * lasts until the next call, or `*rest`'s bytes go. What is wrong with a tape is STATUS_BAD_INPUT
 * or STATUS_TOO_LARGE; `*rest` then begins at the last byte of the record, as far as that can be
 * told. */
status tape_read(tape_reader *reader, bytes *rest, tape_record_kind *kind, tape_entry *entry,
                 error *error);

/* Its place, without the header, so that another process can carry on. */
void tape_reader_save(const tape_reader *reader, buffer *out);
bool tape_reader_load(tape_reader *reader, bytes saved);
