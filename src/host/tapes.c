/* A game's tape keeps its reader's place in tape_rows, so that any piece finds all that it needs in
 * the store. The place is written after the ticks that it covers. If a crash comes between, the
 * game sends those again, and they are passed over. */
#include "host/tapes.h"

#include "host/tape_start.h"
#include "store/worlds/removal.h"
#include "tape/tape_play.h"

#include <inttypes.h>

enum {
    SLICE_TICKS = 64
};

static status take_entry(live *live, tape_record_kind kind, tape_entry entry, error *error) {
    if (kind != TAPE_TICK && kind != TAPE_STRETCH)
        return STATUS_OK;
    TRY(live_load_open(live, error));
    const world *world = live->world;
    if (entry.tick < world->tick)
        return STATUS_OK;
    if (kind == TAPE_STRETCH)
        return tape_play_stretch(world, entry, error);
    if (entry.tick == world->tick + 1)
        return live_play_taped(live, entry, error);
    return entry.tick == world->tick && entry.hash == world->hash
               ? STATUS_OK
               : FAIL(error, STATUS_CONFLICT, "tick_conflict",
                      "world %" PRId64 " has been given ticks that aren't the tape's", live->id);
}

/* Plays and commits up to `most` records. `*kind` is left as the last one's. */
static status take_entries(live *live, tape_file *tape, size_t most, tape_record_kind *kind,
                           error *cause) {
    tape_entry entry;
    status status = STATUS_OK;
    while (most-- && !(status = tape_file_next(tape, kind, &entry, cause)) && *kind &&
           !(status = take_entry(live, *kind, entry, cause)))
        continue;
    enum status committed = live_commit(live, status ? &(error){0} : cause);
    return status ? status : committed;
}

static status play_rest(host *host, int64_t world, tape_file *tape, tape_survey survey,
                        progress_report *progress, void *context, error *error) {
    for (tape_record_kind kind = TAPE_TICK; kind;) {
        if (progress &&
            !progress(context, tape->reader.tick - survey.from, survey.to - survey.from))
            return FAIL(error, STATUS_BUSY, "canceled", "the import was given up at tick %" PRId64,
                        tape->reader.tick);
        live *entered = host_enter(host, world);
        status status = take_entries(entered, tape, SLICE_TICKS, &kind, error);
        host_leave(entered);
        TRY(status);
    }
    TRY(host_finish(host, world, error));
    TRY(host_await_facts(host, world, error));
    time_stamp now = age_clock_stamp(&host->ages);
    return store_run(host->store, "end_tape_import",
                     CELLS(int_cell(world), int_cell(tape->reader.last != TAPE_END),
                           int_cell(now.wall_ms), int_cell(now.skew_ms),
                           int_cell(tape->reader.broke_off)),
                     error);
}

status tapes_import(host *host, FILE *file, tape_survey survey, progress_report *progress,
                    void *context, int64_t *world, error *cause) {
    tape_file tape = {file};
    tape_opening opening = {0};
    status status = tape_read_opening(&tape, &opening, cause);
    if (!status && !opening.whole)
        status = REFUSE(cause, "unreadable", "the tape changed while it was being read");
    if (!opening.first.wall_ms) /* a game may time its ticks, and not its world's creation */
        opening.first.wall_ms = survey.second_wall_ms;
    if (!status)
        status = tape_start(host, &tape.reader, &opening, NULL, world, cause);
    array_free(opening.snapshot);
    if (!status && (status = play_rest(host, *world, &tape, survey, progress, context, cause))) {
        host_abandon_world(host, *world);
        removal_sweep(host->store, &(error){0}); /* not left to upkeep, as a command exits next */
    }
    tape_file_free(&tape);
    return status;
}

typedef struct {
    const char *uuid;
    int64_t offset;
    tape_file tape;
    bool opens;       /* it has the tape's beginning, through its first tick */
    uint64_t opening; /* the checksum as far as that */
    tape_receipt *receipt;
} tape_piece;

static status refuse_uuid(const tape_piece *piece, error *error) {
    return FAIL(error, STATUS_CONFLICT, "uuid_in_use",
                "world %" PRId64 " has this uuid, and isn't from this tape; give each tape its own",
                piece->receipt->world);
}

static status find_world(host *host, tape_piece *piece, error *error) {
    database *db;
    int64_t *world = &piece->receipt->world;
    TRY(store_borrow_reader(host->store, &db, error));
    status status = database_integer(db, "find_world", CELLS(text_cell(piece->uuid)), world, error);
    store_return_reader(host->store, db);
    TRY(status);
    if (piece->offset)
        return *world ? STATUS_OK
                      : FAIL(error, STATUS_NOT_FOUND, "unknown_tape",
                             "no world has this uuid: a tape must begin at offset 0, and its world "
                             "may since have been deleted");
    tape_opening opening = {0};
    status = tape_read_opening(&piece->tape, &opening, error);
    piece->opens = opening.whole;
    piece->opening = piece->tape.reader.chain;
    if (!status && piece->tape.reader.header.rules == RULES_1)
        status = REFUSE(error, "old_rules",
                        "the tape is of rules 1, which set no limit on a tick's cost, so it can't "
                        "be sent in pieces; import it whole");
    if (!status && piece->opens && !*world)
        status = tape_start(host, &piece->tape.reader, &opening, piece->uuid, world, error);
    array_free(opening.snapshot);
    return status;
}

static void note_place(tape_piece *piece) {
    const tape_reader *reader = &piece->tape.reader;
    *piece->receipt = (tape_receipt){piece->receipt->world, reader->offset, reader->tick,
                                     reader->last == TAPE_END};
}

static status load_place(live *live, tape_piece *piece, error *error) {
    database *db;
    TRY(store_borrow_reader(live->host->store, &db, error));
    rows found = database_rows(db, "get_tape_place", CELLS(int_cell(live->id)));
    tape_file_free(&piece->tape);
    bool fits = rows_next(&found) &&
                (!piece->opens || (uint64_t)rows_integer(&found, "opening") == piece->opening);
    bytes place = fits ? cell_bytes(rows_cell(&found, "place")) : (bytes){0};
    bool sound = fits && blob_unseal(&place) && tape_reader_load(&piece->tape.reader, place);
    status status = rows_end(&found, error);
    store_return_reader(live->host->store, db);
    TRY(status);
    if (!fits)
        return refuse_uuid(piece, error);
    if (!sound)
        return FAIL(error, STATUS_DAMAGED, "damaged",
                    "world %" PRId64 ": its place in its tape is damaged", live->id);
    note_place(piece);
    return STATUS_OK;
}

/* Goes to the first new byte. If the piece has those before it, they must be the last checksum. */
static status pass_known(tape_piece *piece, error *error) {
    const tape_reader *reader = &piece->tape.reader;
    int64_t known = reader->offset - piece->offset;
    if (known < 0)
        return FAIL(error, STATUS_CONFLICT, "tape_gap",
                    "the tape goes on from offset %" PRId64 ", and this piece begins at %" PRId64,
                    reader->offset, piece->offset);
    uint8_t check[TAPE_CHECK_BYTES];
    bool overlaps = known >= TAPE_CHECK_BYTES;
    if (fseeko(piece->tape.file, overlaps ? known - TAPE_CHECK_BYTES : known, SEEK_SET))
        return FAIL(error, STATUS_FAILED, "failed", "the piece can't be read again");
    return overlaps && fread(check, sizeof check, 1, piece->tape.file) &&
                   memcmp(check, &reader->chain, sizeof check) != 0
               ? refuse_uuid(piece, error)
               : STATUS_OK;
}

static status take_piece(live *live, tape_piece *piece, error *error) {
    tape_record_kind kind;
    TRY(load_place(live, piece, error));
    TRY(pass_known(piece, error));
    TRY(take_entries(live, &piece->tape, SIZE_MAX, &kind, error));
    if (piece->tape.reader.offset > piece->receipt->offset) {
        buffer place = {0};
        tape_place_make(&piece->tape.reader, &place);
        status status = store_run(live->host->store, "set_tape_place",
                                  CELLS(int_cell(live->id), blob_cell(buffer_bytes(&place)),
                                        int_cell(piece->tape.reader.broke_off)),
                                  error);
        array_free(place);
        TRY(status);
        note_place(piece);
    }
    return piece->receipt->ended ? live_finish(live, error) : live_load(live, error);
}

status tapes_add_piece(host *host, const char *uuid, int64_t offset, FILE *file, tape_receipt *out,
                       error *error) {
    tape_piece piece = {uuid, offset, {file}, .receipt = out};
    *out = (tape_receipt){0};
    status status = find_world(host, &piece, error);
    if (!status && out->world) {
        live *entered = host_enter(host, out->world);
        status = take_piece(entered, &piece, error);
        host_leave(entered);
        if (status == STATUS_BAD_INPUT || status == STATUS_CONFLICT || status == STATUS_TOO_LARGE)
            host_note_refusal(host, out->world, error);
    }
    tape_file_free(&piece.tape);
    return status;
}
