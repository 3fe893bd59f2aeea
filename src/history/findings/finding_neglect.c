/* Actors that a session left alone: idle_unit, capacity_starved and ignored_target.
 *
 * Each step is dearer than the one before, and runs only on what that left: one pass finds the
 * long lulls in which a living actor ran no command, or none was aimed at it; pools are sampled for
 * actors in a lull; batch spans say whether a batch had pairs for them; and only then are the pairs
 * read. */
#include "history/findings/finding_neglect.h"

typedef struct {
    int64_t free_tick, alive_until;
    ARRAY(lull) lulls;
} neglected;

typedef struct {
    neglect_case sought;
    const char *work_query; /* when each actor was alive, and when it was in no lull */
    bool of_units;
    ARRAY(neglected) actors; /* those with lulls, by the number of the id's name */
    bool lulls_found, any_lull;
    finding_table swept; /* by session, or by session and actor: the next tick to look at */
} neglect;

static void end_lull(neglect *cases, neglected *actor, int64_t tick) {
    tick = MIN(tick, actor->alive_until);
    if (tick <= actor->free_tick ||
        finding_time_us(cases->sought.search, actor->free_tick, tick) < cases->sought.shortest_us)
        return;
    array_push(actor->lulls, (lull){actor->free_tick, tick});
    cases->any_lull = true;
}

/* Ends its last lull, and hands its lulls to the search. */
static void keep_lulls(neglect *cases, neglected *actor) {
    end_lull(cases, actor, cases->sought.search->last_tick);
    if (!actor->lulls.count)
        return;
    uint32_t number =
        names_add_text(&cases->sought.search->names, finding_table_key(actor))->number;
    if (number >= cases->actors.count)
        array_resize(cases->actors, number + 1);
    EACH (each, actor->lulls)
        array_push(cases->actors.items[number].lulls, *each);
    array_free(actor->lulls);
}

static bool forget_if_gone(void *record, int64_t tick, void *cases) {
    neglected *actor = record;
    bool gone = MAX(actor->alive_until, actor->free_tick) < tick;
    if (gone)
        keep_lulls(cases, actor);
    return gone;
}

static status find_lulls(neglect *cases, error *error) {
    finding_search *search = cases->sought.search;
    const finding_request *request = search->request;
    finding_table living = {0};
    rows found = finding_pass(search, cases->work_query,
                              cases->of_units ? request->unit : request->target, 0);
    while (rows_next(&found)) {
        int64_t tick = rows_integer(&found, "tick"), until = finding_end(search, &found, "until");
        finding_table_thin(&living, forget_if_gone, tick, cases);
        neglected *actor = RECORD_NAMED(&living, neglected, rows_text(&found, "unit"));
        bool is_command = rows_integer(&found, "is_command");
        if (is_command || tick > actor->alive_until) {
            end_lull(cases, actor, tick);
            actor->free_tick = MAX(actor->free_tick, is_command ? until : tick);
        }
        if (!is_command)
            actor->alive_until = until;
    }
    EACH (actor, living.all)
        keep_lulls(cases, *actor);
    finding_table_free(&living);
    return rows_end(&found, error);
}

static const lull *lull_at(const neglect *cases, const name *id, int64_t tick) {
    if (id->number >= cases->actors.count)
        return NULL;
    const neglected *actor = &cases->actors.items[id->number];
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

static status examine(neglect *cases, const finding_session *session, const name *id,
                      const lull *during, error *error) {
    int64_t *swept = RECORD_OF(&cases->swept, int64_t, session->number, name_key(id));
    int64_t to = MIN(during->to, session->end_tick);
    if (*swept > to)
        return STATUS_OK;
    *swept = to + 1;
    return neglect_judge(&cases->sought, session, id,
                         (lull){MAX(during->from, session->start_tick), to}, error);
}

static status sample_pool(neglect *cases, const finding_session *session, int64_t tick,
                          error *error) {
    finding_search *search = cases->sought.search;
    finding_moment moment;
    TRY(finding_moment_at(search, session, tick, &moment, error));
    if (!moment.completed)
        return STATUS_OK;
    /* Examining one reads the pool again, with the same statement. */
    ARRAY(const name *) suspects = {0};
    rows found = cause_pool(&cases->sought.causes, neglect_key(session, &moment),
                            cases->of_units ? SIDE_UNIT : SIDE_TARGET, NULL);
    while (rows_next(&found)) {
        const name *id = finding_name(search, &found, "actor");
        if (id && lull_at(cases, id, tick))
            array_push(suspects, id);
    }
    status status = rows_end(&found, error);
    for (uint32_t i = 0; !status && i < suspects.count; i++)
        status = examine(cases, session, suspects.items[i], lull_at(cases, suspects.items[i], tick),
                         error);
    array_free(suspects);
    return status;
}

/* Any stretch as long as the threshold has one of these samples in it. */
static status sample_pools(neglect *cases, const finding_session *session, int64_t from, int64_t to,
                           error *error) {
    if (!session || !finding_session_wanted(cases->sought.search, session))
        return STATUS_OK;
    if (!cases->lulls_found)
        TRY(find_lulls(cases, error));
    cases->lulls_found = true;
    int64_t *tick = RECORD_OF(&cases->swept, int64_t, session->number);
    for (*tick = MAX(*tick, MAX(from, session->start_tick)); cases->any_lull && *tick < to;
         *tick = finding_tick_after(cases->sought.search, *tick, cases->sought.shortest_us))
        TRY(sample_pool(cases, session, *tick, error));
    return STATUS_OK;
}

static neglect neglect_start(finding_search *search, finding_id kind, const char *work_query) {
    return (neglect){
        {search, kind, finding_threshold_of(search, kind, "seconds"), {&search->pairs}},
        work_query,
        .of_units = kind != FINDING_IGNORED_TARGET};
}

static void neglect_free(neglect *cases) {
    arena_free(&cases->sought.causes.arena);
    EACH (actor, cases->actors)
        array_free(actor->lulls);
    array_free(cases->actors);
    finding_table_free(&cases->swept);
}

static status detect_in_units(finding_search *search, finding_id kind, const char *work_query,
                              error *error) {
    neglect cases = neglect_start(search, kind, work_query);
    status status = STATUS_OK;
    EACH (session, search->sessions)
        if (!status)
            status = sample_pools(&cases, session, session->start_tick, session->end_tick, error);
    neglect_free(&cases);
    return status;
}

status detect_idle_units(finding_search *search, error *error) {
    return detect_in_units(search, FINDING_IDLE_UNIT, "finding_unit_work", error);
}

status detect_starved_units(finding_search *search, error *error) {
    return detect_in_units(search, FINDING_CAPACITY_STARVED, "finding_aimed_work", error);
}

status detect_ignored_targets(finding_search *search, error *error) {
    neglect cases = neglect_start(search, FINDING_IGNORED_TARGET, "finding_target_work");
    status status = STATUS_OK;
    rows found = finding_pass(search, "finding_long_assignments", NULL,
                              cases.sought.shortest_us / search->longest_step_us);
    while (!status && rows_next(&found))
        status = sample_pools(&cases, finding_session_of(search, rows_integer(&found, "session")),
                              rows_integer(&found, "tick"), finding_end(search, &found, "end_tick"),
                              error);
    neglect_free(&cases);
    return rows_end_after(&found, status, error);
}
