/* `muster demo`: the daemon, with a built-in playtest running in it. */
#include "base/embedded.h"
#include "cli/cli.h"
#include "cli/temporary_store.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    HEAD_START_TICKS = 1200, /* so that there is history on the first page */
    TIGHT_CAPACITY = 1,
};

/* The fixture is healthy, and an audit with nothing to find would show little. */
static void plant_mistake(json_t *scenario) {
    json_put(json_object_get(scenario, "capacity"), "default", json_integer(TIGHT_CAPACITY));
    json_put(scenario, "labels", json_pack("{ss}", "planted mistake", "capacity is too low"));
}

static status start_playtest(host *host, char *path, size_t size, error *error) {
    json_t *scenario;
    int64_t world;
    TRY(json_parse(embedded_find("fixtures/ambush.json"), &scenario, error));
    plant_mistake(scenario);
    json_t *clock = json_pack("{sO}", "ticks", json_object_get(scenario, "ticks"));
    status status = host_create_world(host, scenario, &world, error);
    if (!status)
        status = host_advance(host, world, HEAD_START_TICKS, (tick_counter){0}, error);
    if (!status && !(status = host_set_clock(host, world, clock, error)))
        snprintf(path, size, "/worlds/%" PRId64, world);
    json_decref(clock);
    json_decref(scenario);
    return status;
}

static int demo(const arguments *given) {
    service playtest = {{given->texts[FLAG_DB], .serves = true, .extensions = &given->plugins},
                        given->texts[FLAG_LISTEN],
                        !given->texts[FLAG_LISTEN],
                        start_playtest};
    temporary_store temporary = {0};
    error error;
    if (!playtest.host.path && temporary_store_create(&temporary, &error))
        return cli_fail(NULL, &error);
    playtest.host.path = playtest.host.path ? playtest.host.path : temporary.path;
    int exit_status = cli_serve(&playtest, given);
    temporary_store_remove(&temporary);
    return exit_status;
}

const subcommand demo_command = {
    .name = "demo",
    .operands = "",
    .summary = "Serve a built-in playtest, running live; it is kept only with --db",
    .examples = "muster demo\n"
                "muster demo --db demo.db --listen 127.0.0.1:8080",
    .flags = TAKES(PLUGIN) | TAKES(DB) | TAKES_SERVING,
    .run = demo,
};
