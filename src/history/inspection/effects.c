/* Tells the effect of work from the other things that change an attribute, whatever it is called.
 *
 * Work takes an attribute past the range that it has had since the work began. Regeneration, timers
 * and noise stay within theirs. A clock also leaves its range, but keeps a steady beat that began
 * while nobody was at work. */
#include "history/inspection/inspector_parts.h"

enum {
    CLOCK_BEATS = 5
};

/* An attribute's range in one spell of work. */
typedef struct {
    int64_t since, low, high;
    int64_t longest_step[2]; /* down, and up */
} range;

typedef struct {
    word key, owner;
    int64_t owner_number;
    int64_t value;
    moment changed;
    int64_t step, interval_us; /* of its last change */
    int32_t beats, idle_beats; /* changes like that in a row; and those while nobody was at work */
    bool moves_unaided[2];     /* down, and up, while no friend was at work */
    range ranges[WORKERS];
} mark;

const size_t mark_size = sizeof(mark);

static word mark_key(const figure *actor, word attribute) {
    return key_of((word)actor->number, attribute);
}

static const mark *mark_of(const inspector *inspector, const figure *actor, word attribute) {
    return actor ? records_find(&inspector->tables[TABLE_OF_MARKS], mark_key(actor, attribute))
                 : NULL;
}

bool has_changed(const inspector *inspector, const figure *actor, word attribute) {
    const mark *found = mark_of(inspector, actor, attribute);
    return found && found->step && found->changed.tick == now(inspector).tick;
}

bool effects_is_over(void *inspector, void *record) {
    const mark *each = record;
    const figure *owner = figure_of(inspector, each->owner);
    return !owner || owner->number != each->owner_number;
}

/* Whether two changes went at about one rate. Ticks may be of uneven length. */
static bool keeps_beat(const mark *before, int64_t step, int64_t interval_us) {
    double rate = (double)step * (double)before->interval_us,
           last = (double)before->step * (double)interval_us;
    return before->interval_us && interval_us <= 4 * before->interval_us &&
           (step == before->step || fabs(rate - last) <= 0.1 * fabs(last));
}

static bool is_at_work(const inspector *inspector, const figure *actor, workers side) {
    return actor->worked[side].last.tick == now(inspector).tick;
}

/* An age or a time of day rises on the unit just as it does on its target. */
static bool rises_on_attendant(const inspector *inspector, const figure *actor, word attribute,
                               const mark *own) {
    const mark *other = own->step > 0 && actor->attendants && actor->attendant != actor->id
                            ? mark_of(inspector, figure_of(inspector, actor->attendant), attribute)
                            : NULL;
    return other && other->beats > 1 && keeps_beat(other, own->step, own->interval_us);
}

/* One that goes both ways must pass its range by a margin, or noise would do so now and then. */
static bool passes_range(range *had, int64_t since, const mark *own) {
    bool up = own->step > 0;
    if (had->since != since || !had->since)
        *had = (range){since, own->value - own->step, own->value - own->step};
    had->longest_step[up] = MAX(had->longest_step[up], llabs(own->step));
    int64_t margin = MIN((had->high - had->low) / 20, 2 * had->longest_step[!up]);
    if (up ? own->value <= had->high + margin : own->value >= had->low - margin)
        return false;
    *(up ? &had->high : &had->low) = own->value;
    return true;
}

/* A friend who undoes what keeps being done, as a healer under a player's fire does, gains no
 * ground. */
static bool is_upkeep(const mark *own) {
    bool up = own->step > 0;
    return own->moves_unaided[!up] && !own->moves_unaided[up];
}

/* What one side gains, the other has to win back, so that counts as new ground. */
static void credit(const inspector *inspector, figure *actor, mark *own) {
    bool gains[WORKERS] = {0};
    for (workers side = 0; side < WORKERS; side++) {
        spell *work = &actor->worked[side];
        if (!is_at_work(inspector, actor, side) || (side == BY_ITSELF && own->step < 0))
            continue;
        work->changes += actor->changed.tick != now(inspector).tick;
        gains[side] = passes_range(&own->ranges[side], work->since + 1, own);
        if (gains[side] || (side == BY_FRIENDS && is_upkeep(own)))
            work->affected = now(inspector);
    }
    for (workers side = 0; side < BY_ITSELF; side++)
        if (gains[!side])
            own->ranges[side].low = own->ranges[side].high = own->value;
}

static void follow(inspector *inspector, figure *actor, const attribute *seen) {
    mark *own = records_get(&inspector->tables[TABLE_OF_MARKS], mark_key(actor, seen->key->hash),
                            sizeof *own);
    if (!own->owner)
        *own = (mark){own->key, actor->id, actor->number,
                      actor->born.tick == now(inspector).tick ? seen->value : 0, actor->born};
    int64_t step = (int64_t)((uint64_t)seen->value - (uint64_t)own->value),
            interval_us = us_since(inspector, own->changed.us);
    if (!step)
        return;
    bool worked =
        actor->attendants || (is_at_work(inspector, actor, BY_ITSELF) && !actor->gait.moving);
    if (!keeps_beat(own, step, interval_us))
        own->beats = own->idle_beats = 0;
    own->beats++;
    own->idle_beats += !worked;
    own->value = seen->value;
    own->step = step;
    own->interval_us = interval_us;
    own->changed = now(inspector);
    if (own->idle_beats >= CLOCK_BEATS ||
        rises_on_attendant(inspector, actor, seen->key->hash, own)) {
        own->moves_unaided[0] = own->moves_unaided[1] = true;
        return;
    }
    own->moves_unaided[step > 0] |= !is_at_work(inspector, actor, BY_FRIENDS);
    credit(inspector, actor, own);
    if (step < 0) {
        actor->blow[0] = own->value - step;
        actor->blow[1] = own->value;
    }
    actor->changed = now(inspector);
}

void effects_follow(inspector *inspector, change_list changes) {
    EACH (each, changes)
        EACH (attribute, each->track->attributes)
            follow(inspector, each->actor, attribute);
}
