/* E3 to E5: each pair's command, verdict and score. */
#include "engine/assign/workspace.h"
#include "engine/world/state.h"

enum {
    DEFAULT_RADIUS = 50 * LENGTH_SCALE, /* in metres */
    ENTRIES_MAX = 64,
};

/* An intent entry whose conditions on the unit and the context hold. */
typedef struct {
    const match *when_target;
    const command *command; /* NULL if it names nothing that is defined */
    ruling ruling;          /* what is known before any target is looked at */
    double distance_scale;
} option;

/* What one unit's intent may resolve to, first to last. */
typedef struct {
    const actor *unit;
    option options[ENTRIES_MAX + 1]; /* the last has no when_target */
    uint32_t count;
    bool targetless; /* the last takes no target */
} resolver;

static option make_option(const world *world, const actor *unit, const intent_entry *entry) {
    option made = {entry->when.target,
                   .ruling = {entry->command, entry->variant, VERDICT_OK, NULL}};
    const command *defined = definition_value(registry_find(&world->commands, entry->command));
    made.command = defined ? command_variant(defined, &made.ruling.variant) : NULL;
    if (!made.command) {
        made.ruling.verdict = VERDICT_NO_COMMAND;
        made.ruling.reason = defined ? "bad_variant" : "unknown_command";
        return made;
    }
    made.ruling.reason = request_obey_fault(made.command, unit);
    if (made.ruling.reason)
        made.ruling.verdict = VERDICT_CANNOT_OBEY;
    int64_t radius = made.command->has_acquisition_radius
                         ? made.command->acquisition_radius
                         : settings_metres(&world->scenario.settings, DEFAULT_RADIUS);
    made.distance_scale = radius ? (double)AMOUNT_SCALE / (double)radius : 0;
    return made;
}

static const intent *find_intent(const actor *unit, const name *tag) {
    EACH (mapped, *(const intent_list *)unit->intents->value)
        if (tag_equal(mapped->key, tag))
            return mapped;
    return NULL;
}

static void prepare(resolver *out, const workspace *work, const batch *batch, const unit_row *row) {
    out->unit = work->facts.pools[SIDE_UNIT].members.items[row->position].actor;
    out->count = 0;
    out->targetless = false;
    const intent *mapped = find_intent(out->unit, batch->intent);
    for (uint32_t i = 0; mapped && i < mapped->entries.count; i++) {
        const intent_entry *entry = &mapped->entries.items[i];
        if (!match_holds_for(entry->when.unit, out->unit) ||
            !match_holds_for(entry->when.context, work->session->context))
            continue;
        const option *added = &out->options[out->count];
        out->options[out->count++] = make_option(work->world, out->unit, entry);
        if (!added->when_target) {
            out->targetless = added->command && command_targetless(added->command);
            return;
        }
    }
    out->options[out->count++] =
        (option){.ruling = {.verdict = VERDICT_NO_COMMAND,
                            .reason = mapped ? "no_entry_applies" : "intent_not_mapped"}};
}

static const pool_member *member_of(const workspace *work, const target_column *column) {
    return &work->facts.pools[SIDE_TARGET].members.items[column->position];
}

/* The option for a target, or NULL if the unit has no pair with it. */
static const option *resolve(const resolver *resolver, const pool_member *member) {
    for (uint32_t i = 0; i + 1 < resolver->count; i++)
        if (match_holds(resolver->options[i].when_target, member_subject(member)))
            return &resolver->options[i];
    return resolver->targetless ? NULL : &resolver->options[resolver->count - 1];
}

/* How many columns are worth resolving: a unit with only a targetless command needs none. */
static uint32_t columns_of(const resolver *resolver, const pair_table *table) {
    return resolver->targetless && resolver->count == 1 ? 1 : table->targets.count;
}

uint64_t judge_count_pairs(const workspace *work, const batch *batch, const pair_table *table) {
    uint64_t total = 0;
    resolver resolver;
    EACH (row, table->units) {
        prepare(&resolver, work, batch, row);
        if (!resolver.targetless) {
            total += table->targets.count - 1;
            continue;
        }
        uint32_t count = 0;
        for (uint32_t column = 1; column < columns_of(&resolver, table); column++)
            count += resolve(&resolver, member_of(work, &table->targets.items[column])) != NULL;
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

static ruling rule(const workspace *work, const pairing *pair) {
    const world *world = work->world;
    const execution *current = &pair->unit->current;
    const command *command = pair->option->command;
    ruling ruling = pair->option->ruling;
    if (ruling.verdict != VERDICT_OK)
        return ruling;
    if (current->number && !current->command->cancelable &&
        !request_alike(&current->request, &pair->request, world->grid)) {
        ruling.verdict = VERDICT_UNCANCELABLE;
        ruling.reason = current->request.command->text;
    } else if ((ruling.reason = request_type_fault(command, &pair->request))) {
        ruling.verdict = VERDICT_WRONG_TARGET_TYPE;
    } else if (pair->member && (ruling.reason = request_target_fault(world, command, pair->unit,
                                                                     pair->member->actor))) {
        ruling.verdict = VERDICT_INVALID_TARGET;
    } else if (pair->unit->cooldowns.count &&
               assignment_cooling(world, pair->unit, work->session, &pair->request)) {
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

static int32_t score(const workspace *work, const batch *batch, const pairing *pair,
                     pair_table *table, const unit_row *row, uint32_t at) {
    const actor *unit = pair->unit;
    const judgement *judged = unit->judgements.count && pair->member && pair->member->actor
                                  ? actor_judgement(unit, pair->member->actor)
                                  : NULL;
    bool current = unit->assignment.session == work->session &&
                   request_alike(&unit->assignment.request, &pair->request, work->world->grid);
    table->terms[PAIR_DISTANCE][at] = distance_term(pair);
    table->terms[PAIR_GAME][at] = judged ? judged->score : 0;
    table->terms[PAIR_KEEP][at] = current ? (int32_t)batch->score_adjustment.keep_current : 0;
    return table->terms[PAIR_SCORE][at] = pair_table_sum(table, row, at);
}

static void add_pair(workspace *work, const batch *batch, pair_table *table, unit_row *row,
                     pairing pair, uint32_t column) {
    const target_column *aimed = &table->targets.items[column];
    uint32_t at = row->first + row->count++;
    pair.request = (request){row->id,         pair.option->ruling.command,
                             aimed->actor,    pair.option->ruling.variant,
                             aimed->location, aimed->located};
    table->column[at] = column;
    ruling ruling = rule(work, &pair);
    if (ruling.verdict == VERDICT_OK &&
        score(work, batch, &pair, table, row, at) < batch->min_score && batch->has_min_score) {
        ruling.verdict = VERDICT_BELOW_MIN_SCORE;
        ruling.reason = "min_score";
    }
    table->ruling[at] = ruling_set_add(&work->rulings, &ruling);
}

void judge_pairs(workspace *work, const batch *batch, pair_table *table, uint32_t count) {
    arena *scratch = &work->world->scratch;
    pair_table_reserve(table, scratch, count);
    ruling_set_clear(&work->rulings);
    uint32_t next = 0;
    resolver resolver;
    EACH (row, table->units) {
        prepare(&resolver, work, batch, row);
        row->first = next;
        for (uint32_t column = 1; column < columns_of(&resolver, table); column++) {
            const pool_member *member = member_of(work, &table->targets.items[column]);
            const option *option = resolve(&resolver, member);
            if (option)
                add_pair(work, batch, table, row,
                         (pairing){resolver.unit, option, .member = member}, column);
        }
        if (resolver.targetless && !row->count)
            add_pair(work, batch, table, row,
                     (pairing){resolver.unit, .option = &resolver.options[resolver.count - 1]}, 0);
        next += row->count;
    }
    table->rulings.count = work->rulings.all.count;
    table->rulings.items =
        arena_copy(scratch, work->rulings.all.items, table->rulings.count, sizeof(ruling));
}
