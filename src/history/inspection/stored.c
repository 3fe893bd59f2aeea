/* An inspection in the store: its episodes, and the state that it needs to go on.
 *
 * The state is its records' own bytes. They suit only a build with the same layout, which a stamp
 * checks. Any other starts again from the record, so nothing is lost but time. */
#include "history/inspection/inspector_parts.h"

#include "store/codecs/blob.h"

static uint64_t layout_stamp(void) {
    uint64_t stamp = hash_add(sizeof((inspector *)0)->state, sizeof(void *));
    for (int table = 0; table < INSPECTION_TABLES; table++)
        stamp = hash_add(stamp, inspector_record_size(table));
    return stamp;
}

void inspection_pack(inspector *inspector) {
    buffer plain = {0};
    packer packer = {0};
    uint64_t stamp = layout_stamp(); /* raw, so that it also shows the order of bytes */
    inspector->packed.count = 0;
    if (!inspector->to_store ||
        (inspector->finished && inspection_so_far(inspector).tick == inspector->last_tick))
        return;
    put_raw(&plain, &stamp, sizeof stamp);
    put_raw(&plain, &inspector->state, sizeof inspector->state);
    words_put(inspector, &plain);
    for (int table = 0; table < INSPECTION_TABLES; table++) {
        put_unsigned(&plain, inspector->tables[table].all.count);
        EACH (record, inspector->tables[table].all)
            put_raw(&plain, *record, inspector_record_size(table));
    }
    blob_pack(&packer, buffer_bytes(&plain), &inspector->packed);
    packer_free(&packer);
    array_free(plain);
}

static bool unpack(inspector *inspector, bytes stored) {
    buffer plain = {0};
    uint64_t stamp = layout_stamp();
    blob_unpack(stored, &plain);
    decoder in = {buffer_bytes(&plain)};
    bool fits =
        bytes_equal(get_raw(&in, sizeof stamp), (bytes){(const void *)&stamp, sizeof stamp});
    bytes state = get_raw(&in, sizeof inspector->state);
    if ((fits &= !in.failed)) {
        memcpy(&inspector->state, state.data, state.size);
        words_get(inspector, &in);
    }
    for (int table = 0; fits && table < INSPECTION_TABLES; table++) {
        size_t size = inspector_record_size(table);
        for (uint32_t left = get_count(&in); left; left--) {
            bytes record = get_raw(&in, size);
            word key;
            if (in.failed)
                break;
            memcpy(&key, record.data, sizeof key);
            memcpy(records_add(&inspector->tables[table], key, size), record.data, size);
        }
    }
    array_free(plain);
    return fits;
}

/* One that has nothing more to do needs no state, which is most of the cost of loading it. */
static bool take_up(inspector *inspector, const rows *found) {
    int64_t tick = rows_integer(found, "tick");
    if (tick < now(inspector).tick) /* it was overtaken by a prune */
        return false;
    if (tick < inspector->last_tick || (inspector->finished && rows_cell(found, "state").kind))
        return unpack(inspector, cell_bytes(rows_cell(found, "state")));
    inspector->state.now.tick = inspector->last_tick = tick;
    for (activity_count each = 0; each < ACTIVITY_COUNTS; each++)
        inspector->state.activity.counts[each] = rows_cell_at(found, (int)each).integer;
    inspector->to_store = false;
    return true;
}

static status load(inspector *inspector, bool with_episodes, error *error) {
    rows found = database_rows(inspector->db, "get_inspection",
                               CELLS(int_cell(inspector->world), int_cell(INSPECTION_VERSION)));
    inspector->begun = inspector->resumed = rows_next(&found) && take_up(inspector, &found);
    TRY(rows_end(&found, error));
    if (!inspector->resumed || !with_episodes)
        return STATUS_OK;
    found = database_rows(inspector->db, "get_episodes", CELLS(int_cell(inspector->world)));
    for (cell values[EPISODE_COLUMNS]; rows_next(&found);)
        episodes_keep(inspector, rows_cells(&found, values).items);
    return rows_end(&found, error);
}

status stored_load(inspector *inspector, bool with_episodes, error *error) {
    TRY(database_run(inspector->db, "begin_window", NO_CELLS, error));
    status status = load(inspector, with_episodes, error);
    enum status ended =
        database_run(inspector->db, "end_window", NO_CELLS, status ? &(struct error){0} : error);
    return status ? status : ended;
}

status inspection_store(const inspector *inspector, database *writer, error *error) {
    cell values[1 + EPISODE_COLUMNS] = {int_cell(inspector->world)};
    int64_t exists = 0;
    TRY(database_integer(writer, "is_inspectable", (cells){values, 1}, &exists, error));
    if (!exists || !inspector->to_store || !inspector->begun)
        return STATUS_OK;
    if (!inspector->resumed)
        TRY(database_run(writer, "forget_inspection", (cells){values, 1}, error));
    EACH_RECORD (const episode_row, row, inspector->episodes) {
        values[1] = int_cell((int64_t)row->key);
        if (row->cells)
            memcpy(values + 1, row->cells, EPISODE_COLUMNS * sizeof(cell));
        TRY(database_run(writer, row->cells ? "put_episode" : "drop_episode",
                         (cells){values, row->cells ? COUNT_OF(values) : 2}, error));
    }
    cell row[4 + ACTIVITY_COUNTS] = {
        values[0], int_cell(INSPECTION_VERSION), int_cell(inspection_so_far(inspector).tick),
        inspector->packed.count ? blob_cell(buffer_bytes(&inspector->packed)) : NULL_CELL};
    for (activity_count each = 0; each < ACTIVITY_COUNTS; each++)
        row[4 + each] = int_cell(inspector->state.activity.counts[each]);
    return database_run(writer, "put_inspection", (cells){row, COUNT_OF(row)}, error);
}
