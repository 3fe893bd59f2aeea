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

const char *const score_term_words[] = {"distance",     "source", "pair",   "bias",
                                        "keep_current", "unit",   "target", NULL};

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

void pair_table_terms(const pair_table *table, const unit_row *row, uint32_t pair,
                      int32_t terms[SCORE_TERMS]) {
    const target_column *column = &table->targets.items[table->column[pair]];
    const int32_t all[SCORE_TERMS] = {table->terms[PAIR_DISTANCE][pair],
                                      column->source,
                                      table->terms[PAIR_GAME][pair],
                                      table->bias,
                                      table->terms[PAIR_KEEP][pair],
                                      row->term,
                                      column->term};
    memcpy(terms, all, sizeof all);
}

void pair_table_reserve(pair_table *table, arena *arena, uint32_t count) {
    table->count = count;
    table->column = TAKE_RAW(arena, uint32_t, count);
    table->ruling = TAKE_RAW(arena, uint32_t, count);
    for (int term = 0; term < PAIR_TERMS; term++)
        table->terms[term] = TAKE_RAW(arena, int32_t, count);
}
