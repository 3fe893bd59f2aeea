#include "cli/pruned_notes.h"

#include "history/common/wall_time.h"
#include "history/lists/pruned.h"
#include "os/log.h"
#include "store/worlds/catalogue.h"

#include <inttypes.h>

enum {
    NOTES_MAX = 10
};

static status find_cuts(const arguments *given, database *db, json_t **out, error *error) {
    list_query query;
    list_query_start(&query, list_find("events"));
    query.world = MAX(given->numbers[FLAG_WORLD], 0);
    query.session_id = MAX(given->numbers[FLAG_SESSION], 0);
    query.from = MAX(given->numbers[FLAG_FROM], 0);
    if (given->texts[FLAG_SINCE])
        TRY(wall_time_parse(db, given->texts[FLAG_SINCE], &query.since_ms, error));
    if (given->texts[FLAG_AT])
        TRY(wall_time_parse(db, given->texts[FLAG_AT], &query.at_ms, error));
    return pruned_ahead(db, &query, out, error);
}

static void note(const json_t *cut) {
    int64_t world = json_integer_at(cut, "world_id"), tick = json_integer_at(cut, "first_tick");
    const char *cause = json_text_at(cut, "pruned_by");
    if (cause)
        log_line("note: world %" PRId64 " has no ticks before %" PRId64
                 "; it was pruned by %s, at %s",
                 world, tick, catalogue_cause_words(cause), json_text_at(cut, "pruned_at"));
    else
        log_line("note: world %" PRId64 " has no ticks before %" PRId64
                 "; it is a fork, a clip or a tape",
                 world, tick);
}

void cli_note_pruned(const arguments *given, database *db) {
    json_t *cuts = NULL;
    if (find_cuts(given, db, &cuts, &(error){0}))
        return;
    size_t count = json_array_size(cuts);
    for (size_t i = 0; i < MIN(count, (size_t)NOTES_MAX); i++)
        note(json_array_get(cuts, i));
    if (count > NOTES_MAX)
        log_line("note: %zu more worlds have a first_tick past 0", count - NOTES_MAX);
    json_decref(cuts);
}
