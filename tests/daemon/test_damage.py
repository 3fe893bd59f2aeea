"""Whichever byte of a stored blob goes bad, the answer is the true one or says `damaged`."""
import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

import playtest
import siege
from harness import Daemon, muster, sqlite
from playtest import assert_same, play

SHARE = int(os.environ.get("SHARE", 0))  # percent of each blob's bytes, as `./dev crash` sets it

# Each kind of blob: its table and column, one of its rows, and a path that reads that row.
BLOBS = {
    "scenario": ("scenario_blobs", "data", "true", "/worlds/1/scenario"),
    "packed journal": ("journal_blobs", "data", "tick = 0", "/worlds/1/ticks/12"),
    "latest journal": ("journal_blobs", "data", "tick = 72", "/worlds/1/ticks/72"),
    "checkpoint": ("checkpoint_blobs", "data", "tick = 60", "/worlds/1/replay"),
    "pairs": ("pair_chunks", "data", "tick = 0", "/candidates?world_id=1&to=10"),
    "positions": ("track_chunks", "data", "tick = 0", "/worlds/1/state?tick=9&omit=cover"),
    "plan": ("setup_rows", "setup", "tick = 0", "/sessions/1"),
    "definition": ("definition_rows", "data", "tick = 0 AND seq = 0", "/worlds/1/definitions"),
    "sector": ("sector_rows", "data", "tick = 0 AND number = 1", "/worlds/1/level?tick=0"),
    "cover": ("cover_rows", "data", "tick = 0 AND number = 1", "/worlds/1/level?tick=0"),
    "query points": ("run_detail_rows", "data", "seq = 1", "/worlds/1/query_runs/1"),
}


@pytest.fixture(scope="module")
def victim(tmp_path_factory):
    """A daemon with the siege, which has a checkpoint half way and is live after it."""
    db = tmp_path_factory.mktemp("damage") / "victim.db"
    with Daemon(db) as daemon:
        play(daemon, daemon.create(siege.scenario()), siege.ticks()[:siege.HALF])
    with Daemon(db, stderr=subprocess.DEVNULL) as daemon:
        play(daemon, 1, siege.ticks()[siege.HALF:75])
        daemon.get("/worlds/1")
        yield daemon


def read(daemon, path):
    """The answer, or None if it says that the record is damaged."""
    request = ("POST", '{"from": 61, "to": 61}') if path.endswith("replay") else ("GET", None)
    response = daemon.raw(request[0], "/api/v1" + path, request[1])
    answer = json.loads(response.content)
    if response.status == 500 and answer["code"] == "damaged":
        return None
    assert response.status == 200, answer
    return None if (answer.get("divergence") or {}).get("field") == "damage" else answer


def test_every_table_with_a_blob_is_tried(victim):
    tables = sqlite(victim.db, "SELECT s.name FROM sqlite_schema s, pragma_table_info(s.name) c "
                               "WHERE s.type = 'table' AND c.type = 'BLOB'")
    assert {row["name"] for row in tables} == {table for table, *_ in BLOBS.values()} | {
        "inspection_rows", "tape_rows", "summary_rows"}  # which are tried with their own features


@pytest.mark.parametrize("kind", BLOBS)
def test_a_flipped_bit_is_never_misread(victim, kind):
    table, column, where, path = BLOBS[kind]
    dice, truth, reported = random.Random(kind), read(victim, path), 0
    assert truth
    with closing(sqlite3.connect(victim.db, isolation_level=None, timeout=60)) as store:
        store.execute("PRAGMA synchronous = OFF")
        [(sound,)] = store.execute(f"SELECT {column} FROM {table} WHERE {where}")
        update = f"UPDATE {table} SET {column} = ? WHERE {where}"
        places = range(len(sound))
        try:
            count = max(12, len(places) * SHARE // 100)
            for place in [*places[:6], *dice.sample(places, count), -1]:
                damaged = bytearray(sound)
                damaged[place] ^= 1 << dice.randrange(8)
                store.execute(update, [damaged])
                answer = read(victim, path)
                assert answer in (None, truth), f"byte {place} was misread"
                reported += answer is None
        finally:
            store.execute(update, [sound])
    print(f"{kind}: {len(sound)} bytes, {reported} flips reported")
    assert reported


def flip(db, table, where):
    with closing(sqlite3.connect(db, isolation_level=None, timeout=60)) as store:
        [(data,)] = store.execute(f"SELECT data FROM {table} WHERE {where}")
        damaged = bytearray(data)
        damaged[len(data) // 2] ^= 0xff
        store.execute(f"UPDATE {table} SET data = ? WHERE {where}", [damaged])


def test_a_checkpoint_does_not_pass_a_damaged_entry_off_as_sound(db):
    with Daemon(db) as daemon:
        world = daemon.create(playtest.scenario())
        replies = [daemon.tick(world, {"op": "bookmark", "text": "x" * 200}) for _ in range(3)]
        daemon.get("/worlds/1")  # which moves them into the journal
        with closing(sqlite3.connect(db, isolation_level=None, timeout=60)) as store:
            store.execute("UPDATE journal_blobs SET data = CAST(replace(data, 'xxxx', 'yyyy') "
                          "AS BLOB) WHERE tick = 2")
    with Daemon(db) as daemon:
        assert daemon.get("/worlds/1/ticks/2", status=500)["code"] == "damaged"
        assert [daemon.get(f"/worlds/1/ticks/{tick}")["hash"] for tick in (1, 3)] == [
            replies[0]["hash"], replies[2]["hash"]]
        assert daemon.tick(world)["tick"] == 4


def test_a_world_whose_unrecorded_journal_is_damaged_stops_alone(db):
    with Daemon(db) as daemon:
        play(daemon, daemon.create(playtest.scenario()), playtest.ticks(9))
        daemon.stop(signal.SIGKILL)
    flip(db, "journal_blobs", "tick = 5")
    with Daemon(db) as daemon:
        assert "tick 5 is damaged" in daemon.post("/worlds/1/ticks", {}, 500)["detail"]
        row = daemon.get("/worlds/1")
        assert (row["set_aside"], row["tick"]) == ("damaged", 9) and row["recorded_tick"] >= 4
        assert row.get("behind", False) == (row["recorded_tick"] < 9)
        assert daemon.get("/health")["problems"][0]["code"] == "worlds_set_aside"
        assert daemon.tick(daemon.create(playtest.scenario()))["tick"] == 1
    sqlite(db, "UPDATE world_rows SET recorded_tick = 4 WHERE id = 1")
    clip = ["clip", "--db", db, "--world", 1, "-o", db.with_suffix(".clip")]
    assert "only through tick 4" in muster(*clip, status=3).stderr
    muster(*clip, "--to", 4)
    assert "set aside" in muster("findings", "--db", db).stderr


@pytest.mark.parametrize("damaged", [[90], [90, 60]], ids=["the last", "every one"])
def test_a_world_carries_on_from_before_a_damaged_checkpoint(db, besieged, damaged):
    for first, last in ((0, 60), (60, 90)):
        with Daemon(db) as daemon:
            play(daemon, 1 if first else daemon.create(siege.scenario()), siege.ticks()[first:last])
    sound = shutil.copy(db, db.with_name("sound.db"))
    for tick in damaged:
        flip(db, "checkpoint_blobs", f"tick = {tick}")
    with Daemon(db, stderr=subprocess.PIPE) as daemon, Daemon(sound) as other:
        assert_same(play(daemon, 1, siege.ticks()[90:]), besieged.replies[91:])
        play(other, 1, siege.ticks()[90:])
        assert_same(playtest.history(daemon, 1), playtest.history(other, 1))
        assert daemon.post("/worlds/1/replay")["divergence"].items() >= {
            "tick": min(damaged), "field": "damage"}.items()
        fork = daemon.post("/worlds/1/fork", {"tick": 95}, 201)
        assert fork["hash"] == besieged.replies[-1]["hash"]
    with daemon.process.stderr as log:
        assert "the checkpoint of tick 90 is damaged" in log.read()


def test_a_fork_has_nothing_before_its_first_checkpoint_to_carry_on_from(siege_copy):
    with Daemon(siege_copy) as daemon:
        fork = daemon.post("/worlds/1/fork", {"tick": 100}, 201)["id"]
    for tick in (99, 120):
        flip(siege_copy, "checkpoint_blobs", f"world_id = {fork} AND tick = {tick}")
    with Daemon(siege_copy) as daemon:
        refusal = daemon.post(f"/worlds/{fork}/ticks", {}, 500)
        assert refusal["code"] == "damaged" and "checkpoint of tick 99" in refusal["detail"]
