"""Executors on a level, and the ops that change one."""
import signal
from math import dist

import pytest

from arena import World, command, op, order, scenario, typed
from battlefield import (YARD, about, box, enemy, floor, found, generated, move, only, outcomes,
                         place, plain, rectangle, run, soldier, wall)
from harness import Daemon

COMMANDS = {
    "walk": command("location", "move"),
    "tail": command("actor", "follow", required_range=1),
    "shoot": command("actor", typed("attack", period=0.1), required_range=30),
    "snipe": command("actor", typed("attack", period=0.1, stay=True), required_range=30),
}
DOOR = {"id": "door", **wall(9, 10, 11, 20)}  # shuts the way round the yard's wall
ELBOW = {"polygons": [rectangle(0, 0, 8, 2), rectangle(8, 0, 10, 2), rectangle(8, 2, 10, 10)]}
DONE, NO_PATH = ("succeeded", None), ("failed", "no_path")


@pytest.fixture
def field(play):
    return lambda *actors, level=YARD, **fields: play(
        actors, commands=COMMANDS, level=level, **fields)


def walk(x, y, unit="a"):
    return order("walk", location=[x, y], unit=unit)


def trail(world, id="a"):
    return [place(world, id, tick=tick) for tick in range(world.now + 1)]


def test_a_walk_goes_round_a_wall_by_the_short_way_at_its_speed(field):
    world = field(soldier("a", 2, 2))
    world.tick(walk(18, 2))
    run(world, 25)
    went = trail(world)
    assert not [(x, y) for x, y in went if 8.8 < x < 11.2 and y < 10.1]
    assert max(map(dist, went, went[1:])) == about(1)
    assert went[-1] == [18, 2]
    # By the corners (8.8, 10.2) and (11.2, 10.2), it is 23.7.
    assert world.rows("executions", "end_tick", "result") == [(24, "succeeded")]


def test_a_stride_carries_on_round_a_corner_of_posted_polygons(field):
    world = field(soldier("a", 0.5, 2), level=ELBOW)
    world.tick(walk(8, 9))
    run(world, 14)
    assert trail(world)[7:10] == [[7.5, 2], [8, 2.5], [8, 3.5]]
    assert world.rows("executions", "end_tick", "result") == [(15, "succeeded")]


@pytest.mark.parametrize("start, goal, end, outcome", [
    (1, -1.9, 0, DONE), (1, -2.1, 1, NO_PATH), (-1.9, 1, 1, DONE), (-2.1, 1, -2.1, NO_PATH)])
def test_each_end_moves_to_the_navmesh_from_within_two_metres(field, start, goal, end, outcome):
    world = field(soldier("a", 4, start), level=ELBOW)
    world.tick(walk(4, goal))
    run(world, 4)
    assert (place(world), outcomes(world)) == ([4, end], [outcome])


def test_a_unit_that_is_moved_finds_a_new_path(field):
    world = field(soldier("a", 1, 1), level=ELBOW)
    world.tick(walk(9, 9))
    world.tick(move(a=[9, 5]))
    assert place(world) == [9, 6]


def test_a_follower_goes_where_its_leader_now_is(field):
    world = field(soldier("a", 2, 2), soldier("b", 18, 2))
    world.tick(order("tail", "b"))
    world.tick(move(b=[2, 18]))
    run(world, 16)
    assert dist(place(world), [2, 18]) == about(1)


def test_an_attacker_walks_until_it_sees_and_one_that_stays_waits(field):
    world = field(soldier("a", 2, 2), soldier("b", 2, 2), enemy(18, 2), enemy(18, 3, "y"))
    world.tick(order("shoot", "x"), order("snipe", "y", "b"))
    run(world, 8)
    assert [world.actor(id)["attributes"]["health"] for id in "xy"] == [100, 100]
    run(world, 20)
    assert [world.actor(id)["attributes"]["health"] for id in "xy"] == [0, 100]
    assert place(world)[1] > 10 and place(world, "b") == [2, 2]
    world.tick(move(y=[2, 12]))
    assert world.actor("y")["attributes"]["health"] == 90


@pytest.mark.parametrize("eye_height, health", [(None, 90), (1.4, 100)])
def test_range_needs_sight_between_eyes(field, eye_height, health):
    world = field(soldier("a"), enemy(10), level=plain(wall(4, -1, 5, 1, 1.5)),
                  settings={"eye_height": eye_height} if eye_height else {})
    world.tick(order("snipe", "x"))
    assert world.actor("x")["attributes"]["health"] == health


def test_an_obstacle_blocks_a_walk_on_its_own_tick_until_it_is_removed(field):
    world = field(soldier("a", 2, 2))
    world.tick(walk(18, 2))
    assert world.do("add_obstacle", **DOOR) == "ok"
    assert world.events("level_changed", "sectors") == [1]
    assert world.endings() == [("a", *NO_PATH)]
    assert world.tick(op("remove_obstacle", id="door"), walk(18, 2)) == ["ok", "started"]
    run(world, 24)
    assert (place(world), outcomes(world)) == ([18, 2], [NO_PATH, DONE])


THIN = wall(0, 5, 18, 5.2)


@pytest.mark.parametrize("others, crate, after, outcome", [
    ([THIN], wall(0, 3, 6, 5), [3, 3.6], []),
    ([THIN], wall(0, 0, 9, 5), [3, 4.6], [NO_PATH]),
    ([box([0, 0, 2], [20, 10, 2.2])], wall(0, 0, 9, 9, 2), [3, 4.6], [NO_PATH]),
    ([], wall(0, 0, 4.1, 9), [4, 4.6], []),  # the seam at 4 is no wall
], ids=["beside a wall", "walled in", "under a floor", "on a seam"])
def test_a_unit_leaves_an_obstacle_through_no_other_solid(field, others, crate, after, outcome):
    world = field(soldier("a", 3, 4.6), level=floor(*others, sector_size=4))
    assert world.tick(op("add_obstacle", id="crate", **crate), walk(19, 8))[0] == "ok"
    assert (place(world), [each[1:] for each in world.endings()]) == (after, outcome)


def test_an_end_beside_a_thin_wall_stays_on_its_side(field):
    level = {"polygons": [rectangle(0, 0, 9, 4), rectangle(0, 5.2, 9, 9)], "boxes": [THIN]}
    world = field(soldier("a", 1, 4.9), level=level)
    world.tick(walk(3, 4.9))
    run(world, 4)
    assert (place(world), outcomes(world)) == ([3, 4], [DONE])


def test_scripted_obstacles_come_and_go_from_tick_zero(field):
    world = field(soldier("a", 2, 2), script=[
        {"tick": 0, "every": 4, "ops": [op("add_obstacle", **DOOR)]},
        {"tick": 2, "every": 4, "ops": [op("remove_obstacle", id="door")]}])
    beyond = generated("ring", typed("reachable"), around="point", point=[15, 5], max_radius=2)
    assert [bool(found(world, beyond)) for _ in range(7)] == [
        False, True, True, False, False, True, True]


def test_only_the_sectors_that_an_obstacle_touches_are_baked(field):
    world = field(level=floor(size=30, sector_size=10))
    baked = []
    for id, corners in enumerate([(14, 14, 16, 16), (9, 4, 11, 6), (19, 19, 21, 21)]):
        world.do("add_obstacle", id=str(id), **wall(*corners))
        baked += world.events("level_changed", "sectors")
    assert baked == [1, 2, 4]


def test_rejected_obstacles_bake_nothing(field, play):
    world = field(soldier("a", 2, 2))
    world.do("add_obstacle", id="door", **wall(1, 18, 2, 19))
    assert world.tick(op("add_obstacle", **DOOR), op("remove_obstacle", id="gate")) == [
        "id_in_use", "unknown_obstacle"]
    assert world.reply["events"] == []
    assert field(level=ELBOW).do("add_obstacle", **DOOR) == "posted_level"
    assert play([]).tick(op("add_obstacle", **DOOR), op("set_sectors", sectors=[{}])) == [
        "no_level"] * 2


def test_a_tick_with_an_obstacle_may_be_sent_again(field):
    world = field(soldier("a", 2, 2))
    world.tick(op("add_obstacle", **DOOR), tick=1)
    first = world.reply
    world.tick(op("add_obstacle", **DOOR), tick=1)
    assert world.reply == first
    assert world.do("remove_obstacle", id="door") == "ok" and world.now == 2


def test_a_refused_tick_leaves_no_obstacle(field):
    world = field(soldier("a", 2, 2))
    assert world.refusal(op("add_obstacle", **DOOR), op(
        "add_obstacle", id="flat", **box([1, 1, 0], [1, 2, 1]))) == "/ops/1/max"
    assert world.tick(op("remove_obstacle", id="door"), walk(18, 2))[0] == "unknown_obstacle"
    assert (world.now, world.endings()) == (1, [])


def test_set_sectors_replaces_the_ground_and_what_blocks_sight(field):
    world = field(soldier("a", 1, 1), soldier("b", 1, 1), enemy(9, 1), level=ELBOW)
    world.tick(walk(9, 9), order("snipe", "x", "b"))
    assert world.do("set_sectors", sectors=[
        {"polygons": [rectangle(0, 0, 10, 2)], "boxes": [wall(7, 0, 8, 2)]}]) == "ok"
    assert world.endings() == [("a", *NO_PATH)]
    assert world.actor("x")["attributes"]["health"] == 90
    world.tick(op("set_sectors", sectors=[{"polygons": [rectangle(0, 0, 32, 2)]},
                                          {"column": 1, "polygons": [rectangle(32, 0, 40, 2)]}]),
               move(a=[30, 1]), walk(35, 1))
    run(world, 4)
    assert place(world) == [35, 1]


def test_an_obstacle_never_undoes_a_posted_sector(db):
    own = op("set_sectors", sectors=[{"polygons": [rectangle(0, 0, 3, 3)]}])
    with Daemon(db) as daemon:
        World(daemon, scenario([], level=YARD)).tick(own)
    with Daemon(db) as daemon:
        before = daemon.get("/worlds/1/level")["sectors"]
        door = op("add_obstacle", **DOOR)
        assert daemon.post("/worlds/1/ticks", {"ops": [door]}, 400)["code"] == "posted_sector"
        daemon.tick(1, door, own)
        assert daemon.get("/worlds/1/level")["sectors"][0] == before[0]
        assert daemon.post("/worlds/1/replay")["verdict"] == "identical"


def test_a_script_may_post_its_sector_again_beside_an_obstacle(daemon):
    own = op("set_sectors", sectors=[{"polygons": [rectangle(0, 0, 3, 3)]}])
    daemon.create(scenario([], level=YARD, script=[
        {"tick": 1, "ops": [own]}, {"tick": 2, "ops": [op("add_obstacle", **DOOR), own]}]))
    daemon.post("/worlds/1/ticks", [{}, {}])
    before, after = (daemon.get("/worlds/1/level", tick=tick) for tick in (1, 2))
    assert after["obstacles"] and after["sectors"][0] == before["sectors"][0]


def test_each_actor_walks_its_own_navmesh(field):
    level = floor(wall(9, 0, 11, 9), wall(9, 10.6, 11, 20),
                  navmeshes=[{"name": "man"}, {"name": "tank", "radius": 1}])
    world = field(soldier("a", 5, 10), soldier("b", 5, 10, navmesh="tank"), level=level)
    world.tick(walk(15, 10), walk(15, 10, "b"))
    run(world, 10)
    assert outcomes(world) == [DONE, NO_PATH]


def test_an_obstacle_stops_only_the_navmeshes_of_its_layer(field):
    level = YARD | {"navmeshes": [{"name": "man", "layer": "solid"},
                                  {"name": "ghost", "layer": "ward"}]}
    world = field(soldier("a", 2, 2), soldier("b", 2, 2, navmesh="ghost"), level=level)
    world.tick(op("add_obstacle", layer="solid", **DOOR), walk(18, 2), walk(18, 2, "b"))
    run(world, 24)
    assert outcomes(world) == [NO_PATH, DONE]


def test_a_level_in_centimetres_is_walked_alike(field):
    level = {"boxes": [box([0, 0, -100], [2000, 2000, 0]), wall(900, 0, 1100, 1000, 300)]}
    world = field(soldier("a", 200, 200, 1000), soldier("b", 200, 200, 1000), level=level,
                  settings={"units_per_metre": 100})
    world.tick(walk(1800, 200), walk(200, -100, "b"))
    assert only(run(world, 25), "command_ended", "unit", "tick", "result") == [
        ("b", 2, "succeeded"), ("a", 24, "succeeded")]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_walk_carries_on_after_a_restart(db, field, how):
    """The walk spans the checkpoint at tick 600, which must hold its path and the obstacle."""
    actors = [soldier("a", 2, 2)]
    before = [{}] * 590 + [{"ops": [op("add_obstacle", id="o", **wall(9, 10, 11, 14)),
                                    walk(18, 2)]}] + [{}] * 14
    after = [{}] * 5 + [{"ops": [op("remove_obstacle", id="o")]}] + [{}] * 20
    unbroken = field(*actors)
    expected = unbroken.daemon.post(f"/worlds/{unbroken.id}/ticks", before + after)
    with Daemon(db) as daemon:
        ticks = f"/worlds/{World(daemon, scenario(actors, commands=COMMANDS, level=YARD)).id}/ticks"
        daemon.post(ticks, before)
        daemon.stop(how)
    with Daemon(db) as daemon:
        assert daemon.post(ticks, after) == expected[len(before):]
    assert place(unbroken) == [18, 2]
