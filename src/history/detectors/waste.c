/* Effort that is spent for nothing: dead_target and overkill. */
#include "history/detectors/detectors.h"

bool is_wasted_on_the_dead(inspector *inspector, const figure *unit) {
    const deed *work = &unit->deed;
    const figure *target = work->target ? figure_of(inspector, work->target) : NULL;
    return target && target->dead && target->died_tick != now(inspector).tick &&
           !work->profile.for_the_dead && !work->profile.passive &&
           (work->profile.ways.attacks || reputation_of(inspector, work->command)->used_on_living);
}

typedef struct {
    word unit;
    episode found; /* its count, of commands, is 0 unless there is one */
    int64_t number, deed;
} mourner;

static void tell_corpse(inspector *inspector, void *record) {
    mourner *own = record;
    episode found = own->found;
    if (!found.count || episode_us(&found) < threshold(inspector, FINDING_DEAD_TARGET, 0))
        return;
    found.harm = episode_seconds(&found);
    tell(inspector, &own->number, &found,
         (account){NULL,
                   inspector_format(inspector, "%s/requires/target",
                                    command_setting(inspector, found.command)),
                   NULL, json_pack("{sI}", "commands", (json_int_t)found.count),
                   inspector_format(inspector, "%s ran %s on %s, who was dead, for %.1f s",
                                    unit_text(inspector, &found),
                                    text_or(inspector, found.command, ""),
                                    text_or(inspector, found.target, ""), found.harm)});
}

static void judge_corpses(inspector *inspector, records *mourners) {
    EACH_RECORD (const figure, unit, inspector->tables[TABLE_OF_FIGURES]) {
        const deed *work = &unit->deed;
        if (!work->target || !is_alive(inspector, unit) || unit->born.tick == now(inspector).tick ||
            !is_wasted_on_the_dead(inspector, unit) || !is_heard(inspector, unit))
            continue;
        mourner *own = records_get(mourners, unit->id, sizeof *own);
        moment since = inspector->state.before;
        if (!own->found.count || since.us - own->found.end.us > SECONDS_US(PAUSE_S) ||
            unit->progress.tick > own->found.start.tick) {
            tell_corpse(inspector, own);
            *own = (mourner){unit->id, {.start = since}};
        }
        own->found = (episode){FINDING_DEAD_TARGET,
                               false,
                               work->from,
                               unit->id,
                               work->target,
                               work->command,
                               0,
                               own->found.count + (own->deed != work->number),
                               own->found.start,
                               now(inspector)};
        own->deed = work->number;
    }
}

static bool has_moved_on(inspector *inspector, void *record) {
    return us_since(inspector, ((const mourner *)record)->found.end.us) > SECONDS_US(PAUSE_S);
}

const detector corpse_detector = {sizeof(mourner), judge_corpses, .tell = tell_corpse,
                                  has_moved_on};

enum {
    SURPLUS_FROM = 2 /* units */
};

/* One batch's kills that fewer units would have made just as soon. */
typedef struct {
    word key;
    episode streak;
    int64_t number, surplus;
} volleys;

static void tell_overkill(inspector *inspector, void *record) {
    volleys *own = record;
    const episode *found = &own->streak;
    if (found->count < threshold(inspector, FINDING_OVERKILL, 0))
        return;
    bool budgeted = found->from.traits & HAS_BUDGET;
    tell(inspector, &own->number, found,
         (account){
             NULL, budgeted ? batch_setting(inspector, &found->from, "budget") : "capacity",
             budgeted ? "Its budget lets too many in. Check the share against what one stroke does."
                      : NULL,
             json_pack("{sI sI}", "kills", (json_int_t)found->count, "surplus_strokes",
                       (json_int_t)own->surplus),
             inspector_format(inspector,
                              "%" PRId64 " targets each fell to one volley of %s, with %" PRId64
                              " strokes to spare in all, while others waited",
                              found->count, text_or(inspector, found->command, ""), own->surplus)});
}

static bool has_ceased(inspector *inspector, void *record) {
    return us_since(inspector, ((const volleys *)record)->streak.end.us) >
           threshold(inspector, FINDING_OVERKILL, 1);
}

/* What one unit takes off: as declared, as seen of one alone, or as a share of what went below 0.
 */
static int64_t stroke_of(inspector *inspector, const deed *work, const figure *target,
                         int64_t units) {
    if (work->profile.ways.attacks)
        return work->profile.ways.damage;
    int64_t shared = (target->blow[0] - target->blow[1]) / units;
    return MAX(reputation_of(inspector, work->command)->lone_stroke,
               target->blow[1] < 0 ? shared : 0);
}

/* With no range declared, only those about as near as the nearest are taken to be striking. */
static bool strikes(const inspector *inspector, const figure *unit, const figure *target) {
    return unit->in_reach && (unit->deed.profile.range ||
                              unit->distance <= 1.25 * target->nearest[now(inspector).tick & 1] +
                                                    metres(inspector, 0.1));
}

typedef struct {
    word target;
    int64_t units;
    const figure *unit; /* one of them */
} volley;

static void weigh_kill(inspector *inspector, records *batches, const volley *last) {
    const figure *unit = last->unit, *target = figure_of(inspector, last->target);
    const deed *work = &unit->deed;
    int64_t stroke = stroke_of(inspector, work, target, last->units);
    if (stroke <= 0 || target->blow[0] <= 0 || !unit->has_choice ||
        target->worked[BY_OTHERS].changes > 1)
        return;
    int64_t surplus = last->units - (target->blow[0] + stroke - 1) / stroke;
    if (surplus < SURPLUS_FROM)
        return;
    volleys *own = records_get(
        batches, key_of(key_of(work->from.session, work->from.batch), work->command), sizeof *own);
    if (!own->streak.count || has_ceased(inspector, own)) {
        tell_overkill(inspector, own);
        *own = (volleys){
            own->key,
            {.start = {MAX(work->start.tick, inspector->state.first_tick), work->start.us}}};
    }
    own->surplus += surplus;
    own->streak = (episode){FINDING_OVERKILL,
                            false,
                            work->from,
                            0,
                            target->id,
                            work->command,
                            0,
                            own->streak.count + 1,
                            own->streak.start,
                            now(inspector),
                            .harm = own->streak.harm +
                                    (double)surplus * seconds_between(work->start, now(inspector))};
}

static void judge_kills(inspector *inspector, records *batches) {
    int64_t tick = now(inspector).tick;
    records kills = {0};
    EACH_RECORD (const figure, unit, inspector->tables[TABLE_OF_FIGURES]) {
        const figure *target =
            unit->in_reach && unit->deed.target && unit->deed.attitude != MUSTER_FRIENDLY
                ? figure_of(inspector, unit->deed.target)
                : NULL;
        if (target && target->changed.tick == tick && target->attendants == 1) {
            reputation *known = reputation_of(inspector, unit->deed.command);
            known->lone_stroke = MAX(known->lone_stroke, target->blow[0] - target->blow[1]);
        }
        if (target && target->died_tick == tick && target->changed.tick >= unit->deed.start.tick &&
            strikes(inspector, unit, target)) {
            volley *last = records_get(&kills, target->id, sizeof *last);
            *last = (volley){target->id, last->units + 1, unit};
        }
    }
    EACH_RECORD (const volley, each, kills)
        weigh_kill(inspector, batches, each);
    records_free(&kills);
}

const detector overkill_detector = {sizeof(volleys), judge_kills, .tell = tell_overkill,
                                    has_ceased};
