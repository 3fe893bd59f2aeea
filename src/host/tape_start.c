#include "host/tape_start.h"

#include "base/hash.h"
#include "engine/tick/define.h"
#include "host/plugins.h"
#include "os/log.h"
#include "os/uuid.h"
#include "store/facts/scribe.h"
#include "tape/tape_play.h"

#include <inttypes.h>

status tape_read_opening(tape_file *tape, tape_opening *out, error *error) {
    for (;;) {
        tape_record_kind kind;
        TRY(tape_file_next(tape, &kind, &out->first, error));
        if ((out->whole = kind == TAPE_TICK) || !kind)
            return STATUS_OK;
        if (kind == TAPE_END)
            return tape_refuse_empty(error);
        if (kind == TAPE_STRETCH) {
            out->snapshot.count = 0;
            put_raw(&out->snapshot, out->first.content.data, out->first.content.size);
        }
    }
}

void tape_place_make(const tape_reader *reader, buffer *out) {
    tape_reader_save(reader, out);
    blob_seal(out);
}

/* What a session's last evaluation said. */
typedef struct {
    int64_t session, replan_count;
    bool deferred;
    const name *context;
} prior_evaluation;

typedef struct {
    const tape_reader *reader;
    const tape_opening *opening;
    const char *uuid;
    world *world;
    json_t *plugins;
    buffer labels, reply, packed, place;
    journal_entry before, first;
    fact_bundle *standing;
    ARRAY(prior_evaluation) priors;
} tape_starter;

static void note_definition(const field *kind, const name *name, const void *value, void *plugins) {
    (void)name;
    plugins_find_used(definition_kind_shape(kind), value, plugins);
}

static void note_held(const definition *held, json_t **plugins) {
    if (held)
        plugins_find_used(held->shape, held->value, plugins);
}

/* A tape that begins mid-fight has no rows for what began before, so they are made from its world.
 */
static void note_standing(tape_starter *starter) {
    const world *before = starter->world;
    packer packer = {0};
    blob_pack(&packer, buffer_bytes(&starter->opening->snapshot), &starter->packed);
    packer_free(&packer);
    starter->before = (journal_entry){before->tick, before->time_us, .hash = before->hash};
    starter->standing = fact_bundle_create(0);
    scribe_standing(before, starter->standing);
    definitions_visit(before, note_definition, &starter->plugins);
    EACH (living, before->actors)
        note_held((*living)->resolvers, &starter->plugins);
    EACH (each, before->sessions) {
        const session *running = *each;
        note_held(running->inline_plan, &starter->plugins);
        note_held(running->sources[SIDE_UNIT], &starter->plugins);
        note_held(running->sources[SIDE_TARGET], &starter->plugins);
        if (running->replan_count || running->was_deferred)
            array_push(starter->priors,
                       (prior_evaluation){running->number, running->replan_count,
                                          running->was_deferred,
                                          running->context ? running->context->id : NULL});
    }
}

static status try_first_tick(host *host, tape_starter *starter, error *error) {
    const tape_opening *opening = starter->opening;
    tape_entry first = opening->first;
    TRY(tape_play_first(&starter->reader->header,
                        (tape_entry){first.tick - 1, .content = buffer_bytes(&opening->snapshot)},
                        host->extensions, &starter->world, error));
    plugins_find_used(&scenario_shape, starter->world->scenario, &starter->plugins);
    if (first.tick)
        note_standing(starter);
    TRY(tape_play_tick(starter->world, first, error));
    plugins_find_in_tick(host->extensions, first.content, &starter->plugins);
    shape_encode(&starter->reply, &tick_reply_shape, &starter->world->facts.reply);
    starter->first = (journal_entry){
        first.tick, starter->world->time_us, age_clock_stamp_as(&host->ages, first.wall_ms),
        first.hash, first.content,           buffer_bytes(&starter->reply)};
    return STATUS_OK;
}

static status write_standing(database *db, const tape_starter *starter, cell id, error *error) {
    const journal_entry *before = &starter->before;
    time_stamp played = starter->first.played;
    bytes snapshot = buffer_bytes(&starter->opening->snapshot);
    TRY(database_run(db, "add_tick",
                     CELLS(id, int_cell(before->tick), int_cell(before->time_us),
                           int_cell((int64_t)before->hash), int_cell(played.wall_ms),
                           int_cell(played.skew_ms)),
                     error));
    for (table_id table = 0; table < TABLES; table++)
        EACH (each, starter->standing->rows[table]) {
            const row *next = *each;
            cell values[KEY_COLUMNS + ROW_CELLS_MAX] = {id, int_cell(next->tick),
                                                        int_cell(next->seq)};
            memcpy(values + KEY_COLUMNS, next->cells, next->count * sizeof(cell));
            TRY(fact_run(db, &fact_tables[table], fact_queries_of(&fact_tables[table]).put,
                         (cells){values, KEY_COLUMNS + next->count}, error));
        }
    EACH (prior, starter->priors)
        TRY(database_run(db, "put_prior_evaluation",
                         CELLS(id, int_cell(prior->session), int_cell(prior->deferred),
                               name_cell(prior->context), int_cell(prior->replan_count)),
                         error));
    return database_run(db, "put_checkpoint",
                        CELLS(id, int_cell(before->tick),
                              int_cell((int64_t)hash_bytes(snapshot.data, snapshot.size, 0)),
                              text_cell(CODEC_ZSTD), blob_cell(buffer_bytes(&starter->packed))),
                        error);
}

static status write_world(database *db, tape_starter *starter, int64_t *id, error *error) {
    const tape_header *header = &starter->reader->header;
    const scenario *given = starter->world->scenario;
    char random[UUID_LENGTH + 1], origin[UUID_LENGTH + 1];
    uuid_make(NULL, random);
    uuid_make(header->origin, origin);
    *id = 0;
    TRY(database_integer(db, "find_world", CELLS(text_cell(starter->uuid)), id, error));
    if (*id)
        return STATUS_OK;
    TRY(catalogue_add(db,
                      &(new_world){starter->uuid ? starter->uuid : random, name_text(given->name),
                                   host_labels_cell(&header->labels, &starter->labels), given->seed,
                                   header->rules, header->scenario},
                      id, error));
    if (starter->uuid)
        tape_place_make(starter->reader, &starter->place);
    TRY(database_run(db, "mark_taped",
                     CELLS(int_cell(*id), int_cell(starter->first.tick),
                           int_cell(starter->first.played.wall_ms),
                           text_cell(header->origin ? origin : NULL),
                           int_cell_if(header->has_fork_tick, header->fork_tick),
                           int_cell_if(header->has_patched_ops, header->patched_ops),
                           int_cell_if(header->has_diverged_tick, header->diverged_tick),
                           int_cell((int64_t)starter->reader->chain),
                           starter->uuid ? blob_cell(buffer_bytes(&starter->place)) : NULL_CELL),
                     error));
    TRY(plugins_record(db, *id, starter->plugins, error));
    if (starter->standing)
        TRY(write_standing(db, starter, int_cell(*id), error));
    return journal_add(db, *id, &starter->first, error);
}

status tape_start(host *host, const tape_reader *reader, const tape_opening *opening,
                  const char *uuid, int64_t *id, error *error) {
    tape_starter starter = {reader, opening, uuid};
    database *db;
    status status = try_first_tick(host, &starter, error);
    if (!status && !(status = store_begin(host->store, &db, error))) {
        status = write_world(db, &starter, id, error);
        store_charge(host->store, *id);
        status = store_end(host->store, status, error);
    }
    if (!status) {
        live *entered = host_enter(host, *id);
        entered->needs_rebuild |= !entered->world && !entered->aside; /* for that tick's facts */
        host_leave(entered);
    }
    if (!status && starter.place.count)
        log_at(LOG_INFO, "world %" PRId64 " was created from a game's tape, as %s", *id, uuid);
    world_destroy(starter.world);
    json_decref(starter.plugins);
    fact_bundle_destroy(starter.standing);
    array_free(starter.priors);
    array_free(starter.labels);
    array_free(starter.reply);
    array_free(starter.packed);
    array_free(starter.place);
    return status;
}
