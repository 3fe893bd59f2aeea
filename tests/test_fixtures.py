"""Every bundled scenario is clean and replays exactly, and the long ones have their shape."""
from functools import cache

import pytest

from harness import FIXTURES, Daemon, fixture, muster_json
from arena import World

NAMES = sorted(path.stem for path in FIXTURES.glob("*.json"))
MOST_TICKS = 1300  # past two checkpoints


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Runs a scenario, once, and gives its store and its world's row."""
    @cache
    def run(name):
        db = tmp_path_factory.mktemp(name) / "run.db"
        ticks = min(fixture(name)["ticks"], MOST_TICKS)
        return db, muster_json("run", FIXTURES / f"{name}.json", "--db", db, "--ticks", ticks)

    return run


def rows(db, query):
    return [tuple(row.values()) for row in muster_json("sql", "--db", db, query)]


@pytest.mark.parametrize("name", NAMES)
def test_it_passes_check_with_no_warning(name):
    [report] = muster_json("check", FIXTURES / f"{name}.json")
    assert (report["valid"], report["warnings"]) == (True, [])


@pytest.mark.parametrize("name", NAMES)
def test_it_replays_from_the_start_and_from_every_checkpoint(recorded, name):
    db, world = recorded(name)
    checkpoints = [tick for tick, in rows(db, "SELECT tick FROM checkpoint_blobs")]
    assert set(range(600, world["tick"], 600)) <= set(checkpoints)
    for first in [0] + [tick + 1 for tick in checkpoints if tick < world["tick"]]:
        replay = muster_json("replay", "--db", db, "--world", 1, "--from", first)
        assert (replay["verdict"], replay["from"], replay["to"], replay["hash"]) == (
            "identical", first, world["tick"], world["hash"])


def test_idle_combat_fights_twice_and_cleans_up_each_time(db):
    squad = ["ada", "bo", "cy", "medic", "dag", "eli"]
    with Daemon(db) as daemon:
        world = World(daemon, fixture("idle-combat"))
        world.wait(900)
        states, ticks = zip(*world.rows("events", "state", "tick", type="director_changed"))
        assert states == ("Idle", "Combat", "Idle", "Combat", "Idle")
        assert ticks[0] < 60 <= ticks[1] < ticks[2] < 460 <= ticks[3]  # the waves' ticks
        assert world.rows("sessions", "name", "start_tick", "end_tick", context="leader") == list(
            zip(map(str.lower, states), ticks, [*ticks[1:], None]))
        for state, tick in zip(states, ticks):
            held = [each for each in world.state("assignments", tick=tick) if each["unit"] in squad]
            assert {(each["session"], each["start_tick"]) for each in held} == {
                (state.lower(), tick)}
            orders = [world.actor(id, tick=tick)["current"] for id in squad]
            commands = [each and each["command"] for each in orders]
            if state == "Idle":
                assert commands == ["follow"] * 6
                assert world.state("reservations", tick=tick) == []
                assert all("State.Dead" in tags
                           for team, tags in world.state("actors", "team", "tags", tick=tick)
                           if team == "red")
            else:
                assert commands[:3] + commands[4:] == ["melee", "melee", "shoot", "hold", "hold"]
                assert commands[3] in (None, "heal")
        assert world.state("actors", "id") == ["leader", *squad]


def test_the_soak_has_twenty_sessions_of_three_batches_that_evaluate_every_tick(recorded):
    db, _ = recorded("soak")
    assert rows(db, """SELECT count(*), min(tick), max(tick) FROM evaluations
                       WHERE result = 'completed' GROUP BY session_id""") == [(1301, 0, 1300)] * 20
    assert rows(db, """SELECT count(*) FROM batch_counts
                       WHERE world_id = 1 AND tick = 1300 GROUP BY session_id""") == [(3,)] * 20


@pytest.mark.parametrize("column, stated", [
    ("unit_count", 8), ("target_count", 25), ("pairs", 200)])
def test_the_soaks_evaluations_are_about_their_stated_size(recorded, column, stated):
    [(mean,)] = rows(recorded("soak")[0], f"SELECT avg({column}) FROM evaluations")
    assert mean == pytest.approx(stated, rel=0.2)
