/* The level in the record. A sector or a group of cover points has a row for each tick on which it
 * changed, and stands until the next.
 *
 *     sector = a `sector_shape`
 *     group = generation, authored id, point count, point...
 *     point = its step from the one before, facing, quality, height
 *
 * Both are sealed (blob.h). */
#pragma once

#include "engine/level/level.h"
#include "schema/shape_codec.h"
#include "store/facts/row.h"
#include "store/sqlite/database.h"

typedef struct {
    int64_t number;
    const char *codec;
    bytes data;
} level_row;

/* Here and below, `table` is TABLE_SECTORS or TABLE_COVER. */
uint32_t level_row_count(const level *level, table_id table);
/* The row for what stands now. Its data is in `room`. */
level_row level_row_make(const level *level, table_id table, uint32_t number, buffer *room);

/* Both read untrusted bytes, into `home`. Any failure is STATUS_DAMAGED. */
status level_row_sector(level_row row, shape_home home, void **sector, error *error);
status level_row_cover(level_row row, shape_home home, cover_group *out, error *error);

/* Visits the rows that stood on a tick, by number. The cost doesn't grow with their history. */
typedef status level_row_visitor(void *context, level_row row, error *error);
status level_rows_visit(database *db, int64_t world, int64_t tick, table_id table,
                        level_row_visitor *visit, void *context, error *error);
