"""Digests and trends, against the lists that they sum up."""
import csv
import io
import json
import shutil
from collections import Counter

import pytest

from arena import op
from harness import FIXTURES, Daemon, fixture, muster, muster_json, sqlite, wait_until

COUNTS = ["switches", "succeeded", "failed", "canceled"]
BUGS = ["flip_flop", "idle_unit", "restart_loop", "session_failed", "stuck_command"]
AMBUSH_TICKS = 1300


def digest(daemon, world=1):
    """Waits for one that reaches the world's last tick."""
    def current():
        found = daemon.get(f"/worlds/{world}/digest")
        assert found["status"] != "failed", found
        return found["status"] == "ready" and not found["stale"] and found
    return wait_until(current)


def notes(db):
    return sqlite(db, "SELECT world_id, tick, wall_ms FROM note_rows WHERE kind = 'digest'")


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """World 1 is an ambush with too little capacity, and the bugs follow."""
    folder = tmp_path_factory.mktemp("digest")
    ambush = fixture("ambush") | {"expect": []}
    ambush["capacity"]["default"] = 3
    (folder / "ambush.json").write_text(json.dumps(ambush))
    muster("run", folder / "ambush.json", "--db", folder / "all.db", "--ticks", AMBUSH_TICKS)
    for bug in BUGS:
        muster("run", FIXTURES / f"bugs/{bug}.json", "--db", folder / "all.db")
    return folder / "all.db"


@pytest.fixture(scope="module")
def served(recorded):
    with Daemon(shutil.copy(recorded, recorded.with_name("served.db"))) as daemon:
        yield daemon


@pytest.fixture
def copy(recorded, db):
    return shutil.copy(recorded, db)


@pytest.mark.parametrize("world", range(1, len(BUGS) + 2))
def test_a_digest_has_the_findings_and_counts_of_the_lists(served, world):
    made, rows = digest(served, world), served.rows("findings", world_id=world)
    assert rows or world == 1
    assert made["findings"]["worst"] == rows and made["findings"]["count"] == len(rows)
    for field in "kind", "severity":
        assert +Counter(made["findings"][f"by_{field}"]) == Counter(row[field] for row in rows)
    assert made["recording"]["whole"]

    assignments = served.rows("assignments", world_id=world, limit=10000)
    ends = [(row["end_tick"], "switches") for row in assignments
            if row["end_reason"] == "reassigned"]
    ends += [(row["end_tick"], row["result"])
             for row in served.rows("executions", world_id=world, limit=10000) if row["result"]]
    covered = []
    for bucket in made["trends"]["items"]:
        ticks = range(bucket["from"], bucket["to"] + 1)
        covered += ticks
        counted = Counter(what for tick, what in ends if tick in ticks)
        assert [bucket[what] for what in COUNTS] == [counted[what] for what in COUNTS]
        held = sum(max(0, min(ticks.stop if row["end_tick"] is None else row["end_tick"],
                              ticks.stop) - max(row["start_tick"], ticks.start))
                   for row in assignments)
        assert bucket["assignments"] == pytest.approx(held / len(ticks), abs=0.0051)
    assert covered == list(range(made["tick"] + 1))


@pytest.mark.parametrize("world, ticks", [(1, range(0, AMBUSH_TICKS, 67)), (1, [600, 601, 602]),
                                          (3, [0, 150]), (5, range(0, 100, 11))])
def test_idle_units_are_those_of_the_state(served, world, ticks):
    each = served.get(f"/worlds/{world}/trends", buckets=2000)["items"]
    for tick in ticks:
        state, pooled = served.get(f"/worlds/{world}/state", tick=tick, omit="cover"), set()
        for session in (row["id"] for row in state["sessions"] if row["status"] == "running"):
            for last in served.get("/evaluations", session_id=session, to=tick, order="desc",
                                   result="completed", limit=1)["items"]:
                pooled.update(
                    served.get(f"/sessions/{session}/evaluations/{last['tick']}")["units"])
        assert each[tick]["idle_units"] == sum(
            actor["id"] in pooled and not actor["current"] and "State.Dead" not in actor["tags"]
            for actor in state["actors"])
        alone = served.get(f"/worlds/{world}/trends", **{"from": tick, "to": tick})
        assert alone["items"] == [each[tick]]
    assert world == 5 or any(row["idle_units"] for row in each)


def test_trends_as_csv_and_their_refusals(served):
    trends = digest(served)["trends"]
    assert served.get("/worlds/1/trends") == trends == served.get("/worlds/1/trends", to=10**9)
    text = served.raw("GET", "/api/v1/worlds/1/trends?format=CSV").content.decode()
    assert [(int(row["to"]), float(row["assignments"])) for row in csv.DictReader(io.StringIO(text))
            ] == [(row["to"], row["assignments"]) for row in trends["items"]]
    assert len(served.get("/worlds/1/trends", buckets=1)["items"]) == 1
    for bad in {"buckets": 0}, {"buckets": 2001}, {"from": 5, "to": 4}, {"format": "xml"}:
        served.get("/worlds/1/trends", 400, **bad)
    served.get("/worlds/1/trends", 404, **{"from": AMBUSH_TICKS + 1})
    served.get("/worlds/99/trends", 404)


def test_clips_and_forks_are_whole(copy, tmp_path):
    muster("clip", "--db", copy, "--world", 1, "--from", 700, "-o", tmp_path / "a.clip")
    clip = muster_json("import", tmp_path / "a.clip", "--db", copy)
    with Daemon(copy) as daemon:
        forks = [daemon.post("/worlds/1/fork", {"tick": tick, "ops": []}, 201)
                 for tick in (1200, 1250)]
        for world in clip, *forks:
            made = digest(daemon, world["id"])
            assert made["recording"]["whole"], made["recording"]
            assert made["recording"]["cut_ticks"] == made["trends"]["from"] == world["first_tick"]
        daemon.get(f"/worlds/{clip['id']}/trends", 410, to=5)


def test_a_damaged_recording_is_not_whole(copy):
    sqlite(copy, """DELETE FROM checkpoint_blobs WHERE world_id = 1 AND tick = 600;
                    DELETE FROM tick_rows WHERE world_id = 2 AND tick IN (7, 8)""")
    with Daemon(copy) as daemon:
        found = [digest(daemon, world)["recording"] for world in (1, 2)]
        assert [(row["whole"], row["missing_checkpoints"], row["missing_ticks"])
                for row in found] == [(False, 1, 0), (False, 0, 2)]
        assert b"Not whole" in daemon.raw("GET", "/worlds/2").content


def test_it_outlives_a_restart_but_not_a_new_version_or_its_world(copy):
    with Daemon(copy) as daemon:
        first = digest(daemon, 2)
    kept = notes(copy)
    with Daemon(copy) as daemon:
        assert daemon.get("/worlds/2/digest") == first and notes(copy) == kept
        sqlite(copy, """UPDATE note_rows
                        SET note = json_set(note, '$.version', '0', '$.findings', 0)""")
        assert digest(daemon, 2) == first
        daemon.get("/worlds/1/digest")
        for world in 1, 2:
            daemon.call("DELETE", f"/worlds/{world}", status=204)
            daemon.get(f"/worlds/{world}/digest", 404)
    assert sqlite(copy, "SELECT * FROM note_rows") == []


def test_a_live_world_is_refreshed(daemon):
    world = daemon.create(fixture("minimal"))
    assert digest(daemon)["tick"] == 0
    daemon.post(f"/worlds/{world}/ticks", [{"ops": [op("bookmark", text=f"n{i}")]}
                                           for i in range(205)])
    made = digest(daemon)
    assert made["tick"] == made["bookmarks"]["count"] == 205
    assert [(row["tick"], row["text"]) for row in made["bookmarks"]["items"]] == [
        (i + 1, f"n{i}") for i in range(200)]
    daemon.post(f"/worlds/{world}/ticks", {"tick": 999}, 409)
    recording = digest(daemon)["recording"]
    assert recording["refused_ticks"] == 1 and recording["last_refusal"]["tick"] == 206
    daemon.post(f"/worlds/{world}/run", {})
    wait_until(lambda: daemon.get("/worlds/1/digest")["tick"] > 205)


def test_a_failure_is_shown_and_not_tried_again(copy, tmp_path):
    sqlite(copy, """UPDATE scenario_blobs SET codec = 'none such' WHERE world_id = 6;
                    DELETE FROM inspection_rows WHERE world_id = 6""")
    with open(tmp_path / "log", "w") as log, Daemon(copy, stderr=log) as daemon:
        wait_until(lambda: daemon.get("/worlds/6/digest")["status"] != "pending")
        failure = daemon.get("/worlds/6/digest")["error"]
        assert failure["code"] == "damaged"
        for path in "/worlds/6", "/worlds/6/findings":
            page = daemon.raw("GET", path).content
            assert b"<code>damaged</code>" in page and b"http-equiv" not in page
        assert digest(daemon, 2)["findings"]["count"]
        wait_until(lambda: "can't be stored" in (tmp_path / "log").read_text())
    assert (tmp_path / "log").read_text().count("can't be stored") == 1


def test_rows_whose_words_have_gone_end_no_process(db):
    """A slow read sees that while its world is being deleted."""
    muster("run", FIXTURES / "squad.json", "--db", db)
    sqlite(db, "DELETE FROM word_rows")
    with Daemon(db) as daemon:
        for path in ("worlds/1/trends", "findings?world_id=1"):
            assert daemon.raw("GET", f"/api/v1/{path}").status in (200, 500)
        assert daemon.get("/worlds/1")["id"] == 1
