#define _GNU_SOURCE /* NOLINT: for the cores that this process may use */
#include "cli/sweep.h"

#include "cli/expect.h"
#include "cli/level_file.h"
#include "host/inspections.h"
#include "host/scenario_file.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    ID_LENGTH = 8
};

/* A scenario's own labels give way to the command's. Labels that aren't an object are left to be
 * refused.
 */
static void add_labels(variant *own, const json_t *labels) {
    json_t *added = json_copy((json_t *)labels);
    settings_label(own->settings, added);
    if (json_object_size(added) && !json_object_get(own->json, "labels"))
        json_object_set_new(own->json, "labels", json_object());
    json_object_update_new(json_object_get(own->json, "labels"), added);
}

static status prepare_variant(const arguments *given, const sweep *sweep, const json_t *labels,
                              variant *own, error *error) {
    TRY(cli_vary_scenario(given->operands.items[0], own->settings, &own->json, error));
    if (given->texts[FLAG_SEED])
        json_object_set_new(own->json, "seed", json_integer(given->numbers[FLAG_SEED]));
    if (sweep->id[0])
        json_object_del(own->json, "uuid");
    add_labels(own, labels);
    TRY(scenario_read(own->json, &own->home, &own->scenario, error));
    own->ticks = given->texts[FLAG_TICKS] ? given->numbers[FLAG_TICKS] : own->scenario.ticks;
    if (!given->texts[FLAG_TICKS] && !own->scenario.has_ticks)
        return REFUSE(error, "missing_key",
                      "it doesn't say how long to play: give it \"ticks\", or use --ticks N");
    return STATUS_OK;
}

static status read_flags(const arguments *given, sweep *out, json_t *labels, error *error) {
    TRY(settings_combine(given, &out->combinations, error));
    const json_t *first = json_array_get(out->combinations, 0);
    if (!!given->texts[FLAG_SEED] + !!given->texts[FLAG_SEEDS] + !!json_object_get(first, "/seed") >
        1)
        return REFUSE(error, "usage", "give only one of --seed, --seeds and --set /seed");
    if (given->texts[FLAG_TICKS] && json_object_get(first, "/ticks"))
        return REFUSE(error, "usage", "give only one of --ticks and --set /ticks");
    if (given->texts[FLAG_SEEDS])
        TRY(settings_read_seeds(given->texts[FLAG_SEEDS], &out->seeds, error));
    TRY(settings_read_labels(given, labels, error));
    if (!out->seeds.count && json_array_size(out->combinations) == 1)
        return STATUS_OK;
    if (json_object_get(labels, SWEEP_LABEL))
        return REFUSE(error, "usage", "--label: a sweep sets \"" SWEEP_LABEL "\" itself");
    uuid_make(NULL, out->id);
    out->id[ID_LENGTH] = '\0';
    json_put(labels, SWEEP_LABEL, json_string(out->id));
    return STATUS_OK;
}

/* Says which file and which settings. */
static status blame(const arguments *given, const variant *own, error *error) {
    json_t *settings = settings_describe(own->settings);
    bool varied = own->json && json_string_length(settings);
    error_set(error, error->status, error->code, "%s%s%.200s: %s%s%s", given->operands.items[0],
              varied ? " with " : "", varied ? json_string_value(settings) : "", error->pointer,
              error->pointer[0] ? ": " : "", error->message);
    json_decref(settings);
    return error->status;
}

status sweep_prepare(const arguments *given, sweep *out, error *error) {
    json_t *labels = json_object(), *source = NULL, *settings;
    size_t i;
    status status = read_flags(given, out, labels, error);
    if (!status && cli_read_json(given->operands.items[0], &source, error))
        status = blame(given, &(variant){0}, error);
    out->variants.items = memory_take(json_array_size(out->combinations), sizeof(variant));
    json_array_foreach (out->combinations, i, settings) {
        if (status)
            break;
        variant *own = &out->variants.items[out->variants.count++];
        *own = (variant){settings, json_deep_copy(source), {.extensions = &given->plugins}};
        if (prepare_variant(given, out, labels, own, error))
            status = blame(given, own, error);
    }
    json_decref(source);
    json_decref(labels);
    return status;
}

typedef struct {
    sweep *sweep;
    host *host;
    retention_limits limits;
    pthread_mutex_t creating; /* so that worlds' ids are in the sweep's order */
    uint32_t next;
    pthread_mutex_t showing;
    int64_t ticks_played, ticks_in_all;
    atomic_bool failed;
    error failure;
} crew;

/* Limits take nothing from the sweep's own worlds that it would need for its answer. */
static status start_upkeep(crew *crew, int64_t first_world, error *error) {
    const scenario *first = &crew->sweep->variants.items[0].scenario;
    retention_limits limits = crew->limits;
    limits.no_games = true;
    limits.spared_from = first_world;
    limits.spared_whole = crew->sweep->id[0] || first->expect.count || first->outcomes.count;
    TRY(retention_start(crew->host, limits, error));
    /* With many worlds, every core is busy already. */
    return sweep_size(crew->sweep) == 1 ? inspections_start(crew->host, first_world, error)
                                        : STATUS_OK;
}

static status create_world(crew *crew, uint32_t number, int64_t *world, error *error) {
    const sweep *sweep = crew->sweep;
    json_t *scenario = json_copy(sweep->variants.items[number % sweep->variants.count].json);
    if (sweep->seeds.count)
        json_put(scenario, "seed",
                 json_integer(sweep->seeds.items[number / sweep->variants.count]));
    status status = host_create_world(crew->host, scenario, world, error);
    json_decref(scenario);
    TRY(status);
    TRY(store_run(host_store(crew->host), "mark_scripted", CELLS(int_cell(*world)), error));
    return number ? STATUS_OK : start_upkeep(crew, *world, error);
}

static void count_tick(void *context) {
    crew *crew = context;
    pthread_mutex_lock(&crew->showing);
    cli_progress(++crew->ticks_played, crew->ticks_in_all);
    pthread_mutex_unlock(&crew->showing);
}

static status play_world(crew *crew, uint32_t number, int64_t world, error *error) {
    const variant *own = &crew->sweep->variants.items[number % crew->sweep->variants.count];
    host *host = crew->host;
    TRY(host_advance(host, world, own->ticks, (tick_counter){count_tick, crew}, error));
    TRY(host_finish(host, world, error));
    TRY(host_await_facts(host, world, error));
    inspections_finish(host, world);
    if (sweep_size(crew->sweep) == 1) /* its row then says what was cut */
        TRY(retention_finish(host, error));
    database *db;
    json_t **row = &crew->sweep->worlds[number];
    TRY(store_borrow_reader(host_store(host), &db, error));
    status status = history_world(db, world, row, error);
    store_return_reader(host_store(host), db);
    return status ? status : expect_check(host, &own->scenario.expect, *row, error);
}

static void *work(void *context) {
    crew *crew = context;
    error error;
    status status = STATUS_OK;
    for (bool more = true; more && !status;) {
        int64_t world = 0;
        pthread_mutex_lock(&crew->creating);
        uint32_t number = crew->next++;
        if ((more = number < sweep_size(crew->sweep) && !crew->failed))
            status = create_world(crew, number, &world, &error);
        pthread_mutex_unlock(&crew->creating);
        if (more && !status)
            status = play_world(crew, number, world, &error);
    }
    if (status && !atomic_exchange(&crew->failed, true))
        crew->failure = error;
    return NULL;
}

status sweep_play(sweep *sweep, host *host, retention_limits limits, error *error) {
    crew crew = {sweep, host, limits, PTHREAD_MUTEX_INITIALIZER,
                 .showing = PTHREAD_MUTEX_INITIALIZER};
    ARRAY(pthread_t) helpers = {0};
    cpu_set_t cores;
    uint32_t size = sweep_size(sweep),
             wanted = sched_getaffinity(0, sizeof cores, &cores) ? 1 : (uint32_t)CPU_COUNT(&cores);
    sweep->worlds = memory_take(size, sizeof(json_t *));
    EACH (own, sweep->variants)
        crew.ticks_in_all += own->ticks * MAX(sweep->seeds.count, 1);
    for (pthread_t helper;
         helpers.count + 1 < MIN(wanted, size) && !pthread_create(&helper, NULL, work, &crew);)
        array_push(helpers, helper);
    work(&crew);
    EACH (helper, helpers)
        pthread_join(*helper, NULL);
    array_free(helpers);
    cli_progress(-1, 0);
    if (crew.failed)
        return (*error = crew.failure).status;
    return size == 1 ? STATUS_OK : retention_finish(host, error);
}

void sweep_free(sweep *sweep) {
    for (uint32_t i = 0; sweep->worlds && i < sweep_size(sweep); i++)
        json_decref(sweep->worlds[i]);
    EACH (own, sweep->variants) {
        json_decref(own->json);
        document_free(&own->home);
    }
    free(sweep->variants.items);
    free(sweep->worlds);
    array_free(sweep->seeds);
    json_decref(sweep->combinations);
}
