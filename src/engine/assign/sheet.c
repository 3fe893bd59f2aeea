/* Most of a verdict depends only on the command, the unit's team and the target, so it is found
 * once, in a sheet. What is left is arithmetic over dense arrays, but for the few pairs that are
 * special to a unit: itself, its present assignment, and what it is cooling down from. */
#include "engine/assign/sheet.h"

#include "base/vector.h"
#include "engine/world/state.h"

enum {
    TOO_FAR = INT32_MIN, /* in place of a distance term */
    COOLDOWNS_MAX = 8,
    LINE_PAIRS = 16, /* in a cache line */
    STRIDE_PAIRS = 32,
};

bool sheets_can_judge(const sheets *job, const unit_row *row, const resolver *resolver) {
    const actor *unit = resolver->unit;
    const option *only = resolver->entries;
    uint32_t targets = job->table->targets.count - 1;
    if (job->work->pair_by_pair || resolver->chain || resolver->count > 1 || resolver->targetless ||
        !targets || targets > job->table->count - row->first)
        return false;
    return only->ruling.verdict != VERDICT_OK ||
           (!job->work->world->team_policy && !only->command->requires.checks.count &&
            !only->command->scores.count && !unit->judgements.count &&
            unit->cooldowns.count <= COOLDOWNS_MAX &&
            (!unit->current.number || unit->current.command->cancelable));
}

/* Requests that are alike have the same key. */
static uint32_t key_of(const sheets *job, const name *actor, point location) {
    return (uint32_t)(actor ? actor->hash
                            : point_hash(0, capacity_cell(location, job->work->world->grid)));
}

static void lay_targets(sheets *job) {
    arena *scratch = &job->work->world->scratch;
    size_t count = job->targets = job->table->targets.count - 1;
    job->mask = UINT32_MAX >> __builtin_clz(job->targets);
    job->x = TAKE_RAW(scratch, double, 3 * count);
    job->y = job->x + count;
    job->z = job->y + count;
    job->terms = TAKE_RAW(scratch, int32_t, count);
    job->views = TAKE_RAW(scratch, uint32_t, count);
    job->keys = TAKE_RAW(scratch, uint32_t, count);
    job->next_alike = TAKE_RAW(scratch, uint32_t, count);
    job->first_alike = TAKE(scratch, uint32_t, job->mask + 1);
    job->left.items = TAKE_RAW(scratch, uint32_t, count * (COOLDOWNS_MAX + 3));
    for (uint32_t i = 0; i < count; i++) {
        const target_column *column = &job->table->targets.items[i + 1];
        point place = member_of(job->work, column)->place;
        job->x[i] = place.x;
        job->y[i] = place.y;
        job->z[i] = place.z;
        job->terms[i] = column->source + column->term;
        job->views[i] = job->work->view_of[column->position];
        job->keys[i] = key_of(job, column->actor, column->location);
        job->next_alike[i] = job->first_alike[job->keys[i] & job->mask];
        job->first_alike[job->keys[i] & job->mask] = i + 1; /* so that 0 ends a chain */
    }
}

static uint32_t add_ruling(sheets *job, const option *option, verdict verdict, const char *reason) {
    ruling made = option->ruling;
    made.verdict = verdict;
    made.reason = reason;
    return ruling_set_add(&job->work->rulings, &made);
}

static bool has_reach(const command *command) {
    return command->target == TARGET_ACTOR && command->requires.has_max_distance;
}

static uint32_t rule_on(sheets *job, const sheet *made, const resolver *resolver,
                        const target_column *column) {
    const command *command = made->command;
    const char *fault = request_type_fault(
        command, &(request){.target = column->actor, .has_location = column->located});
    if (fault)
        return add_ruling(job, resolver->entries, VERDICT_WRONG_TARGET_TYPE, fault);
    if (command->target == TARGET_ACTOR)
        fault = request_fitness_fault(job->work->world, command, resolver->unit,
                                      member_of(job->work, column)->actor);
    return fault ? add_ruling(job, resolver->entries, VERDICT_INVALID_TARGET, fault) : made->ok;
}

static void fill_sheet(sheets *job, sheet *made, const resolver *resolver) {
    const option *option = resolver->entries;
    made->command = option->command;
    made->team = resolver->unit->team;
    made->below_min_score = made->too_far = made->ok = add_ruling(job, option, VERDICT_OK, NULL);
    if (job->batch->has_min_score)
        made->below_min_score = add_ruling(job, option, VERDICT_BELOW_MIN_SCORE, MIN_SCORE_REASON);
    if (has_reach(made->command))
        made->too_far = add_ruling(job, option, VERDICT_INVALID_TARGET, "requires.max_distance");
    made->special.count = 0;
    budget_charge(job->work->world->budget, INT64_C(4) * job->targets);
    for (uint32_t i = 0; i < job->targets; i++) {
        const target_column *column = &job->table->targets.items[i + 1];
        made->rulings[i] = rule_on(job, made, resolver, column);
        /* Reach is measured to the actor, and the score to the location. */
        if (member_of(job->work, column)->target.spot ||
            (column->located && has_reach(made->command)))
            made->special.items[made->special.count++] = i;
    }
}

static const sheet *sheet_for(sheets *job, const resolver *resolver) {
    for (uint32_t i = 0; i < MIN(job->made, SHEETS_MAX); i++)
        if (job->known[i].command == resolver->entries->command &&
            job->known[i].team == resolver->unit->team)
            return &job->known[i];
    sheet *made = &job->known[job->made++ % SHEETS_MAX];
    if (!made->rulings) {
        made->rulings = TAKE_RAW(&job->work->world->scratch, uint32_t, job->targets);
        made->special.items = TAKE_RAW(&job->work->world->scratch, uint32_t, job->targets);
    }
    fill_sheet(job, made, resolver);
    return made;
}

VECTORISED static void measure(const sheets *job, point from, const option *option, uint32_t first,
                               size_t count, int32_t *restrict terms) {
    const double *x = job->x + first, *y = job->y + first, *z = job->z + first;
    double scale = option->distance_scale, whole = scale == 0 ? 0 : AMOUNT_SCALE,
           reach = has_reach(option->command) ? (double)option->command->requires.max_distance
                                              : INFINITY;
    for (size_t i = 0; i < count; i++) {
        double dx = from.x - x[i], dy = from.y - y[i], dz = from.z - z[i];
        double distance = sqrt(dx * dx + dy * dy + dz * dz), lost = distance * scale + 0.5;
        lost = MIN(lost, whole + SCORE_MAX);
        terms[i] = (int32_t)(distance > reach ? -1 : lost);
    }
    for (size_t i = 0; i < count; i++)
        terms[i] = terms[i] < 0 ? TOO_FAR : (int32_t)whole - terms[i];
}

/* A large table doesn't fit in the cache. Square roots are slow, so the rest of the row is fetched
 * while they are worked out. */
static void measure_row(const sheets *job, uint32_t first, const resolver *resolver) {
    const pair_table *table = job->table;
    for (uint32_t at = 0; at < job->targets; at += STRIDE_PAIRS) {
        uint32_t count = MIN(STRIDE_PAIRS, job->targets - at);
        for (uint32_t pair = first + at; pair < first + at + count; pair += LINE_PAIRS) {
            __builtin_prefetch(table->terms[PAIR_SCORE] + pair, 1, 2);
            __builtin_prefetch(table->ruling + pair, 1, 2);
            __builtin_prefetch(job->work->buckets + pair, 1, 2);
            __builtin_prefetch(table->column + pair, 1, 2);
            __builtin_prefetch(table->terms[PAIR_GAME] + pair, 1, 2);
            __builtin_prefetch(table->terms[PAIR_KEEP] + pair, 1, 2);
        }
        measure(job, resolver->unit->position, resolver->entries, at, count,
                table->terms[PAIR_DISTANCE] + first + at);
    }
}

/* Each of the five terms is within SCORE_MAX, so their sum fits. */
VECTORISED static void conclude(const sheets *job, const sheet *sheet, int32_t shared,
                                int32_t *restrict distances, int32_t *restrict scores,
                                uint32_t *restrict rulings, uint32_t *restrict buckets) {
    const uint32_t *verdicts = sheet->rulings, *views = job->views, ok = sheet->ok,
                   below = sheet->below_min_score, too_far = sheet->too_far;
    const int32_t *terms = job->terms, least = job->table->min_score;
    for (size_t i = 0, count = job->targets; i < count; i++) {
        int32_t distance = distances[i];
        uint32_t ruling = ((verdicts[i] == ok) & (distance == TOO_FAR)) ? too_far : verdicts[i];
        int32_t scored = -(int32_t)(ruling == ok), score = shared + terms[i] + (distance & scored);
        score = MAX(-SCORE_MAX, MIN(score, SCORE_MAX));
        ruling = ((ruling == ok) & (score < least)) ? below : ruling;
        distances[i] = distance & scored;
        scores[i] = score & scored;
        rulings[i] = ruling;
        buckets[i] = views[i] | -(uint32_t)(ruling != ok);
    }
}

VECTORISED static void count_from_one(uint32_t *columns, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        columns[i] = i + 1;
}

static void clear_row(pair_table *table, const unit_row *row) {
    count_from_one(table->column + row->first, row->count);
    memset(table->terms[PAIR_GAME] + row->first, 0, row->count * sizeof(int32_t));
    memset(table->terms[PAIR_KEEP] + row->first, 0, row->count * sizeof(int32_t));
}

static void refuse_all(sheets *job, const unit_row *row, const option *option) {
    pair_table *table = job->table;
    uint32_t refusal = ruling_set_add(&job->work->rulings, &option->ruling);
    for (uint32_t at = row->first; at < row->first + row->count; at++) {
        table->ruling[at] = refusal;
        table->terms[PAIR_DISTANCE][at] = table->terms[PAIR_SCORE][at] = 0;
        job->work->buckets[at] = NO_INDEX;
    }
}

static void leave_alike(sheets *job, const name *actor, point location) {
    uint32_t key = key_of(job, actor, location);
    for (uint32_t at = job->first_alike[key & job->mask]; at; at = job->next_alike[at - 1])
        if (job->keys[at - 1] == key)
            job->left.items[job->left.count++] = at - 1;
}

static position_list special_to(sheets *job, const sheet *sheet, const actor *unit) {
    job->left.count = 0;
    EACH (target, sheet->special)
        job->left.items[job->left.count++] = *target;
    leave_alike(job, unit->id, unit->position);
    if (unit->assignment.session == job->work->session)
        leave_alike(job, unit->assignment.request.target, unit->assignment.request.location);
    EACH (cooling, unit->cooldowns)
        leave_alike(job, cooling->request.target, cooling->request.location);
    return job->left;
}

position_list sheets_judge(sheets *job, unit_row *row, const resolver *resolver) {
    pair_table *table = job->table;
    uint32_t first = row->first;
    row->count = table->targets.count - 1;
    if (resolver->entries->ruling.verdict != VERDICT_OK) {
        clear_row(table, row);
        refuse_all(job, row, resolver->entries);
        return (position_list){0};
    }
    if (!job->targets)
        lay_targets(job);
    const sheet *sheet = sheet_for(job, resolver);
    measure_row(job, first, resolver);
    clear_row(table, row);
    conclude(job, sheet, table->bias + row->term, table->terms[PAIR_DISTANCE] + first,
             table->terms[PAIR_SCORE] + first, table->ruling + first, job->work->buckets + first);
    return special_to(job, sheet, resolver->unit);
}
