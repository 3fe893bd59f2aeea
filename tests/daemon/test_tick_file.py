"""The `-ticks` file gives back every acknowledged tick, and never a wrong one.

test_power_cuts.py has its syncs, and test_readers.py the commands that read it."""
import json
import resource
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

import playtest
from harness import Daemon, acknowledged, fixture, muster, muster_json, sqlite, wait_until
from playtest import assert_replays, assert_same, history, play

TICKS = playtest.ticks()
UUID = "0b1f6c52-7d0e-4c57-9a3e-2f6f4d1c8a90"
SECTOR, FILE_BYTES = 512, 8 << 20


def file_of(db):
    return Path(f"{db}-ticks")


def last_ticks(db):
    return [row["tick"] for row in acknowledged(db, "SELECT tick FROM world_rows ORDER BY id")]


@contextmanager
def writer_shut_out(db):
    with closing(sqlite3.connect(db, timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


def crash_after(db, bodies, **fields):
    """Leaves a store whose world 1 has tick 0 in SQLite, and the rest only in the file."""
    with Daemon(db) as daemon:
        daemon.create(playtest.scenario(**fields))
        with writer_shut_out(db):
            replies = [daemon.post("/worlds/1/ticks", body) for body in bodies]
            daemon.stop(signal.SIGKILL)
    assert sqlite(db, "SELECT tick FROM world_rows") == [{"tick": 0}]
    return replies


def assert_carries_on(db, tick):
    assert last_ticks(db) == [tick]
    with Daemon(db) as daemon:
        assert daemon.get("/worlds/1")["tick"] == tick
        assert not file_of(db).exists()
        assert daemon.tick(1)["tick"] == tick + 1
        assert_replays(daemon, 1)
    assert not file_of(db).exists()


def test_ticks_wait_for_no_writer_and_survive_a_kill(db, reference):
    assert_same(crash_after(db, TICKS[:20]), reference.replies[:20])
    assert muster_json("replay", "--db", db, "--world", 1)["hash"] == reference.hashes[20]
    with Daemon(db) as daemon:
        assert_same(play(daemon, 1, TICKS[20:]), reference.replies[20:])
        assert_same(history(daemon, 1), reference.history)


def test_a_program_that_reads_the_store_itself_soon_sees_them(daemon, db):
    play(daemon, daemon.create(playtest.scenario()), TICKS[:1])
    daemon.post("/worlds/1/ticks", TICKS[1])
    wait_until(lambda: sqlite(db, "SELECT tick, recorded_tick FROM worlds")
               == [{"tick": 2, "recorded_tick": 2}])


def test_it_is_found_beside_the_target_of_a_link(db, tmp_path):
    crash_after(db, TICKS[:3])
    (tmp_path / "link.db").symlink_to(db)
    assert_carries_on(tmp_path / "link.db", 3)


def starts_of_records(content):
    return [at for at in range(0, len(content), SECTOR) if content[at + 8:at + 12] == b"MTK1"]


@pytest.mark.parametrize("record, place", [(4, 0), (4, 13), (4, 40), (4, None), (2, 40)])
def test_a_torn_record_ends_its_world_before_it(db, record, place, capfd):
    crash_after(db, TICKS[:5])
    content = bytearray(file_of(db).read_bytes())
    start = starts_of_records(content)[record]
    if place is None:
        del content[start + 40:]
    else:
        content[start + place] ^= 0x10
    file_of(db).write_bytes(content)
    assert_carries_on(db, record)
    assert ("world 1 is without ticks 3 to 5" in capfd.readouterr().err) == (record == 2)


def test_a_journal_that_cannot_take_its_backlog_holds_up_no_other_world(db, tmp_path):
    with Daemon(db) as daemon:
        worlds = [daemon.create(playtest.scenario()) for _ in range(2)]
        with writer_shut_out(db):
            for world in worlds:
                daemon.tick(world)
            daemon.stop(signal.SIGKILL)
    sqlite(db, "INSERT INTO tick_rows VALUES (1, 1, 0, 0, 0, 0)")
    read = muster("sql", "--db", db, "--json", "SELECT tick FROM worlds ORDER BY id")
    assert [row["tick"] for row in json.loads(read.stdout)] == [0, 1]
    assert "world 1: its last ticks" in read.stderr
    assert "world 1: its last ticks" in muster("backup", "--db", db, "-o", tmp_path / "b").stderr
    with Daemon(db) as daemon:
        assert daemon.tick(2)["tick"] == 2 and daemon.create(playtest.scenario()) == 3
        assert daemon.post("/worlds/1/ticks", {}, 500)["code"] == "damaged"
        lacking = daemon.raw("GET", "/api/v1/worlds/1/ticks/1")
        assert (lacking.status, lacking.getheader("Muster-Behind")) == (404, "true")
        assert file_of(db).exists()
        daemon.call("DELETE", "/worlds/1", status=204)
        assert_replays(daemon, 2)
    assert not file_of(db).exists()


def test_another_world_is_read_while_a_backlog_waits_for_the_writer(daemon, db):
    worlds = [daemon.create(playtest.scenario()) for _ in range(2)]
    state = daemon.get(f"/worlds/{worlds[1]}/state")
    with writer_shut_out(db):
        daemon.tick(worlds[0])
        assert daemon.get(f"/worlds/{worlds[1]}/state") == state
        assert "muster_storage_failures_total 0" in daemon.raw("GET", "/metrics").content.decode()


@pytest.mark.parametrize("fields", [{}, {"uuid": UUID, "seed": 99}], ids=["uuid", "hash"])
def test_another_stores_file_adds_nothing(db, tmp_path, fields):
    crash_after(tmp_path / "other.db", TICKS[:5], uuid=UUID)
    with Daemon(db) as daemon:
        daemon.create(playtest.scenario(**fields))
    shutil.copy(file_of(tmp_path / "other.db"), file_of(db))
    assert_carries_on(db, 0)


@pytest.mark.parametrize("content", [b"", b"MTK1" * 5000], ids=["empty", "junk"])
def test_a_file_with_no_records_adds_nothing(copy, content):
    file_of(copy).write_bytes(content)
    assert_carries_on(copy, playtest.LAST_TICK)


def test_a_deleted_worlds_ticks_go_to_no_other(daemon, db):
    for ticks in 3, 0:
        world = daemon.create(fixture("minimal") | {"uuid": UUID})
        for _ in range(ticks):
            daemon.tick(world)
        if ticks:
            daemon.call("DELETE", f"/worlds/{world}", status=204)
    daemon.stop(signal.SIGKILL)
    with Daemon(db) as again:
        assert [row["tick"] for row in again.rows("worlds")] == [0]


def test_a_backup_is_not_put_beside_an_old_one(copy, tmp_path):
    file_of(tmp_path / "backup.db").write_bytes(b"old")
    assert "-ticks" in muster("backup", "--db", copy, "-o", tmp_path / "backup.db", status=2).stderr


def test_its_halves_are_used_again_only_once_sqlite_has_them(daemon, db):
    daemon.create(fixture("minimal"))
    for tick in range(1, 131):  # three times round
        assert daemon.post("/worlds/1/ticks", playtest.BULKY_TICK)["tick"] == tick
        if tick % 26 == 0:
            assert last_ticks(db) == [tick]
    assert FILE_BYTES / 2 < file_of(db).stat().st_size <= FILE_BYTES
    daemon.stop(signal.SIGKILL)
    assert_carries_on(db, 130)


def test_once_it_is_full_ticks_wait_for_the_writer(daemon, db):
    daemon.create(fixture("minimal"))
    played, body = 0, json.dumps(playtest.BULKY_TICK)
    with writer_shut_out(db):
        while daemon.raw("POST", "/api/v1/worlds/1/ticks", body).status == 200:
            played += 1
            assert played < 50
        daemon.stop(signal.SIGKILL)
    assert_carries_on(db, played)


def test_ticks_go_on_if_it_cannot_be_made(db):
    file_of(db).mkdir()
    with Daemon(db) as daemon:
        daemon.tick(daemon.create(fixture("minimal")))
        assert sqlite(db, "SELECT tick FROM world_rows") == [{"tick": 1}]


def test_a_restart_on_a_full_disk_keeps_them_and_says_that_reads_are_behind(db, reference):
    crash_after(db, TICKS[:20])
    unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    with closing(sqlite3.connect(db)) as other:  # which keeps the log's index, and fills the log
        other.execute("CREATE TABLE filler AS SELECT zeroblob(100000)")
        other.execute("DROP TABLE filler")
        limits = (Path(f"{db}-wal").stat().st_size, unlimited[1])
        for last_time in False, True:
            with Daemon(db, stderr=subprocess.DEVNULL, preexec_fn=lambda: resource.setrlimit(
                    resource.RLIMIT_FSIZE, limits)) as daemon:
                for path in "/worlds/1", "/worlds", "/events":
                    assert daemon.raw("GET", "/api/v1" + path).getheader("Muster-Behind")
                for body in TICKS[0], TICKS[20], {}:
                    assert daemon.post("/worlds/1/ticks", body, 507)["code"] == "out_of_space"
                daemon.get("/health", status=503)
                if last_time:
                    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, unlimited)
                    wait_until(lambda: daemon.get("/worlds/1")["recorded_tick"] == 20)
                    assert_same(play(daemon, 1, TICKS[20:]), reference.replies[20:])
                    assert_same(history(daemon, 1), reference.history)
