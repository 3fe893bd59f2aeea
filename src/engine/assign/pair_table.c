#include "engine/assign/pair_table.h"

#include "base/hash.h"

const char *const verdict_words[] = {"ok",
                                     "below_min_score",
                                     "no_command",
                                     "cannot_obey",
                                     "uncancelable",
                                     "wrong_target_type",
                                     "invalid_target",
                                     "cooling_down",
                                     "ruled_out",
                                     NULL};

const char *const budget_input_words[] = {"need", "given", "met", "share"};

uint32_t ruling_set_add(ruling_set *set, const ruling *added) {
    uint64_t hash = hash_mix(name_hash(added->command) + (uintptr_t)added->reason +
                             (uint64_t)added->variant * VERDICTS + added->verdict);
    index_probe probe = index_find(&set->index, hash);
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;) {
        const ruling *known = &set->all.items[at];
        if (known->command == added->command && known->variant == added->variant &&
            known->verdict == added->verdict && known->reason == added->reason &&
            known->radius == added->radius)
            return at;
    }
    index_add(&set->index, hash, set->all.count);
    array_push(set->all, *added);
    return set->all.count - 1;
}

void ruling_set_clear(ruling_set *set) {
    set->all.count = 0;
    index_clear(&set->index);
}

void ruling_set_free(ruling_set *set) {
    array_free(set->all);
    index_free(&set->index);
}

void pair_table_reserve(pair_table *table, arena *arena, uint32_t pairs) {
    table->count = pairs;
    table->column = TAKE_RAW(arena, uint32_t, pairs);
    table->ruling = TAKE_RAW(arena, uint32_t, pairs);
    table->scores = TAKE_RAW(arena, int32_t, pairs);
}

static uint32_t count_values(const pair_table *table, value_scope scope) {
    return (const uint32_t[SCOPES]){1, table->units.count, table->targets.count,
                                    table->count}[scope];
}

static void *with_room(arena *arena, const void *items, uint32_t count, uint32_t more,
                       size_t size) {
    void *longer = arena_take_raw(arena, (size_t)count + more, size);
    return count ? memcpy(longer, items, count * size) : longer;
}

#define MAKE_ROOM(list)                                                                            \
    ((list).items = with_room(arena, (list).items, (list).count, more, sizeof *(list).items))

void pair_table_reserve_terms(pair_table *table, arena *arena, uint32_t more) {
    MAKE_ROOM(table->terms);
    MAKE_ROOM(table->pair_terms);
}

void pair_table_reserve_inputs(pair_table *table, arena *arena, uint32_t more) {
    MAKE_ROOM(table->inputs);
}

int32_t *pair_table_add_input(pair_table *table, arena *arena, const char *name,
                              value_scope scope) {
    int32_t *values = TAKE(arena, int32_t, count_values(table, scope));
    table->inputs.items[table->inputs.count++] = (value_plane){name, scope, values};
    return values;
}

int32_t *pair_table_add_term(pair_table *table, arena *arena, const char *name, value_scope scope) {
    int32_t *values = scope == OF_PAIR ? TAKE_RAW(arena, int32_t, table->count)
                                       : TAKE(arena, int32_t, count_values(table, scope));
    table->terms.items[table->terms.count++] = (value_plane){name, scope, values};
    if (scope == OF_PAIR)
        table->pair_terms.items[table->pair_terms.count++] = values;
    return values;
}

void pair_table_total(pair_table *table) {
    EACH (term, table->terms) {
        const int32_t *values = term->values;
        if (term->scope == OF_TARGET) {
            EACH (target, table->targets)
                target->shared += *values++;
        } else if (term->scope != OF_PAIR) {
            EACH (row, table->units)
                row->shared += term->scope == OF_UNIT ? *values++ : *values;
        }
    }
}

bool pair_table_has_budget(const pair_table *table) {
    bool has = table->inputs.count >= BUDGET_INPUTS;
    for (int i = 0; has && i < BUDGET_INPUTS; i++)
        has = text_equal(table->inputs.items[i].name, budget_input_words[i]) &&
              table->inputs.items[i].scope == (i == BUDGET_SHARE ? OF_PAIR : OF_TARGET);
    return has;
}

need_state pair_table_need_state(const pair_table *table, const target_column *column) {
    return pair_table_has_budget(table)
               ? (need_state)table->inputs.items[BUDGET_MET].values[column - table->targets.items]
               : UNMET;
}

bool pair_table_has_room(const pair_table *table, const target_column *column) {
    return (column->limit == MUSTER_UNLIMITED ||
            (int64_t)column->held + column->taken < column->limit) &&
           pair_table_need_state(table, column) < MET_EARLIER;
}
