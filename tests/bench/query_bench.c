/* Times a whole tick that moves one unit and runs `take_cover` for it, on squares of several sizes
 * cut from a Moving AI map. One that is larger than the map repeats it. */
#include "base/random.h"
#include "bench.h"
#include "engine/tactics/query_run.h"
#include "engine/tick/scenario.h"
#include "engine/tick/world.h"
#include "format/moving_ai.h"
#include "host/expand.h"
#include "map_file.h"

enum {
    PLACES = 2000,
    ROUNDS = 5,
    MARGIN = 12 /* the query's radius, so that no size has more edge than another */
};

static char cell_at(const json_t *rows, size_t x, size_t y) {
    const json_t *row = json_array_get(rows, y % json_array_size(rows));
    return json_string_value(row)[x % json_string_length(row)];
}

static json_t *scenario_on(const json_t *rows, size_t side) {
    json_t *square = json_array();
    char *row = memory_take(side + 1, 1);
    for (size_t y = 0; y < side; y++) {
        for (size_t x = 0; x < side; x++)
            row[x] = cell_at(rows, x, y);
        json_array_append_new(square, json_string(row));
    }
    free(row);
    return json_pack("{si s{s{so}} s[{ss}]}", "muster", 1, "level", "grid", "rows", square,
                     "actors", "id", "a");
}

/* The threat is 15 metres off. */
static json_t *tick_at(uint64_t *random, size_t side) {
    double x = (double)random_between(random, MARGIN, (int64_t)side - MARGIN) + 0.5,
           y = (double)random_between(random, MARGIN, (int64_t)side - MARGIN) + 0.5;
    return json_pack("{si s[{ss s{s[ff]}} {ss ss ss s{s[ff]}}]}", "dt", 0, "ops", "op", "move",
                     "positions", "a", x, y, "op", "query", "unit", "a", "query", "take_cover",
                     "threat", "location", x + 12, y + 9);
}

typedef struct {
    double times_us[PLACES]; /* the quickest of the rounds */
    double candidates, results;
} timing;

/* Each round goes through every place in turn, so that none finds its sector still in the cache. */
static status time_ticks(world *world, size_t side, buffer *input, timing *out, error *error) {
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t random = 1;
        for (int i = 0; i < PLACES; i++) {
            const tick_facts *facts;
            TRY(encode(tick_at(&random, side), &tick_input_shape, input, error));
            double start_us = now_us();
            TRY(world_tick(world, buffer_bytes(input), &facts, error));
            double took_us = now_us() - start_us;
            out->times_us[i] = round ? MIN(out->times_us[i], took_us) : took_us;
            out->candidates += facts->tactics.runs.items[0]->points.count;
            out->results += facts->tactics.runs.items[0]->results.count;
        }
    }
    return STATUS_OK;
}

static status time_side(const json_t *rows, size_t side, double *first_us, error *error) {
    buffer scenario = {0}, input = {0};
    world *world = NULL;
    const tick_facts *facts;
    timing took = {0};
    status status;
    if (!(status = encode(scenario_on(rows, side), &scenario_shape, &scenario, error)) &&
        !(status = world_create(buffer_bytes(&scenario), RULES_VERSION, NULL, &world, error)) &&
        !(status = expand_and_begin(world, &input, &facts, error)) &&
        !(status = time_ticks(world, side, &input, &took, error))) {
        double mean_us = 0, most_us = 0;
        for (int i = 0; i < PLACES; i++) {
            mean_us += took.times_us[i] / PLACES;
            most_us = MAX(most_us, took.times_us[i]);
        }
        *first_us = *first_us > 0 ? *first_us : mean_us;
        printf("%4zu x %-4zu %8.1f us %8.1f us %9.2f %11.1f %8.1f\n", side, side, mean_us, most_us,
               mean_us / *first_us, took.candidates / PLACES / ROUNDS,
               took.results / PLACES / ROUNDS);
    }
    world_destroy(world);
    array_free(scenario);
    array_free(input);
    return status;
}

int main(int count, char **words) {
    json_setup();
    buffer text = {0};
    json_t *rows = NULL;
    error error = {.message = "usage: query_bench [MAP]"};
    bool failed = count > 2 ||
                  map_file_read(count > 1 ? words[1] : DEFAULT_MAP, "", &text, &error) ||
                  moving_ai_read_map(&text, &rows, &error);
    double first_us = 0;
    if (!failed)
        puts("take_cover         mean     slowest  of first  candidates  results");
    for (size_t side = 64; !failed && side <= 1024; side *= 2)
        failed = time_side(rows, side, &first_us, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    json_decref(rows);
    array_free(text);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
