/* stuck_command: long executions are suspects, and the tracks say whether anything came of them.
 * All suspects are looked at together, tick by tick, so each chunk of tracks is read at most once.
 */
#include "base/hash.h"
#include "history/finding_search.h"
#include "history/history.h"
#include "store/track_reader.h"

enum {
    LOOKS = 6 /* in the time of the threshold */
};

typedef struct {
    episode still;    /* the stretch in which nothing has changed */
    int64_t end_tick; /* of the execution */
    bool seen, may_hold;
    point location; /* if it may hold: where, */
    double range;   /* and how near will do */
    uint64_t fingerprint;
} suspect;

typedef struct {
    finding_search *search;
    int64_t shortest_us;
    json_t *scenario;
    finding_table commands;
    ARRAY(suspect) suspects; /* in start order */
    ARRAY(uint32_t) running;
    ARRAY(const track *) tracks; /* by the number of the id's name */
} watch;

/* Whether standing still is what an executor is for. */
static bool stands_by_design(const json_t *execution) {
    const char *type = json_text_at(execution, "type");
    const json_t *steps = json_object_get(execution, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (stands_by_design(json_array_get(steps, i)))
            return true;
    return text_equal(type, "hold") || text_equal(type, "follow") || text_equal(type, "wait");
}

static bool is_external(const json_t *execution) {
    const char *type = json_text_at(execution, "type");
    return !type || text_equal(type, "external");
}

static status ever_succeeds(watch *job, const name *command, bool *out, error *error) {
    struct outcome {
        bool known;
        int64_t succeeded;
    } *outcome = RECORD_OF(&job->commands, struct outcome, name_key(command));
    if (!outcome->known)
        TRY(database_integer(job->search->db, "finding_any_success",
                             CELLS(int_cell(job->search->world), name_cell(command),
                                   int_cell(job->search->first_tick)),
                             &outcome->succeeded, error));
    outcome->known = true;
    *out = outcome->succeeded;
    return STATUS_OK;
}

static status add_suspect(watch *job, const rows *found, error *error) {
    finding_search *search = job->search;
    suspect added = {{FINDING_STUCK_COMMAND, finding_session_of(search, rows_integer(found, 0)),
                      .count = 1, .start_tick = MAX(rows_integer(found, 4), search->first_tick)},
                     finding_end(search, found, 5)};
    episode *still = &added.still;
    if (finding_time_us(search, still->start_tick, added.end_tick) < job->shortest_us ||
        !finding_session_wanted(search, still->session))
        return STATUS_OK;
    still->unit = finding_name(search, found, 1);
    still->target = finding_name(search, found, 2);
    still->command = finding_name(search, found, 3);
    still->variety[0] = name_key(still->command);
    if (!job->scenario)
        TRY(history_scenario(search->db, search->world, &job->scenario, error));
    const json_t *definition =
        json_object_get(json_object_get(job->scenario, "commands"), still->command->text);
    const json_t *variants = json_object_get(definition, "variants");
    if (json_array_size(variants))
        definition = json_array_get(variants, (size_t)rows_integer(found, 6));
    if (stands_by_design(json_object_get(definition, "execution")) ||
        text_equal(json_text_at(definition, "target"), "passive"))
        return STATUS_OK;
    /* The recorded game never heard of a command that a fork started. */
    if (rows_integer(found, 4) >= search->fork_tick &&
        is_external(json_object_get(definition, "execution")))
        return STATUS_OK;
    /* The game's own way of holding a place looks like a walk, except that it never succeeds. */
    if (!still->target && rows_cell(found, 7).kind) {
        bool succeeds;
        TRY(ever_succeeds(job, still->command, &succeeds, error));
        const json_t *settings = json_object_get(job->scenario, "settings");
        double metre = json_number_value(json_object_get(settings, "units_per_metre"));
        double range = json_number_value(json_object_get(definition, "required_range"));
        added.may_hold = !succeeds;
        added.range = (range + (metre > 0 ? metre : 1)) * LENGTH_SCALE;
        added.location = (point){(int32_t)rows_integer(found, 7), (int32_t)rows_integer(found, 8),
                                 (int32_t)rows_integer(found, 9)};
    }
    array_push(job->suspects, added);
    return STATUS_OK;
}

static void end_stillness(const watch *job, const suspect *watched) {
    episode still = watched->still;
    if (!watched->seen ||
        finding_time_us(job->search, still.start_tick, still.end_tick) < job->shortest_us)
        return;
    still.harm = finding_seconds(job->search, still.start_tick, still.end_tick);
    finding_report(job->search, still, "%s ran %s%s%s for %.1f s with nothing to show for it",
                   still.unit->text, still.command->text, still.target ? " on " : "",
                   still.target ? still.target->text : "", still.harm);
}

static const track *track_of(const watch *job, const name *id) {
    return id && id->number < job->tracks.count ? job->tracks.items[id->number] : NULL;
}

static void look_at(const watch *job, suspect *watched, int64_t tick) {
    const track *unit = track_of(job, watched->still.unit),
                *target = track_of(job, watched->still.target);
    if (!unit)
        return;
    point at = unit->position;
    uint64_t fingerprint = hash_integers((const int32_t[]){at.x, at.y, at.z}, 3, 0);
    if (target)
        EACH (attribute, target->attributes)
            fingerprint = hash_add(fingerprint, (uint64_t)attribute->value);
    bool holding = watched->may_hold && point_distance(at, watched->location) <= watched->range;
    if (holding || (watched->seen && fingerprint != watched->fingerprint)) {
        end_stillness(job, watched);
        watched->still.start_tick = tick;
    }
    watched->seen = !holding;
    watched->fingerprint = fingerprint;
    watched->still.end_tick = tick;
}

static status look(watch *job, track_reader *reader, int64_t tick, error *error) {
    track_list all;
    TRY(track_reader_get(reader, tick, &all, error));
    EACH (actor, all) {
        uint32_t number = names_add_text(&job->search->names, actor->id->text)->number;
        if (number >= job->tracks.count)
            array_resize(job->tracks, number + 1);
        job->tracks.items[number] = actor;
    }
    EACH (at, job->running)
        look_at(job, &job->suspects.items[*at], tick);
    EACH (actor, all)
        job->tracks.items[names_add_text(&job->search->names, actor->id->text)->number] = NULL;
    return STATUS_OK;
}

static void drop_ended(watch *job, int64_t tick) {
    uint32_t kept = 0;
    EACH (at, job->running) {
        suspect *watched = &job->suspects.items[*at];
        if (watched->end_tick >= tick) {
            job->running.items[kept++] = *at;
        } else {
            watched->still.end_tick = watched->end_tick;
            end_stillness(job, watched);
        }
    }
    job->running.count = kept;
}

/* The ticks looked at don't depend on the suspects, so a filter changes no row. */
static status watch_suspects(watch *job, error *error) {
    finding_search *search = job->search;
    track_reader reader = {search->db, search->world};
    status status = STATUS_OK;
    uint32_t next = 0;
    for (int64_t tick = search->first_tick; !status && tick <= search->last_tick;
         tick = finding_tick_after(search, tick, job->shortest_us / LOOKS)) {
        for (; next < job->suspects.count && job->suspects.items[next].still.start_tick <= tick;
             next++)
            array_push(job->running, next);
        drop_ended(job, tick);
        if (job->running.count)
            status = look(job, &reader, tick, error);
    }
    drop_ended(job, INT64_MAX);
    track_reader_free(&reader);
    return status;
}

status detect_stuck_commands(finding_search *search, error *error) {
    watch job = {search, finding_threshold_of(search, FINDING_STUCK_COMMAND, "seconds")};
    status status = STATUS_OK;
    rows found = finding_pass(search, "finding_long_executions", search->request->unit,
                              job.shortest_us / search->longest_step_us);
    while (!status && rows_next(&found))
        status = add_suspect(&job, &found, error);
    status = finding_rows_end(&found, status, error);
    if (!status)
        status = watch_suspects(&job, error);
    json_decref(job.scenario);
    finding_table_free(&job.commands);
    array_free(job.suspects);
    array_free(job.running);
    array_free(job.tracks);
    return status;
}
