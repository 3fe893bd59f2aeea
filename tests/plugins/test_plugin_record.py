"""Worlds that use a plug-in, across restarts with it, without it, and with another version."""
import json
import signal

import pytest

from harness import ROOT, Daemon, muster, muster_json
from plugged import BOTH, tiny
from arena import World, actor, batch, command, op, order, scenario, session, typed

LISTS = ["sessions", "evaluations", "candidates", "commits", "assignments", "executions",
         "requests", "events"]
STOPS = pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])


def example():
    return json.loads((ROOT / "examples" / "plugin" / "scenario.json").read_text())


def history(daemon):
    """What every route that reads world 1 gives."""
    paths = ["/worlds/1", "/worlds/1/scenario", "/sessions/1"]
    paths += [f"/worlds/1/ticks/{tick}" for tick in (0, 40, 70)]
    paths += [f"/sessions/1/evaluations/{tick}" for tick in (0, 5)]
    return ({path: daemon.get(path) for path in paths}
            | {tick: daemon.get("/worlds/1/state", tick=tick) for tick in (0, 40, 70)}
            | {name: daemon.rows(name, world_id=1, limit=20) for name in LISTS}
            | {"worlds": daemon.rows("worlds")})


@STOPS
def test_an_executors_state_survives_a_restart(db, how):
    """Four tenths of the second's aim come before it, so the shot is on tick 10."""
    duel = scenario([actor("a", attributes={"ammo": 2, "damage": 9}), "x"],
                    commands={"shoot": command("actor", "rifle")})
    with Daemon(db, *BOTH) as daemon:
        world = World(daemon, duel)
        world.tick(order("shoot", "x"))
        world.wait(3)
        daemon.stop(how)
    with Daemon(db, *BOTH) as world.daemon:
        world.wait(10)
        assert world.rows("executions", "end_tick", "result") == [(10, "succeeded")]
        assert world.daemon.post("/worlds/1/replay", {})["verdict"] == "identical"


@STOPS
def test_a_deferred_replan_survives_a_restart(db, how):
    eager = {"hit": command("actor", typed("restless", session="s"))}
    with Daemon(db, *BOTH) as daemon:
        world = World(daemon, scenario("ax", session(["a"], ["x"]), commands=eager))
        daemon.stop(how)
    with Daemon(db, *BOTH) as world.daemon:
        world.wait(3)
        assert world.rows("evaluations", "tick", result="completed") == [0, 1]


def test_a_worlds_row_names_each_plug_in_from_its_first_use(play, host):
    world = play("a")
    seen = [host.get(f"/worlds/{world.id}")["plugins"]]
    for change in (op("define", team_policy=typed("charm", team="blue")),
                   op("start_session", **session(["a"], [], batch(allocator=typed("grab")))),
                   op("define", team_policy=None)):
        world.tick(change)
        seen.append(host.get(f"/worlds/{world.id}")["plugins"])
    assert seen == [{}, {"example": "1.0"}, *[{"example": "1.0", "faulty": "2"}] * 2]


def test_a_refused_tick_adds_no_plug_in_to_the_row(play, host):
    world = play("a")
    assert world.refusal(op("define", team_policy=typed("charm", team="blue")), {}) == "/ops/1/op"
    assert host.get(f"/worlds/{world.id}")["plugins"] == {}


@pytest.mark.parametrize("other", [False, True], ids=["absent", "another version"])
def test_without_its_plug_in_a_world_can_be_read_but_not_played(db, tmp_path, other):
    flags = ["--plugin", tiny(tmp_path / "new.so", "example", "1.1", "armed")] if other else []
    with Daemon(db, *BOTH) as daemon:
        World(daemon, example()).wait(70)
        before = history(daemon)
    assert all(before.values())
    with Daemon(db, *flags) as daemon:
        assert history(daemon) == before
        for path in "/worlds/1/replay", "/sessions/1/replay":
            replay = daemon.post(path, {})
            assert replay["verdict"] == "unavailable"
            assert '"example", version 1.0' in replay["unavailable"]
        assert '"example", version 1.0' in daemon.post("/worlds/1/ticks", {}, 409)["detail"]
        assert daemon.tick(daemon.create(scenario("a")))["tick"] == 1
    assert '"example"' in muster("replay", "--db", db, "--world", 1, *flags, status=2).stdout
    assert muster_json("sql", "--db", db, "SELECT count(*) AS n FROM candidates") == [
        {"n": len(before["candidates"])}]
    with Daemon(db, *BOTH) as daemon:
        assert daemon.tick(1)["tick"] == 71
        assert daemon.post("/worlds/1/replay", {})["verdict"] == "identical"


def test_a_crashed_world_waits_for_its_plug_in_and_loses_nothing(db):
    with Daemon(db, *BOTH) as daemon:
        world = World(daemon, example())
        world.wait(70)
        daemon.stop(signal.SIGKILL)
    with Daemon(db) as daemon:
        assert daemon.get("/worlds/1")["tick"] == 70
        assert daemon.get("/worlds/1/ticks/70")["hash"] == world.reply["hash"]
        assert '"example", version 1.0' in daemon.post("/worlds/1/ticks", {}, 409)["detail"]
        assert daemon.post("/worlds/1/replay", {})["verdict"] == "unavailable"
    with Daemon(db, *BOTH) as world.daemon:
        assert world.rows("events", "tick", type="team_changed") == [40]
        replay = world.daemon.post("/worlds/1/replay", {})
        assert (replay["verdict"], replay["hash"]) == ("identical", world.reply["hash"])


def test_a_plug_in_that_only_a_posted_op_used_is_needed_for_replay(db):
    with Daemon(db, *BOTH) as daemon:
        world = World(daemon, scenario("a"))
        world.do("define", team_policy=typed("charm", team="blue"))
        world.do("define", team_policy=None)
    with Daemon(db) as daemon:
        assert '"charm"' in json.dumps(daemon.get("/worlds/1/ticks/1"))
        replay = daemon.post("/worlds/1/replay", {})
        assert replay["verdict"] == "unavailable" and '"example"' in replay["unavailable"]


def test_a_world_that_used_no_plug_in_needs_none(db):
    with Daemon(db, *BOTH) as daemon:
        World(daemon, scenario("ax", session(["a"], ["x"]))).wait(3)
    assert muster_json("replay", "--db", db, "--world", 1)["verdict"] == "identical"
