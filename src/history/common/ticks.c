/* Which ticks a world's record has. */
#include "history/common/history.h"
#include "store/worlds/catalogue.h"

#include <inttypes.h>

status history_resolve_tick(database *db, int64_t world, int64_t *tick, error *error) {
    world_entry known;
    TRY(catalogue_get(db, world, &known, error));
    if (*tick == LATEST_TICK)
        *tick = MAX(known.recorded_tick, known.first_tick);
    if (*tick < known.first_tick || *tick > known.tick)
        return catalogue_refuse_tick(&known, world, *tick, error);
    if (*tick > known.recorded_tick)
        return FAIL(error, STATUS_NOT_FOUND, "unknown_tick",
                    "world %" PRId64 " has played tick %" PRId64
                    ", but its history is written only through %" PRId64,
                    world, *tick, known.recorded_tick);
    return STATUS_OK;
}
