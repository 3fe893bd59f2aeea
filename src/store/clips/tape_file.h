/* Reading a tape from a file, a record at a time, so that its length takes no memory. */
#pragma once

#include "tape/tape_reader.h"

#include <stdio.h>

/* Set `file`, which is borrowed and is read from where it stands, and leave the rest zero. */
typedef struct {
    FILE *file;
    tape_reader reader;
    buffer window;
    uint32_t used;
} tape_file;

void tape_file_free(tape_file *tape);

/* As tape_read. `*kind` is TAPE_NOTHING_YET once there are no more whole records. */
status tape_file_next(tape_file *tape, tape_record_kind *kind, tape_entry *entry, error *error);

typedef struct {
    int64_t from, to;       /* its ticks */
    bool cut_short;         /* it lacks its end, as after a crash */
    int64_t second_wall_ms; /* of its second tick, or 0 */
} tape_survey;

/* Checks every record of a whole file, without playing any, and rewinds it. A tape with no whole
 * tick is refused. */
status tape_file_survey(FILE *file, tape_survey *out, error *error);
status tape_refuse_empty(error *error);
