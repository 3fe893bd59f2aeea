/* Whether the rule behind a cause has changed since the evaluation, or what the rule read: the
 * session's setup, the definitions, and actors' positions and attributes. */
#include "format/shape_json.h"
#include "history/common/columns.h"
#include "history/why/why_expressions.h"
#include "history/why/why_present.h"
#include "store/codecs/track_reader.h"

static const char *sources_of_cause(const inquiry *at) {
    progress got = at->cause.progress;
    return got <= GOT_DROPPED                                      ? "unit_sources"
           : got == GOT_NO_TARGET_IN_POOL || got == GOT_NO_TARGETS ? "target_sources"
                                                                   : NULL;
}

/* What a batch says of room, if that is what a candidate lacked. */
static json_t *find_room(const inquiry *at, const json_t *batch) {
    if (why_ruling_of_cause(at).verdict != VERDICT_OK)
        return NULL;
    return json_object_get(batch, at->cause.pair.by_budget ? "budget" : "limit");
}

/* The part of a session's setup that gave the cause, or NULL if none did. */
static json_t *find_rule(const inquiry *at, const json_t *setup) {
    const json_t *batches = json_object_get(json_object_get(setup, "plan"), "batches");
    json_t *batch = json_array_get(batches, at->cause.pair.batch);
    switch (at->cause.progress) {
    case GOT_UNIT_FILTERED:
        return json_object_get(batch, "unit_filters");
    case GOT_TARGET_FILTERED:
        return json_object_get(batch, "target_filters");
    case GOT_NO_TARGETS:
        return json_array_size(json_object_get(at->evaluation, "targets"))
                   ? json_object_get(batch, "target_filters")
                   : json_object_get(setup, "target_sources");
    case GOT_VERDICT:
        return why_ruling_of_cause(at).verdict == VERDICT_RULED_OUT
                   ? json_object_get(json_object_get(batch, "where"),
                                     why_ruling_of_cause(at).reason)
                   : find_room(at, batch);
    case GOT_FULL:
        return find_room(at, batch);
    case GOT_SCORED:
    case GOT_OUTSCORED:
        return why_ruling_of_cause(at).verdict == VERDICT_COOLING_DOWN ? NULL : batch;
    default:
        return sources_of_cause(at) ? json_object_get(setup, sources_of_cause(at)) : NULL;
    }
}

/* Gives the rule as the evaluation had it. */
static status compare_setup(present *moment, const cause *of, json_t **rule, error *error) {
    inquiry *at = moment->at;
    session_place place = {at->question.world, of->from.session_number};
    json_t *then = why_keep(at, json_object()), *now = why_keep(at, json_object());
    TRY(history_put_setup(at->db, &place, of->from.tick, shape_write_whole_thrifty, then, error));
    TRY(history_put_setup(at->db, &place, at->question.tick, shape_write_whole_thrifty, now,
                          error));
    *rule = find_rule(at, then);
    const json_t *new_rule = find_rule(at, now);
    bool replaced = *rule != new_rule && !json_equal(*rule, new_rule);
    const char *sources = sources_of_cause(at);
    if (sources && why_differs(then, now, sources))
        why_note_change(moment, replaced, why_text(at, "the session's %s changed", sources));
    if (at->cause.progress > GOT_NO_TARGET_IN_POOL && why_differs(then, now, "plan"))
        why_note_change(moment, replaced, "the session's plan changed");
    if (replaced)
        moment->seen = of;
    return STATUS_OK;
}

/* Whether a word is anywhere in a value, as a key or as text. */
static bool mentions(json_t *value, const char *word) {
    const char *key;
    json_t *part;
    json_object_foreach (value, key, part)
        if (text_equal(key, word) || mentions(part, word))
            return true;
    bool found = text_equal(json_string_value(value), word);
    JSON_EACH_ROW (item, value)
        found = found || mentions(item, word);
    return found;
}

static status compare_definitions(present *moment, json_t *rule, error *error) {
    inquiry *at = moment->at;
    ruling ruled = why_ruling_of_cause(at);
    progress got = at->cause.progress;
    bool judged = got == GOT_VERDICT || got == GOT_WRONG_BATCH;
    bool blocked = got == GOT_VERDICT && ruled.verdict == VERDICT_OK;
    rows found =
        database_rows(at->db, "why_redefinitions",
                      CELLS(int_cell(at->question.world), int_cell(moment->seen->from.tick),
                            int_cell(at->question.tick)));
    while (rows_next(&found)) {
        const char *kind = rows_text(&found, "kind"), *name = rows_text(&found, "name");
        bool is_command = text_equal(kind, "commands");
        if (text_equal(kind, "capacity") && (got == GOT_FULL || blocked))
            why_note_change(moment, !rule, "the capacity was redefined");
        else if (text_equal(kind, "relations") &&
                 (text_equal(ruled.reason, "requires.attitude") || mentions(rule, "attitude")))
            why_note_change(moment, true, "the relations were redefined");
        else if (text_equal(kind, "queries") && mentions(rule, name))
            why_note_change(moment, true, why_text(at, "the query %s was redefined", name));
        else if (is_command && (text_equal(name, name_text(ruled.command)) ||
                                text_equal(ruled.reason, "unknown_command")))
            why_note_change(moment,
                            judged && ruled.reason &&
                                (ruled.verdict == VERDICT_WRONG_TARGET_TYPE ||
                                 (ruled.verdict == VERDICT_RULED_OUT && !rule) ||
                                 strncmp(ruled.reason, "requires.", strlen("requires.")) == 0),
                            why_text(at, "the command %s was redefined", name));
    }
    return rows_end(&found, error);
}

/* An actor's `position` and `attributes` on a tick. */
static status read_track(inquiry *at, const char *id, int64_t tick, json_t **out, error *error) {
    track_reader reader = {at->db, at->question.world};
    track_list all = {0};
    status status = track_reader_get(&reader, tick, &all, error);
    json_t *attributes = json_object();
    *out = why_keep(at, json_pack("{so}", "attributes", attributes));
    for (uint32_t i = 0; !status && i < all.count; i++) {
        if (!text_equal(all.items[i].id->text, id))
            continue;
        json_put(*out, "position", json_point(all.items[i].position));
        EACH (each, all.items[i].attributes)
            json_put(attributes, each->key->text, json_integer(each->value));
    }
    track_reader_free(&reader);
    return status;
}

/* Positions and attributes change all the time, so only those that the cause may have read count.
 */
static status compare_track(present *moment, const subject_state *actor, json_t *rule,
                            error *error) {
    inquiry *at = moment->at;
    const char *reason = why_ruling_of_cause(at).reason, *key;
    bool required = text_equal(reason, why_text(at, "requires.%s", side_words[actor->side])) ||
                    text_equal(reason, "no_entry_applies"),
         by_place = text_equal(reason, "requires.max_distance") ||
                    why_expressions_read(at, actor->side, NULL) ||
                    (json_is_array(rule) && (mentions(rule, "distance") ||
                                             mentions(rule, "nearby") || mentions(rule, "query")));
    json_t *then, *now, *value;
    if (moment->lapsed || !actor->now || !(rule || required || by_place || at->definitions))
        return STATUS_OK;
    TRY(read_track(at, actor->id, moment->seen->from.tick, &then, error));
    TRY(read_track(at, actor->id, at->question.tick, &now, error));
    if (by_place && why_differs(then, now, "position"))
        why_note_change(moment, false, why_text(at, "%s moved", actor->id));
    const json_t *before = json_object_get(then, "attributes"),
                 *after = json_object_get(now, "attributes");
    json_t *either = why_keep(at, json_deep_copy(before));
    json_object_update(either, json_object_get(now, "attributes"));
    json_object_foreach (either, key, value)
        if (why_differs(before, after, key) &&
            (required || mentions(rule, key) || why_expressions_read(at, actor->side, key)))
            why_note_change(moment, false, why_text(at, "%s's %s changed", actor->id, key));
    return STATUS_OK;
}

/* For a unit in no pool, any session's sources may now give it. */
status why_compare_rules(present *moment, const subject_state actors[SIDES], error *error) {
    json_t *rule;
    TRY(compare_setup(moment, moment->seen, &rule, error));
    EACH (each, moment->at->causes.sessions)
        if (moment->at->cause.progress == GOT_NOT_IN_POOL && each != moment->seen &&
            !moment->lapsed)
            TRY(compare_setup(moment, each, &(json_t *){NULL}, error));
    TRY(compare_definitions(moment, rule, error));
    for (side side = 0; side < SIDES; side++)
        TRY(compare_track(moment, &actors[side], rule, error));
    return STATUS_OK;
}
