/* Posted ticks as records of the store's backlog (store/sqlite/backlog.h), and their way from there
 * into the journal. */
#pragma once

#include "store/sqlite/store.h"
#include "store/worlds/journal.h"

/* A record's place in one world's history, wherever its file is found. */
typedef struct {
    uint64_t uuid_hash, previous_hash; /* the second is the tick's before it */
    bool begins_epoch;
} posted_link;

status posted_hash_uuid(database *db, int64_t world, uint64_t *out, error *error);

/* As store_post. */
bool posted_add(store *store, int64_t world, posted_link link, const journal_entry *entry);
/* The store's backlog_applier. It passes over each record that isn't its world's next tick. */
status posted_apply(database *db, tick_records records, bool inherited, error *error);

/* database_open_frozen, with every acknowledged tick in its journal: those that only the `-ticks`
 * file has are added in memory. */
status posted_open_frozen(const char *path, frozen_format shown, database **out, error *error);
