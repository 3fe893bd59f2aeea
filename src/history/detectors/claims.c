/* held_claim: a spot is kept from others by a holder who isn't using it, in one of three ways. */
#include "history/detectors/detectors.h"

#include "format/shape_json.h"

/* The kind's thresholds, by position. */
enum {
    SECONDS,
    METRES,
    LAPSES
};

/* Its episode's count is 0 unless there is one. */
typedef struct {
    episode found;
    int64_t number;
} stretch;

typedef struct {
    word unit;
    int64_t claim; /* the present one, or 0 */
    origin from;
    moment claimed;
    word object; /* 0 for cover */
    point place;
    double near; /* within this, the holder is at it */

    stretch away;
    double distance; /* as that began */
    stretch lapses;
    stretch used;
    int64_t use_us, used_until;
} holder;

static int64_t limit(const inspector *inspector, int position) {
    return threshold(inspector, FINDING_HELD_CLAIM, position);
}

static bool lasted(const inspector *inspector, stretch *own) {
    own->found.harm = episode_seconds(&own->found);
    return own->found.count && episode_us(&own->found) >= limit(inspector, SECONDS);
}

static void tell_away(inspector *inspector, holder *own) {
    const episode *found = &own->away.found;
    if (lasted(inspector, &own->away))
        tell(
            inspector, &own->away.number, found,
            (account){
                "away", "release_claim", NULL,
                json_pack("{so so}", "location", json_point(own->place), "nearest",
                          json_scaled((int64_t)own->distance, LENGTH_SCALE)),
                inspector_format(
                    inspector,
                    "%s kept %s%s at (%.10g, %.10g, %.10g) for %.1f s, and got no nearer than %.1f",
                    unit_text(inspector, found), own->object ? "a slot of " : "cover",
                    text_or(inspector, own->object, ""), own->place.x / 1e3, own->place.y / 1e3,
                    own->place.z / 1e3, found->harm, own->distance / LENGTH_SCALE)});
}

static void tell_lapses(inspector *inspector, holder *own) {
    const episode *found = &own->lapses.found;
    if (found->count >= limit(inspector, LAPSES))
        tell(inspector, &own->lapses.number, found,
             (account){
                 "lapsed", "release_claim",
                 "Go to what is claimed, or release it on leaving: each claim keeps others out "
                 "until it lapses.",
                 json_pack("{sI}", "lapses", (json_int_t)found->count),
                 inspector_format(inspector,
                                  "%s let %" PRId64 " claim%s in a row lapse, over %.1f s",
                                  unit_text(inspector, found), found->count,
                                  found->count == 1 ? "" : "s", episode_seconds(found))});
}

static void tell_used(inspector *inspector, holder *own) {
    const episode *found = &own->used.found;
    const char *object = text_or(inspector, own->object, "");
    if (lasted(inspector, &own->used))
        tell(inspector, &own->used.number, found,
             (account){"after_use", "release_claim", "Follow use_smart_object with release_claim.",
                       json_pack("{ss}", "object", object),
                       inspector_format(inspector,
                                        "%s kept a slot of %s for %.1f s after its use ended",
                                        unit_text(inspector, found), object, found->harm)});
}

static void tell_all(inspector *inspector, void *record) {
    tell_away(inspector, record);
    tell_lapses(inspector, record);
    tell_used(inspector, record);
}

static void finish(inspector *inspector, holder *own, stretch *part,
                   void tell_of(struct inspector *, holder *)) {
    part->found.end = now(inspector);
    tell_of(inspector, own);
    *part = (stretch){0};
}

static episode begin(const inspector *inspector, const holder *own) {
    return (episode){FINDING_HELD_CLAIM, false,          own->from,     own->unit,
                     .count = 1,         now(inspector), now(inspector)};
}

static void end_claim(inspector *inspector, holder *own, bool lapsed) {
    episode *streak = &own->lapses.found;
    finish(inspector, own, &own->away, tell_away);
    finish(inspector, own, &own->used, tell_used);
    own->claim = 0;
    if (!lapsed || own->claimed.us - streak->end.us > limit(inspector, SECONDS)) {
        tell_lapses(inspector, own);
        own->lapses = (stretch){0};
    }
    if (!lapsed)
        return;
    /* Only the time before the lapse is known to be wasted, and that is within the threshold. */
    int64_t wasted_us = MIN(us_since(inspector, own->claimed.us), limit(inspector, SECONDS));
    episode latest = begin(inspector, own);
    latest.start = streak->count ? streak->start : own->claimed;
    latest.count += streak->count;
    latest.harm = streak->harm + (double)wasted_us / TIME_SCALE;
    *streak = latest;
}

static void note(inspector *inspector, records *holders, const happening *row) {
    holder *own = records_get(holders, row->unit, sizeof *own);
    if (row->stream == USED_SLOTS) {
        if (row->seq != own->claim)
            return;
        if (!own->used.found.count || row->number != own->use_us) {
            finish(inspector, own, &own->used, tell_used);
            own->used.found = begin(inspector, own);
        }
        own->use_us = row->number;
        own->used_until = row->end_tick;
    } else if (row->ending) {
        if (row->seq == own->claim)
            end_claim(inspector, own, row->reason == word_of("lapsed"));
    } else {
        double asked = metres(inspector, (double)limit(inspector, METRES) / LENGTH_SCALE);
        own->claim = row->seq;
        own->from = origin_of(inspector, row->session, 0);
        own->claimed = now(inspector);
        own->object = row->name;
        own->place = happening_place(row);
        own->near = MAX(asked, (double)MAX(row->number, inspector->state.claim_range));
    }
}

static void look_for_holders(inspector *inspector, records *holders) {
    EACH_RECORD (holder, own, *holders) {
        const figure *unit = own->claim ? figure_of(inspector, own->unit) : NULL;
        if (!unit)
            continue;
        own->away.found.end = own->used.found.end = now(inspector);
        if (own->used.found.count && now(inspector).tick >= own->used_until)
            finish(inspector, own, &own->used, tell_used);
        double distance = point_distance(unit->position, own->place);
        /* One that is taking the long way round is on its way too. */
        bool gains = distance < own->distance - metres(inspector, 1) ||
                     (unit->progress.tick == now(inspector).tick && !unit->deed.aim &&
                      !unit->posted && unit->gait.moving);
        if (own->away.found.count && distance > own->near && !gains)
            continue;
        finish(inspector, own, &own->away, tell_away);
        own->distance = distance;
        if (distance > own->near)
            own->away.found = begin(inspector, own);
    }
}

const detector claim_detector = {sizeof(holder), .notes = NOTES(CLAIMS) | NOTES(USED_SLOTS),
                                 note,           .end_tick = look_for_holders,
                                 tell_all,       actor_is_gone};
