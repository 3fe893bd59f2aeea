"""Pruning, by request and by limits: what remains is unchanged, and answers say what is gone."""
import http.client
import json
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import playtest
import siege
from harness import Daemon, fixture, muster, muster_json, sqlite, unpack, wait_until
from playtest import assert_same, everything

FIRST, LAST = 1201, 1320
SPANS = ["assignments", "executions", "claims"]
MOMENTS = ["evaluations", "candidates", "commits", "requests", "query_runs", "events", "refusals"]
VIEWS = ["ticks", "sessions", "source_counts", "pool_members", "pool_drops", "batch_counts",
         "filter_counts", "positions", *SPANS, *MOMENTS]
STUCK = "CREATE TRIGGER stuck BEFORE UPDATE ON cut_rows BEGIN SELECT RAISE(ABORT, 'stuck'); END"


def prune(daemon, before, world=1, status=200):
    return daemon.post(f"/worlds/{world}/prune", {"before": before}, status)


def first_tick(daemon, world=1):
    return daemon.get(f"/worlds/{world}")["first_tick"]


def assert_replays(daemon, world=1, **range):
    row, reply = daemon.get(f"/worlds/{world}"), daemon.post(f"/worlds/{world}/replay", range)
    assert (reply["verdict"], reply["divergence"]) == ("identical", None)
    assert (reply["from"], reply["to"], reply["hash"]) == (
        range.get("from", row["first_tick"]), row["tick"], row["hash"])


def lists(daemon, world=1, **range):
    return {name: everything(daemon, name, world_id=world, **range) for name in SPANS + MOMENTS}


def documents(daemon, first, last):
    """What the other routes say of world 1 on some of these ticks."""
    told = {"sessions": everything(daemon, "sessions", world_id=1)}
    for tick in (first, first + 1, (first + last) // 2, last):
        for path in (f"state?tick={tick}", f"level?tick={tick}", f"ticks/{tick}"):
            reply = daemon.raw("GET", f"/api/v1/worlds/1/{path}")
            told[path] = (reply.status, json.loads(reply.content))
    for row in daemon.get("/evaluations", world_id=1, limit=12, **{"from": first})["items"]:
        path = f"/sessions/{row['session_id']}/evaluations/{row['tick']}"
        told[path] = daemon.get(path)
    for row in daemon.get("/query_runs", world_id=1, limit=5, **{"from": first})["items"]:
        told["run", row["id"]] = daemon.get(f"/worlds/1/query_runs/{row['id']}")
    for actor in daemon.get("/worlds/1/state", tick=last)["actors"]:
        told["why", actor["id"]] = daemon.get("/worlds/1/why", unit=actor["id"], tick=last)
    return told


def view_counts(db):
    return muster_json("sql", "--db", db, "SELECT " + ", ".join(
        f"(SELECT count(*) FROM {view} WHERE world_id = 1) AS {view}" for view in VIEWS))[0]


def table_counts(db, world):
    tables = [row["name"] for row in sqlite(db, """
        SELECT s.name FROM sqlite_schema s, pragma_table_info(s.name) c
        WHERE s.type = 'table' AND c.name = 'world_id'""")]
    return sqlite(db, "SELECT " + ", ".join(
        f"(SELECT count(*) FROM {table} WHERE world_id = {world}) AS {table}"
        for table in tables))[0]


def import_clip(daemon, path):
    reply = daemon.raw("POST", "/api/v1/clips", daemon.raw("GET", "/api/v1" + path).content)
    assert reply.status == 201, reply.content
    return json.loads(reply.content)["id"]


def without_ids(rows):
    return [{key: row[key] for key in row.keys() - {"world_id", "session_id"}} for row in rows]


@pytest.fixture(scope="module")
def ambush(tmp_path_factory):
    """A live world 1 with a level, rebaked before and after its checkpoints at 600 and 1200."""
    db = tmp_path_factory.mktemp("ambush") / "ambush.db"
    bodies = [{"tick": tick} for tick in range(1, LAST + 1)]
    bodies[1250]["ops"] = [{"op": "add_obstacle", "id": "box", "min": [30, 10, 0],
                            "max": [31, 12, 2]}]
    with Daemon(db) as daemon:
        daemon.create(fixture("ambush"))
        daemon.post("/worlds/1/ticks", {"tick": 9999}, 409)
        replies = playtest.play(daemon, 1, bodies)
        daemon.post("/worlds/1/ticks", {"tick": 9999}, 409)
        return SimpleNamespace(db=db, bodies=bodies, replies=replies,
                               lists=lists(daemon, **{"from": FIRST}),
                               documents=documents(daemon, FIRST, LAST))


@pytest.fixture
def whole(ambush, db):
    return shutil.copy(ambush.db, db)


@pytest.fixture(scope="module")
def pruned(ambush, tmp_path_factory):
    """A daemon whose world 1 is the ambush, pruned twice. Tests may add worlds."""
    with Daemon(shutil.copy(ambush.db, tmp_path_factory.mktemp("pruned") / "p.db")) as daemon:
        assert prune(daemon, 1200)["first_tick"] == 601
        assert prune(daemon, 1300)["first_tick"] == FIRST
        yield daemon


def test_what_remains_reads_as_it_did(ambush, pruned):
    assert all(ambush.lists.values())
    assert any(row["start_tick"] < FIRST for row in ambush.lists["executions"])
    assert_same(lists(pruned), ambush.lists)
    assert_same(documents(pruned, FIRST, LAST), ambush.documents)
    assert_replays(pruned)


@pytest.mark.parametrize("store, first, last", [
    ("copy", playtest.CHECKPOINT + 1, playtest.LAST_TICK),
    ("siege_copy", siege.HALF + 1, siege.LAST_TICK)])
def test_so_does_a_world_that_a_game_drove(request, store, first, last):
    with Daemon(request.getfixturevalue(store)) as daemon:
        before = lists(daemon, **{"from": first}), documents(daemon, first, last)
        assert prune(daemon, 10 ** 9)["first_tick"] == first
        assert_same(lists(daemon), before[0])
        assert_same(documents(daemon, first, last), before[1])
        assert_replays(daemon)


def test_it_holds_what_a_clip_of_those_ticks_does(whole):
    with Daemon(whole) as daemon:
        clip = import_clip(daemon, f"/worlds/1/clip?from={FIRST}")
        prune(daemon, FIRST)
        findings = [without_ids(daemon.rows("findings", world_id=each)) for each in (1, clip)]
        assert findings[0] == findings[1]
    assert sqlite(whole, """SELECT min(tick) AS journal,
        (SELECT min(until) FROM holding_spans WHERE world_id = 1) AS holding
        FROM journal_blobs WHERE world_id = 1""") == [{"journal": FIRST, "holding": FIRST}]
    ours, clips = table_counts(unpack(whole), 1), table_counts(whole, clip)
    assert {table for table in ours if ours[table] != clips[table]} <= {
        "cut_rows", "import_rows", "journal_blobs", "holding_spans", "word_rows",
        "inspection_rows", "episode_rows"}


def test_it_can_be_clipped_and_forked(ambush, pruned):
    assert_replays(pruned, import_clip(pruned, "/worlds/1/clip"))
    fork = pruned.post("/worlds/1/fork", {"ops": []}, 201)
    assert (fork["first_tick"], fork["hash"]) == (FIRST, ambush.replies[-1]["hash"])
    assert_replays(pruned, fork["id"])
    assert pruned.get("/events", world_id=fork["id"], limit=1)["pruned"] == [
        {"world_id": fork["id"], "first_tick": FIRST, "pruned_at": None, "pruned_by": None}]


def test_an_import_can_be_pruned_too(ambush, whole):
    with Daemon(whole) as daemon:
        clip = import_clip(daemon, "/worlds/1/clip?from=1100")
        assert prune(daemon, 1150, clip)["first_tick"] == 1100
        assert prune(daemon, FIRST, clip)["first_tick"] == FIRST
        assert_replays(daemon, clip)
        assert without_ids(everything(daemon, "candidates", world_id=clip)) == without_ids(
            ambush.lists["candidates"])


def test_earlier_ticks_are_gone(ambush, pruned):
    early = FIRST - 1
    for path in (f"ticks/{early}", f"state?tick={early}", f"level?tick={early}", "query_runs/1",
                 f"why?unit=nobody&tick={early}", f"clip?from={early}", f"stream?from={early}"):
        assert pruned.call("GET", f"/worlds/1/{path}", status=410)["code"] == "pruned"
    pruned.get(f"/sessions/1/evaluations/{early}", 410)
    pruned.post("/worlds/1/replay", {"from": early}, 410)
    pruned.post("/worlds/1/fork", {"tick": early, "ops": []}, 410)
    resent = pruned.post("/worlds/1/ticks", ambush.bodies[early - 1], 410)
    assert (resent["code"], resent["pointer"], resent["next_tick"]) == ("pruned", "/tick", LAST + 1)
    assert pruned.post("/worlds/1/ticks", ambush.bodies[early]) == ambush.replies[early]


def test_answers_say_what_was_cut(pruned):
    row = pruned.get("/worlds/1")
    assert row["pruned_by"] == "request" and row["pruned_at"] >= row["last_tick_at"]
    cut = [{"world_id": 1, "first_tick": FIRST, "pruned_at": row["pruned_at"],
            "pruned_by": "request"}]
    for name in SPANS + MOMENTS + ["sessions", "findings"]:
        for more in ({"limit": 1}, {"group_by": "world_id"}):
            more["world_id"] = 1
            assert pruned.get(f"/{name}", **more, **{"from": FIRST - 1})["pruned"] == cut
            assert "pruned" not in pruned.get(f"/{name}", **more, **{"from": FIRST})
    assert pruned.get("/events", limit=1)["pruned"] == pruned.get("/sessions/1")["pruned"] == cut
    assert pruned.get("/events", session_id=1)["pruned"] == cut
    for bound in ({"since": row["created_at"]}, {"until": row["created_at"]}, {"to": 5}):
        assert pruned.get("/events", world_id=1, **bound)["pruned"] == cut
    assert pruned.get("/events", at=row["created_at"])["pruned"][:1] == cut
    for name, bound in (("events", {"at": row["created_at"]}), ("events", {"tick": 5}),
                        ("findings", {"until": row["created_at"]}), ("findings", {"to": 5})):
        assert str(FIRST) in pruned.get(f"/{name}", 410, world_id=1, **bound)["detail"]
    for key in ("since", "at"):
        assert "pruned" not in pruned.get("/events", world_id=1, **{key: row["pruned_at"]})


@pytest.mark.parametrize("more", ["format=csv", "format=ndjson", "format=csv&group_by=type"])
def test_a_header_says_it_of_text(pruned, more):
    for start, header in ((0, f"1={FIRST}"), (FIRST, None)):
        reply = pruned.raw("GET", f"/api/v1/events?world_id=1&from={start}&{more}")
        assert (reply.status, reply.getheader("Muster-Pruned")) == (200, header)


def test_commands_say_it(pruned, tmp_path):
    note = f"world 1 has no ticks before {FIRST}; it was pruned by request"
    assert note in muster("sql", "--db", pruned.db, "SELECT 1").stderr
    for words in (["findings"], ["replay"], ["clip", "-o", tmp_path / "x.clip"]):
        words += ["--db", pruned.db, "--world", 1]
        assert note in muster(*words).stderr
        assert muster(*words, "--from", FIRST).stderr == ""
    assert muster_json("findings", "--db", pruned.db, "--world", 1) == pruned.get(
        "/findings", world_id=1)


def test_refusals_change_nothing(whole):
    with Daemon(whole) as daemon:
        for body in (None, {"before": -1}, {"before": "9"}, {"before": 700, "after": 1}):
            daemon.post("/worlds/1/prune", body, 400)
        prune(daemon, 700, world=2, status=404)
        assert prune(daemon, 600)["pruned_at"] is None
        assert f"process {daemon.process.pid}" in muster(
            "prune", "--db", whole, "--world", 1, "--before", 700, status=3).stderr
        daemon.call("PATCH", "/worlds/1", {"pinned": True})
        assert prune(daemon, 700, status=409)["code"] == "world_pinned"
        daemon.call("PATCH", "/worlds/1", {"pinned": False})
        sqlite(whole, "UPDATE checkpoint_blobs SET hash = 0 WHERE tick = 600")
        assert prune(daemon, 700, status=500)["code"] == "damaged"
        assert first_tick(daemon) == 0
    muster("prune", "--db", whole, "--world", 1, status=2)
    muster("prune", "--db", whole.with_name("none.db"), "--world", 1, "--before", 7, status=2)
    assert list(whole.parent.iterdir()) == [whole]


def test_the_command_gives_space_back(whole):
    def sizes():
        return whole.stat().st_size, sqlite(whole, "SELECT bytes FROM size_rows")[0]["bytes"]

    sqlite(whole, "INSERT INTO note_rows VALUES (1, 'digest', 0, 0, '{}')")
    file, world = sizes()
    done = muster("prune", "--db", whole, "--world", 1, "--before", 1250, "--json")
    assert json.loads(done.stdout)["first_tick"] == FIRST
    assert "world 1: ticks 0 to 1200 were pruned, by request" in done.stderr
    assert sizes()[1] < world / 3 and file - sizes()[0] >= world - sizes()[1]
    assert sqlite(whole, "SELECT * FROM note_rows") == []
    assert sqlite(whole, "SELECT * FROM pragma_freelist_count, pragma_integrity_check") == [
        {"freelist_count": 0, "integrity_check": "ok"}]


def test_unswept_rows_never_show_and_a_restart_sweeps_them(ambush, pruned, whole):
    """A trigger fails every slice, so the store stays as a crash just after the cut leaves it."""
    rows = table_counts(whole, 1)["event_rows"]
    sqlite(whole, STUCK)
    with Daemon(whole, stderr=subprocess.DEVNULL) as daemon:
        assert prune(daemon, FIRST)["first_tick"] == FIRST
        assert_same(lists(daemon), ambush.lists)
        assert_same(documents(daemon, FIRST, LAST), ambush.documents)
        assert daemon.rows("findings") == pruned.rows("findings", world_id=1)
        for actor in daemon.get("/worlds/1/state", tick=FIRST)["actors"]:
            path = f"/api/v1/worlds/1/why?unit={actor['id']}&tick={FIRST}"
            assert daemon.raw("GET", path).content == pruned.raw("GET", path).content
        daemon.get("/worlds/1/query_runs/1", 410)
        assert view_counts(whole) == view_counts(pruned.db)
        assert_replays(daemon)
        daemon.stop(signal.SIGKILL)
    assert table_counts(whole, 1)["event_rows"] == rows
    sqlite(whole, "DROP TRIGGER stuck")
    with Daemon(whole) as daemon:
        wait_until(lambda: not sqlite(whole, "SELECT 1 FROM cut_rows WHERE sweep_tick NOT NULL"))
        assert_replays(daemon)
    assert_replays(pruned)  # a replay leaves a note, so both stores need one
    assert table_counts(whole, 1) == table_counts(pruned.db, 1)


def test_an_actor_that_left_before_the_cut_is_unknown_though_unswept(db):
    with Daemon(db) as daemon:
        daemon.create({"muster": 1, "actors": [{"id": "knight"}, {"id": "orc"}]})
        daemon.post("/worlds/1/ticks", [{"ops": [{"op": "despawn", "id": "orc"}]}] + [{}] * 610)
    sqlite(db, STUCK)
    with Daemon(db, stderr=subprocess.DEVNULL) as daemon:
        assert prune(daemon, 605)["first_tick"] == 601
        for id in "orc", "ork":
            assert {daemon.get(path, 404, unit=id, **scope)["detail"] for path, scope in [
                ("/worlds/1/why", {}), ("/worlds/1/timeline", {}), ("/assignments", {"world_id": 1})
            ]} == {f'world 1 has no actor "{id}" on any of its ticks so far, 601 to 611; '
                   'the nearest known is "knight"'}


def test_ticks_go_on_meanwhile_and_after_a_crash(reference, db):
    bodies = playtest.ticks()
    with Daemon(db) as daemon:
        daemon.create(scenario := playtest.scenario(uuid="0" * 8 + "-0000" * 3 + "-" + "0" * 12))
        replies = playtest.play(daemon, 1, bodies[:610])
        size = db.stat().st_size + db.with_name(db.name + "-wal").stat().st_size
        other = daemon.connect()
        other.request("POST", "/api/v1/worlds/1/prune", '{"before": 605}')
        replies += [playtest.play(daemon, 1, body) for body in bodies[610:630]]
        assert json.load(other.getresponse())["first_tick"] == 601
        other.close()
        prune(daemon, 605)
        assert db.stat().st_size + db.with_name(db.name + "-wal").stat().st_size < size * 0.7
        replies += playtest.play(daemon, 1, bodies[630:640])
        daemon.stop(signal.SIGKILL)
    with Daemon(db) as daemon:
        assert replies + playtest.play(daemon, 1, bodies[640:]) == reference.replies
        assert_replays(daemon)
        assert daemon.post("/worlds", scenario, 409)["code"] == "uuid_in_use"


def test_a_page_that_is_overtaken_is_gone_or_goes_on(ambush, whole):
    with Daemon(whole) as daemon:
        def begin(name, **parameters):
            page = daemon.get(f"/{name}", world_id=1, limit=1, **parameters)
            return page["items"], {"world_id": 1, "cursor": page["next"], **parameters}

        behind = {name: begin(name)[1] for name in ("events", "candidates", "executions")}
        ahead, newest = begin("executions", **{"from": FIRST}), begin("events", order="desc")
        prune(daemon, FIRST)
        for name, parameters in behind.items():
            assert daemon.get(f"/{name}", 410, **parameters)["code"] == "pruned"
        assert ahead[0] + daemon.rows("executions", **ahead[1]) == ambush.lists["executions"]
        assert newest[0] + daemon.rows("events", **newest[1]) == ambush.lists["events"][::-1]
        assert daemon.get("/events", **newest[1])["pruned"]
        assert daemon.rows("executions", limit=2) == ambush.lists["executions"]


def open_slowly(daemon, path):
    """A response whose body waits to be read."""
    connection = daemon.connect()
    connection.request("GET", "/api/v1" + path, headers={"Connection": "close"})
    return connection.getresponse()


def test_a_stream_that_is_overtaken_does_not_pass_for_whole(db):
    """The first 1200 ticks have twice the 4 MB that Linux lets a socket hold."""
    marks = {"ops": [{"op": "bookmark", "text": "x" * 1000}] * 8}
    with Daemon(db, stderr=subprocess.DEVNULL) as daemon:
        daemon.create({"muster": 1})
        playtest.play(daemon, 1, [marks] * FIRST)
        with open_slowly(daemon, "/worlds/1/stream?from=0") as events, \
                open_slowly(daemon, "/events?format=ndjson") as rows:
            prune(daemon, FIRST)
            last = events.read().decode().split("\n\n")[-2]
            assert last.startswith("event: pruned\n") and '"status":410' in last
            with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
                rows.read()


def test_work_that_is_overtaken_is_never_damage(ambush, whole, tmp_path):
    """Each races the prune, and either wins and is right, or loses and says so."""
    def ask(method, path, body=None):
        connection = daemon.connect()
        connection.request(method, "/api/v1" + path, body)
        return connection

    def hear(connection):
        reply = connection.getresponse()
        content = reply.read()
        connection.close()
        assert reply.status < 300 or json.loads(content)["code"] == "pruned", content
        return content if reply.status < 300 else None

    with Daemon(whole) as daemon:
        asked = [ask("POST", "/worlds/1/replay"), ask("POST", "/worlds/1/fork", '{"ops": []}'),
                 ask("GET", "/worlds/1/clip"), ask("GET", "/compare?a=1&b=1")]
        with ThreadPoolExecutor() as pool:
            heard = pool.map(hear, asked)
            prune(daemon, FIRST)
            replay, fork, clip, comparison = heard
        assert not replay or json.loads(replay)["verdict"] == "identical"
        assert not fork or json.loads(fork)["hash"] == ambush.replies[-1]["hash"]
        assert not comparison or json.loads(comparison)["first_difference"] is None
        assert len(daemon.rows("worlds")) == 1 + bool(fork)
    if clip:
        (tmp_path / "x.clip").write_bytes(clip)
        muster("replay", tmp_path / "x.clip")
