/* Creating, changing, finishing and deleting worlds. */
#include "format/shape_json.h"
#include "host/expand.h"
#include "host/live.h"
#include "host/plugins.h"
#include "host/same_content.h"
#include "host/scenario_file.h"
#include "host/senders.h"
#include "host/tick_log.h"
#include "os/log.h"
#include "os/uuid.h"
#include "store/worlds/removal.h"

#include <inttypes.h>
#include <stdio.h>

cell host_labels_cell(const label_list *labels, buffer *text) {
    json_t *json = shape_write(&labels_shape, labels);
    json_print(text, json, false);
    json_decref(json);
    return buffer_cell(text);
}

static status check_same_world(database *db, int64_t id, const new_world *sent, error *error) {
    buffer recorded = {0};
    bool same = false;
    status status = journal_scenario(db, id, &recorded, error);
    if (!status)
        status =
            same_content(&scenario_shape, buffer_bytes(&recorded), sent->scenario, &same, error);
    array_free(recorded);
    if (status || same)
        return status;
    return error_within(error,
                        FAIL(error, STATUS_CONFLICT, "uuid_in_use",
                             "world %" PRId64 " has this uuid and another scenario", id),
                        "uuid");
}

static status add_world(database *db, const new_world *sent, const journal_entry *first,
                        const json_t *plugins, int64_t *id, bool *added, error *error) {
    *id = 0;
    TRY(database_integer(db, "find_world", CELLS(text_cell(sent->uuid)), id, error));
    *added = !*id;
    if (!*added)
        return check_same_world(db, *id, sent, error);
    TRY(catalogue_add(db, sent, id, error));
    TRY(journal_extend(db, *id, (journal_entries){first, 1}, error));
    return plugins_record(db, *id, plugins, error);
}

/* Journals tick 0. Its facts are then made as any world's are that is behind its journal. */
static status journal_first_tick(host *host, const new_world *sent, int64_t *id, bool *added,
                                 error *error) {
    world *trial = NULL;
    json_t *plugins = NULL;
    const tick_facts *facts;
    buffer input = {0}, reply = {0};
    database *db;
    status status =
        world_create(sent->scenario, sent->rules_version, host->extensions, &trial, error);
    if (status || (status = expand_and_begin(trial, &input, &facts, error)))
        goto done;
    shape_encode(&reply, &tick_reply_shape, &facts->reply);
    plugins_find_used(&scenario_shape, trial->scenario, &plugins);
    if ((status = store_begin(host->store, &db, error)))
        goto done;
    journal_entry first = {0,
                           0,
                           age_clock_stamp(&host->ages),
                           facts->hash,
                           buffer_bytes(&input),
                           buffer_bytes(&reply)};
    status = add_world(db, sent, &first, plugins, id, added, error);
    store_charge(host->store, *id);
    if (!(status = store_end(host->store, status, error)) && *added) {
        log_at(LOG_INFO, "world %" PRId64 " was created, as %s", *id, sent->uuid);
        meters_count_tick(&host->meters, facts);
        tick_log(*id, trial);
    }
done:
    json_decref(plugins);
    world_destroy(trial);
    array_free(input);
    array_free(reply);
    return status;
}

status host_create_world(host *host, const json_t *json, int64_t *id, error *cause) {
    document read = {.extensions = host->extensions};
    scenario given;
    buffer encoded = {0}, labels = {0};
    bool added = false;
    status status = scenario_read(json, &read, &given, cause);
    if (!status) {
        char uuid[UUID_LENGTH + 1];
        uuid_make(given.uuid, uuid);
        shape_encode(&encoded, &scenario_shape, &given);
        new_world sent = {
            uuid,       name_text(given.name), host_labels_cell(&given.labels, &labels),
            given.seed, RULES_VERSION,         buffer_bytes(&encoded)};
        status = journal_first_tick(host, &sent, id, &added, cause);
    }
    if (!status) {
        live *entered = host_enter(host, *id);
        if (added || !(status = senders_note_repeat(entered, cause))) {
            /* The world exists now. If its facts can't be written yet, upkeep tries again. */
            entered->needs_rebuild |= !entered->world && !entered->aside;
            live_load(entered, &(error){0});
        }
        host_leave(entered);
    }
    array_free(encoded);
    array_free(labels);
    document_free(&read);
    return status;
}

/* `last` is a tick to play first, or NULL. */
static status finish_after(live *live, const tick_input *last, error *error) {
    live->finishing = !live->entry.finished;
    if (live->finishing && last)
        TRY(live_play(live, last, NULL, error));
    TRY(live_commit(live, error));
    live_unload(live,
                error); /* it is finished; if its facts can't be written, upkeep tries again */
    return STATUS_OK;
}

status live_finish(live *live, error *error) {
    TRY(live_load(live, error));
    return finish_after(live, NULL, error);
}

status host_finish(host *host, int64_t world, error *error) {
    live *entered = host_enter(host, world);
    status status = live_finish(entered, error);
    host_leave(entered);
    return status;
}

static const field finish_fields[] = {
    {FIELD(outcome_report, outcomes, reported_outcomes_shape),
     .help = "As the op `report` gives them."},
    {0},
};
const shape finish_shape = {OBJECT("finish", outcome_report, finish_fields),
                            .help = "How a match ended."};

static status finish_game(live *live, outcome_report *last, error *error) {
    TRY(live_load(live, error));
    if (!live->entry.streamed) /* a game that has crashed will never finish its own */
        TRY(live_check_untaped(live, error));
    bool news = !report_is_known(live->world, last);
    if (news && live->entry.finished)
        return FAIL(error, STATUS_CONFLICT, "world_finished",
                    "world %" PRId64 " is finished, with other outcomes", live->id);
    if (!report_fits(live->world, last))
        return error_within(
            error,
            REFUSE(error, "too_many_outcomes", "the limit is %d outcomes a world", OUTCOMES_MAX),
            "outcomes");
    tick_input input = {.ops = {&(choice){&report_op.shape, last}, news}, .finish = true};
    return finish_after(live, news || live->world->sessions.count ? &input : NULL, error);
}

status host_finish_game(host *host, int64_t world, const json_t *body, error *error) {
    document read = {0};
    outcome_report last;
    status status = shape_read(body, document_home(&read), &finish_shape, &last, error);
    if (!status) {
        live *entered = host_enter(host, world);
        status = finish_game(entered, &last, error);
        host_leave(entered);
    }
    document_free(&read);
    return status;
}

typedef struct {
    label_list labels;
    bool pinned;
    presence has_labels, has_pinned;
} world_patch;

static const field patch_fields[] = {
    {NOTED_FIELD(world_patch, labels, labels_shape), .help = "Replaces its labels."},
    {NOTED_FIELD(world_patch, pinned, flag_shape),
     .help = "Nothing is deleted from a pinned world."},
    {0},
};
const shape world_patch_shape = {OBJECT("world patch", world_patch, patch_fields),
                                 .help = "What can be changed of a world."};

status host_patch_world(host *host, int64_t world, const json_t *json, error *error) {
    document read = {0};
    world_patch patch;
    buffer labels = {0};
    status status = shape_read(json, document_home(&read), &world_patch_shape, &patch, error);
    if (!status)
        status =
            store_run(host->store, "patch_world",
                      CELLS(int_cell(world),
                            patch.has_labels ? host_labels_cell(&patch.labels, &labels) : NULL_CELL,
                            int_cell_if(patch.has_pinned, patch.pinned)),
                      error);
    array_free(labels);
    document_free(&read);
    return status;
}

status live_read_entry(const live *live, world_entry *out, error *error) {
    database *db;
    TRY(store_borrow_reader(live->host->store, &db, error));
    status status = catalogue_get(db, live->id, out, error);
    store_return_reader(live->host->store, db);
    return status;
}

status live_remove(live *live, const char *cause, error *error) {
    live_recorder(live);                                 /* a visitor may be about to send some */
    bulk_await(live->host->bulk, &live->receipt, error); /* none of its facts may come after */
    TRY(removal_begin(live->host->store, live->id, cause, error));
    store_apply_backlog(live->host->store, live->id, error); /* which drops any that is stuck */
    live_note_aside(live, ASIDE_NONE, NULL);
    live->removed = true;
    live->behind = false;
    if (!live->computing) /* else its player does it */
        live_discard(live);
    return STATUS_OK;
}

status host_delete_world(host *host, int64_t world, error *error) {
    live *visited = host_visit(host, world);
    status status = live_remove(visited, NULL, error);
    host_end_visit(visited);
    TRY(status);
    log_at(LOG_INFO, "world %" PRId64 " was deleted", world);
    if (removal_sweep(host->store, error))
        host->unswept = true;
    store_fold_log(host->store);
    return STATUS_OK;
}

void live_remove_abandoned(live *live) {
    if (!live->abandoned)
        return;
    live_discard(live);
    live->needs_rebuild = false;
    live->abandoned = removal_abandon(live->host->store, live->id, &(error){0}) != STATUS_OK;
    if (!live->abandoned)
        live->host->unswept = true;
}

void host_abandon_world(host *host, int64_t world) {
    live *entered = host_enter(host, world);
    entered->abandoned = true;
    live_remove_abandoned(entered);
    host_leave(entered);
}
