#include "history/why/why_trial.h"

#include "engine/assign/allocator.h"
#include "engine/assign/capacity.h"
#include "engine/state/actor.h"
#include "store/worlds/journal.h"

enum {
    NO_BUCKET = 0,
};

/* What is otherwise. */
typedef struct {
    uint64_t removed;     /* a bit for each term that is 0 */
    uint32_t unlimited;   /* a bucket */
    const int32_t *alone; /* if given, the unit has only its own pair, with this score */
} premise;

static uint32_t bucket_of(const trial *trial, uint32_t column) {
    return column ? trial->buckets[trial->unit.table->targets.items[column].position] : NO_BUCKET;
}

/* Without a term, a pair may cross `min_score` either way. */
static void pose_scores(trial *trial, premise given, allocation *problem) {
    const pair_table *table = trial->unit.table;
    int32_t *scores = TAKE(problem->scratch, int32_t, table->count);
    uint32_t *buckets = TAKE(problem->scratch, uint32_t, table->count);
    EACH (row, table->units) {
        for (pairing it = {table, row, row->first}; it.pair < row->first + row->count; it.pair++) {
            int64_t sum = 0;
            for (uint32_t term = 0; term < table->terms.count; term++)
                sum += given.removed >> term & 1 ? 0 : pair_table_term(table, row, it.pair, term);
            bool scored = verdict_scored(pairing_ruling(it)->verdict);
            scores[it.pair] = scored ? (int32_t)clamp_within(sum, SCORE_MAX) : 0;
            buckets[it.pair] = scored && scores[it.pair] >= table->min_score
                                   ? bucket_of(trial, table->column[it.pair])
                                   : NO_INDEX;
        }
    }
    if (given.alone) {
        pairing own = trial->unit;
        scores[own.pair] = *given.alone;
        for (uint32_t pair = own.row->first; pair < own.row->first + own.row->count; pair++)
            if (pair != own.pair)
                buckets[pair] = NO_INDEX;
    }
    problem->score = scores;
    problem->bucket = buckets;
}

static void pose_budget(const trial *trial, uint32_t unlimited, allocation *problem) {
    const pair_table *table = trial->unit.table;
    const value_plane *inputs = table->inputs.items;
    int64_t *shares = TAKE_RAW(problem->scratch, int64_t, table->count);
    for (uint32_t pair = 0; pair < table->count; pair++)
        shares[pair] = input_unpack(MAX(inputs[BUDGET_SHARE].values[pair], 0));
    problem->share = shares;
    problem->unmet = TAKE(problem->scratch, int64_t, problem->buckets);
    for (uint32_t column = 1; column < table->targets.count; column++) {
        uint32_t bucket = bucket_of(trial, column);
        problem->unmet[bucket] = input_unpack(inputs[BUDGET_NEED].values[column]) -
                                 input_unpack(inputs[BUDGET_GIVEN].values[column]);
        if (pair_table_need_state(table, &table->targets.items[column]) >= MET_EARLIER)
            problem->room[bucket] = 0;
    }
    problem->unmet[unlimited] = INT64_MAX;
}

static void pose_room(const trial *trial, uint32_t unlimited, allocation *problem) {
    const pair_table *table = trial->unit.table;
    problem->room = TAKE(problem->scratch, int32_t, problem->buckets);
    problem->load = TAKE(problem->scratch, int32_t, problem->buckets);
    for (uint32_t column = 1; column < table->targets.count; column++) {
        const target_column *aimed = &table->targets.items[column];
        uint32_t bucket = bucket_of(trial, column);
        int64_t load = MAX(0, MIN((int64_t)aimed->held + aimed->taken, INT32_MAX / 2));
        problem->load[bucket] = (int32_t)load;
        problem->room[bucket] =
            aimed->limit == LIMIT_UNLIMITED ? ROOM_UNLIMITED : (int32_t)MAX(aimed->limit - load, 0);
    }
    if (pair_table_has_budget(table))
        pose_budget(trial, unlimited, problem);
    problem->room[NO_BUCKET] = problem->room[unlimited] = ROOM_UNLIMITED;
}

/* Each unit's pair, in memory that the caller rewinds. */
static const uint32_t *allocate(trial *trial, premise given) {
    const pair_table *table = trial->unit.table;
    allocation problem = {&trial->memory.arena, table->units.count, trial->bucket_count,
                          table->units.items,   .table = table,     .pools = trial->pools};
    pose_scores(trial, given, &problem);
    pose_room(trial, given.unlimited, &problem);
    problem.pick = memset(TAKE(problem.scratch, uint32_t, problem.units), 0xff,
                          problem.units * sizeof(uint32_t));
    ((const muster_allocator *)choice_table(&trial->allocator))
        ->allocate(&(muster_call){.settings = trial->allocator.settings}, &problem);
    array_free(problem.refused);
    return problem.pick;
}

static pairing pick_of(trial *trial, premise given) {
    arena_mark mark = arena_here(&trial->memory.arena);
    pairing picked = trial->unit;
    picked.pair = allocate(trial, given)[picked.row - picked.table->units.items];
    arena_rewind(&trial->memory.arena, mark);
    return picked;
}

pairing trial_without_terms(trial *trial, uint64_t terms) {
    return pick_of(trial, (premise){terms});
}

pairing trial_without_limit(trial *trial, const target_column *target, uint64_t terms) {
    return pick_of(trial, (premise){terms, trial->buckets[target->position]});
}

bool trial_wins_alone(trial *trial, int32_t score) {
    return pick_of(trial, (premise){.alone = &score}).pair == trial->unit.pair;
}

static bool gives_recorded_picks(trial *trial) {
    const pair_table *table = trial->unit.table;
    const uint32_t *picks = allocate(trial, (premise){0});
    for (uint32_t i = 0; i < table->units.count; i++)
        if ((picks[i] == NO_INDEX ? NO_INDEX : table->column[picks[i]]) !=
            table->units.items[i].pick)
            return false;
    return true;
}

/* Of the units themselves, a built-in allocator reads only their roles. */
static status pose_units(inquiry *at, trial *trial, error *error) {
    const pair_table *table = trial->unit.table;
    int64_t tick = at->cause.from.tick, checkpoint;
    json_t *roles = why_keep(at, json_object());
    TRY(journal_checkpoint_before(at->db, at->question.world, tick, &checkpoint, error));
    rows found =
        database_rows(at->db, "why_roles",
                      CELLS(int_cell(at->question.world), int_cell(tick), int_cell(checkpoint)));
    while (rows_next(&found))
        json_put(roles, rows_text(&found, "unit"), json_text(rows_text(&found, "role")));
    TRY(rows_end(&found, error));

    size_t pooled = json_array_size(json_object_get(at->evaluation, "units"));
    pool_member *members = TAKE(&trial->memory.arena, pool_member, pooled);
    trial->pools[SIDE_UNIT].members.items = members;
    EACH (row, table->units) {
        const char *role = json_text_at(roles, row->id->text);
        if (row->position >= pooled)
            return FAIL(error, STATUS_DAMAGED, "damaged",
                        "an evaluation is damaged: its pairs have a unit that its pool lacks");
        actor *unit = members[row->position].actor = TAKE(&trial->memory.arena, actor, 1);
        unit->role = role ? names_add_tag(&trial->memory.names, role, strlen(role)) : NULL;
    }
    return STATUS_OK;
}

status trial_open(inquiry *at, pairing unit, trial *out, error *error) {
    size_t targets = json_array_size(json_object_get(at->evaluation, "targets"));
    *out = (trial){false, unit, at->buckets, (uint32_t)targets + 1, {&greedy_allocator}};
    const json_t *batches = json_object_get(json_object_get(at->evaluation, "plan"), "batches"),
                 *written =
                     json_object_get(json_array_get(batches, at->cause.pair.batch), "allocator");
    if (written && shape_read(written, document_home(&out->memory), &allocator_shape,
                              &out->allocator, &(struct error){0}))
        return STATUS_OK;
    TRY(pose_units(at, out, error));
    out->trusted = gives_recorded_picks(out);
    return STATUS_OK;
}

void trial_close(trial *trial) {
    document_free(&trial->memory);
}
