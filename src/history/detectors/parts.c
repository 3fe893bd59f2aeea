/* A source or a batch that has never worked, in any session of one name: empty_source and
 * dead_batch. Their spans are read only while some part of the session is still unproven. */
#include "history/detectors/detectors.h"

static const struct {
    finding_id kind;
    const char *query;
} sorts[] = {{FINDING_EMPTY_SOURCE, "inspect_sources"}, {FINDING_DEAD_BATCH, "inspect_batches"}};

/* A session's name, or one part of it. The table holds both. */
typedef struct {
    word key;
    word session;

    /* Of a name. */
    int64_t running, stopped_us;
    bool inherited; /* it began before the first tick, so its parts may have worked unseen */
    struct {
        int64_t tick, until; /* on which they were last read, and by which they must be again */
    } spans[COUNT_OF(sorts)];

    /* Of a part. */
    episode unused; /* its count is 0 until it has been at fault */
    int64_t number, sort, read_tick, faulty_us;
    word label, reason;
    bool worked, faulty;
} part;

static void tell_part(inspector *inspector, void *record) {
    part *own = record;
    episode found = own->unused;
    if (own->worked || !found.count || own->faulty_us < threshold(inspector, found.kind, 0)) {
        withdraw(inspector, &own->number);
        return;
    }
    double seconds = (double)own->faulty_us / TIME_SCALE;
    const char *reason = text_or(inspector, own->reason, ""),
               *label = text_or(inspector, own->label, ""),
               *session = text_or(inspector, own->session, "");
    found.harm = seconds / 4; /* the rest of the plan may have done without it */
    found.mild =
        text_lists("nothing_emitted no_valid_candidate", reason); /* there may be no work */
    account said = {reason, .evidence = json_pack("{so}", "faulty_seconds",
                                                  json_scaled(own->faulty_us / 1000, 1000))};
    if (found.kind == FINDING_DEAD_BATCH) {
        bool barred = found.from.traits & HAS_WHERE && text_equal(reason, "no_valid_candidate");
        said.setting = batch_setting(inspector, &found.from, barred ? "where" : "");
        said.hint = barred ? "Ask why of any of its units: it names the condition or the "
                             "requirement that fails."
                           : NULL;
        said.summary = inspector_format(inspector, "batch %s of %s selected nobody in %.1f s (%s)",
                                        label, session, seconds, reason);
    } else {
        said.setting = label[0] == 'u' ? "unit_sources" : "target_sources";
        said.summary =
            inspector_format(inspector, "%s of %s gave nothing in %.1f s", label, session, seconds);
    }
    tell(inspector, &own->number, &found, said);
}

static void note(inspector *inspector, records *parts, const happening *row) {
    const session_view *session =
        session_of(inspector, row->stream == SETUPS ? row->session : row->seq);
    if (!session)
        return;
    part *named = records_get(parts, session->from.session, sizeof *named);
    for (size_t sort = 0; sort < COUNT_OF(sorts); sort++)
        named->spans[sort].until = 0;
    if (row->stream == SETUPS || (row->ending && named->running != row->seq) ||
        (!row->ending && session_runs(inspector, named->running) && named->running != row->seq))
        return;
    named->session = session->from.session;
    named->inherited |= row->tick < inspector->state.first_tick;
    named->running = row->ending ? 0 : row->seq;
    named->stopped_us = now(inspector).us;
    for (size_t sort = 0; sort < COUNT_OF(sorts); sort++)
        named->spans[sort].tick = -1;
}

static bool take_span(inspector *inspector, records *parts, const session_view *session,
                      size_t sort, const rows *found) {
    word label = inspector_word(inspector, rows_text(found, "part"));
    part *own = records_get(parts, key_of(key_of(session->from.session, sort), label), sizeof *own);
    word reason = inspector_word(inspector, rows_text(found, "reason"));
    own->session = session->from.session;
    own->label = label;
    own->sort = (int64_t)sort;
    own->read_tick = now(inspector).tick;
    own->worked |= rows_integer(found, "worked") != 0;
    own->faulty = reason && !own->worked;
    if (own->faulty && !own->unused.count) {
        finding_id kind = sorts[sort].kind;
        own->reason = reason;
        own->unused = (episode){kind,
                                false,
                                origin_of(inspector, session->from.session_number,
                                          kind == FINDING_DEAD_BATCH ? label : 0),
                                .variety = label,
                                1,
                                now(inspector),
                                now(inspector)};
    }
    return own->worked;
}

static status evaluated(inspector *inspector, records *parts, const evaluation_view *evaluation,
                        error *error) {
    part *named = records_find(parts, evaluation->session->from.session);
    for (size_t sort = 0; named && !named->inherited && sort < COUNT_OF(sorts); sort++) {
        if (evaluation->key.tick < named->spans[sort].until)
            continue;
        int64_t until = INT64_MAX;
        rows found = database_rows(
            inspector->db, sorts[sort].query,
            CELLS(int_cell(inspector->world), int_cell(evaluation->key.session_number),
                  int_cell(evaluation->key.tick), int_cell(evaluation->key.cut_tick)));
        while (rows_next(&found))
            if (!take_span(inspector, parts, evaluation->session, sort, &found))
                until = MIN(until, MIN(rows_integer(&found, "until"), inspector->window_end + 1));
        TRY(rows_end(&found, error));
        named->spans[sort].tick = evaluation->key.tick;
        named->spans[sort].until = until;
    }
    return STATUS_OK;
}

/* The time since the last tick was spent as things stood then. */
static void count_time(inspector *inspector, records *parts) {
    EACH_RECORD (part, own, *parts) {
        const part *named = own->faulty ? records_find(parts, own->session) : NULL;
        if (!(own->faulty = named && named->spans[own->sort].tick == own->read_tick))
            continue;
        own->faulty_us += us_since(inspector, inspector->state.before.us);
        own->unused.end = now(inspector);
    }
}

static bool is_forgotten(inspector *inspector, void *record) {
    const part *named = records_find(inspector->tidied, ((const part *)record)->session);
    return !named ||
           (!named->running && us_since(inspector, named->stopped_us) > SECONDS_US(NAMES_LAST_S));
}

const detector part_detector = {sizeof(part), count_time, NOTES(SESSIONS) | NOTES(SETUPS),
                                note,         evaluated,  .tell = tell_part,
                                is_forgotten};
