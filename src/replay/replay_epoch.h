/* Replaying one epoch: from its checkpoint to the next, which it must be found to end in. */
#pragma once

#include "replay/difference.h"
#include "replay/replay.h"
#include "store/worlds/journal.h"

/* One thread's work. Set the members through `first_tick`, and leave the rest zero. */
typedef struct {
    const replay_request *request;
    comparison comparison;
    int64_t from, to;
    int64_t first_tick; /* before it, the record has a journal at most */
    int64_t tick;       /* the one being played */
    uint64_t hash;
    journal_reader journal;
    pair_reader pairs; /* and its tracks */
    buffer encoded;
} epoch_player;

/* `next` is INT64_MAX if no checkpoint follows. A difference or damage goes in `comparison`. */
status replay_epoch(epoch_player *player, int64_t checkpoint, int64_t next, error *error);
void epoch_player_free(epoch_player *player);
