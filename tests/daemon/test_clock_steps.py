"""Ticks keep the time that the clock said, and are found by it, however it was set meanwhile.

Each answer by time is held against the answers by tick, for a clock that wanders at random.
"""
import json
import random
from datetime import datetime, timedelta, timezone
from itertools import accumulate, groupby
from types import SimpleNamespace

import pytest

import playtest
from false_clock import FalseClock
from harness import Daemon, muster_json, sqlite
from test_retention import import_clip

START_MS = 1_800_000_000_000
LISTS = ["events", "assignments", "executions", "sessions", "evaluations", "commits", "findings"]


def text(ms):
    moment = datetime(1970, 1, 1, tzinfo=timezone.utc) + timedelta(milliseconds=ms)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


@pytest.fixture(scope="module")
def night(clock_library, tmp_path_factory):
    """World 1 is finished, and `times` has the time of each of its ticks."""
    folder, dice = tmp_path_factory.mktemp("steps"), random.Random(5)
    clock, times = FalseClock(clock_library, folder / "clock"), [START_MS]
    clock.stop_at(START_MS)
    with Daemon(folder / "x.db", "--log-level", "error", env=clock.env) as daemon:
        daemon.create(playtest.scenario())
        bodies = playtest.ticks()
        while bodies:
            count = dice.randint(1, 6)
            jump = dice.randint(-20_000, 15_000) if dice.random() < 0.2 else 0
            clock.stop_at(times[-1] + 100 * count + jump)
            times += [clock.stopped_ms] * len(playtest.play(daemon, 1, bodies[:count]))
            bodies = bodies[count:]
        daemon.post("/worlds/1/finish")
        yield SimpleNamespace(daemon=daemon, times=times + times[-1:], clock=clock)


def tick_at(times, ms, first=0):
    return max((time, tick) for tick, time in enumerate(times) if time <= ms and tick >= first)[1]


def ranges(times, since, until):
    inside = groupby(range(len(times)), lambda tick: since <= times[tick] <= until)
    return [(ticks[0], ticks[-1]) for ticks in (list(run) for wanted, run in inside if wanted)]


def periods(times, count):
    dice = random.Random(count)
    return [(since, since + dice.choice([0, 700, 4000, 9000]))
            for since in dice.sample(times, count)]


def test_played_at_is_what_the_clock_said(night):
    assert sum(later < earlier for earlier, later in zip(night.times, night.times[1:])) > 5
    assert [row["played_at"] for row in sqlite(
        night.daemon.db, "SELECT played_at FROM ticks WHERE world_id = 1 ORDER BY tick")
    ] == [text(ms) for ms in night.times]
    lane = night.daemon.get("/worlds/1/frames", **{"from": 0, "to": 299})["wall_ms"]
    assert list(accumulate(lane + [0] * (300 - len(lane)))) == night.times[:300]


@pytest.mark.parametrize("name", LISTS)
def test_a_list_has_the_rows_of_just_the_ticks_in_a_period(night, name):
    def rows(**bounds):
        return [json.dumps(row) for row in night.daemon.rows(name, world_id=1, **bounds)]

    whole, most_ranges = rows(limit=10000), 0
    assert whole
    for since, until in periods(night.times, 6):
        parts = ranges(night.times, since, until)
        most_ranges = max(most_ranges, len(parts))
        wanted = {row for low, high in parts for row in rows(**{"from": low, "to": high})}
        period = {"since": text(since), "until": text(until), "limit": 7}
        assert rows(**period) == [row for row in whole if row in wanted]
        assert rows(**period, order="desc") == [row for row in whole[::-1] if row in wanted]
    assert most_ranges > 1


def test_a_world_is_listed_once_for_a_period(night):
    for since, until in periods(night.times, 6):
        for order in ("asc", "desc"):
            assert len(night.daemon.rows("worlds", id=1, since=text(since), until=text(until),
                                         order=order)) == 1


def test_at_is_the_tick_with_the_latest_time_up_to_it(night):
    daemon, times = night.daemon, night.times
    for ms in [min(times), max(times), *(ms + 30 for ms in random.Random(1).sample(times, 12))]:
        tick = tick_at(times, ms)
        assert daemon.get("/worlds/1/state", at=text(ms))["tick"] == tick
        assert daemon.get("/worlds/1/why", unit="ada", at=text(ms))["tick"] == tick
        assert daemon.rows("executions", at=text(ms), world_id=1) == daemon.rows(
            "executions", tick=tick, world_id=1)
    assert text(times[tick]).encode() in daemon.raw("GET", f"/worlds/1/state?at={text(ms)}").content
    assert muster_json("why", "--db", daemon.db, "--world", 1, "--unit", "ada", "--at", text(ms)
                       )["tick"] == tick
    for ms in (min(times) - 1, max(times) + 1001):
        assert f"played from {text(min(times))} to {text(max(times))}" in daemon.get(
            "/worlds/1/state", 404, at=text(ms))["detail"]


def test_a_clip_covers_its_period_and_keeps_its_times(night):
    since, until = max(periods(night.times, 6), key=lambda it: len(ranges(night.times, *it)))
    parts = ranges(night.times, since, until)
    world = import_clip(night.daemon, f"/worlds/1/clip?since={text(since)}&until={text(until)}")
    row = night.daemon.get(f"/worlds/{world}")
    assert (row["first_tick"], row["tick"]) == (parts[0][0], parts[-1][1])
    for low, _ in parts:
        assert night.daemon.get(f"/worlds/{world}/state", at=text(night.times[low]))[
            "tick"] == tick_at(night.times[:row["tick"] + 1], night.times[low], row["first_tick"])


def test_a_prune_owns_up_to_the_times_that_it_took(night):
    daemon, times = night.daemon, night.times
    world = import_clip(daemon, "/worlds/1/clip")
    daemon.post(f"/worlds/{world}/prune", {"before": 601})
    for ms in times[601::10]:
        assert daemon.get(f"/worlds/{world}/state", at=text(ms))["tick"] == tick_at(times, ms, 601)
    for ms in times[::40]:
        assert ("pruned" in daemon.get("/events", since=text(ms), limit=10000)) >= (
            max(times[:601]) >= ms)
    daemon.call("DELETE", f"/worlds/{world}", status=204)
    assert not sqlite(daemon.db, f"SELECT 1 FROM clock_step_rows WHERE world_id = {world}")


def test_a_step_back_over_a_restart_or_before_a_fork(db, clock):
    for ms in (START_MS, START_MS - 60_000):
        clock.stop_at(ms)
        with Daemon(db, env=clock.env) as daemon:
            playtest.play(daemon, 1 if ms < START_MS else daemon.create({"muster": 1}), [{}] * 3)
    with Daemon(db, env=clock.env) as daemon:
        fork = daemon.post("/worlds/1/fork", {"tick": 2}, 201)["id"]
        assert [daemon.get(f"/worlds/{world}/state", at=text(at))["tick"] for world, at in (
            (1, START_MS), (1, ms), (fork, ms))] == [3, 6, 6]
