/* Why a session left an actor alone in a lull, from its batch spans and then its pairs. */
#include "history/finding_neglect.h"

enum {
    LOOKS = 4 /* at a suspect, in the time of its threshold */
};

rows neglect_pool_at(const finding_search *search, const finding_session *session,
                     const finding_moment *moment, bool of_units, const name *only) {
    return database_rows(search->db, "finding_pool",
                         CELLS(int_cell(search->world), int_cell(session->number),
                               int_cell(moment->tick), int_cell(moment->cut_tick),
                               text_cell(of_units ? "unit" : "target"), name_cell(only)));
}

/* What an evaluation's batches did with one member of a pool. */
typedef struct {
    bool pooled, admitted;
    bool waiting;           /* a batch that admitted it had no pairs at all */
    bool paired, contested; /* one had pairs, or candidates */
    uint64_t capped;        /* a bit for each batch whose allocator may leave room unused */
} standing;

static status read_standing(const finding_sweep *sweep, const finding_moment *moment, standing *out,
                            error *error) {
    const finding_search *search = sweep->search;
    const episode *subject = &sweep->subject;
    *out = (standing){0};
    status status = STATUS_OK;
    rows places = neglect_pool_at(search, subject->session, moment, subject->unit,
                                  subject->unit ? subject->unit : subject->target);
    while (!status && rows_next(&places)) {
        out->pooled = true;
        rows found = database_rows(
            search->db, "finding_admitting_batches",
            CELLS(int_cell(search->world), int_cell(subject->session->number),
                  int_cell(moment->tick), int_cell(moment->cut_tick),
                  text_cell(subject->unit ? "unit" : "target"), rows_cell(&places, 1)));
        while (rows_next(&found)) {
            out->admitted = true;
            out->waiting |= !rows_integer(&found, 0);
            out->paired |= rows_integer(&found, 0) > 0;
            out->contested |= rows_integer(&found, 1) > 0;
            out->capped |= (uint64_t)rows_integer(&found, 2) << (rows_integer(&found, 3) & 63);
        }
        status = rows_end(&found, error);
    }
    return rows_end_after(&places, status, error);
}

static const name *own_name(finding_search *search, const name *other) {
    return other ? names_add(&search->names, other->text, other->length) : NULL;
}

/* Why a unit that has pairs of a verdict is idle, where that is a fault. The greatest `weight` is
 * the nearest that the unit came to work; one with no hint is no fault. */
static const struct {
    int weight;
    const char *hint;
} causes[VERDICTS] = {
    [VERDICT_NO_COMMAND] = {1, "Map the batch's intent to a command in the unit's intents."},
    [VERDICT_INVALID_TARGET] = {2, NULL}, /* so it is once the enemies are dead */
    [VERDICT_WRONG_TARGET_TYPE] = {3, "Give the batch the type of target that the command takes."},
    [VERDICT_CANNOT_OBEY] = {4, "The unit fails the command's requires.unit. Look for a tag that "
                                "was never removed."},
    [VERDICT_BELOW_MIN_SCORE] = {5, "Lower the batch's min_score, or add a batch without one."},
    [VERDICT_UNCANCELABLE] = {6, NULL},
    [VERDICT_COOLING_DOWN] = {6, NULL}, /* restart_loop reports that */
    [VERDICT_OK] = {7, "Check the allocator's quotas, or add a last batch for the rest."},
};

typedef struct {
    const pair_table *table;
    uint32_t pair;
    verdict verdict;
    bool selected; /* then its command has ended since, and it waits for the next evaluation */
} best_pair;

static void find_best_pair(const pair_table *table, const name *unit, best_pair *best) {
    EACH (row, table->units) {
        if (!text_equal(row->id->text, unit->text))
            continue;
        best->selected |= row->pick != NO_INDEX;
        for (uint32_t pair = row->first; pair < row->first + row->count; pair++) {
            verdict verdict = table->rulings.items[table->ruling[pair]].verdict;
            if (table->column[pair] &&
                table->targets.items[table->column[pair]].limit == LIMIT_BLOCKED)
                continue;
            int lead = best->table ? causes[verdict].weight - causes[best->verdict].weight : 1;
            if (lead > 0 || (!lead && table->terms[PAIR_SCORE][pair] >
                                          best->table->terms[PAIR_SCORE][best->pair]))
                *best = (best_pair){table, pair, verdict, best->selected};
        }
    }
}

static void blame_capacity(finding_search *search, const target_column *aimed, episode *out) {
    out->kind = FINDING_CAPACITY_STARVED;
    out->target = own_name(search, aimed->actor);
    out->reason = names_add_text(&search->names, aimed->held ? "other_sessions" : "own_session");
    out->hint = aimed->held ? "Other sessions hold the target's capacity. If they are another "
                              "team's, set capacity.per_team; if not, raise the limit."
                            : NULL;
}

static const char fallback_hint[] =
    "Other sessions hold the target's capacity, so the unit fell through to a later batch. "
    "If they are another team's, set capacity.per_team; if not, raise the limit.";

/* A unit that a batch selected with no actor is still starved, if other sessions held all the room
 * on its best target in an earlier one. */
static void blame_fallback(finding_search *search, const pair_tables *tables, episode *out) {
    best_pair denied = {0};
    EACH (table, *tables) {
        EACH (row, table->units) {
            if (row->pick == NO_INDEX || !text_equal(row->id->text, out->unit->text))
                continue;
            if (!denied.table || table->targets.items[row->pick].actor)
                return;
            blame_capacity(search, &denied.table->targets.items[denied.table->column[denied.pair]],
                           out);
            out->count = 1;
            out->batch = own_name(search, denied.table->batch);
            out->hint = fallback_hint;
            return;
        }
        best_pair best = {0};
        find_best_pair(table, out->unit, &best);
        if (denied.table || !best.table || best.verdict != VERDICT_OK || !table->column[best.pair])
            continue;
        const target_column *aimed = &table->targets.items[table->column[best.pair]];
        if (aimed->limit != LIMIT_UNLIMITED && aimed->held >= aimed->limit)
            denied = best;
    }
}

static status blame_unit(const finding_sweep *sweep, const finding_moment *moment, episode *out,
                         error *error) {
    finding_search *search = sweep->search;
    standing unit;
    TRY(read_standing(sweep, moment, &unit, error));
    if (unit.pooled && !unit.admitted && moment->selected) {
        out->count = 1;
        out->reason = names_add_text(&search->names, "unit_filtered");
        out->hint = "Every batch's unit filters drop it. Check its role and tags against them.";
    }
    if (!unit.paired)
        return STATUS_OK;
    pair_tables tables;
    best_pair best = {0};
    TRY(pair_reader_get(&search->pairs, out->session->number, moment->tick, out->unit->text,
                        &tables, error));
    EACH (table, tables)
        find_best_pair(table, out->unit, &best);
    if (best.selected)
        blame_fallback(search, &tables, out);
    /* A healer has no command for the attack batch, and is only waiting for its own. */
    if (!best.table || best.selected || !causes[best.verdict].hint ||
        (best.verdict == VERDICT_NO_COMMAND && unit.waiting))
        return STATUS_OK;
    const target_column *aimed = &best.table->targets.items[best.table->column[best.pair]];
    bool scored = best.verdict == VERDICT_OK;
    out->count = 1;
    out->batch = own_name(search, best.table->batch);
    out->reason =
        names_add_text(&search->names, scored ? "not_selected" : verdict_words[best.verdict]);
    out->hint = causes[best.verdict].hint;
    bool capped = unit.capped >> ((best.table - tables.items) & 63) & 1;
    if (scored && best.table->column[best.pair] && aimed->limit != LIMIT_UNLIMITED &&
        (!capped || !finding_has_room(aimed)))
        blame_capacity(search, aimed, out);
    return STATUS_OK;
}

/* A unit is idle or starved, never both, and a sweep looks for one of them. */
static status test_unit(const finding_sweep *sweep, const finding_moment *moment, episode *out,
                        error *error) {
    out->kind = FINDING_IDLE_UNIT;
    TRY(blame_unit(sweep, moment, out, error));
    if (out->kind != sweep->subject.kind)
        out->count = 0;
    return STATUS_OK;
}

static bool could_take(const pair_table *table, const unit_row *row, const name *target) {
    for (uint32_t pair = row->first; pair < row->first + row->count; pair++) {
        const target_column *aimed = &table->targets.items[table->column[pair]];
        if (table->rulings.items[table->ruling[pair]].verdict == VERDICT_OK &&
            text_equal(name_text(aimed->actor), target->text) && finding_has_room(aimed))
            return true;
    }
    return false;
}

/* Whether the unit's assignment on that tick is one that lasts as long as the threshold. A target
 * that only waits its turn, while the units work through others, isn't being ignored. */
static status is_settled(const finding_search *search, const name *unit, int64_t tick, bool *out,
                         error *error) {
    rows found = database_rows(search->db, "finding_assignment_at",
                               CELLS(int_cell(search->world), name_cell(unit), int_cell(tick)));
    *out = rows_next(&found) &&
           finding_time_us(search, rows_integer(&found, 0), finding_end(search, &found, 1)) >=
               finding_threshold_of(search, FINDING_IGNORED_TARGET, "seconds");
    return rows_end(&found, error);
}

static status test_target(const finding_sweep *sweep, const finding_moment *moment, episode *out,
                          error *error) {
    finding_search *search = sweep->search;
    standing target;
    TRY(read_standing(sweep, moment, &target, error));
    if (!target.contested)
        return STATUS_OK;
    pair_tables tables;
    TRY(pair_reader_get(&search->pairs, out->session->number, moment->tick, NULL, &tables, error));
    EACH (table, tables) {
        EACH (row, table->units) {
            bool settled = false;
            if (row->pick != NO_INDEX && could_take(table, row, out->target))
                TRY(is_settled(search, row->id, moment->tick, &settled, error));
            if (settled) {
                out->count = 1;
                out->batch = own_name(search, table->batch);
                return STATUS_OK;
            }
        }
    }
    return STATUS_OK;
}

static void report(finding_search *search, episode found) {
    if (finding_time_us(search, found.start_tick, found.end_tick) <
        finding_threshold_of(search, found.kind, "seconds"))
        return;
    double seconds = found.harm = finding_seconds(search, found.start_tick, found.end_tick);
    if (found.kind == FINDING_IDLE_UNIT) {
        finding_report(search, found, "%s stood idle for %.1f s while there was work (%s)",
                       found.unit->text, seconds, found.reason->text);
    } else if (found.kind == FINDING_CAPACITY_STARVED) {
        finding_report(search, found, "%s %s for %.1f s because %s held all the room on %s",
                       found.unit->text,
                       found.hint == fallback_hint ? "had only a fallback" : "stood idle", seconds,
                       found.hint ? "other sessions" : "its own session",
                       found.target ? found.target->text : "its places");
    } else {
        found.variety[0] = name_key(found.target);
        found.harm /= 2; /* the units were busy with something else */
        finding_report(search, found, "%s was a candidate for %.1f s, and nobody was sent",
                       found.target->text, seconds);
    }
}

status neglect_judge(finding_search *search, const finding_session *session, finding_id kind,
                     const name *id, lull during, int64_t shortest_us, error *error) {
    bool is_unit = kind != FINDING_IGNORED_TARGET;
    episode unit = {kind, session, .unit = id},
            target = {FINDING_IGNORED_TARGET, session, .target = id};
    finding_sweep sweep = {search, is_unit ? unit : target, shortest_us / LOOKS,
                           is_unit ? test_unit : test_target, report};
    return finding_sweep_run(&sweep, during.from, during.to, error);
}
