#include "history/findings/digest.h"

#include "history/common/columns.h"
#include "history/common/finding.h"
#include "history/common/history.h"
#include "history/findings/finding_evidence.h"
#include "history/findings/problems.h"
#include "history/findings/trends.h"
#include "store/facts/recorder.h"
#include "store/worlds/catalogue.h"

#include <inttypes.h>

enum {
    DIGEST_FORMAT = 2 /* raise it when what is kept changes, so that old ones are made again */
};

static json_t *zero_for_each(const shape *words) {
    json_t *counts = json_object();
    for (const char *const *word = words->words; *word; word++)
        json_put(counts, *word, json_integer(0));
    return counts;
}

static void count_one(json_t *counts, const char *word) {
    json_put(counts, word, json_integer(json_integer_at(counts, word) + 1));
}

static json_t *describe_findings(finding_rows found, int64_t world, const world_entry *known,
                                 bool whole) {
    json_t *kinds = zero_for_each(&finding_kind_shape),
           *severities = zero_for_each(&finding_severity_shape), *worst = json_array();
    problem_set problems = {0};
    problem_tallier tallier = {0};
    int64_t count = 0, tick = known->recorded_tick;
    EACH (each, found) {
        if (each->unread) {
            tick = each->start_tick - 1;
            continue;
        }
        json_t *row = columns_of_cells(each->cells, &finding_reply);
        count_one(kinds, json_text_at(row, "kind"));
        count_one(severities, json_text_at(row, "severity"));
        if (count++ < DIGEST_FINDINGS_MAX && whole)
            json_array_append(worst, row);
        if (whole)
            problem_tallier_add(&tallier, each);
        json_decref(row);
    }
    problems_add_tallied(&problems, world, &tallier);
    return json_pack("{sI so so so so sI sI sb}", "count", (json_int_t)count, "by_kind", kinds,
                     "by_severity", severities, "worst", worst, "problems",
                     problems_finish(&problems, DIGEST_PROBLEMS_MAX), "first_tick",
                     (json_int_t)known->first_tick, "tick", (json_int_t)tick, "unread",
                     tick < known->recorded_tick);
}

status digest_findings(database *db, int64_t world, bool whole, int64_t deadline_us, json_t **out,
                       error *error) {
    finding_request request = {world, .to = INT64_MAX, .deadline_us = deadline_us};
    world_entry known;
    TRY(catalogue_get(db, world, &known, error));
    arena home = {0};
    finding_rows found;
    status status = findings_read(db, &request, &home, &found, error);
    json_t *described = status ? NULL : describe_findings(found, world, &known, whole),
           *unjudged = NULL;
    arena_free(&home);
    if (!status && (whole || !found.count))
        status = findings_list_unjudged(db, world, &unjudged, error);
    if (unjudged)
        json_put(described, "unjudged", unjudged);
    return history_give(status, described, out);
}

static status fill(database *db, const trend_request *range, json_t *digest, error *error) {
    json_t *recording, *trends, *bookmarks;
    TRY(columns_first(db, "digest_recording",
                      CELLS(int_cell(range->world), int_cell(range->from), int_cell(range->to),
                            int_cell(CHECKPOINT_TICKS)),
                      NULL, &recording, error));
    json_put(digest, "recording", recording);
    TRY(trends_read(db, range, &trends, &bookmarks, error));
    json_put(digest, "bookmarks", bookmarks);
    json_put(digest, "trends", trends);
    return digest_update(db, digest, false, error);
}

static bool is_set(void *flag) {
    return flag && *(const atomic_bool *)flag;
}

status digest_make(database *db, int64_t world, const atomic_bool *canceled, json_t **out,
                   error *error) {
    world_entry known;
    TRY(catalogue_get(db, world, &known, error));
    if (known.recorded_tick < known.first_tick)
        return FAIL(error, STATUS_BUSY, "not_recorded",
                    "no tick of world %" PRId64 " has had its facts written", world);
    trend_request range = {world, known.first_tick, known.recorded_tick, TREND_BUCKETS};
    json_t *digest =
        json_pack("{ss sI ss si sI sI}", "status", "ready", "world_id", (json_int_t)world,
                  "version", PACKAGE_VERSION, "format", DIGEST_FORMAT, "first_tick",
                  (json_int_t)range.from, "tick", (json_int_t)range.to);
    database_set_watch(db, is_set, (void *)canceled);
    status status = fill(db, &range, digest, error);
    database_set_watch(db, NULL, NULL);
    if (status && canceled && *canceled)
        status = FAIL(error, STATUS_BUSY, "canceled", "the digest was canceled");
    return history_give(status, digest, out);
}

status digest_find(database *db, int64_t world, json_t **out, error *error) {
    world_entry known;
    TRY(catalogue_get(db, world, &known, error));
    rows found = database_rows(db, "digest_note", CELLS(int_cell(world)));
    json_t *note = rows_next(&found) ? json_loads(rows_text(&found, "note"), 0, NULL) : NULL;
    if (!text_equal(json_text_at(note, "version"), PACKAGE_VERSION) ||
        json_integer_at(note, "format") != DIGEST_FORMAT ||
        json_integer_at(note, "first_tick") != known.first_tick) {
        json_decref(note);
        note = NULL;
    }
    return history_give(rows_end(&found, error), note, out);
}

status digest_update(database *db, json_t *digest, bool settled, error *error) {
    int64_t world = json_integer_at(digest, "world_id");
    world_entry known;
    json_t *refusal, *recording = json_object_get(digest, "recording");
    TRY(catalogue_get(db, world, &known, error));
    TRY(columns_first(db, "digest_refusals", CELLS(int_cell(world)), NULL, &refusal, error));
    int64_t behind = settled ? 0 : known.tick - known.recorded_tick;
    json_put(digest, "stale", json_boolean(json_integer_at(digest, "tick") < known.recorded_tick));
    json_put(recording, "ticks_behind", json_integer(behind));
    json_put(recording, "refused_ticks", json_integer(json_integer_at(refusal, "count")));
    json_object_del(refusal, "count");
    json_put(recording, "last_refusal", refusal ? refusal : json_null());
    bool damaged = json_integer_at(recording, "missing_ticks") ||
                   json_integer_at(recording, "missing_checkpoints");
    json_put(recording, "damaged", json_boolean(damaged));
    json_put(recording, "whole", json_boolean(!behind && !damaged));
    return STATUS_OK;
}
