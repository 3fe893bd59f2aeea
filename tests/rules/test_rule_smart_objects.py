"""Smart objects: picking a slot, going to it and using it."""
import pytest

from arena import actor, op, order, pick, session, typed
from battlefield import (ask, generated, kill, move, only, outcomes, place, rectangle, run, soldier,
                         steps, turret)

PICK = typed("pick_smart_object", object_type="Turret")
COMMANDS = {"man": steps(PICK, "navigate", "use_smart_object", "release_claim"),
            "reach": steps(PICK, "use_smart_object"), "use": steps("use_smart_object"),
            "serve": steps("navigate", "use_smart_object", target="location")}
TAKE = op("pick_smart_object", unit="a", object_type="Turret")
USE, REMOVE = op("use_smart_object", unit="a"), op("remove_smart_object", id="t")


@pytest.fixture
def nest(play):
    """`a`, at the origin, and a turret that makes its user `aiming`."""
    def make(x=0, speed=10, world={}, **fields):
        return play([soldier("a", speed=speed), soldier("b")], commands=COMMANDS, **world,
                    smart_objects=[turret("t", x, user_entries={"aiming": 2}, **fields)])
    return make


def aiming(world):
    return world.actor("a")["attributes"].get("aiming")


def uses(world):
    return world.events("use_ended", "result", "reason")


def test_pick_navigate_use_and_release(nest):
    world = nest(4)
    world.tick(order("man"))
    assert world.events("claim_started", "object") == ["t"]
    events = run(world, 40)
    assert only(events, "use_started", "tick", "object", "slot", "handled") == [(5, "t", 0, False)]
    assert pick(events[1:], "tick", "type") == [
        (35, "use_ended"), (35, "claim_ended"), (35, "command_ended")]
    assert [world.actor("a", tick=tick)["attributes"].get("aiming") for tick in (4, 5, 34, 35)] == [
        None, 2, 2, 0]
    assert (place(world), outcomes(world)) == ([4, 0], [("succeeded", None)])


def test_slots_turn_with_their_object(play):
    world = play(["a"], smart_objects=[turret("t", 5, facing=[0, 2], slots=[
        {"position": [1, 0]}, {"position": [0, 2, 1], "facing": [0, 1]}])])
    assert pick(ask(world, generated("smart_objects"))["points"], "slot", "location") == [
        (1, [3, 0, 1]), (0, [5, 1, 0])]
    facing = generated("smart_objects", typed("cover_facing", min=0.99))
    assert [pick(ask(world, facing, threat={"location": at})["points"], "slot")
            for at in ([5, 9], [-9, 0])] == [[0], [1]]


def test_picking_takes_the_nearest_free_slot_of_the_exact_type_within_12(play):
    world = play(list("abcde"), smart_objects=[
        turret("heavy", 1, type="Turret.Heavy"), turret("lower", 1, type="turret"),
        turret("edge", 12), turret("far", 12.001), turret("first", 3), turret("second", -3)])
    assert world.tick(*(TAKE | {"unit": id} for id in "abcd"), TAKE | {"unit": "e", "radius": 13},
                      TAKE) == ["ok", "ok", "ok", "unavailable", "ok", "ok"]
    assert world.events("claim_started", "object") == ["first", "second", "edge", "far"]


@pytest.mark.parametrize("x, fields, result", [
    (1.5, {}, "ok"), (1.501, {}, "out_of_range"), (4, {"use_range": 4}, "ok"),
    (150, {"world": {"settings": {"units_per_metre": 100}}}, "ok"),
    (151, {"world": {"settings": {"units_per_metre": 100}}}, "out_of_range")])
def test_use_range(nest, x, fields, result):
    assert nest(x, **fields).tick(USE, TAKE, USE) == ["unavailable", "ok", result]


def test_a_use_by_op_waits_out_its_duration_and_keeps_the_claim(nest):
    world = nest(use_duration=0.5)
    world.tick(op("update", id="a", attributes={"aiming": 7}), TAKE, USE)
    assert (world.tick(USE), aiming(world)) == (["no_change"], 2)
    assert pick(run(world, 9), "tick", "type", "result") == [(6, "use_ended", "done")]
    assert aiming(world) == 0
    assert world.tick(TAKE | {"unit": "b"}, USE) == ["unavailable", "ok"]


@pytest.mark.parametrize("fields, use, outcome", [
    ({}, ("done", None), ("succeeded", None)),
    ({"failure": "jammed"}, ("failed", "jammed"), ("failed", "jammed"))])
def test_a_handled_use_waits_for_the_game(nest, fields, use, outcome):
    world = nest(handled=True)
    world.tick(order("man"))
    assert world.events("use_started", "unit", "handled") == [("a", True)]
    assert (run(world, 3, dt=30), aiming(world)) == ([], 2)
    assert world.tick(*[op("finish_use", unit="a", **fields)] * 2) == ["ok", "not_using"]
    assert (uses(world), outcomes(world), aiming(world)) == ([use], [outcome], 0)


@pytest.mark.parametrize("handled", [False, True])
@pytest.mark.parametrize("cause, reason, outcome", [
    (REMOVE, "removed", ("failed", "removed")),
    (move(a=[1.6, 0]), "out_of_range", ("failed", "out_of_range")),
    (op("release_claim", unit="a"), "unavailable", ("failed", "unavailable")),
    (op("cancel", unit="a"), "canceled", ("canceled", "requested")),
    (kill("a"), "canceled", ("failed", "unit_dead"))])
def test_entries_are_reset_however_a_command_s_use_ends(nest, handled, cause, reason, outcome):
    world = nest(handled=handled)
    world.tick(order("man"))
    world.tick(cause)
    assert (uses(world), outcomes(world), aiming(world)) == ([("failed", reason)], [outcome], 0)


@pytest.mark.parametrize("ops, reason", [
    ([REMOVE], "removed"), ([move(a=[2, 0])], "out_of_range"), ([kill("a")], "unavailable"),
    ([op("add_smart_object", **turret("u")), op("claim", unit="a", object="u")], "unavailable")])
def test_entries_are_reset_however_an_op_s_use_ends(nest, ops, reason):
    world = nest()
    world.tick(TAKE, USE)
    world.tick(*ops)
    assert (uses(world), aiming(world)) == ([("failed", reason)], 0)


def test_a_user_that_despawns_frees_its_slot(nest):
    world = nest()
    world.tick(order("man"))
    assert world.tick(op("despawn", id="a"), TAKE | {"unit": "b"}) == ["ok", "ok"]
    assert uses(world) == [("failed", "unavailable")]


@pytest.mark.parametrize("name, fields, reason", [
    ("man", {"x": 13}, "unavailable"), ("use", {}, "unavailable"),
    ("reach", {"x": 2}, "out_of_range"), ("man", {"x": 2, "speed": 0}, "immobile"),
    ("man", {"x": 9, "world": {"level": {"polygons": [rectangle(0, 0, 2, 2)]}}}, "no_path"),
    ("man", {"x": 3.9, "world": {"level": {"polygons": [rectangle(0, 0, 2, 2)]}}}, "out_of_range")])
def test_a_use_that_never_begins(nest, name, fields, reason):
    world = nest(**fields)
    world.tick(order(name))
    run(world, 3)
    assert (outcomes(world), aiming(world)) == ([("failed", reason)], None)


@pytest.mark.parametrize("cause, reason", [(REMOVE, "removed"),
                                           (op("release_claim", unit="a"), "unavailable")])
def test_a_walk_to_a_slot_that_is_lost_fails(nest, cause, reason):
    world = nest(9)
    world.tick(order("man"))
    world.tick(cause)
    assert outcomes(world) == [("failed", reason)]


@pytest.mark.parametrize("fields, end", [
    ({}, [0, 3]), ({"to": "command"}, [0, 3]), ({"to": "claim"}, [4, 0]),
    ({"to": "squad"}, [0, 0]), ({"to": "claim", "within": 2}, [2, 0])])
def test_where_navigate_goes(play, fields, end):
    world = play([soldier("a")], smart_objects=[turret("t", 4)],
                 commands={"nav": steps(typed("navigate", **fields), target="location")})
    world.tick(TAKE, order("nav", location=[0, 3]))
    run(world, 4)
    assert place(world) == end
    assert outcomes(world) == [
        ("failed", "no_destination") if end == [0, 0] else ("succeeded", None)]


def test_a_session_sends_units_to_use_slots(play):
    world = play([soldier(id, act="serve") for id in "ab"], session(["a", "b"], target_sources=[
        typed("query", query=generated("smart_objects"))]), commands=COMMANDS,
        smart_objects=[turret("t", 2, use_duration=1, slots=[{}, {"position": [1, 0]}])])
    assert only(run(world, 15), "use_ended", "tick", "unit", "slot", "result") == [
        (12, "a", 0, "done"), (13, "b", 1, "done")]


def test_removing_one_object_leaves_the_others_and_their_users(play):
    world = play([actor("a")], smart_objects=[turret("t", 5), turret("u")])
    world.tick(TAKE, USE)
    assert world.tick(REMOVE, REMOVE, op("add_smart_object", **turret("u"))) == [
        "ok", "unknown_smart_object", "id_in_use"]
    assert only(run(world, 30), "use_ended", "object", "result") == [("u", "done")]


@pytest.mark.parametrize("objects, pointer", [
    ([turret(), turret()], "/1/id"), ([turret(slots=[{}] * 65)], "/0/slots"),
    ([turret(use_range=-1)], "/0/use_range"),
    ([turret(user_entries={"aiming": "yes"})], "/0/user_entries/aiming")])
def test_bad_objects_are_refused(refusal, objects, pointer):
    assert refusal([], smart_objects=objects) == "/smart_objects" + pointer
