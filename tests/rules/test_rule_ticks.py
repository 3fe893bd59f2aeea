"""T1 to T3: the steps of a tick, scripts, and ops that don't fit."""
import pytest

from arena import actor, command, op, order, pick, session, tag


def mark(text):
    return op("bookmark", text=text)


def test_tick_zero_spawns_then_scripts_then_starts_sessions_and_evaluates(play):
    """T1: the script sees `a`, and the session needs the script's `b`."""
    world = play(["a"], session(["b"], ["a"]),
                 script=[{"tick": 0, "ops": [order("rest"), op("spawn", **actor("b"))]}])
    assert (world.now, world.reply["time"]) == (0, 0)
    assert pick(world.reply["events"], "type") == [
        "command_started", "session_started", "command_started", "assignment_started",
        "assignments_available"]
    assert world.assigned() == {"b": "a"}


def test_no_time_passes_on_tick_zero(play):
    """T1"""
    world = play([actor("a", attributes={"speed": 10})],
                 commands={"go": command("location", "move")},
                 script=[{"tick": 0, "ops": [order("go", location=[5, 0])]}])
    assert (world.orders(), world.actor("a")["position"]) == (["go"], [0, 0, 0])


def test_a_tick_adds_its_own_step_or_the_worlds(play):
    """T1"""
    world = play([], settings={"tick_seconds": 0.25})
    for step, time in [({}, 0.25), ({"dt": 2}, 2.25), ({"dt": 0}, 2.25), ({}, 2.5)]:
        world.tick(**step)
        assert world.reply["time"] == time


def test_script_ops_come_on_their_tick_in_order_before_posted_ones(play):
    """T2"""
    world = play([], script=[{"tick": 2, "ops": [mark("2a"), mark("2b")]},
                             {"tick": 1, "ops": [mark("1")]}, {"tick": 2, "ops": [mark("2c")]}])
    world.tick()
    assert world.tick(mark("posted"), op("signal", name="alarm")) == ["ok", "ok"]
    assert world.rows("events", "tick", "text", type="bookmark") == [
        (1, "1"), (2, "2a"), (2, "2b"), (2, "2c"), (2, "posted")]
    assert world.events("signal", "name") == ["alarm"]


def test_commands_are_watched_after_all_ops_in_spawn_order(play):
    """T2"""
    world = play(["b", "a", "x"])
    world.tick(order("slay", "x"), order("slay", "x", unit="b"))
    world.tick(tag("x", "Dead"), op("update", id="x", remove_tags=["Dead"]))
    assert world.endings() == []
    world.tick(tag("x", "Dead"))
    assert world.events("command_ended", "unit") == ["b", "a"]


def test_sessions_evaluate_after_executors_have_moved(play):
    """T2"""
    world = play(["a", actor("x", 10, attributes={"speed": 10})], session(["a"], ["x"]),
                 commands={"go": command("location", "move")})
    world.replan(order("go", unit="x", location=[50, 0]), dt=1)
    assert world.pairs("terms")[0]["distance"] == 0.8


def test_sessions_evaluate_in_start_order_whichever_is_asked_first(play):
    """T2"""
    world = play(["a", "x"], session(["a"], name="z"), session(["a"]))
    world.replan(op("replan", session="s"), session="z")
    assert world.latest("evaluations", "session") == ["z", "s"]


@pytest.mark.parametrize("bad, pointer", [
    (op("dance"), "/ops/1/op"),
    (op("despawn", id="a", force=True), "/ops/1/force"),
    (op("update", id="a", position="here"), "/ops/1/position"),
])
def test_an_op_of_the_wrong_shape_refuses_the_whole_tick(play, bad, pointer):
    """T3"""
    world = play(["a"])
    assert world.refusal(op("despawn", id="a"), bad) == pointer
    world.tick()
    assert (world.now, world.reply["time"], world.state("actors", "id")) == (1, 0.1, ["a"])


def test_an_op_that_does_not_fit_is_recorded_and_the_tick_goes_on(play):
    """T3"""
    world = play(["a"], script=[{"tick": 1, "ops": [order("dance")]}])
    assert world.tick(op("despawn", id="ghost"), order("rest")) == ["unknown_actor", "started"]
    assert world.rows("requests", "origin", "op", "unit", "result", "reason") == [
        ("script", "issue", "a", "rejected", "unknown_command"),
        ("posted", "despawn", "ghost", "rejected", "unknown_actor"),
        ("posted", "issue", "a", "started", None)]


def test_the_hash_follows_what_happened_and_nothing_else(play):
    """T2"""
    worlds = [play(["a"]) for _ in range(3)]
    for world, x in zip(worlds, [1, 1, 1.001]):
        world.do("move", positions={"a": [x, 0]})
    first, same, other = (world.reply["hash"] for world in worlds)
    assert first == same != other
