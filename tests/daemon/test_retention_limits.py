"""`--max-size` and `--keep`: what they take, in what order, and what they never take."""
import json
import random
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

import playtest
from harness import FIXTURES, Daemon, fixture, muster, muster_json, sqlite, wait_until
from test_retention import assert_replays, first_tick, import_clip, table_counts

MIB = 1 << 20
HOUR_MS = 3600 * 1000


def noise(dice, ticks):
    """Ticks that each leave about 1 KB in the store, as they hardly compress."""
    return [{"ops": [{"op": "bookmark", "text": dice.randbytes(200).hex()}]} for _ in range(ticks)]


def size(db):
    return sqlite(db, "SELECT (page_count - freelist_count) * page_size AS n "
                      "FROM pragma_page_count, pragma_freelist_count, pragma_page_size")[0]["n"]


def has(daemon, world):
    return daemon.raw("GET", f"/api/v1/worlds/{world}").status == 200


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    """Worlds of 1300 ticks, played in this order: pinned, finished, live, finished."""
    db = tmp_path_factory.mktemp("farm") / "farm.db"
    with Daemon(db) as daemon:
        for world in (1, 2, 3, 4):
            playtest.play(daemon, daemon.create({"muster": 1}), noise(random.Random(world), 1300))
            if world != 3:
                daemon.post(f"/worlds/{world}/finish")
        daemon.call("PATCH", "/worlds/1", {"pinned": True})
    return db


@pytest.fixture
def store(farm, db):
    return shutil.copy(farm, db)


@pytest.fixture
def log(tmp_path):
    with open(tmp_path / "log", "a") as file:
        file.text = (tmp_path / "log").read_text
        yield file


def test_nothing_goes_by_default_or_within_the_limits(store):
    sqlite(store, f"UPDATE tick_rows SET wall_ms = wall_ms - {1000 * HOUR_MS}")
    for limits in ([], ["--max-size", "0.5GB", "--keep", "6w"]):
        assert muster("run", FIXTURES / "minimal.json", "--db", store, *limits).stderr == ""
    assert sqlite(store, "SELECT first_tick FROM worlds") == [{"first_tick": 0}] * 6


def test_size_takes_the_oldest_first_and_no_more(store, log):
    """World 2 and the first piece of world 3 bring it within nine tenths of the limit."""
    each = sqlite(store, "SELECT bytes FROM size_rows WHERE world_id = 2")[0]["bytes"]
    limit = int((size(store) - 1.2 * each) / 0.9)
    with Daemon(store, "--max-size", f"{limit}B", stderr=log) as daemon:
        wait_until(lambda: store.stat().st_size <= 0.9 * limit)
        assert [(row["id"], row["first_tick"], row["pruned_by"]) for row in daemon.rows("worlds")
                ] == [(1, 0, None), (3, 601, "max_size"), (4, 0, None)]
        for path in ("/worlds/2?", "/events?world_id=2"):
            assert "removed by --max-size" in daemon.call("GET", path, status=410)["detail"]
        assert_replays(daemon, 3)
        assert_replays(daemon, 3, **{"from": 1201})
    assert re.findall(r"info: (world .*)", log.text()) == [
        "world 2: ticks 0 to 600 were pruned, by --max-size",
        "world 2: ticks 601 to 1200 were pruned, by --max-size",
        "world 2 was removed, by --max-size",
        "world 3: ticks 0 to 600 were pruned, by --max-size"]
    assert {table for table, rows in table_counts(store, 2).items() if rows} == {"cut_rows"}


def test_the_file_shrinks_once_a_reader_that_was_in_the_way_has_gone(store):
    before = store.stat().st_size
    with Daemon(store) as daemon:
        with closing(sqlite3.connect(store, isolation_level=None)) as other:
            other.execute("BEGIN")
            other.execute("SELECT count(*) FROM worlds").fetchall()
            daemon.call("DELETE", "/worlds/2", status=204)
            assert store.stat().st_size >= before
        wait_until(lambda: store.stat().st_size < 0.9 * before)


def test_pinned_history_past_the_limit_is_said_once_and_ticks_go_on(store, log):
    with Daemon(store, "--max-size", "1MiB", stderr=log) as daemon:
        daemon.post("/worlds/3/run", {"speed": 0.001})
        wait_until(lambda: "all that is left is pinned" in log.text())
        assert [(row["id"], row["first_tick"]) for row in daemon.rows("worlds")] == [
            (1, 0), (3, 1201)]
        playtest.play(daemon, 3, [{}] * 600)
        wait_until(lambda: first_tick(daemon, 3) == 1801)
        assert_replays(daemon, 3)
        assert_replays(daemon, 1)
    assert log.text().count("all that is left is pinned") == 1


def test_the_file_comes_back_to_the_limit_as_a_writer_goes_on(db, log):
    dice = random.Random(1)
    with Daemon(db, "--max-size", "3M", stderr=log) as daemon:
        daemon.create({"muster": 1})
        for _ in range(8):
            playtest.play(daemon, 1, noise(dice, 600))
        daemon.get("/worlds/1")
        wait_until(lambda: size(db) <= 0.9 * 3 * MIB)
        assert 0 < first_tick(daemon) < 7 * 600
        assert_replays(daemon)
    assert 1.5 * MIB < db.stat().st_size <= 3 * MIB


def test_age_takes_only_what_is_older(store, log):
    with Daemon(store) as daemon:
        sqlite(store, f"UPDATE tick_rows SET wall_ms = wall_ms - {37 * HOUR_MS} "
                      "WHERE world_id < 4 OR tick < 1100")
        old_clip = import_clip(daemon, "/worlds/2/clip")
    with Daemon(store, "--keep", "36h", stderr=log) as daemon:
        daemon.post("/worlds/3/run", {"speed": 0.001})
        wait_until(lambda: first_tick(daemon, 4))
        assert [(row["id"], row["first_tick"], row["pruned_by"]) for row in daemon.rows("worlds")
                ] == [(1, 0, None), (3, 1201, "keep"), (4, 601, "keep"), (old_clip, 0, None)]
        assert daemon.tick(3)["tick"] == 1301
        daemon.call("PATCH", "/worlds/1", {"pinned": False})
        wait_until(lambda: not has(daemon, 1))
        assert first_tick(daemon, 4) == 601 and has(daemon, old_clip)
    assert "world 2 was removed, by --keep" in log.text()


def test_run_keeps_its_own_world_and_all_of_one_with_expectations(store):
    limit = ["--db", store, "--max-size", "1M", "--ticks", 700]
    assert muster_json("run", FIXTURES / "minimal.json", *limit)["first_tick"] == 601
    expecting = fixture("minimal") | {"expect": [
        {"name": "it began", "count": "events", "where": {"tick": 0}, "min": 1}]}
    assert muster_json("run", "-", *limit, input=json.dumps(expecting))["first_tick"] == 0
    assert sqlite(store, "SELECT id FROM worlds") == [{"id": 1}, {"id": 6}]


@pytest.mark.parametrize("flag, value", [
    *[("--max-size", each) for each in ("20", "0G", "-1G", "1e3M", "5K", "G", "9" * 30 + "T")],
    *[("--keep", each) for each in ("14", "0d", "6M", "1.d", "2 days")]])
def test_a_limit_that_is_unclear_is_refused(db, flag, value):
    assert f"{flag}: expected" in muster("serve", "--db", db, "--listen", "127.0.0.1:0",
                                         f"{flag}={value}", status=2).stderr
    assert not db.exists()
