#include "store/clips/tape_file.h"

#include <errno.h>

enum {
    BLOCK_BYTES = 64 << 10
};

void tape_file_free(tape_file *tape) {
    tape_reader_free(&tape->reader);
    array_free(tape->window);
    tape->used = 0;
}

static status refuse_unreadable(error *error) {
    return REFUSE(error, "unreadable", "%s", strerror(errno));
}

/* The window doubles for a large record, so that is looked at only a few times. */
static status read_more(tape_file *tape, bool *gained, error *error) {
    buffer *window = &tape->window;
    size_t kept = window->count - tape->used, wanted = MAX(kept, BLOCK_BYTES);
    array_reserve(*window, kept + wanted);
    memmove(window->items, window->items + tape->used, kept);
    size_t got = fread(window->items + kept, 1, wanted, tape->file);
    window->count = (uint32_t)(kept + got);
    tape->used = 0;
    *gained = got;
    return ferror(tape->file) ? refuse_unreadable(error) : STATUS_OK;
}

/* After a power cut, a file may have its length and not its last bytes. */
static bool ends_in_zeros(tape_file *tape) {
    for (bool more = true; more;) {
        for (; tape->used < tape->window.count; tape->used++)
            if (tape->window.items[tape->used])
                return false;
        if (read_more(tape, &more, &(error){0}))
            return false;
    }
    return true;
}

status tape_file_next(tape_file *tape, tape_record_kind *kind, tape_entry *entry, error *error) {
    for (bool more = true; more;) {
        array_reserve(tape->window, 1);
        bytes rest = {tape->window.items + tape->used, tape->window.count - tape->used};
        status status = tape_read(&tape->reader, &rest, kind, entry, error);
        tape->used = (uint32_t)(tape->window.count - rest.size);
        if (status && tape->reader.last && ends_in_zeros(tape))
            break;
        if (status || *kind)
            return status;
        TRY(read_more(tape, &more, error));
    }
    *kind = TAPE_NOTHING_YET;
    return STATUS_OK;
}

status tape_refuse_empty(error *error) {
    return REFUSE(error, "empty_tape",
                  "it has no ticks: it is a saved game, or a tape that ended as it began");
}

status tape_file_survey(FILE *file, tape_survey *out, error *error) {
    tape_file tape = {file};
    tape_record_kind kind;
    tape_entry entry;
    status status;
    *out = (tape_survey){-1};
    while (!(status = tape_file_next(&tape, &kind, &entry, error)) && kind) {
        if (kind != TAPE_TICK)
            continue;
        if (out->from < 0)
            out->from = entry.tick;
        if (entry.tick == out->from + 1)
            out->second_wall_ms = entry.wall_ms;
        out->to = entry.tick;
    }
    out->cut_short = tape.reader.last != TAPE_END;
    tape_file_free(&tape);
    TRY(status);
    if (out->from < 0)
        return out->cut_short
                   ? REFUSE(error, "empty_tape", "the tape is cut short before its first tick")
                   : tape_refuse_empty(error);
    return fseek(file, 0, SEEK_SET) ? refuse_unreadable(error) : STATUS_OK;
}
