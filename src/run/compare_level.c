/* The level's rows last from epoch to epoch, and a clip or a fork has them without the ticks that
 * made them. So a replay compares all that stand on its first tick, and after that only changes. */
#include "history/tactics.h"
#include "run/difference.h"

typedef struct {
    comparison *comparison;
    const world *world;
    table_id table;
    uint32_t next; /* the number of the replayed row that is due */
    buffer room;
} comparing;

static json_t *describe(table_id table, const level_row *row) {
    json_t *described = NULL;
    error damage;
    if (row && tactics_describe_level_row(table, *row, &described, &damage))
        return json_text(damage.message);
    return described;
}

static void note(const comparing *job, const level_row *recorded, const level_row *replayed) {
    int rank = RANK_TABLES + 2 * (int)job->table;
    if (comparison_is_first(job->comparison, job->world->tick, rank))
        comparison_note(job->comparison,
                        (difference){job->world->tick, rank, fact_tables[job->table].stage,
                                     recorded && replayed ? "data" : "row",
                                     .recorded = describe(job->table, recorded),
                                     .replayed = describe(job->table, replayed)});
}

static bool make_next(comparing *job, level_row *out) {
    const level *level = job->world->tactics.level;
    if (!level || job->next == level_row_count(level, job->table))
        return false;
    *out = level_row_make(level, job->table, job->next++, &job->room);
    return true;
}

static status compare_next(void *context, level_row recorded, error *error) {
    (void)error;
    comparing *job = context;
    level_row replayed;
    if (!make_next(job, &replayed) || recorded.number < replayed.number)
        note(job, &recorded, NULL);
    else if (recorded.number > replayed.number)
        note(job, NULL, &replayed);
    else if (!text_equal(recorded.codec, replayed.codec) ||
             !bytes_equal(recorded.data, replayed.data))
        note(job, &recorded, &replayed);
    return STATUS_OK;
}

static status compare_table(comparison *comparison, const world *world, table_id table,
                            error *error) {
    comparing job = {comparison, world, table};
    level_row unrecorded;
    status status = level_rows_visit(comparison->db, comparison->world, world->tick, table,
                                     compare_next, &job, error);
    if (!status && make_next(&job, &unrecorded))
        note(&job, NULL, &unrecorded);
    array_free(job.room);
    return status;
}

status compare_level(comparison *comparison, const world *world, error *error) {
    TRY(compare_table(comparison, world, TABLE_SECTORS, error));
    return compare_table(comparison, world, TABLE_COVER, error);
}
