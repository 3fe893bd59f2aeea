/* Takes an inspection through the record, a window of ticks at a time. */
#include "history/inspection/inspector_parts.h"

#include "os/clock.h"
#include "store/worlds/catalogue.h"
#include "store/worlds/journal.h"

enum {
    WINDOW_TICKS = 600,
    EPISODES_A_TURN = 2000, /* since ticks wait while they are stored */
    TIDY_TICKS = 200,       /* at fixed ticks, so that where an inspection stops changes nothing */
};

size_t inspector_record_size(int table) {
    const size_t sizes[INSPECTION_TABLES] = {[TABLE_OF_FIGURES] = sizeof(figure),
                                             [TABLE_OF_AIMS] = sizeof(aim),
                                             [TABLE_OF_MARKS] = mark_size,
                                             [TABLE_OF_SESSIONS] = sizeof(session_view),
                                             [TABLE_OF_BATCHES] = sizeof(batch_view),
                                             [TABLE_OF_PROFILES] = sizeof(profile),
                                             [TABLE_OF_REPUTATIONS] = sizeof(reputation),
                                             [TABLE_OF_RELATIONS] = sizeof(word_pair),
                                             [TABLE_OF_DIRECTORS] = sizeof(word_pair),
                                             [TABLE_OF_HEARD] = sizeof(word_pair),
                                             [TABLE_OF_ATTRIBUTES] = sizeof(word),
                                             [TABLE_OF_OPEN_ROWS] = sizeof(open_rows),
                                             [TABLE_OF_MUTES] = sizeof(mute),
                                             [TABLE_OF_CHECKS] = sizeof(own_check)};
    return table < DETECTORS ? detectors[table]->size : sizes[table];
}

static status read_bounds(inspector *inspector, world_entry *known, error *error) {
    const finding_request *request = inspector->request;
    TRY(catalogue_get(inspector->db, inspector->world, known, error));
    inspector->last_tick = known->recorded_tick;
    inspector->finished = known->finished && known->recorded_tick == known->tick;
    inspector->diverged_tick = request->unexcused ? INT64_MAX : known->diverged_tick;
    return STATUS_OK;
}

status inspection_open(database *db, const finding_request *request, inspection_start start,
                       inspector **out, error *error) {
    inspector *opened = *out = NEW(inspector);
    opened->db = opened->pairs.db = opened->pairs.tracks.db = db;
    opened->world = opened->pairs.world = opened->pairs.tracks.world = request->world;
    opened->pairs.brief = true;
    opened->request = request;
    opened->to_store = start == INSPECTION_RESUMED;
    opened->causes.pairs = &opened->pairs;
    world_entry known;
    TRY(read_bounds(opened, &known, error));
    opened->state.first_tick = MAX(known.first_tick, request->judge_from);
    opened->state.now.tick = opened->state.first_tick - 1;
    return start == INSPECTION_AFRESH
               ? STATUS_OK
               : stored_load(opened, start == INSPECTION_RESUMED_WHOLE, error);
}

void inspection_close(inspector *inspector) {
    for (int table = 0; table < INSPECTION_TABLES; table++)
        records_free(&inspector->tables[table]);
    records_free(&inspector->texts);
    episodes_free(inspector);
    scene_forget_pools(inspector);
    pair_reader_free(&inspector->pairs);
    arena_free(&inspector->causes.arena);
    arena_free(&inspector->scratch);
    array_free(inspector->packed);
    free(inspector);
}

static status read_scenario(inspector *inspector, error *error) {
    document home = {0};
    scenario given;
    status status = journal_decode_scenario(inspector->db, inspector->world, document_home(&home),
                                            &given, error);
    if (!status) {
        scene_begin(inspector, &given);
        rules_begin(inspector, &given.audit);
    }
    document_free(&home);
    return status;
}

static status evaluate(inspector *inspector, const happening *row, error *error) {
    session_view *session = session_of(inspector, row->session);
    if (!session || !session->running || (session->deferred = row->flag))
        return STATUS_OK;
    session->evaluated_tick = row->tick;
    session->units = row->number;
    evaluation_view view = {session,
                            {session->from.session_id, row->session, row->tick, row->variant}};
    TRY(pair_reader_get(&inspector->pairs, row->session, row->tick, NULL, &view.tables, error));
    scene_note_choices(inspector, session, view.tables);
    for (int i = 0; i < DETECTORS; i++)
        if (detectors[i]->evaluated)
            TRY(detectors[i]->evaluated(inspector, &inspector->tables[i], &view, error));
    return STATUS_OK;
}

static void count_activity(activity *so_far, const happening *row) {
    if (row->stream == EVALUATIONS && !row->flag) {
        so_far->counts[ACTIVITY_OFFERED] += row->number;
        so_far->counts[ACTIVITY_UNSELECTED] += row->number - row->x;
    } else if (row->stream == ASSIGNMENTS && row->ending) {
        so_far->counts[ACTIVITY_SWITCHES] += row->reason == word_of("reassigned");
    } else if (row->stream == EXECUTIONS && row->ending) {
        for (int i = 0; command_result_words[i]; i++)
            so_far->counts[ACTIVITY_SUCCEEDED + i] +=
                row->result == word_of(command_result_words[i]);
    }
}

/* Applies what happens by that tick, in the streams from `first` up to `end`. */
static status apply(inspector *inspector, window *rows, int64_t tick, stream_id first,
                    stream_id end, error *error) {
    for (stream_id id = first; id < end; id++) {
        __typeof__(&rows->streams[id]) stream = &rows->streams[id];
        for (; stream->next < stream->all.count && stream->all.items[stream->next].at <= tick;
             stream->next++) {
            const happening *row = &stream->all.items[stream->next];
            scene_apply(inspector, row);
            count_activity(&inspector->state.activity, row);
            if (id == EVALUATIONS)
                TRY(evaluate(inspector, row, error));
        }
    }
    return STATUS_OK;
}

/* What began before the first tick is taken to begin on it, but in its own order. */
static status apply_earlier(inspector *inspector, window *rows, error *error) {
    TRY(apply(inspector, rows, rows->from, PROFILES, PROFILES + 1, error));
    for (;;) {
        int64_t earliest = rows->from;
        for (stream_id id = 0; id < STREAMS; id++)
            if (rows->streams[id].next < rows->streams[id].all.count)
                earliest = MIN(earliest, rows->streams[id].all.items[rows->streams[id].next].at);
        if (earliest == rows->from)
            return STATUS_OK;
        TRY(apply(inspector, rows, earliest, 0, STREAMS, error));
    }
}

static bool ends_for_good(void *context, void *record) {
    inspector *inspector = context;
    const detector *owner = detectors[inspector->tidied - inspector->tables];
    bool over = owner->is_over(inspector, record);
    if (over)
        owner->tell(inspector, record);
    return over;
}

static status inspect_tick(inspector *inspector, window *rows, int64_t tick, error *error) {
    track_list tracks;
    arena_reset(&inspector->scratch);
    inspector->state.before = now(inspector);
    inspector->state.now = (moment){tick, rows->times_us.items[tick - rows->from]};
    if (!inspector->begun)
        inspector->state.before.us = (inspector->state.measured = now(inspector)).us;
    inspector->state.activity.counts[ACTIVITY_TIME_US] +=
        us_since(inspector, inspector->state.before.us);
    TRY(track_reader_get(&inspector->pairs.tracks, tick, &tracks, error));
    change_list changes = motion_follow(inspector, tracks);
    if (!inspector->begun)
        TRY(apply_earlier(inspector, rows, error));
    inspector->begun = true;

    TRY(apply(inspector, rows, tick, 0, SESSIONS, error));
    motion_attend(inspector);
    if (changes.count && tick > rows->first_kept) {
        TRY(track_reader_get(&rows->before, tick - 1, &tracks, error));
        effects_follow(inspector, changes, tracks);
    }
    for (int i = 0; i < DETECTORS; i++)
        if (detectors[i]->judge)
            detectors[i]->judge(inspector, &inspector->tables[i]);
    TRY(apply(inspector, rows, tick, SESSIONS, STREAMS, error));
    for (int i = 0; i < DETECTORS; i++)
        if (detectors[i]->end_tick)
            detectors[i]->end_tick(inspector, &inspector->tables[i]);

    if (tick % TIDY_TICKS == 0) {
        for (int i = 0; i < DETECTORS; i++) {
            inspector->tidied = &inspector->tables[i];
            records_sweep(&inspector->tables[i], ends_for_good, inspector);
        }
        scene_tidy(inspector);
    }
    return STATUS_OK;
}

static status inspect_window(inspector *inspector, window *rows, error *error) {
    database *db = inspector->db;
    world_entry known;
    int64_t last = inspector->last_tick, epoch_end = INT64_MAX;
    TRY(read_bounds(inspector, &known, error));
    inspector->finished &= last == inspector->last_tick;
    inspector->last_tick = last; /* or a live world might never be caught up with */
    rows->first_kept = known.first_tick;
    bool repeats = inspector->state.checks == CHECKS_REPEATING;
    rows->from = repeats ? MIN(MAX(inspector->state.repeat_from, known.first_tick), last)
                         : now(inspector).tick + 1;
    TRY(catalogue_check_kept(&known, inspector->world, rows->from, error));
    TRY(journal_checkpoint_before(db, inspector->world, rows->from, &rows->checkpoint, error));
    TRY(database_integer(db, "inspect_epoch_end",
                         CELLS(int_cell(inspector->world), int_cell(rows->from)), &epoch_end,
                         error));
    inspector->window_end = rows->to = MIN(MIN(epoch_end, last), rows->from + WINDOW_TICKS);
    if (repeats) {
        inspector->state.repeat_from = rows->to + 1;
        inspector->state.checks = rows->to < last ? CHECKS_REPEATING : CHECKS_FINAL;
        return checks_run(inspector, rows, error);
    }
    inspector->recording = 0;
    TRY(database_integer(db, "finding_recording",
                         CELLS(int_cell(inspector->world), int_cell(rows->from)),
                         &inspector->recording, error));
    if (!inspector->begun)
        TRY(read_scenario(inspector, error));
    TRY(window_read(inspector, rows, error));
    for (int64_t tick = rows->from; tick <= rows->to; tick++)
        TRY(inspect_tick(inspector, rows, tick, error));
    if (!inspector->finished && inspector->tables[TABLE_OF_CHECKS].all.count)
        inspector->state.checks = CHECKS_PROVISIONAL;
    return checks_run(inspector, rows, error);
}

/* Each window is one read, so a prune can't take its rows half-way, and none holds the log long. */
static status read_window(inspector *inspector, error *error) {
    window rows = {.before = {inspector->db, inspector->world}};
    TRY(database_run(inspector->db, "begin_window", NO_CELLS, error));
    status status = inspect_window(inspector, &rows, error);
    enum status ended =
        database_run(inspector->db, "end_window", NO_CELLS, status ? &(struct error){0} : error);
    window_free(&rows);
    scene_forget_pools(inspector);
    pair_reader_free(&inspector->pairs); /* its chunks may have been open, and have grown since */
    inspector->pairs.tracks = (track_reader){inspector->db, inspector->world};
    words_tidy(inspector);
    return status ? status : ended;
}

/* Says whether there is another window to read. */
static bool goes_on(inspector *inspector) {
    if (now(inspector).tick < inspector->last_tick)
        return true;
    if (inspector->finished && inspector->state.checks == CHECKS_PROVISIONAL) {
        checks_forget(inspector);
        inspector->state.checks = CHECKS_REPEATING;
        inspector->state.repeat_from = inspector->state.first_tick;
    }
    return inspector->state.checks == CHECKS_REPEATING;
}

status inspection_advance(inspector *inspector, int64_t deadline_us, error *error) {
    for (bool full = false;
         goes_on(inspector) && !full && (!deadline_us || clock_steady_us() < deadline_us);) {
        TRY(read_window(inspector, error));
        full = inspector->to_store && inspector->episodes.all.count >= EPISODES_A_TURN;
    }
    for (int i = 0; i < DETECTORS; i++)
        EACH (record, inspector->tables[i].all)
            detectors[i]->tell(inspector, *record);
    checks_tell(inspector);
    return STATUS_OK;
}

inspection_result inspection_so_far(const inspector *inspector) {
    bool repeats = inspector->state.checks == CHECKS_REPEATING;
    return (inspection_result){repeats ? inspector->state.repeat_from - 1 : now(inspector).tick,
                               inspector->last_tick, &inspector->episodes,
                               inspector->state.activity};
}
