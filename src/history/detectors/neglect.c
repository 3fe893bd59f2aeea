/* Work that nobody is sent to: ignored_target and starved_batch. */
#include "history/detectors/detectors.h"

enum {
    OVERTAKEN_AFTER = 5 /* newer targets */
};

static bool is_sought(const inspector *inspector, word target) {
    const aim *at = aim_of(inspector, target);
    return at && at->units;
}

/* An actor that one session could send a unit to, and that no command is aimed at. */
typedef struct {
    word key;
    episode wait; /* its count is 0 unless there is one */
    int64_t number, seen_tick;
    int64_t overtaken, by_its_like; /* by newer targets; and those with the same tags */
    bool settled; /* a unit that could have taken it kept to one other for the whole threshold */
} waiter;

static void tell_neglect(inspector *inspector, void *record) {
    waiter *own = record;
    episode found = own->wait;
    bool overtaken = own->overtaken >= OVERTAKEN_AFTER;
    int64_t needed_us = threshold(inspector, FINDING_IGNORED_TARGET, 0) /
                        (own->by_its_like >= 2 * OVERTAKEN_AFTER ? 2 : 1);
    if (!found.count || episode_us(&found) < needed_us || !(overtaken || own->settled))
        return;
    double seconds = episode_seconds(&found);
    found.harm = seconds / 2;                        /* the units were busy with something else */
    found.mild = own->by_its_like < OVERTAKEN_AFTER; /* else the plan may well prefer that kind */
    const char *target = text_or(inspector, found.target, "");
    tell(inspector, &own->number, &found,
         (account){
             overtaken ? "overtaken" : "outscored",
             batch_setting(inspector, &found.from,
                           found.from.traits & HAS_TERMS ? "terms" : "score_adjustment"),
             overtaken ? "Newer targets always score higher. Give the batch a term that grows with "
                         "`waited`."
                       : NULL,
             json_pack("{sI}", "overtaken", (json_int_t)own->overtaken),
             inspector_format(
                 inspector, "%s was a candidate for %.1f s, and nobody was sent%s", target, seconds,
                 overtaken
                     ? inspector_format(inspector, ", while %" PRId64 " newer targets were taken",
                                        own->overtaken)
                     : "")});
}

static void end_wait(inspector *inspector, waiter *own) {
    own->wait.end = now(inspector);
    tell_neglect(inspector, own);
    *own = (waiter){own->key};
}

static word waiter_key(const evaluation_view *evaluation, const name *target) {
    return key_of((word)evaluation->key.session_number, target->hash);
}

/* Whether it is a candidate for a unit that was selected, and has had its command since then. */
static bool has_taker(const inspector *inspector, const pair_table *table, uint32_t column,
                      int64_t since_us) {
    EACH (row, table->units) {
        if (row->pick == NO_INDEX || !row->count)
            continue;
        uint32_t pair = row->first;
        if (row->count + 1 == table->targets.count)
            pair += column - 1;
        else
            for (uint32_t left = row->count; left > 1; left -= left / 2)
                pair += table->column[pair + left / 2] <= column ? left / 2 : 0;
        if (table->column[pair] != column || !is_candidate(table, pair))
            continue;
        const figure *unit = since_us == INT64_MAX ? NULL : figure_of(inspector, row->id->hash);
        if (since_us == INT64_MAX || (unit && unit->deed.number && unit->deed.start.us <= since_us))
            return true;
    }
    return false;
}

/* One that takes orders or walks about. Among such enemies it is a fight, where none waits a turn.
 */
static bool is_active(const figure *actor) {
    return actor &&
           (actor->deed.number || actor->ended.command || actor->gait.travelled_us != LONG_AGO);
}

typedef ARRAY(waiter *) waiter_array;

static void note_waiters(inspector *inspector, records *waiters, const evaluation_view *evaluation,
                         const pair_table *table, waiter_array *waiting) {
    int64_t long_ago_us = now(inspector).us - threshold(inspector, FINDING_IGNORED_TARGET, 0);
    for (uint32_t i = 1; table->count && i < table->targets.count; i++) {
        const target_column *column = &table->targets.items[i];
        if (!column->actor || !pair_table_has_room(table, column) ||
            is_sought(inspector, column->actor->hash))
            continue;
        if (!has_taker(inspector, table, i, INT64_MAX))
            continue;
        waiter *own = records_get(waiters, waiter_key(evaluation, column->actor), sizeof *own);
        if (!own->wait.count) {
            word target = inspector_name(inspector, column->actor);
            own->wait = (episode){FINDING_IGNORED_TARGET,
                                  false,
                                  origin_of(inspector, evaluation->key.session_number,
                                            inspector_name(inspector, table->batch)),
                                  0,
                                  target,
                                  0,
                                  target,
                                  1,
                                  now(inspector),
                                  now(inspector)};
        } else if (own->seen_tick != evaluation->key.tick) {
            array_push(*waiting, own);
        }
        own->seen_tick = evaluation->key.tick;
        own->settled = own->settled || (own->wait.start.us <= long_ago_us &&
                                        has_taker(inspector, table, i, long_ago_us));
    }
}

/* A target that has just been taken up overtakes those that have waited longer than it did. */
static void note_overtaking(inspector *inspector, records *waiters,
                            const evaluation_view *evaluation, waiter_array waiting) {
    EACH (table, evaluation->tables) {
        EACH (row, table->units) {
            const name *taken =
                row->pick == NO_INDEX ? NULL : table->targets.items[row->pick].actor;
            const aim *at = taken ? aim_of(inspector, taken->hash) : NULL;
            const figure *unit = at && at->units == 1 ? figure_of(inspector, row->id->hash) : NULL;
            if (!unit || unit->deed.start.tick != now(inspector).tick ||
                (unit->ended.target == taken->hash && unit->ended.at.tick == at->released_tick))
                continue;
            const waiter *its = records_find(waiters, waiter_key(evaluation, taken));
            int64_t since = its && its->wait.count ? its->wait.start.tick : now(inspector).tick;
            const figure *newer = figure_of(inspector, taken->hash);
            bool hostile = unit->deed.attitude == MUSTER_HOSTILE;
            EACH (each, waiting) {
                const figure *older = figure_of(inspector, (*each)->wait.target);
                if ((*each)->wait.start.tick >= since || (hostile && is_active(older)))
                    continue;
                (*each)->overtaken++;
                (*each)->by_its_like +=
                    newer && older && newer->tags == older->tags && !(hostile && is_active(newer));
            }
        }
    }
}

static status look_for_waiters(inspector *inspector, records *waiters,
                               const evaluation_view *evaluation, error *error) {
    (void)error;
    waiter_array waiting = {0};
    EACH (table, evaluation->tables)
        note_waiters(inspector, waiters, evaluation, table, &waiting);
    if (waiting.count)
        note_overtaking(inspector, waiters, evaluation, waiting);
    array_free(waiting);
    return STATUS_OK;
}

/* Whether what a session's evaluation saw on that tick is still its last word. */
static bool still_seen(const inspector *inspector, const episode *found, int64_t seen_tick) {
    const session_view *session = session_of(inspector, found->from.session_number);
    return session && session->running && session->evaluated_tick == seen_tick &&
           is_alive(inspector, figure_of(inspector, found->target));
}

static void go_on_waiting(inspector *inspector, records *waiters) {
    EACH_RECORD (waiter, own, *waiters) {
        if (!own->wait.count)
            continue;
        own->wait.end = now(inspector);
        if (!still_seen(inspector, &own->wait, own->seen_tick) ||
            is_sought(inspector, own->wait.target))
            end_wait(inspector, own);
    }
}

static bool waits_no_more(inspector *inspector, void *record) {
    (void)inspector;
    return !((const waiter *)record)->wait.count;
}

const detector neglect_detector = {sizeof(waiter), .evaluated = look_for_waiters, go_on_waiting,
                                   tell_neglect, waits_no_more};

/* A batch whose filters found it work that no other has, while earlier ones took every unit. */
typedef struct {
    word key;
    episode wait; /* its count is 0 unless there is one */
    int64_t number, seen_tick, targets;
} hungry;

static void tell_hunger(inspector *inspector, void *record) {
    hungry *own = record;
    episode found = own->wait;
    if (!found.count || episode_us(&found) < threshold(inspector, FINDING_STARVED_BATCH, 0))
        return;
    found.harm = episode_seconds(&found) / 2; /* the units were busy with something else */
    tell(
        inspector, &own->number, &found,
        (account){NULL, batch_setting(inspector, &found.from, ""), NULL,
                  json_pack("{sI}", "targets", (json_int_t)own->targets),
                  inspector_format(inspector,
                                   "batch %s of %s had work for %.1f s, such as %s, and earlier "
                                   "batches took every unit",
                                   text_or(inspector, found.from.batch, ""),
                                   text_or(inspector, found.from.session, ""),
                                   episode_seconds(&found), text_or(inspector, found.target, ""))});
}

/* Counts the targets that only this batch could take, and gives the first. */
static const name *find_own_work(inspector *inspector, pair_tables tables, const pair_table *table,
                                 int64_t *count) {
    const name *first = NULL;
    uint32_t *next =
        TAKE(&inspector->scratch, uint32_t, tables.count); /* columns are in pool order */
    for (uint32_t i = 1; i < table->targets.count; i++) {
        const target_column *column = &table->targets.items[i];
        bool shared = !column->actor || !pair_table_has_room(table, column) ||
                      is_sought(inspector, column->actor->hash);
        for (const pair_table *other = tables.items; !shared && other < table; other++) {
            uint32_t *at = &next[other - tables.items];
            while (*at + 1 < other->targets.count &&
                   other->targets.items[*at + 1].position <= column->position)
                ++*at;
            shared = *at && other->count && other->targets.items[*at].position == column->position;
        }
        if (!shared && is_alive(inspector, figure_of(inspector, column->actor->hash))) {
            first = first ? first : column->actor;
            ++*count;
        }
    }
    return first;
}

static status look_for_hunger(inspector *inspector, records *batches,
                              const evaluation_view *evaluation, error *error) {
    (void)error;
    const session_view *session = evaluation->session;
    int64_t taken = 0;
    EACH (table, evaluation->tables) {
        int64_t count = 0;
        const name *work = taken && taken == session->units &&
                                   session->picky >> (table - evaluation->tables.items) & 1
                               ? find_own_work(inspector, evaluation->tables, table, &count)
                               : NULL;
        EACH (row, table->units)
            taken += row->pick != NO_INDEX;
        if (!work)
            continue;
        hungry *own = records_get(batches, key_of(session->key, table->batch->hash), sizeof *own);
        own->wait = (episode){FINDING_STARVED_BATCH,
                              false,
                              origin_of(inspector, session->from.session_number,
                                        inspector_name(inspector, table->batch)),
                              0,
                              inspector_name(inspector, work),
                              .count = 1,
                              own->wait.count ? own->wait.start : now(inspector)};
        own->seen_tick = evaluation->key.tick;
        own->targets = count;
    }
    return STATUS_OK;
}

static void stay_hungry(inspector *inspector, records *batches) {
    EACH_RECORD (hungry, own, *batches) {
        const session_view *session = session_of(inspector, own->wait.from.session_number);
        own->wait.end = now(inspector);
        if (own->wait.count &&
            !(session && session->running && session->evaluated_tick == own->seen_tick)) {
            tell_hunger(inspector, own);
            *own = (hungry){own->key};
        }
    }
}

static bool is_fed(inspector *inspector, void *record) {
    (void)inspector;
    return !((const hungry *)record)->wait.count;
}

const detector starved_batch_detector = {sizeof(hungry), .evaluated = look_for_hunger, stay_hungry,
                                         tell_hunger, is_fed};
