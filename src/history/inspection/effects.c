/* Tells the effect of work from the other things that change an attribute, whatever it is called.
 *
 * Work takes an attribute past the range that it has had since the work began. Regeneration, timers
 * and noise stay within theirs. A clock also leaves its range, but keeps a steady rate that began
 * while nobody was at work. */
#include "history/inspection/inspector_parts.h"

enum {
    IDLE_CHANGES = 5,  /* that show an attribute to be a clock, or to be noise */
    MISSES_MAX = 3,    /* in a row, after which a rate is taken to have changed */
    NOISY_FROM = 6,    /* reversals, each of much of its range */
    RAPID_US = 300000, /* between changes that are too frequent to be strokes */
};

/* An attribute's range in one spell of work. */
typedef struct {
    int64_t since, low, high;
    int64_t longest_step[2]; /* down, and up */
    int64_t reversals;
} range;

/* A run of changes at one rate. */
typedef struct {
    double sum, time_us, least;
    int32_t beats, idle_beats, misses;
} beat;

/* An attribute that has changed. */
typedef struct {
    word key, owner;
    int64_t owner_number;
    moment changed;
    int64_t step; /* of that change */
    beat beat;
    int32_t idle_reversals;
    bool moves_unaided[2]; /* down, and up, while no friend was at work */
    range ranges[WORKERS];
} mark;

const size_t mark_size = sizeof(mark);

/* One attribute, on this tick. */
typedef struct {
    word attribute;
    int64_t value, step, interval_us;
    bool reverses;
} shift;

static word mark_key(const figure *actor, word attribute) {
    return key_of((word)actor->number, attribute);
}

static const mark *mark_of(const inspector *inspector, const figure *actor, word attribute) {
    return actor ? records_find(&inspector->tables[TABLE_OF_MARKS], mark_key(actor, attribute))
                 : NULL;
}

bool has_changed(const inspector *inspector, const figure *actor, word attribute) {
    const mark *found = mark_of(inspector, actor, attribute);
    return found && found->changed.tick == now(inspector).tick;
}

bool effects_is_over(void *inspector, void *record) {
    const mark *each = record;
    const figure *owner = figure_of(inspector, each->owner);
    return !owner || owner->number != each->owner_number;
}

/* Ticks may be of uneven length, and a game may round what it sends by up to its least step. */
static bool keeps_beat(const beat *own, shift now) {
    double step = (double)now.step, expected = own->sum * (double)now.interval_us;
    return step * own->sum > 0 && fabs(step * own->time_us - expected) <=
                                      MAX(0.9 * own->least, fabs(step) / 10) * own->time_us;
}

/* Says whether the change was in time, or fell short as it does at a limit. One that wasn't, such
 * as a timer's wrap, ends no clock. */
static bool follow_beat(beat *own, shift now, bool idle) {
    bool keeps = keeps_beat(own, now);
    own->misses = keeps ? 0 : own->misses + 1;
    if (!keeps && own->idle_beats == IDLE_CHANGES && own->misses < MISSES_MAX)
        return (double)now.step * own->sum > 0 &&
               fabs((double)now.step) * own->time_us <= fabs(own->sum) * (double)now.interval_us;
    if (!keeps)
        *own = (beat){.least = INFINITY};
    own->sum += (double)now.step;
    own->time_us += (double)now.interval_us;
    own->least = MIN(own->least, fabs((double)now.step));
    own->beats = MIN(own->beats + 1, IDLE_CHANGES);
    own->idle_beats = MIN(own->idle_beats + idle, IDLE_CHANGES);
    return keeps;
}

static bool is_at_work(const inspector *inspector, const figure *actor, workers side) {
    return actor->worked[side].last.tick == now(inspector).tick;
}

static bool is_left_alone(const inspector *inspector, const figure *actor) {
    return !actor->attendants && (!is_at_work(inspector, actor, BY_ITSELF) || actor->gait.moving);
}

/* Units that are still on their way may shoot as they come, but hardly on every tick. */
static bool runs_ahead_of_work(const figure *actor, const beat *own, shift now) {
    return actor->attendants && !actor->arrivals && now.interval_us <= RAPID_US &&
           own->beats == IDLE_CHANGES && own->time_us >= TIME_SCALE;
}

/* An age or a time of day rises on the unit just as it does on its target, with nobody's help. */
static bool rises_on_attendant(const inspector *inspector, const figure *actor, shift now) {
    const figure *unit =
        now.step > 0 && actor->attendants ? figure_of(inspector, actor->attendant) : NULL;
    const mark *other = unit && !unit->attendants ? mark_of(inspector, unit, now.attribute) : NULL;
    return other && other->beat.beats == IDLE_CHANGES &&
           us_since(inspector, other->changed.us) <= now.interval_us &&
           keeps_beat(&other->beat, now);
}

/* One that goes both ways must pass its range by a margin, or noise would do so now and then. */
static bool passes_range(range *had, int64_t since, shift now, bool is_clock) {
    bool up = now.step > 0;
    if (had->since != since)
        *had = (range){since, now.value - now.step, now.value - now.step};
    had->longest_step[up] = MAX(had->longest_step[up], llabs(now.step));
    had->reversals += now.reverses;
    int64_t width = had->high - had->low, back = had->longest_step[!up];
    bool noisy = had->reversals >= NOISY_FROM && back >= width / 3;
    int64_t beyond = up ? now.value - had->high : had->low - now.value;
    bool passes = !is_clock && beyond > (noisy ? width / 2 : MIN(width / 20, 2 * back));
    if (passes || (beyond > 0 && (is_clock || (noisy && had->reversals >= 4 * NOISY_FROM))))
        *(up ? &had->high : &had->low) = now.value;
    return passes;
}

/* A friend who undoes what keeps being done, as a healer under a player's fire does, gains no
 * ground. */
static bool is_upkeep(const mark *own, shift now) {
    return own->moves_unaided[now.step < 0] && !own->moves_unaided[now.step > 0];
}

/* What one side gains, the other has to win back, so that counts as new ground. */
static void credit(const inspector *inspector, figure *actor, mark *own, shift now, bool is_clock) {
    bool gains[WORKERS] = {0};
    for (workers side = 0; side < WORKERS; side++) {
        spell *work = &actor->worked[side];
        if (!is_at_work(inspector, actor, side))
            continue;
        gains[side] = passes_range(&own->ranges[side], work->since + 1, now, is_clock);
        gains[side] |= side == BY_FRIENDS && is_upkeep(own, now);
        if (gains[side] &&
            (side != BY_ITSELF || (now.step > 0 && own->idle_reversals < IDLE_CHANGES)))
            work->affected = inspector->state.now;
    }
    for (workers side = 0; side < BY_ITSELF; side++)
        if (gains[!side] && !gains[side])
            own->ranges[side].low = own->ranges[side].high = now.value;
}

static void follow(inspector *inspector, figure *actor, shift now) {
    moment at = inspector->state.now;
    mark *own = records_get(&inspector->tables[TABLE_OF_MARKS], mark_key(actor, now.attribute),
                            sizeof *own);
    if (!own->owner)
        *own = (mark){own->key, actor->id, actor->number, actor->born};
    now.interval_us = at.us - own->changed.us;
    now.reverses = own->step && (own->step > 0) != (now.step > 0);
    own->changed = at;
    own->step = now.step;
    if (runs_ahead_of_work(actor, &own->beat, now))
        own->beat.idle_beats = IDLE_CHANGES;
    bool idle = is_left_alone(inspector, actor),
         is_clock = (follow_beat(&own->beat, now, idle) && own->beat.idle_beats == IDLE_CHANGES) ||
                    rises_on_attendant(inspector, actor, now);
    own->idle_reversals +=
        idle && now.reverses && now.interval_us <= RAPID_US && own->idle_reversals < IDLE_CHANGES;
    own->moves_unaided[now.step > 0] |= !is_at_work(inspector, actor, BY_FRIENDS);
    if (is_clock || own->idle_reversals == IDLE_CHANGES)
        own->moves_unaided[0] = own->moves_unaided[1] = true;
    credit(inspector, actor, own, now, is_clock);
    if (is_clock || own->idle_reversals == IDLE_CHANGES)
        return;
    if (now.step < 0) {
        actor->blow[0] = now.value - now.step;
        actor->blow[1] = now.value;
    }
    actor->worked[BY_OTHERS].changes += actor->changed.tick != at.tick;
    actor->changed = at;
}

static int64_t value_before(const track *before, const attribute *seen, uint32_t likely) {
    if (likely < before->attributes.count &&
        before->attributes.items[likely].key->hash == seen->key->hash)
        return before->attributes.items[likely].value;
    EACH (each, before->attributes)
        if (each->key->hash == seen->key->hash)
            return each->value;
    return 0;
}

void effects_follow(inspector *inspector, change_list changes, track_list before) {
    uint32_t at = 0; /* both are in spawn order */
    EACH (each, changes) {
        while (at < before.count && before.items[at].number < each->track->number)
            at++;
        if (at == before.count || before.items[at].number != each->track->number)
            continue;
        EACH (seen, each->track->attributes) {
            int64_t value = clamp_within(seen->value, AMOUNT_MAX),
                    step =
                        value -
                        clamp_within(value_before(&before.items[at], seen,
                                                  (uint32_t)(seen - each->track->attributes.items)),
                                     AMOUNT_MAX);
            if (step)
                follow(inspector, each->actor, (shift){seen->key->hash, value, step});
        }
    }
}
