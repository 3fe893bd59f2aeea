/* E4 and E5: each pair's verdict and score. These are the rules whole, a pair at a time. Where most
 * of a unit's pairs can be judged at once, sheet.c does that first. */
#include "base/vector.h"
#include "engine/assign/sheet.h"
#include "engine/sim/executor.h"
#include "engine/world/state.h"
#include "schema/extension.h"

static void prepare(resolver *out, const workspace *work, const batch *batch, const unit_row *row) {
    resolver_prepare(out, work, batch,
                     work->facts.pools[SIDE_UNIT].members.items[row->position].actor);
}

static uint32_t columns_of(const resolver *resolver, const pair_table *table) {
    return resolver_ignores_targets(resolver) ? 1 : table->targets.count;
}

uint64_t judge_count_pairs(const workspace *work, const batch *batch, const pair_table *table) {
    uint64_t total = 0;
    resolver resolver;
    EACH (row, table->units) {
        if (budget_is_out(work->world->budget))
            break;
        prepare(&resolver, work, batch, row);
        if (!resolver.targetless) {
            total += table->targets.count - 1;
            continue;
        }
        uint32_t count = 0;
        budget_charge(work->world->budget, columns_of(&resolver, table));
        for (uint32_t column = 1; column < columns_of(&resolver, table); column++)
            count +=
                resolver_option(&resolver, member_of(work, &table->targets.items[column])) != NULL;
        total += MAX(count, 1);
    }
    return total;
}

/* One pair being judged. `member` is NULL with no target. */
typedef struct {
    const actor *unit;
    const option *option;
    const pool_member *member;
    request request;
} pairing;

static int32_t grid_of(const world *world, const pairing *pair) {
    return spot_grid(pair->member ? pair->member->target.spot : NULL, world->grid);
}

/* A claim that goes with an assignment counts as that assignment's reservation instead. */
static const char *claim_fault(const world *world, const pairing *pair) {
    const spot *wanted = pair->member->target.spot;
    if (wanted && executor_is_dead(world, pair->unit))
        return "unit_dead";
    const actor *holder = wanted ? spot_holder(world, wanted) : NULL;
    if (!holder || holder == pair->unit)
        return NULL;
    spot assigned = spot_of_bucket(&holder->assignment.bucket);
    return spot_equal(&assigned, wanted) ? NULL : "claimed";
}

static ruling rule(const workspace *work, const pairing *pair) {
    world *world = work->world;
    const execution *current = &pair->unit->current;
    const command *command = pair->option->command;
    ruling ruling = pair->option->ruling;
    if (ruling.verdict != VERDICT_OK)
        return ruling;
    if (current->number && !current->command->cancelable &&
        !request_alike(&current->request, &pair->request, grid_of(world, pair))) {
        ruling.verdict = VERDICT_UNCANCELABLE;
        ruling.reason = current->request.command->text;
    } else if ((ruling.reason = request_type_fault(command, &pair->request))) {
        ruling.verdict = VERDICT_WRONG_TARGET_TYPE;
    } else if (pair->member && ((ruling.reason = request_target_fault(world, command, pair->unit,
                                                                      pair->member->actor)) ||
                                (ruling.reason = claim_fault(world, pair)))) {
        ruling.verdict = VERDICT_INVALID_TARGET;
    } else if (pair->unit->cooldowns.count &&
               assignment_cooling(world, pair->unit, work->session, &pair->request,
                                  grid_of(world, pair))) {
        ruling.verdict = VERDICT_COOLING_DOWN;
        ruling.reason = "retry_after";
    }
    return ruling;
}

static int32_t distance_term(const pairing *pair) {
    if (!pair->member || pair->option->distance_scale == 0)
        return 0;
    double distance = point_distance(pair->unit->position, pair->member->place);
    /* It is never negative, so truncating is floor(). */
    return (int32_t)clamp_within(
        AMOUNT_SCALE - (int64_t)(distance * pair->option->distance_scale + 0.5), SCORE_MAX);
}

/* What the game said with `set_pairs`, and what the command's scorers say. */
static int32_t game_term(const workspace *work, const pairing *pair) {
    const actor *unit = pair->unit;
    const judgement *judged = unit->judgements.count && pair->member && pair->member->actor
                                  ? actor_judgement(unit, pair->member->actor)
                                  : NULL;
    int64_t sum = judged ? judged->score : 0;
    budget_charge(work->world->budget, (int64_t)PLUGIN_WORK * pair->option->command->scores.count);
    EACH (scorer, pair->option->command->scores)
        sum += ((const muster_scorer *)choice_table(scorer))
                   ->score(&(muster_call){work->world, work->session->context, scorer->settings},
                           unit, pair->member);
    return (int32_t)clamp_within(sum, SCORE_MAX);
}

static int32_t score(const workspace *work, const batch *batch, const pairing *pair,
                     pair_table *table, const unit_row *row, uint32_t at) {
    const actor *unit = pair->unit;
    bool current =
        unit->assignment.session == work->session &&
        request_alike(&unit->assignment.request, &pair->request, grid_of(work->world, pair));
    table->terms[PAIR_DISTANCE][at] = distance_term(pair);
    table->terms[PAIR_GAME][at] = game_term(work, pair);
    table->terms[PAIR_KEEP][at] = current ? (int32_t)batch->score_adjustment.keep_current : 0;
    return table->terms[PAIR_SCORE][at] = pair_table_sum(table, row, at);
}

static void judge_pair(workspace *work, const batch *batch, pair_table *table, const unit_row *row,
                       pairing pair, uint32_t at) {
    const target_column *aimed = &table->targets.items[table->column[at]];
    pair.request = (request){row->id,         pair.option->ruling.command,
                             aimed->actor,    pair.option->ruling.variant,
                             aimed->location, aimed->located};
    for (pair_term term = 0; term < PAIR_TERMS; term++)
        table->terms[term][at] = 0;
    budget_charge(work->world->budget, LONE_PAIR_WORK);
    ruling ruling = rule(work, &pair);
    if (ruling.verdict == VERDICT_OK &&
        score(work, batch, &pair, table, row, at) < table->min_score) {
        ruling.verdict = VERDICT_BELOW_MIN_SCORE;
        ruling.reason = MIN_SCORE_REASON;
    }
    table->ruling[at] = ruling_set_add(&work->rulings, &ruling);
    work->buckets[at] =
        ruling.verdict == VERDICT_OK ? view_of_column(work, table, table->column[at]) : NO_INDEX;
}

static void add_pair(workspace *work, const batch *batch, pair_table *table, unit_row *row,
                     pairing pair, uint32_t column) {
    if (row->first + row->count == table->count)
        return; /* a resolver that answered differently when the pairs were counted */
    table->column[row->first + row->count] = column;
    judge_pair(work, batch, table, row, pair, row->first + row->count++);
}

static void judge_one_by_one(workspace *work, const batch *batch, pair_table *table, unit_row *row,
                             resolver *resolver) {
    for (uint32_t column = 1; column < columns_of(resolver, table); column++) {
        const pool_member *member = member_of(work, &table->targets.items[column]);
        const option *option = resolver_option(resolver, member);
        if (option)
            add_pair(work, batch, table, row, (pairing){resolver->unit, option, .member = member},
                     column);
    }
    if (resolver->targetless && !row->count)
        add_pair(work, batch, table, row,
                 (pairing){resolver->unit, .option = &resolver->untargeted}, 0);
}

static void judge_at_once(sheets *sheets, unit_row *row, const resolver *resolver) {
    position_list left = sheets_judge(sheets, row, resolver);
    EACH (target, left) {
        const target_column *column = &sheets->table->targets.items[*target + 1];
        judge_pair(sheets->work, sheets->batch, sheets->table, row,
                   (pairing){resolver->unit, resolver->entries, member_of(sheets->work, column)},
                   row->first + *target);
    }
}

VECTORISED static uint32_t count_candidates(const uint32_t *buckets, uint32_t count) {
    uint32_t candidates = 0;
    for (uint32_t i = 0; i < count; i++)
        candidates += buckets[i] != NO_INDEX;
    return candidates;
}

void judge_pairs(workspace *work, const batch *batch, batch_facts *out, uint32_t count) {
    arena *scratch = &work->world->scratch;
    pair_table *table = &out->pairs;
    budget_charge_bytes(work->world->budget, (int64_t)PAIR_BYTES * count);
    pair_table_reserve(table, scratch, count);
    work->buckets = TAKE_RAW(scratch, uint32_t, count);
    ruling_set_clear(&work->rulings);
    sheets sheets = {work, batch, table};
    uint32_t next = 0;
    resolver resolver;
    EACH (row, table->units) {
        if (budget_is_out(work->world->budget))
            break;
        prepare(&resolver, work, batch, row);
        row->first = next;
        if (sheets_can_judge(&sheets, row, &resolver))
            judge_at_once(&sheets, row, &resolver);
        else
            judge_one_by_one(work, batch, table, row, &resolver);
        out->candidates += count_candidates(work->buckets + next, row->count);
        next += row->count;
    }
    table->count = next;
    table->rulings.count = work->rulings.all.count;
    table->rulings.items =
        arena_copy(scratch, work->rulings.all.items, table->rulings.count, sizeof(ruling));
}
