/* The list of worlds, and a world's morning page. */
#include "http/pages.h"
#include "report/models.h"

static status show_worlds(exchange *exchange, error *error) {
    database *db;
    TRY(exchange_read(exchange, ALL_WORLDS, &db, error));
    return pages_show(exchange, db, "worlds", model_worlds, json_object(), error);
}

static status show_world(exchange *exchange, error *error) {
    return pages_show_world(exchange, "world", model_world, error);
}

const route world_pages[] = {
    {"GET", "/", show_worlds, "The worlds, newest first", "*"},
    {"GET", "/worlds/{id}", show_world, "A world, and its state on a tick", WORLD_PARAMETERS},
    {0},
};
