/* Keeps the scene up with the record's rows: sessions, definitions, and each unit's command. */
#include "history/inspection/inspector_parts.h"

#include "schema/extension.h"

enum {
    FORGOTTEN_AFTER_TICKS = 600
};

static void *record_in(inspector *inspector, inspection_table table, word key) {
    return records_get(&inspector->tables[table], key, inspector_record_size((int)table));
}

figure *scene_figure(inspector *inspector, word id) {
    return record_in(inspector, TABLE_OF_FIGURES, id);
}

reputation *reputation_of(inspector *inspector, word command) {
    return record_in(inspector, TABLE_OF_REPUTATIONS, command);
}

static word value_in(const inspector *inspector, inspection_table table, word key, word otherwise) {
    const word_pair *found = records_find(&inspector->tables[table], key);
    return found ? found->value : otherwise;
}

static void set_value(inspector *inspector, inspection_table table, word key, word value) {
    ((word_pair *)record_in(inspector, table, key))->value = value;
}

attitude attitude_of(const inspector *inspector, const figure *one, const figure *other) {
    if (!one || !other || !one->team || !other->team)
        return MUSTER_NEUTRAL;
    return one->team == other->team ? MUSTER_FRIENDLY
                                    : (attitude)value_in(inspector, TABLE_OF_RELATIONS,
                                                         one->team ^ other->team, MUSTER_HOSTILE);
}

word director_of(const inspector *inspector, word session) {
    return value_in(inspector, TABLE_OF_DIRECTORS, session, 0);
}

word happening_aim(const happening *row) {
    return row->target || row->x == INT64_MAX ? row->target : point_hash(0, happening_place(row));
}

bool is_heard(const inspector *inspector, const figure *unit) {
    const deed *own = &unit->deed;
    if (!own->profile.external || now(inspector).tick <= inspector->diverged_tick)
        return true;
    return inspector->recording
               ? value_in(inspector, TABLE_OF_HEARD, unit->id, 0) == key_of(own->command, own->aim)
               : own->start.tick < inspector->diverged_tick;
}

static const batch_view *batch_of(const inspector *inspector, int64_t session, word batch) {
    return records_find(&inspector->tables[TABLE_OF_BATCHES], key_of((word)session, batch));
}

origin origin_of(const inspector *inspector, int64_t session, word batch) {
    const session_view *known = session_of(inspector, session);
    const batch_view *planned = batch ? batch_of(inspector, session, batch) : NULL;
    origin from = known ? known->from : (origin){0};
    from.batch = batch;
    from.batch_number = planned ? planned->number : 0;
    from.traits = planned ? planned->traits : 0;
    return from;
}

int64_t retry_after_of(const inspector *inspector, const origin *from) {
    const batch_view *planned = batch_of(inspector, from->session_number, from->batch);
    return planned ? planned->retry_after : 0;
}

static bool asks_for_the_dead(const match *wanted) {
    static const char dead[] = "state.dead";
    bool asks = false;
    for (int list = 0; wanted && list < 2; list++)
        EACH (tag, *(list ? &wanted->any : &wanted->all))
            for (const name *part = (*tag)->folded; part; part = part->parent)
                asks |= text_equal(part->text, dead);
    return asks;
}

static profile profile_from(const command *given) {
    const choice *execution = &given->execution;
    profile made = {.external = execution->shape == &external_executor,
                    .passive = given->target == TARGET_PASSIVE,
                    .placed = given->target == TARGET_LOCATION,
                    .for_the_dead = asks_for_the_dead(given->requires.target),
                    .holds_declared = given->progress.has_holds,
                    .range = given->required_range,
                    .target_attribute = name_hash(given->progress.target),
                    .unit_attribute = name_hash(given->progress.unit),
                    .patience_us = given->progress.seconds};
    made.opaque = made.external || execution->shape == &custom_shape;
    executor_add_ways(execution, &made.ways);
    if (made.holds_declared)
        made.ways.habits = (made.ways.habits & ~(unsigned)(HABIT_HOLDS | HABIT_FOLLOWS)) |
                           (given->progress.holds ? HABIT_HOLDS : 0);
    return made;
}

/* Under rules 1, a command that the game defined later isn't in the record. */
static profile profile_of(const inspector *inspector, word command, int64_t variant) {
    const profile *known =
        records_find(&inspector->tables[TABLE_OF_PROFILES], key_of(command, (word)variant));
    return known ? *known : (profile){.external = true, .opaque = true, .placed = true};
}

static void define_command(inspector *inspector, word id, const command *given, bool at_once) {
    for (int64_t variant = 0; variant < MAX(given->variants.count, 1); variant++) {
        word key = key_of(id, (word)variant);
        profile *kept = record_in(inspector, TABLE_OF_PROFILES, key);
        *kept = profile_from(command_variant(given, &(int64_t){variant}));
        kept->key = key;
    }
    if (at_once)
        EACH_RECORD (figure, unit, inspector->tables[TABLE_OF_FIGURES])
            if (unit->deed.command == id)
                unit->deed.profile = profile_of(inspector, id, unit->deed.variant);
}

static void define_relations(inspector *inspector, const relation_list *relations) {
    records_free(&inspector->tables[TABLE_OF_RELATIONS]);
    if (relations)
        EACH (each, *relations)
            set_value(inspector, TABLE_OF_RELATIONS,
                      each->teams.items[0]->hash ^ each->teams.items[1]->hash, each->attitude);
}

void scene_learn_attribute(inspector *inspector, const name *attribute) {
    record_in(inspector, TABLE_OF_ATTRIBUTES, inspector_name(inspector, attribute));
}

static void learn_attributes(const shape *shape, const void *value, void *inspector) {
    if (shape == &attributes_shape)
        EACH (given, *(const attribute_list *)value)
            scene_learn_attribute(inspector, given->key);
}

void scene_begin(inspector *inspector, const scenario *given) {
    shape_visit(&scenario_shape, given, learn_attributes, inspector);
    inspector->state.metre = MAX(settings_metres(&given->settings, LENGTH_SCALE), 1);
    settings filled = given->settings;
    settings_fill(&filled, settings_fields, &filled);
    inspector->state.claim_range = filled.claim_range;
    EACH (each, given->defined.commands)
        define_command(inspector, each->key->hash, &each->value, false);
    define_relations(inspector, &given->defined.relations);
    EACH (director, given->directors)
        EACH (state, director->states)
            EACH (session, state->sessions)
                set_value(inspector, TABLE_OF_DIRECTORS, name_hash(session->name),
                          inspector_name(inspector, director->name));
}

static void define(inspector *inspector, const happening *row) {
    inspector->state.defined_tick = row->tick;
    if (row->result == word_of("relations"))
        define_relations(inspector, row->value);
    else if (row->value)
        define_command(inspector, row->name, row->value, row->flag);
}

static void set_up(inspector *inspector, const happening *row) {
    static const char thorough[] = "greedy spread optimal";
    session_view *session = session_of(inspector, row->session);
    const plan *given = ((const session_spec *)row->value)->inline_plan;
    if (!session || !given)
        return;
    session->setup_tick = row->tick;
    session->capped = session->picky = session->focused = 0;
    session->setups++;
    session->filters_only_by_role = true;
    EACH (each, given->batches) {
        int64_t number = each - given->batches.items;
        batch_view *kept = record_in(inspector, TABLE_OF_BATCHES,
                                     key_of((word)row->session, name_hash(each->name)));
        *kept =
            (batch_view){kept->key, number, each->retry_after, row->session,
                         (each->terms.count ? HAS_TERMS : 0) | (each->where.count ? HAS_WHERE : 0) |
                             (each->budget ? HAS_BUDGET : 0) | (each->has_limit ? HAS_LIMIT : 0)};
        EACH (condition, each->where) {
            word key = key_of(kept->key, condition->key->hash);
            *(batch_view *)record_in(inspector, TABLE_OF_BATCHES, key) =
                (batch_view){key, .session = row->session, .setup = session->setups};
        }
        bool capped = each->allocator.shape && !text_lists(thorough, choice_name(&each->allocator));
        session->capped |= (uint64_t)capped << number;
        session->picky |= (uint64_t)(each->target_filters.count > 0) << number;
        session->focused |=
            (uint64_t)(each->score_adjustment.target.count || kept->traits & ~HAS_WHERE) << number;
        EACH (filter, each->unit_filters)
            session->filters_only_by_role &= text_lists("role not_manual", choice_name(filter));
    }
}

static void begin_session(inspector *inspector, const happening *row) {
    word key = hash_mix((word)row->seq);
    *(session_view *)record_in(inspector, TABLE_OF_SESSIONS, key) =
        (session_view){key, {row->seq, row->number, row->name}, true, .evaluated_tick = -1};
}

static void count_aim(inspector *inspector, const deed *work, int32_t change) {
    aim *at = work->aim ? record_in(inspector, TABLE_OF_AIMS, work->aim) : NULL;
    if (!at)
        return;
    at->units += change;
    at->sides[deed_side(work)] += change;
    at->most_units = MAX(at->most_units, at->units);
    if (change < 0)
        at->released_tick = now(inspector).tick;
}

static void begin_deed(inspector *inspector, const happening *row) {
    figure *unit = scene_figure(inspector, row->unit);
    const figure *target = figure_of(inspector, row->target);
    if (unit->deed.number) /* the row of its ending is missing */
        count_aim(inspector, &unit->deed, -1);
    if (unit->ended.target != row->target || unit->ended.succeeded)
        unit->worked[BY_ITSELF] = (spell){now(inspector).tick};
    unit->deed = (deed){row->seq,
                        origin_of(inspector, row->session, 0),
                        now(inspector),
                        row->command,
                        row->target,
                        happening_aim(row),
                        row->variant,
                        happening_place(row),
                        attitude_of(inspector, unit, target),
                        profile_of(inspector, row->command, row->variant)};
    unit->deed.start.tick = row->tick;
    unit->posted = unit->in_reach = false;
    count_aim(inspector, &unit->deed, 1);
    if (is_alive(inspector, target))
        reputation_of(inspector, row->command)->used_on_living = true;
}

static void end_deed(inspector *inspector, const happening *row) {
    figure *unit = figure_of(inspector, row->unit), *target = figure_of(inspector, row->target);
    if (!unit || unit->deed.number != row->seq)
        return;
    bool succeeded = row->result == word_of("succeeded");
    count_aim(inspector, &unit->deed, -1);
    if (succeeded) {
        reputation_of(inspector, row->command)->succeeds = true;
        if (unit->deed.aim)
            aim_of(inspector, unit->deed.aim)->served++;
        if (target && unit->deed.attitude == MUSTER_FRIENDLY)
            target->worked[BY_FRIENDS].since = now(inspector).tick;
    }
    unit->ended = (ending){now(inspector), row->command,
                           row->target,    unit->deed.profile.external,
                           succeeded,      !row->session && row->reason == word_of("replaced")};
    unit->deed = (deed){0};
    unit->posted = false;
}

static void assign(inspector *inspector, const happening *row) {
    figure *unit = scene_figure(inspector, row->unit);
    unit->assigned = origin_of(inspector, row->session, row->name);
    if (unit->deed.number == row->number)
        unit->deed.from = unit->assigned;
}

static void begin(inspector *inspector, const happening *row) {
    figure *unit = row->unit ? figure_of(inspector, row->unit) : NULL;
    if (row->stream == DEFINITIONS) {
        define(inspector, row);
    } else if (row->stream == PROFILES && unit) {
        if (row->flag && !unit->dead && unit->born.tick < now(inspector).tick)
            unit->died_tick = now(inspector).tick;
        if (!row->flag && unit->dead)
            memset(unit->worked, 0, sizeof unit->worked);
        unit->team = row->name;
        unit->tags = row->reason;
        unit->dead = row->flag;
    } else if (row->stream == TOKENS && unit) {
        unit->token_until = row->end_tick;
    } else if (row->stream == SESSIONS) {
        begin_session(inspector, row);
    } else if (row->stream == SETUPS) {
        set_up(inspector, row);
    } else if (row->stream == HEARD) {
        set_value(inspector, TABLE_OF_HEARD, row->unit, key_of(row->command, happening_aim(row)));
    } else if (row->stream == EXECUTIONS) {
        begin_deed(inspector, row);
    } else if (row->stream == ASSIGNMENTS) {
        assign(inspector, row);
    } else if (row->stream == CLAIMS && unit) {
        unit->claim = row->seq;
        unit->claim_place = happening_place(row);
    }
}

static void end(inspector *inspector, const happening *row) {
    session_view *session = row->stream == SESSIONS ? session_of(inspector, row->seq) : NULL;
    figure *holder = row->stream == CLAIMS ? figure_of(inspector, row->unit) : NULL;
    if (session) {
        session->running = false;
        session->end_tick = row->end_tick;
    }
    if (holder && holder->claim == row->seq)
        holder->claim = 0;
    if (row->stream == HEARD)
        set_value(inspector, TABLE_OF_HEARD, row->unit, 0);
    if (row->stream == EXECUTIONS)
        end_deed(inspector, row);
}

void scene_apply(inspector *inspector, const happening *row) {
    if (!row->ending)
        begin(inspector, row);
    for (int i = 0; i < DETECTORS; i++)
        if (detectors[i]->notes >> row->stream & 1)
            detectors[i]->note(inspector, &inspector->tables[i], row);
    if (row->ending)
        end(inspector, row);
}

/* One that stays where it is can choose only among those in its range. */
static bool is_choice(const inspector *inspector, const figure *unit, const target_column *other) {
    const profile *its = &unit->deed.profile;
    if (!other->actor || !(its->ways.habits & HABIT_STAYS))
        return other->actor;
    const figure *target = figure_of(inspector, other->actor->hash);
    return target && point_distance(unit->position, target->position) <= (double)its->range;
}

static void note_barring(inspector *inspector, const session_view *session, const pair_table *table,
                         const unit_row *row) {
    figure *unit = figure_of(inspector, row->id->hash);
    if (!unit || unit->ended.at.tick != now(inspector).tick || !unit->ended.target)
        return;
    for (uint32_t pair = row->first; pair < row->first + row->count; pair++) {
        const ruling *ruled = &table->rulings.items[table->ruling[pair]];
        if (ruled->verdict != VERDICT_RULED_OUT || !ruled->reason ||
            name_hash(table->targets.items[table->column[pair]].actor) != unit->ended.target)
            continue;
        origin from = origin_of(inspector, session->from.session_number, table->batch->hash);
        const batch_view *own = records_find(
            &inspector->tables[TABLE_OF_BATCHES],
            key_of(key_of((word)from.session_number, from.batch), word_of(ruled->reason)));
        const char *setting =
            own && own->setup == session->setups
                ? batch_setting(inspector, &from,
                                inspector_format(inspector, "where/%s", ruled->reason))
                : command_setting(inspector, inspector_name(inspector, ruled->command));
        unit->barred = (barring){now(inspector).tick, inspector_word(inspector, ruled->reason),
                                 inspector_word(inspector, setting)};
    }
}

void scene_note_choices(inspector *inspector, const session_view *session, pair_tables tables) {
    EACH (table, tables) {
        bool bars = false;
        EACH (ruled, table->rulings)
            bars |= ruled->verdict == VERDICT_RULED_OUT;
        EACH (row, table->units) {
            if (bars)
                note_barring(inspector, session, table, row);
            figure *unit = row->pick == NO_INDEX ? NULL : figure_of(inspector, row->id->hash);
            if (!unit)
                continue;
            unit->has_choice = false;
            for (uint32_t pair = row->first; !unit->has_choice && pair < row->first + row->count;
                 pair++)
                unit->has_choice =
                    table->column[pair] != row->pick && is_candidate(table, pair) &&
                    is_choice(inspector, unit, &table->targets.items[table->column[pair]]);
        }
    }
}

typedef struct {
    word key;
    int64_t until;
    ARRAY(word) ids;
} known_pool;

status inspector_pool(inspector *inspector, const evaluation_view *evaluation, word_list *out,
                      error *error) {
    known_pool *known = records_get(&inspector->pools, evaluation->session->key, sizeof *known);
    if (evaluation->key.tick >= known->until) {
        known->ids.count = 0;
        rows found = database_rows(
            inspector->db, "inspect_pool",
            CELLS(int_cell(inspector->world), int_cell(evaluation->key.session_number),
                  int_cell(evaluation->key.tick), int_cell(evaluation->key.cut_tick)));
        while (rows_next(&found)) {
            array_push(known->ids, word_of(rows_text(&found, "actor")));
            known->until = rows_integer(&found, "until");
        }
        TRY(rows_end(&found, error));
    }
    *out = (word_list){known->ids.items, known->ids.count};
    return STATUS_OK;
}

void scene_forget_pools(inspector *inspector) {
    EACH_RECORD (known_pool, known, inspector->pools)
        array_free(known->ids);
    records_free(&inspector->pools);
}

static bool is_long_past(const inspector *inspector, int64_t tick) {
    return now(inspector).tick - tick > FORGOTTEN_AFTER_TICKS;
}

static bool has_left(void *context, void *record) {
    const figure *actor = record;
    return actor->seen_tick < now(context).tick && !actor->deed.number &&
           !(aim_of(context, actor->id) && aim_of(context, actor->id)->units);
}

static bool is_unsought(void *context, void *record) {
    const aim *at = record;
    return !at->units && is_long_past(context, at->released_tick);
}

static bool has_stopped(void *context, void *record) {
    const session_view *session = record;
    return !session->running && is_long_past(context, session->end_tick);
}

static bool lacks_session(void *context, void *record) {
    return !session_of(context, ((const batch_view *)record)->session);
}

static bool is_unset(void *unused, void *record) {
    (void)unused;
    return !((const word_pair *)record)->value;
}

void scene_tidy(inspector *inspector) {
    records *tables = inspector->tables;
    records_sweep(&tables[TABLE_OF_FIGURES], has_left, inspector);
    records_sweep(&tables[TABLE_OF_MARKS], effects_is_over, inspector);
    records_sweep(&tables[TABLE_OF_AIMS], is_unsought, inspector);
    records_sweep(&tables[TABLE_OF_SESSIONS], has_stopped, inspector);
    records_sweep(&tables[TABLE_OF_BATCHES], lacks_session, inspector);
    records_sweep(&tables[TABLE_OF_HEARD], is_unset, NULL);
}
