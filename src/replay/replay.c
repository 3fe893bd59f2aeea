/* Each epoch starts from its own checkpoint, so a whole replay also shows that the world replays
 * from every checkpoint, and threads can share the epochs out. They are dealt in order and each is
 * finished, so the verdict is that of the earliest to go wrong, however many threads there are. */
#include "replay/replay.h"

#include "format/shape_json.h"
#include "history/common/history.h"
#include "replay/replay_epoch.h"
#include "store/facts/recorder.h"
#include "store/worlds/catalogue.h"

#include <inttypes.h>
#include <pthread.h>

static const field range_fields[] = {
    {FIELD(replay_request, from, whole_shape), .fallback = -1,
     .help = "The first tick to compare."},
    {FIELD(replay_request, to, whole_shape), .fallback = -1, .help = "The last."},
    {0},
};
const shape replay_range_shape = {OBJECT("replay", replay_request, range_fields),
                                  .help = "The ticks to compare; all, by default."};

status replay_read_range(const json_t *json, replay_request *into, error *error) {
    document read = {0};
    replay_request range;
    status status = shape_read(json, document_home(&read), &replay_range_shape, &range, error);
    document_free(&read);
    into->from = range.from;
    into->to = range.to;
    return status;
}

status replay_find_range(database *db, replay_request *request, error *error) {
    session_place place = {request->world, .end_tick = INT64_MAX};
    world_entry known;
    if (request->session_id)
        TRY(history_locate_session(db, request->session_id, &place, error));
    TRY(catalogue_get(db, place.world, &known, error));
    TRY(catalogue_check_kept(&known, place.world, place.end_tick, error));
    if (request->from >= 0)
        TRY(error_within(error, catalogue_check_kept(&known, place.world, request->from, error),
                         "from"));
    if (request->to >= 0)
        TRY(error_within(error, catalogue_check_kept(&known, place.world, request->to, error),
                         "to"));
    const char *blamed = request->from >= 0 ? "from" : "to";
    int64_t first = MAX(place.start_tick, known.first_tick),
            last = MIN(place.end_tick, known.recorded_tick);
    request->world = place.world;
    request->from = MAX(request->from, first);
    request->to = request->to < 0 ? last : MIN(request->to, last);
    if (request->from <= request->to)
        return STATUS_OK;
    return error_within(error,
                        REFUSE(error, "out_of_range",
                               "the range holds none of the recorded ticks, which are %" PRId64
                               " to %" PRId64,
                               first, last),
                        blamed);
}

typedef struct {
    pthread_mutex_t mutex;
    int64_t checkpoint; /* that the next epoch starts from */
    bool stopped;
} dealer;

typedef struct {
    dealer *dealer;
    pthread_t thread;
    epoch_player epoch;
    int64_t checkpoint; /* of its latest epoch */
    error failure;
} player;

static bool went_wrong(const player *player) {
    return player->failure.status || player->epoch.comparison.first;
}

static bool deal(player *player, int64_t *next) {
    dealer *from = player->dealer;
    const comparison *comparison = &player->epoch.comparison;
    pthread_mutex_lock(&from->mutex);
    from->stopped |= went_wrong(player) || from->checkpoint >= player->epoch.to;
    if (!from->stopped) {
        player->checkpoint = from->checkpoint;
        *next = INT64_MAX;
        from->stopped = database_integer(
            comparison->db, "find_checkpoint_after",
            CELLS(int_cell(comparison->world), int_cell(from->checkpoint)), next, &player->failure);
        from->checkpoint = *next;
    }
    bool dealt = !from->stopped;
    pthread_mutex_unlock(&from->mutex);
    return dealt;
}

static void *play(void *context) {
    player *self = context;
    for (int64_t next; deal(self, &next);)
        self->failure.status = replay_epoch(&self->epoch, self->checkpoint, next, &self->failure);
    return NULL;
}

/* With a connection of its own. If it can't start, the others do its share. */
static bool start_helper(player *helper, const player *first, const replay_request *quiet) {
    *helper = *first;
    helper->epoch.request = quiet;
    if (database_open_again(first->epoch.comparison.db, &helper->epoch.comparison.db, &(error){0}))
        return false;
    if (pthread_create(&helper->thread, NULL, play, helper) == 0)
        return true;
    database_close(helper->epoch.comparison.db);
    return false;
}

/* Whether `a` has the verdict rather than `b`: it went wrong sooner, or neither did and it got
 * further. */
static bool outranks(const player *a, const player *b) {
    if (went_wrong(a) != went_wrong(b))
        return went_wrong(a);
    return went_wrong(a) ? a->checkpoint < b->checkpoint : a->checkpoint > b->checkpoint;
}

/* Leaves the outcome in `first`. */
static void play_all(player *first) {
    database *db = first->epoch.comparison.db;
    replay_request quiet = *first->epoch.request;
    quiet.progress = NULL;
    int64_t epochs = (first->epoch.to - first->epoch.from) / CHECKPOINT_TICKS + 1;
    size_t wanted = (size_t)MIN(quiet.helpers, epochs - 1), count = 0;
    player *helpers = memory_take(wanted, sizeof *helpers);
    while (count < wanted && start_helper(&helpers[count], first, &quiet))
        count++;
    play(first);
    for (player *helper = helpers; helper < helpers + count; helper++) {
        pthread_join(helper->thread, NULL);
        database *own = helper->epoch.comparison.db;
        player beaten = *helper;
        if (outranks(helper, first)) {
            beaten = *first;
            *first = *helper;
        }
        epoch_player_free(&beaten.epoch);
        database_close(own);
    }
    first->epoch.comparison.db = db;
    free(helpers);
}

static status name_session(const comparison *comparison, error *error) {
    rows found =
        database_rows(comparison->db, "name_session",
                      CELLS(int_cell(comparison->world), int_cell(comparison->first_session)));
    if (rows_next(&found)) {
        json_put(comparison->first, "session_id", json_integer(rows_integer(&found, "id")));
        json_put(comparison->first, "session", json_text(rows_text(&found, "name")));
    }
    return rows_end(&found, error);
}

static status give_verdict(const player *outcome, json_t **out, error *error) {
    const epoch_player *epoch = &outcome->epoch;
    const comparison *comparison = &epoch->comparison;
    bool available = outcome->failure.status != STATUS_UNAVAILABLE;
    if (available && outcome->failure.status) {
        *error = outcome->failure;
        return error->status;
    }
    if (comparison->first) {
        /* What was deleted or pruned meanwhile looks like a difference. */
        TRY(catalogue_check_still_kept(comparison->db, comparison->world,
                                       MAX(epoch->from, outcome->checkpoint + 1), error));
        TRY(name_session(comparison, error));
    }
    *out =
        json_pack("{ss sI sI sI so sO?}", "verdict",
                  !available          ? "unavailable"
                  : comparison->first ? "diverged"
                                      : "identical",
                  "world_id", (json_int_t)comparison->world, "from", (json_int_t)epoch->from, "to",
                  (json_int_t)epoch->to, "hash", available ? json_hash(epoch->hash) : json_null(),
                  "divergence", comparison->first);
    if (!available)
        json_put(*out, "unavailable", json_text(outcome->failure.message));
    return STATUS_OK;
}

status replay_run(database *db, const replay_request *request, json_t **out, error *error) {
    replay_request range = *request;
    world_entry known;
    dealer dealer = {PTHREAD_MUTEX_INITIALIZER};
    TRY(replay_find_range(db, &range, error));
    TRY(catalogue_get(db, range.world, &known, error));
    TRY(catalogue_check_kept(&known, range.world, range.from, error));
    TRY(journal_checkpoint_before(db, range.world, range.from, &dealer.checkpoint, error));
    player first = {&dealer, .checkpoint = INT64_MIN,
                    .epoch = {request,
                              {db, range.world, range.from, known.finished ? known.tick : -1},
                              range.from,
                              range.to,
                              known.first_tick}};
    play_all(&first);
    status status = give_verdict(&first, out, error);
    epoch_player_free(&first.epoch);
    return status;
}
