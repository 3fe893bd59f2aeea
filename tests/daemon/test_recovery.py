"""Whatever interrupts a world, its history ends up as an uninterrupted run's."""
import http.client
import json
import random
import resource
import select
import signal
import subprocess
import threading

import pytest

import playtest
from harness import Daemon, fixture, muster_json, sqlite, wait_until
from playtest import assert_replays, assert_same, history, play

TICKS = playtest.ticks()


def assert_ends_as_the_reference(daemon, reference, played):
    assert_same(play(daemon, 1, TICKS[played:]), reference.replies[played:])
    assert_same(history(daemon, 1), reference.history)
    assert_replays(daemon, 1)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_restarts_at_awkward_ticks(db, reference, how):
    """Tick 0, a world update, mid-epoch, and on each side of a checkpoint."""
    played = 0
    for stop in (0, 45, 333, 599, 600, 601, 640):
        with Daemon(db) as daemon:
            if not stop:
                daemon.create(playtest.scenario())
            row = daemon.get("/worlds/1")
            assert (row["tick"], row["recorded_tick"], row["hash"]) == (
                played, played, reference.hashes[played])
            assert_same(play(daemon, 1, TICKS[played:stop]), reference.replies[played:stop])
            played = stop
            assert daemon.stop(how) == (0 if how == signal.SIGTERM else -how)
    with Daemon(db) as daemon:
        assert_ends_as_the_reference(daemon, reference, played)


@pytest.mark.parametrize("seed", [1, 2])
def test_kills_at_random_moments_lose_no_acknowledged_tick(db, reference, seed):
    dice = random.Random(seed)
    with Daemon(db) as daemon:
        daemon.create(playtest.scenario())
    acknowledged = 0
    for fuse in [*sorted(dice.sample(range(590), 4)), 595, 610]:
        with Daemon(db) as daemon:
            row = daemon.get("/worlds/1")
            assert row["tick"] >= acknowledged and row["hash"] == reference.hashes[row["tick"]]
            killer = threading.Timer(dice.uniform(0, 0.01), daemon.process.kill)
            with pytest.raises((OSError, http.client.HTTPException)):
                while True:
                    if acknowledged >= fuse and killer.ident is None:
                        killer.start()
                    end = acknowledged + dice.choice([1, 1, 1, 7])
                    replies = play(daemon, 1, TICKS[acknowledged:end])
                    assert replies == reference.replies[acknowledged:end]
                    acknowledged += len(replies)
                    if dice.random() < 0.1:
                        daemon.get("/worlds/1/state")
            assert daemon.stop(signal.SIGKILL) == -signal.SIGKILL
    with Daemon(db) as daemon:
        assert_ends_as_the_reference(daemon, reference, acknowledged)
    assert sqlite(db, "PRAGMA integrity_check") == [{"integrity_check": "ok"}]


def limit_files(daemon, size):
    hard = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (size or hard, hard))


@pytest.mark.parametrize("played, room", [(100, 0), (100, 100_000), (597, 90_000)])
def test_a_full_disk_refuses_ticks_until_there_is_room(daemon, reference, played, room):
    play(daemon, daemon.create(playtest.scenario()), TICKS[:played])
    seen = daemon.get("/worlds/1/state")
    limit_files(daemon, daemon.db.with_name("test.db-wal").stat().st_size + room)
    for body in TICKS[played:]:
        response = daemon.raw("POST", "/api/v1/worlds/1/ticks", json.dumps(body))
        if response.status != 200:
            break
        played += 1
    assert response.status == 507
    assert daemon.post("/worlds/1/ticks", TICKS[played:], 507)["code"] == "out_of_space"
    assert daemon.get("/worlds/1")["tick"] == played
    assert daemon.get(f"/worlds/1/ticks/{played}")["hash"] == reference.hashes[played]
    assert daemon.get("/worlds/1/state", tick=seen["tick"]) == {**seen, "behind": True}
    assert daemon.raw("GET", "/api/v1/events?format=csv").getheader("Muster-Behind") == "true"
    assert daemon.get("/events", limit=5)["items"] == reference.history["events"][:5]
    limit_files(daemon, None)
    assert_ends_as_the_reference(daemon, reference, played)


def test_the_clock_waits_for_room(db):
    with Daemon(db, "--log-level", "error", stderr=subprocess.PIPE) as daemon:
        alone = play(daemon, daemon.create(playtest.scenario()), [{}] * 50)[-1]["hash"]
        world = daemon.create(playtest.scenario())
        daemon.post(f"/worlds/{world}/run", {"ticks": 50, "speed": 5})
        limit_files(daemon, 1)
        assert select.select([daemon.process.stderr], [], [], 60)[0]
        assert "disk is full" in daemon.process.stderr.readline()
        limit_files(daemon, None)
        wait_until(lambda: not daemon.get(f"/worlds/{world}")["running"])
        assert daemon.get(f"/worlds/{world}")["hash"] == alone
        assert_replays(daemon, world)
    daemon.process.stderr.close()


def test_a_world_refused_for_space_leaves_no_trace(daemon):
    limit_files(daemon, daemon.db.with_name("test.db-wal").stat().st_size)
    daemon.post("/worlds", fixture("minimal"), 507)
    limit_files(daemon, None)
    assert daemon.rows("worlds") == []
    assert_replays(daemon, daemon.create(fixture("minimal")))


def test_a_killed_daemons_store_replays_as_far_as_it_is_recorded(db, reference):
    with Daemon(db) as daemon:
        play(daemon, daemon.create(playtest.scenario()), TICKS[:30])
        daemon.get("/worlds/1")
        play(daemon, 1, TICKS[30:60])
        daemon.stop(signal.SIGKILL)
    reply = muster_json("replay", "--db", db, "--world", 1)
    assert reply["to"] in (30, 60) and reply["hash"] == reference.hashes[reply["to"]]


def test_reading_at_every_tick_changes_neither_history_nor_chunks(db, reference):
    states = []
    with Daemon(db) as daemon:
        daemon.create(playtest.scenario())
        for body in TICKS:
            play(daemon, 1, body)
            states.append(daemon.get("/worlds/1/state"))
        assert [state["tick"] for state in states] == [body["tick"] for body in TICKS]
        for state in states[:100] + states[570:]:
            assert_same(daemon.get("/worlds/1/state", tick=state["tick"]), state)
        assert_ends_as_the_reference(daemon, reference, len(TICKS))
    for query in ("SELECT session, tick, last_tick FROM pair_chunks ORDER BY 1, 2",
                  "SELECT tick, last_tick FROM track_chunks ORDER BY 1",
                  "SELECT count(*) FROM commit_spans"):
        assert sqlite(db, query) == sqlite(reference.db, query)
