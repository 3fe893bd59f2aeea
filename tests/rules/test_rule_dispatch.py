"""C11: one request for each unit of a group. C7: cancelling one exact execution."""
import pytest

from arena import actor, command, enqueue, op, order, pick, session

SPREAD = {"march": command("location", individual_locations=True),
          "watch": command("direction", individual_locations=True),
          "surround": command("actor", individual_locations=True)}


def dispatch(units, command, **fields):
    return op("dispatch", units=list(units), command=command, **fields)


def results(world, *fields):
    return [tuple(each.get(field) for field in fields)
            for each in world.reply["results"][0]["results"]]


def places(world):
    return world.events("command_started", "location")


def test_each_unit_has_its_own_result_and_its_own_recorded_request(play):
    world = play(["a", "b", "c", actor("d", commandable=False), "x"])
    world.tick(order("ritual", unit="b"), order("hit", "x", unit="c"))
    assert world.tick(dispatch("dcbaxz", "hit", target="x")) == ["ok"]
    expected = [("d", "rejected", "not_commandable"), ("c", "no_change", None),
                ("b", "queued", None), ("a", "started", None), ("x", "rejected", "invalid_target"),
                ("z", "rejected", "unknown_actor")]
    assert results(world, "unit", "result", "reason") == expected
    assert results(world, "unit", "execution")[3] == ("a", 3)
    assert world.latest("requests", "unit", "result", "reason") == expected
    assert set(world.latest("requests", "op", "origin", "position")) == {("dispatch", "posted", 0)}


def test_it_is_rejected_only_if_every_unit_is_and_then_for_the_first_reason(play):
    world = play(["a"])
    assert world.tick(dispatch("za", "fly"), dispatch("", "rest")) == ["unknown_actor", "ok"]
    assert results(world, "reason") == [("unknown_actor",), ("unknown_command",)]


@pytest.mark.parametrize("mode, outcomes, a, b", [
    ({}, ["started", "queued"], ["aura"], ["ritual", "aura"]),
    ({"mode": "issue"}, ["started", "queued"], ["aura"], ["ritual", "aura"]),
    ({"mode": "enqueue"}, ["queued"] * 2, ["rest", "hit", "aura"], ["ritual", "hit", "aura"]),
    ({"mode": "insert_after"}, ["queued"] * 2, ["rest", "aura", "hit"], ["ritual", "aura", "hit"]),
    ({"mode": "insert_before"}, ["started", "rejected"], ["aura", "hit"], ["ritual", "hit"]),
])
def test_the_mode_is_the_op_that_each_request_is(play, mode, outcomes, a, b):
    world = play(["a", "b", "x"])
    world.tick(order("rest"), order("ritual", unit="b"),
               enqueue("hit", "x"), enqueue("hit", "x", unit="b"))
    world.tick(dispatch("ab", "aura", **mode))
    assert pick(world.reply["results"][0]["results"], "result") == outcomes
    assert (world.orders("a"), world.orders("b")) == (a, b)


def test_everyone_gets_the_one_point_by_default(play):
    world = play("abc")
    world.tick(dispatch("abc", "go", location=[20, 0]))
    assert places(world) == [[20, 0, 0]] * 3


@pytest.mark.parametrize("centre, expected", [
    ([20, 0], [(20, 0)]),
    ([20, 0], [(20, 1.5), (20, -1.5)]),
    ([20, 0], [(21.5, 1.5), (21.5, -1.5), (18.5, 0)]),
    ([20, 0], [(21.5, 1.5), (21.5, -1.5), (18.5, 1.5), (18.5, -1.5)]),
    ([20, 0], [(21.5, 3), (21.5, 0), (21.5, -3), (18.5, 1.5), (18.5, -1.5)]),
    ([20, 0], [(23, 3), (23, 0), (23, -3), (20, 3), (20, 0), (20, -3), (17, 0)]),
    ([0, 20], [(-1.5, 21.5), (1.5, 21.5), (0, 18.5)]),
    ([-20, 0], [(-21.5, -1.5), (-21.5, 1.5), (-18.5, 0)]),
    ([30, 40], [(29.7, 42.1), (32.1, 40.3), (29.1, 38.8)]),  # ahead is (0.6, 0.8)
    ([0, 0], [(1.5, 1.5), (1.5, -1.5), (-1.5, 0)]),  # with nowhere to travel, it faces +X
])
def test_a_formation_is_a_grid_that_faces_the_way_the_group_travels(play, centre, expected):
    units = "abcdefg"[:len(expected)]
    world = play(units, commands=SPREAD)
    world.tick(dispatch(units, "march", location=[*centre, 7]))
    assert places(world) == [[x, y, 7] for x, y in expected]
    assert world.rows("requests", "location") == places(world)


def test_the_group_travels_from_its_middle_and_takes_places_as_listed(play):
    world = play([actor("a", -9), actor("b", 9)], commands=SPREAD)
    world.tick(dispatch("ba", "march", location=[0, 20]))
    assert world.events("command_started", "unit", "location") == [
        ("b", [-1.5, 20, 0]), ("a", [1.5, 20, 0])]


@pytest.mark.parametrize("settings, half", [
    ({"formation_spacing": 10}, 5), ({"formation_spacing": 0}, 0), ({"units_per_metre": 100}, 150),
    ({"units_per_metre": 100, "formation_spacing": 10}, 5)])
def test_the_spacing_is_a_setting_of_three_metres_by_default(play, settings, half):
    world = play("ab", commands=SPREAD, settings=settings)
    world.tick(dispatch("ab", "march", location=[20, 0]))
    assert places(world) == [[20, half, 0], [20, -half, 0]]


def test_a_unit_that_cannot_take_the_request_leaves_no_hole(play):
    world = play(["a", actor("b", 900, authority=False), "c"], commands=SPREAD)
    world.tick(dispatch("abzc", "march", location=[20, 0]))
    assert places(world) == [[20, 1.5, 0], [20, -1.5, 0]]


def test_a_formation_stays_inside_the_world(play):
    world = play("abc", commands=SPREAD)
    world.tick(dispatch("abc", "march", location=[1e6, 0]))
    assert places(world) == [[1e6, 1.5, 0], [1e6, -1.5, 0], [999998.5, 0, 0]]


@pytest.mark.parametrize("name, fields, expected", [
    ("watch", {"location": [1, 0]}, [[1, 0, 0]] * 2),
    ("surround", {"target": "x"}, [None] * 2),
    ("surround", {"target": "x", "location": [9, 0]}, [[9, 1.5, 0], [9, -1.5, 0]]),
])
def test_only_a_place_is_spread_out(play, name, fields, expected):
    world = play("abx", commands=SPREAD)
    world.tick(dispatch("ab", name, **fields))
    assert places(world) == expected


def test_the_variant_decides_whether_the_group_spreads(play):
    world = play("ab", commands={"go": {"variants": [command("location"), SPREAD["march"]]}})
    world.tick(*(dispatch("ab", "go", variant=each, location=[9, 0]) for each in (0, 1)))
    assert places(world) == [[9, 0, 0], [9, 0, 0], [9, 1.5, 0], [9, -1.5, 0]]


def test_a_dispatch_takes_units_from_their_session(play):
    world = play("ax", session(["a"], ["x"]))
    world.tick(dispatch("a", "rest"))
    assert (world.rows("assignments", "end_reason"), world.state("reservations")) == (
        ["canceled"], [])


@pytest.mark.parametrize("bad, pointer", [
    (op("dispatch", command="rest"), "units"), (op("dispatch", units=["a"]), "command"),
    (dispatch("aba", "rest"), "units/2"), (dispatch("a", "rest", mode="cancel"), "mode"),
    (dispatch("a", "go", location=[1]), "location"),
    (op("cancel", unit="a", execution=-1), "execution"),
])
def test_an_op_of_the_wrong_shape_is_refused(play, bad, pointer):
    assert play("ab").refusal(bad) == f"/ops/0/{pointer}"


def test_a_late_cancel_spares_the_command_that_replaced_its_execution(play):
    world = play("ab")
    world.tick(order("rest"), order("aura"), order("rest", unit="b"))
    assert world.tick(*(op("cancel", unit="a", execution=n) for n in (0, 1, 3))) == [
        "not_current"] * 3
    assert world.do("cancel", unit="a", execution=2) == "ok"
    assert world.endings() == [("a", "canceled", "requested")]


def test_naming_the_execution_does_not_break_an_uncancelable_command(play):
    world = play("a")
    assert world.tick(order("ritual"), op("cancel", unit="a", execution=1)) == [
        "started", "uncancelable"]
