/* optimal_bench UNITS TARGETS CAPACITY FILE: times a whole tick that runs `optimal`, and LEMON on
 * the same scores. It prints both times and totals, and writes the scores to FILE, for scipy. */
#include "field.h"
#include "lemon_peer.h"

enum {
    ROUNDS = 5
};

static int64_t total_of(const pair_table *table) {
    int64_t total = 0;
    EACH (row, table->units)
        total += row->pick == NO_INDEX ? 0 : table->scores[row->first + row->pick - 1];
    return total;
}

static status save(const pair_table *table, const char *path, error *error) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return REFUSE(error, "unwritable", "can't write %s", path);
    fwrite(table->scores, sizeof(int32_t), table->count, file);
    fclose(file);
    return STATUS_OK;
}

static status run(world *world, field_plan plan, const char *path, error *error) {
    const batch_facts *batch = NULL;
    double own_us = INFINITY, lemon_us = INFINITY, took_us;
    int64_t lemon_total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        TRY(field_tick(world, &batch, &took_us, error));
        own_us = MIN(own_us, took_us);
        lemon_total =
            lemon_assign(batch->pairs.scores, plan.units, plan.targets, plan.capacity, &took_us);
        lemon_us = MIN(lemon_us, took_us);
    }
    printf("%.0f %lld %.0f %lld\n", own_us, (long long)total_of(&batch->pairs), lemon_us,
           (long long)lemon_total);
    return save(&batch->pairs, path, error);
}

int main(int count, char **words) {
    json_setup();
    if (count != 5)
        return EXIT_FAILURE;
    field_plan plan = {(int)strtol(words[1], NULL, 10), (int)strtol(words[2], NULL, 10),
                       (int)strtol(words[3], NULL, 10), "optimal", FIELD_SIDE};
    world *world = NULL;
    error error;
    bool failed = field_create(plan, &world, &error) || run(world, plan, words[4], &error);
    if (failed)
        fprintf(stderr, "%s: %s\n", error.pointer, error.message);
    world_destroy(world);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
