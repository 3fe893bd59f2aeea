/* Actors that a session left alone: idle_unit, capacity_starved and ignored_target.
 *
 * Each step is dearer than the one before, and runs only on what that left: one pass finds the
 * long lulls in which a living actor ran no command, or none was aimed at it; pools are sampled for
 * actors in a lull; batch spans say whether a batch had pairs for them; and only then are the pairs
 * read. */
#include "history/finding_search.h"

enum {
    LOOKS = 4 /* at a suspect, in the time of its threshold */
};

typedef struct {
    int64_t from, to;
} lull;

typedef struct {
    int64_t free_tick, alive_until;
    ARRAY(lull) lulls;
} neglected;

typedef struct {
    finding_search *search;
    bool of_units;
    int64_t shortest_us;
    ARRAY(neglected) actors; /* by the number of the id's name */
    bool lulls_found, any_lull;
    finding_table swept; /* by session, or by session and actor: the next tick to look at */
} neglect;

static void end_lull(neglect *job, neglected *actor, int64_t tick) {
    tick = MIN(tick, actor->alive_until);
    if (tick <= actor->free_tick ||
        finding_time_us(job->search, actor->free_tick, tick) < job->shortest_us)
        return;
    array_push(actor->lulls, (lull){actor->free_tick, tick});
    job->any_lull = true;
}

static status find_lulls(neglect *job, error *error) {
    finding_search *search = job->search;
    const finding_request *request = search->request;
    rows found =
        database_rows(search->db, job->of_units ? "finding_unit_work" : "finding_target_work",
                      CELLS(int_cell(search->world), int_cell(search->last_tick),
                            text_cell(job->of_units ? request->unit : request->target)));
    while (rows_next(&found)) {
        int64_t tick = rows_integer(&found, 0), until = finding_end(search, &found, 1);
        uint32_t number = finding_name(search, &found, 2)->number;
        if (number >= job->actors.count)
            array_resize(job->actors, number + 1);
        neglected *actor = &job->actors.items[number];
        bool is_command = rows_integer(&found, 3);
        if (is_command || tick > actor->alive_until) {
            end_lull(job, actor, tick);
            actor->free_tick = MAX(actor->free_tick, is_command ? until : tick);
        }
        if (!is_command)
            actor->alive_until = until;
    }
    EACH (actor, job->actors)
        end_lull(job, actor, search->last_tick);
    return rows_end(&found, error);
}

static const lull *lull_at(const neglect *job, const name *id, int64_t tick) {
    if (id->number >= job->actors.count)
        return NULL;
    const neglected *actor = &job->actors.items[id->number];
    for (uint32_t low = 0, high = actor->lulls.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        const lull *found = &actor->lulls.items[middle];
        if (tick < found->from)
            high = middle;
        else if (tick >= found->to)
            low = middle + 1;
        else
            return found;
    }
    return NULL;
}

static rows pool_at(const finding_search *search, const finding_session *session,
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
    rows places = pool_at(search, subject->session, moment, subject->unit,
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
    return finding_rows_end(&places, status, error);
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
} best_pair;

static void find_best_pair(const pair_table *table, const name *unit, best_pair *best) {
    EACH (row, table->units) {
        if (!text_equal(row->id->text, unit->text))
            continue;
        for (uint32_t pair = row->first; pair < row->first + row->count; pair++) {
            verdict verdict = table->rulings.items[table->ruling[pair]].verdict;
            if (table->column[pair] &&
                table->targets.items[table->column[pair]].limit == LIMIT_BLOCKED)
                continue;
            int lead = best->table ? causes[verdict].weight - causes[best->verdict].weight : 1;
            if (lead > 0 || (!lead && table->terms[PAIR_SCORE][pair] >
                                          best->table->terms[PAIR_SCORE][best->pair]))
                *best = (best_pair){table, pair, verdict};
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

static status test_unit(const finding_sweep *sweep, const finding_moment *moment, episode *out,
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
    /* A healer has no command for the attack batch, and is only waiting for its own. */
    if (!best.table || !causes[best.verdict].hint ||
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
        finding_report(search, found, "%s stood idle for %.1f s because %s held all the room on %s",
                       found.unit->text, seconds, found.hint ? "other sessions" : "its own session",
                       found.target ? found.target->text : "its places");
    } else {
        found.variety[0] = name_key(found.target);
        found.harm /= 2; /* the units were busy with something else */
        finding_report(search, found, "%s was a candidate for %.1f s, and nobody was sent",
                       found.target->text, seconds);
    }
}

static status examine(neglect *job, const finding_session *session, const name *id,
                      const lull *during, error *error) {
    int64_t *swept = RECORD_OF(&job->swept, int64_t, session->number, name_key(id));
    int64_t to = MIN(during->to, session->end_tick);
    if (*swept > to)
        return STATUS_OK;
    *swept = to + 1;
    finding_sweep sweep = {job->search,
                           {job->of_units ? FINDING_IDLE_UNIT : FINDING_IGNORED_TARGET, session,
                            job->of_units ? id : NULL, job->of_units ? NULL : id},
                           job->shortest_us / LOOKS,
                           job->of_units ? test_unit : test_target,
                           report};
    return finding_sweep_run(&sweep, MAX(during->from, session->start_tick), to, error);
}

static status sample_pool(neglect *job, const finding_session *session, int64_t tick,
                          error *error) {
    finding_search *search = job->search;
    finding_moment moment;
    TRY(finding_moment_at(search, session, tick, &moment, error));
    if (!moment.completed)
        return STATUS_OK;
    /* Examining one reads the pool again, with the same statement. */
    ARRAY(const name *) suspects = {0};
    rows found = pool_at(search, session, &moment, job->of_units, NULL);
    while (rows_next(&found)) {
        const name *id = finding_name(search, &found, 0);
        if (id && lull_at(job, id, tick))
            array_push(suspects, id);
    }
    status status = rows_end(&found, error);
    for (uint32_t i = 0; !status && i < suspects.count; i++)
        status =
            examine(job, session, suspects.items[i], lull_at(job, suspects.items[i], tick), error);
    array_free(suspects);
    return status;
}

/* Any stretch as long as the threshold has one of these samples in it. */
static status sample_pools(neglect *job, const finding_session *session, int64_t from, int64_t to,
                           error *error) {
    if (!session || !finding_session_wanted(job->search, session))
        return STATUS_OK;
    if (!job->lulls_found)
        TRY(find_lulls(job, error));
    job->lulls_found = true;
    int64_t *tick = RECORD_OF(&job->swept, int64_t, session->number);
    for (*tick = MAX(*tick, MAX(from, session->start_tick)); job->any_lull && *tick < to;
         *tick = finding_tick_after(job->search, *tick, job->shortest_us))
        TRY(sample_pool(job, session, *tick, error));
    return STATUS_OK;
}

static void neglect_free(neglect *job) {
    EACH (actor, job->actors)
        array_free(actor->lulls);
    array_free(job->actors);
    finding_table_free(&job->swept);
}

status detect_idle_units(finding_search *search, error *error) {
    int64_t idle_us = finding_threshold_of(search, FINDING_IDLE_UNIT, "seconds"),
            starved_us = finding_threshold_of(search, FINDING_CAPACITY_STARVED, "seconds");
    neglect job = {search, true, MIN(idle_us, starved_us)};
    status status = STATUS_OK;
    EACH (session, search->sessions)
        if (!status)
            status = sample_pools(&job, session, session->start_tick, session->end_tick, error);
    neglect_free(&job);
    return status;
}

status detect_ignored_targets(finding_search *search, error *error) {
    neglect job = {search, false, finding_threshold_of(search, FINDING_IGNORED_TARGET, "seconds")};
    status status = STATUS_OK;
    rows found = database_rows(search->db, "finding_long_assignments",
                               CELLS(int_cell(search->world), int_cell(search->last_tick),
                                     int_cell(job.shortest_us / search->longest_step_us)));
    while (!status && rows_next(&found))
        status = sample_pools(&job, finding_session_of(search, rows_integer(&found, 0)),
                              rows_integer(&found, 1), finding_end(search, &found, 2), error);
    neglect_free(&job);
    return finding_rows_end(&found, status, error);
}
