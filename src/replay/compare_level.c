/* The level's rows last from epoch to epoch, and a clip or a fork has them without the ticks that
 * made them. So a replay compares all that stand on its first tick, and after that only changes. */
#include "history/common/tactics.h"
#include "replay/difference.h"

typedef struct {
    comparison *comparison;
    const world *world;
    table_id table;
    uint32_t next; /* the number of the replayed row that is due */
    buffer room;
} level_comparer;

static json_t *describe(table_id table, const level_row *row) {
    json_t *described = NULL;
    error damage;
    if (row && tactics_describe_level_row(table, *row, &described, &damage))
        return json_text(damage.message);
    return described;
}

static void note(const level_comparer *comparer, const level_row *recorded,
                 const level_row *replayed) {
    int rank = RANK_TABLES + 2 * (int)comparer->table;
    if (comparison_is_first(comparer->comparison, comparer->world->tick, rank))
        comparison_note(comparer->comparison,
                        (difference){comparer->world->tick, rank,
                                     fact_tables[comparer->table].stage,
                                     recorded && replayed ? "data" : "row",
                                     .recorded = describe(comparer->table, recorded),
                                     .replayed = describe(comparer->table, replayed)});
}

static bool make_next(level_comparer *comparer, level_row *out) {
    const level *level = comparer->world->tactics.level;
    if (!level || comparer->next == level_row_count(level, comparer->table))
        return false;
    *out = level_row_make(level, comparer->table, comparer->next++, &comparer->room);
    return true;
}

static status compare_next(void *context, level_row recorded, error *error) {
    (void)error;
    level_comparer *comparer = context;
    level_row replayed;
    if (!make_next(comparer, &replayed) || recorded.number < replayed.number)
        note(comparer, &recorded, NULL);
    else if (recorded.number > replayed.number)
        note(comparer, NULL, &replayed);
    else if (!text_equal(recorded.codec, replayed.codec) ||
             !bytes_equal(recorded.data, replayed.data))
        note(comparer, &recorded, &replayed);
    return STATUS_OK;
}

static status compare_table(comparison *comparison, const world *world, table_id table,
                            error *error) {
    level_comparer comparer = {comparison, world, table};
    level_row unrecorded;
    status status = level_rows_visit(comparison->db, comparison->world, world->tick, table,
                                     compare_next, &comparer, error);
    if (!status && make_next(&comparer, &unrecorded))
        note(&comparer, NULL, &unrecorded);
    array_free(comparer.room);
    return status;
}

status compare_level(comparison *comparison, const world *world, error *error) {
    TRY(compare_table(comparison, world, TABLE_SECTORS, error));
    return compare_table(comparison, world, TABLE_COVER, error);
}
