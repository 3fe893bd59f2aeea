/* Watching suspects on the tracks. All are looked at together, tick by tick, so each chunk of
 * tracks is read at most once. */
#pragma once

#include "history/findings/finding_search.h"
#include "store/codecs/track_reader.h"

/* What a detector's own record of a suspect begins with. */
typedef struct {
    episode stretch;  /* in which it has looked suspect; at first, from when it is to be watched */
    int64_t end_tick; /* after which it isn't */
} finding_suspect;

/* Set the first four, and leave the rest zero. */
typedef struct finding_watch {
    finding_search *search;
    int64_t shortest_us; /* of a stretch that matters; each is looked at several times */
    void (*look)(const struct finding_watch *watch, void *suspect, int64_t tick);
    /* Called last, with the stretch drawn out to the suspect's end. */
    void (*end)(const struct finding_watch *watch, void *suspect);
    arena arena;
    ARRAY(finding_suspect *) suspects, running;
    ARRAY(const track *) tracks; /* by the number of the id's name */
    ARRAY(uint32_t) present;     /* the numbers that have one */
} finding_watch;

/* Copies a suspect. They must come in start order. */
void finding_watch_add(finding_watch *watch, const void *suspect, size_t size);
status finding_watch_run(finding_watch *watch, error *error);
void finding_watch_free(finding_watch *watch);

/* During a look: the actor of that id, or NULL. */
const track *finding_watch_track(const finding_watch *watch, const name *id);
