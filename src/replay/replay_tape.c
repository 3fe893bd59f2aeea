#include "replay/replay_tape.h"

#include "base/hash.h"
#include "engine/state/state.h"
#include "replay/difference.h"
#include "tape/tape_play.h"

#include <inttypes.h>

typedef struct {
    tape_file tape;
    world *world;
    uint32_t names; /* see world_shed_names */
    comparison comparison;
} tape_replayer;

static status compare(tape_replayer *replayer, tape_record_kind kind, tape_entry entry,
                      error *error) {
    world_shed_names(&replayer->world, &replayer->names);
    status status = kind == TAPE_TICK ? tape_play_tick(replayer->world, entry, error)
                                      : tape_play_stretch(replayer->world, entry, error);
    if (!status || !text_equal(error->code, TAPE_DIVERGED))
        return status;
    uint64_t replayed = replayer->world->hash;
    if (kind == TAPE_STRETCH) {
        buffer snapshot = {0};
        world_snapshot(replayer->world, &snapshot);
        entry.hash = hash_bytes(entry.content.data, entry.content.size, 0);
        replayed = hash_bytes(snapshot.items, snapshot.count, 0);
        array_free(snapshot);
    }
    comparison_note(&replayer->comparison,
                    (difference){entry.tick, 0, kind == TAPE_TICK ? "hash" : "checkpoint", "hash",
                                 .recorded = json_hash(entry.hash),
                                 .replayed = json_hash(replayed)});
    return STATUS_OK;
}

static status play(tape_replayer *replayer, const replay_request *request, int64_t first,
                   int64_t last, error *error) {
    while (!replayer->comparison.first && (!replayer->world || replayer->world->tick < last)) {
        tape_record_kind kind;
        tape_entry entry;
        TRY(tape_file_next(&replayer->tape, &kind, &entry, error));
        if (!kind || kind == TAPE_END)
            return REFUSE(error, "unreadable", "the tape changed while it was being read");
        if (replayer->world)
            TRY(compare(replayer, kind, entry, error));
        else if (kind == TAPE_STRETCH)
            TRY(tape_play_first(&replayer->tape.reader.header, entry, request->extensions,
                                &replayer->world, error));
        if (request->progress && kind == TAPE_TICK)
            request->progress(request->context, entry.tick - first, last - first);
    }
    return STATUS_OK;
}

status replay_tape(FILE *file, tape_survey survey, const replay_request *request, json_t **out,
                   error *error) {
    int64_t to = request->to < 0 ? survey.to : MIN(request->to, survey.to);
    if (MAX(request->from, survey.from) > to)
        return REFUSE(error, "out_of_range",
                      "the range holds none of the tape's ticks, which are %" PRId64 " to %" PRId64,
                      survey.from, survey.to);
    tape_replayer replayer = {{file}};
    status status = play(&replayer, request, survey.from, to, error);
    json_t *divergence = replayer.comparison.first;
    if (!status || status == STATUS_UNAVAILABLE)
        *out = json_pack("{ss sn sI sI so sO? sb}", "verdict",
                         status       ? "unavailable"
                         : divergence ? "diverged"
                                      : "identical",
                         "world_id", "from", (json_int_t)survey.from, "to", (json_int_t)to, "hash",
                         status ? json_null() : json_hash(replayer.world->hash), "divergence",
                         divergence, "cut_short", survey.cut_short);
    if (status == STATUS_UNAVAILABLE)
        json_put(*out, "unavailable", json_text(error->message));
    json_decref(divergence);
    world_destroy(replayer.world);
    tape_file_free(&replayer.tape);
    return status == STATUS_UNAVAILABLE ? STATUS_OK : status;
}
