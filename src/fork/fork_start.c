#include "fork/fork_start.h"

#include "base/hash.h"
#include "history/common/history.h"
#include "host/plugins.h"
#include "os/uuid.h"

#include <inttypes.h>

status fork_restore_before(host *host, database *db, int64_t origin, int64_t tick, world **out,
                           error *error) {
    int64_t checkpoint;
    TRY(journal_checkpoint_before(db, origin, tick, &checkpoint, error));
    TRY(live_restore(host, db, origin, checkpoint, out, error));
    return journal_play_through(*out, db, origin, tick - 1, error);
}

/* The key of the row of an execution, an assignment or a claim. */
typedef struct {
    table_id table;
    int64_t tick, number;
} open_row;

typedef struct {
    int64_t origin, tick, patched_ops, rules;
    json_t *row, *plugins;
    buffer scenario, labels, snapshot, packed, input, reply;
    ARRAY(open_row) open;
    fact_bundle *inherited; /* definitions that the origin has no rows for, or NULL */
    journal_entry first;
} start_state;

static void note_state(start_state *fork, const world *before) {
    packer packer = {0};
    world_snapshot(before, &fork->snapshot);
    blob_pack(&packer, buffer_bytes(&fork->snapshot), &fork->packed);
    packer_free(&packer);
    EACH (unit, before->actors) {
        const execution *current = &(*unit)->current;
        const assignment *held = &(*unit)->assignment;
        if (current->number)
            array_push(fork->open,
                       (open_row){TABLE_EXECUTIONS, current->start_tick, current->number});
        if (held->number)
            array_push(fork->open, (open_row){TABLE_ASSIGNMENTS, held->start_tick, held->number});
        const claim *claimed = &(*unit)->agent.claim;
        if (claimed->number)
            array_push(fork->open, (open_row){TABLE_CLAIMS, claimed->start_tick, claimed->number});
    }
}

static void inherit_definition(const field *kind, const name *name, const void *value,
                               void *context) {
    start_state *fork = context;
    buffer sealed = {0};
    shape_encode(&sealed, definition_kind_shape(kind), value);
    blob_seal(&sealed);
    fact_bundle_add(fork->inherited, TABLE_DEFINITIONS, fork->tick - 1,
                    fork->inherited->rows[TABLE_DEFINITIONS].count,
                    CELLS(text_cell(kind->name), name_cell(name), int_cell(false),
                          text_cell(CODEC_RAW), blob_cell(buffer_bytes(&sealed))));
    array_free(sealed);
}

static status try_first_tick(start_state *fork, world *world, const fork_beginning *first,
                             time_stamp now, error *error) {
    const tick_input *input = first->input;
    const tick_facts *facts;
    shape_encode(&fork->input, &tick_input_shape, input);
    TRY(world_tick(world, buffer_bytes(&fork->input), &facts, error));
    if (first->edits->ops.count)
        TRY(fork_edits_check(first->edits, facts->reply.results.items + first->edits_at, error));
    shape_encode(&fork->reply, &tick_reply_shape, &facts->reply);
    plugins_find_used(&tick_input_shape, input, &fork->plugins);
    fork->first = (journal_entry){fork->tick,
                                  facts->time_us,
                                  now,
                                  facts->hash,
                                  buffer_bytes(&fork->input),
                                  buffer_bytes(&fork->reply)};
    return STATUS_OK;
}

/* Gives world `id` the rows that were found, without their endings. `table` may be NULL. */
static status inherit_rows(rows found, const fact_table *table, const char *put, int64_t id,
                           error *error) {
    status status = STATUS_OK;
    while (!status && rows_next(&found)) {
        cell values[KEY_COLUMNS + ROW_CELLS_MAX];
        cells whole = rows_cells(&found, values);
        values[0] = int_cell(id);
        for (uint32_t i = 1; table && i <= table->closing; i++)
            values[whole.count - i] = NULL_CELL;
        status = fact_run(found.db, table, put, whole, error);
    }
    return rows_end_after(&found, status, error);
}

/* What began before the fork, and lasts into it. Open rows are found by their keys, since a search
 * for them would hold the writer for as long as it takes to read the whole origin. */
static status inherit_lasting(database *db, const start_state *fork, int64_t id, error *error) {
    cell origin = int_cell(fork->origin);
    cells before = CELLS(origin, int_cell(0), int_cell(fork->tick - 1), int_cell(fork->tick));
    for (const fact_table *table = fact_tables; table < fact_tables + TABLES; table++) {
        fact_queries queries = fact_queries_of(table);
        if (table->life == LIFE_STANDING)
            TRY(inherit_rows(fact_rows(db, table, queries.lasting, before), table, queries.put, id,
                             error));
    }
    EACH (open, fork->open) {
        const fact_table *table = &fact_tables[open->table];
        fact_queries queries = fact_queries_of(table);
        cell tick = int_cell(open->tick), seq = int_cell(open->number);
        TRY(inherit_rows(fact_rows(db, table, queries.get, CELLS(origin, tick, seq, tick, seq)),
                         table, queries.put, id, error));
    }
    /* So that a session's row is right before it next evaluates. */
    return inherit_rows(database_rows(db, "clip_prior_evaluations", before), NULL,
                        "put_prior_evaluation", id, error);
}

static status write_beginning(database *db, const start_state *fork, int64_t *id, error *error) {
    char uuid[UUID_LENGTH + 1];
    uuid_make(NULL, uuid);
    TRY(catalogue_add(db,
                      &(new_world){uuid, json_text_at(fork->row, "name"),
                                   buffer_cell(&fork->labels), json_integer_at(fork->row, "seed"),
                                   fork->rules, buffer_bytes(&fork->scenario)},
                      id, error));
    cell own = int_cell(*id), origin = int_cell(fork->origin);
    TRY(database_run(db, "mark_fork",
                     CELLS(own, origin, int_cell(fork->tick), int_cell(fork->patched_ops)), error));
    TRY(plugins_record(db, *id, fork->plugins, error));
    TRY(inherit_lasting(db, fork, *id, error));
    if (fork->inherited)
        EACH (defined, fork->inherited->rows[TABLE_DEFINITIONS])
            TRY(database_run(db, "fork_definition",
                             CELLS(own, int_cell((*defined)->tick), (*defined)->cells[0],
                                   (*defined)->cells[1], (*defined)->cells[3],
                                   (*defined)->cells[4]),
                             error));
    if (fork->tick)
        TRY(database_run(
            db, "put_checkpoint",
            CELLS(own, int_cell(fork->tick - 1),
                  int_cell((int64_t)hash_bytes(fork->snapshot.items, fork->snapshot.count, 0)),
                  text_cell(CODEC_ZSTD), blob_cell(buffer_bytes(&fork->packed))),
            error));
    return journal_add(db, *id, &fork->first, error);
}

status fork_start(host *host, database *db, world *before, const fork_beginning *first, int64_t *id,
                  error *error) {
    int64_t origin = first->origin;
    start_state fork = {origin, before->tick + 1, first->edits_at + first->edits->ops.count,
                        first->rules};
    database *writer;
    note_state(&fork, before);
    if (before->rules == RULES_1 && first->rules != RULES_1) {
        fork.inherited = fact_bundle_create(0);
        definitions_visit(before, inherit_definition, &fork);
    }
    before->rules = first->rules;
    status status;
    if (!(status = history_world(db, origin, &fork.row, error)) &&
        !(status = journal_scenario(db, origin, &fork.scenario, error)) &&
        !(status = try_first_tick(&fork, before, first, age_clock_stamp(&host->ages), error)) &&
        !(status = store_begin(host->store, &writer, error))) {
        json_print(&fork.labels, json_object_get(fork.row, "labels"), false);
        status = write_beginning(writer, &fork, id, error);
        store_charge(host->store, *id);
        status = store_end(host->store, status, error);
    }
    buffer *buffers[] = {&fork.scenario, &fork.labels, &fork.snapshot,
                         &fork.packed,   &fork.input,  &fork.reply};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        array_free(*buffers[i]);
    array_free(fork.open);
    fact_bundle_destroy(fork.inherited);
    json_decref(fork.row);
    json_decref(fork.plugins);
    return status;
}
