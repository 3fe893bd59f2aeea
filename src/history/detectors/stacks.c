/* stacked_units: several units have been posted on one spot. */
#include "history/detectors/detectors.h"

#include "format/shape_json.h"

enum {
    NAMED_MAX = 8
};

/* The kind's thresholds, by position. */
enum {
    UNITS,
    SECONDS
};

/* A spot is filed under its cell of a grid, whose cells are as wide as a spot's radius. */
typedef struct {
    word key;
    point place;
    int64_t seen_tick, units, most; /* on that tick; and in the episode */
    word named[NAMED_MAX];
    episode latest; /* of the first unit that was there on that tick */
    episode found;  /* its count is 0 unless there is a stack */
    word found_named[NAMED_MAX];
    int64_t number;
} spot_stack;

static void tell_stack(inspector *inspector, void *record) {
    spot_stack *own = record;
    episode found = own->found;
    if (!found.count || episode_us(&found) < threshold(inspector, FINDING_STACKED_UNITS, SECONDS))
        return;
    found.harm = (double)(own->most - 1) * episode_seconds(&found) / 2;
    json_t *units = json_array();
    for (int64_t i = 0; i < MIN(own->most, NAMED_MAX); i++)
        json_array_append_new(units, json_text(text_of(inspector, own->found_named[i])));
    tell(inspector, &own->number, &found,
         (account){NULL, command_setting(inspector, found.command), NULL,
                   json_pack("{sI so so}", "count", (json_int_t)own->most, "units", units,
                             "location", json_point(own->place)),
                   inspector_format(inspector,
                                    "%" PRId64
                                    " units stood on one spot, (%.10g, %.10g, %.10g), for %.1f s",
                                    own->most, own->place.x / 1e3, own->place.y / 1e3,
                                    own->place.z / 1e3, episode_seconds(&found))});
}

static spot_stack *find_spot(inspector *inspector, records *spots, point place) {
    static const int8_t around[] = {0, -1, 1};
    double radius = MAX(metres(inspector, 0.25), 1);
    point cell = {(int32_t)floor(place.x / radius), (int32_t)floor(place.y / radius),
                  (int32_t)floor(place.z / (4 * radius) + 0.5)};
    for (int i = 0; i < 9; i++) {
        spot_stack *near = records_find(
            spots, point_hash(0, (point){cell.x + around[i % 3], cell.y + around[i / 3], cell.z}));
        if (near && near->seen_tick >= inspector->state.before.tick &&
            (!i || point_distance(near->place, place) <= radius))
            return near;
    }
    spot_stack *added = records_get(spots, point_hash(0, cell), sizeof *added);
    *added = (spot_stack){added->key, place, -1};
    return added;
}

/* A game that never sends positions has every unit on one spot, so each must have gone there. */
static void judge(inspector *inspector, records *spots) {
    EACH_RECORD (const figure, unit, inspector->tables[TABLE_OF_FIGURES]) {
        const deed *work = &unit->deed;
        if (!unit->posted || work->target || work->profile.ways.habits & HABIT_FOLLOWS ||
            unit->gait.stride <= 0)
            continue;
        spot_stack *own = find_spot(inspector, spots, unit->position);
        if (own->seen_tick != now(inspector).tick) {
            bool by_hand = !work->from.session_number && !(work->profile.ways.habits & HABIT_PICKS);
            own->latest = (episode){FINDING_STACKED_UNITS, by_hand,   work->from, unit->id, 0,
                                    work->command,         .count = 1};
            own->seen_tick = now(inspector).tick;
            own->units = 0;
        }
        if (own->units < NAMED_MAX)
            own->named[own->units] = unit->id;
        own->units++;
    }
    EACH_RECORD (spot_stack, own, *spots) {
        own->found.end = now(inspector);
        if (own->seen_tick != now(inspector).tick ||
            own->units < threshold(inspector, FINDING_STACKED_UNITS, UNITS)) {
            tell_stack(inspector, own);
            own->found.count = own->number = own->most = 0;
        } else if (own->units > own->most) {
            own->latest.start = own->found.count ? own->found.start : now(inspector);
            own->latest.end = now(inspector);
            own->found = own->latest;
            own->most = own->units;
            memcpy(own->found_named, own->named, sizeof own->named);
        }
    }
}

static bool is_empty(inspector *inspector, void *record) {
    return ((const spot_stack *)record)->seen_tick != now(inspector).tick;
}

const detector stack_detector = {sizeof(spot_stack), judge, .tell = tell_stack, is_empty};
