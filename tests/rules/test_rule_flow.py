"""X1: the instant, wait and sequence executors. `a` covers 1 a tick, and a tick is 0.1 s."""
import pytest

from arena import actor, command, enqueue, op, order, session, typed

RUNNER = actor("a", attributes={"speed": 10})
JAM = typed("instant", result="failed", reason="jammed")


def sequence(*steps):
    return typed("sequence", steps=[typed(s) if isinstance(s, str) else s for s in steps])


def pause(seconds):
    return typed("wait", seconds=seconds)


def spans(world):
    return world.rows("executions", "start_tick", "end_tick", "result", "reason")


@pytest.mark.parametrize("executor, ending", [
    ("instant", ("succeeded", None)), (JAM, ("failed", "jammed")),
    (typed("instant", result="failed"), ("failed", None)),
    (typed("instant", reason="unused"), ("succeeded", None)),
])
def test_instant_starts_and_ends_in_one_tick_even_of_no_time(play, executor, ending):
    world = play(["a"], commands={"blink": command("none", executor)})
    assert world.tick(order("blink"), dt=0) == ["started"]
    assert spans(world) == [(1, 1, *ending)]


def test_an_entry_queued_behind_an_instant_command_leaves_the_queue_at_once(play):
    world = play(["a"], commands={"blink": command("none", "instant")})
    assert world.tick(order("blink"), enqueue("rest")) == ["started", "queued"]
    assert world.orders() == ["rest"]
    assert world.rows("requests", "tick", "origin", "result", command="rest") == [
        (1, "posted", "queued"), (1, "queue", "started")]


def test_a_queue_of_instant_commands_ends_one_a_tick(play):
    world = play(["a"], commands={"blink": command("none", "instant")})
    world.tick(order("blink"), enqueue("blink"), enqueue("blink"))
    world.wait(2)
    assert world.rows("executions", "start_tick", "end_tick") == [(1, 1), (1, 2), (2, 3)]


def test_an_assigned_instant_command_ends_on_the_next_tick(play):
    """T2: sessions evaluate after executors have advanced."""
    world = play(["a", "x"], session(["a"], ["x"]), commands={"hit": command("actor", JAM)})
    world.tick()
    assert spans(world) == [(0, 1, "failed", "jammed")]
    assert world.rows("assignments", "end_tick", "end_reason") == [(1, "failed")]


@pytest.mark.parametrize("executor, last", [
    ("wait", 10), (pause(0), 1), (pause(0.3), 3), (pause(0.300001), 4)])
def test_wait_stands_still_until_its_time_has_passed(play, executor, last):
    world = play([RUNNER], commands={"go": command("location", executor)})
    world.tick(order("go", location=[9, 0]))
    world.wait(10)
    assert spans(world) == [(1, last, "succeeded", None)]
    assert world.actor("a")["position"] == [0, 0, 0]


def test_wait_counts_time_and_not_ticks_and_each_execution_from_zero(play):
    world = play(["a"], commands={"rest": command("none", "wait")})
    world.tick(order("rest"), enqueue("rest"), dt=0.9)
    for dt in 0, 5, 0.9, 0.1:
        world.tick(dt=dt)
    assert world.rows("executions", "start_tick", "end_tick") == [(1, 3), (3, 5)]


def test_a_sequence_is_one_execution_whose_steps_each_start_afresh(play):
    """It waits on ticks 1 and 2, walks on 3 and 4, waits on 5 and 6, and strikes on 9."""
    raid = sequence(pause(0.2), "move", pause(0.2), typed("attack", period=0.3))
    world = play([RUNNER, actor("x", 2, attributes={"health": 10})],
                 commands={"hit": command("actor", raid)})
    world.tick(order("hit", "x"))
    world.wait(9)
    assert [world.actor("a", tick=tick)["position"][0] for tick in range(1, 6)] == [0, 0, 1, 2, 2]
    assert spans(world) == [(1, 9, "succeeded", None)]
    assert world.actor("x")["tags"] == ["State.Dead"]


@pytest.mark.parametrize("steps, ending", [
    (["instant"] * 64, (1, "succeeded", None)),
    ([pause(0.2), "instant"], (2, "succeeded", None)),
    ([pause(0.2), JAM, pause(9)], (2, "failed", "jammed")),
    (["move", pause(9)], (1, "failed", "start_failed")),
    ([pause(0.2), "move"], (2, "failed", "start_failed")),
])
def test_a_sequence_ends_with_its_last_step_or_its_first_failure(play, steps, ending):
    world = play(["a"], commands={"go": command("location", sequence(*steps))})
    world.tick(order("go", location=[9, 0]))
    world.wait(2)
    assert spans(world) == [(1, *ending)]


def test_a_canceled_sequence_starts_again_from_its_first_step(play):
    world = play([RUNNER], commands={"go": command("location", sequence(pause(0.1), "move"))})
    world.tick(order("go", location=[9, 0]))
    world.tick()
    world.tick(op("cancel", unit="a"), order("go", location=[9, 0]))
    world.tick()
    assert [world.actor("a", tick=tick)["position"][0] for tick in range(1, 5)] == [0, 1, 1, 2]


def test_each_variant_runs_on_its_own_executor(play):
    skill = {"variants": [command("none", "instant"), command("location", "move"), command("none")]}
    world = play([RUNNER, {**RUNNER, "id": "b"}, "c"], commands={"skill": skill})
    world.tick(order("skill"), order("skill", unit="b", variant=1, location=[2, 0]),
               order("skill", unit="c", variant=2))
    world.wait(2)
    assert world.rows("executions", "variant", "end_tick") == [(0, 1), (1, 2), (2, None)]
    assert world.state("actors", "position") == [[0, 0, 0], [2, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize("executor, pointer", [
    (typed("instant", result="canceled"), "/result"),
    (pause(-1), "/seconds"),
    (typed("sequence"), "/steps"),
    (sequence(), "/steps"),
    (sequence(*["instant"] * 65), "/steps"),
    (sequence("wait", "external"), "/steps/1"),
    (sequence(sequence("wait")), "/steps/0"),
    (sequence("wait", "attack"), "/steps/1"),
    (sequence(pause("long")), "/steps/0/seconds"),
])
def test_an_executor_of_the_wrong_shape_is_refused(refusal, executor, pointer):
    assert refusal(["a"], commands={"rest": command("none", executor)}) == (
        "/commands/rest/execution" + pointer)
