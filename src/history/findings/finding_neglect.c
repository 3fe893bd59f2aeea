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

static void end_lull(neglect *job, neglected *actor, int64_t tick) {
    tick = MIN(tick, actor->alive_until);
    if (tick <= actor->free_tick ||
        finding_time_us(job->sought.search, actor->free_tick, tick) < job->sought.shortest_us)
        return;
    array_push(actor->lulls, (lull){actor->free_tick, tick});
    job->any_lull = true;
}

/* Ends its last lull, and hands its lulls to the job. */
static void keep_lulls(neglect *job, neglected *actor) {
    end_lull(job, actor, job->sought.search->last_tick);
    if (!actor->lulls.count)
        return;
    uint32_t number = names_add_text(&job->sought.search->names, finding_table_key(actor))->number;
    if (number >= job->actors.count)
        array_resize(job->actors, number + 1);
    EACH (each, actor->lulls)
        array_push(job->actors.items[number].lulls, *each);
    array_free(actor->lulls);
}

static bool forget_if_gone(void *record, int64_t tick, void *job) {
    neglected *actor = record;
    bool gone = MAX(actor->alive_until, actor->free_tick) < tick;
    if (gone)
        keep_lulls(job, actor);
    return gone;
}

static status find_lulls(neglect *job, error *error) {
    finding_search *search = job->sought.search;
    const finding_request *request = search->request;
    finding_table living = {0};
    rows found =
        finding_pass(search, job->work_query, job->of_units ? request->unit : request->target, 0);
    while (rows_next(&found)) {
        int64_t tick = rows_integer(&found, "tick"), until = finding_end(search, &found, "until");
        finding_table_thin(&living, forget_if_gone, tick, job);
        neglected *actor = RECORD_NAMED(&living, neglected, rows_text(&found, "unit"));
        bool is_command = rows_integer(&found, "is_command");
        if (is_command || tick > actor->alive_until) {
            end_lull(job, actor, tick);
            actor->free_tick = MAX(actor->free_tick, is_command ? until : tick);
        }
        if (!is_command)
            actor->alive_until = until;
    }
    EACH (actor, living.all)
        keep_lulls(job, *actor);
    finding_table_free(&living);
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

static status examine(neglect *job, const finding_session *session, const name *id,
                      const lull *during, error *error) {
    int64_t *swept = RECORD_OF(&job->swept, int64_t, session->number, name_key(id));
    int64_t to = MIN(during->to, session->end_tick);
    if (*swept > to)
        return STATUS_OK;
    *swept = to + 1;
    return neglect_judge(&job->sought, session, id,
                         (lull){MAX(during->from, session->start_tick), to}, error);
}

static status sample_pool(neglect *job, const finding_session *session, int64_t tick,
                          error *error) {
    finding_search *search = job->sought.search;
    finding_moment moment;
    TRY(finding_moment_at(search, session, tick, &moment, error));
    if (!moment.completed)
        return STATUS_OK;
    /* Examining one reads the pool again, with the same statement. */
    ARRAY(const name *) suspects = {0};
    rows found = cause_pool(&job->sought.causes, neglect_key(session, &moment),
                            job->of_units ? SIDE_UNIT : SIDE_TARGET, NULL);
    while (rows_next(&found)) {
        const name *id = finding_name(search, &found, "actor");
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
    if (!session || !finding_session_wanted(job->sought.search, session))
        return STATUS_OK;
    if (!job->lulls_found)
        TRY(find_lulls(job, error));
    job->lulls_found = true;
    int64_t *tick = RECORD_OF(&job->swept, int64_t, session->number);
    for (*tick = MAX(*tick, MAX(from, session->start_tick)); job->any_lull && *tick < to;
         *tick = finding_tick_after(job->sought.search, *tick, job->sought.shortest_us))
        TRY(sample_pool(job, session, *tick, error));
    return STATUS_OK;
}

static neglect neglect_start(finding_search *search, finding_id kind, const char *work_query) {
    return (neglect){
        {search, kind, finding_threshold_of(search, kind, "seconds"), {&search->pairs}},
        work_query,
        .of_units = kind != FINDING_IGNORED_TARGET};
}

static void neglect_free(neglect *job) {
    arena_free(&job->sought.causes.arena);
    EACH (actor, job->actors)
        array_free(actor->lulls);
    array_free(job->actors);
    finding_table_free(&job->swept);
}

static status detect_in_units(finding_search *search, finding_id kind, const char *work_query,
                              error *error) {
    neglect job = neglect_start(search, kind, work_query);
    status status = STATUS_OK;
    EACH (session, search->sessions)
        if (!status)
            status = sample_pools(&job, session, session->start_tick, session->end_tick, error);
    neglect_free(&job);
    return status;
}

status detect_idle_units(finding_search *search, error *error) {
    return detect_in_units(search, FINDING_IDLE_UNIT, "finding_unit_work", error);
}

status detect_starved_units(finding_search *search, error *error) {
    return detect_in_units(search, FINDING_CAPACITY_STARVED, "finding_aimed_work", error);
}

status detect_ignored_targets(finding_search *search, error *error) {
    neglect job = neglect_start(search, FINDING_IGNORED_TARGET, "finding_target_work");
    status status = STATUS_OK;
    rows found = finding_pass(search, "finding_long_assignments", NULL,
                              job.sought.shortest_us / search->longest_step_us);
    while (!status && rows_next(&found))
        status = sample_pools(&job, finding_session_of(search, rows_integer(&found, "session")),
                              rows_integer(&found, "tick"), finding_end(search, &found, "end_tick"),
                              error);
    neglect_free(&job);
    return rows_end_after(&found, status, error);
}
