"""A full disk refuses changes whole, lets reading go on, and needs no restart once there is room.

A limit on the size of files stands for it. test_recovery.py has the plain ticks and the clock."""
import json
import resource
import signal
import subprocess

import pytest

import playtest
from harness import Daemon, muster, sqlite, wait_until
from playtest import assert_replays, assert_same, history, play

TICKS = playtest.ticks()
HARD_LIMIT = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
PAGES = ["/", "/worlds/1", "/worlds/1/state", "/sessions/1", "/sessions/1/evaluations/0"]


def log_size(db):
    return db.with_name(db.name + "-wal").stat().st_size


def leave_room(daemon, room):
    size = HARD_LIMIT if room is None else log_size(daemon.db) + room
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (size, HARD_LIMIT))


def start_full(db):
    """A daemon that has no room from its first moment."""
    limits = (log_size(db), HARD_LIMIT)
    return Daemon(db, stderr=subprocess.DEVNULL,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limits))


def assert_only_world_1_is_left(daemon):
    assert [row["id"] for row in daemon.rows("worlds")] == [1]
    wait_until(lambda: not sqlite(daemon.db, "SELECT 1 FROM tick_rows WHERE world_id > 1 UNION "
                                             "SELECT 1 FROM removal_rows"))


def test_a_restart_on_a_full_disk_serves_what_is_recorded(db, reference):
    with Daemon(db) as daemon:
        play(daemon, daemon.create(playtest.scenario()), TICKS[:30])
        seen = daemon.get("/worlds/1/state")
        play(daemon, 1, TICKS[30:60])
        daemon.stop(signal.SIGKILL)
    with start_full(db) as daemon:
        assert daemon.get("/worlds/1")["tick"] == 60
        assert daemon.get("/worlds/1/state", tick=30).items() >= seen.items()
        assert daemon.get("/worlds/1/ticks/60")["hash"] == reference.hashes[60]
        assert [daemon.raw("GET", page).status for page in PAGES] == [200] * len(PAGES)
        assert daemon.post("/worlds/1/ticks", TICKS[60], 507)["code"] == "out_of_space"
        leave_room(daemon, None)
        assert_same(play(daemon, 1, TICKS[60:]), reference.replies[60:])
        assert_same(history(daemon, 1), reference.history)
        assert_replays(daemon, 1)


def test_a_restart_on_a_full_disk_removes_a_half_made_fork_once_it_can(daemon, db):
    play(daemon, daemon.create(playtest.scenario()), TICKS[:30])
    daemon.post("/worlds/1/fork", {}, 201)
    sqlite(db, "UPDATE world_rows SET forking = 1 WHERE id = 2")  # as a crash leaves it
    daemon.stop(signal.SIGKILL)
    with start_full(db) as again:
        assert again.get("/worlds/1/state")["tick"] == 30
        leave_room(again, None)
        assert_only_world_1_is_left(again)


def test_an_array_that_is_refused_past_a_checkpoint_says_how_far_it_came(daemon, reference):
    play(daemon, daemon.create(playtest.scenario()), TICKS[:598])
    daemon.get("/worlds/1")
    leave_room(daemon, 60_000)
    long = [{"ops": [{"op": "bookmark", "text": "x" * 200}]}] * 500
    assert daemon.post("/worlds/1/ticks", TICKS[598:600] + long, 507)["next_tick"] == 601
    leave_room(daemon, None)
    assert_same(play(daemon, 1, TICKS[598:]), reference.replies[598:])


def test_pages_replays_and_clips_go_on(daemon):
    play(daemon, daemon.create(playtest.scenario()), TICKS[:30])
    daemon.get("/worlds/1")
    play(daemon, 1, TICKS[30:60])
    leave_room(daemon, 0)
    daemon.post("/worlds/1/ticks", TICKS[60], 507)
    assert [daemon.raw("GET", page).status for page in PAGES] == [200] * len(PAGES)
    assert daemon.post("/worlds/1/replay")["verdict"] == "identical"
    assert daemon.raw("GET", "/api/v1/worlds/1/clip").status == 200
    leave_room(daemon, None)


@pytest.mark.parametrize("room", [0, 300_000])
def test_an_import_that_does_not_fit_leaves_nothing(daemon, reference, tmp_path, room):
    clip = tmp_path / "whole.clip"
    muster("clip", "--db", reference.db, "--world", 1, "-o", clip)
    daemon.create(playtest.scenario())
    for body in TICKS[:100]:  # so that the limit is above the size of the unpacked clip
        play(daemon, 1, body)
    daemon.get("/worlds/1")
    leave_room(daemon, room)
    assert daemon.raw("POST", "/api/v1/clips", clip.read_bytes()).status == 507
    assert [row["id"] for row in daemon.rows("worlds")] == [1]
    leave_room(daemon, None)
    assert_only_world_1_is_left(daemon)
    assert_replays(daemon, json.loads(
        daemon.raw("POST", "/api/v1/clips", clip.read_bytes()).content)["id"])
