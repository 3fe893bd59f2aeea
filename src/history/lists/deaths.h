/* The rows of the table `deaths`: each time that a living actor was tagged State.Dead or despawned,
 * with how things stood at the end of the tick before. */
#pragma once

#include "store/sqlite/database.h"

enum {
    DEATH_COLUMNS = 12
};

typedef struct {
    cell cells[DEATH_COLUMNS];
} death;
typedef ARRAY(death) death_array;

/* Appends those of some ticks, which the world must have, and the one before. Texts are in `home`.
 */
status deaths_read(database *db, int64_t world, int64_t from, int64_t to, arena *home,
                   death_array *out, error *error);
