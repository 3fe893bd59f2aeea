"""The daemon's own clock."""
import signal

import pytest

import playtest
from harness import Daemon, fixture, wait_until

CRAWL = 0.001  # a tick every 100 seconds


def await_tick(daemon, world, tick):
    wait_until(lambda: daemon.get(f"/worlds/{world}")["tick"] >= tick)


def await_stop(daemon, world):
    wait_until(lambda: not daemon.get(f"/worlds/{world}")["running"])
    return daemon.get(f"/worlds/{world}")


def hash_after(daemon, ticks):
    return playtest.play(daemon, daemon.create(fixture("squad")), [{}] * ticks)[-1]["hash"]


@pytest.fixture
def world(shared):
    made = shared.create(fixture("squad"))
    yield made
    shared.call("DELETE", f"/worlds/{made}", status=204)


@pytest.mark.parametrize("clock", [
    {"ticks": 2}, {"ticks": 40, "speed": 50}, {"ticks": 620, "speed": 0}, {"ticks": 0}])
def test_it_plays_as_many_more_empty_ticks_as_asked(shared, world, clock):
    shared.tick(world)
    shared.post(f"/worlds/{world}/run", clock)
    row = await_stop(shared, world)
    assert (row["tick"], row["status"]) == (1 + clock["ticks"], "live")
    assert row["hash"] == hash_after(shared, row["tick"])


def test_a_new_speed_replaces_the_old(shared, world):
    assert shared.post(f"/worlds/{world}/run", {"speed": CRAWL})["running"] is True
    shared.post(f"/worlds/{world}/run", {"speed": 0, "ticks": 5})
    assert await_stop(shared, world)["tick"] == 5


@pytest.mark.parametrize("route", ["pause", "finish"])
def test_it_stops_when_told(shared, world, route):
    shared.post(f"/worlds/{world}/run", {"speed": 0})
    await_tick(shared, world, 5)
    row = shared.post(f"/worlds/{world}/{route}")
    assert row["running"] is False
    playtest.assert_replays(shared, world)
    assert shared.get(f"/worlds/{world}") == row


def test_posted_ticks_go_in_between_its_own(shared, world):
    shared.post(f"/worlds/{world}/run", {"speed": 100})
    posted = []
    for number in range(5):
        posted.append(shared.tick(world, {"op": "bookmark", "text": str(number)})["tick"])
        await_tick(shared, world, posted[-1] + 1)
    shared.post(f"/worlds/{world}/pause")
    marks = shared.rows("events", world_id=world, type="bookmark")
    assert [(row["tick"], int(row["text"])) for row in marks] == list(zip(posted, range(5)))
    playtest.assert_replays(shared, world)


@pytest.mark.parametrize("clock, pointer", [
    ({"speed": -1}, "/speed"), ({"speed": 1e-5}, "/speed"), ({"ticks": 1.5}, "/ticks"),
    ({"tick": 1}, "/tick")])
def test_bad_settings_start_nothing(shared, world, clock, pointer):
    assert shared.post(f"/worlds/{world}/run", clock, 400)["pointer"] == pointer
    assert shared.get(f"/worlds/{world}")["running"] is False


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_it_carries_on_after_a_restart_unless_paused(db, how):
    with Daemon(db) as daemon:
        running, paused = daemon.create(fixture("squad")), daemon.create(fixture("squad"))
        daemon.post(f"/worlds/{paused}/run", {"speed": CRAWL})
        daemon.post(f"/worlds/{paused}/pause")
        daemon.post(f"/worlds/{running}/run", {"ticks": 60, "speed": 10})
        await_tick(daemon, running, 3)
        assert daemon.stop(how) == (0 if how == signal.SIGTERM else -how)
    with Daemon(db) as daemon:
        row = await_stop(daemon, running)
        assert (row["tick"], row["hash"]) == (60, hash_after(daemon, 60))
        assert daemon.get(f"/worlds/{paused}")["running"] is False
        playtest.assert_replays(daemon, running)
