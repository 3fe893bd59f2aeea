#include "history/findings/finding_watch.h"

enum {
    LOOKS = 6 /* in the time of the threshold */
};

void finding_watch_add(finding_watch *watch, const void *suspect, size_t size) {
    array_push(watch->suspects, arena_copy(&watch->arena, suspect, 1, size));
}

void finding_watch_free(finding_watch *watch) {
    arena_free(&watch->arena);
    array_free(watch->suspects);
    array_free(watch->running);
    array_free(watch->tracks);
    array_free(watch->present);
}

const track *finding_watch_track(const finding_watch *watch, const name *id) {
    return id && id->number < watch->tracks.count ? watch->tracks.items[id->number] : NULL;
}

static status look(finding_watch *watch, track_reader *reader, int64_t tick, error *error) {
    const names *known = &watch->search->names;
    track_list all;
    TRY(track_reader_get(reader, tick, &all, error));
    while (watch->present.count)
        watch->tracks.items[watch->present.items[--watch->present.count]] = NULL;
    array_resize(watch->tracks, known->all.count);
    EACH (actor, all) {
        const name *id = names_find(known, actor->id);
        if (id) {
            watch->tracks.items[id->number] = actor;
            array_push(watch->present, id->number);
        }
    }
    EACH (suspect, watch->running)
        watch->look(watch, *suspect, tick);
    return STATUS_OK;
}

static void drop_ended(finding_watch *watch, int64_t tick) {
    uint32_t kept = 0;
    EACH (each, watch->running) {
        finding_suspect *suspect = *each;
        if (suspect->end_tick >= tick) {
            watch->running.items[kept++] = suspect;
        } else {
            suspect->stretch.end_tick = suspect->end_tick;
            watch->end(watch, suspect);
        }
    }
    watch->running.count = kept;
}

/* The ticks looked at don't depend on the suspects, so a filter changes no row. */
status finding_watch_run(finding_watch *watch, error *error) {
    finding_search *search = watch->search;
    track_reader reader = {search->db, search->world};
    status status = STATUS_OK;
    uint32_t next = 0;
    for (int64_t tick = search->first_tick; !status && tick <= search->last_tick;
         tick = finding_tick_after(search, tick, watch->shortest_us / LOOKS)) {
        for (; next < watch->suspects.count &&
               watch->suspects.items[next]->stretch.start_tick <= tick;
             next++)
            array_push(watch->running, watch->suspects.items[next]);
        drop_ended(watch, tick);
        if (watch->running.count)
            status = look(watch, &reader, tick, error);
    }
    drop_ended(watch, INT64_MAX);
    track_reader_free(&reader);
    return status;
}
