/* Times whole ticks of a session of 1,000 units and 1,000 targets, with nothing recorded, beside a
 * full sort of the same scores. Each is the quickest of many ticks. */
#include "engine/tick/tick_hash.h"
#include "field.h"

enum {
    SIDE = 1000,
    ROUNDS = 40
};

static int compare_keys(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static double time_sort(const pair_table *table) {
    uint64_t *keys = memory_take(table->count, sizeof *keys);
    double start_us = now_us();
    for (uint32_t pair = 0; pair < table->count; pair++)
        keys[pair] = (uint64_t)(SCORE_MAX - table->scores[pair]) << 32 | pair;
    qsort(keys, table->count, sizeof *keys, compare_keys);
    double took_us = now_us() - start_us;
    free(keys);
    return took_us;
}

static status time_field(world *world, const char *name, int most_ns, error *error) {
    const batch_facts *batch = NULL;
    double tick_us = INFINITY, hash_us = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double took_us;
        TRY(field_tick(world, &batch, &took_us, error));
        tick_us = MIN(tick_us, took_us);
        double start_us = now_us();
        tick_hash(world);
        took_us = now_us() - start_us;
        hash_us = MIN(hash_us, took_us);
    }
    if (batch->candidates != SIDE * SIDE || batch->selected != SIDE)
        return REFUSE(error, "wrong", "%u candidates, %u selected", batch->candidates,
                      batch->selected);
    double each = 1e3 / batch->pairs.count, own_ns = (tick_us - hash_us) * each,
           sort_ns = time_sort(&batch->pairs) * each;
    char target[32];
    snprintf(target, sizeof target, "at most %d", most_ns);
    show(name, own_ns, "ns a pair", target, own_ns <= most_ns);
    show("  with the tick's hash", tick_us * each, "ns a pair", NULL, false);
    show("  a full sort alone", sort_ns, "ns a pair", NULL, false);
    show("  the sort over Muster", sort_ns / own_ns, "", NULL, false);
    return STATUS_OK;
}

static status run(const char *name, double unit_side, int most_ns, error *error) {
    world *world;
    TRY(field_create((field_plan){SIDE, SIDE, 1, "greedy", unit_side}, &world, error));
    status status = time_field(world, name, most_ns, error);
    world_destroy(world);
    return status;
}

int main(void) {
    json_setup();
    error error;
    if (!run("Judge, score and greedy", FIELD_SIDE, 5, &error) &&
        !run("The same, with units clustered", FIELD_SIDE / 50, 12, &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "%s: %s\n", error.pointer, error.message);
    return EXIT_FAILURE;
}
