#include "fork/fork_edits.h"

#include "store/worlds/journal.h"

#include <inttypes.h>

static const field patch_fields[] = {
    {FIELD(fork_patch, tick, whole_shape), .fallback = -1,
     .help = "The first tick that may differ. The world's first, by default."},
    {FIELD(fork_patch, ops, ops_shape), .help = "Applied on that tick, before its own."},
    {FIELD(fork_patch, edited_from, whole_shape), .fallback = -1,
     .help = "A tick whose definitions `ops` began as. Those that weren't edited are left out."},
    {0},
};
const shape fork_patch_shape = {OBJECT("patch", fork_patch, patch_fields),
                                .help = "What a fork changes."};

/* What a fork defines is to reach whatever is under way. */
static choice at_once(choice op) {
    if (op.shape == &define_op.shape)
        ((definitions *)op.settings)->at_once = true;
    return op;
}

/* Takes `json`. */
static status read_ops(json_t *json, document *home, op_list *out, error *error) {
    status status = shape_read(json, document_home(home), &ops_shape, out, error);
    json_decref(json);
    return status;
}

static void add_op(fork_edits *edits, const choice *op, int64_t item) {
    array_push(edits->ops, at_once(*op));
    array_push(edits->items, item);
    definitions_add_op(edits->given, op);
}

static status add_ops(fork_edits *edits, json_t *json, int64_t item, error *error) {
    op_list read;
    TRY(read_ops(json, &edits->home, &read, error));
    EACH (op, read)
        add_op(edits, op, item);
    return STATUS_OK;
}

/* An edit of something that was different by the fork's tick would undo that difference too. */
static status drop_unedited(const fork_edits *edits, json_t *set, const json_t *shown,
                            const json_t *standing, error *error) {
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (set, next, key, value) {
        const json_t *before = json_object_get(shown, key), *now = json_object_get(standing, key);
        if (definitions_same(key, value, before)) {
            json_object_del(set, key);
        } else if (!definitions_same(key, before, now) && !definitions_same(key, value, now) &&
                   now) {
            json_t *what = definitions_describe(key);
            (void)REFUSE(error, "stale_edit",
                         "this edits %s as it was on tick %" PRId64 ", but on tick %" PRId64
                         " it is different; start from that tick's",
                         json_string_value(what), edits->patch.edited_from, edits->patch.tick);
            json_decref(what);
            return error->status;
        }
    }
    return STATUS_OK;
}

static status add_patch_op(fork_edits *edits, uint32_t item, const json_t *shown,
                           const json_t *standing, error *error) {
    const choice *op = &edits->patch.ops.items[item];
    bool updates = op->shape == &update_session_op.shape;
    if (!shown || (!updates && op->shape != &define_op.shape)) {
        add_op(edits, op, item);
        return STATUS_OK;
    }
    json_t *set = json_object();
    definitions_add_op(set, op);
    status status = drop_unedited(edits, set, shown, standing, error);
    if (!status)
        status = add_ops(
            edits,
            definitions_as_ops(set, updates && ((const session_spec *)op->settings)->lasting), item,
            error);
    json_decref(set);
    return error_within(error, error_within_item(error, status, item), "ops");
}

static status add_todays(fork_edits *edits, const scenario *today, const json_t *standing,
                         error *error) {
    json_t *ops;
    edits->today = fork_scenario_create(today, &edits->recorded, edits->of_fork);
    TRY(fork_scenario_begin(edits->today, edits->patch.tick, standing, &ops, error));
    return add_ops(edits, ops, -1, error);
}

static status note_edits(fork_edits *edits, const json_t *standing, error *error) {
    const char *key;
    json_t *value;
    json_object_foreach (edits->given, key, value) {
        json_t *original = json_object_get(standing, key);
        if (definitions_same(key, value, original))
            continue;
        json_object_set(edits->edits, key, value);
        if (original)
            json_object_set(edits->originals, key, original);
    }
    op_list all;
    TRY(read_ops(definitions_as_ops(edits->edits, false), &edits->home, &all, error));
    if (all.count && all.items[0].shape == &define_op.shape)
        edits->ahead = (op_list){all.items, 1};
    EACH (op, edits->ahead)
        at_once(*op);
    return STATUS_OK;
}

/* Deleting one from the text is the only edit that can't be carried out, and if it is the only one
 * that was made, the fork would pass for its result. */
static status refuse_lone_deletion(const fork_edits *edits, json_t *shown, error *error) {
    json_t *kept = json_object(), *value, *what = NULL;
    const char *key;
    EACH (op, edits->patch.ops)
        definitions_add_op(kept, op);
    json_object_foreach (shown, key, value)
        if (!what && !definitions_session_of(key) && !json_object_get(kept, key) &&
            !definitions_same(key, value, NULL))
            what = definitions_describe(key);
    json_decref(kept);
    if (!what)
        return STATUS_OK;
    (void)REFUSE(error, "no_edit",
                 "leaving out %s doesn't remove it, and nothing else was edited; for the defaults, "
                 "give it as {}",
                 json_string_value(what));
    json_decref(what);
    return error_within(error, error->status, "ops");
}

static status read_recorded(fork_edits *edits, database *db, int64_t origin, error *error) {
    TRY(journal_decode_scenario(db, origin, document_home(&edits->home), &edits->recorded, error));
    edits->script = script_begin(&edits->recorded.script, &edits->home.arena);
    return STATUS_OK;
}

status fork_edits_prepare(fork_edits *edits, database *db, int64_t origin, const scenario *today,
                          error *error) {
    const fork_patch *patch = &edits->patch;
    const extensions *plugins = edits->home.extensions;
    edits->given = json_object();
    edits->edits = json_object();
    edits->originals = json_object();
    edits->replaced = json_array();
    json_t *standing, *shown = NULL;
    TRY(read_recorded(edits, db, origin, error));
    TRY(history_definitions(db, origin, patch->tick, plugins, &standing, error));
    status status = today ? add_todays(edits, today, standing, error) : STATUS_OK;
    if (!status && patch->edited_from >= 0)
        status = error_within(
            error, history_definitions(db, origin, patch->edited_from, plugins, &shown, error),
            "edited_from");
    for (uint32_t i = 0; !status && i < patch->ops.count; i++)
        status = add_patch_op(edits, i, shown, standing, error);
    if (!status && shown && patch->ops.count && !edits->ops.count)
        status = refuse_lone_deletion(edits, shown, error);
    if (!status)
        status = note_edits(edits, standing, error);
    json_decref(standing);
    json_decref(shown);
    return status;
}

void fork_edits_free(fork_edits *edits) {
    fork_scenario_destroy(edits->today);
    array_free(edits->ops);
    array_free(edits->items);
    json_decref(edits->given);
    json_decref(edits->edits);
    json_decref(edits->originals);
    json_decref(edits->replaced);
    document_free(&edits->home);
}

static bool clashes(const fork_edits *edits, const choice *op) {
    json_t *set = json_object(), *value;
    const char *key;
    bool shared = false;
    definitions_add_op(set, op);
    json_object_foreach (set, key, value)
        shared |= json_object_get(edits->given, key) != NULL;
    json_decref(set);
    return shared;
}

static void splice(op_list *ops, uint32_t at, op_list more, arena *arena) {
    op_list whole = {TAKE(arena, choice, ops->count + more.count), ops->count + more.count};
    for (uint32_t i = 0; i < ops->count; i++)
        whole.items[i < at ? i : i + more.count] = ops->items[i];
    for (uint32_t i = 0; i < more.count; i++)
        whole.items[at + i] = more.items[i];
    *ops = whole;
}

uint32_t fork_edits_insert(const fork_edits *edits, tick_input *input, uint32_t after,
                           arena *arena) {
    op_list *ops = &input->ops;
    uint32_t at = ops->count;
    while (at > after && !clashes(edits, &ops->items[at - 1]))
        at--;
    splice(ops, at, (op_list){edits->ops.items, edits->ops.count}, arena);
    splice(&input->defined, input->defined.count, edits->ahead, arena);
    return at;
}

status fork_edits_check(const fork_edits *edits, const op_result *results, error *error) {
    for (uint32_t i = 0; i < edits->ops.count; i++) {
        if (results[i].result != RESULT_REJECTED && !results[i].skipped.count)
            continue;
        int64_t item = edits->items.items[i];
        const char *what = item < 0 ? "the scenario's change to a session" : "this op";
        status status =
            results[i].skipped.count
                ? REFUSE(error, "patch_rejected", "on tick %" PRId64 " %s skips %s",
                         edits->patch.tick, what,
                         name_text_or(results[i].skipped.items[0].id, "an item"))
                : REFUSE(error, "patch_rejected", "on tick %" PRId64 " %s is rejected, as %s",
                         edits->patch.tick, what, results[i].reason->text);
        return item < 0
                   ? status
                   : error_within(error, error_within_item(error, status, (size_t)item), "ops");
    }
    return STATUS_OK;
}

/* Of what the recording gives on a tick, keeps the edits that it would undo for no reason. */
static json_t *edits_to_renew(fork_edits *edits, int64_t tick, json_t *recorded) {
    json_t *renewed = json_object(), *value;
    const char *key;
    json_object_foreach (recorded, key, value) {
        json_t *edit = json_object_get(edits->edits, key),
               *original = json_object_get(edits->originals, key);
        if (edit && (!original || definitions_same(key, value, original))) {
            json_object_set(edits->originals, key, value);
            json_object_set(renewed, key, edit);
        } else if (edit) {
            if (!definitions_same(key, value, edit))
                json_array_append_new(edits->replaced,
                                      json_pack("{sI so}", "tick", (json_int_t)tick, "what",
                                                definitions_describe(key)));
            json_object_del(edits->edits, key);
        }
    }
    return renewed;
}

/* Where today's script differs from the recorded one, that is a new edit. */
static void follow_todays_script(fork_edits *edits, int64_t tick, json_t *recorded) {
    json_t *changes = fork_scenario_follow(edits->today, tick, recorded), *value;
    const char *key;
    json_object_foreach (changes, key, value) {
        json_object_set(edits->edits, key, value);
        json_object_del(edits->originals, key);
        if (!json_object_get(recorded, key))
            json_object_set(recorded, key, json_null());
    }
    json_decref(changes);
}

typedef ARRAY(choice) op_array;

/* Takes `recorded`, and adds the ops that are to follow it. */
static status renew_after(fork_edits *edits, int64_t tick, json_t *recorded, op_array *ops,
                          document *home, error *error) {
    json_t *renewed = edits_to_renew(edits, tick, recorded);
    op_list more = {0};
    status status = json_object_size(renewed)
                        ? read_ops(definitions_as_ops(renewed, false), home, &more, error)
                        : STATUS_OK;
    for (uint32_t i = 0; !status && i < more.count; i++)
        array_push(*ops, at_once(more.items[i]));
    json_decref(recorded);
    json_decref(renewed);
    return status;
}

status fork_edits_renew(fork_edits *edits, int64_t tick, op_list *ops, const tick_reply *reply,
                        document *home, error *error) {
    if (!edits->today && !json_object_size(edits->edits))
        return STATUS_OK;
    op_array all = {0};
    json_t *recorded = json_object();
    definitions_add_script(recorded, &edits->script, tick);
    if (edits->today)
        follow_todays_script(edits, tick, recorded);
    status status = renew_after(edits, tick, recorded, &all, home, error);
    for (uint32_t i = 0; !status && i < ops->count; i++) {
        array_push(all, ops->items[i]);
        recorded = json_object();
        if (i < reply->results.count && reply->results.items[i].result != RESULT_REJECTED)
            definitions_add_op(recorded, &ops->items[i]);
        status = renew_after(edits, tick, recorded, &all, home, error);
    }
    if (all.count > ops->count)
        *ops = (op_list){arena_copy(&home->arena, all.items, all.count, sizeof(choice)), all.count};
    array_free(all);
    return status;
}
