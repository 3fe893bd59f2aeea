#include "script.h"

#include "host/prune.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum {
    CHECKPOINT_TICK = 600,
    QUIET_TICKS = 596, /* from tick 2 on */
};

static const char scenario_text[] =
    "{'muster': 1, 'level': {'grid': {'rows': ['......', '..#...', '..#...', '......']}},"
    " 'commands': {'go': {'target': 'actor', 'execution': {'type': 'hold'}}},"
    " 'actors': [{'id': 'ada', 'position': [1, 1], 'intents': {'Act': 'go'}},"
    "            {'id': 'orc', 'position': [5, 2]}],"
    " 'sessions': [{'name': 'alpha', 'context': 'ada',"
    "     'inline_plan': {'interval': 20, 'batches': [{'name': 'All', 'intent': 'Act'}]},"
    "     'unit_sources': [{'type': 'actors', 'ids': ['ada']}],"
    "     'target_sources': [{'type': 'actors', 'ids': ['orc']}]}]}";

static char quiet_ticks[QUIET_TICKS * sizeof "{'tick': 999},"];

/* Its ticks are committed in two goes, since one of them is a checkpoint's. */
static const char across_checkpoint[] =
    "[{'tick': 598}, {'tick': 599}, {'tick': 600},"
    " {'tick': 601, 'ops': [{'op': 'query', 'unit': 'ada', 'query': 'hide', 'threat': 'orc'}]},"
    " {'tick': 602, 'ops': [{'op': 'replan', 'session': 'alpha'}]}]";

static const question steps[] = {
    {"OPEN"},
    {"POST", "/worlds", scenario_text},
    {"POST", "/worlds/1/ticks",
     "{'tick': 1, 'ops': [{'op': 'add_obstacle', 'id': 'box', 'min': [4, 0, 0], 'max': [5, 1, "
     "2]}]}"},
    {"POST", "/worlds/1/ticks", quiet_ticks},
    {"POST", "/worlds/1/ticks", across_checkpoint},
    {"GET", "/candidates?world_id=1"},
    {"GET", "/worlds/1/clip?from=601"},
    {"POST", "/clips"},
    {"POST", "/worlds/@/replay"},
    {"DELETE", "/worlds/@"},
    {"POST", "/worlds/1/ticks",
     "{'tick': 603, 'ops': [{'op': 'move', 'positions': {'orc': [4, 3]}}]}"},
    {"POST", "/worlds/1/ticks", "{'tick': 604}"},
    {"POST", "/worlds/1/ticks", "{'tick': 605, 'ops': [{'op': 'bookmark', 'text': 'late'}]}"},
    {"POST", "/worlds/1/ticks", "{'tick': 606}"},
    {"CLOSE"},
    {"OPEN"},
    {"POST", "/worlds/1/finish"},
    {"POST", "/worlds/1/fork", "{'tick': 602, 'ops': [{'op': 'despawn', 'id': 'orc'}]}"},
    {"GET", "/events?world_id=1"},
    {"POST", "/worlds/1/prune", "{'before': 602}"},
    {"GET", "/worlds/1/state?tick=603"},
    {"GET", "/assignments"},
    {"POST", "/worlds/1/replay"},
    {"POST", "/worlds/@/replay"},
    {"CLOSE"},
};
#define STEPS ((uint32_t)COUNT_OF(steps))

static answer wanted[STEPS];
static json_t *worlds_before[STEPS + 1]; /* NULL where the host is closed */

static void expect(bool holds, uint32_t step, const char *promise, const json_t *got) {
    if (holds)
        return;
    printf("step %u, %s %s: %s; got %.900s\n", step, steps[step].method,
           steps[step].path ? steps[step].path : "", promise,
           got ? json_dumps(got, JSON_ENCODE_ANY) : "nothing");
    fflush(stdout);
    _exit(EXIT_FAILURE);
}

/* Reading goes on, whatever fails. */
static json_t *list_worlds(client *client, uint32_t step) {
    answer got = client_ask(client, (question){"GET", "/worlds"});
    expect(got.code == 200, step, "the worlds can be listed", got.json);
    /* A page that is slow to read, as it is while probing, ends early with a cursor. */
    for (const char *next; (next = json_text_at(got.json, "next"));) {
        char path[256];
        snprintf(path, sizeof path, "/worlds?cursor=%s", next);
        answer more = client_ask(client, (question){"GET", path});
        expect(more.code == 200, step, "the rest of the worlds can be listed", more.json);
        json_array_extend(json_object_get(got.json, "items"), json_object_get(more.json, "items"));
        json_object_set(got.json, "next", json_object_get(more.json, "next"));
        json_decref(more.json);
    }
    return got.json;
}

void script_learn(const char *path) {
    for (int at = 0, tick = 2; tick < 2 + QUIET_TICKS; tick++)
        at += snprintf(quiet_ticks + at, sizeof quiet_ticks - (size_t)at, "%s{'tick':%d}%s",
                       at ? "," : "[", tick, tick == 1 + QUIET_TICKS ? "]" : "");
    static kept_clip clip;
    client client = {path, .clip = &clip};
    for (uint32_t step = 0; step < STEPS; step++) {
        answer got = wanted[step] = client_ask(&client, steps[step]);
        const char *verdict = json_text_at(got.json, "verdict");
        expect(got.code < 300 && (!verdict || text_equal(verdict, "identical")), step,
               "it works when nothing fails", got.json);
        worlds_before[step + 1] = client.host ? list_worlds(&client, step) : NULL;
    }
}

void script_forget(void) {
    for (uint32_t step = 0; step < STEPS; step++) {
        json_decref(wanted[step].json);
        json_decref(worlds_before[step + 1]);
    }
}

static int64_t first_worlds_tick(const json_t *worlds) {
    return json_integer_at(json_array_get(json_object_get(worlds, "items"), 0), "tick");
}

static bool stands_before(const json_t *worlds, uint32_t step) {
    while (step && !worlds_before[step])
        step--;
    return json_equal(worlds, worlds_before[MAX(step, 1)]);
}

static bool stands_within(const json_t *worlds, uint32_t step) {
    return steps[step].body == across_checkpoint && first_worlds_tick(worlds) == CHECKPOINT_TICK;
}

static void check_cause(const fault *planned, uint32_t step, answer got) {
    const char *code = json_text_at(got.json, "code");
    bool named = planned->cause == ENOSPC
                     ? got.code == 507
                     : text_equal(code, "storage_failed") ||
                           (planned->cause == ENOMEM && text_equal(code, "no_thread"));
    expect(named, step, "a refusal names its cause", got.json);
}

static void check_unchanged(client *client, const fault *planned, uint32_t step, answer refusal) {
    if (!client->host)
        return;
    json_t *worlds = list_worlds(client, step);
    const json_t *next_tick = json_object_get(refusal.json, "next_tick");
    if (stands_within(worlds, step)) /* unless that part couldn't be synced */
        expect(next_tick ? json_integer_value(next_tick) == CHECKPOINT_TICK + 1
                         : planned->kind == FAULT_SYNC,
               step, "an array that is refused part way says how far it came", refusal.json);
    else
        expect(stands_before(worlds, step), step, "a refusal changes nothing", worlds);
    json_decref(worlds);
}

static bool only_reads(uint32_t step) {
    return text_equal(steps[step].method, "GET") ||
           (steps[step].path && strstr(steps[step].path, "/replay"));
}

/* A list that is slow, as on a busy machine, gives a short page. */
static answer ask_whole(client *client, uint32_t step) {
    answer got = client_ask(client, steps[step]);
    while (json_is_string(json_object_get(got.json, "next"))) {
        json_decref(got.json);
        got = client_ask(client, steps[step]);
    }
    return got;
}

/* The one refusal that leaves its change standing. It is whole, and safe once syncs work again. */
static bool was_made_unsynced(client *client, const fault *planned, uint32_t step, answer got) {
    if (!text_equal(json_text_at(got.json, "code"), "not_synced"))
        return false;
    expect(planned->kind == FAULT_SYNC, step, "a refusal names its cause", got.json);
    fault_mend();
    json_t *worlds = list_worlds(client, step);
    expect(stands_before(worlds, step + 1), step, "a change that isn't synced is whole", worlds);
    json_decref(worlds);
    json_decref(got.json);
    return true;
}

static void play_step(client *client, const fault *planned, script_progress *progress) {
    uint32_t step = progress->step;
    answer got = ask_whole(client, step);
    bool refused = got.code >= 500;
    if (refused) {
        progress->refusals++;
        expect(progress->tally.failed, step, "nothing is refused without cause", got.json);
        if (was_made_unsynced(client, planned, step, got))
            return;
        check_cause(planned, step, got);
        if (client->host)
            json_decref(list_worlds(client, step));
    }
    if (refused || (got.behind && only_reads(step))) {
        fault_mend();
        if (refused)
            check_unchanged(client, planned, step, got);
        json_decref(got.json);
        got = ask_whole(client, step);
        expect(!got.behind, step, "once it is mended, the record catches up", got.json);
    }
    expect(got.code == wanted[step].code && (got.behind || json_equal(got.json, wanted[step].json)),
           step, "the answer is that of a run in which nothing fails", got.json);
    json_decref(got.json);
}

/* `sql` gives text for each thing that is wrong, or with `then_run`, more queries that do. */
static void expect_no_rows(database *db, const char *sql, bool then_run) {
    rows found = database_rows_of_text(db, (bytes){(const uint8_t *)sql, strlen(sql)});
    while (rows_next(&found)) {
        expect(then_run, STEPS - 1, rows_cell_at(&found, 0).text, NULL);
        expect_no_rows(db, rows_cell_at(&found, 0).text, false);
    }
    error cause;
    if (rows_end(&found, &cause))
        expect(false, STEPS - 1, cause.message, NULL);
}

/* After one more start, which finishes whatever had to wait. */
static void check_file(client *client) {
    fault_mend();
    expect(client_ask(client, (question){"OPEN"}).code == 200, STEPS - 1, "it opens", NULL);
    json_t *worlds = list_worlds(client, STEPS - 1);
    expect(stands_before(worlds, STEPS), STEPS - 1, "nothing acknowledged is lost", worlds);
    json_decref(worlds);
    /* Upkeep is at this too, but closing would cut it short. */
    expect(!prune_sweep(client->host, NULL, NULL, &(error){0}), STEPS - 1, "it is swept", NULL);
    client_ask(client, (question){"CLOSE"});
    database *db;
    expect(!database_open(client->path, false, &db, &(int){0}, &(error){0}), STEPS - 1,
           "it can be read", NULL);
    expect_no_rows(db, "SELECT * FROM pragma_integrity_check WHERE integrity_check <> 'ok'", false);
    expect_no_rows(db,
                   "SELECT printf('SELECT ''%s has rows of no world'' FROM %s WHERE world_id NOT IN"
                   " (SELECT id FROM world_rows)', name, name) FROM sqlite_schema"
                   " WHERE type = 'table' AND sql LIKE '%world_id%'",
                   true);
    database_close(db);
}

static void play_rest(client *client, const fault *planned, script_progress *progress) {
    for (; progress->step < STEPS; progress->step++)
        play_step(client, planned, progress);
    check_file(client);
}

void script_play(const char *path, fault planned, script_progress *progress) {
    client client = {path, &progress->clip};
    fault_arm(planned, &progress->tally);
    play_rest(&client, &planned, progress);
}

void script_resume(const char *path, script_progress *progress) {
    client client = {path, .clip = &progress->clip};
    uint32_t step = progress->step = MIN(progress->step, STEPS - 1);
    answer opened = client_ask(&client, (question){"OPEN"});
    expect(opened.code == 200, step, "it opens after the exit", opened.json);
    json_t *worlds = list_worlds(&client, step);
    bool undone = stands_before(worlds, step) || stands_within(worlds, step);
    expect(undone || stands_before(worlds, step + 1), step,
           "a request that was under way happened wholly or not at all", worlds);
    json_decref(worlds);
    progress->step += !undone || text_equal(steps[step].method, "OPEN");
    progress->tally.failed = 0;
    play_rest(&client, &(fault){0}, progress);
}
