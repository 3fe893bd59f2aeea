/* crowding: many units of one session are on one actor, while another that they could have has
 * none. */
#include "history/detectors/detectors.h"

/* The kind's thresholds, by position. */
enum {
    UNITS,
    SECONDS,
    HELPERS
};

enum {
    SIZES_MAX = 4
};

/* The parts of an episode in which the crowd had one size. */
typedef struct {
    int64_t units, time_us, longest_us, longest_tick;
} share;

typedef struct {
    word key;
    episode found; /* its count is 0 unless there is a crowd */
    int64_t number, seen_tick, units;
    moment part_start;
    word spare; /* an actor that had nobody */
    bool helping, asked_for;
    share shares[SIZES_MAX];
    int64_t idle_us; /* for which it had long had no effect */
} crowd;

static void end_part(crowd *own) {
    share *place = own->shares;
    for (share *each = own->shares; each < own->shares + SIZES_MAX && place->units != own->units;
         each++)
        place = each->units == own->units || each->time_us < place->time_us ? each : place;
    if (place->units != own->units)
        *place = (share){own->units, .longest_us = -1};
    int64_t lasted_us = own->found.end.us - own->part_start.us;
    place->time_us += lasted_us;
    if (lasted_us > place->longest_us)
        *place = (share){own->units, place->time_us, lasted_us, own->part_start.tick};
}

/* Focus fire that works is no fault if the plan asked for it, and a small one if not. Help is owed
 * to all, so a crowd of helpers is a fault once others have waited long. */
static void tell_crowd(inspector *inspector, void *record) {
    crowd whole = *(crowd *)record;
    episode found = whole.found;
    int64_t lasted_us = episode_us(&found);
    if (!found.count || lasted_us < threshold(inspector, FINDING_CROWDING, SECONDS))
        return;
    end_part(&whole);
    const share *most = whole.shares;
    for (const share *each = whole.shares; each < whole.shares + SIZES_MAX; each++)
        most = each->time_us > most->time_us || !most->units ? each : most;
    bool is_long = lasted_us >= stall_us(inspector), works = 2 * whole.idle_us <= lasted_us;
    if (whole.helping ? !is_long && most->units < threshold(inspector, FINDING_CROWDING, UNITS)
                      : works && whole.asked_for) {
        withdraw(inspector, &((crowd *)record)->number);
        return;
    }
    double seconds = episode_seconds(&found);
    found.mild = whole.helping ? !is_long : works;
    found.harm = (double)(most->units - 1) * seconds / 2; /* they weren't idle, only less use */
    found.worst_tick = most->longest_tick;
    const char *target = text_or(inspector, found.target, "");
    tell(inspector, &((crowd *)record)->number, &found,
         (account){NULL, "capacity", NULL,
                   json_pack("{sI ss?}", "units", (json_int_t)most->units, "unattended",
                             text_of(inspector, whole.spare)),
                   most->time_us < lasted_us
                       ? inspector_format(
                             inspector,
                             "%s was crowded for %.1f s while a target had none, by %" PRId64
                             " units for %.1f s of it",
                             target, seconds, most->units, (double)most->time_us / TIME_SCALE)
                       : inspector_format(inspector,
                                          "%" PRId64
                                          " units were on %s for %.1f s while a target had none",
                                          most->units, target, seconds)});
}

/* Another actor that the unit could have had, and that nobody has. */
static const name *free_choice(const inspector *inspector, const pair_table *table,
                               const unit_row *row) {
    for (uint32_t pair = row->first; pair < row->first + row->count; pair++) {
        const target_column *other = &table->targets.items[table->column[pair]];
        if (!is_candidate(table, pair) || !other->actor || other->held ||
            !pair_table_has_room(table, other))
            continue;
        const aim *at = aim_of(inspector, other->actor->hash);
        if (!at || !at->units)
            return other->actor;
    }
    return NULL;
}

/* One evaluation's units on one actor. */
typedef struct {
    word key;
    int64_t units;
    const pair_table *table; /* of a unit that had another choice */
    const target_column *column;
    const name *spare;
    bool helping;
} gathering;

static void take(inspector *inspector, records *crowds, const evaluation_view *evaluation,
                 const gathering *seen) {
    const session_view *session = evaluation->session;
    crowd *own = records_get(crowds, key_of(session->key, seen->key), sizeof *own);
    word target = inspector_name(inspector, seen->column->actor);
    if (!own->found.count)
        *own = (crowd){own->key,
                       {FINDING_CROWDING, .target = target, .variety = target, 1, now(inspector)},
                       .units = seen->units,
                       now(inspector)};
    own->found.end = now(inspector);
    if (own->units != seen->units) {
        end_part(own);
        own->units = seen->units;
        own->part_start = now(inspector);
    }
    own->found.from = origin_of(inspector, session->from.session_number,
                                inspector_name(inspector, seen->table->batch));
    own->seen_tick = evaluation->key.tick;
    own->spare = inspector_name(inspector, seen->spare);
    own->helping = seen->helping;
    own->asked_for = seen->column->limit != LIMIT_UNLIMITED ||
                     session->focused >> (seen->table - evaluation->tables.items) & 1;
}

static int64_t fewest(const inspector *inspector, bool helping) {
    int64_t units = threshold(inspector, FINDING_CROWDING, UNITS);
    return helping ? MIN(units, threshold(inspector, FINDING_CROWDING, HELPERS)) : units;
}

static status look_for_crowds(inspector *inspector, records *crowds,
                              const evaluation_view *evaluation, error *error) {
    (void)error;
    records gatherings = {0};
    EACH (table, evaluation->tables) {
        EACH (row, table->units) {
            const target_column *column =
                row->pick == NO_INDEX ? NULL : &table->targets.items[row->pick];
            const aim *at = column && column->actor ? aim_of(inspector, column->actor->hash) : NULL;
            if (!at || at->units < fewest(inspector, at->sides[BY_FRIENDS]))
                continue;
            const figure *unit = figure_of(inspector, row->id->hash);
            gathering *seen = records_get(&gatherings, at->key, sizeof *seen);
            seen->units++;
            if (!seen->spare && unit && !unit->posted)
                *seen = (gathering){at->key,
                                    seen->units,
                                    table,
                                    column,
                                    free_choice(inspector, table, row),
                                    unit->deed.attitude == MUSTER_FRIENDLY};
        }
    }
    EACH_RECORD (const gathering, seen, gatherings)
        if (seen->spare && seen->units >= fewest(inspector, seen->helping))
            take(inspector, crowds, evaluation, seen);
    records_free(&gatherings);
    return STATUS_OK;
}

static void follow_crowds(inspector *inspector, records *crowds) {
    EACH_RECORD (crowd, own, *crowds) {
        if (!own->found.count)
            continue;
        const session_view *session = session_of(inspector, own->found.from.session_number);
        const figure *target = figure_of(inspector, own->found.target);
        const aim *at = aim_of(inspector, own->found.target);
        if (target && us_since(inspector, MAX(target->worked[BY_OTHERS].affected.us,
                                              own->found.start.us)) > stall_us(inspector))
            own->idle_us += us_since(inspector, inspector->state.before.us);
        own->found.end = now(inspector);
        if (!session || !session->running || session->evaluated_tick != own->seen_tick || !at ||
            at->units < fewest(inspector, own->helping)) {
            tell_crowd(inspector, own);
            *own = (crowd){own->key};
        }
    }
}

static bool has_dispersed(inspector *inspector, void *record) {
    (void)inspector;
    return !((const crowd *)record)->found.count;
}

const detector crowd_detector = {sizeof(crowd), .evaluated = look_for_crowds, follow_crowds,
                                 tell_crowd, has_dispersed};
