#include "engine/expression/sheet.h"

#include "engine/state/state.h"

enum {
    NODE_WORK = 4,     /* whatever its length */
    VALUES_A_UNIT = 4, /* of work, as they are done in lanes */
    USE_WORK = 12,     /* for what is done with a run's result */
    NODE_BYTES = 16,
    VALUE_BYTES = 8,   /* in a column; or in the record, with what encodes it */
    STRIP_VALUES = 16, /* what the record takes for each unit, before its pairs */
};

/* A column for what is being worked out. They are a stack, which grows as it is needed. */
typedef struct spare {
    double *values;
    struct spare *above;
} spare;

/* The values that are being worked out. */
typedef struct {
    sheet *sheet;
    formula *formula;
    value_scope scope;
    uint32_t count;
} task;

/* Of a run's open pairs, those whose result a node can change: where each guard's test is `wanted`.
 */
typedef struct guard {
    number_column test;
    bool wanted;
    const struct guard *outer;
} guard;

static double *take_column(sheet *sheet, size_t count) {
    budget_charge_bytes(sheet->world->budget, VALUE_BYTES * (int64_t)(count + COLUMN_PADDING));
    double *values = TAKE_RAW(&sheet->world->scratch, double, count + COLUMN_PADDING);
    values[0] = 0; /* for "no target" */
    memset(values + count, 0, COLUMN_PADDING * sizeof *values);
    return values;
}

static inline spare *spare_at(sheet *sheet, spare **place) {
    if (!*place) {
        *place = TAKE(&sheet->world->scratch, spare, 1);
        (*place)->values = take_column(sheet, MAX(sheet->units.count, sheet->targets.count));
    }
    return *place;
}

int64_t sheet_charge_record(const sheet *sheet, value_scope scope) {
    int64_t count = scope == OF_PAIR ? sheet->pairs : sheet_count(sheet, scope),
            strips = scope == OF_PAIR ? sheet->units.count : 1;
    budget_charge_bytes(sheet->world->budget, VALUE_BYTES * (count + STRIP_VALUES * strips));
    return count;
}

/* Inputs. */

/* Reads an input for `count` units from one, or targets; whichever its scope has. For OF_PAIR, it
 * is for one pair. */
static void read_some(const sheet *sheet, const input_spec *read, uint32_t unit, uint32_t target,
                      uint32_t count, double *out) {
    party context = {{sheet->context}, sheet->context ? sheet->context->position : (point){0}},
          post = {0};
    const party *parties[] = {[WHO_UNIT] =
                                  read->scope & OF_UNIT ? sheet->units.items + unit : &post,
                              [WHO_TARGET] = sheet->targets.items + target,
                              [WHO_CONTEXT] = &context,
                              [WHO_POST] = &post};
    double (*const reader)(const input_call *) = input_kinds[read->id].read;
    const bool reads_post = read->first == WHO_POST || read->second == WHO_POST;
    const party **moving = &parties[read->scope == OF_UNIT ? WHO_UNIT : WHO_TARGET];
    input_call call = {sheet->world, read};
    for (uint32_t i = 0; i < count && !budget_is_out(sheet->world->budget); i++, ++*moving) {
        call.unit = parties[WHO_UNIT]->subject.actor;
        if (reads_post)
            post = input_post(call.unit);
        call.first = parties[read->first];
        call.second = parties[read->second];
        out[i] = reader(&call);
    }
}

static void read_attributes(const sheet *sheet, reading *into, const party *owners,
                            uint32_t count) {
    const name *key = into->input->key;
    int64_t looks = 0;
    for (uint32_t i = 0; i < count; i++) {
        const actor *owner = owners[i].subject.actor;
        uint32_t at = 0, held = owner ? owner->attributes.count : 0;
        while (at < held && owner->attributes.items[at].key != key)
            at++;
        int64_t amount = at < held ? owner->attributes.items[at].value : 0;
        looks += held;
        into->values[i] = (double)amount / AMOUNT_SCALE;
        if (into->record)
            into->record[i] = at < held ? input_pack(amount) : INPUT_MISSING;
    }
    budget_charge(sheet->world->budget, looks / 2);
}

static void read_for_all(sheet *sheet, reading *made) {
    value_scope scope = made->input->scope;
    uint32_t count = sheet_count(sheet, scope), first = scope == OF_TARGET;
    budget_charge(sheet->world->budget, INT64_C(4) * count);
    if (made->input->id == INPUT_ATTRIBUTE) {
        read_attributes(sheet, made,
                        scope == OF_BATCH  ? &(party){{sheet->context}}
                        : scope == OF_UNIT ? sheet->units.items
                                           : sheet->targets.items,
                        count);
    } else {
        read_some(sheet, made->input, 0, first, count - first, made->values + first);
        if (made->record)
            columns_pack(made->values, count, made->record);
    }
    if (made->record && first)
        made->record[0] = 0;
}

static reading *start_reading(sheet *sheet, const input_spec *read) {
    arena *scratch = &sheet->world->scratch;
    reading *made = TAKE(scratch, reading, 1);
    *made = (reading){read, take_column(sheet, sheet_count(sheet, read->scope))};
    *(sheet->last_reading ? &sheet->last_reading->next : &sheet->readings) = made;
    sheet->last_reading = made;
    sheet->reading_count++;
    if (sheet->pairs)
        made->record = TAKE(scratch, int32_t, sheet_charge_record(sheet, read->scope));
    if (read->scope != OF_PAIR)
        read_for_all(sheet, made);
    return made;
}

static reading *reading_of(task *at, uint32_t number) {
    if (at->formula->readings[number])
        return at->formula->readings[number];
    sheet *sheet = at->sheet;
    input_spec *read = &at->formula->program->inputs.items[number];
    if (!read->name) {
        read->name = world_word(sheet->world, read->label);
        read->key = read->text && read->id != INPUT_ATTRIBUTE
                        ? names_add_tag(&sheet->world->names, read->text, strlen(read->text))
                        : world_word(sheet->world, read->text);
    }
    budget_charge(sheet->world->budget, sheet->reading_count);
    reading *found = sheet->readings;
    while (found && found->input->name != read->name)
        found = found->next;
    return at->formula->readings[number] = found ? found : start_reading(sheet, read);
}

/* The next three read a whole run at once. */

static void measure_run(sheet *sheet, reading *into) {
    if (!sheet->places[0]) {
        for (int axis = 0; axis < 3; axis++)
            sheet->places[axis] = take_column(sheet, sheet->targets.count);
        for (uint32_t i = 0; i < sheet->targets.count; i++) {
            point place = sheet->targets.items[i].place;
            sheet->places[0][i] = place.x;
            sheet->places[1][i] = place.y;
            sheet->places[2][i] = place.z;
        }
    }
    const party *unit = &sheet->units.items[sheet->run.unit];
    uint32_t first = sheet->run.target;
    columns_measure(into->input->first == WHO_POST ? input_post(unit->subject.actor).place
                                                   : unit->place,
                    (const double *[]){sheet->places[0] + first, sheet->places[1] + first,
                                       sheet->places[2] + first},
                    sheet->run.count, into->values);
}

/* Whom an actor aims at, or else who it is. No aim is the same as nobody. */
static double aim_number(const sheet *sheet, const party *of, bool aims) {
    const actor *own = of->subject.actor;
    return (double)(aims ? input_aim(sheet->world, own) : own ? own->number : -1);
}

static void aim_run(sheet *sheet, reading *into) {
    bool targets_aim = into->input->first == WHO_TARGET;
    if (!into->numbers) {
        double *numbers = into->numbers = take_column(sheet, sheet->targets.count);
        EACH (target, sheet->targets)
            *numbers++ = aim_number(sheet, target, targets_aim);
    }
    double own = aim_number(sheet, &sheet->units.items[sheet->run.unit], !targets_aim);
    columns_combine(NODE_EQUAL, (number_column){into->numbers + sheet->run.target},
                    (number_column){&own, true}, sheet->run.count, into->values);
}

static void load_run(sheet *sheet, reading *into) {
    const party *targets = sheet->targets.items + sheet->run.target;
    uint32_t held = sheet->units.items[sheet->run.unit].bucket;
    for (uint32_t i = 0; i < sheet->run.count; i++)
        into->values[i] = targets[i].load - (held && held == targets[i].bucket);
}

static void (*const run_readers[INPUT_KINDS])(sheet *, reading *) = {
    [INPUT_DISTANCE] = measure_run, [INPUT_AIMS_AT] = aim_run, [INPUT_LOAD] = load_run};

static bool is_needed(const sheet_run *run, const guard *guards, uint32_t pair) {
    for (; guards; guards = guards->outer)
        if ((column_at(guards->test, pair) != 0) != guards->wanted)
            return false;
    return run->rulings[pair] == run->open;
}

/* Values that are read one by one are never negative, so -1 marks those that are yet to be. */
static number_column read_for_run(sheet *sheet, reading *into, const guard *guards) {
    const sheet_run *run = &sheet->run;
    int32_t *record = into->record ? into->record + run->pair : NULL;
    bool is_new = into->run != sheet->runs;
    into->run = sheet->runs;
    if (run_readers[into->input->id]) {
        if (is_new)
            run_readers[into->input->id](sheet, into);
        if (is_new && record)
            columns_pack(into->values, run->count, record);
        return (number_column){into->values};
    }
    int64_t depth = 1;
    for (const guard *each = guards; each; each = each->outer)
        depth++;
    budget_charge(sheet->world->budget, depth * run->count);
    for (uint32_t i = 0; is_new && i < run->count + COLUMN_PADDING; i++)
        into->values[i] = -1;
    for (uint32_t i = 0; i < run->count; i++) {
        if (into->values[i] < 0 && is_needed(run, guards, i))
            read_some(sheet, into->input, run->unit, run->target + i, 1, &into->values[i]);
        if (record)
            record[i] =
                into->values[i] < 0 ? INPUT_UNREAD : input_pack(amount_round(into->values[i]));
    }
    return (number_column){into->values};
}

/* Nodes. Each may use the spare at `free` and those above it, and may leave its result in the
 * first.
 */

static inline number_column evaluate(task *at, const node *own, spare **free, const guard *guards);

static number_column fold(task *at, const node *own, spare **free, const guard *guards) {
    number_column result = evaluate(at, own->operands, free, guards);
    spare *out = spare_at(at->sheet, free);
    for (const node *next = own->operands->next; next; next = next->next) {
        guard decided = {result, own->kind == NODE_AND, guards};
        bool is_logic = own->kind == NODE_AND || own->kind == NODE_OR;
        number_column operand = evaluate(at, next, &out->above, is_logic ? &decided : guards);
        columns_combine(own->kind, result, operand, at->count, out->values);
        result = (number_column){out->values};
    }
    return result;
}

static number_column choose(task *at, const node *own, spare **free, const guard *guards) {
    const node *then = own->operands->next;
    number_column test = evaluate(at, own->operands, free, guards);
    spare *out = spare_at(at->sheet, free);
    number_column yes = evaluate(at, then, &out->above, &(guard){test, true, guards}),
                  no = evaluate(at, then->next, &spare_at(at->sheet, &out->above)->above,
                                &(guard){test, false, guards});
    columns_choose(test, yes, no, at->count, out->values);
    return (number_column){out->values};
}

/* A point is worked out above all that is still needed, and then moved down to `home` and the next.
 */
static curve_point place_point(task *at, const node *x, spare *home, spare **free,
                               const guard *guards) {
    number_column parts[2];
    for (int i = 0; i < 2; i++, x = x->next, home = home->above) {
        parts[i] = evaluate(at, x, free, guards);
        if (*free && parts[i].values == (*free)->values)
            parts[i].values = memcpy(home->values, parts[i].values, at->count * sizeof(double));
    }
    return (curve_point){parts[0], parts[1]};
}

static number_column follow_curve(task *at, const node *own, spare **free, const guard *guards) {
    enum {
        X,
        RESULT,
        POINTS,
        SPARES = POINTS + 4
    };
    number_column x = evaluate(at, own->operands, free, guards);
    spare *held[SPARES];
    for (int i = 0; i < SPARES; i++, free = &(*free)->above)
        held[i] = spare_at(at->sheet, free);
    const node *next = own->operands->next;
    curve_point from = place_point(at, next, held[POINTS], free, guards);
    number_column result = from.y;
    for (int turn = 2; (next = next->next->next); turn ^= 2) {
        curve_point to = place_point(at, next, held[POINTS + turn], free, guards);
        double *out = held[next->next->next ? RESULT : X]->values;
        columns_slope(x, from, to, result, at->count, out);
        result = (number_column){out};
        from = to;
    }
    return result;
}

static inline number_column work_out(task *at, const node *own, spare **free, const guard *guards) {
    budget *budget = at->sheet->world->budget;
    budget_charge(budget, NODE_WORK + at->count / VALUES_A_UNIT);
    if (own->kind == NODE_NUMBER || budget_is_out(budget))
        return (number_column){&own->number, true};
    if (own->kind != NODE_INPUT)
        return (own->kind == NODE_IF      ? choose
                : own->kind == NODE_CURVE ? follow_curve
                                          : fold)(at, own, free, guards);
    reading *read = reading_of(at, own->input);
    return own->scope == OF_PAIR ? read_for_run(at->sheet, read, guards)
                                 : (number_column){read->values, own->scope == OF_BATCH};
}

/* A node that isn't OF_PAIR, for all of its scope. */
static number_column keep(sheet *sheet, formula *bound, const node *own, spare **free) {
    number_column *kept = &bound->kept[own->index];
    task whole = {sheet, bound, own->scope, sheet_count(sheet, own->scope)};
    *kept = work_out(&whole, own, free, NULL);
    if (*free && kept->values == (*free)->values)
        kept->values =
            memcpy(take_column(sheet, whole.count), kept->values, whole.count * sizeof(double));
    kept->is_single |= own->scope == OF_BATCH;
    return *kept;
}

static inline number_column evaluate(task *at, const node *own, spare **free, const guard *guards) {
    if (own->kind == NODE_NUMBER)
        return (number_column){&own->number, true};
    if (own->scope == at->scope)
        return work_out(at, own, free, guards);
    number_column all = at->formula->kept[own->index];
    if (!all.values)
        all = keep(at->sheet, at->formula, own, free);
    if (all.is_single)
        return all;
    return own->scope == OF_UNIT ? (number_column){all.values + at->sheet->run.unit, true}
                                 : (number_column){all.values + at->sheet->run.target};
}

formula sheet_bind(sheet *sheet, const expression *compiled) {
    arena *scratch = &sheet->world->scratch;
    const program *program = compiled->compiled;
    budget_charge_bytes(sheet->world->budget, NODE_BYTES * (int64_t)program->nodes);
    return (formula){program, TAKE(scratch, number_column, program->nodes),
                     TAKE(scratch, reading *, program->inputs.count)};
}

void sheet_begin_run(sheet *sheet, sheet_run run) {
    sheet->run = run;
    sheet->runs++;
}

number_column sheet_for_all(sheet *sheet, formula *bound) {
    return keep(sheet, bound, bound->program->root, &sheet->spares);
}

number_column sheet_for_run(sheet *sheet, formula *bound) {
    budget_charge(sheet->world->budget, USE_WORK + sheet->run.count / VALUES_A_UNIT);
    return evaluate(&(task){sheet, bound, OF_PAIR, sheet->run.count}, bound->program->root,
                    &sheet->spares, NULL);
}

const name *conditions_fault(world *world, const named_expressions *conditions, party unit,
                             const party *target) {
    party targets[2] = {0};
    if (target)
        targets[1] = *target;
    arena_mark mark = arena_here(&world->scratch);
    sheet own = {world, NULL, {&unit, 1}, {targets, COUNT_OF(targets)}};
    sheet_begin_run(&own, (sheet_run){.target = 1, .count = 1, .rulings = &(uint32_t){0}});
    const name *fault = NULL;
    for (input_cost cost = 0; cost < COSTS; cost++) {
        EACH (each, *conditions) {
            const node *root = each->value.compiled->root;
            if (fault || root->cost != cost || (root->scope & OF_TARGET && !target))
                continue;
            formula bound = sheet_bind(&own, &each->value);
            fault = column_at(sheet_for_run(&own, &bound), 0) != 0 ? NULL : each->key;
        }
    }
    arena_rewind(&world->scratch, mark);
    return fault;
}
