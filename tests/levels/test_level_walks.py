"""Squads walk across the public meshes, and obstacles past a limit are refused."""
import json
from math import dist

import pytest

from arena import actor, command, op, scenario, session
from harness import SHARED, muster, muster_json

MESHES = SHARED / "data" / "recast-meshes"


@pytest.mark.skipif(not MESHES.exists(), reason="the public meshes are absent")
@pytest.mark.parametrize("name, start, goal, detour", [
    ("dungeon", [40, 0, 10], [26, 80, 16], 1.2), ("nav_test", [-26, 18, -2], [24, -22, -2], 1.01)])
def test_a_squad_crosses_a_public_mesh(tmp_path, db, name, start, goal, detour):
    units = [actor(id, act="walk", position=start, squad="s", attributes={"speed": 5})
             for id in "abcd"]
    path = tmp_path / "crossing.json"
    path.write_text(json.dumps(scenario(
        units, session(list("abcd"), [{"location": goal}]), ticks=600,
        commands={"walk": command("location", "move")}, capacity={"default": 4},
        level={"file": str(MESHES / f"{name}.obj")})))
    muster("run", path, "--db", db)
    ended = muster_json("sql", "--db", db, "SELECT result FROM executions")
    assert ended == [{"result": "succeeded"}] * 4
    trail = [tuple(row.values()) for row in muster_json(
        "sql", "--db", db, "SELECT x, y, z FROM positions WHERE world_id = 1 AND actor = 'd'")]
    strides = list(map(dist, trail, trail[1:]))
    assert dist(trail[-1], goal) < 1
    assert max(strides) < 0.502 and sum(strides) > detour * dist(start, goal)


def test_an_obstacle_past_a_limit_refuses_its_tick(play, host):
    tower = op("add_obstacle", id="tower", min=[1, 1, 0], max=[2, 2, 100000])
    world = play(["a"], level={"grid": {"rows": ["...."] * 4}})
    assert world.refusal(tower) == "/ops"
    assert world.tick(tower | {"max": [2, 2, 2]}) == ["ok"] and world.now == 1
    scripted = play(["a"], level={"grid": {"rows": ["...."] * 4}},
                    script=[{"tick": 1, "ops": [tower]}])
    refusal = host.post(f"/worlds/{scripted.id}/ticks", {}, 400)
    assert refusal["detail"].startswith("the script's obstacles for tick 1 can't be baked: sector")
