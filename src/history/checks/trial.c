#include "history/checks/trial.h"

#include "history/findings/problems.h"
#include "store/worlds/catalogue.h"

typedef struct {
    database *db;
    int64_t fork, from, to;
    bool outgrown;          /* the origin has ticks that the fork lacks */
    bool only_decisions;    /* a game's recorded results no longer answer the fork's orders */
    json_t *before, *after; /* each world's problems, by key */
} problem_trial;

static status read_problems(const problem_trial *trial, int64_t world, json_t *by_key,
                            error *error) {
    list_query query;
    json_t *found = NULL, *problem;
    size_t i;
    list_query_start(&query, list_find("findings"));
    query.world = world;
    query.judge_from = trial->from;
    query.to = trial->to;
    status status = problems_read(trial->db, &query, &found, error);
    json_array_foreach (json_object_get(found, "items"), i, problem)
        if (json_text_at(problem, "key"))
            json_object_set(by_key, json_text_at(problem, "key"), problem);
    json_decref(found);
    list_query_free(&query);
    return status;
}

/* Why the fork's lack of a problem proves nothing, or NULL. One that began near the fork's end may
 * have needed the origin's later ticks to count. */
static status find_doubt(const problem_trial *trial, const json_t *problem, json_t **doubt,
                         error *error) {
    const char *kind = json_text_at(problem, "kind");
    if (trial->only_decisions && finding_depends_on_results(kind)) {
        *doubt = json_string("it depends on what the game would have done with other orders");
        return STATUS_OK;
    }
    int64_t began = json_integer_at(json_object_get(problem, "first_seen"), "tick");
    finding_request request = {trial->fork, .kind = kind, .problem = json_text_at(problem, "key"),
                               .to = trial->to, .judge_from = trial->outgrown ? began : 0};
    json_t *caveat;
    status status = findings_weigh_evidence(trial->db, &request, doubt, &caveat, error);
    json_decref(caveat);
    return status;
}

static bool is_idleness(const char *kind) {
    return text_equal(kind, finding_kinds[FINDING_IDLE_UNIT].name) ||
           text_equal(kind, finding_kinds[FINDING_CAPACITY_STARVED].name);
}

/* Whether two problems are the same trouble in one session, whatever their causes. */
static bool are_akin(const json_t *a, const json_t *b) {
    const char *one = json_text_at(a, "kind"), *other = json_text_at(b, "kind");
    return (text_equal(one, other) || (is_idleness(one) && is_idleness(other))) &&
           json_equal(json_object_get(a, "session"), json_object_get(b, "session"));
}

static double harm_of(const json_t *problem) {
    return json_number_value(json_object_get(problem, "harm"));
}

/* A key includes the reason and the setting, so an edit can rename a problem, or merge it into
 * another, without curing it. */
static bool has_successor(const problem_trial *trial, const json_t *problem) {
    const char *key;
    json_t *other;
    json_object_foreach (trial->after, key, other) {
        const json_t *before = json_object_get(trial->before, key);
        if (are_akin(other, problem) && (!before || harm_of(other) > harm_of(before)))
            return true;
    }
    return false;
}

static status judge(const problem_trial *trial, const char *key, json_t *rows, error *error) {
    json_t *before = json_object_get(trial->before, key),
           *after = json_object_get(trial->after, key), *shown = after ? after : before,
           *doubt = NULL;
    if (!after)
        TRY(find_doubt(trial, before, &doubt, error));
    const char *fate = after                          ? (before ? "stays" : "new")
                       : has_successor(trial, before) ? "changed"
                       : doubt                        ? "unknown"
                                                      : "gone";
    json_t *row =
        json_pack("{ss ss so? sO? sO? sO}", "key", key, "fate", fate, "doubt", doubt, "before",
                  json_object_get(before, "harm"), "after", json_object_get(after, "harm"), "worst",
                  json_array_get(json_object_get(shown, "worst"), 0));
    static const char *const shared[] = {"kind", "summary", "setting", "session"};
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        json_object_set(row, shared[i], json_object_get(shown, shared[i]));
    json_array_append_new(rows, row);
    return STATUS_OK;
}

/* A key changes with a batch's name, which would disarm a guard that had it. So the guard is
 * against the whole kind in that session, unless the problem went and others of the kind were left.
 */
static void add_guard(const problem_trial *trial, const json_t *row, json_t *guards) {
    const char *kind = json_text_at(row, "kind"), *session = json_text_at(row, "session"), *key;
    bool by_key = text_equal(kind, finding_kinds[FINDING_CHECK].name);
    json_t *other;
    json_object_foreach (trial->after, key, other)
        by_key |= text_equal(json_text_at(row, "fate"), "gone") && are_akin(other, row);
    key = json_text_at(row, "key");
    json_t *guard = json_pack(
        "{so ss s{ss ss*} si}", "name",
        by_key ? json_sprintf("no %s like %s", kind, key)
               : json_sprintf("no %s%s%s", kind, session ? " in " : "", session ? session : ""),
        "count", "findings", "where", "kind", kind, by_key ? "problem" : "session",
        by_key ? key : session, "max", 0);
    json_put(guards, json_text_at(guard, "name"), guard);
}

static void put_rows(const problem_trial *trial, json_t *into, const json_t *rows,
                     const char *asked) {
    json_t *others = json_array(), *guards = json_object(), *guard = json_array(), *row;
    size_t i;
    json_int_t new_count = 0;
    json_array_foreach (rows, i, row) {
        new_count += text_equal(json_text_at(row, "fate"), "new");
        bool is_asked = text_equal(json_text_at(row, "key"), asked);
        if (is_asked)
            json_object_set(into, "asked", row);
        else
            json_array_append(others, row);
        if (asked ? is_asked : text_equal(json_text_at(row, "fate"), "gone"))
            add_guard(trial, row, guards);
    }
    const char *name;
    json_object_foreach (guards, name, row)
        json_array_append(guard, row);
    json_decref(guards);
    json_put(into, "problems", others);
    json_put(into, "guard", guard);
    json_put(into, "new_count", json_integer(new_count));
}

static status judge_all(problem_trial *trial, int64_t origin, json_t *rows, error *error) {
    world_entry known;
    const char *key;
    json_t *problem;
    TRY(read_problems(trial, origin, trial->before, error));
    TRY(read_problems(trial, trial->fork, trial->after, error));
    TRY(catalogue_check_still_kept(trial->db, origin, trial->from, error));
    TRY(catalogue_get(trial->db, origin, &known, error));
    trial->outgrown = known.recorded_tick > trial->to;
    json_object_foreach (trial->after, key, problem)
        if (!json_object_get(trial->before, key))
            TRY(judge(trial, key, rows, error));
    json_object_foreach (trial->before, key, problem)
        TRY(judge(trial, key, rows, error));
    return STATUS_OK;
}

status history_put_trial(database *db, json_t *fork, const char *asked, error *error) {
    problem_trial trial = {db,
                           json_integer_at(fork, "id"),
                           json_integer_at(fork, "fork_tick"),
                           json_integer_at(fork, "recorded_tick"),
                           .only_decisions = json_given(fork, "note") != NULL,
                           .before = json_object(),
                           .after = json_object()};
    json_t *rows = json_array();
    status status = judge_all(&trial, json_integer_at(fork, "origin_id"), rows, error);
    json_t *whole = json_pack("{sI sI sb sn}", "from", (json_int_t)trial.from, "to",
                              (json_int_t)trial.to, "outgrown", trial.outgrown, "asked");
    put_rows(&trial, whole, rows, asked);
    json_put(fork, "trial", whole);
    json_decref(rows);
    json_decref(trial.before);
    json_decref(trial.after);
    return status;
}
