"""Large reads and requests take a small multiple of their bytes, and say what small ones do. Loaded
worlds have a limit together."""
import csv
import io
import json
import os
import re
import shutil
import time

import pytest

import large
from harness import Daemon, await_inspection, fixture, sqlite, wait_until
from strain import MIB, memory, sanitized

ACTORS = 8000
LAST = f"a{ACTORS - 1}"
measured = pytest.mark.skipif(sanitized(), reason="a sanitizer's memory would swamp the figure")


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    db = tmp_path_factory.mktemp("large") / "large.db"
    with Daemon(db) as daemon:
        large.record(daemon, ACTORS, 128)
        daemon.get("/worlds")
        await_inspection(db)  # or it would be measured along with each read
    return db


@pytest.fixture(scope="module")
def reader(recorded):
    with Daemon(shutil.copy(recorded, recorded.with_name("read.db"))) as daemon:
        yield daemon


@measured
@pytest.mark.parametrize("path", large.reads(ACTORS))
def test_a_read_takes_its_reply_and_a_little_for_each_actor(recorded, path):
    with Daemon(recorded) as daemon:
        response, rise = large.rise(daemon, "GET", path)
    assert response.status == 200
    batches = 3 if "why" in path or "sessions/3" in path else "evaluations" in path
    assert rise < 2 * len(response.content) + (1500 + 400 * batches) * ACTORS + 6 * MIB


def test_late_rows_are_as_whole_as_early_ones(reader):
    state = reader.get("/worlds/1/state", tick=1)
    given = large.army(ACTORS)["actors"]
    assert [(each["id"], each["position"][:2]) for each in state["actors"]] == [
        (each["id"], each["position"]) for each in given]
    assert state["actors"][-1]["current"]["command"] == "go"
    assert state["sessions"][0]["assignment_count"] == ACTORS
    table = reader.raw("GET", "/api/v1/worlds/1/state?tick=1&part=actors&format=csv").content
    assert [json.loads(row["current"]) for row in csv.DictReader(io.StringIO(table.decode()))] == [
        each["current"] for each in state["actors"]]
    track = reader.get("/worlds/1/frames", **{"from": 1, "to": 1})["tracks"][-1]
    assert (track["id"], track["x"]) == (LAST, [round(given[-1]["position"][0] * 1000)])


def test_why_reaches_a_target_at_the_end_of_a_pool(reader):
    answer = reader.get("/worlds/1/why", tick=2, unit="h2", target=LAST)
    assert answer["pair"]["target"] == LAST


@pytest.mark.parametrize("start, first", [(4321, 4321), (10 ** 6, ACTORS - 100)])
def test_a_page_of_a_state_has_its_own_rows(reader, start, first):
    page = reader.raw("GET", f"/worlds/1/state?tick=1&actors={start}").content.decode()
    assert re.findall(r"/map\?tick=\d+&amp;unit=a(\d+)", page) == [
        str(number) for number in range(first, first + 100)]


def test_a_tick_of_very_many_events_is_streamed_whole(reader):
    count = len(reader.get("/worlds/1/ticks/1")["events"])
    stream = reader.raw("GET", "/api/v1/worlds/1/stream?from=1").content
    assert count > 2 * ACTORS
    assert re.findall(rb"^id: 1-(\d+)$", stream, re.M) == [b"%d" % seq for seq in range(count)]


def test_a_long_reply_needs_no_temporary_file(reader, recorded, db):
    with Daemon(shutil.copy(recorded, db), env=os.environ | {"TMPDIR": f"{db}.none"}) as daemon:
        assert daemon.get("/worlds/1/ticks/1") == reader.get("/worlds/1/ticks/1")


def test_too_many_holders_to_list(daemon):
    """Every place is in one bucket, and lists all who hold it."""
    count, everyone = 2001, {"type": "squad", "squad": "all"}
    spots = [{"location": [n % 50 / 1000, n // 50 / 1000]} for n in range(count)]
    daemon.create(large.army(count))
    daemon.tick(1, large.session("all", everyone, {"type": "targets", "items": spots[:1]}, "Go"))
    daemon.tick(1, {"op": "spawn", "id": "late", "archetype": "u"}, large.session(
        "one", {"type": "actors", "ids": ["late"]}, {"type": "targets", "items": spots}, "Go"))
    assert daemon.get("/sessions/2/evaluations/2", 413)["code"] == "too_many_holders"
    assert len(daemon.get("/sessions/2/evaluations/2", part="targets")["items"]) == count
    assert daemon.raw("GET", "/sessions/2/evaluations/2").status == 200


REQUESTS = large.requests(1_500_000)
PLAYED = {"one tick of moves": 8, "one tick of small ops": 24}  # the engine holds a tick whole


@measured
@pytest.mark.parametrize("name", [name for name in REQUESTS if name != "a scenario"])
def test_a_request_takes_a_multiple_of_its_bytes(daemon, name):
    method, path, body, status = REQUESTS[name]
    daemon.create(large.army(200))
    response, rise = large.rise(daemon, method, path, body)
    assert response.status == status
    assert rise < PLAYED.get(name, 5) * len(body) + 6 * MIB


def test_a_long_array_is_checked_whole_and_can_be_sent_again(daemon):
    daemon.create(large.army(200))
    ticks = [{"tick": n + 1, "ops": [op]} for n, op in enumerate(large.moves(200, 60))]
    problem = daemon.post("/worlds/1/ticks", [*ticks, {"ops": [{"op": "mvoe"}]}], 400)
    assert (problem["code"], problem["pointer"]) == ("unknown_value", "/60/ops/0/op")
    assert daemon.get("/worlds/1")["tick"] == 0
    replies = daemon.post("/worlds/1/ticks", ticks[:50])
    for tick in ticks:
        tick["ops"][0]["positions"] = dict(reversed(tick["ops"][0]["positions"].items()))
    again = daemon.post("/worlds/1/ticks", [*ticks, ticks[0]])
    assert again[:50] == replies and again[-1] == replies[0] and again[-2]["tick"] == 60


def test_a_job_keeps_a_long_request(daemon):
    daemon.create(large.army(200))
    daemon.tick(1)
    patch = {"tick": 1, "ops": large.moves(200, 60)}
    started = daemon.raw("POST", "/api/v1/worlds/1/fork", large.text(patch),
                         {"Prefer": "respond-async"})
    assert json.loads(started.content)["request"] == patch
    wait_until(lambda: daemon.get("/jobs/1")["status"] != "running")
    assert daemon.get("/jobs/1")["request"] == patch
    assert daemon.get("/worlds/2/state")["actors"][7]["position"][:2] == (
        patch["ops"][-1]["positions"]["a7"])


@measured
def test_a_small_world_takes_little(daemon):
    def play_one():
        world = daemon.create(fixture("minimal"))
        daemon.post(f"/worlds/{world}/ticks", [{}] * 100)
        daemon.get(f"/worlds/{world}")

    play_one()
    before = memory(daemon, "VmData")
    for _ in range(100):
        play_one()
    assert memory(daemon, "VmData") - before < 100 * (100 << 10) + 4 * MIB


def loaded(daemon):
    metrics = daemon.raw("GET", "/metrics").content
    return int(re.search(rb"\nmuster_worlds_loaded (\d+)", metrics)[1])


def test_over_the_limit_idle_worlds_leave_and_games_stay(db):
    with Daemon(db, "--world-memory", "1") as daemon:
        games = [daemon.create(large.army(50)) for _ in range(30)]
        idle = [daemon.create(large.army(50)) for _ in range(5)]

        def only_games_are_loaded():
            for game in games:
                daemon.tick(game)
            time.sleep(0.1)
            return loaded(daemon) == len(games)

        wait_until(only_games_are_loaded, 30)
        left = sqlite(db, "SELECT DISTINCT world_id FROM checkpoint_blobs ORDER BY 1")
        assert [row["world_id"] for row in left] == idle  # leaving makes a checkpoint
        assert daemon.tick(idle[0])["tick"] == 1


@measured
def test_a_huge_tick_is_not_paid_for_ever(daemon):
    daemon.create(large.army(200))
    before = memory(daemon, "VmRSS")
    daemon.tick(1, *large.moves(200, 2500))
    assert memory(daemon) > before + 30 * MIB

    def has_shrunk():
        daemon.tick(1)
        time.sleep(0.1)
        return memory(daemon, "VmRSS") < before + 15 * MIB

    wait_until(has_shrunk, 30)
    assert daemon.post("/worlds/1/replay", {})["verdict"] == "identical"
