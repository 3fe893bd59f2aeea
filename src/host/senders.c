#include "host/senders.h"

#include <inttypes.h>

enum {
    UNWATCHED = -1,
    NO_SENDER = 0,
};

/* Random, so that no thread has the number of one before a restart. */
static int64_t this_sender(void) {
    static _Thread_local uint64_t number;
    while (!(number >> 1))
        sqlite3_randomness(sizeof number, &number);
    return (int64_t)(number >> 1);
}

static status set_sender(live *live, int64_t sender, error *error) {
    TRY(store_run(live->host->store, "set_world_sender",
                  CELLS(int_cell(live->id), int_cell(sender)), error));
    live->entry.sender = sender;
    live->committed = true;
    return STATUS_OK;
}

status senders_note_repeat(live *live, error *error) {
    world_entry known;
    TRY(live_read_entry(live, &known, error));
    if (known.tick > 0 || known.finished || known.clock_speed >= 0)
        return error_within(error,
                            FAIL(error, STATUS_CONFLICT, "uuid_in_use",
                                 "world %" PRId64 " has this uuid, and has been played to tick "
                                 "%" PRId64 "; give each game a new uuid, or none",
                                 live->id, known.tick),
                            "uuid");
    return known.sender == UNWATCHED ? set_sender(live, NO_SENDER, error) : STATUS_OK;
}

status senders_check(const live *live, error *error) {
    int64_t last = live->entry.sender;
    if (last == UNWATCHED || last == NO_SENDER || last == this_sender())
        return STATUS_OK;
    return FAIL(error, STATUS_CONFLICT, "uuid_shared",
                "world %" PRId64 " was created twice with its uuid, and another connection has "
                "played it; give each game a new uuid, or if there is only one game, number its "
                "ticks",
                live->id);
}

status senders_admit(live *live, bool numbered, error *error) {
    if (!numbered)
        TRY(senders_check(live, error));
    int64_t last = live->entry.sender;
    return last == UNWATCHED || last == this_sender() ? STATUS_OK
                                                      : set_sender(live, this_sender(), error);
}
