/* held_claim: a spot that is kept from others by a holder who isn't using it. It has three forms,
 * each with its own `reason` and its own pass. */
#include "history/common/history.h"
#include "history/findings/finding_watch.h"

#include <inttypes.h>

static int64_t threshold(const finding_search *search, const char *name) {
    return finding_threshold_of(search, FINDING_HELD_CLAIM, name);
}

/* Each pass begins with a claim's session, its unit, and the first and last tick in question. */
static episode claim_episode(finding_search *search, const rows *found, const char *reason,
                             const char *hint) {
    const name *why = names_add_text(&search->names, reason);
    return (episode){FINDING_HELD_CLAIM,
                     finding_session_of(search, rows_integer(found, "session")),
                     finding_name(search, found, "unit"),
                     .reason = why,
                     .variety = {name_key(why)},
                     .count = 1,
                     .start_tick = MAX(rows_integer(found, "tick"), search->first_tick),
                     .end_tick = finding_end(search, found, "end_tick"),
                     .hint = hint};
}

/* Gives an episode its harm, and says whether it lasted long enough to report. */
static bool lasted(const finding_search *search, episode *stretch) {
    stretch->harm = finding_seconds(search, stretch->start_tick, stretch->end_tick);
    return finding_time_us(search, stretch->start_tick, stretch->end_tick) >=
           threshold(search, "seconds");
}

/* A long claim. Its stretch is one in which the holder has been away, and has got no nearer. */
typedef struct {
    finding_suspect watched;
    const name *object; /* NULL for cover */
    point place;
    double near;     /* within this, the holder is at it */
    double stride;   /* so much nearer is progress */
    double distance; /* as the stretch began, or 0 outside one */
} absence;

static void end_absence(const finding_watch *watch, void *suspect) {
    const absence *it = suspect;
    episode away = it->watched.stretch;
    if (it->distance > 0 && lasted(watch->search, &away))
        finding_report(
            watch->search, away,
            "%s kept %s%s at (%.10g, %.10g, %.10g) for %.1f s, and got no nearer than %.1f",
            name_text(away.unit), it->object ? "a slot of " : "cover",
            it->object ? it->object->text : "", it->place.x / 1e3, it->place.y / 1e3,
            it->place.z / 1e3, away.harm, it->distance / LENGTH_SCALE);
}

static void look_for_holder(const finding_watch *watch, void *suspect, int64_t tick) {
    absence *it = suspect;
    const track *holder = finding_watch_track(watch, it->watched.stretch.unit);
    if (!holder)
        return;
    double distance = point_distance(holder->position, it->place);
    if (it->distance == 0 || distance <= it->near || distance < it->distance - it->stride) {
        end_absence(watch, it);
        it->watched.stretch.start_tick = tick;
        it->distance = distance > it->near ? distance : 0;
    }
    it->watched.stretch.end_tick = tick;
}

/* The world's own lengths, in thousandths. All zero until they are read. */
typedef struct {
    double metre, claim_range;
} scale;

static status read_scale(const finding_search *search, scale *out, error *error) {
    json_t *settings;
    TRY(history_scenario_part(search->db, search->world, "settings", &settings, error));
    double metre = json_number_value(json_object_get(settings, "units_per_metre"));
    *out = (scale){(metre > 0 ? metre : 1) * LENGTH_SCALE,
                   json_number_value(json_object_get(settings, "claim_range")) * LENGTH_SCALE};
    json_decref(settings);
    return STATUS_OK;
}

static status add_absence(finding_watch *watch, const rows *found, scale *scale, error *error) {
    finding_search *search = watch->search;
    episode whole = claim_episode(search, found, "away", NULL);
    if (!lasted(search, &whole) || !finding_session_wanted(search, whole.session))
        return STATUS_OK;
    if (scale->metre == 0)
        TRY(read_scale(search, scale, error));
    double near =
        MAX((double)threshold(search, "metres") * scale->metre / LENGTH_SCALE, scale->claim_range);
    absence added = {{whole, whole.end_tick},
                     finding_name(search, found, "object"),
                     rows_point(found),
                     .near = MAX(near, (double)rows_integer(found, "use_range")),
                     .stride = scale->metre};
    finding_watch_add(watch, &added, sizeof added);
    return STATUS_OK;
}

static status detect_absences(finding_search *search, error *error) {
    finding_watch watch = {search, threshold(search, "seconds"), look_for_holder, end_absence};
    scale scale = {0};
    status status = STATUS_OK;
    rows found = finding_pass(search, "finding_long_claims", search->request->unit,
                              watch.shortest_us / search->longest_step_us);
    while (!status && rows_next(&found))
        status = add_absence(&watch, &found, &scale, error);
    status = rows_end_after(&found, status, error);
    if (!status)
        status = finding_watch_run(&watch, error);
    finding_watch_free(&watch);
    return status;
}

static void end_lapses(finding_search *search, episode *streak) {
    if (streak->count && streak->count >= threshold(search, "lapses"))
        finding_report(search, *streak, "%s let %" PRId64 " claim%s in a row lapse, over %.1f s",
                       name_text(streak->unit), streak->count, streak->count == 1 ? "" : "s",
                       finding_seconds(search, streak->start_tick, streak->end_tick));
    streak->count = 0;
}

static status detect_lapses(finding_search *search, error *error) {
    finding_table streaks = {0};
    rows found = finding_pass(search, "finding_ended_claims", search->request->unit, 0);
    while (rows_next(&found)) {
        episode latest = claim_episode(search, &found, "lapsed",
                                       "Go to what is claimed, or release it on leaving: each "
                                       "claim keeps others out until it lapses.");
        episode *streak = RECORD_OF(&streaks, episode, name_key(latest.unit));
        bool lapsed = rows_integer(&found, "lapsed");
        if (!lapsed || finding_time_us(search, streak->end_tick, latest.start_tick) >
                           threshold(search, "seconds"))
            end_lapses(search, streak);
        if (!lapsed)
            continue;
        /* Only the time before the lapse is known to be wasted, and that is within this. */
        latest.harm = MIN(finding_seconds(search, latest.start_tick, latest.end_tick),
                          (double)threshold(search, "seconds") / TIME_SCALE);
        if (streak->count) {
            latest.count += streak->count;
            latest.harm += streak->harm;
            latest.start_tick = streak->start_tick;
        }
        *streak = latest;
    }
    EACH (streak, streaks.all)
        end_lapses(search, *streak);
    finding_table_free(&streaks);
    return rows_end(&found, error);
}

/* A slot that is still held after one use of it. Checkpoints cut that into several spans. */
typedef struct {
    episode stretch;
    const name *object;
    int64_t claim, use_us;
} leftover;

static void end_leftover(finding_search *search, leftover *it) {
    if (it->stretch.count && lasted(search, &it->stretch))
        finding_report(search, it->stretch, "%s kept a slot of %s for %.1f s after its use ended",
                       name_text(it->stretch.unit), name_text(it->object), it->stretch.harm);
}

static status detect_leftovers(finding_search *search, error *error) {
    finding_table units = {0};
    rows found = finding_pass(search, "finding_used_slots", search->request->unit, 0);
    while (rows_next(&found)) {
        leftover latest = {claim_episode(search, &found, "after_use",
                                         "Follow use_smart_object with release_claim."),
                           finding_name(search, &found, "object"), rows_integer(&found, "claim"),
                           rows_integer(&found, "started_us")};
        leftover *it = RECORD_OF(&units, leftover, name_key(latest.stretch.unit));
        if (it->claim == latest.claim && it->use_us == latest.use_us)
            latest.stretch.start_tick = it->stretch.start_tick;
        else
            end_leftover(search, it);
        *it = latest;
    }
    EACH (it, units.all)
        end_leftover(search, *it);
    finding_table_free(&units);
    return rows_end(&found, error);
}

status detect_held_claims(finding_search *search, error *error) {
    TRY(detect_absences(search, error));
    TRY(detect_lapses(search, error));
    return detect_leftovers(search, error);
}
