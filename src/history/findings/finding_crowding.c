/* crowding: one pass over the assignments finds the crowds, and only their pairs are read. */
#include "history/findings/finding_search.h"

#include <inttypes.h>

enum {
    LOOKS = 2 /* at a crowd, in the time of its threshold */
};

/* One session's units on one target. */
typedef struct {
    episode crowd;       /* its count is 0 unless there is one */
    ARRAY(int64_t) ends; /* of the live assignments, the latest first */
} crowd_collector;

static bool is_picked(const pair_tables *tables, const name *actor) {
    EACH (table, *tables)
        EACH (row, table->units)
            if (row->pick != NO_INDEX &&
                text_equal(name_text(table->targets.items[row->pick].actor), actor->text))
                return true;
    return false;
}

/* Another actor that the unit could have had, and that nobody has. */
static const name *free_choice(const pair_tables *tables, const pair_table *table,
                               const unit_row *row) {
    for (uint32_t pair = row->first; pair < row->first + row->count; pair++) {
        const target_column *other = &table->targets.items[table->column[pair]];
        if (table->rulings.items[table->ruling[pair]].verdict == VERDICT_OK && other->actor &&
            !other->held && finding_has_room(other) && !is_picked(tables, other->actor))
            return other->actor;
    }
    return NULL;
}

/* The episode's `harm` carries the size of the crowd to report(). */
static status test_crowd(const finding_sweep *sweep, const finding_moment *moment, episode *out,
                         error *error) {
    finding_search *search = sweep->search;
    pair_tables tables;
    TRY(pair_reader_get(&search->pairs, out->session->number, moment->tick, NULL, &tables, error));
    EACH (table, tables) {
        EACH (row, table->units) {
            if (row->pick == NO_INDEX ||
                !text_equal(name_text(table->targets.items[row->pick].actor), out->target->text))
                continue;
            out->harm++;
            if (!out->count && free_choice(&tables, table, row)) {
                out->count = 1;
                out->batch = names_add_text(&search->names, table->batch->text);
            }
        }
    }
    return STATUS_OK;
}

static bool lasted(const finding_search *search, const episode *crowd) {
    return finding_time_us(search, crowd->start_tick, crowd->end_tick) >=
           finding_threshold_of(search, FINDING_CROWDING, "seconds");
}

static status report(const finding_sweep *sweep, episode found, error *error) {
    (void)error;
    finding_search *search = sweep->search;
    double units = found.harm, seconds = finding_seconds(search, found.start_tick, found.end_tick);
    found.harm = (units - 1) * seconds / 2; /* they weren't idle, only less use */
    if (!lasted(search, &found))
        return STATUS_OK;
    if (found.partial_us)
        finding_report(
            search, found,
            "%s was crowded for %.1f s while a target had none, by %.0f units for %.1f s of it",
            found.target->text, seconds, units, (double)found.partial_us / TIME_SCALE);
    else
        finding_report(search, found, "%.0f units were on %s for %.1f s while a target had none",
                       units, found.target->text, seconds);
    return STATUS_OK;
}

static status end_crowd(finding_search *search, episode *crowd, error *error) {
    finding_sweep sweep = {search, *crowd,
                           finding_threshold_of(search, FINDING_CROWDING, "seconds") / LOOKS,
                           test_crowd, report};
    bool suspect = crowd->count && lasted(search, crowd);
    crowd->count = 0;
    return suspect ? finding_sweep_run(&sweep, crowd->start_tick, crowd->end_tick, error)
                   : STATUS_OK;
}

static status join(finding_search *search, crowd_collector *on, const rows *assignment,
                   int64_t fewest, error *error) {
    int64_t tick = rows_integer(assignment, "tick"),
            end_tick = finding_end(search, assignment, "end_tick");
    while (on->ends.count && *array_last(on->ends) <= tick)
        on->ends.count--;
    uint32_t at = 0;
    while (at < on->ends.count && on->ends.items[at] > end_tick)
        at++;
    array_insert(on->ends, at, end_tick);
    if (on->ends.count < fewest)
        return STATUS_OK;
    if (tick > on->crowd.end_tick)
        TRY(end_crowd(search, &on->crowd, error));
    if (!on->crowd.count)
        on->crowd.start_tick = MAX(tick, search->first_tick);
    on->crowd.count = 1;
    on->crowd.end_tick = on->ends.items[fewest - 1];
    if (!on->crowd.target && lasted(search, &on->crowd)) {
        on->crowd.target = names_add_text(&search->names, rows_text(assignment, "target"));
        on->crowd.variety[0] = name_key(on->crowd.target);
    }
    return STATUS_OK;
}

static bool forget_if_dispersed(void *record, int64_t tick, void *search) {
    crowd_collector *on = record;
    if (on->ends.items[0] >= tick || (on->crowd.count && lasted(search, &on->crowd)))
        return false;
    array_free(on->ends);
    return true;
}

status detect_crowding(finding_search *search, error *error) {
    int64_t fewest = finding_threshold_of(search, FINDING_CROWDING, "units");
    finding_table targets = {0};
    buffer key = {0}; /* the session's number, then the target's id */
    status status = STATUS_OK;
    rows found = finding_pass(search, "finding_attention", search->request->target, 0);
    while (!status && rows_next(&found)) {
        const finding_session *session =
            finding_session_of(search, rows_integer(&found, "session"));
        if (!session || !finding_session_wanted(search, session))
            continue;
        finding_table_thin(&targets, forget_if_dispersed, rows_integer(&found, "tick"), search);
        key.count = 0;
        put_raw(&key, &session->number, sizeof(int64_t));
        put_raw(&key, rows_text(&found, "target"), strlen(rows_text(&found, "target")));
        crowd_collector *on =
            finding_table_get(&targets, key.items, key.count, sizeof(crowd_collector));
        if (!on->crowd.session)
            on->crowd = (episode){FINDING_CROWDING, session};
        status = join(search, on, &found, fewest, error);
    }
    status = rows_end_after(&found, status, error);
    EACH (item, targets.all) {
        crowd_collector *on = *item;
        if (!status)
            status = end_crowd(search, &on->crowd, error);
        array_free(on->ends);
    }
    finding_table_free(&targets);
    array_free(key);
    return status;
}
