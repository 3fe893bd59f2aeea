"""What the limits make of games that crash or pause, and of a wall clock that is wrong."""
import json
import random
import shutil
import signal
import subprocess

import pytest

import playtest
from false_clock import DAY, HOUR
from harness import FIXTURES, Daemon, muster, sqlite, wait_until
from test_retention_limits import MIB, has, noise, size

YEAR = 365 * DAY
WRONG = pytest.mark.parametrize("wrong", [YEAR, -YEAR], ids=["forward", "back"])


def run(db, clock, name, *limits):
    """Plays a world of that name, applies the limits to the end, and names the worlds left."""
    muster("run", "-", "--db", db, "--ticks", 1, *limits, env=clock.env,
           input=json.dumps({"muster": 1, "name": name}))
    return [row["name"] for row in sqlite(db, "SELECT name FROM worlds ORDER BY id")]


def left(db, clock, keep="14d"):
    return [name for name in run(db, clock, "probe", "--keep", keep) if name != "probe"]


def game(daemon, ticks=300):
    world = daemon.create({"muster": 1})
    playtest.play(daemon, world, noise(random.Random(world), ticks))
    return world


@WRONG
def test_a_jump_neither_ages_history_nor_keeps_it_young(db, clock, wrong):
    run(db, clock, "before")
    clock.wait(DAY)
    clock.be_wrong_by(wrong)
    assert run(db, clock, "during", "--keep", "14d") == ["before", "during"]
    clock.wait(DAY)
    assert left(db, clock) == ["before", "during"]
    clock.be_wrong_by(0)
    for days, wanted in ((11, ["before", "during"]), (1.5, ["during"]), (1, [])):
        clock.wait(int(days * DAY))
        assert left(db, clock) == wanted


@WRONG
def test_a_clock_that_is_wrong_after_a_boot_deletes_nothing(db, clock, wrong):
    run(db, clock, "before")
    clock.be_wrong_by(wrong)
    for name in ("first", "second"):
        clock.reboot(db, 600)
        run(db, clock, name, "--keep", "14d")
    clock.be_wrong_by(0)
    for _ in range(3):
        clock.wait(2 * HOUR)
        assert left(db, clock) == ["before", "first", "second"]
        clock.reboot(db, DAY)
    left(db, clock)
    clock.wait(15 * DAY)
    assert left(db, clock) == []


@pytest.mark.parametrize("served", [False, True])
def test_a_clock_that_is_wrong_after_every_boot_deletes_nothing(db, clock, served):
    run(db, clock, "before")
    for _ in range(3):
        clock.be_wrong_by(YEAR)
        clock.reboot(db, 600)
        assert left(db, clock) == ["before"]
        if served:
            with Daemon(db, env=clock.env, stderr=subprocess.DEVNULL):
                clock.be_wrong_by(0)
                wait_until(lambda: not sqlite(
                    db, f"SELECT 1 FROM boot_rows WHERE least_skew_ms > {1000 * DAY}"))
        else:
            clock.be_wrong_by(0)
            left(db, clock)
        clock.wait(2 * HOUR)


def test_what_was_played_while_the_clock_was_behind_is_young_after_a_boot(db, clock):
    run(db, clock, "before")
    clock.be_wrong_by(-YEAR)
    run(db, clock, "during")
    clock.be_wrong_by(0)
    clock.reboot(db, 600)
    left(db, clock)
    clock.wait(2 * HOUR)
    assert left(db, clock) == ["before", "during"]


@pytest.mark.parametrize("reboots", [False, True])
def test_time_off_counts_once_the_clock_has_kept_to_it(db, clock, reboots):
    run(db, clock, "old")
    clock.reboot(db, 20 * DAY)
    assert run(db, clock, "new", "--keep", "14d") == ["old", "new"]
    clock.reboot(db, DAY) if reboots else clock.wait(HOUR + 60)
    assert left(db, clock) == ["new"]


@WRONG
def test_the_last_releases_worlds_age_too(db, clock, wrong):
    shutil.copy(FIXTURES / "compat/format-1-rules-1.db", db)
    sqlite(db, "UPDATE world_rows SET pinned = 0, clock_speed = NULL;"
               "UPDATE tick_rows SET wall_ms = 1000 * unixepoch()")
    count = len(sqlite(db, "SELECT id FROM worlds"))
    clock.be_wrong_by(wrong)
    assert len(left(db, clock)) == count
    clock.be_wrong_by(0)
    clock.wait(13 * DAY)
    assert len(left(db, clock)) == count
    clock.wait(2 * DAY)
    assert left(db, clock) == []


def test_keep_takes_a_crashed_game_and_tells_it_so(db, clock):
    with Daemon(db, "--keep", "1d", env=clock.env, stderr=subprocess.DEVNULL) as daemon:
        crashed, pinned, clocked, returning = (game(daemon, 3) for _ in range(4))
        daemon.call("PATCH", f"/worlds/{pinned}", {"pinned": True})
        daemon.post(f"/worlds/{clocked}/run", {"speed": 0.001})
        clock.wait(2 * DAY)
        daemon.tick(returning)
        recent = game(daemon, 3)
        clock.be_wrong_by(YEAR)
        wait_until(lambda: not has(daemon, crashed))
        assert "removed by --keep" in daemon.post(f"/worlds/{crashed}/ticks", {}, 410)["detail"]
    assert [row["id"] for row in sqlite(db, "SELECT id FROM worlds")] == [
        pinned, clocked, returning, recent]


def test_size_takes_crashed_games_before_a_newer_finished_one(db):
    with Daemon(db) as daemon:
        returning, *crashed = (game(daemon) for _ in range(9))
        today = game(daemon)
        daemon.post(f"/worlds/{today}/finish")
        daemon.stop(signal.SIGKILL)
    with Daemon(db, "--max-size", "2M", stderr=subprocess.DEVNULL) as daemon:
        daemon.tick(returning)
        wait_until(lambda: size(db) <= 0.9 * 2 * MIB)
        kept = [row["id"] for row in daemon.rows("worlds")]
        assert kept == [returning, *crashed[2 - len(kept):], today] and 3 < len(kept) < 10


def test_size_spares_a_paused_game_across_a_restart(db, clock):
    with Daemon(db, env=clock.env) as daemon:
        paused, finished = game(daemon), [game(daemon) for _ in range(7)]
        for world in finished:
            daemon.post(f"/worlds/{world}/finish")
    clock.wait(60)
    with Daemon(db, "--max-size", "2M", env=clock.env, stderr=subprocess.DEVNULL) as daemon:
        wait_until(lambda: size(db) <= 0.9 * 2 * MIB)
        assert has(daemon, paused) and not has(daemon, finished[0])


def test_size_spares_paused_games_until_they_crowd_the_rest(db, clock):
    with Daemon(db, "--max-size", "2M", env=clock.env, stderr=subprocess.DEVNULL) as daemon:
        paused, finished = game(daemon), [game(daemon) for _ in range(7)]
        for world in finished:
            daemon.post(f"/worlds/{world}/finish")
        daemon.get("/worlds")
        wait_until(lambda: size(db) <= 0.9 * 2 * MIB)
        assert has(daemon, paused) and not has(daemon, finished[0])
        crashed = [game(daemon) for _ in range(7)]
        today = game(daemon)
        daemon.post(f"/worlds/{today}/finish")
        clock.wait(60)
        wait_until(lambda: not has(daemon, crashed[0]) and size(db) <= 2 * MIB)
        assert [has(daemon, world) for world in (paused, crashed[0], crashed[-1], today)] == [
            False, False, True, True]
