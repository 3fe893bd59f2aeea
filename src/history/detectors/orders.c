/* What becomes of the game's own orders: repeated_rejection, manual_overridden and waiting_order.
 */
#include "history/detectors/detectors.h"

/* What one event is taken to cost, in unit-seconds, where the record can't say. */
enum {
    REJECTION_HARM = 1,
    OVERRIDE_HARM = 10,
};

typedef struct {
    word key;
    episode streak;
    int64_t number;
    word op, reason;
} refused;

static void tell_rejections(inspector *inspector, void *record) {
    refused *own = record;
    episode found = own->streak;
    if (found.count < threshold(inspector, FINDING_REPEATED_REJECTION, 0))
        return;
    found.harm = (double)found.count * REJECTION_HARM;
    const char *op = text_of(inspector, own->op);
    tell(inspector, &own->number, &found,
         (account){text_of(inspector, own->reason), op ? op : "enqueue", NULL,
                   json_pack("{sI ss?}", "rejections", (json_int_t)found.count, "op", op),
                   inspector_format(inspector, "%s%s%s%s%s was rejected %" PRId64 " times as %s",
                                    op ? op : "a queued request", found.command ? " of " : "",
                                    text_or(inspector, found.command, ""),
                                    found.unit ? " for " : "", text_or(inspector, found.unit, ""),
                                    found.count, text_or(inspector, own->reason, "unfit"))});
}

/* A game's word on a command may cross with that command's end. And a fork is fed the game's words
 * about the recording's commands, so only one that missed there too is the game's fault. */
static bool is_excused(const inspector *inspector, const happening *row) {
    const figure *unit = figure_of(inspector, row->unit);
    return row->reason == word_of("not_current") &&
           ((row->tick >= inspector->diverged_tick && !row->flag) ||
            (unit && unit->ended.external &&
             us_since(inspector, unit->ended.at.us) <= SECONDS_US(PAUSE_S)));
}

static bool has_stopped_asking(inspector *inspector, void *record) {
    return us_since(inspector, ((const refused *)record)->streak.end.us) >
           threshold(inspector, FINDING_REPEATED_REJECTION, 1);
}

static void follow_rejection(inspector *inspector, records *requests, const happening *row) {
    if (is_excused(inspector, row))
        return;
    origin from = origin_of(inspector, row->session, 0);
    refused *own = records_get(requests,
                               key_of(key_of(from.session, row->unit),
                                      key_of(key_of(row->name, row->command), row->reason)),
                               sizeof *own);
    if (!own->streak.count || has_stopped_asking(inspector, own)) {
        tell_rejections(inspector, own);
        *own = (refused){own->key, {.start = now(inspector)}, 0, row->name, row->reason};
    }
    own->streak = (episode){FINDING_REPEATED_REJECTION,
                            false,
                            from,
                            row->unit,
                            row->target,
                            row->command,
                            0,
                            own->streak.count + 1,
                            own->streak.start,
                            now(inspector)};
}

const detector rejection_detector = {sizeof(refused), .notes = NOTES(REJECTIONS), follow_rejection,
                                     .tell = tell_rejections, has_stopped_asking};

typedef struct {
    word key;
    episode all;
    int64_t number;
} overridden;

static void tell_overrides(inspector *inspector, void *record) {
    overridden *own = record;
    episode found = own->all;
    if (found.count < threshold(inspector, FINDING_MANUAL_OVERRIDDEN, 0))
        return;
    found.harm = (double)found.count * OVERRIDE_HARM;
    found.worst_tick = found.end.tick;
    tell(inspector, &own->number, &found,
         (account){NULL, "plan/batches", NULL, json_pack("{sI}", "orders", (json_int_t)found.count),
                   inspector_format(inspector,
                                    "%s replaced %" PRId64 " manual order%s of %s, last %s",
                                    text_or(inspector, found.from.session, ""), found.count,
                                    found.count == 1 ? "" : "s", unit_text(inspector, &found),
                                    text_or(inspector, found.command, ""))});
}

static void follow_override(inspector *inspector, records *units, const happening *row) {
    const figure *unit = row->ending || !row->session ? NULL : figure_of(inspector, row->unit);
    if (!unit || !unit->ended.manual_replaced || unit->ended.at.tick != row->tick)
        return;
    origin from = origin_of(inspector, row->session, 0);
    overridden *own = records_get(units, key_of(from.session, row->unit), sizeof *own);
    own->all = (episode){FINDING_MANUAL_OVERRIDDEN,
                         false,
                         from,
                         row->unit,
                         unit->ended.target,
                         unit->ended.command,
                         0,
                         own->all.count + 1,
                         own->all.count ? own->all.start : now(inspector),
                         now(inspector)};
}

static bool unit_is_gone(inspector *inspector, void *record) {
    return actor_is_gone(inspector, &((overridden *)record)->all.unit);
}

const detector override_detector = {sizeof(overridden), .notes = NOTES(EXECUTIONS), follow_override,
                                    .tell = tell_overrides, unit_is_gone};

enum {
    OVERTAKEN_AFTER = 3, /* other commands */
    SLOW_AFTER = 4,      /* thresholds, behind a command that may yet end */
};

/* The first request in a unit's queue. */
typedef struct {
    word unit;
    episode wait; /* its count is 0 unless there is one */
    int64_t number, until;
    word aim, ahead; /* the command that it is behind */
    int64_t posted_us, overtaken;
} queue_head;

static void tell_wait(inspector *inspector, void *record) {
    queue_head *own = record;
    episode found = own->wait;
    int64_t needed_us = threshold(inspector, FINDING_WAITING_ORDER, 0);
    bool endless = own->posted_us >= needed_us,
         overtaken = !endless && own->overtaken >= OVERTAKEN_AFTER;
    found.mild = !endless && !overtaken;
    if (!found.count || episode_us(&found) < (found.mild ? SLOW_AFTER : 1) * needed_us)
        return;
    found.harm = episode_seconds(&found);
    tell(inspector, &own->number, &found,
         (account){endless     ? "behind_endless"
                   : overtaken ? "overtaken"
                               : "behind_slow",
                   overtaken ? "enqueue" : command_setting(inspector, own->ahead),
                   overtaken ? "Other commands keep going ahead of it. Add a not_manual filter, or "
                               "have the game stop sending them."
                             : NULL,
                   json_pack("{ss? sI}", "behind", text_of(inspector, own->ahead), "overtaken",
                             (json_int_t)own->overtaken),
                   inspector_format(inspector, "%s's order to %s%s%s waited for %.1f s behind %s",
                                    unit_text(inspector, &found),
                                    text_or(inspector, found.command, ""), found.target ? " " : "",
                                    text_or(inspector, found.target, ""), found.harm,
                                    text_or(inspector, own->ahead, "nothing"))});
}

static void end_wait(inspector *inspector, queue_head *own) {
    if (own->wait.count)
        own->wait.end = now(inspector);
    tell_wait(inspector, own);
    *own = (queue_head){own->unit};
}

static void wait_anew(inspector *inspector, queue_head *own) {
    queue_head next = {own->unit, own->wait, 0, own->until, own->aim};
    end_wait(inspector, own);
    next.wait.start = next.wait.end = now(inspector);
    *own = next;
}

static void follow_queue(inspector *inspector, records *units, const happening *row) {
    queue_head *own = row->stream == QUEUES ? records_get(units, row->unit, sizeof *own)
                                            : records_find(units, row->unit);
    if (!own || row->ending)
        return;
    bool same =
        own->wait.count && own->wait.command == row->command && own->aim == happening_aim(row);
    if (row->stream == EXECUTIONS) {
        bool began_since = own->wait.count && row->tick > own->wait.start.tick;
        own->overtaken += began_since && !same;
        if (began_since && same) /* so any that waits now is another like it */
            wait_anew(inspector, own);
        return;
    }
    if (!same) {
        end_wait(inspector, own);
        own->wait = (episode){FINDING_WAITING_ORDER, .unit = row->unit, row->target,
                              row->command,          .count = 1,        now(inspector),
                              now(inspector)};
        own->aim = happening_aim(row);
    }
    own->until = row->end_tick;
}

static void go_on_waiting(inspector *inspector, records *units) {
    EACH_RECORD (queue_head, own, *units) {
        const figure *unit = own->wait.count ? figure_of(inspector, own->unit) : NULL;
        if (!unit || now(inspector).tick >= own->until) {
            end_wait(inspector, own);
            continue;
        }
        if (unit->posted)
            own->posted_us += us_since(inspector, own->wait.end.us);
        own->ahead = unit->deed.number ? unit->deed.command : own->ahead;
        own->wait.end = now(inspector);
        if (!is_alive(inspector, unit) || !is_heard(inspector, unit))
            wait_anew(inspector, own);
    }
}

static bool has_no_queue(inspector *inspector, void *record) {
    (void)inspector;
    return !((const queue_head *)record)->wait.count;
}

const detector queue_detector = {sizeof(queue_head), .notes = NOTES(QUEUES) | NOTES(EXECUTIONS),
                                 follow_queue,       .end_tick = go_on_waiting,
                                 tell_wait,          has_no_queue};
