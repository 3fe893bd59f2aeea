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
                                     NULL};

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

void pair_table_reserve_terms(pair_table *table, arena *arena, uint32_t most) {
    table->terms.items = TAKE_RAW(arena, score_term, most);
    table->pair_terms.items = TAKE_RAW(arena, int32_t *, most);
}

int32_t *pair_table_add_term(pair_table *table, arena *arena, const char *name, term_scope scope) {
    const uint32_t counts[TERM_SCOPES] = {1, table->units.count, table->targets.count};
    int32_t *values = scope == OF_PAIR ? TAKE_RAW(arena, int32_t, table->count)
                                       : TAKE(arena, int32_t, counts[scope]);
    table->terms.items[table->terms.count++] = (score_term){name, scope, values};
    if (scope == OF_PAIR)
        table->pair_terms.items[table->pair_terms.count++] = values;
    return values;
}

void pair_table_total(pair_table *table) {
    EACH (term, table->terms) {
        for (uint32_t i = 0; term->scope <= OF_UNIT && i < table->units.count; i++)
            table->units.items[i].shared += term->values[term->scope == OF_UNIT ? i : 0];
        for (uint32_t i = 0; term->scope == OF_TARGET && i < table->targets.count; i++)
            table->targets.items[i].shared += term->values[i];
    }
}
